"""The shapes on a field, and whether they block a straight line.

The C++ and Rust SDKs do the same arithmetic in the same order, so all three give the same match.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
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


class ShapeIndex:
    """Shapes that can list those near a line, which keeps Python quick on a map with many walls.

    Each column and each row of a grid has the set of shapes that touch it, as the bits of a number.
    """

    # With fewer shapes than this, testing them all is quicker.
    MIN_SHAPES = 24
    CELLS = 64
    # A line is looked up in pieces of this many cells.
    PIECE = 3

    def __init__(self, shapes: list[Shape], size: float) -> None:
        self.shapes = shapes
        self._cell = size / self.CELLS
        self._columns = [0] * self.CELLS
        self._rows = [0] * self.CELLS
        for number, it in enumerate(shapes if len(shapes) >= self.MIN_SHAPES else []):
            reach_x = it.radius + it.half_length * abs(it.cos) + it.half_width * abs(it.sin)
            reach_y = it.radius + it.half_length * abs(it.sin) + it.half_width * abs(it.cos)
            for sets, middle, reach in (
                (self._columns, it.x, reach_x),
                (self._rows, it.y, reach_y),
            ):
                for cell in self._cells(middle, reach):
                    sets[cell] |= 1 << number

    def _cells(self, middle: float, reach: float) -> range:
        last = self.CELLS - 1
        low = max(0, min(last, (middle - reach) / self._cell))
        return range(int(low), int(max(0, min(last, (middle + reach) / self._cell))) + 1)

    def near(self, start: Point, end: Point, clearance: float) -> Iterator[Shape]:
        """Yield in order each shape within `clearance` of a line, and some others."""
        length = distance(start, end)
        if len(self.shapes) < self.MIN_SHAPES or not math.isfinite(length + clearance):
            yield from self.shapes
            return
        pieces = min(self.CELLS, int(length / (self.PIECE * self._cell)) + 1)
        step_x, step_y = (end[0] - start[0]) / pieces, (end[1] - start[1]) / pieces
        found = 0
        for piece in range(pieces):
            columns = rows = 0
            for cell in self._cells(start[0] + (piece + 0.5) * step_x, abs(step_x) / 2 + clearance):
                columns |= self._columns[cell]
            for cell in self._cells(start[1] + (piece + 0.5) * step_y, abs(step_y) / 2 + clearance):
                rows |= self._rows[cell]
            found |= columns & rows
        while found:
            lowest = found & -found
            yield self.shapes[lowest.bit_length() - 1]
            found ^= lowest
