"""The witness is only a judge if it behaves as physics and the manual say."""

from __future__ import annotations

import random
from dataclasses import replace

import pytest
from witness import wire
from witness.arena import first_poses
from witness.drive import steady_speed, traction
from witness.ranges import FIELD_HEIGHT, FIELD_WIDTH, GRAVITY, alone, create_like, draw_design
from witness.scene import TIME_STEP
from witness.world import World

BRAKING, COASTING = 1, 2
STILL = [[0.0, 0.0]] * 2


def straight_runner(seed: int) -> World:
    """One robot with equal motors on an open floor, facing along x."""
    design = draw_design(seed)
    robot = replace(design.robots[0], motors=design.robots[0].motors[:1] * 2)
    return World(alone(design, robot), [(0, 0, 0)])


def speed(world: World, powers: list[float], seconds: float = 0.2) -> float:
    """The first robot's mean speed along x."""
    start = world.pose(0)[0]
    world.run([powers], seconds)
    return (world.pose(0)[0] - start) / seconds


@pytest.mark.parametrize("seed", [BRAKING, COASTING])
@pytest.mark.parametrize("power", [0.03, 0.3, 1.0])
def test_steady_speeds_agree_with_the_motor_equations(seed: int, power: float) -> None:
    world = straight_runner(seed)
    robot = world.design.robots[0]
    world.run([[power, power]], 2.5)
    expected = steady_speed(robot, robot.motors[0], power, world.batteries[0].volts)
    assert speed(world, [power, power]) == pytest.approx(expected, rel=0.01, abs=1e-4)


def test_a_coasting_driver_rolls_on_and_gains_most_speed_at_low_power() -> None:
    def share_and_roll(seed: int) -> tuple[float, float]:
        world = straight_runner(seed)
        speeds = []
        for power in (0.5, 1.0):
            world.run([[power, power]], 1.5)
            speeds.append(speed(world, [power, power]))
        return speeds[0] / speeds[1], speed(world, [0, 0], 2) * 2

    (braked_share, braked_roll), (share, roll) = map(share_and_roll, (BRAKING, COASTING))
    assert 0.4 < braked_share < 0.5 and braked_roll < 0.07
    assert share > 0.75 and roll > 0.2


def test_tyres_slip_at_the_stated_traction_without_hopping() -> None:
    world = straight_runner(BRAKING)
    robot = world.design.robots[0]
    for power, limit in zip((1.0, -1.0), traction(robot)):
        world.run([[-power, -power]], 1)
        world.run([[power, power]], 0.03)
        speeds, lift = [], 0.0
        for _ in range(4):
            speeds.append(speed(world, [power, power], 0.02))
            lift = max(lift, world.data.geom("red_wheel0").xpos[2] - robot.motors[0].wheel_radius)
        assert abs(speeds[-1] - speeds[0]) / 0.06 / GRAVITY == pytest.approx(limit, rel=0.1)
        assert lift < 0.001


@pytest.mark.parametrize("seed", [BRAKING, COASTING])
def test_wild_driving_tips_and_tunnels_nothing_and_then_all_rests(seed: int) -> None:
    design = draw_design(seed)
    world, rng = World(design, first_poses(design)), random.Random(seed)
    radii = [body.radius for body in (*design.robots,)] + [tin.radius for tin in design.obstacles]
    for _ in range(40):
        powers = [[rng.uniform(-0.4, 1), rng.uniform(-0.4, 1)] for _ in design.robots]
        for _ in range(round(0.5 / TIME_STEP)):
            world.step(powers)
            assert world.data.contact.dist.min(initial=0) > -0.002
        for body, radius in enumerate(radii):
            x, y, _ = world.pose(body)
            assert min(x, y, FIELD_WIDTH - x, FIELD_HEIGHT - y) > radius - 0.002
            assert world.data.body(world.names[body]).xmat[8] > 0.998
    world.run(STILL, 2)
    before = [world.pose(body) for body in range(len(radii))]
    world.run(STILL, 5)
    for body, pose in enumerate(before):
        assert world.pose(body) == pytest.approx(pose, abs=1e-4)


def test_a_ball_rolls_and_bounces_as_drawn() -> None:
    design = replace(draw_design(BRAKING, with_ball=True), obstacles=())
    assert design.ball
    world = World(design, [*first_poses(design)[:2], (1.0, 0.5, 0)])
    rates = world.data.qvel[-6:]
    rates[0], rates[4] = 1.0, 1.0 / design.ball.radius
    world.run(STILL, 0.5)
    assert (1 - rates[0]) / 0.5 / GRAVITY == pytest.approx(design.ball.rolling_resistance, rel=0.1)
    speeds = []
    for _ in range(round(1 / TIME_STEP)):
        world.step(STILL)
        speeds.append((world.pose(2)[0], rates[0]))
    closing = [rate for x, rate in speeds if rate > 0 and x < FIELD_WIDTH - design.ball.radius][-1]
    rebound = -min(rate for _, rate in speeds)
    assert rebound / closing == pytest.approx(design.ball.restitution, abs=0.07)


def test_the_create_like_robot_loses_a_third_of_its_speed_only_in_tight_turns() -> None:
    world = World(alone(draw_design(BRAKING), create_like()), [(0, 0, 0)])
    for commands, expected in (([0.8, 0.8], 0.4), ([0.2, 1.0], 0.2)):
        world.run([commands], 2)
        assert abs(complex(*world.data.qvel[:2])) == pytest.approx(expected, rel=0.02)


def test_a_board_obeys_the_manuals_example_ramps_up_and_stops_by_itself() -> None:
    frame = bytes.fromhex("00 03 01 01 01 01 01 01 03 88 13 01 08 e8 03 0c fe 21 4f dc 00")
    assert (
        wire.encode(wire.COMMAND_FIELDS.pack(wire.COMMAND, 1, 0, 5000, 1000, -500, 0x21)) == frame
    )
    board = wire.Board("red", boot=0, uptime=0)

    def status(now: float) -> int:
        report = wire.decode(board.receive(frame, now, 8.0).strip(b"\0"))
        assert report
        return int(wire.REPORT_FIELDS.unpack(report)[4])

    assert [status(now) for now in (4.9, 5.0, 5.1)] == [wire.STALE, wire.OBEYED, wire.REPEATED]
    assert board.step(5.0, 0.01) == [0.25, -0.25]
    assert board.step(5.24, 0.04) == [1.0, -0.5]
    assert board.step(5.26, 0.002) == [0.0, 0.0]
    assert board.receive(frame.replace(b"\xe8", b"\xe9"), 5.0, 8.0) == b""
