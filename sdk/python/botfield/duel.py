"""The duel, as a strategy sees it.

Units are metres, seconds and radians. The origin is the field's lower left corner, x runs to the
right and y up, and angles are counter-clockwise from +x.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from botfield._advice import gun_use
from botfield.common import BaseWorld, Json, Place, Pose, _Messages, _motors


class Body(Pose):
    """A robot or obstacle, where it is predicted to be when this tick's commands take effect."""

    __slots__ = ("id", "radius", "raw", "raw_age", "spin", "vx", "vy")

    def __init__(self, state: Json) -> None:
        super().__init__(state["x"], state["y"], state["angle"])
        self.id: int = state["id"]
        """A number that no other body has."""
        self.radius: float = state["radius"]
        """The radius, in metres."""
        self.vx: float = state["vx"]
        """The velocity along x, in metres a second."""
        self.vy: float = state["vy"]
        """The velocity along y, in metres a second."""
        self.spin: float = state["spin"]
        """The angular velocity, in radians a second counter-clockwise."""
        self.raw = Pose(state["raw"]["x"], state["raw"]["y"], state["raw"]["angle"])
        """Where a camera last saw it."""
        self.raw_age: float = state["raw_age"]
        """The age of the picture that `raw` comes from, in seconds."""


class Unit(Body):
    """A robot. One that isn't told to drive in a tick stops."""

    __slots__ = (
        "_action",
        "_messages",
        "charge",
        "fast_reload",
        "heading",
        "health",
        "shield",
        "team",
    )

    def __init__(self, state: Json, action: Json | None, messages: _Messages) -> None:
        super().__init__(state)
        self.heading: float = state["heading"]
        """Where its gun points, as the referee judges it. `angle` is where it would stop."""
        self.team: int = state["team"]
        """Its team's number."""
        self.health: int = state["health"]
        """The robot is dead when this is 0."""
        self.charge: int = state["charge"]
        """Minus the ticks of reload left, 0 when idle, or the ticks charged so far."""
        self.shield: float = state["shield"]
        """The time left of the robot's shield, in seconds."""
        self.fast_reload: float = state["fast_reload"]
        """The time left of the robot's faster reload, in seconds."""
        self._action = action
        self._messages = messages

    def aim_error(self, other: Place) -> float:
        """How far `other` is from where the gun points, -pi to pi. Positive is to the left."""
        return Pose(self.x, self.y, self.heading).angle_to(other)

    def drive(self, left: float, right: float) -> None:
        """Set the two motors, each from -1 to 1."""
        left, right = _motors(left, right)
        self._order(left=left, right=right)

    def drive_to(self, goal: Place) -> bool:
        """Drive to `goal` round whatever is in the way, and stop there. Call it in every tick.

        It returns whether the robot has arrived.
        """
        commands, has_arrived = self._messages.wheeled().drive_to(self, self.heading, goal)
        self.drive(*commands)
        return has_arrived

    def turn_to(self, target: Place) -> bool:
        """Turn on the spot to face `target`. Call it in every tick.

        It returns whether its gun points there now, within 0.05 radians.
        """
        commands, is_facing = self._messages.wheeled().turn_to(self, self.heading, target)
        self.drive(*commands)
        return is_facing

    def start_charging(self) -> None:
        """Start charging, if the gun is idle."""
        self._order(start_charging=True)
        gun_use.has_charged = True

    def fire(self) -> None:
        """Fire straight ahead, if the gun is charging. Damage grows with the charge."""
        self._order(fire=True)
        gun_use.note_fire(self.charge)

    def _order(self, **orders: float) -> None:
        if self._action is None:
            raise ValueError(f"unit {self.id} is not yours: command world.me or world.mine")
        self._action.update(orders)


class Shot(Pose):
    """A shot in flight, along its angle."""

    __slots__ = ("damage", "team", "vx", "vy")

    def __init__(self, state: Json) -> None:
        super().__init__(state["x"], state["y"], math.atan2(state["vy"], state["vx"]))
        self.vx: float = state["vx"]
        """The velocity along x, in metres a second."""
        self.vy: float = state["vy"]
        """The velocity along y, in metres a second."""
        self.team: int = state["team"]
        """The team that fired it."""
        self.damage: int = state["damage"]
        """The health that a hit takes."""


class Pickup(Pose):
    """A disc on the floor that goes to the first robot to touch it."""

    __slots__ = ("kind", "radius", "time_left")

    def __init__(self, state: Json) -> None:
        super().__init__(state["x"], state["y"])
        self.kind: str = state["kind"]
        """One of "health", "reload" and "shield"."""
        self.radius: float = state["radius"]
        """The radius, in metres."""
        self.time_left: float = state["time_left"]
        """The time until it vanishes, in seconds."""


class Zone(Pose):
    """The disc that drains the enemies of the team that holds it. With no zone, its radius is 0."""

    __slots__ = ("holder", "next", "radius", "time_left")

    def __init__(self, state: Json) -> None:
        super().__init__(state["x"], state["y"])
        self.radius: float = state["radius"]
        """A robot is inside if its centre is."""
        self.holder: int | None = state["holder"]
        """The team that holds it, or None."""
        self.time_left: float = state["time_left"]
        """The time until it moves, in seconds."""
        self.next = Pose(state["next"]["x"], state["next"]["y"])
        """Where it moves to."""


class World(BaseWorld):
    """One tick of a duel."""

    def __init__(self, start: Json, tick: int, state: Json) -> None:
        super().__init__(start, tick, state)
        self.width: float = state["width"]
        """The field's size along x, in metres."""
        self.height: float = state["height"]
        """The field's size along y, in metres."""
        self.full_charge: int = max(
            1, int(self.rules["gun"]["full_charge"] / self.rules["tick"] + 0.5)
        )
        """The `charge` at which a gun fires by itself."""
        self.obstacles = [Body(obstacle) for obstacle in state["obstacles"]]
        """The round bodies that can be pushed."""
        self.units = [
            Unit(unit, self._actions.get(unit["id"]), self._messages) for unit in state["units"]
        ]
        """Every team's units, dead ones too."""
        self.mine = [unit for unit in self.units if unit.team == self.team and unit.health > 0]
        """Your live units."""
        self.enemies = [unit for unit in self.units if unit.team != self.team and unit.health > 0]
        """The other teams' live units."""
        self.shots = [Shot(shot) for shot in state["shots"]]
        """The shots in flight. Only `duel-projected` has any."""
        self.pickups = [Pickup(pickup) for pickup in state["pickups"]]
        """The pickups that lie on the floor."""
        self.zone = Zone(state["zone"])
        """The disc that drains the enemies of the team that holds it."""

    @property
    def me(self) -> Unit:
        """Your first live unit."""
        return self.mine[0] if self.mine else self.units[next(iter(self._actions))]

    @property
    def enemy(self) -> Unit:
        """The live enemy nearest to `me`."""
        return min(self.enemies, key=self.me.distance_to)

    def line_of_sight(self, start: Place, end: Place, margin: float = 0.0) -> bool:
        """Whether no obstacle, wall or robot lies on the line between two places, or near it.

        `margin` is how near, in metres. Bodies at its ends never count, nor does your only robot.
        """
        return self._messages.wheeled().line_of_sight(start, end, margin)

    def path(self, robot: Unit, goal: Place) -> list[Pose]:
        """The corners of the shortest way to `goal` that `robot` fits through, and then its end.

        If the robot doesn't fit at `goal`, the way ends beside it. With no way, the list is empty.
        """
        return self._messages.wheeled().path(robot, goal)

    def act(self, unit: int, values: Sequence[float]) -> None:
        """Command a unit as a learner does: two motors, and a trigger that fires when let go."""
        self.units[unit].drive(values[0], values[1])
        # A learner's trigger gets no advice, since nobody wrote it.
        self.units[unit]._order(**{"start_charging" if values[2] > 0 else "fire": True})
