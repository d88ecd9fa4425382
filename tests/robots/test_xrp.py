"""Tests the XRP's driver against WPILib's own host code, and against a model of its firmware."""

import itertools
import json
import math
import subprocess
import sys
from pathlib import Path

import pytest
from modelled_site import ModelledSite
from support import wait_for
from xrp_model import XrpModel

STARTS = {"red": (0.6, 0.5, 2.0), "blue": (1.4, 0.5, 0.0)}


@pytest.fixture
def site(tmp_path):
    with ModelledSite(tmp_path) as site:
        yield site


def switch_on(site, name, host="127.0.0.1"):
    robot = site.own(XrpModel(site.new_body(name, *STARTS[name])))
    site.add_robot(name, f"xrp://{host}:{robot.port}")
    return robot


def run_wpilib(ticks):
    """Returns WPILib's packets for these ticks, and the count that it reads from our telemetry."""
    script = 'ip link set lo up && exec "$0" "$1"'
    host = Path(__file__).with_name("wpilib_host.py")
    command = ["unshare", "--map-root-user", "--net", "sh", "-c", script, sys.executable, host]
    lines = "".join(" ".join(map(str, tick)) + "\n" for tick in ticks)
    output = subprocess.check_output(command, input=lines, text=True, timeout=300)
    words = [line.split() for line in output.splitlines()]
    packets = [bytes.fromhex(line[1]) for line in words if line[:1] == ["packet"]]
    return packets, next(int(line[1]) for line in words if line[:1] == ["encoder"])


STOP = (1, 0, 0, 0)


def drive_steps(power):
    moves = [(power, 0), (-power, 0), (0, power), (0, -power)]
    return [STOP] + [step for move in moves for step in [(1, *move, 0), STOP]]


@pytest.mark.parametrize(
    ("arguments", "steps"),
    [
        ("drive red --power 0.37 --seconds 0.4", drive_steps(0.37)),
        ("blink red", [STOP] + [(1, 0, 0, 1), STOP] * 4),
    ],
)
def test_packets_equal_those_of_wpilib_for_the_same_commands(site, arguments, steps):
    robot = switch_on(site, "red")
    site.run(f"robots {arguments}")
    wait_for(lambda: robot.packets[-1][2] == 0, "the last stop")
    ours = [packet for packet in robot.packets if packet[2] == 1]
    # The steps are those that the command is known to take. Only their lengths are read off.
    lengths = [len(list(run)) for _, run in itertools.groupby(packet[2:] for packet in ours)]
    assert len(lengths) == len(steps)
    ticks = [step for step, length in zip(steps, lengths) for _ in range(length)]
    (*theirs, disabled), encoder_count = run_wpilib([*ticks, (0, 0, 0, 0)])
    assert ours == theirs
    assert robot.packets[-1] == b"\xff\xff" + disabled[2:]
    assert encoder_count == 585, "WPILib should understand the model's telemetry"
    print(f"{len(ours)} packets are equal")


def test_a_robot_stops_when_its_host_is_killed_and_obeys_the_next_from_its_first_move(site):
    robot = switch_on(site, "red")
    host = site.start("robots drive red --power 0.6 --seconds 10")
    wait_for(lambda: robot.motors[0] > 0, "the robot to drive")
    host.kill()
    host.wait()
    robot.packets.clear()
    site.run("robots drive red --power 1 --seconds 0.2")
    full_power = bytes.fromhex("0612003f800000")
    first_move = next(packet for packet in robot.packets if full_power in packet)
    assert max(robot.ignored) < int.from_bytes(first_move[:2], "big")
    wait_for(lambda: not any(robot.motors), "the robot to stop")


def test_check_passes_and_measures_the_watchdog(site):
    switch_on(site, "red")
    report = site.run("robots check")
    print(report)
    assert "it stops by itself" in report


def test_a_duel_is_played_to_a_kill_and_waits_for_a_robot_that_is_switched_off(site):
    red, blue = switch_on(site, "red"), switch_on(site, "blue", host="localhost")
    starts = [{"x": x, "y": y, "angle": angle} for x, y, angle in STARTS.values()]
    rules = {"obstacles": {"count": 0}, "starts": {"units": starts}, "robot": {"health": 15}}
    rules["zone"] = {"period": 0}
    (site.folder / "rules.yaml").write_text(json.dumps(rules))
    match = site.start("arena hunter idle --config rules.yaml --json")
    wait_for(lambda: red.is_lit or match.poll() is not None, "the first shot to charge")
    blue.is_on = False
    fault = f'robot "blue" doesn\'t answer at xrp://localhost:{blue.port}: switch it on'
    wait_for(lambda: fault in site.stderr() or match.poll() is not None, "the fault")
    blue.is_on = True
    result = json.loads(site.finish(match))
    print(result)
    assert fault in site.stderr()
    assert (result["winner"], result["reason"]) == (0, "kill")
    # By the model's own poses, the winner has turned to face the loser.
    bearing = math.atan2(blue.body.y - red.body.y, blue.body.x - red.body.x)
    assert abs(math.remainder(bearing - red.body.angle, math.tau)) < 0.4
