"""Takes the witness from a new site to a match with botfield's own commands, in real time.

Usage: python stock_commands.py BOTFIELD [ARENA]
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from witness.drive import steady_speed
from witness.ranges import draw_design

HELD_OUT_ARENA = 111
MAX_FIELD_ERROR_MM = 2
MAX_SPEED_ERROR_PERCENT = 5
MATCH_SECONDS = 30


def measure(botfield: str, arena: int, folder: str) -> list[tuple[str, float, float]]:
    """Each figure's name, value and upper limit. A command that fails raises an error."""

    def run(command: str) -> Any:
        print(f"$ botfield {command} --site site.yaml", flush=True)
        arguments = [botfield, *command.split(), "--site", "site.yaml", "--json"]
        output = subprocess.check_output(arguments, cwd=folder, stdin=subprocess.DEVNULL, text=True)
        print(output, flush=True)
        return json.loads(output)

    field = run("calibrate field")
    run("robots check")
    dynamics = run("calibrate dynamics --out hall.yaml")
    options = f"--profile hall.yaml --duration {MATCH_SECONDS} --loose-obstacles"
    match = run(f"arena veteran hunter {options}")
    speed_errors = [
        abs(fitted[side]["gain"][0] / steady_speed(robot, motor, 1, fitted["volts"]) - 1) * 100
        for robot, fitted in zip(draw_design(arena).robots, dynamics["robots"])
        for side, motor in zip(("left", "right"), robot.motors)
    ]
    return [
        ("the field's calibration, error_mm", field["error_mm"], MAX_FIELD_ERROR_MM),
        ("worst motor's speed at full power, % off", max(speed_errors), MAX_SPEED_ERROR_PERCENT),
        ("matches that veteran didn't win against hunter", match["winner"] != 0, 0),
    ]


def main() -> bool:
    botfield = str(Path(sys.argv[1]).resolve())
    arena = int(sys.argv[2]) if len(sys.argv) > 2 else HELD_OUT_ARENA
    with tempfile.TemporaryDirectory() as folder:
        serve = [sys.executable, "-m", "witness", "serve", str(arena), f"--site={folder}/site.yaml"]
        with subprocess.Popen(serve, cwd=Path(__file__).parent, stdout=subprocess.PIPE) as witness:
            try:
                if not (witness.stdout and witness.stdout.readline()):
                    sys.exit("error: the witness didn't start")
                figures = measure(botfield, arena, folder)
            finally:
                witness.terminate()
    for name, value, limit in figures:
        print(f"{name:50}{value:8.2f}  at most {limit:<4}{'met' if value <= limit else 'MISSED'}")
    return all(value <= limit for _, value, limit in figures)


if __name__ == "__main__":
    sys.exit(not main())
