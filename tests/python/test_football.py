"""Football's rules, against values worked out by hand.

The field is 2 by 1 m and the ball's radius 0.02 m. So a goal is 0.09 m deep, its sides are at
y = 0.2 and 0.8, and the area is 0.27 m deep.
"""

import math

import pytest
from botfield.referee.checks import SettingError
from staged_match import StagedMatch

A, B, BALL = 0, 1, 2


def football(seed=0, **changes):
    return StagedMatch("football", seed, **changes)


def kicker(match):
    """Return the robot that is nearer to the centre spot."""
    return min((A, B), key=lambda robot: abs(match.poses[robot][0] - 1))


@pytest.mark.parametrize(
    ("x", "y", "scores"),
    [
        (0.069, 0.5, [0, 1]),
        (0.071, 0.5, [0, 0]),
        (1.931, 0.5, [1, 0]),
        (1.929, 0.5, [0, 0]),
        (0.03, 0.779, [0, 1]),
        (0.03, 0.781, [0, 0]),
        (1.97, 0.219, [0, 0]),
    ],
)
def test_a_goal_needs_the_whole_ball_in_the_box(x, y, scores):
    assert football().put(BALL, x, y).play(1).scores == scores


def test_neither_a_prediction_nor_one_bad_picture_scores():
    match = football().put(BALL, 0.05, 0.5)
    match.measured[BALL] = [0.12, 0.5, 0, 0.1]
    assert match.play(1).scores == [0, 0]
    del match.measured[BALL]
    assert match.play(0.06).put(BALL, 0.12, 0.5).play(1).scores == [0, 0]


def test_a_ball_that_robots_have_long_hidden_scores_where_it_should_be():
    match = football().put(BALL, 0.05, 0.5)
    match.measured[BALL] = [0.12, 0.5, 0, 1.1]
    assert match.play(0.2).scores == [0, 1]


@pytest.mark.parametrize(
    ("last", "words", "own_goals"),
    [(B, "Goal for Team B!", [0, 0]), (A, "Own goal! Team B scores", [1, 0])],
)
def test_a_goal_counts_whoever_touched_the_ball_last(last, words, own_goals):
    match = football().put(last, 0.41, 0.5).put(1 - last, 1, 0.8).put(BALL, 0.3, 0.5).play(0.1)
    match.put(BALL, 0.05, 0.5).play(0.2)
    assert (match.scores, match.announcement) == ([0, 1], words)
    assert (match.stat("own_goals"), match.leds) == (own_goals, [0, 1])


@pytest.mark.parametrize(("x", "conceding"), [(0.05, A), (1.95, B)])
def test_play_stops_after_a_goal_and_the_team_that_conceded_kicks_off(x, conceding):
    match = football().put(BALL, x, 0.5).play(1.5)
    assert (match.limits, match.placed) == ([0, 0], [])
    match.play(0.2)
    assert (match.limits, match.placed, sum(match.scores)) == ([1, 1], [A, B, BALL], 1)
    assert match.poses[BALL][:2] == (1, 0.5)
    assert abs(match.poses[conceding][0] - 1) == pytest.approx(0.225)
    assert abs(match.poses[1 - conceding][0] - 1) == pytest.approx(0.4)


def test_the_third_goal_ends_the_match():
    match = football()
    for _ in range(3):
        assert "end" not in match.state
        match.put(BALL, 1.95, 0.5).play(2)
    assert match.state["end"] == {"winner": A, "reason": "goals"}


def test_the_seed_tosses_for_the_kick_off_and_varies_the_starts():
    matches = [football(seed) for seed in range(100)]
    assert 35 <= sum(map(kicker, matches)) <= 65
    assert all(match.value("next_scrum") == 1 - kicker(match) for match in matches)
    assert len({match.poses[A] for match in matches}) == 100


def test_a_ball_in_a_corner_goes_to_the_nearest_free_spot_after_eight_seconds():
    match = football().put(A, 0.8, 0.2).put(B, 1.2, 0.2).put(BALL, 1.98, 0.98).play(7.9)
    assert (match.placed, match.value("stuck_in")) == ([], 0.1)
    match.play(0.2)
    assert (match.placed, match.poses[BALL][:2]) == ([BALL], (1.5, 0.5))
    assert (match.announcement, match.stat("stuck_balls")) == ("Stuck ball", [0, 1])
    assert match.put(B, 1.5, 0.5).put(BALL, 1.98, 0.98).play(8.1).poses[BALL][:2] == (1, 0.5)


@pytest.mark.parametrize(("top_speed", "seconds"), [(1.0, 8), (0.3, 12), (0.1, 16)])
def test_slow_robots_get_up_to_twice_the_time(top_speed, seconds):
    assert football(robot={"radius": 0.09, "top_speed": top_speed}).value("stuck_in") == seconds


def test_a_still_ball_in_the_open_is_stuck_only_if_a_robot_holds_it():
    match = football().put(BALL, 0.6, 0.8).play(20)
    assert match.placed == []
    assert match.put(A, 0.49, 0.8).play(0.1).placed == [BALL]


def test_the_teams_take_turns_to_win_a_scrum_and_nothing_is_placed():
    match = football(stuck_seconds=20.0).put(A, 0.89, 0.5).put(B, 1.11, 0.5)
    first = int(match.value("next_scrum"))
    assert match.play(2.4).limits == [1, 1]
    assert match.play(0.2).limits == [first == A, first == B]
    assert match.play(3).limits == [1, 1]
    assert match.play(2.5).limits == [first == B, first == A]
    assert (match.stat("scrums_won"), match.placed) == ([1, 1], [])


def test_a_scrum_that_gains_ground_is_not_called():
    match = football()
    for x in (0.6, 0.8, 1.0, 1.2):
        match.put(A, x - 0.11, 0.5).put(B, x + 0.11, 0.5).put(BALL, x, 0.5).play(2)
    assert match.stat("scrums_won") == [0, 0]


def test_a_ball_over_an_open_edge_is_a_free_kick_for_the_other_team():
    match = football(field={"width": 2.0, "height": 1.0, "open_edges": ["top", "right"]})
    match.put(A, 0.4, 0.8).put(BALL, 0.4, 0.91).play(0.1).put(BALL, 0.4, 1.05).play(0.2)
    assert (match.announcement, match.limits) == ("Out: free kick for Team B", [0, 1])
    assert (match.poses[BALL][:2], match.stat("outs")) == ((0.5, 0.5), [1, 0])
    assert match.put(BALL, 2.1, 0.5).play(0.2).scores == [1, 0], "it left through the goal"


def test_a_ball_that_is_predicted_through_a_wall_is_not_out():
    assert football().put(BALL, 0.4, 1.05).play(1).placed == []


def test_a_parked_robot_is_sent_to_the_side_and_a_short_step_out_does_not_save_it():
    match = football().put(B, 1.8, 0.5).play(4).put(B, 1.7, 0.5).play(0.5)
    assert match.value("parked_1") == 3.5
    assert match.put(B, 1.8, 0.5).play(1.4).placed == []
    assert (match.play(0.2).placed, match.stat("parking_fouls")) == ([B], [0, 1])
    assert match.poses[B] == pytest.approx((1.2, 0.865, math.pi))


def test_defending_a_ball_in_the_area_or_attacking_there_is_not_parking():
    match = football().put(A, 0.1, 0.3).put(B, 0.1, 0.85).put(BALL, 0.2, 0.5).play(7)
    assert match.placed == []


@pytest.mark.parametrize(("width", "height", "radius"), [(1.2, 0.8, 0.055), (6, 4, 0.17)])
def test_three_a_side_start_in_their_own_halves_of_any_field(width, height, radius):
    field = {"width": width, "height": height, "open_edges": []}
    match = football(units_per_team=3, field=field, robot={"radius": radius, "top_speed": 1})
    assert [x < width / 2 for x, _, _ in match.poses[:6]] == [True] * 3 + [False] * 3
    assert match.play(10).placed == []
    assert match.put(6, width - 0.02, height / 2).play(0.2).scores == [1, 0]


def test_four_a_side_is_refused():
    with pytest.raises(SettingError, match="units_per_team"):
        football(units_per_team=4)
