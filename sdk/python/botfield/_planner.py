"""Finds the shortest way for a disc among shapes, by A* on a lazy visibility graph.

A shape's corners join the graph only once it has blocked an edge, so far shapes cost little.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator
from typing import NamedTuple

from botfield._geometry import Point, Shape, ShapeIndex, blocks, distance, gap, nearest_in_core

# A grown shape is drawn as a polygon whose sides turn by 30 degrees at each corner.
COS_15 = 0.9659258262890683
SIN_15 = 0.25881904510252074
QUARTER_TURN = ((COS_15, SIN_15), (0.7071067811865476, 0.7071067811865476), (SIN_15, COS_15))
NORMALS = [(x * a, y * b) for x in (1, -1) for y in (1, -1) for a, b in QUARTER_TURN]
# The metres by which a corner or a moved goal clears its shape, so that rounding can't block it.
SLACK = 1e-6
# A search gives up after testing this many edges, which bounds its time on an intricate map.
MAX_EDGE_TESTS = 3000
# A goal that isn't free moves in steps of this share of the clearance, and at most this many.
GOAL_STEP = 0.25
MAX_GOAL_STEPS = 64
MAX_GOAL_PUSHES = 4
START, GOAL = 0, 1


class Space(NamedTuple):
    """Where a disc's centre may be: `clearance` from every shape and from the field's edges."""

    width: float
    height: float
    bodies: list[Shape]
    walls: ShapeIndex
    clearance: float

    def _near(self, start: Point, end: Point) -> Iterator[Shape]:
        yield from self.bodies
        yield from self.walls.near(start, end, self.clearance)

    def clamped(self, point: Point) -> Point:
        """Return the nearest point that keeps clear of the field's edges."""
        edge = self.clearance + SLACK
        x, y = point
        return max(edge, min(self.width - edge, x)), max(edge, min(self.height - edge, y))

    def shape_at(self, point: Point) -> Shape | None:
        """Return a shape that the point is too near to."""
        return self.blocker(point, point, False)

    def blocker(self, start: Point, end: Point, is_leaving: bool) -> Shape | None:
        """Return a shape in the way. A line that `is_leaving` may begin too near."""
        for shape in self._near(start, end):
            if blocks(shape, start, end, self.clearance):
                if not is_leaving:
                    return shape
                # A side of the polygon dips this far below its corners.
                allowed = (gap(shape, start) + shape.radius) * COS_15 - shape.radius
                if blocks(shape, start, end, min(self.clearance, allowed)):
                    return shape
        return None

    def free_point_near(self, goal: Point, start: Point) -> Point | None:
        """Return `goal` if the disc fits there, or else a place close by where it does."""
        point = goal = self.clamped(goal)
        step = GOAL_STEP * self.clearance
        for _ in range(MAX_GOAL_PUSHES):
            shape = self.shape_at(point)
            if shape is None:
                return point
            # Deep inside a shape no side is clearly the nearest, so the one toward `start` is used.
            for _ in range(MAX_GOAL_STEPS):
                if gap(shape, point) > SLACK - shape.radius / 2:
                    break
                point = _moved(point, start, step)
            core = nearest_in_core(shape, point)
            point = self.clamped(_moved(core, point, shape.radius + self.clearance + SLACK))
        # The goal is wedged between shapes, so ever wider rings around it are tried.
        for ring in range(1, MAX_GOAL_STEPS):
            around = [(goal[0] + x * ring * step, goal[1] + y * ring * step) for x, y in NORMALS]
            free = [it for it in map(self.clamped, around) if self.shape_at(it) is None]
            if free:
                return min(free, key=lambda it: distance(start, it))
        return None

    def path(self, start: Point, goal: Point) -> list[Point]:
        """Return the points after `start` on the shortest way, or none if there is no way."""
        end = self.free_point_near(goal, start)
        return [] if end is None else _Search(self, start, end).run()


def _moved(start: Point, toward: Point, metres: float) -> Point:
    share = metres / max(distance(start, toward), SLACK)
    return start[0] + (toward[0] - start[0]) * share, start[1] + (toward[1] - start[1]) * share


class _Search:
    """One search. A node is an index into `points`."""

    def __init__(self, space: Space, start: Point, goal: Point) -> None:
        self.space = space
        self.points = [start, goal]
        self.normals = [(0.0, 0.0), (0.0, 0.0)]
        self.waiting = {GOAL: None}
        """The nodes that are neither reached nor known to lie in a shape."""
        self.reached = {START: (0.0, START)}
        """The length of the way to each reached node, and the node before it."""
        self.expanded: set[Shape] = set()
        self.edges: list[tuple[float, int, int]] = []

    def run(self) -> list[Point]:
        self.offer(START, GOAL)
        tests = 0
        while self.edges and GOAL in self.waiting and tests < MAX_EDGE_TESTS:
            _, node, previous = heapq.heappop(self.edges)
            if node in self.waiting:
                tests += 1
                self.test_edge(previous, node)
        path, node = [], GOAL if GOAL in self.reached else START
        while node != START:
            path.append(self.points[node])
            node = self.reached[node][1]
        return path[::-1]

    def test_edge(self, previous: int, node: int) -> None:
        start, end = self.points[previous], self.points[node]
        shape = self.space.blocker(start, end, previous == START)
        if shape is None:
            del self.waiting[node]
            self.reached[node] = (self.reached[previous][0] + distance(start, end), previous)
            for other in self.waiting:
                self.offer(node, other)
            return
        if node != GOAL and gap(shape, end) < self.space.clearance:
            del self.waiting[node]
        if shape not in self.expanded:
            self.expanded.add(shape)
            self.add_corners(shape)

    def add_corners(self, shape: Shape) -> None:
        x, y, radius, half_length, half_width, cos, sin = shape
        reach = (radius + self.space.clearance + SLACK) / COS_15
        for normal_x, normal_y in NORMALS:
            along = math.copysign(half_length, normal_x) + reach * normal_x
            across = math.copysign(half_width, normal_y) + reach * normal_y
            corner = (x + along * cos - across * sin, y + along * sin + across * cos)
            if self.space.clamped(corner) == corner:
                node = len(self.points)
                self.points.append(corner)
                self.normals.append(
                    (normal_x * cos - normal_y * sin, normal_x * sin + normal_y * cos)
                )
                self.waiting[node] = None
                for previous in self.reached:
                    self.offer(previous, node)

    def offer(self, previous: int, node: int) -> None:
        """Queue an edge, unless it meets its corner too steeply to be part of a shortest way."""
        start, end = self.points[previous], self.points[node]
        x, y = end[0] - start[0], end[1] - start[1]
        length = math.sqrt(x * x + y * y)
        normal_x, normal_y = self.normals[node]
        if previous == START or abs(x * normal_x + y * normal_y) <= SIN_15 * length + SLACK:
            estimate = self.reached[previous][0] + length + distance(end, self.points[GOAL])
            heapq.heappush(self.edges, (estimate, node, previous))
