"""What a referee can draw. Pages, videos and the projector all show it."""

from __future__ import annotations

from botfield.common import Json, Place, _point
from botfield.referee import checks
from botfield.referee.bodies import Body
from botfield.referee.layout import Field

WHITE = 0xFFFFFF
_TEAM_COLOURS = (0xE69F00, 0x56B4E9, 0xF0649B, 0xB8F5C8)
_MAX_DRAWINGS = 256
_EFFECTS = ("hit", "kill", "pickup")


def _anchor(place: Place) -> Body | list[float]:
    # A body is sent by its id, so that the drawing keeps up with it on a projector.
    if isinstance(place, Body):
        return place
    return [checks.number("a drawing's coordinate", value) for value in _point(place)]


class Canvas:
    """The drawing methods of a referee.

    What `setup` draws stays for the whole match, and what `tick` draws lasts one tick. A place is a
    body, a zone or a pair (x, y). `only_for` keeps a drawing from other teams' keyboard players.
    """

    _field: Field
    _drawings: list[Json]

    def colour_of(self, team: int) -> int:
        """The colour in which a team is drawn, as 0xRRGGBB."""
        return _TEAM_COLOURS[checks.team(team, self._field.teams)]

    def name_of(self, team: int) -> str:
        """A team's letter: A for team 0, and so on."""
        return "ABCD"[checks.team(team, self._field.teams)]

    def label_of(self, team: int) -> str:
        """The words, such as "Team A", in whose place pictures show the team's real name."""
        return f"Team {self.name_of(team)}"

    def show_effect(self, kind: str, at: Place, *, only_for: int | None = None) -> None:
        """Mark a "hit", a "kill" or a "pickup" with an effect and a sound. A score has its own."""
        if kind not in _EFFECTS:
            raise ValueError(f"an effect is one of {', '.join(_EFFECTS)}, and not {kind!r:.40}")
        self._draw(at, {"effect": {"kind": kind}}, WHITE, only_for)

    def draw_line(
        self, start: Place, end: Place, colour: int = WHITE, *, only_for: int | None = None
    ) -> None:
        """Draw a line."""
        self._draw(start, {"line": {"to": _anchor(end)}}, colour, only_for)

    def draw_circle(
        self,
        centre: Place,
        radius: float,
        colour: int = WHITE,
        *,
        filled: bool = False,
        only_for: int | None = None,
    ) -> None:
        """Draw a circle."""
        circle = {"radius": checks.number("the radius", radius, 0), "is_filled": bool(filled)}
        self._draw(centre, {"circle": circle}, colour, only_for)

    def draw_rectangle(
        self,
        centre: Place,
        width: float,
        height: float,
        colour: int = WHITE,
        *,
        filled: bool = False,
        only_for: int | None = None,
    ) -> None:
        """Draw a rectangle along the axes."""
        rectangle = {
            "width": checks.number("the width", width, 0),
            "height": checks.number("the height", height, 0),
            "is_filled": bool(filled),
        }
        self._draw(centre, {"rectangle": rectangle}, colour, only_for)

    def draw_gauge(
        self,
        centre: Place,
        radius: float,
        fraction: float,
        colour: int = WHITE,
        *,
        only_for: int | None = None,
    ) -> None:
        """Draw this fraction of a ring, from 0 to 1, clockwise from the top."""
        gauge = {
            "radius": checks.number("the radius", radius, 0),
            "fraction": checks.number("the fraction", min(max(fraction, 0), 1)),
        }
        self._draw(centre, {"gauge": gauge}, colour, only_for)

    def draw_text(
        self, at: Place, text: object, colour: int = WHITE, *, only_for: int | None = None
    ) -> None:
        """Write on the field."""
        self._draw(at, {"text": {"text": checks.text(text)}}, colour, only_for)

    def _draw(self, at: Place, figure: Json, colour: int, only_for: int | None) -> None:
        checks.room_for("drawings in a tick", self._drawings, _MAX_DRAWINGS)
        self._drawings.append(
            {
                "at": _anchor(at),
                "figure": figure,
                "colour": checks.colour(colour),
                "only_for": self._audience(only_for),
            }
        )

    def _audience(self, only_for: int | None) -> int | None:
        if only_for is None:
            return None
        self._field.team_bits([only_for])
        return int(only_for)
