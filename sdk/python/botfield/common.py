"""What a strategy sees in every game.

Units are metres, seconds and radians. The origin is the field's lower left corner, x runs to the
right and y up, and angles are counter-clockwise from +x.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple, Union

from botfield._advice import MOTOR_RANGE, advise

if TYPE_CHECKING:
    from botfield import _helpers

Json = dict[str, Any]

DEFAULT_COLOUR = 0x7CFC9A
"""The colour of a drawing that names none, as 0xRRGGBB."""
_MAX_NOTES = 256
_MAX_TEXT_BYTES = 47
# A whole motor command from this size on was meant for another scale, such as 0 to 255.
_WHOLE_COMMAND_LIMIT = 5
# So were two commands from this size on that have the same sign.
_COMMAND_PAIR_LIMIT = 10


class Pose:
    """A place and a heading."""

    __slots__ = ("angle", "x", "y")

    def __init__(self, x: float, y: float, angle: float = 0.0) -> None:
        self.x = x
        """The distance from the field's left edge, in metres."""
        self.y = y
        """The distance from the field's lower edge, in metres."""
        self.angle = angle
        """The direction, in radians counter-clockwise from +x. A quarter turn is about 1.57."""

    def distance_to(self, other: Place) -> float:
        """The distance between the two centres."""
        x, y = _point(other)
        return math.hypot(x - self.x, y - self.y)

    def angle_to(self, other: Place) -> float:
        """How far to turn to face `other`, from -pi to pi. Positive is to the left."""
        x, y = _point(other)
        return math.remainder(math.atan2(y - self.y, x - self.x) - self.angle, math.tau)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(x={self.x:.3f}, y={self.y:.3f}, angle={self.angle:.3f})"


Place = Union[Pose, tuple[float, float]]
"""A body, a pose, or a pair (x, y)."""


def _point(place: Place) -> list[float]:
    if place is None:
        raise TypeError("a hidden or absent thing (None) was used: test it with `if` first")
    try:
        x, y = (place.x, place.y) if isinstance(place, Pose) else place
        return [float(x), float(y)]
    except (TypeError, ValueError):
        wanted = "a place is one robot, such as world.enemy, or a pair such as (1.0, 0.5)"
        if isinstance(place, list) and place and isinstance(place[0], Pose):
            fix = "Take one of it, such as world.enemy in place of world.enemies"
            raise TypeError(f"{wanted}, and this is a list. {fix}") from None
        raise TypeError(f"{wanted}, and this is {place!r:.60}") from None


def _truncated(text: object) -> str:
    return str(text).encode(errors="replace")[:_MAX_TEXT_BYTES].decode(errors="ignore")


class Wall(Pose):
    """A fixed box, with its length along its angle, or a disc whose diameter is that length."""

    __slots__ = ("is_projected", "is_round", "length", "width")

    def __init__(self, state: Json) -> None:
        super().__init__(state["x"], state["y"], state["angle"])
        shape = state["shape"]
        self.is_round: bool = "radius" in shape
        """Whether it is a disc."""
        self.is_projected: bool = state.get("is_projected", False)
        """Whether it is only light, which a ball rolls through."""
        self.length: float = 2 * shape["radius"] if self.is_round else shape["length"]
        """The size along its angle, in metres."""
        self.width: float = self.length if self.is_round else shape["width"]
        """The size across its angle, in metres."""


def clamped(value: float) -> float:
    """Return a motor command within -1 to 1. NaN becomes 0."""
    if math.isnan(value):
        advise("a motor command is NaN, which counts as 0")
        return 0.0
    return max(-1.0, min(1.0, float(value)))


def _motors(first: float, second: float) -> tuple[float, float]:
    """Return two motor commands within -1 to 1, and warn if they were meant for another scale."""
    try:
        if -1.0 <= first <= 1.0 and -1.0 <= second <= 1.0:
            return float(first), float(second)
        commands = clamped(first), clamped(second)
    except TypeError:
        wanted = "drive() takes two numbers from -1 to 1, with no quotes, as in drive(0.5, 0.5)"
        raise TypeError(f"{wanted}, and got {first!r:.40} and {second!r:.40}") from None
    # A controller's output may pass 1 too, but is seldom whole.
    is_whole = any(abs(it) >= _WHOLE_COMMAND_LIMIT and it % 1 == 0 for it in (first, second))
    if is_whole or (first * second > 0 and min(abs(first), abs(second)) >= _COMMAND_PAIR_LIMIT):
        advise(MOTOR_RANGE)
    return commands


class Observation(NamedTuple):
    """What a unit observes as a learner. `numpy.asarray` takes either part with no copy."""

    numbers: memoryview[float]
    """The values that describe the tick."""
    picture: memoryview[int] | None
    """The pixels, by row from the top, column and RGB channel, or None for a vector."""


class _Messages:
    """The match's start message and one tick's state, which a world shares with its robots.

    The helpers are imported on first use, so a strategy that needs none doesn't wait for them.
    """

    __slots__ = ("start", "state")

    def __init__(self, start: Json, state: Json) -> None:
        self.start = start
        self.state = state

    def wheeled(self) -> _helpers.WheeledHelpers:
        from botfield._helpers import WheeledHelpers

        return WheeledHelpers(self.start, self.state)

    def robomaster(self) -> _helpers.RoboMasterHelpers:
        from botfield._helpers import RoboMasterHelpers

        return RoboMasterHelpers(self.start, self.state)

    def fish(self) -> _helpers.FishHelpers:
        from botfield._helpers import FishHelpers

        return FishHelpers(self.start, self.state)


class BaseWorld:
    """One tick of any game."""

    def __init__(self, start: Json, tick: int, state: Json) -> None:
        self._actions: dict[int, Json] = {unit: {"id": unit} for unit in start["units"]}
        self._notes: list[Json] = []
        self._messages = _Messages(start, state)
        self._walls: list[Json] = start["walls"]
        self.tick = tick
        """The tick's number, from 0."""
        self.seed: int = start["seed"]
        """A seed for your own random numbers, so that a match repeats. `random` already uses it."""
        self.time: float = state["time"]
        """The time played, in seconds."""
        self.time_left: float = state["time_left"]
        """The time left, in seconds."""
        self.team: int = state["team"]
        """Your team's number."""
        self.rules: Json = start["rules"]
        """The settings in force, with the keys of the settings file."""
        self.observations: dict[int, Observation] = {}
        """Each of your units' observation by its id, if the strategy's file sets OBSERVE."""

    @property
    def walls(self) -> list[Wall]:
        """The fixed boxes and discs."""
        return [Wall(wall) for wall in self._walls]

    def draw_line(self, start: Place, end: Place, colour: int = DEFAULT_COLOUR) -> None:
        """Draw a line. Drawings last one tick, and only you see them."""
        ends = {"from": _point(start), "to": _point(end)}
        self._add_note(ends["from"] + ends["to"], kind="line", **ends, colour=_colour(colour))

    def draw_circle(self, centre: Place, radius: float, colour: int = DEFAULT_COLOUR) -> None:
        """Draw the outline of a circle."""
        at = _point(centre)
        self._add_note(
            [*at, radius], kind="circle", centre=at, radius=float(radius), colour=_colour(colour)
        )

    def draw_text(self, at: Place, text: object, colour: int = DEFAULT_COLOUR) -> None:
        """Write on the field."""
        self._add_note(
            _point(at), kind="text", at=_point(at), text=_truncated(text), colour=_colour(colour)
        )

    def plot(self, name: str, value: float) -> None:
        """Add a point to the curve called `name` on the replay's page."""
        self._add_note([value], kind="plot", name=_truncated(name), value=float(value))

    def _add_note(self, numbers: list[float], **note: object) -> None:
        if len(self._notes) < _MAX_NOTES and all(map(math.isfinite, numbers)):
            self._notes.append(note)

    def _reply(self, tick: int) -> Json:
        return {
            "tick": tick,
            "action": {"units": list(self._actions.values())},
            "notes": self._notes,
        }


def _colour(colour: int) -> int:
    if isinstance(colour, str):
        raise TypeError(f"a colour is a number such as 0xFF8800, not {colour!r}")
    return int(colour) & 0xFFFFFF
