"""The field's geometry as a referee knows it, and the search for a free place on it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from botfield.common import Json
from botfield.referee import checks

CLEARANCE = 0.02
"""The gap that is kept around a body that is placed, in metres. Real placements aren't exact."""
_SEARCH_STEP = 0.02
_SEARCH_DIRECTIONS = 24


class Disc(NamedTuple):
    """The floor that a body covers."""

    x: float
    y: float
    radius: float


class Box(NamedTuple):
    """A wall inside the field."""

    x: float
    y: float
    length: float
    width: float
    angle: float
    is_projected: bool

    def distance_to(self, x: float, y: float) -> float:
        """The distance from the wall's surface to a point, which is 0 inside it."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        along = abs((x - self.x) * cos + (y - self.y) * sin) - self.length / 2
        across = abs((y - self.y) * cos - (x - self.x) * sin) - self.width / 2
        return math.hypot(max(along, 0.0), max(across, 0.0))

    def message(self) -> Json:
        """The wall as botfield reads it."""
        shape = {"kind": "rectangle", "length": self.length, "width": self.width}
        pose = {"x": self.x, "y": self.y, "angle": self.angle}
        return {**pose, "shape": shape, "is_projected": self.is_projected}


class Field:
    """What the parts of one match share: its size, walls, teams and clock."""

    def __init__(self, settings: Json, has_fog: bool) -> None:
        self.width: float = settings["field"]["width"]
        self.height: float = settings["field"]["height"]
        self.open_edges: list[str] = settings["field"]["open_edges"]
        self.teams = range(settings["teams"])
        self.tick_seconds: float = settings["tick"]
        self.has_fog = has_fog
        self.walls: list[Box] = []
        self.ticks = 0
        self.forfeited = [False for _ in self.teams]
        self.is_setting_up = True

    def edge_gaps(self, x: float, y: float) -> dict[str, float]:
        """The distance from a point to each edge, which is negative beyond it."""
        return {"left": x, "right": self.width - x, "bottom": y, "top": self.height - y}

    def distance_to_walls(self, x: float, y: float) -> float:
        """The distance from a point to the nearest wall, inner or outer."""
        outer = [gap for edge, gap in self.edge_gaps(x, y).items() if edge not in self.open_edges]
        return min([math.inf, *outer, *(wall.distance_to(x, y) for wall in self.walls)])

    def point(self, x: object, y: object) -> tuple[float, float]:
        """Return a point if it is on the field."""
        at = checks.number("x", x), checks.number("y", y)
        if min(self.edge_gaps(*at).values()) < 0:
            raise ValueError(
                f"({at[0]:g}, {at[1]:g}) is off the field of {self.width:g} by {self.height:g} m: "
                "work places out from self.width and self.height, since arenas differ"
            )
        return at

    def team_bits(self, teams: Sequence[object]) -> int:
        """Return a bit for each of the teams from which something is to be hidden."""
        if teams and not self.has_fog:
            raise ValueError("to hide things, add `HAS_FOG = True` to the referee's class")
        return sum({1 << checks.team(team, self.teams) for team in teams})

    def nearest_free(self, wanted: Disc, taken: Sequence[Disc]) -> Disc:
        """Return the place nearest to `wanted` that is clear of the walls and of `taken`."""
        for x, y in self._outwards_from(wanted):
            walls = (wall.distance_to(x, y) for wall in self.walls)
            bodies = (math.hypot(x - it.x, y - it.y) - it.radius for it in taken)
            gaps = (*self.edge_gaps(x, y).values(), *walls, *bodies)
            # The tolerance keeps rounding from treating mirrored places differently.
            if min(gaps) > wanted.radius + CLEARANCE - 1e-9:
                return Disc(x, y, wanted.radius)
        raise ValueError("the field has no room left for a body: use fewer, or a larger field")

    def _outwards_from(self, wanted: Disc) -> Iterator[tuple[float, float]]:
        yield wanted.x, wanted.y
        # Starting toward the middle treats both halves of the field alike.
        inward = math.atan2(self.height / 2 - wanted.y, self.width / 2 - wanted.x)
        if math.hypot(self.height / 2 - wanted.y, self.width / 2 - wanted.x) < 1e-9:
            inward = math.pi / 2
        step = max(_SEARCH_STEP, max(self.width, self.height) / 100)
        for ring in range(1, round(math.hypot(self.width, self.height) / step)):
            for turn in range(_SEARCH_DIRECTIONS):
                angle = inward + math.tau * turn / _SEARCH_DIRECTIONS
                reach = ring * step
                yield wanted.x + reach * math.cos(angle), wanted.y + reach * math.sin(angle)
