"""Gets a real match's first messages from botfield itself, and moves their bodies for a test."""

from __future__ import annotations

import functools
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Union

from botfield.common import Json

File = Union[str, "os.PathLike[str]"]
# The start positions that a test doesn't set are those of this seed.
SEED = 1
# What RoboMaster tells only of a team's own robots.
PRIVATE_FIELDS = ("health", "max_health", "bullets", "max_bullets", "cooldown", "rebirth")


class Placed(NamedTuple):
    """What `at` returns."""

    x: float
    y: float
    angle: float
    fields: Mapping[str, Any]


Spot = Union[Placed, tuple[float, float], tuple[float, float, float]]


def _command() -> list[str]:
    if importlib.util.find_spec("botfield._native"):
        return [sys.executable, "-m", "botfield"]
    return [os.environ.get("BOTFIELD_EXECUTABLE", "botfield")]


@functools.cache
def _play_first_tick(_folder: str, flags: tuple[str, ...], settings: str, seats: str) -> str:
    """Return the messages as JSON. `seats` has an x for the tested seat. Paths need the folder."""
    recorder = str(Path(__file__).with_name("_first_tick.py"))
    with tempfile.TemporaryDirectory() as folder:
        saved, config = Path(folder, "messages.json"), Path(folder, "config.yaml")
        if settings:
            config.write_text(settings, encoding="utf-8")
            flags += (f"--config={config}",)
        strategies = [recorder if seat == "x" else "idle" for seat in seats]
        ran = subprocess.run(
            [*_command(), "sim", *strategies, f"--seed={SEED}", *flags],
            env={
                "BOTFIELD_PYTHON": sys.executable,
                **os.environ,
                "BOTFIELD_FIRST_TICK": str(saved),
            },
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if not saved.exists():
            raise ValueError(f"botfield can't set up this game:\n{ran.stderr}{ran.stdout}".strip())
        return saved.read_text(encoding="utf-8")


def _placed(spot: Spot) -> Placed:
    if isinstance(spot, Placed):
        return spot
    is_sequence = isinstance(spot, (tuple, list))
    if not (is_sequence and len(spot) in (2, 3) and all(isinstance(n, (int, float)) for n in spot)):
        raise TypeError(
            f"{spot!r} is not a place: write (x, y), (x, y, angle) or at(x, y), "
            "and put several in a list, as in obstacles=[(1.0, 0.5)]"
        )
    x, y, angle = (*spot, 0.0)[:3]
    return Placed(x, y, angle, {})


def moved(template: Json, spot: Spot) -> Json:
    """Return a copy of a body's or a zone's state, at rest at `spot` and with its fields."""
    x, y, angle, fields = _placed(spot)
    pose = {"x": float(x), "y": float(y), "angle": float(angle)}
    new = {**pose, "heading": pose["angle"], "raw": pose, "vx": 0.0, "vy": 0.0, "spin": 0.0}
    state = {name: new.get(name, value) for name, value in template.items()}
    for name, value in fields.items():
        if name not in state or name in ("id", "raw"):
            known = ", ".join(sorted(set(state) - {"id", "raw", *pose}))
            raise TypeError(f"at() can't set `{name}` here. It can set: {known}")
        state[name] = dict(zip("xy", _placed(value))) if name == "next" else value
    return state


class Scene:
    """The messages from which a `World` is made."""

    def __init__(
        self,
        game: File,
        family: str,
        team: int,
        teams: int,
        config: File | Mapping[str, Any] | None,
        **files: File | None,
    ) -> None:
        if not 0 <= team < teams:
            raise ValueError(f"team is {team}, and the teams are 0 to {teams - 1}")
        settings = json.dumps(config) if isinstance(config, Mapping) else ""
        options = {"game": game, "config": None if isinstance(config, Mapping) else config, **files}
        flags = tuple(f"--{name}={os.fspath(it)}" for name, it in options.items() if it is not None)
        seats = "".join("x" if seat == team else "-" for seat in range(teams))
        self.start: Json
        self.state: Json
        self.start, self.state = json.loads(_play_first_tick(os.getcwd(), flags, settings, seats))
        if self.start.get("family", self.start["game"].split("-")[0]) != family:
            raise ValueError(f"{family}_world() can't build the game `{self.start['game']}`")
        self.team = team
        self.teams = teams
        self.tick = 0

    def set_time(self, time: float) -> None:
        self.tick = round(time / self.start["rules"]["tick"])
        self.state.update(time=float(time), time_left=max(0.0, self.state["time_left"] - time))

    def place_robots(
        self, key: str, mine: Spot | list[Spot] | None, enemies: Spot | list[Spot] | None
    ) -> None:
        """Replace each side's robots in the list `key`, if that side is given."""
        robots = self.state[key]
        own = [it for it in robots if it["team"] == self.team]
        others = [it for it in robots if it["team"] != self.team]
        rival = {"team": (self.team + 1) % self.teams}
        # An enemy that is out of sight at the start is like your own robot in its place.
        hidden = PRIVATE_FIELDS if "bullets" in own[0] else ()
        unseen = [{n: v for n, v in it.items() if n not in hidden} | rival for it in own]
        if mine is not None:
            own = _copies(own, mine if isinstance(mine, list) else [mine])
        if enemies is not None:
            spots = enemies if isinstance(enemies, list) else [enemies]
            others = _copies(others if len(others) >= len(unseen) else unseen, spots)
        if not own:
            raise ValueError("me is an empty list, and a world needs a robot of yours")
        self.state[key] = sorted(own + others, key=lambda it: it["team"])

    def place(self, key: str, spots: Sequence[Spot] | None, template: Json) -> None:
        """Replace the list `key`, if `spots` is given. `template` serves if the game has none."""
        if spots is not None:
            self.state[key] = _copies(self.state[key] or [template], spots)

    def place_discs(self, key: str, spots: Sequence[Spot] | None, radius: float) -> None:
        """Replace the obstacles or the balls of a game on wheels."""
        names = ("id", "x", "y", "angle", "vx", "vy", "spin", "raw", "raw_age")
        self.place(key, spots, {**dict.fromkeys(names, 0.0), "radius": radius})

    def number(self, *keys: str) -> None:
        """Give the bodies of these lists their ids in turn. The first list holds the robots."""
        for number, body in enumerate(body for key in keys for body in self.state[key]):
            body["id"] = number
        self.own_robots(keys[0])

    def own_robots(self, key: str) -> None:
        self.start["units"] = [it["id"] for it in self.state[key] if it["team"] == self.team]

    def set_scores(self, scores: Sequence[int] | None) -> None:
        if scores is not None:
            if len(scores) != len(self.state["scores"]):
                raise ValueError(f"give {len(self.state['scores'])} scores, one for each team")
            self.state["scores"] = list(scores)


def _copies(templates: list[Json], spots: Sequence[Spot]) -> list[Json]:
    return [moved(templates[min(n, len(templates) - 1)], spot) for n, spot in enumerate(spots)]
