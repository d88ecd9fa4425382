"""A named area of the floor."""

from __future__ import annotations

import math

from botfield.common import Json, Place, Pose, _point
from botfield.referee import checks
from botfield.referee.bodies import Hideable
from botfield.referee.layout import Field


class Zone(Hideable):
    """A disc, or a rectangle along the axes. Strategies see it, and every picture shows it.

    Set `x`, `y`, `radius`, `width`, `height`, `team` or `colour` to change it in mid-match.
    """

    def __init__(self, field: Field, name: str, x: float, y: float, is_round: bool) -> None:
        super().__init__(field)
        Pose.__init__(self, x, y)
        self._name = checks.name("a zone's name", name)
        self._is_round = is_round
        self.width = 0.0
        self.height = 0.0
        self.team: int | None = None
        self.colour: int | None = None

    def __setattr__(self, name: str, value: object) -> None:
        if name in ("x", "y"):
            value = checks.number(f"a zone's {name}", value)
        elif name in ("width", "height"):
            value = checks.number(f"a zone's {name}", value, 0)
        elif name == "team":
            value = checks.optional_team(value, self._field.teams)
        elif name == "colour" and value is not None:
            value = checks.colour(value)
        super().__setattr__(name, value)

    def __hash__(self) -> int:
        return hash(self._name)

    @property
    def name(self) -> str:
        """The name by which strategies find the zone. Several zones may share one."""
        return self._name

    @property
    def radius(self) -> float:
        """Half the width."""
        return self.width / 2

    @radius.setter
    def radius(self, radius: float) -> None:
        self.width = self.height = 2 * checks.number("a zone's radius", radius, 0, 50)

    def contains(self, place: Place) -> bool:
        """Whether a point, or a body's centre, is in the zone."""
        x, y = _point(place)
        if self._is_round:
            return math.hypot(x - self.x, y - self.y) <= self.width / 2
        return abs(x - self.x) <= self.width / 2 and abs(y - self.y) <= self.height / 2

    def _message(self) -> Json:
        return {
            "name": self._name,
            "x": self.x,
            "y": self.y,
            "width": self.width,
            "height": self.width if self._is_round else self.height,
            "is_round": self._is_round,
            "team": self.team,
            "colour": self.colour,
            "hidden": self._hidden,
        }
