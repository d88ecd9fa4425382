"""What the tests of the robots' drivers share."""

import os
import time
from pathlib import Path

BOTFIELD = os.environ.get("BOTFIELD", "botfield")
CLASSIC_RULES = Path(__file__).resolve().parents[2] / "resources/games/duel-classic.yaml"
"""The duel's rules under which a match in real time ends within seconds."""


def wait_for(condition, what, seconds=60):
    """Return the condition's first true value. The limit is far above what any machine needs."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.01)
    return value
