"""botfield against robots on Cyclone DDS. `test_ros2.py` runs these in network namespaces.

The truth is always what the peer received, or where it had its robots.
"""

import bisect
import json
import math
import os
import re
import socket
import statistics
import time

import pytest
from ros2_bench import Bench
from support import CLASSIC_RULES, wait_for

RED = {"name": "red", "x": 0.4, "y": 0.6}
BLUE = {"name": "blue", "x": 1.6, "y": 0.6, "angle": math.pi}
NEVER = 1e9
DRIVE = "robots drive red --power 0.5 --seconds"


@pytest.fixture
def bench(tmp_path):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run test_ros2.py instead"
    bench = Bench(tmp_path)
    yield bench
    bench.close()


def distance(a, b):
    """Return how far two poses are apart, with a radian counted as a tenth of a metre."""
    turn = math.remainder(a["angle"] - b["angle"], math.tau)
    return math.hypot(a["x"] - b["x"], a["y"] - b["y"], turn / 10)


def tracked(track, name):
    """Return the measured poses of `name` that `track` has printed."""
    bodies = (body for frame in track.lines() for body in frame["bodies"])
    return [body for body in bodies if body["name"] == name and body["seen"]]


def wait_until_tracked_at(track, robot):
    def is_there():
        poses = tracked(track, robot["name"])
        return poses and distance(poses[-1], {"angle": 0, **robot}) < 0.002

    wait_for(is_there, f"the pose of {robot}")


class TestDuel:
    def test_both_kinds_of_twist_play_on_best_effort_poses_which_are_published_again(self, bench):
        bench.site("red", "blue", timeouts=0.5, extra="ros2: { origin: { x: 1.0, y: 0.6 } }")
        both = {"origin": [1.0, 0.6, 0], "listens": True}
        peer = bench.peer({**RED, **both}, {**BLUE, **both, "command": "TwistStamped"})
        duration = os.environ.get("BOTFIELD_DUEL_SECONDS", "12")
        (bench.folder / "classic.yaml").write_bytes(CLASSIC_RULES.read_bytes())
        rules = f"--config classic.yaml --duration {duration}"
        arena = bench.botfield(f"arena hunter dodger {rules} --wait 200 --ros2 --json")
        arena.wait_for_text("Playing")
        began = time.time()
        assert arena.wait() == 0
        (result,) = arena.lines()
        assert [team["verdict"] for team in result["teams"]] == ["ok", "ok"]
        print(result)

        for name in ["red", "blue"]:
            truth = peer.events("truth", name)
            assert all(0.1 < it["x"] < 1.9 and 0.1 < it["y"] < 1.1 for it in truth)
            played = peer.events("truth", name, since=began)
            assert sum(map(distance, played, played[1:])) > 0.1
            times = [it["time"] for it in truth]
            for kind in ["pose", "tf"]:
                published = peer.events(kind, name, since=began)
                assert len(published) > 50
                assert {it["frame"] for it in published} == {"field"}
                at_stamps = [truth[bisect.bisect(times, it["stamp"] - 0.01)] for it in published]
                error = statistics.median(map(distance, published, at_stamps))
                print(f"{name}: {len(published)} of {kind}, {error * 1000:.2f} mm from the truth")
                assert error < 0.001
        gaps = [
            math.hypot(red["x"] - blue["x"], red["y"] - blue["y"])
            for red, blue in zip(peer.events("truth", "red"), peer.events("truth", "blue"))
        ]
        assert min(gaps) > 0.19


class TestStop:
    def test_check_measures_a_timeout_and_finds_a_robot_that_has_none(self, bench):
        bench.site("red", "blue")
        peer = bench.peer({**RED, "command": "TwistStamped"}, {**BLUE, "timeout": NEVER})
        check = bench.botfield("robots check")
        assert check.wait() == 0
        print(check.text())
        timeout = re.search(r'"red": it stops by itself ([\d.]+) s', check.text())
        assert float(timeout[1]) == pytest.approx(0.5, abs=0.2)
        assert '"blue": it never stops by itself' in check.text()
        wait_for(lambda: not any(peer.events("command", "blue")[-1]["velocity"]), "a stop")

    @pytest.mark.parametrize("command", [f"{DRIVE} 10", "arena hunter hunter --wait 200"])
    def test_ctrl_c_leaves_a_zero_twist_as_the_last_command(self, bench, command):
        bench.site("red", "blue")
        is_reliable = command.startswith("arena")
        settings = {"timeout": NEVER, "has_reliable_commands": is_reliable}
        peer = bench.peer({**RED, **settings, "angle": 2}, BLUE)
        botfield = bench.botfield(command)
        wait_for(lambda: peer.motions("red"), "the robot to be driven")
        botfield.interrupt()
        ended = time.time()
        wait_for(lambda: len(peer.events("truth", "red", since=ended)) > 5, "the peer to catch up")
        assert peer.events("command", "red")[-1]["velocity"] == [0, 0]


class TestLink:
    def test_a_wheel_command_becomes_a_twist_stamped_for_the_robots_clock(self, bench):
        bench.site("red")
        peer = bench.peer({**RED, "command": "TwistStamped"})
        assert bench.botfield(f"{DRIVE} 0.3").wait() == 0
        first = peer.motions("red")[0]
        # The left wheel goes at 0.1 m/s, and the right one stands 0.16 m from it.
        assert first["velocity"] == pytest.approx([0.05, -0.625])
        stamped = [it for it in peer.events("command", "red") if it["stamp"]]
        assert stamped[0]["stamp"] == pytest.approx(stamped[0]["sent"], abs=5)

        peer.change(red={"clock_ahead": -60})
        bench.botfield(f"{DRIVE} 10")
        since = time.time()
        wait_for(lambda: any(it["stamp"] == 0 for it in peer.motions("red", since)), "no stamp")

    def test_commands_from_a_gap_in_the_network_are_never_delivered(self, bench):
        bench.site("red", "blue")
        peer = bench.peer({**RED, "angle": 2, "timeout": NEVER}, BLUE, is_remote=True)
        arena = bench.botfield("arena hunter hunter --wait 200")
        wait_for(lambda: peer.motions("red"), "the robot to be driven")
        offset = len(arena.err.read_text())
        bench.set_cable(is_connected=False)
        cut = time.time()
        arena.wait_for_text("/red/cmd_vel doesn't acknowledge commands", after=offset)
        mended = time.time()
        bench.set_cable(is_connected=True)
        wait_for(lambda: [it for it in peer.motions("red") if it["sent"] > mended], "new commands")
        assert [it for it in peer.motions("red") if cut < it["sent"] < mended] == []
        since_cut = [it for it in peer.events("command", "red") if it["sent"] > cut]
        assert since_cut[0]["velocity"] == [0, 0]


class TestDiscovery:
    def test_robots_are_found_again_after_discovery_has_forgotten_them(self, bench):
        bench.site("red", "blue")
        peer = bench.peer({**RED, "angle": 2, "listens": True}, BLUE, is_remote=True)
        arena = bench.botfield("arena hunter hunter --wait 200 --ros2")
        wait_for(lambda: peer.events("pose", "red"), "published poses")
        bench.set_cable(is_connected=False)
        arena.wait_for_text("its subscriber to /red/cmd_vel has gone")
        mended = time.time()
        bench.set_cable(is_connected=True)
        wait_for(lambda: peer.motions("red", since=mended), "the robot to be driven")
        wait_for(lambda: peer.events("pose", "red", since=mended), "published poses again")

    def test_localhost_only_finds_no_robot_on_another_computer(self, bench):
        bench.site("red")
        # Both start before the network is up, which botfield must notice too.
        local = bench.botfield("track --json", ROS_LOCALHOST_ONLY="1")
        anywhere = bench.botfield("track --json")
        local.wait_for_text("only this computer is searched")
        anywhere.wait_for_text("no ROS 2 node is found")
        bench.peer(RED, is_remote=True)
        wait_for(lambda: len(tracked(anywhere, "red")) > 50, "poses")
        assert local.lines() == []


class TestFaults:
    def test_a_match_waits_for_a_peer_that_restarts_with_the_other_twist(self, bench):
        bench.site("red", "blue", timeouts=0.5)
        arena = bench.botfield("arena hunter hunter --wait 200")
        arena.wait_for_text(
            "nothing subscribes to /red/cmd_vel: no ROS 2 node is found in domain 0"
        )
        peer = bench.peer({**RED, "angle": 2}, BLUE)
        wait_for(lambda: peer.motions("red"), "the robot to be driven")
        peer.leave()
        arena.wait_for_text("its subscriber to /red/cmd_vel has gone")
        peer = bench.peer({**RED, "angle": 2, "command": "TwistStamped"}, BLUE)
        wait_for(lambda: peer.motions("red"), "the robot to be driven again")

        # A peer that is killed says no goodbye, so its subscriber lingers beside the new one.
        peer.process.kill()
        peer = bench.peer({**RED, "angle": 2, "command": "TwistStamped"}, BLUE)
        wait_for(lambda: peer.motions("red"), "the robot to be driven after a crash")

    def test_each_mistake_is_named_with_its_fix(self, bench):
        bench.site("red", "blue")
        peer = bench.peer({**RED, "volts": 10.2}, {"name": "bleu"})
        arena = bench.botfield("arena idle idle --wait 200")
        arena.wait_for_text('robot "red" has under 11 V')
        arena.wait_for_text("/blue/cmd_vel: start the robot's nodes, or link it to one of /bleu/")
        arena.wait_for_text("nothing publishes /blue/pose, but there are poses on /bleu/pose")
        bench.peer({**RED, "command": "TwistStamped"}, {**BLUE, "command": "Pose", "pose": "Pose"})
        arena.wait_for_text("two types, geometry_msgs/msg/Twist and geometry_msgs/msg/TwistStamped")
        arena.wait_for_text("/blue/cmd_vel takes geometry_msgs/msg/Pose")
        arena.wait_for_text("/blue/pose carries geometry_msgs/msg/Pose")
        assert peer.motions("red") == []
        bench.botfield("track").wait_for_text('"red" has several publishers on its pose topic')


class TestPoses:
    def test_batteries_are_read_in_each_robots_domain(self, bench):
        bench.site("red", blue=("ros2:/blue?domain=31", "ros2:/blue/pose?domain=31"))
        bench.peer({**RED, "domain": 30, "volts": 12.25}, {**BLUE, "domain": 31, "volts": math.nan})
        listing = bench.botfield("robots list --json", ROS_DOMAIN_ID="30")
        assert listing.wait() == 0
        assert [it["battery"] for it in json.loads(listing.out.read_text())["robots"]] == [
            12.25,
            None,
        ]

    def test_motion_capture_and_odometry_are_put_on_the_field(self, bench):
        green = {"name": "green", "x": 0.9, "y": 0.3, "angle": -1.0}
        section = (
            "ros2: { origin: { x: 1.0, y: 0.5, angle: 0.7 }, up: y,"
            " origins: { blue: { x: 1.5, y: 0.2, angle: 2 } },"
            " starts: { green: { x: 0.9, y: 0.3, angle: -1 } } }"
        )
        bench.site("red", "blue", "green", extra=section)
        odometry = {"pose": "Odometry", "has_reliable_poses": True, "noise": 0}
        robots = [
            {**RED, "origin": [1.0, 0.5, 0.7], "is_y_up": True},
            {**BLUE, **odometry, "origin": [1.5, 0.2, 2]},
            {**green, **odometry, "origin": [-7, 4, 0.5]},
        ]
        peer = bench.peer(*robots)
        track = bench.botfield("track --json")
        for robot in [RED, BLUE, green]:
            wait_until_tracked_at(track, robot)
        moved = {"x": 1.3, "y": 0.9, "angle": 2.5}
        peer.change(red=moved, blue=moved, green=moved)
        for name in ["red", "blue", "green"]:
            wait_until_tracked_at(track, {"name": name, **moved})

        peer.leave()
        bench.peer(*robots)
        wait_until_tracked_at(track, RED)
        track.wait_for_text('"green" has odometry that has restarted')
        assert distance(tracked(track, "green")[-1], moved) < 0.002

    def test_a_frozen_pose_is_lost_and_a_simulated_body_at_rest_is_not(self, bench):
        bench.site("red", "blue")
        peer = bench.peer(RED, {**BLUE, "noise": 0})
        track = bench.botfield("track --json")
        wait_for(lambda: len(tracked(track, "red")) > 60, "poses")
        peer.change(red={"is_frozen": True})
        track.wait_for_text('"red" has a frozen pose')
        frozen, resting = len(tracked(track, "red")), len(tracked(track, "blue"))
        wait_for(lambda: len(tracked(track, "blue")) > resting + 20, "the body at rest")
        assert len(tracked(track, "red")) == frozen
        peer.change(red={"is_frozen": False})
        wait_for(lambda: len(tracked(track, "red")) > frozen, "the body to be found again")

    @pytest.mark.parametrize("clock_ahead", [0, 3600])
    def test_capture_times_hold_whatever_the_publishers_clock(self, bench, clock_ahead):
        bench.site("red")
        peer = bench.peer({**RED, "clock_ahead": clock_ahead, "latency": 0.2, "listens": True})
        track = bench.botfield("track --ros2 --json")
        wait_for(lambda: len(peer.events("pose", "red")) > 20, "published poses")
        ages = [it["time"] - it["stamp"] for it in peer.events("pose", "red")]
        assert 0.19 < statistics.median(ages) < 60
        peer.change(red={"latency": 1.0})
        track.wait_for_text('"red" has poses that arrive too old')

    def test_poses_with_no_stamps_are_used_with_a_note(self, bench):
        bench.site("red")
        bench.peer({**RED, "has_zero_stamps": True})
        track = bench.botfield("track --json")
        wait_until_tracked_at(track, RED)
        track.wait_for_text("the stamps on /red/pose are unset or on another clock")

    def test_published_poses_are_not_fed_back(self, bench):
        bench.site(red=("ros2:/red", "ros2:/botfield/red/pose"))
        track = bench.botfield("track --ros2")
        assert track.wait() == 2
        assert "would publish on /botfield/red/pose, which the site reads" in track.text()
