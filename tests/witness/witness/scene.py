"""A design as a MuJoCo model.

Contacts are listed pair by pair, and between spheres and planes where possible, which is exact and
fast. All bumpers are spheres with centres at one height, so they meet as upright cylinders do.
"""

from __future__ import annotations

import itertools
import math

from .ranges import FIELD_HEIGHT, FIELD_WIDTH, GRAVITY, Ball, Design, Obstacle, Robot

TIME_STEP = 0.002
BUMPER_HEIGHT = 0.025
ROBOT_HEIGHT = 0.09
OBSTACLE_HEIGHT = 0.05
WHEEL_MASS = 0.03
CASTER_RADIUS = 0.008
# How far out the casters and an obstacle's three feet stand, as a share of the body's radius.
CASTER_REACH = 0.85
FOOT_REACH = 0.75
# The stiffest constraint that the time step allows.
STIFF = f"{2 * TIME_STEP} 1"
# MuJoCo pushes sliding surfaces apart by as much as it wants their slip to end. If it wanted that
# within a step, spinning wheels would hop by millimetres.
SLIP_TIME = 0.03
# A ball's bounce lasts this long, so that several steps resolve it.
BOUNCE_TIME = 8 * TIME_STEP
# Each wall's place and the direction in which it faces.
WALLS = {
    "wall_left": ("0 0 0", "1 0 0"),
    "wall_right": (f"{FIELD_WIDTH} 0 0", "-1 0 0"),
    "wall_bottom": ("0 0 0", "0 1 0"),
    "wall_top": (f"0 {FIELD_HEIGHT} 0", "0 -1 0"),
}


def _pair(first: str, second: str, friction: float, more: str = "") -> str:
    return f'<pair geom1="{first}" geom2="{second}" friction="{friction} {friction} 0 0 0" {more}/>'


def _side(name: str, radius: float, height: float) -> str:
    """A body's bumper, and the upright side that a ball meets."""
    return f"""
      <geom name="{name}" size="{radius}" pos="0 0 {BUMPER_HEIGHT}"/>
      <geom name="{name}_side" type="cylinder" size="{radius} {height / 2}"
            pos="0 0 {height / 2}"/>"""


def _wheel(robot: Robot, index: int) -> str:
    """The rotor turns against the chassis, and the wheel against the rotor within the backlash."""
    motor, name = robot.motors[index], f"{robot.name}_wheel{index}"
    inertia = 0.6 * WHEEL_MASS * motor.wheel_radius**2
    return f"""
      <body pos="0 {robot.wheelbase * (0.5 - index)} {motor.wheel_radius}">
        <inertial pos="0 0 0" mass="{WHEEL_MASS}"
                  diaginertia="{0.6 * inertia} {inertia} {0.6 * inertia}"/>
        <joint name="{name}" axis="0 1 0" armature="{motor.rotor_inertia}"
               frictionloss="{motor.dry_friction}" damping="{motor.viscous_friction}"
               solreffriction="{STIFF}" solimpfriction="0.999 0.999 0.001"/>
        <joint axis="0 1 0" range="{-motor.backlash / 2} {motor.backlash / 2}"
               solreflimit="{STIFF}" solimplimit="0.99 0.99 0.001"/>
        <geom name="{name}" size="{motor.wheel_radius}"/>
      </body>"""


def _robot(robot: Robot) -> str:
    mass = robot.mass - 2 * WHEEL_MASS
    yaw = robot.mass * robot.gyration_radius**2 - 2 * WHEEL_MASS * (robot.wheelbase / 2) ** 2
    # The chassis's own centre is placed so that the whole robot's is where the design says.
    behind = robot.centre_behind * robot.mass / mass
    axles = sum(motor.wheel_radius for motor in robot.motors)
    height = (robot.centre_height * robot.mass - WHEEL_MASS * axles) / mass
    reach = CASTER_REACH * robot.radius
    return f"""
    <body name="{robot.name}" sleep="never">
      <freejoint/>
      <inertial pos="{-behind} 0 {height}" mass="{mass}"
                diaginertia="{0.7 * yaw} {0.7 * yaw} {yaw}"/>
      {_side(robot.name, robot.radius, ROBOT_HEIGHT)}
      <geom name="{robot.name}_caster" size="{CASTER_RADIUS}" pos="{-reach} 0 {CASTER_RADIUS}"/>
      <geom name="{robot.name}_skid" size="{CASTER_RADIUS}"
            pos="{reach} 0 {CASTER_RADIUS + robot.skid_clearance}"/>
      {_wheel(robot, 0)}{_wheel(robot, 1)}
    </body>"""


def _obstacle(name: str, obstacle: Obstacle) -> str:
    yaw = 0.7 * obstacle.mass * obstacle.radius**2
    reach = FOOT_REACH * obstacle.radius
    feet = "".join(
        f'<geom name="{name}_foot{foot}" size="{CASTER_RADIUS}" pos="'
        f"{reach * math.cos(foot * math.tau / 3)} {reach * math.sin(foot * math.tau / 3)} "
        f'{CASTER_RADIUS}"/>'
        for foot in range(3)
    )
    return f"""
    <body name="{name}">
      <freejoint/>
      <inertial pos="0 0 {0.4 * OBSTACLE_HEIGHT}" mass="{obstacle.mass}"
                diaginertia="{0.55 * yaw} {0.55 * yaw} {yaw}"/>
      {_side(name, obstacle.radius, OBSTACLE_HEIGHT)}{feet}
    </body>"""


def _ball(ball: Ball) -> str:
    inertia = 0.4 * ball.mass * ball.radius**2
    return f"""
    <body name="ball" sleep="never">
      <freejoint/>
      <inertial pos="0 0 0" mass="{ball.mass}" diaginertia="{inertia} {inertia} {inertia}"/>
      <geom name="ball" size="{ball.radius}"/>
    </body>"""


def _ball_pairs(ball: Ball, others: list[str]) -> list[str]:
    # A solid ball's spin adds two fifths to the inertia that the rolling friction slows.
    rolling = 1.4 * ball.rolling_resistance * ball.radius
    decrement = -math.log(ball.restitution)
    damping_ratio = decrement / math.hypot(math.pi, decrement)
    frequency = math.pi / BOUNCE_TIME
    spring = f'condim="1" solref="{-(frequency**2)} {-2 * damping_ratio * frequency}"'
    return [
        f'<pair geom1="floor" geom2="ball" condim="6" '
        f'friction="0.4 0.4 {rolling} {rolling} {rolling}"/>',
        *(_pair("ball", other, 0, spring) for other in others),
    ]


def body_names(design: Design) -> list[str]:
    """The robots, then the obstacles and then the ball, as every list of poses has them."""
    obstacles = [f"obstacle_{index + 1}" for index in range(len(design.obstacles))]
    return [robot.name for robot in design.robots] + obstacles + ["ball"] * bool(design.ball)


def model_xml(design: Design) -> str:
    solids = [name for name in body_names(design) if name != "ball"]
    walls = list(WALLS) if design.walls else []
    bodies = [
        f'<geom name="{wall}" type="plane" size="0 0 1" pos="{WALLS[wall][0]}" '
        f'zaxis="{WALLS[wall][1]}"/>'
        for wall in walls
    ]
    touching = [*itertools.combinations(solids, 2), *itertools.product(walls, solids)]
    pairs = [_pair(first, second, design.shell_friction) for first, second in touching]
    actuators = []
    for robot in design.robots:
        bodies.append(_robot(robot))
        for part in ("caster", "skid"):
            pairs.append(_pair("floor", f"{robot.name}_{part}", robot.caster_friction))
        for wheel in (f"{robot.name}_wheel0", f"{robot.name}_wheel1"):
            pairs.append(_pair("floor", wheel, robot.tyre_friction))
            actuators.append(f'<general joint="{wheel}" biastype="affine"/>')
    for name, obstacle in zip(solids[len(design.robots) :], design.obstacles):
        bodies.append(_obstacle(name, obstacle))
        pairs += [_pair("floor", f"{name}_foot{foot}", obstacle.friction) for foot in range(3)]
    if design.ball:
        bodies.append(_ball(design.ball))
        pairs += _ball_pairs(design.ball, walls + [f"{name}_side" for name in solids])
    return f"""
<mujoco>
  <compiler angle="radian"/>
  <option timestep="{TIME_STEP}" gravity="0 0 {-GRAVITY}" integrator="implicitfast"
          cone="elliptic" impratio="10" tolerance="1e-6">
    <flag sleep="enable"/>
  </option>
  <default>
    <geom contype="0" conaffinity="0"/>
    <pair solreffriction="{SLIP_TIME} 1" solref="{STIFF}" solimp="0.95 0.95 0.001"/>
  </default>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1"/>
    {"".join(bodies)}
  </worldbody>
  <contact>{"".join(pairs)}</contact>
  <actuator>{"".join(actuators)}</actuator>
</mujoco>"""
