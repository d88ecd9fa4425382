"""The shapes on a field, and whether they block a straight line.

The C++ and Rust SDKs do the same arithmetic in the same order, so all three give the same match.
"""

from __future__ import annotations

import math
from typing import NamedTuple

Point = tuple[float, float]


class Shape(NamedTuple):
    """A box, called the core, grown by a radius. A disc's core is a point."""

    x: float
    y: float
    radius: float
    half_length: float = 0.0
    half_width: float = 0.0
    cos: float = 1.0
    sin: float = 0.0


def box(x: float, y: float, angle: float, length: float, width: float) -> Shape:
    """Return a box with its length along its angle."""
    return Shape(x, y, 0.0, length / 2, width / 2, math.cos(angle), math.sin(angle))


def distance(a: Point, b: Point) -> float:
    """Return the distance between two points."""
    x, y = b[0] - a[0], b[1] - a[1]
    return math.sqrt(x * x + y * y)


def turn_toward(start: Point, angle: float, end: Point) -> float:
    """Return the turn, from -pi to pi, that makes something at `start` face `end`."""
    turn = math.atan2(end[1] - start[1], end[0] - start[0]) - angle
    return turn - math.tau * math.floor(turn / math.tau + 0.5)


def nearest_in_core(shape: Shape, point: Point) -> Point:
    """Return the point of a shape's core that is nearest to `point`."""
    x, y, _, half_length, half_width, cos, sin = shape
    to_x, to_y = point[0] - x, point[1] - y
    along = max(-half_length, min(half_length, to_x * cos + to_y * sin))
    across = max(-half_width, min(half_width, to_y * cos - to_x * sin))
    return x + along * cos - across * sin, y + along * sin + across * cos


def gap(shape: Shape, point: Point) -> float:
    """Return how far a point is from a shape. Inside, that is 0 or less."""
    return distance(nearest_in_core(shape, point), point) - shape.radius


def blocks(shape: Shape, start: Point, end: Point, clearance: float) -> bool:
    """Return whether the line from `start` to `end` meets a shape, or passes within `clearance`."""
    x, y, radius, half_length, half_width, cos, sin = shape
    reach = radius + clearance
    # This is the line in the shape's own frame: its middle, and half of its extent.
    to_x, to_y = (start[0] + end[0]) / 2 - x, (start[1] + end[1]) / 2 - y
    step_x, step_y = (end[0] - start[0]) / 2, (end[1] - start[1]) / 2
    middle_x, half_x = to_x * cos + to_y * sin, step_x * cos + step_y * sin
    apart_x = abs(middle_x) - abs(half_x) - half_length
    if apart_x > reach:
        return False
    middle_y, half_y = to_y * cos - to_x * sin, step_y * cos - step_x * sin
    apart_y = abs(middle_y) - abs(half_y) - half_width
    if apart_y > reach:
        return False
    # With the line's own normal, those are all the axes that can separate it from the core.
    length = math.sqrt(half_x * half_x + half_y * half_y)
    apart = abs(half_x * middle_y - half_y * middle_x)
    apart -= half_length * abs(half_y) + half_width * abs(half_x)
    if apart > reach * length:
        return False
    if apart_x <= 0 and apart_y <= 0 and apart <= 0:
        return True
    # They don't cross, so they come nearest at an end of the line or at a corner of the core.
    for corner_x in (middle_x - half_length, middle_x + half_length):
        for corner_y in (middle_y - half_width, middle_y + half_width):
            along = (corner_x * half_x + corner_y * half_y) / (length * length) if length else 0.0
            along = max(-1.0, min(1.0, along))
            if distance((along * half_x, along * half_y), (corner_x, corner_y)) < reach:
                return True
    return gap(shape, start) < clearance or gap(shape, end) < clearance
