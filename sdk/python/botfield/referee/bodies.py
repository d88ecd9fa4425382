"""The things that move, as a referee sees and commands them: robots, balls and obstacles."""

from __future__ import annotations

import math
from typing import Any

from botfield.common import Pose
from botfield.referee import checks
from botfield.referee.layout import Field

CONTACT_GAP = 0.01
"""Two things touch if they are closer than this, in metres. Cameras can't tell a smaller gap."""


class Hideable(Pose):
    """Something that a referee can hide from a team."""

    def __init__(self, field: Field) -> None:
        self._field = field
        self._hidden = 0

    def hide_from(self, *teams: int) -> None:
        """Hide this from these teams alone, from now on. A team always sees its own robots."""
        self._hidden = self._field.team_bits(teams)

    def reveal(self) -> None:
        """Let every team see this again."""
        self._hidden = 0


def _estimated(index: int) -> Any:
    """Return a property for one number of a body's state, which only botfield may set."""

    def refuse(*_: object) -> None:
        raise AttributeError("no real body would obey that: ask for a move with `body.place(x, y)`")

    return property(lambda body: body._state[index], refuse)


class Body(Hideable):
    """A ball, an obstacle or a robot. It may be given attributes of your own."""

    x: float = _estimated(0)
    y: float = _estimated(1)
    angle: float = _estimated(2)
    vx: float = _estimated(3)
    vy: float = _estimated(4)
    spin: float = _estimated(5)
    """The rate of turn, in radians a second to the left."""

    def __init__(self, field: Field, x: float, y: float, angle: float, radius: float) -> None:
        super().__init__(field)
        self._rest_at(*field.point(x, y), checks.angle(angle))
        self.radius = radius
        self.id = -1
        """The number by which strategies know the body. It is set once `setup` has ended."""
        self._placement: tuple[float, float, float] | None = None
        # A set of bodies then has the same order in every run.
        self._hash = hash(self._start)

    def _rest_at(self, x: float, y: float, angle: float) -> None:
        self._start = (x, y, angle)
        self._state = [x, y, angle, 0.0, 0.0, 0.0]
        self._measured = [x, y, angle, 0.0]

    def __hash__(self) -> int:
        return self._hash

    @property
    def speed(self) -> float:
        """The speed, in metres a second."""
        return math.hypot(self.vx, self.vy)

    @property
    def raw(self) -> Pose:
        """Where a camera last saw this. It comes later than x and y, but is never a prediction."""
        return Pose(*self._measured[:3])

    @property
    def raw_age(self) -> float:
        """The age of `raw`, in seconds. It grows while the body is out of the cameras' sight."""
        return self._measured[3]

    def touches(self, other: Body) -> bool:
        """Whether this is within a centimetre of another body."""
        if not isinstance(other, Body):
            raise TypeError("`touches` takes a body: for a zone, write `zone.contains(body)`")
        gap = math.hypot(other.x - self.x, other.y - self.y) - self.radius - other.radius
        return other is not self and gap < CONTACT_GAP

    def touches_wall(self) -> bool:
        """Whether this is within a centimetre of any wall."""
        return self._field.distance_to_walls(self.x, self.y) - self.radius < CONTACT_GAP

    def place(self, x: float, y: float, angle: float = 0.0) -> None:
        """Put this at rest at the nearest free place, before the next tick.

        In an arena the match waits while a robot drives there, or a person moves a ball.
        """
        self._placement = (*self._field.point(x, y), checks.angle(angle))

    def place_at_start(self) -> None:
        """Put this back where the match began."""
        self._placement = self._start


class Robot(Body):
    """A robot. What the referee sets on it holds until it is set again."""

    def __init__(
        self, field: Field, team: int, x: float, y: float, angle: float, radius: float
    ) -> None:
        super().__init__(field, x, y, angle, radius)
        self.team = checks.team(team, field.teams)
        self.left = 0.0
        """The left motor's command in this tick, from -1 to 1."""
        self.right = 0.0
        self.actions: dict[str, float] = {}
        """What the strategy gave for each of the game's ACTIONS in this tick, from -1 to 1."""
        self._limit = 1.0
        self._leds = 0
        self._enabled_at: float = 0

    @property
    def is_enabled(self) -> bool:
        """Whether the robot obeys its strategy. It never does once that has failed."""
        return self._field.ticks >= self._enabled_at and not self._field.forfeited[self.team]

    def disable(self, seconds: float = math.inf) -> None:
        """Stop the robot's motors and actions for this long, or until `enable`."""
        ticks = checks.number("the time", seconds, 0, math.inf) / self._field.tick_seconds
        self._enabled_at = self._field.ticks + round(ticks, 6)

    def enable(self) -> None:
        """Let the robot obey its strategy again."""
        self._enabled_at = 0

    def limit(self, fraction: float) -> None:
        """Hold the robot's motors to this fraction of full power. 1 lifts the limit."""
        self._limit = checks.number("the limit", fraction, 0, 1)

    def set_leds(self, bits: int) -> None:
        """Light the LEDs whose bits are set: 0 is none, 1 the first, 3 the first two."""
        self._leds = int(checks.number("the LEDs' bits", bits, 0, 255))
