"""Joins each game's `World` to the navigation that all games share."""

from __future__ import annotations

from botfield._geometry import Point, Shape, ShapeIndex, box
from botfield._navigation import Mover, PathFollower, Surroundings
from botfield._steering import Chassis, Situation, Steering
from botfield.common import Json, Place, Pose, _point

# The radius of the disc that stands for a fish, in metres. Its tail follows where its body went.
FISH_RADIUS = 0.11
# A fish has arrived within this many metres. Its position's noise allows no less.
FISH_ARRIVAL = 0.07
# A fish's rate of turn for each radian of error, and its speed for each metre left, a second.
FISH_TURN_GAIN = 1.5
FISH_APPROACH_GAIN = 0.6
# From this error in radians, a fish turns on the spot.
FISH_MAX_SWIMMING_ERROR = 0.6


def _wall(state: Json) -> Shape:
    shape = state["shape"]
    if "radius" in shape:
        return Shape(state["x"], state["y"], shape["radius"])
    return box(state["x"], state["y"], state["angle"], shape["length"], shape["width"])


def _mover(state: Json, radius: float = 0.0) -> Mover:
    shape = Shape(state["x"], state["y"], state.get("radius", radius))
    return Mover(state["id"], shape, (state.get("vx", 0.0), state.get("vy", 0.0)))


def _place(place: Place) -> Point:
    x, y = _point(place)
    return x, y


class Helpers:
    """One tick's messages. What must outlast the tick is kept in the match's start message."""

    def __init__(self, start: Json, state: Json) -> None:
        self._start = start
        self._state = state

    def _walls(self, size: float) -> ShapeIndex:
        """Return the fixed walls of a field whose longer side is `size`."""
        if "_wall_index" not in self._start:
            self._start["_wall_index"] = ShapeIndex(list(map(_wall, self._start["walls"])), size)
        walls: ShapeIndex = self._start["_wall_index"]
        return walls

    def _around(self) -> Surroundings:
        raise NotImplementedError

    def _radius(self, robot: Pose) -> float:
        raise NotImplementedError

    def _me(self, robot: Pose) -> Mover:
        unit = getattr(robot, "id", None)
        if unit is None:
            raise TypeError("a path begins at a robot, as in world.path(world.me, goal)")
        return Mover(unit, Shape(robot.x, robot.y, self._radius(robot)))

    def _screens(self) -> Surroundings:
        """Return what blocks a line of sight."""
        return self._around()._replace(movers=[])

    def line_of_sight(self, start: Place, end: Place, margin: float) -> bool:
        return self._screens().line_of_sight(_place(start), _place(end), margin)

    def path(self, robot: Pose, goal: Place) -> list[Pose]:
        return [Pose(x, y) for x, y in self._around().path(self._me(robot), _place(goal))]


class RobotHelpers(Helpers):
    """For robots that can turn on the spot."""

    def _chassis(self) -> Chassis:
        raise NotImplementedError

    def _commands(self, forward: float, turn: float, now: Situation) -> tuple[float, float]:
        raise NotImplementedError

    def _steering(self, me: Mover) -> Steering:
        steerings: dict[int, Steering] = self._start.setdefault("_steerings", {})
        return steerings.get(me.id) or steerings.setdefault(me.id, Steering(me.shape.radius))

    def _situation(self, robot: Pose, heading: float) -> Situation:
        me, time = self._me(robot), self._state["time"]
        return Situation(self._around(), me, robot.angle, heading, self._chassis(), time)

    def drive_to(self, robot: Pose, heading: float, goal: Place) -> tuple[Point, bool]:
        """Return the two numbers for `drive`, and whether the robot has arrived."""
        now = self._situation(robot, heading)
        forward, turn, is_done = self._steering(now.me).drive_to(now, _place(goal))
        return self._commands(forward, turn, now), is_done

    def turn_to(self, robot: Pose, heading: float, target: Place) -> tuple[Point, bool]:
        """Return the two numbers for `drive`, and whether the robot faces the target."""
        now = self._situation(robot, heading)
        turn, is_done = self._steering(now.me).turn_to(now, _place(target))
        return self._commands(0.0, turn, now), is_done


class WheeledHelpers(RobotHelpers):
    """For the duel and the general view."""

    def _robots(self) -> list[Json]:
        robots: list[Json] = self._state["units" if "units" in self._state else "robots"]
        return robots

    def _among(self, movers: list[Json]) -> Surroundings:
        state = self._state
        obstacles = [Shape(it["x"], it["y"], it["radius"]) for it in state["obstacles"]]
        width, height = state["width"], state["height"]
        walls = self._walls(max(width, height))
        return Surroundings(width, height, walls, obstacles, list(map(_mover, movers)))

    def _around(self) -> Surroundings:
        return self._among(self._robots() + self._state.get("balls", []))

    def _screens(self) -> Surroundings:
        return self._among([it for it in self._robots() if [it["id"]] != self._start["units"]])

    def _radius(self, robot: Pose) -> float:
        radius: float = getattr(robot, "radius", 0.0)
        return radius

    def _chassis(self) -> Chassis:
        robot, tick = self._start["rules"]["robot"], self._start["rules"]["tick"]
        return Chassis(robot["top_speed"], 2 * robot["top_speed"] / robot["wheelbase"], tick)

    def _commands(self, forward: float, turn: float, now: Situation) -> tuple[float, float]:
        return self._steering(now.me).wheel_commands(forward, turn, now.time)


class RoboMasterHelpers(RobotHelpers):
    """For RoboMaster."""

    def _around(self) -> Surroundings:
        size, radius = self._start["rules"]["map"], self._start["radius"]
        movers = [_mover(unit, radius) for unit in self._state["units"] if unit["is_alive"]]
        width, height = size["real_width"], size["real_height"]
        return Surroundings(width, height, self._walls(max(width, height)), [], movers)

    def _radius(self, robot: Pose) -> float:
        radius: float = self._start["radius"]
        return radius

    def _chassis(self) -> Chassis:
        rules = self._start["rules"]
        return Chassis(rules["max_speed"], rules["max_turn_rate"], rules["tick"])

    def _commands(self, forward: float, turn: float, now: Situation) -> tuple[float, float]:
        return self._steering(now.me).chassis_commands(forward, turn, now)


class FishHelpers(Helpers):
    """For the fish. Balls and other fish give way, so only walls and bars are avoided."""

    def _around(self) -> Surroundings:
        state = self._state
        bars = [
            box(it["x"], it["y"], it["angle"], it["length"], it["width"]) for it in state["moving"]
        ]
        size = max(state["width"], state["height"])
        walls = ShapeIndex(self._walls(size).shapes + bars, size)
        return Surroundings(state["width"], state["height"], walls, [], [])

    def _radius(self, robot: Pose) -> float:
        return FISH_RADIUS

    def swim_to(self, fish: Pose, goal: Place) -> tuple[int, int, bool]:
        """Return the speed gear, the turn gear, and whether the fish has arrived."""
        me, gears = self._me(fish), self._start["rules"]["gears"]
        followers: dict[int, PathFollower] = self._start.setdefault("_followers", {})
        follower = followers.setdefault(me.id, PathFollower(FISH_ARRIVAL))
        leg = follower.follow(self._around(), me, fish.angle, _place(goal), self._state["time"])
        if leg is None:
            return 0, _nearest(gears["turn_rate"], 0, 0), follower.has_arrived
        speed = min(max(gears["speed"]), FISH_APPROACH_GAIN * leg.remaining)
        speed *= 1 - abs(leg.error) / FISH_MAX_SWIMMING_ERROR
        turn = _nearest(gears["turn_rate"], FISH_TURN_GAIN * leg.error, 0)
        # A fish can't turn in speed gear 0.
        return _nearest(gears["speed"], speed, 1), turn, False


def _nearest(table: list[float], wanted: float, lowest: int) -> int:
    """Return the gear, from `lowest` up, whose value is nearest to `wanted`."""
    return min(range(lowest, len(table)), key=lambda gear: abs(table[gear] - wanted))
