"""Turns a goal into one robot's commands. A power is a share of the top speed or rate of turn."""

from __future__ import annotations

import math
from typing import NamedTuple

from botfield._geometry import Point, turn_toward
from botfield._navigation import Mover, PathFollower, Surroundings

# The rate of turn for each radian of error, and the speed for each metre left, both a second.
TURN_GAIN = 10.0
APPROACH_GAIN = 4.0
# The largest share of an error that one tick may correct. More would overshoot with long ticks.
MAX_CORRECTION = 0.5
# The speed falls with the heading's error, and is 0 from this many radians.
MAX_DRIVING_ERROR = 0.8
# A smaller error, in radians, isn't corrected.
TURN_TOLERANCE = 0.015
# A robot has arrived within this share of its radius.
ARRIVAL = 0.15
# Once a turn has ended, only this many radians begin another, so that noise can't rock the robot.
TURN_RESTART = 0.04
# Hobby motors ignore a command under about this, and some need the second to move at all.
DEAD_BAND = 0.1
MIN_COMMAND = 0.17
# A wheel stands still rather than run this much slower than the other one, and maybe reverse.
MIN_WHEEL_RATIO = 0.15
# The least seconds between two reversals of a motor. Less is more agile, but wears real gears.
MIN_REVERSAL_INTERVAL = 0.6
# A robot faces its target when its gun or its front is within this many radians.
FACING_TOLERANCE = 0.05
# A robot whose move was cancelled backs off with this power, for this many seconds.
BACK_OFF_POWER = 0.3
BACK_OFF_TIME = 0.3
# A slower turn than this power gains the second in each tick, until it overcomes any dead band.
SLOW_TURN = 0.4
TURN_BOOST = 0.03


def past_dead_band(power: float) -> float:
    """Return the command that makes a motor run at about `power`."""
    command = max(MIN_COMMAND, DEAD_BAND + (1 - DEAD_BAND) * abs(power))
    return math.copysign(command, power) if power else 0.0


class Chassis(NamedTuple):
    """How fast a robot drives and turns at a command of 1, and the seconds between commands."""

    top_speed: float
    top_spin: float
    tick: float

    def turn_power(self, error: float) -> float:
        """The share of the top rate of turn that corrects an error in heading."""
        power = min(TURN_GAIN, MAX_CORRECTION / self.tick) * error / self.top_spin
        return max(-1.0, min(1.0, power)) if abs(error) > TURN_TOLERANCE else 0.0

    def forward_power(self, error: float, remaining: float) -> float:
        """The share of the top speed with `remaining` metres to go."""
        power = min(APPROACH_GAIN, MAX_CORRECTION / self.tick) * remaining / self.top_speed
        return min(1.0, power) * max(0.0, 1 - abs(error) / MAX_DRIVING_ERROR)


class Motor(NamedTuple):
    """The direction in which a motor last ran, and the time until which it must keep to it."""

    direction: float = 0.0
    held_until: float = 0.0

    def allowed(self, power: float, time: float) -> float:
        is_held = time < self.held_until and power * self.direction < 0
        return 0.0 if is_held else max(-1.0, min(1.0, power))

    def after(self, power: float, time: float) -> Motor:
        if power == 0 or power * self.direction > 0:
            return self
        return Motor(math.copysign(1.0, power), time + MIN_REVERSAL_INTERVAL * abs(self.direction))


class Situation(NamedTuple):
    """One robot in one tick."""

    around: Surroundings
    me: Mover
    angle: float
    heading: float
    chassis: Chassis
    time: float


class Steering:
    """What steering one robot remembers between ticks."""

    def __init__(self, radius: float) -> None:
        self._follower = PathFollower(ARRIVAL * radius)
        self._is_turning = True
        self._time = -math.inf
        self._motors = self._next_motors = (Motor(), Motor())
        self._last_pose = (math.inf, 0.0, 0.0)
        self._back_off_until = 0.0
        self._back_off_power = BACK_OFF_POWER
        self._slow_turn = 0.0

    def drive_to(self, now: Situation, goal: Point) -> tuple[float, float, bool]:
        """Return the forward power, the turning power, and whether the robot has arrived."""
        leg = self._follower.follow(now.around, now.me, now.angle, goal, now.time)
        if leg is None:
            return 0.0, 0.0, self._follower.has_arrived
        return now.chassis.forward_power(*leg), now.chassis.turn_power(leg.error), False

    def turn_to(self, now: Situation, target: Point) -> tuple[float, bool]:
        """Return the turning power, and whether the robot faces `target`."""
        here = now.me.shape[:2]
        if here == target or not math.isfinite(target[0] + target[1]):
            return 0.0, here == target
        error = turn_toward(here, now.angle, now.around.aim_point(now.me, target))
        should_turn = self._is_turning or abs(error) > TURN_RESTART
        turn = now.chassis.turn_power(error) if should_turn else 0.0
        self._is_turning = turn != 0
        return turn, abs(turn_toward(here, now.heading, target)) < FACING_TOLERANCE

    def wheel_commands(self, forward: float, turn: float, time: float) -> tuple[float, float]:
        """Return the left and the right motor's commands. Turning comes before driving."""
        # Of several calls in one tick, only the last reaches the motors.
        if time != self._time:
            self._time, self._motors = time, self._next_motors
        forward = min(forward, 1 - abs(turn))
        left, right = forward - turn, forward + turn
        least = MIN_WHEEL_RATIO * (forward + abs(turn))
        left, right = (0.0 if abs(power) < least else power for power in (left, right))
        # If one motor may not reverse yet, the other makes up the rate of turn.
        left_motor, right_motor = self._motors
        left_shift = left_motor.allowed(left, time) - left
        right_shift = right_motor.allowed(right, time) - right
        shift = left_shift if abs(left_shift) > abs(right_shift) else right_shift
        left = left_motor.allowed(left + shift, time)
        right = right_motor.allowed(right + shift, time)
        self._next_motors = (left_motor.after(left, time), right_motor.after(right, time))
        return past_dead_band(left), past_dead_band(right)

    def chassis_commands(self, forward: float, turn: float, now: Situation) -> tuple[float, float]:
        """Return RoboMaster's velocity and rotation. There, a move that would collide is lost."""
        pose = (now.me.shape.x, now.me.shape.y, now.angle)
        is_next_tick = 0 < now.time - self._time < 1.5 * now.chassis.tick
        if is_next_tick and pose == self._last_pose:
            is_backing_off = now.time < self._back_off_until
            self._back_off_power = -self._back_off_power if is_backing_off else -BACK_OFF_POWER
            self._back_off_until = now.time + BACK_OFF_TIME
        self._time, self._last_pose = now.time, pose
        is_slow_turn = forward == 0 and 0 < abs(turn) < SLOW_TURN
        boost = self._slow_turn if is_slow_turn and turn * self._slow_turn > 0 else 0.0
        self._slow_turn = boost + math.copysign(TURN_BOOST, turn) if is_slow_turn else 0.0
        if forward == 0 and turn == 0:
            self._time = -math.inf
        elif now.time < self._back_off_until:
            return self._back_off_power, 0.0
        return past_dead_band(forward), past_dead_band(turn + boost)
