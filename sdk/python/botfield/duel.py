"""The duel, as a strategy sees it.

Units are metres, seconds and radians. The origin is the field's lower left corner, x runs to the
right and y up, and angles are counter-clockwise from +x.
"""

from __future__ import annotations

import math
from typing import Any, Union

Json = dict[str, Any]

DEFAULT_COLOUR = 0x7CFC9A
"""The colour of a drawing that names none, as 0xRRGGBB."""
_MOST_NOTES = 256
_MOST_TEXT_BYTES = 47
_advice_given: set[str] = set()


def advise(advice: str) -> None:
    """Add a line about a likely mistake to the log, the first time only."""
    if advice not in _advice_given:
        _advice_given.add(advice)
        print(f"botfield: {advice}")


class Pose:
    """A place and a heading."""

    __slots__ = ("angle", "x", "y")

    def __init__(self, x: float, y: float, angle: float = 0.0) -> None:
        self.x = x
        self.y = y
        self.angle = angle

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
    x, y = (place.x, place.y) if isinstance(place, Pose) else place
    return [float(x), float(y)]


def _cut(text: object) -> str:
    return str(text).encode(errors="replace")[:_MOST_TEXT_BYTES].decode(errors="ignore")


class Wall(Pose):
    """A fixed box, with its length along its angle."""

    __slots__ = ("length", "width")

    def __init__(self, state: Json) -> None:
        super().__init__(state["x"], state["y"], state["angle"])
        self.length: float = state["shape"]["length"]
        self.width: float = state["shape"]["width"]


class Body(Pose):
    """Something round, where it is predicted to be when this tick's commands take effect."""

    __slots__ = ("id", "radius", "raw", "raw_age", "spin", "vx", "vy")

    def __init__(self, state: Json) -> None:
        super().__init__(state["x"], state["y"], state["angle"])
        self.id: int = state["id"]
        self.radius: float = state["radius"]
        self.vx: float = state["vx"]
        self.vy: float = state["vy"]
        self.spin: float = state["spin"]
        """Radians a second, counter-clockwise."""
        self.raw = Pose(state["raw"]["x"], state["raw"]["y"], state["raw"]["angle"])
        """Where a camera last saw it."""
        self.raw_age: float = state["raw_age"]
        """Seconds since that picture was taken."""


class Unit(Body):
    """A robot. One that isn't told to drive in a tick stops."""

    __slots__ = ("_action", "charge", "fast_reload", "health", "shield", "team")

    def __init__(self, state: Json, action: Json | None) -> None:
        super().__init__(state)
        self.team: int = state["team"]
        self.health: int = state["health"]
        self.charge: int = state["charge"]
        """Minus the ticks of reload left, 0 when idle, or the ticks charged so far."""
        self.shield: float = state["shield"]
        """Seconds left of its shield."""
        self.fast_reload: float = state["fast_reload"]
        """Seconds left of its faster reload."""
        self._action = action

    def drive(self, left: float, right: float) -> None:
        """Set the two motors, each from -1 to 1."""
        self._order(left=_power(left), right=_power(right))

    def start_charging(self) -> None:
        """Start charging, if the gun is idle."""
        self._order(start_charging=True)

    def fire(self) -> None:
        """Fire straight ahead, if the gun is charging. Damage grows with the charge."""
        self._order(fire=True)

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
        self.vy: float = state["vy"]
        self.team: int = state["team"]
        """The team that fired it."""
        self.damage: int = state["damage"]


class Pickup(Pose):
    """A disc on the floor that goes to the first robot to touch it."""

    __slots__ = ("kind", "radius", "time_left")

    def __init__(self, state: Json) -> None:
        super().__init__(state["x"], state["y"])
        self.kind: str = state["kind"]
        """One of "health", "reload" and "shield"."""
        self.radius: float = state["radius"]
        self.time_left: float = state["time_left"]


def _power(value: float) -> float:
    if math.isnan(value):
        advise("a motor command is NaN, which counts as 0")
        return 0.0
    return max(-1.0, min(1.0, float(value)))


class World:
    """One tick of a duel."""

    def __init__(self, start: Json, tick: int, state: Json) -> None:
        self._actions = {unit: {"id": unit} for unit in start["units"]}
        self._notes: list[Json] = []
        self._walls: list[Json] = start["walls"]
        self.tick = tick
        self.seed: int = start["seed"]
        """For your own random numbers, so that a match repeats. `random` is seeded with it."""
        self.time: float = state["time"]
        self.time_left: float = state["time_left"]
        self.team: int = state["team"]
        self.rules: Json = start["rules"]
        """The settings in force, with the keys of the settings file."""
        self.width: float = state["width"]
        self.height: float = state["height"]
        self.full_charge: int = max(
            1, int(self.rules["gun"]["full_charge"] / self.rules["tick"] + 0.5)
        )
        """The `charge` at which a gun fires by itself."""
        self.obstacles = [Body(obstacle) for obstacle in state["obstacles"]]
        self.units = [Unit(unit, self._actions.get(unit["id"])) for unit in state["units"]]
        """Every team's units, dead ones too."""
        self.mine = [unit for unit in self.units if unit.team == self.team and unit.health > 0]
        """Your live units."""
        self.enemies = [unit for unit in self.units if unit.team != self.team and unit.health > 0]
        """The other teams' live units."""
        self.shots = [Shot(shot) for shot in state["shots"]]
        """Those in flight, in `duel-projected`."""
        self.pickups = [Pickup(pickup) for pickup in state["pickups"]]

    @property
    def me(self) -> Unit:
        """Your first live unit."""
        return self.mine[0] if self.mine else self.units[next(iter(self._actions))]

    @property
    def enemy(self) -> Unit:
        """The live enemy nearest to `me`."""
        return min(self.enemies, key=self.me.distance_to)

    @property
    def walls(self) -> list[Wall]:
        """Everything fixed."""
        return [Wall(wall) for wall in self._walls]

    def draw_line(self, start: Place, end: Place, colour: int = DEFAULT_COLOUR) -> None:
        """Draw a line. Drawings last one tick, and only you see them."""
        ends = {"from": _point(start), "to": _point(end)}
        self._note(ends["from"] + ends["to"], kind="line", **ends, colour=_colour(colour))

    def draw_circle(self, centre: Place, radius: float, colour: int = DEFAULT_COLOUR) -> None:
        """Draw the outline of a circle."""
        at = _point(centre)
        self._note(
            [*at, radius], kind="circle", centre=at, radius=float(radius), colour=_colour(colour)
        )

    def draw_text(self, at: Place, text: object, colour: int = DEFAULT_COLOUR) -> None:
        """Write on the field."""
        self._note(_point(at), kind="text", at=_point(at), text=_cut(text), colour=_colour(colour))

    def plot(self, name: str, value: float) -> None:
        """Add a point to the curve called `name` on the replay's page."""
        self._note([value], kind="plot", name=_cut(name), value=float(value))

    def _note(self, numbers: list[float], **note: object) -> None:
        if len(self._notes) < _MOST_NOTES and all(map(math.isfinite, numbers)):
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
