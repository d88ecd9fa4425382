"""Helpers that run the package's commands in a subprocess."""

import json
import subprocess
import sys
from pathlib import Path

BEACON = Path(__file__).parents[1] / "fixtures/games/beacon.py"
"""A game in which a robot scores by its action `ping`."""


def run(folder, arguments, status=0):
    """Run `python -m` with these arguments in a folder, and check its exit status."""
    command = [sys.executable, "-m", *arguments.split()]
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert ran.returncode == status, ran.stderr
    return ran


def result(folder, arguments):
    """Run a command with `--json`, and return its parsed output."""
    return json.loads(run(folder, f"{arguments} --json").stdout)
