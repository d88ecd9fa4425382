"""The world with its boards, links and camera, as a host meets them."""

from __future__ import annotations

import heapq
import math
import random
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from .ranges import FIELD_HEIGHT, FIELD_WIDTH, Design, draw
from .scene import OBSTACLE_HEIGHT, ROBOT_HEIGHT, TIME_STEP
from .wire import Board
from .world import Pose, World

# The standard deviation of a board's reading of its battery.
VOLTS_NOISE = 0.015


class Packet(NamedTuple):
    arrives: float
    robot: int
    data: bytes


class Picture(NamedTuple):
    """What a tracker makes of one picture. A body that it missed has no pose."""

    taken: float
    arrives: float
    poses: list[Pose | None]


def first_poses(design: Design) -> list[Pose]:
    """As the manual asks for a calibration: robots near corners, and obstacles in the open."""
    robots = [(0.25, 0.25, 0.0), (FIELD_WIDTH - 0.25, FIELD_HEIGHT - 0.25, math.pi)]
    obstacles = [(0.7, 0.68, 0.3), (1.3, 0.32, 1.0), (0.14, 0.72, 2.0), (1.86, 0.28, 4.0)]
    ball = [(FIELD_WIDTH / 2, FIELD_HEIGHT / 2, 0.0)] * bool(design.ball)
    return [*robots[: len(design.robots)], *obstacles[: len(design.obstacles)], *ball]


class Arena:
    def __init__(self, design: Design) -> None:
        self.design = design
        self.world = World(design, first_poses(design))
        self._rng = random.Random(f"noise {design.seed}")
        self.boards = [
            Board(robot.name, self._rng.getrandbits(32), self._rng.uniform(5, 500))
            for robot in design.robots
        ]
        self.now = 0.0
        self._steps = 0
        self._to_robots: list[Packet] = []
        self._to_host: list[Packet] = []
        self._pictures: deque[Picture] = deque()
        self._next_picture = self._rng.random() / design.camera.rate
        self._marker_heights = (
            [ROBOT_HEIGHT] * len(design.robots)
            + [OBSTACLE_HEIGHT] * len(design.obstacles)
            + [0.0] * bool(design.ball)
        )

    def place(self, poses: Sequence[Pose], seed: int, volts: float | None = None) -> None:
        """Does what a hand does between matches. The seed draws the batteries and all noise."""
        levels = [volts or draw("match_volts", seed, robot.name) for robot in self.design.robots]
        self.world.place(poses, levels)
        self._pictures.clear()
        self._rng.seed(f"noise {self.design.seed} {seed}")

    def send(self, robot: int, data: bytes, time: float) -> None:
        """Puts the host's bytes on a robot's link."""
        self._transmit(self._to_robots, robot, data, time)

    def advance(self, until: float) -> None:
        """Runs every whole time step that ends by then."""
        world, boards, waiting = self.world, self.boards, self._to_robots
        last = math.floor(until / TIME_STEP + 1e-6)
        while self._steps < last:
            # A command takes effect at the nearest step, which adds no delay on average.
            while waiting and waiting[0].arrives < self.now + TIME_STEP / 2:
                arrives, robot, data = heapq.heappop(waiting)
                volts = self._rng.gauss(world.batteries[robot].volts, VOLTS_NOISE)
                if answer := boards[robot].receive(data, arrives, volts):
                    self._transmit(self._to_host, robot, answer, arrives)
            world.step([board.step(self.now, TIME_STEP) for board in boards])
            self._steps += 1
            self.now = self._steps * TIME_STEP
            if self._next_picture <= self.now:
                self._take_picture()

    def take_answers(self) -> list[Packet]:
        """The robots' bytes that have reached the host."""
        arrived = []
        while self._to_host and self._to_host[0].arrives <= self.now:
            arrived.append(heapq.heappop(self._to_host))
        return arrived

    def take_pictures(self) -> list[Picture]:
        """The pictures whose poses have reached the host, in the order in which they were taken."""
        arrived = []
        while self._pictures and self._pictures[0].arrives <= self.now:
            arrived.append(self._pictures.popleft())
        return arrived

    def _transmit(self, queue: list[Packet], robot: int, data: bytes, time: float) -> None:
        link = self.design.link
        if self._rng.random() >= link.loss:
            heapq.heappush(queue, Packet(time + link.draw_delay(self._rng), robot, data))

    def _take_picture(self) -> None:
        camera, rng, taken = self.design.camera, self._rng, self._next_picture
        poses: list[Pose | None] = []
        for body, height in enumerate(self._marker_heights):
            x, y, angle = self.world.pose(body, height, self.now - taken)
            seen = (
                rng.gauss(x, camera.position_noise),
                rng.gauss(y, camera.position_noise),
                rng.gauss(angle, camera.angle_noise) if height else 0.0,
            )
            poses.append(seen if rng.random() >= camera.channel.loss else None)
        self._pictures.append(Picture(taken, taken + camera.channel.draw_delay(rng), poses))
        self._next_picture += 1 / camera.rate
