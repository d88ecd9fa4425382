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
    """Run a command with `--json`, and return its output without CPU times, which vary."""
    output = run(folder, f"{arguments} --json").stdout
    return json.loads(output, object_hook=without_cpu_time)


def without_cpu_time(fields):
    return {key: value for key, value in fields.items() if key != "cpu_ms"}
