"""Sumo's rules, against values worked out by hand.

The field is 2 by 1 m and a robot's radius 0.09 m, so the ring's radius is 0.36 m around (1, 0.5).
"""

import math

import pytest
from botfield.referee.checks import SettingError
from staged_match import StagedMatch

A, B = 0, 1


def sumo(seed=0, **changes):
    return StagedMatch("sumo", seed, **changes)


@pytest.mark.parametrize(
    ("height", "robot", "given", "radius"),
    [(1, 0.09, 0, 0.36), (1, 0.08, 0, 0.38), (1.8, 0.055, 0, 0.33), (1, 0.09, 0.3, 0.3)],
)
def test_the_ring_suits_the_field_and_the_robots(height, robot, given, radius):
    match = sumo(
        field={"width": 2.0, "height": height, "open_edges": []},
        robot={"radius": robot, "top_speed": 0.16, "speed_cap": 0.6, "bump_speed": 0.25},
        ring_radius=given,
    )
    assert match.zone("ring")["width"] == pytest.approx(2 * radius)


def test_no_dial_is_drawn_for_good_at_the_start():
    assert sumo().state["layout"]["drawings"] == []


def test_a_ring_that_no_robot_could_leave_is_refused():
    with pytest.raises(SettingError, match="ring_radius"):
        sumo(ring_radius=0.45)


def test_the_robots_start_opposite_each_other_on_a_line_that_the_seed_picks():
    starts = [sumo(seed).poses for seed in range(20)]
    assert len({first for first, _ in starts}) == 20
    for (x, y, _), (other_x, other_y, _) in starts:
        assert (x + other_x, y + other_y) == pytest.approx((2, 1))
        assert math.hypot(x - 1, y - 0.5) == pytest.approx(0.234)


@pytest.mark.parametrize(("x", "scores"), [(1.359, [0, 0]), (1.361, [1, 0])])
def test_a_robot_is_out_when_its_centre_is(x, scores):
    match = sumo().put(B, x, 0.5).play(1)
    assert (match.scores, match.stat("ring_outs")) == (scores, scores)


def test_neither_a_prediction_nor_one_bad_picture_is_a_ring_out():
    match = sumo().put(B, 1.38, 0.5)
    match.measured[B] = [1.35, 0.5, 0, 0.1]
    assert match.play(1).scores == [0, 0]
    del match.measured[B]
    assert match.play(0.06).put(B, 1.35, 0.5).play(1).scores == [0, 0]


@pytest.mark.parametrize("first", [A, B])
def test_if_both_are_out_the_first_to_leave_loses(first):
    match = sumo().put(first, 1.4, 0.5).play(0.04).put(1 - first, 0.5, 0.5).play(0.2)
    assert match.scores == [first == B, first == A]


def test_a_round_ends_with_a_pause_and_the_third_one_won_ends_the_match():
    match = sumo().put(A, 0.6, 0.5).play(2)
    assert (match.announcement, match.limits, match.placed) == (
        "Round to Team B: ring-out",
        [0, 0],
        [],
    )
    match.play(0.2)
    assert (match.announcement, match.limits, match.placed) == ("Round 2", [1, 1], [A, B])
    assert "end" not in match.put(A, 0.6, 0.5).play(2.2).state
    assert match.put(A, 0.6, 0.5).play(2.2).state["end"] == {"winner": B, "reason": "rounds"}


def test_eight_seconds_on_the_centre_beat_a_passive_robot():
    match = sumo().put(B, 1.05, 0.5).play(7.9)
    assert (match.scores, match.value("control_1"), match.leds) == ([0, 0], 7.9, [0, 1])
    assert (match.play(0.2).scores, match.announcement) == ([0, 1], "Round to Team B: control")


def test_a_robot_that_turns_its_side_gives_control_away_even_on_the_centre():
    match = sumo().put(A, 1, 0.5, 90).put(B, 1.18, 0.5, 180).play(1)
    assert (match.value("control_0"), match.value("control_1")) == (0, 1)
    assert (match.value("stamina_0"), match.value("stamina_1")) == (1, 0.9)


def test_in_a_stalemate_the_robot_on_the_centre_tires_and_gets_half_the_pushing_power():
    match = sumo().put(A, 0.95, 0.5, 0).put(B, 1.13, 0.5, 180)
    assert match.play(1.4).limits == [1, 1]
    assert match.play(0.2).limits == [0.25, 1]
    match.put(A, 0.82, 0.5, 0).put(B, 1, 0.5, 180).play(3)
    assert (match.limits, match.value("stamina_1")) == ([0.25, 1], 1), "driving it back is free"
    match.put(A, 0.7, 0.5, 0).play(1)
    assert (match.limits, match.value("stamina_0")) == ([1, 1], 0.94), "being apart is a rest"


def test_when_a_round_runs_out_more_control_wins_and_none_at_all_wins_nothing():
    match = sumo().put(A, 1, 0.5).play(1).put(A, 1, 0.8).play(19.1)
    assert (match.scores, match.announcement) == ([1, 0], "Round to Team A: more control")
    match = sumo().play(20.1)
    assert (match.scores, match.announcement) == ([0, 0], "Nobody wins the round")


def test_when_time_is_up_with_the_rounds_level_control_decides():
    match = sumo(duration=3).put(B, 1, 0.5).play(3)
    assert (match.scores, match.state["end"]) == ([0, 1], {"winner": B, "reason": "time"})
