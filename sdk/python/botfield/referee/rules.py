"""The class that a game's referee extends."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from botfield.common import Json
from botfield.referee import checks
from botfield.referee.bodies import Body, Robot
from botfield.referee.drawing import Canvas
from botfield.referee.layout import Box, Field
from botfield.referee.zone import Zone

_MAX_ROBOTS = 16
_MAX_BALLS = 16
_MAX_OBSTACLES = 32
_MAX_WALLS = 64
_MAX_NAMED = 32
# botfield itself gives these reasons, for runs that no rule has ended.
_RESERVED_REASONS = ("interrupted", "finished", "leaving", "crossing")


def _as_attributes(value: object) -> Any:
    if isinstance(value, dict):
        return SimpleNamespace(**{key: _as_attributes(item) for key, item in value.items()})
    return value


class Referee(Canvas):
    """The rules of a game. Define `setup` and `tick`, and keep your own state on `self`.

    Each match gets a new referee. Take chance from `random`, which follows from the match's seed.
    """

    NAME = ""
    """The game's name. By default it is the class's, so `KingOfTheHill` is `king-of-the-hill`."""
    SETTINGS: Mapping[str, Any] = {}
    """The game's own settings with their defaults, and the standard ones that it changes."""
    ACTIONS: Sequence[str] = ()
    """The names of up to four things that a robot can do besides driving."""
    HAS_FOG = False
    """Whether the referee hides anything from a team."""
    NEEDS_PROJECTOR = False
    """Whether people can't follow the game on a floor with no projector."""

    _end: Json | None

    def __setattr__(self, name: str, value: object) -> None:
        if name in _OWN_NAMES:
            raise AttributeError(
                f"a referee already has `{name}`: give your own state another name"
            )
        super().__setattr__(name, value)

    def setup(self) -> None:
        """Lay the match out: add its robots, and any balls, obstacles, walls and zones."""

    def tick(self) -> None:
        """Apply the rules, after the bodies have moved for one tick."""

    def time_up(self) -> None:
        """Decide a match that has lasted its `duration`. By default the highest score wins."""
        self.end(self.leader(), "time")

    @property
    def settings(self) -> Any:
        """The settings in force, as in `self.settings.duration` or `self.settings.robot.radius`."""
        return self._settings

    @property
    def width(self) -> float:
        """The field's size along x. In an arena it is the real field's."""
        return self._field.width

    @property
    def height(self) -> float:
        """The field's size along y."""
        return self._field.height

    @property
    def teams(self) -> range:
        """The teams' numbers, from 0."""
        return self._field.teams

    @property
    def playing(self) -> list[int]:
        """The teams whose strategies haven't failed. With two teams, a failure ends the match."""
        return [team for team in self.teams if not self._field.forfeited[team]]

    @property
    def tick_seconds(self) -> float:
        """The time from one tick to the next."""
        return self._field.tick_seconds

    @property
    def time(self) -> float:
        """The seconds played. The clock stands still while an arena waits."""
        return self._field.ticks * self.tick_seconds

    @property
    def time_left(self) -> float:
        """The seconds until time is up."""
        return (self._last_tick - self._field.ticks) * self.tick_seconds

    @property
    def robots(self) -> list[Robot]:
        """Every team's robots, in the order in which they were added."""
        return self._robots.copy()

    @property
    def balls(self) -> list[Body]:
        """The balls."""
        return self._balls.copy()

    @property
    def obstacles(self) -> list[Body]:
        """The obstacles."""
        return self._obstacles.copy()

    @property
    def bodies(self) -> list[Body]:
        """The robots, the obstacles and the balls. A body's id is its index here."""
        return [*self._robots, *self._obstacles, *self._balls]

    @property
    def zones(self) -> list[Zone]:
        """The zones."""
        return self._zones.copy()

    @property
    def scores(self) -> list[float]:
        """Each team's score, as in `self.scores[team] += 1`. Only whole points show and count."""
        return self._scores

    def require_setting(self, key: str, low: float, high: float) -> None:
        """Refuse to play unless the setting `key` is from `low` to `high`. Call it in `setup`."""
        value = getattr(self._settings, key)
        if not low <= value <= high:
            raise checks.SettingError(key, value, low, high)

    def robots_of(self, team: int) -> list[Robot]:
        """One team's robots."""
        team = checks.team(team, self.teams)
        return [robot for robot in self._robots if robot.team == team]

    def leader(self) -> int | None:
        """The team with the most whole points, or None if two share them."""
        playing = self.playing
        points = {team: checks.whole("a score", self._scores[team]) for team in playing}
        leaders = [team for team in playing if points[team] == max(points.values())]
        return leaders[0] if len(leaders) == 1 else None

    def mirror(self, team: int, x: float, y: float, angle: float = 0) -> tuple[float, float, float]:
        """The pose that is to `team` what (x, y, angle) is to team 0.

        For team 1 the field is given half a turn. Teams 2 and 3 get the other two corners.
        """
        return [
            (x, y, angle),
            (self.width - x, self.height - y, angle + math.pi),
            (x, self.height - y, -angle),
            (self.width - x, y, math.pi - angle),
        ][checks.team(team, self.teams)]

    def add_robot(self, team: int, x: float, y: float, angle: float = 0.0) -> Robot:
        """Give a team a robot."""
        self._check_adding("robots", self._robots, _MAX_ROBOTS)
        robot = Robot(self._field, team, x, y, angle, self._settings.robot.radius)
        robot.actions = dict.fromkeys(self.ACTIONS, 0.0)
        self._robots.append(robot)
        return robot

    def add_ball(self, x: float, y: float) -> Body:
        """Add a ball, which rolls and bounces."""
        self._check_adding("balls", self._balls, _MAX_BALLS)
        self._balls.append(Body(self._field, x, y, 0.0, self._settings.ball.radius))
        return self._balls[-1]

    def add_obstacle(self, x: float, y: float, radius: float | None = None) -> Body:
        """Add a round body that robots can push. In an arena it has the real obstacle's radius."""
        self._check_adding("obstacles", self._obstacles, _MAX_OBSTACLES)
        standard = self._settings.obstacles
        if len(self._obstacles) < len(standard.radii):
            radius = standard.radii[len(self._obstacles)]
        size = standard.radius if radius is None else checks.number("the radius", radius, 0.005, 2)
        self._obstacles.append(Body(self._field, x, y, 0.0, size))
        return self._obstacles[-1]

    def add_wall(
        self,
        x: float,
        y: float,
        length: float,
        width: float,
        angle: float = 0.0,
        *,
        projected: bool = False,
    ) -> None:
        """Add a fixed box with its centre at (x, y), and its length along `angle`.

        A projected wall is only light. Robots are kept out of it, and a ball rolls through.
        """
        self._check_adding("walls", self._field.walls, _MAX_WALLS)
        length = checks.number("the length", length, 0.005, 50)
        width = checks.number("the width", width, 0.005, 50)
        x, y = self._field.point(x, y)
        self._field.walls.append(Box(x, y, length, width, checks.angle(angle), bool(projected)))

    def add_zone(
        self,
        name: str,
        x: float,
        y: float,
        radius: float | None = None,
        *,
        width: float | None = None,
        height: float | None = None,
        team: int | None = None,
        colour: int | None = None,
    ) -> Zone:
        """Add a disc of this radius, or a rectangle of this width and height, centred on (x, y)."""
        self._check_adding("zones", self._zones, _MAX_NAMED)
        zone = Zone(self._field, name, x, y, is_round=radius is not None)
        if radius is not None and width is None and height is None:
            zone.radius = radius
        elif radius is None and width is not None and height is not None:
            zone.width, zone.height = width, height
        else:
            raise ValueError("give a zone either `radius`, or both `width` and `height`")
        zone.team, zone.colour = team, colour
        self._zones.append(zone)
        return zone

    def publish(self, name: str, value: float, *, only_for: int | None = None) -> None:
        """Tell strategies a number, until it is published again. True and False are 1 and 0."""
        key = checks.name("a value's name", name), self._audience(only_for)
        if key not in self._values:
            checks.room_for("published values", self._values, _MAX_NAMED)
        limit = sys.float_info.max
        self._values[key] = checks.number(f"the value of `{name}`", value, -limit, limit)

    def count(self, team: int, name: str, amount: float = 1) -> None:
        """Add to one of a team's statistics, which the match's result lists."""
        team = checks.team(team, self.teams)
        if checks.name("a statistic's name", name) not in self._stats[team]:
            checks.room_for("statistics", self._stats[team], _MAX_NAMED)
            for stats in self._stats:
                stats[name] = 0
        self._stats[team][name] += checks.number("the amount", amount, -1e6, 1e6)

    def announce(self, text: object, seconds: float = 2.0) -> None:
        """Show a few large words to the spectators."""
        self._announcement = checks.text(text)
        self._announced_until = self.time + checks.number("the time", seconds, 0, math.inf)

    def end(self, winner: int | None, reason: str = "points") -> None:
        """End the match. `winner` is None for a draw. The result reads "wins by `reason`"."""
        if self._field.is_setting_up:
            raise ValueError("a match can't end in `setup`")
        if checks.name("the reason", reason) in _RESERVED_REASONS:
            raise ValueError(f"botfield keeps the reason `{reason}` for itself: use another word")
        ending = {"winner": checks.optional_team(winner, self.teams), "reason": reason}
        if winner is not None and winner not in self.playing:
            return
        # Letting the first or the last call stand would favour one seat.
        is_contested = self._end is not None and self._end["winner"] != ending["winner"]
        self._end = {**ending, "winner": None} if is_contested else ending

    def _check_adding(self, what: str, present: Sequence[object], most: int) -> None:
        if not self._field.is_setting_up:
            raise ValueError(f"{what} can be added only in `setup`")
        checks.room_for(what, present, most)

    def _begin(self, settings: Json, last_tick: int) -> None:
        """Prepare a match. This isn't `__init__`, which a game may replace with its own."""
        self._field = Field(settings, self.HAS_FOG)
        self._settings = _as_attributes(settings)
        self._last_tick = last_tick
        self._robots: list[Robot] = []
        self._obstacles: list[Body] = []
        self._balls: list[Body] = []
        self._zones: list[Zone] = []
        self._drawings = []
        self._scores = checks.Scores(0 for _ in self.teams)
        self._stats: list[dict[str, float]] = [{} for _ in self.teams]
        self._values: dict[tuple[str, int | None], float] = {}
        self._announcement = ""
        self._announced_until = 0.0
        self._end = None


_OWN_NAMES = frozenset(name for name in dir(Referee) if not name.startswith("_"))
