"""What an arena is made of, and the ranges that a seed draws it from.

The ranges were fixed before anything was fitted to them. Change one only to mend a physical fault:
ranges that follow botfield's model would prove nothing about it.
"""

from __future__ import annotations

import math
import random
from dataclasses import dataclass, replace

FIELD_WIDTH = 2.0
FIELD_HEIGHT = 1.0
GRAVITY = 9.81
NOMINAL_VOLTS = 7.4

# Each value is uniform between its limits. They stand for robots that were built with care from
# the manual's list of parts, with N20 to 25 mm gear motors for 12 V on two lithium cells.
RANGES: dict[str, tuple[float, float]] = {
    # The make, which an arena's robots share.
    "mass": (0.45, 0.8),  # An 18 cm chassis with its battery.
    "gyration_radius": (0.045, 0.06),  # A uniform disc has 0.064, but the battery is central.
    "centre_behind": (0.005, 0.014),  # The centre of mass lies toward the caster.
    "centre_height": (0.028, 0.04),  # The battery lies low.
    "wheelbase": (0.12, 0.145),
    "wheel_radius": (0.031, 0.034),  # Wheels that are sold as 65 mm.
    "tyre_friction": (0.6, 1.0),  # Rubber on painted MDF, from dusty to clean.
    "caster_friction": (0.02, 0.07),  # A ball caster's drag, as a share of its load.
    "skid_clearance": (0.0005, 0.001),  # A second caster in front catches a nod.
    "shell_friction": (0.2, 0.45),  # Plastic on wood, tin or plastic.
    "free_rpm": (145, 180),  # Off the floor at 7.4 V. The manual asks for about 150.
    "stall_torque": (0.10, 0.22),  # N m at 7.4 V. A 150:1 N20 has about 0.11.
    "stall_current": (0.45, 1.0),  # At 7.4 V. The manual allows 1 A.
    "dry_friction": (0.05, 0.11),  # Of brushes and gears, as a share of the stall torque.
    "viscous_friction": (0.02, 0.05),  # The same for grease, at the free speed.
    "rotor_lag": (0.015, 0.04),  # The bare gear motor's mechanical time constant.
    "winding_lag": (0.0001, 0.0003),  # Inductance over resistance.
    "backlash": (math.radians(1), math.radians(3)),  # The whole play at the wheel.
    "l298_drop": (1.4, 1.9),  # Volts lost in a coasting driver. A MOSFET bridge loses none.
    "capacity": (0.8, 2.5),  # Ampere hours.
    "battery_resistance": (0.2, 0.5),  # Ohms of cells, protection board, fuse and switch.
    # Factors by which one robot or one motor differs from its make.
    "robot_mass": (0.97, 1.03),
    "robot_wheelbase": (0.99, 1.01),
    "robot_tyre_friction": (0.95, 1.05),
    "motor_speed": (0.95, 1.05),
    "motor_torque": (0.93, 1.07),
    "motor_friction": (0.8, 1.2),
    "motor_wheel_radius": (0.995, 1.005),
    # Batteries' open-circuit volts.
    "first_volts": (7.8, 8.3),  # Freshly charged for the calibration.
    "match_volts": (7.4, 8.3),  # Anywhere in an afternoon of matches.
    # Obstacles are tins with felt beneath, all of one kind. There are 2 to 4.
    "obstacle_radius": (0.06, 0.1),
    "obstacle_mass": (0.08, 0.3),
    "obstacle_friction": (0.25, 0.5),
    # A golf ball.
    "ball_rolling_resistance": (0.008, 0.03),  # Its deceleration over gravity's.
    "ball_restitution": (0.45, 0.75),
    # Each way of a link that `botfield doctor` would pass.
    "link_delay": (0.004, 0.022),
    "link_jitter": (0.001, 0.005),
    "link_loss": (0.0, 0.03),
    # A webcam with a marker tracker, at 30 pictures a second or, one time in four, at 60.
    "camera_delay": (0.035, 0.08),
    "camera_jitter": (0.001, 0.005),
    "position_noise": (0.0003, 0.0012),
    "angle_noise": (0.002, 0.008),
    "camera_loss": (0.0, 0.03),
}


@dataclass(frozen=True)
class Motor:
    """A gear motor with its wheel. Torques and speeds are the wheel's."""

    back_emf: float  # Volts for each radian a second.
    torque_constant: float  # N m for each ampere, after the gears' losses.
    resistance: float
    dry_friction: float  # N m.
    viscous_friction: float  # N m for each radian a second.
    rotor_inertia: float
    winding_lag: float
    backlash: float
    wheel_radius: float


@dataclass(frozen=True)
class Robot:
    """A round robot with two wheels on its centre line and a caster behind."""

    name: str
    radius: float
    mass: float
    gyration_radius: float
    centre_behind: float
    centre_height: float
    wheelbase: float
    tyre_friction: float
    caster_friction: float
    skid_clearance: float
    motors: tuple[Motor, ...]
    coasts: bool
    driver_drop: float
    pwm_period: float
    capacity: float
    battery_resistance: float
    volts: float
    holds_speed: bool = False


@dataclass(frozen=True)
class Obstacle:
    radius: float
    mass: float
    friction: float


@dataclass(frozen=True)
class Ball:
    rolling_resistance: float
    restitution: float
    radius: float = 0.0213
    mass: float = 0.046


@dataclass(frozen=True)
class Channel:
    """How late, how unevenly and how often not at all something arrives."""

    delay: float
    jitter: float
    loss: float

    def draw_delay(self, rng: random.Random) -> float:
        """Delays are never negative and have a long tail, as a gamma distribution has."""
        return rng.gammavariate((self.delay / self.jitter) ** 2, self.jitter**2 / self.delay)


@dataclass(frozen=True)
class Camera:
    rate: float
    channel: Channel
    position_noise: float
    angle_noise: float


@dataclass(frozen=True)
class Design:
    """All the true values of one arena."""

    seed: int
    robots: tuple[Robot, ...]
    obstacles: tuple[Obstacle, ...]
    ball: Ball | None
    shell_friction: float
    link: Channel
    camera: Camera
    walls: bool = True


def draw(name: str, *owner: object) -> float:
    """Each value has a generator of its own, so that adding a value changes no other."""
    return random.Random(f"{name} {owner}").uniform(*RANGES[name])


def _draw_motor(seed: int, robot: str, side: str, driver_drop: float) -> Motor:
    volts = NOMINAL_VOLTS - driver_drop
    free_speed = draw("free_rpm", seed) * math.tau / 60
    dry, viscous = draw("dry_friction", seed), draw("viscous_friction", seed)
    frictionless_speed = free_speed * draw("motor_speed", seed, robot, side) / (1 - dry - viscous)
    torque = draw("stall_torque", seed) * draw("motor_torque", seed, robot, side)
    current = draw("stall_current", seed)
    friction = draw("motor_friction", seed, robot, side)
    return Motor(
        back_emf=volts / frictionless_speed,
        torque_constant=torque / current,
        resistance=volts / current,
        dry_friction=dry * friction * torque,
        viscous_friction=viscous * friction * torque / free_speed,
        rotor_inertia=draw("rotor_lag", seed) * torque / frictionless_speed,
        winding_lag=draw("winding_lag", seed),
        backlash=draw("backlash", seed),
        wheel_radius=draw("wheel_radius", seed) * draw("motor_wheel_radius", seed, robot, side),
    )


def _draw_robot(seed: int, name: str) -> Robot:
    coasts = seed % 2 == 0
    driver_drop = draw("l298_drop", seed) if coasts else 0.0
    return Robot(
        name=name,
        radius=0.09,
        mass=draw("mass", seed) * draw("robot_mass", seed, name),
        gyration_radius=draw("gyration_radius", seed),
        centre_behind=draw("centre_behind", seed),
        centre_height=draw("centre_height", seed),
        wheelbase=draw("wheelbase", seed) * draw("robot_wheelbase", seed, name),
        tyre_friction=draw("tyre_friction", seed) * draw("robot_tyre_friction", seed, name),
        caster_friction=draw("caster_friction", seed),
        skid_clearance=draw("skid_clearance", seed),
        motors=tuple(_draw_motor(seed, name, side, driver_drop) for side in ("left", "right")),
        coasts=coasts,
        driver_drop=driver_drop,
        # These are the two rates of an Arduino's `analogWrite`.
        pwm_period=1 / random.Random(f"pwm {seed}").choice((490, 980)),
        capacity=draw("capacity", seed),
        battery_resistance=draw("battery_resistance", seed),
        volts=draw("first_volts", seed, name),
    )


def draw_design(seed: int, with_ball: bool = False) -> Design:
    """An arena whose drivers brake if the seed is odd, and coast if it is even."""
    obstacle = Obstacle(
        draw("obstacle_radius", seed), draw("obstacle_mass", seed), draw("obstacle_friction", seed)
    )
    ball = Ball(draw("ball_rolling_resistance", seed), draw("ball_restitution", seed))
    return Design(
        seed=seed,
        robots=(_draw_robot(seed, "red"), _draw_robot(seed, "blue")),
        obstacles=(obstacle,) * random.Random(f"obstacles {seed}").randint(2, 4),
        ball=ball if with_ball else None,
        shell_friction=draw("shell_friction", seed),
        link=Channel(draw("link_delay", seed), draw("link_jitter", seed), draw("link_loss", seed)),
        camera=Camera(
            rate=random.Random(f"camera_rate {seed}").choice((30, 30, 30, 60)),
            channel=Channel(
                draw("camera_delay", seed), draw("camera_jitter", seed), draw("camera_loss", seed)
            ),
            position_noise=draw("position_noise", seed),
            angle_noise=draw("angle_noise", seed),
        ),
    )


def alone(design: Design, robot: Robot) -> Design:
    """The design's link and camera, with one robot on an open floor."""
    return replace(design, robots=(robot,), obstacles=(), ball=None, walls=False)


def create_like() -> Robot:
    """A robot of an iRobot Create's size and weight, which controls its wheels' speeds."""
    motor = Motor(
        back_emf=0.34,
        torque_constant=0.25,
        resistance=2.5,
        dry_friction=0.04,
        viscous_friction=0.001,
        rotor_inertia=0.001,
        winding_lag=0.0003,
        backlash=math.radians(1.5),
        wheel_radius=0.033,
    )
    return Robot(
        name="create",
        radius=0.17,
        mass=2.9,
        gyration_radius=0.11,
        centre_behind=0.025,
        centre_height=0.04,
        wheelbase=0.26,
        tyre_friction=0.9,
        caster_friction=0.04,
        skid_clearance=0.001,
        motors=(motor, replace(motor, back_emf=0.35, dry_friction=0.045)),
        coasts=False,
        driver_drop=0.0,
        pwm_period=1 / 20_000,
        capacity=6.0,
        battery_resistance=0.1,
        volts=8.2,
        holds_speed=True,
    )
