"""A robot's battery, motor driver and motors, averaged over each period of the pulses."""

from __future__ import annotations

import math

from .ranges import GRAVITY, Motor, Robot
from .scene import CASTER_REACH, TIME_STEP

# What the board and its LEDs draw.
IDLE_AMPERES = 0.12
# Two lithium cells fall about evenly from 8.4 to 7.0 V as their charge is used.
VOLTS_PER_CAPACITY = 1.4
DIODE_VOLTS = 0.7


def bridge(
    robot: Robot, motor: Motor, power: float, volts: float, speed: float
) -> tuple[float, float]:
    """The mean volts that the driver applies, and the share of the time in which current flows."""
    supply = volts - robot.driver_drop
    if not robot.coasts:
        return power * supply, 1.0
    if power == 0:
        return 0.0, 0.0
    # After each pulse the current returns to the battery through the diodes, until it has died.
    sign, duty = math.copysign(1, power), abs(power)
    back_emf = sign * speed * motor.back_emf
    if back_emf >= supply:
        return 0.0, 0.0
    opposing = volts + 2 * DIODE_VOLTS
    lag = motor.winding_lag / robot.pwm_period
    peak = (supply - back_emf) * (1 - math.exp(-duty / lag))
    decay = min(1 - duty, lag * math.log1p(peak / max(opposing + back_emf, DIODE_VOLTS)))
    return sign * (duty * supply - decay * opposing), duty + decay


class Battery:
    """It sags with the current, and drains with the charge."""

    def __init__(self, robot: Robot, volts: float) -> None:
        self.open_volts = self.volts = volts
        self._resistance = robot.battery_resistance
        self._volts_per_ampere_step = VOLTS_PER_CAPACITY * TIME_STEP / (3600 * robot.capacity)

    def supply(self, motor_amperes: float) -> None:
        amperes = motor_amperes + IDLE_AMPERES
        self.open_volts -= amperes * self._volts_per_ampere_step
        self.volts = self.open_volts - amperes * self._resistance


class SpeedController:
    """Holds each wheel's speed by its encoder, under a governor that slows the robot in turns."""

    TOP_SPEED = 0.5
    # With the wheels' commands this far apart, a third of the forward speed is left out.
    TIGHT_TURN = 0.8
    PROPORTIONAL_GAIN = 2.5  # Power for each metre a second.
    INTEGRAL_GAIN = 22.0  # Power for each metre.

    def __init__(self, robot: Robot) -> None:
        self._radius = robot.motors[0].wheel_radius
        self._integrals = [0.0, 0.0]

    def powers(self, commands: list[float], speeds: list[float]) -> list[float]:
        left, right = commands
        forward = (left + right) / 2 / (1 + 0.5 * ((right - left) / self.TIGHT_TURN) ** 2)
        powers = []
        for side, turn in enumerate((left - right, right - left)):
            error = (forward + turn / 2) * self.TOP_SPEED - speeds[side] * self._radius
            power = self.PROPORTIONAL_GAIN * error + self._integrals[side]
            if abs(power) < 1:
                self._integrals[side] += self.INTEGRAL_GAIN * error * TIME_STEP
            powers.append(max(-1.0, min(1.0, power)))
        return powers


def steady_speed(robot: Robot, motor: Motor, power: float, volts: float) -> float:
    """A wheel's speed over the floor, going straight, by the motor's equations."""
    caster_load = robot.mass * GRAVITY * robot.centre_behind / (CASTER_REACH * robot.radius)
    load = motor.dry_friction + robot.caster_friction * caster_load * motor.wheel_radius / 2
    slow, fast = 0.0, volts / motor.back_emf
    for _ in range(40):
        speed = (slow + fast) / 2
        applied, conducting = bridge(robot, motor, power, volts, speed)
        amperes = (applied - conducting * motor.back_emf * speed) / motor.resistance
        if motor.torque_constant * amperes > load + motor.viscous_friction * speed:
            slow = speed
        else:
            fast = speed
    return slow * motor.wheel_radius


def traction(robot: Robot) -> tuple[float, float]:
    """The accelerations over gravity's at which the tyres slip, forward and backward.

    They are under the tyres' friction, because accelerating shifts weight onto a caster.
    """
    reach, grip, drag = CASTER_REACH * robot.radius, robot.tyre_friction, robot.caster_friction

    def limit(toward_caster: float) -> float:
        pull = grip - (grip + drag) * toward_caster / reach
        return pull / (1 + (grip + drag) * robot.centre_height / reach)

    return limit(robot.centre_behind), limit(-robot.centre_behind)
