"""The bodies on the floor: motor powers go in, and true poses come out."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import mujoco

from .drive import Battery, SpeedController, bridge
from .ranges import GRAVITY, Design, Robot, alone
from .scene import TIME_STEP, body_names, model_xml

Pose = tuple[float, float, float]


def _numbers(array: Any) -> memoryview[float]:
    """A flat view of one of MuJoCo's arrays, whose items are several times quicker to reach."""
    return memoryview(array).cast("B").cast("d")


class World:
    def __init__(self, design: Design, poses: Sequence[Pose]) -> None:
        self.design = design
        self.model = mujoco.MjModel.from_xml_string(model_xml(design))
        self.data = mujoco.MjData(self.model)
        self.names = body_names(design)
        joints = [self.model.body(name).jntadr[0] for name in self.names]
        self._places = [int(self.model.jnt_qposadr[joint]) for joint in joints]
        self._rates = [int(self.model.jnt_dofadr[joint]) for joint in joints]
        self._rotors = [
            [int(self.model.joint(f"{robot.name}_wheel{side}").dofadr[0]) for side in range(2)]
            for robot in design.robots
        ]
        self._qpos, self._qvel = _numbers(self.data.qpos), _numbers(self.data.qvel)
        self._torques = _numbers(self.data.ctrl)
        self._biases = _numbers(self.model.actuator_biasprm)
        self._bias_count: int = self.model.actuator_biasprm.shape[1]
        self.place(poses, [robot.volts for robot in design.robots])

    def place(self, poses: Sequence[Pose], volts: Sequence[float]) -> None:
        """Puts every body down at rest, and gives each robot a battery."""
        mujoco.mj_resetData(self.model, self.data)
        for name, at, (x, y, angle) in zip(self.names, self._places, poses, strict=True):
            z = self.design.ball.radius if self.design.ball and name == "ball" else 0
            self.data.qpos[at : at + 7] = x, y, z, math.cos(angle / 2), 0, 0, math.sin(angle / 2)
        robots = self.design.robots
        self.batteries = [Battery(robot, level) for robot, level in zip(robots, volts, strict=True)]
        self._controllers = [SpeedController(r) if r.holds_speed else None for r in robots]

    def step(self, powers: Sequence[list[float]]) -> None:
        """Advances by one time step, with each robot's left and right power from -1 to 1."""
        qvel, actuator = self._qvel, 0
        for robot, battery, controller, rotors, pair in zip(
            self.design.robots, self.batteries, self._controllers, self._rotors, powers
        ):
            if controller:
                pair = controller.powers(pair, [qvel[rotor] for rotor in rotors])
            volts, drawn = battery.volts, 0.0
            for motor, rotor, power in zip(robot.motors, rotors, pair):
                speed = qvel[rotor]
                applied, conducting = bridge(robot, motor, power, volts, speed)
                opposed = conducting * motor.back_emf
                torque_per_volt = motor.torque_constant / motor.resistance
                self._torques[actuator] = torque_per_volt * applied
                # The back EMF is the actuator's damping, which MuJoCo integrates implicitly.
                self._biases[actuator * self._bias_count + 2] = -torque_per_volt * opposed
                amperes = (applied - opposed * speed) / motor.resistance
                drawn += abs(amperes) if robot.coasts else amperes * power
                actuator += 1
            battery.supply(drawn)
        mujoco.mj_step(self.model, self.data)

    def pose(self, body: int, height: float = 0.0, ago: float = 0.0) -> Pose:
        """The pose of the point at a height on a body's axis, up to one time step ago."""
        at, rate, qvel = self._places[body], self._rates[body], self._qvel
        x, y, _, w, i, j, k = self._qpos[at : at + 7]
        return (
            x + 2 * height * (i * k + w * j) - ago * qvel[rate],
            y + 2 * height * (j * k - w * i) - ago * qvel[rate + 1],
            math.atan2(2 * (w * k + i * j), 1 - 2 * (j * j + k * k)) - ago * qvel[rate + 5],
        )

    def frames(self) -> list[tuple[Any, Any]]:
        """Each body's position and rotation matrix, in three dimensions."""
        mujoco.mj_kinematics(self.model, self.data)
        bodies = [self.data.body(name) for name in self.names]
        return [(body.xpos.copy(), body.xmat.reshape(3, 3).copy()) for body in bodies]

    def run(self, powers: Sequence[list[float]], seconds: float) -> None:
        for _ in range(round(seconds / TIME_STEP)):
            self.step(powers)


def slipping_traction(design: Design, robot: Robot) -> float:
    """The mean acceleration over gravity's just after a reversal at full power, each way.

    It is under the static limit, because the robot nods and its tyres chatter.
    """
    world = World(alone(design, robot), [(0.0, 0.0, 0.0)])
    onset, seconds, changes = 0.02, 0.1, []
    for power in (1.0, -1.0):
        world.run([[power, power]], 1.0)
        world.run([[-power, -power]], onset)
        before = float(world.data.qvel[0])
        world.run([[-power, -power]], seconds)
        changes.append(abs(float(world.data.qvel[0]) - before))
    return sum(changes) / (2 * seconds * GRAVITY)
