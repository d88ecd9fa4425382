"""An arena that runs in step with a host's clock, with one line of JSON each way for a request.

`advance` carries all that devices would: the links' bytes, and the camera's late and noisy poses.
True poses and values have requests of their own, which only the scoring makes.
"""

from __future__ import annotations

import csv
import hashlib
import json
import sys
from pathlib import Path
from typing import Any

import mujoco

from . import wire
from .arena import Arena, Packet, Picture
from .drive import steady_speed
from .ranges import Design
from .site import site_text
from .world import Pose, slipping_traction

Message = dict[str, Any]


class Session:
    """Each public method answers the request of its name."""

    def __init__(self, design: Design) -> None:
        self._arena = Arena(design)
        # What has happened since the bodies were last placed.
        self._track: list[tuple[float, list[Pose]]] = []
        self._volts: list[list[float]] = []
        self._sent: list[Packet] = []
        self._pictures: list[Picture] = []

    def describe(self) -> Message:
        """The site, whose ports and camera are never opened, and a hash of the witness itself."""
        design = self._arena.design
        sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
        return {
            "site": site_text(design, [robot.name for robot in design.robots], "unused.png"),
            "hash": hashlib.sha256(b"".join(sources) + mujoco.__version__.encode()).hexdigest(),
        }

    def advance(self, until: float, sent: list[tuple[float, int, list[int]]]) -> Message:
        arena, world = self._arena, self._arena.world
        for time, robot, data in sent:
            self._sent.append(Packet(time, robot, bytes(data)))
            arena.send(robot, bytes(data), time)
        arena.advance(until)
        self._track.append((arena.now, [world.pose(body) for body in range(len(world.names))]))
        self._volts.append([battery.volts for battery in world.batteries])
        pictures = arena.take_pictures()
        self._pictures += pictures
        return {
            "answers": [(packet.robot, list(packet.data)) for packet in arena.take_answers()],
            "pictures": [(picture.taken, picture.poses) for picture in pictures],
        }

    def place(self, poses: list[Pose], seed: int, volts: float | None) -> None:
        self._arena.place(poses, seed, volts)
        self._track, self._volts, self._sent, self._pictures = [], [], [], []

    def true_poses(self) -> list[tuple[float, list[Pose]]]:
        return self._track

    def true_values(self, volts: list[float]) -> Message:
        """Each robot's values, with its wheels' speeds at full power at the given voltage."""
        design = self._arena.design
        robots = [
            {
                "gains": [steady_speed(robot, motor, 1, level) for motor in robot.motors],
                "wheelbase": robot.wheelbase,
                "traction": slipping_traction(design, robot),
            }
            for robot, level in zip(design.robots, volts)
        ]
        ball = design.ball and (design.ball.rolling_resistance, design.ball.restitution)
        return {"coasts": design.robots[0].coasts, "robots": robots, "ball": ball}

    def save(self, path: str, commands: list[tuple[float, list[tuple[float, float]]]]) -> None:
        """Writes what has happened as CSV, with the commands that the host trimmed into powers."""
        names = self._arena.world.names
        rows: dict[float, dict[str, float]] = {}

        def add(time: float, body: int, columns: str, values: Any) -> None:
            row = rows.setdefault(round(time, 6), {"time": round(time, 6)})
            for column, value in zip(columns.split(), values):
                row[f"{names[body]}_{column}"] = round(value, 6)

        for time, pairs in commands:
            for robot, pair in enumerate(pairs):
                add(time, robot, "command_left command_right", pair)
        for time, robot, data in self._sent:
            payload = wire.decode(data.strip(b"\0"))
            if payload and payload[0] == wire.COMMAND:
                powers = wire.COMMAND_FIELDS.unpack_from(payload)[4:6]
                add(time, robot, "power_left power_right", [power / 1000 for power in powers])
        for (time, poses), levels in zip(self._track, self._volts):
            for robot, level in enumerate(levels):
                add(time, robot, "volts", [level])
            for body, pose in enumerate(poses):
                add(time, body, "true_x true_y true_angle", pose)
        for picture in self._pictures:
            for body, seen in enumerate(picture.poses):
                add(picture.taken, body, "x y angle", seen or ())
        header = ["time", *sorted({column for row in rows.values() for column in row} - {"time"})]
        with open(path, "w", newline="") as file:
            writer = csv.DictWriter(file, header)
            writer.writeheader()
            writer.writerows(rows[time] for time in sorted(rows))


def run_in_lock_step(design: Design) -> None:
    """Answers requests on standard input until it closes."""
    session = Session(design)
    for line in sys.stdin:
        name, arguments = json.loads(line)
        sys.stdout.write(json.dumps(getattr(session, name)(**arguments)) + "\n")
        sys.stdout.flush()
