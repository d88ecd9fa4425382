"""The witness's commands."""

from __future__ import annotations

import argparse
from pathlib import Path

from .drive_log import write_drive_log
from .ranges import alone, create_like, draw_design


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m witness", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    log = commands.add_parser("log", help="write a drive log of one robot on an open floor")
    log.add_argument("--robot", choices=("red", "blue", "create"), default="red")
    log.add_argument("--seconds", type=float, default=60)
    log.add_argument("--out", type=Path, required=True)
    for command in commands.choices.values():
        command.add_argument("seed", type=int, help="odd arenas' drivers brake, even ones' coast")
    arguments = parser.parse_args()

    design = draw_design(arguments.seed)
    robots = {robot.name: robot for robot in (*design.robots, create_like())}
    write_drive_log(alone(design, robots[arguments.robot]), arguments.seconds, arguments.out)


main()
