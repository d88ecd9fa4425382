"""The general view: any game that is one Python file, as a strategy sees it.

Units and axes are as in `botfield.common`. What the referee hides from your team is left out of
the lists, so `world.enemy`, `world.ball` and `world.zone` give None when there is nothing to see.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from botfield.common import BaseWorld, Json, Place, Pose, _Messages, _motors, _point, clamped
from botfield.duel import Body

__all__ = ["Body", "Robot", "World", "Zone"]


def _unknown(kind: str, name: object, known: Iterable[str]) -> ValueError:
    listed = ", ".join(dict.fromkeys(known)) or "none"
    return ValueError(f"this game has no {kind} called `{name}`. Its {kind}s: {listed}")


class Robot(Body):
    """A robot. One that isn't told to drive in a tick stops."""

    __slots__ = ("_action", "_messages", "heading", "limit", "team")

    def __init__(self, state: Json, action: Json | None, messages: _Messages) -> None:
        super().__init__(state)
        self.heading: float = state["heading"]
        """Where it points, as the referee judges it. `angle` is where it would stop."""
        self.team: int = state["team"]
        """Its team's number."""
        self.limit: float = state["limit"]
        """The largest motor command that it obeys, from 0 to 1. At 0 it is disabled."""
        self._action = action
        self._messages = messages

    def drive(self, left: float, right: float) -> None:
        """Set the two motors, each from -1 to 1."""
        left, right = _motors(left, right)
        self._own_action().update(left=left, right=right)

    def drive_to(self, goal: Place) -> bool:
        """Drive to `goal` round whatever is in the way, and stop there. Call it in every tick.

        It returns whether the robot has arrived.
        """
        commands, has_arrived = self._messages.wheeled().drive_to(self, self.heading, goal)
        self.drive(*commands)
        return has_arrived

    def turn_to(self, target: Place) -> bool:
        """Turn on the spot to face `target`. Call it in every tick.

        It returns whether its front points there now, within 0.05 radians.
        """
        commands, is_facing = self._messages.wheeled().turn_to(self, self.heading, target)
        self.drive(*commands)
        return is_facing

    def perform(self, action: str, value: float = 1.0) -> None:
        """Set one of `world.actions` for this tick, from -1 to 1. One that isn't set is 0."""
        names = self._messages.start["actions"]
        if action not in names:
            raise _unknown("action", action, names)
        values = self._own_action().setdefault("actions", [0.0] * len(names))
        values[names.index(action)] = clamped(value)

    def _own_action(self) -> Json:
        if self._action is None:
            raise ValueError(f"robot {self.id} is not yours: command world.me or world.mine")
        return self._action


class Zone(Pose):
    """A named disc, or a rectangle along the axes, at its centre."""

    __slots__ = ("height", "is_round", "name", "radius", "team", "width")

    def __init__(self, state: Json) -> None:
        super().__init__(state["x"], state["y"])
        self.name: str = state["name"]
        """The name that the referee has given it."""
        self.team: int | None = state["team"]
        """The team that it belongs to now, if any."""
        self.is_round: bool = state["is_round"]
        """Whether it is a disc."""
        self.width: float = state["width"]
        """The size along x, in metres."""
        self.height: float = state["height"]
        """The size along y, in metres."""
        self.radius: float = self.width / 2
        """Half the width."""

    def contains(self, place: Place) -> bool:
        """Whether a point, or a body's centre, is in the zone."""
        x, y = _point(place)
        if self.is_round:
            return math.hypot(x - self.x, y - self.y) <= self.radius
        return abs(x - self.x) <= self.width / 2 and abs(y - self.y) <= self.height / 2


class World(BaseWorld):
    """One tick of a game that is one Python file."""

    def __init__(self, start: Json, tick: int, state: Json) -> None:
        super().__init__(start, tick, state)
        self._start = start
        self.game: str = start["game"]
        """The game's name."""
        self.actions: list[str] = start["actions"]
        """The names of what a robot can `perform` besides driving."""
        self.width: float = state["width"]
        """The field's size along x, in metres."""
        self.height: float = state["height"]
        """The field's size along y, in metres."""
        self.scores: list[int] = state["scores"]
        """Each team's score. Yours is `scores[team]`."""
        self.robots = [
            Robot(robot, self._actions.get(robot["id"]), self._messages)
            for robot in state["robots"]
        ]
        """Every team's robots that you see. A robot's place in this list is not its id."""
        self.mine = [robot for robot in self.robots if robot.team == self.team]
        """Your robots, which are never hidden from you."""
        self.enemies = [robot for robot in self.robots if robot.team != self.team]
        """The other teams' robots that you see."""
        self.balls = [Body(ball) for ball in state["balls"]]
        """The balls that you see."""
        self.obstacles = [Body(obstacle) for obstacle in state["obstacles"]]
        """The round bodies that can be pushed."""
        self.zones = [Zone(zone) for zone in state["zones"]]
        """The zones that you see."""
        self.values: dict[str, float] = {it["name"]: it["value"] for it in state["values"]}
        """What the referee has published for you so far. A flag is 0 or 1."""

    @property
    def me(self) -> Robot:
        """Your first robot."""
        return self.mine[0]

    @property
    def teammates(self) -> list[Robot]:
        """Your robots other than `me`."""
        return self.mine[1:]

    @property
    def enemy(self) -> Robot | None:
        """The enemy nearest to `me`, or None if you see none."""
        return min(self.enemies, key=self.me.distance_to, default=None)

    @property
    def ball(self) -> Body | None:
        """The ball nearest to `me`, or None if you see none."""
        return min(self.balls, key=self.me.distance_to, default=None)

    def zone(self, name: str, team: int | None = None) -> Zone | None:
        """The first zone of this name, and of this team if one is given. None if you see none."""
        if name not in self._start["zones"]:
            raise _unknown("zone", name, self._start["zones"])
        named = (zone for zone in self.zones if zone.name == name)
        return next((zone for zone in named if team is None or zone.team == team), None)

    def value(self, name: str) -> float | None:
        """A published number, or None if the referee hasn't published it for you."""
        return self.values.get(name)

    def setting(self, name: str) -> float:
        """A number or a flag of the settings in force, such as "duration" or "robot.radius"."""
        settings: dict[str, float] = self._start["settings"]
        if name not in settings:
            raise _unknown("setting", name, settings)
        return settings[name]

    def line_of_sight(self, start: Place, end: Place, margin: float = 0.0) -> bool:
        """Whether no obstacle, wall or robot lies on the line between two places, or near it.

        `margin` is how near, in metres. Bodies at its ends never count, nor does your only robot.
        """
        return self._messages.wheeled().line_of_sight(start, end, margin)

    def path(self, robot: Robot, goal: Place) -> list[Pose]:
        """The corners of the shortest way to `goal` that `robot` fits through, and then its end.

        If the robot doesn't fit at `goal`, the way ends beside it. With no way, the list is empty.
        """
        return self._messages.wheeled().path(robot, goal)

    def act(self, unit: int, values: Sequence[float]) -> None:
        """Command a robot as a learner does: two motors, and then each of `actions`."""
        left, right, *actions = map(clamped, values[: 2 + len(self.actions)])
        self._actions[unit].update(left=left, right=right, actions=actions)
