"""The witness's commands."""

from __future__ import annotations

import argparse
import contextlib
from dataclasses import replace
from pathlib import Path

from .drive_log import write_drive_log
from .lock_step import run_in_lock_step
from .ranges import alone, create_like, draw_design


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m witness", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    log = commands.add_parser("log", help="write a drive log of one robot on an open floor")
    log.add_argument("--robot", choices=("red", "blue", "create"), default="red")
    log.add_argument("--seconds", type=float, default=60)
    log.add_argument("--out", type=Path, required=True)
    lock_step = commands.add_parser("lock-step", help="run in step with a host, over pipes")
    lock_step.add_argument("--open", action="store_true", help="have no walls and no obstacles")
    devices = commands.add_parser("serve", help="run in real time, as serial ports and a stream")
    devices.add_argument("--site", type=Path, required=True, help="the site file to write")
    for command in commands.choices.values():
        command.add_argument("seed", type=int, help="odd arenas' drivers brake, even ones' coast")
        command.add_argument("--ball", action="store_true", help="put a ball on the field")
    arguments = parser.parse_args()

    design = draw_design(arguments.seed, arguments.ball)
    if arguments.command == "log":
        robots = {robot.name: robot for robot in (*design.robots, create_like())}
        write_drive_log(alone(design, robots[arguments.robot]), arguments.seconds, arguments.out)
    elif arguments.command == "serve":
        # Only this command needs OpenCV, which is slow to load, and Unix's terminals.
        from .serve import serve

        with contextlib.suppress(KeyboardInterrupt):
            serve(design, arguments.site)
    else:
        run_in_lock_step(replace(design, walls=False, obstacles=()) if arguments.open else design)


main()
