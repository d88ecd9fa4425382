"""Robot fish, as a strategy sees them. Units and axes are as in `botfield.common`."""

from __future__ import annotations

import math
from collections.abc import Sequence

from botfield._advice import advise
from botfield.common import BaseWorld, Json, Place, Pose, _Messages, _point, clamped

TOP_GEAR = 14
"""The highest gear."""
STRAIGHT = 7
"""The turn gear that goes straight on. Lower ones turn left."""
_GEARS = range(TOP_GEAR + 1)


class Moving(Pose):
    """Something in the pool. Its pose has the settings' noise, and its motion has none."""

    def __init__(self, state: Json) -> None:
        super().__init__(state["x"], state["y"], state["angle"])
        self.id: int = state["id"]
        """A number that no other body has."""
        self.vx: float = state["vx"]
        """The velocity along x, in metres a second."""
        self.vy: float = state["vy"]
        """The velocity along y, in metres a second."""
        self.spin: float = state["spin"]
        """The angular velocity, in radians a second counter-clockwise."""


class Fish(Moving):
    """A fish, at its body's centre."""

    def __init__(self, state: Json, action: Json | None, messages: _Messages) -> None:
        super().__init__(state)
        self.team: int = state["team"]
        """Its team's number."""
        self.is_mine = action is not None
        """Whether you command it."""
        self.speed: int = state["speed"]
        """The speed gear that it is in."""
        self.turn: int = state["turn"]
        """The turn gear that it is in."""
        self.waiting: float = state["waiting"]
        """Seconds for which it can't swim: after a foul, or during the other team's turn."""
        self._action = action
        self._messages = messages

    def swim(self, speed: int, turn: int = STRAIGHT) -> None:
        """Choose the gears, each from 0 to 14. A fish that isn't told to swim stops."""
        if self._action is None:
            raise ValueError(f"fish {self.id} is not yours: command those in world.mine")
        if speed not in _GEARS or turn not in _GEARS:
            if not all(
                hasattr(gear, "__float__") and math.isfinite(gear) for gear in (speed, turn)
            ):
                given = f"the gears are {speed!r} and {turn!r}"
                raise ValueError(f"{given}: give whole numbers from 0 to 14")
            advise(
                "a gear is out of range or no whole number, so the nearest is used: "
                "give whole numbers from 0 to 14"
            )
        self._action.update(speed=float(speed), turn=float(turn))

    def swim_to(self, goal: Place) -> bool:
        """Swim to `goal` round walls and bars, and stop there. Call it in every tick.

        It returns whether the fish has arrived.
        """
        speed, turn, has_arrived = self._messages.fish().swim_to(self, goal)
        self.swim(speed, turn)
        return has_arrived


class Ball(Moving):
    """A ball."""

    def __init__(self, state: Json) -> None:
        super().__init__(state)
        self.radius: float = state["radius"]
        """The radius, in metres."""
        self.worth: int = state["worth"]
        """The ball's points, where a mission counts them."""


class Bar(Moving):
    """A moving obstacle, with its length along its angle."""

    def __init__(self, state: Json) -> None:
        super().__init__(state)
        self.length: float = state["length"]
        """The size along its angle, in metres."""
        self.width: float = state["width"]
        """The size across its angle, in metres."""
        self.reverses_in: float = state["reverses_in"]
        """The time until it turns back, in seconds."""


class Area(Pose):
    """A rectangle along the axes, at its centre."""

    def __init__(self, state: Json) -> None:
        super().__init__(state["x"], state["y"])
        self.width: float = state["width"]
        """The size along x, in metres."""
        self.height: float = state["height"]
        """The size along y, in metres."""

    def holds(self, place: Place) -> bool:
        """Whether a point, or a body's centre, is in it."""
        x, y = _point(place)
        return abs(x - self.x) <= self.width / 2 and abs(y - self.y) <= self.height / 2


class World(BaseWorld):
    """One tick of a fish mission. Its `time_left` is that of this half or this turn."""

    def __init__(self, start: Json, tick: int, state: Json) -> None:
        super().__init__(start, tick, state)
        self.mission: str = self.rules["mission"]
        """The mission's name, such as "fish-polo"."""
        self.width: float = state["width"]
        """The field's size along x, in metres."""
        self.height: float = state["height"]
        """The field's size along y, in metres."""
        self.scores: list[int] = state["scores"]
        """Each team's score."""
        self.target = Area(state["target"])
        """Where you should bring balls now. It changes at half time."""
        self.rivals_target = Area(state["rivals_target"])
        """Where the other team should bring balls now."""
        self.fish = [
            Fish(fish, self._actions.get(fish["id"]), self._messages) for fish in state["fish"]
        ]
        """Your fish, and the others that are in the pool."""
        self.mine = [fish for fish in self.fish if fish.is_mine]
        """The fish that you command."""
        self.enemies = [fish for fish in self.fish if not fish.is_mine]
        """The other team's fish that are in the pool."""
        self.balls = [Ball(ball) for ball in state["balls"]]
        """The balls that you see."""
        self.moving = [Bar(bar) for bar in state["moving"]]
        """The moving obstacles."""
        self.values: dict[str, float] = state["values"]
        """What the mission publishes. A flag is 0 or 1."""

    @property
    def me(self) -> Fish:
        """Your first fish."""
        return self.mine[0]

    def turn_gear(self, rate: float) -> int:
        """The turn gear that is nearest to `rate`, in radians a second to the left."""
        rates = self.rules["gears"]["turn_rate"]
        return min(range(TOP_GEAR + 1), key=lambda gear: abs(rates[gear] - rate))

    def line_of_sight(self, start: Place, end: Place, margin: float = 0.0) -> bool:
        """Whether no wall or bar lies within `margin` metres of the line between two places."""
        return self._messages.fish().line_of_sight(start, end, margin)

    def path(self, fish: Fish, goal: Place) -> list[Pose]:
        """The corners of the shortest way to `goal` that `fish` fits through, and then its end.

        If the fish doesn't fit at `goal`, the way ends beside it. With no way, the list is empty.
        """
        return self._messages.fish().path(fish, goal)

    def act(self, unit: int, values: Sequence[float]) -> None:
        """Command a fish as a learner does: its speed and its turn to the left, from -1 to 1."""
        self._actions[unit].update(
            speed=int((clamped(values[0]) + 1) / 2 * TOP_GEAR + 0.5),
            turn=int(STRAIGHT - clamped(values[1]) * STRAIGHT + 0.5),
        )
