"""Line of sight, and ways round obstacles, for every game's `World`."""

from __future__ import annotations

import math
from typing import NamedTuple

from botfield._geometry import Point, Shape, ShapeIndex, blocks, distance, gap, turn_toward
from botfield._planner import Space

# A way keeps this share of the robot's radius free between its rim and all else.
MARGIN = 0.2
# A robot that has arrived sets off again only this many times its tolerance from the goal.
DEPARTURE = 2.5
# A way is planned again when it is this many seconds old, or its goal has moved.
PLAN_LIFETIME = 0.25
# A way with more corners than this costs more to plan, so lasts and suits a moving goal for longer.
PLAIN_CORNERS = 4
# A search that fails costs most of all, so is repeated this many times less often.
FAILED_PATIENCE = 4
# The seconds by which a turn lags behind a moving target, and so aims ahead of it.
AIM_LAG = 0.12


class Mover(NamedTuple):
    """A robot, a fish or a ball."""

    id: int
    shape: Shape
    velocity: Point = (0.0, 0.0)


class Surroundings(NamedTuple):
    """What lies on the field in one tick."""

    width: float
    height: float
    walls: ShapeIndex
    obstacles: list[Shape]
    movers: list[Mover]

    def line_of_sight(self, start: Point, end: Point, margin: float) -> bool:
        """Whether nothing but the bodies at its ends comes within `margin` of a line."""
        margin = max(margin, 0.0)
        for body in self.obstacles + [mover.shape for mover in self.movers]:
            if blocks(body, start, end, margin) and gap(body, start) > 0 and gap(body, end) > 0:
                return False
        walls = self.walls.near(start, end, margin)
        return not any(blocks(wall, start, end, margin) for wall in walls)

    def space(self, me: Mover, goal: Point, margin: float) -> Space:
        """Where `me` may go. A mover at the goal is what it wants to reach, so isn't avoided."""
        movers = [it.shape for it in self.movers if it.id != me.id and gap(it.shape, goal) > 0]
        clearance = me.shape.radius * (1 + margin)
        return Space(self.width, self.height, self.obstacles + movers, self.walls, clearance)

    def path(self, me: Mover, goal: Point) -> list[Point]:
        """The shortest way for `me`, or no points if there is none."""
        is_finite = math.isfinite(goal[0] + goal[1])
        return self.space(me, goal, MARGIN).path(me.shape[:2], goal) if is_finite else []

    def aim_point(self, me: Mover, target: Point) -> Point:
        """Where to steer so as to keep facing `target`, which may be a mover's centre."""
        for mover in self.movers:
            if mover.id != me.id and mover.shape[:2] == target:
                x, y = mover.velocity
                return target[0] + x * AIM_LAG, target[1] + y * AIM_LAG
        return target


class Leg(NamedTuple):
    """What is next on a way: the turn in radians, and the metres to the way's end."""

    error: float
    remaining: float


class PathFollower:
    """Leads one robot along a way that it keeps from tick to tick."""

    def __init__(self, tolerance: float) -> None:
        self._tolerance = tolerance
        """The metres within which a point counts as reached."""
        self.has_arrived = False
        self._path: list[Point] = []
        self._goal = (0.0, 0.0)
        self._planned_at = -math.inf
        self._is_pushing = False

    def follow(
        self, around: Surroundings, me: Mover, angle: float, goal: Point, time: float
    ) -> Leg | None:
        """Return the next leg, or None if the robot has arrived or has no way."""
        here, tolerance = me.shape[:2], self._tolerance
        walls_only = Surroundings(around.width, around.height, around.walls, [], [])
        patience = max(FAILED_PATIENCE if self._is_pushing else 1, len(self._path) - PLAIN_CORNERS)
        is_current = abs(time - self._planned_at) < PLAN_LIFETIME * patience
        is_same_goal = distance(goal, self._goal) < DEPARTURE * tolerance * patience
        if len(self._path) == 1 or not (is_current and is_same_goal):
            self._goal, self._planned_at = goal, time
            self._path = around.path(me, goal)
            # Bodies can be pushed, or may move away, so only walls make a goal hopeless.
            self._is_pushing = not self._path
            if self._is_pushing:
                self._path = walls_only.path(me, goal)
        path = self._path
        if len(path) > 1:
            tight = (walls_only if self._is_pushing else around).space(me, goal, MARGIN / 2)
            while len(path) > 1 and (
                distance(here, path[0]) < tolerance or tight.blocker(here, path[1], True) is None
            ):
                del path[0]
        if not path:
            self.has_arrived = False
            return None
        remaining = 0.0
        for start, end in zip([here, *path], path):
            remaining += distance(start, end)
        # Beside a blocked goal the way's end may jump about, so any place as near will do.
        is_as_near = distance(here, goal) < distance(path[-1], goal) + DEPARTURE * tolerance
        self.has_arrived = remaining < tolerance or (self.has_arrived and is_as_near)
        if self.has_arrived:
            return None
        return Leg(turn_toward(here, angle, path[0]), remaining)
