"""Tells a strategy's author of a mistake, at its line: `mine.py:3: warning: what is wrong`."""

from __future__ import annotations

import os
import sys
from types import FrameType

# botfield sets this character, by which it knows advice and keeps it even in a full log.
MARKER = os.environ.get("BOTFIELD_ADVICE_MARKER", "")
MAX_MESSAGE_CHARS = 300
MOTOR_RANGE = (
    "motor commands run from -1 to 1, so this is cut to full power. "
    "Write 1 for full speed, and 0.5 for half"
)

# The text of each of the strategy's files, by the name that its author knows, the main one first.
sources: dict[str, str] = {}
_given: set[str] = set()


def own_frames(frame: FrameType | None) -> list[FrameType]:
    """Return the strategy's own frames among `frame` and its callers, the innermost first."""
    frames = []
    while frame:
        if frame.f_code.co_filename in sources:
            frames.append(frame)
        frame = frame.f_back
    return frames


def whole_file() -> str:
    """Return the place of a message that has no line."""
    return next(iter(sources), "botfield")


def place_of(frame: FrameType | None) -> str | None:
    """Return the file and line of the strategy's code that has led to `frame`, if any has."""
    frames = own_frames(frame)
    return f"{frames[0].f_code.co_filename}:{frames[0].f_lineno}" if frames else None


def here() -> str:
    """Return the file and line of the strategy's code that is running."""
    return place_of(sys._getframe()) or whole_file()


def report(place: str, severity: str, text: str) -> None:
    """Add a message to the log, on one line."""
    print(f"{MARKER}{place}: {severity}: {' '.join(text.splitlines())}", file=sys.__stderr__)


def report_plainly(error: BaseException) -> None:
    """Report an error at the strategy's line, with no advice. It serves if explaining fails."""
    place = whole_file()
    entry = error.__traceback__
    while entry:
        if entry.tb_frame.f_code.co_filename in sources:
            place = f"{entry.tb_frame.f_code.co_filename}:{entry.tb_lineno}"
        entry = entry.tb_next
    if isinstance(error, SyntaxError) and error.filename in sources:
        place = f"{error.filename}:{error.lineno or 1}"
    try:
        text = f"{type(error).__name__}: {str(error)[:MAX_MESSAGE_CHARS]}"
    except Exception:
        text = type(error).__name__
    report(place, "error", text)


def advise(advice: str, place: str | None = None) -> None:
    """Warn of a likely mistake, the first time only. The default place is the running line."""
    if advice not in _given:
        _given.add(advice)
        report(place or here(), "warning", advice)


class GunUse:
    """Follows how a duel's strategy uses its guns, for advice at the end of the match."""

    # A shot with at most this fraction of the full charge does next to no damage.
    WEAK_CHARGE = 0.05
    # A gun that fills in fewer ticks than this has no charge worth waiting for.
    MIN_FULL_CHARGE = 20

    def __init__(self) -> None:
        self.has_charged = False
        self.fired_at = ""
        self.most_charge = 0

    def note_fire(self, charge: int) -> None:
        if not self.fired_at or (self.most_charge == 0 < charge):
            self.fired_at = here()
        if charge > self.most_charge:
            self.most_charge = charge

    def review(self, full_charge: int) -> None:
        if self.fired_at and not self.has_charged:
            advise(
                "fire() did nothing in this match, because the gun was never charged. "
                "Call start_charging() first, and fire in a later tick",
                self.fired_at,
            )
        elif full_charge >= self.MIN_FULL_CHARGE and (
            0 < self.most_charge <= self.WEAK_CHARGE * full_charge
        ):
            advise(
                "this fires as soon as the gun starts to charge, which does next to no damage. "
                f"`charge` counts ticks up to {full_charge}, so wait for it: "
                "`if me.charge > 0.9 * world.full_charge: me.fire()`",
                self.fired_at,
            )


gun_use = GunUse()
