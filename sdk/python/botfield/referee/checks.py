"""Checks a referee's arguments as they are given, so that an error shows the referee's own line."""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Sized
from typing import Any

MAX_NAME_BYTES = 39
MAX_TEXT_BYTES = 80
MAX_LENGTH = 100.0
"""The largest coordinate or length, in metres."""
MAX_SCORE = 2**31 - 1


class SettingError(Exception):
    """A setting is out of the game's range, which is no mistake in the referee's code."""

    def __init__(self, key: str, value: float, low: float, high: float) -> None:
        super().__init__(f"the setting `{key}` is {value:g}, which is out of range")
        self.fix = f"give a value from {low:g} to {high:g}"


def number(what: str, value: object, low: float = -MAX_LENGTH, high: float = MAX_LENGTH) -> float:
    """Return `value` if it is a number from `low` to `high`."""
    if not isinstance(value, (float, int, numbers.Real)):
        raise TypeError(f"{what} must be a number, and is {value!r:.40}")
    checked = float(value)
    if not low <= checked <= high:
        raise ValueError(f"{what} is {checked:g}, and must be from {low:g} to {high:g}")
    return checked


def angle(value: object) -> float:
    """Return an angle within -pi to pi."""
    return math.remainder(number("the angle", value, -1e6, 1e6), math.tau)


def whole(what: str, value: object) -> int:
    """Return a score or a count, without its fraction."""
    # Adding up a tick's length fifty times gives slightly less than a second.
    return int(round(number(what, value, -MAX_SCORE, MAX_SCORE), 6))


def text(value: object) -> str:
    """Return `value` as one line of text, cut to what can be shown."""
    line = "".join(letter if letter.isprintable() else " " for letter in str(value))
    return line.encode()[:MAX_TEXT_BYTES].decode(errors="ignore")


def name(what: str, value: object) -> str:
    """Return `value` if strategies can be given it as a name."""
    if not isinstance(value, str):
        raise TypeError(f"{what} must be text in quotes, and is {value!r:.40}")
    if not value or not value.isprintable() or len(value.encode()) > MAX_NAME_BYTES:
        raise ValueError(f"{what} must be one line of 1 to {MAX_NAME_BYTES} letters: {value!r:.60}")
    return value


def team(value: object, teams: range) -> int:
    """Return `value` if it is a team's number."""
    if isinstance(value, bool) or not isinstance(value, (int, numbers.Integral)):
        raise TypeError(f"a team is a number such as `robot.team`, and not {value!r:.40}")
    if operator.index(value) not in teams:
        raise ValueError(f"there is no team {value}: the teams are 0 to {teams[-1]}")
    return operator.index(value)


def optional_team(value: object, teams: range) -> int | None:
    """Return `value` if it is a team's number or None."""
    return None if value is None else team(value, teams)


def colour(value: object) -> int:
    """Return `value` if it is a colour."""
    if not isinstance(value, int) or not 0 <= value <= 0xFFFFFF:
        raise TypeError(f"a colour is a number such as 0xFF8800, and not {value!r:.40}")
    return value


def room_for(what: str, present: Sized, most: int) -> None:
    """Fail unless one more can be added to `present`."""
    if len(present) >= most:
        raise ValueError(f"a game can have at most {most} {what}")


class Scores(list[float]):
    """A score for each team, which refuses anything but a number."""

    def __setitem__(self, team: Any, score: Any) -> None:
        teams = len(self)
        super().__setitem__(team, score)
        if len(self) != teams:
            raise ValueError(f"there must be {teams} scores, one for each team")
        for value in self:
            whole("a score", value)
