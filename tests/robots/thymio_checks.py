"""Drives the playground's Thymios through botfield's commands. test_thymio.py runs these."""

import json
import math

import pytest
from support import CLASSIC_RULES, wait_for
from thymio_dongle import STOP, Dongle
from thymio_playground import NODES, TCP_LINKS, Playground

STANDING = (0, 0)


@pytest.fixture
def playground(tmp_path):
    with Playground(tmp_path) as playground:
        yield playground


@pytest.fixture
def dongle(playground):
    with Dongle(playground.folder / "dongle") as dongle:
        playground.write_site(dongle.links)
        yield dongle


def wait_for_spin(dongle):
    def spins(robot):
        left, right = robot.targets()
        return left < -100 and right > 100

    wait_for(lambda: all(map(spins, dongle.robots.values())), "both robots to spin", 120)


def test_robots_check_passes_over_tcp(playground):
    playground.write_site(TCP_LINKS)
    output = playground.output_of(playground.botfield("robots", "check"))
    for name in NODES:
        assert f'robot "{name}": its motors turn the right way' in output
        assert f'robot "{name}": it stops by itself' in output


def test_two_robots_on_one_port_play_a_whole_duel(playground, dongle):
    match = playground.start_match("hunter", "idle", "--config", CLASSIC_RULES, "--json")
    result = json.loads(playground.output_of(match))
    assert (result["winner"], result["reason"]) == (0, "kill"), result
    (x, y, angle), (target_x, target_y, _) = (body.pose() for body in playground.bodies.values())
    assert math.cos(math.atan2(target_y - y, target_x - x) - angle) > 0.9, "it faces its victim"
    wait_for(lambda: all(it.targets() == STANDING for it in dongle.robots.values()), "a stop")


def test_robots_stop_when_the_host_is_killed_even_after_restarts(playground, dongle):
    red, blue = dongle.robots.values()
    host = playground.start_spinning_match()
    wait_for_spin(dongle)

    # One robot loses its program, and the other's is halted with its motors running.
    position = len(playground.log.read_text())
    red.switch_off()
    blue.request(STOP)
    position = playground.wait_for_message('robot "red" doesn\'t answer', position)
    wait_for(lambda: blue.targets() == STANDING, "the halted robot to be stopped")
    red.is_on = True
    playground.wait_for_message("Playing.", position)
    wait_for_spin(dongle)

    host.kill()
    wait_for(lambda: red.targets() == blue.targets() == STANDING, "the watchdogs")


def test_a_match_goes_on_after_the_dongle_is_plugged_in_again(playground, dongle):
    playground.start_spinning_match()
    wait_for_spin(dongle)
    position = len(playground.log.read_text())
    dongle.__exit__()
    position = playground.wait_for_message("there is no such port", position)
    dongle.__enter__()
    playground.wait_for_message("Playing.", position)
    playground.bodies["red"].wait_for_turn(1.0)


def test_batteries_and_leds_work_through_a_slow_and_lossy_dongle(playground, dongle):
    dongle.delay, dongle.loss = 0.05, 0.03
    red, blue = dongle.robots.values()
    red.set_battery(790, 801)
    blue.set_battery(756, 756)
    listing = playground.botfield("robots", "list", "--json")
    robots = json.loads(playground.output_of(listing))["robots"]
    assert [robot["battery"] for robot in robots] == pytest.approx([4.0, 3.8], abs=0.005)

    # The LEDs' top three bits are the team, counted from 1.
    dongle.loss = 0.0
    playground.start_spinning_match()
    wait_for(lambda: red.circle()[5:] == [32, 0, 0], "the first team's LEDs")
    wait_for(lambda: blue.circle()[5:] == [0, 32, 0], "the second team's LEDs")


def test_a_link_with_no_node_lists_the_robots_on_its_port(playground, dongle):
    playground.write_site({**dongle.links, "red": f"thymio:{dongle.path}"})
    playground.start_spinning_match()
    playground.wait_for_message('robot "red" could be any of nodes 7, 41712')
    assert not dongle.robots["red"].bytecode
