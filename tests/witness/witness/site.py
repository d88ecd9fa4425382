"""The site file of an arena. It holds only what an organiser would measure with a ruler."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from .ranges import FIELD_HEIGHT, FIELD_WIDTH, Design
from .scene import OBSTACLE_HEIGHT, ROBOT_HEIGHT

CAMERA_HEIGHT = 1.9
ANCHOR_SIZE = 0.08
ANCHORS = [(x, y) for x in (0.08, 1.0, 1.92) for y in (0.07, 0.93)]


class Marker(NamedTuple):
    id: int
    size: float
    height: float


def markers(design: Design) -> list[Marker]:
    """The robots' markers, and then the obstacles'."""
    robots = [Marker(10 + index, 0.08, ROBOT_HEIGHT) for index in range(len(design.robots))]
    return robots + [Marker(20 + i, 0.06, OBSTACLE_HEIGHT) for i in range(len(design.obstacles))]


def site_text(design: Design, ports: Sequence[str], stream: str) -> str:
    """The file's text, in the part of YAML that is JSON."""
    worn = [marker._asdict() for marker in markers(design)]
    balls = [{"radius": design.ball.radius, "colour": "orange"}] if design.ball else []
    site = {
        "version": 1,
        "field": {"width": FIELD_WIDTH, "height": FIELD_HEIGHT},
        "dictionary": "4x4_50",
        "anchors": [
            {"id": index, "size": ANCHOR_SIZE, "x": x, "y": y}
            for index, (x, y) in enumerate(ANCHORS)
        ],
        "robots": [
            {"name": robot.name, "marker": marker, "link": f"serial:{port}"}
            for robot, marker, port in zip(design.robots, worn, ports)
        ],
        "chassis": {"radius": design.robots[0].radius},
        "obstacles": [
            {"radius": round(obstacle.radius, 3), "marker": marker}
            for obstacle, marker in zip(design.obstacles, worn[len(design.robots) :])
        ],
        "balls": balls,
        "cameras": [{"name": "top", "source": stream, "height": CAMERA_HEIGHT}],
    }
    return json.dumps(site, indent=2) + "\n"
