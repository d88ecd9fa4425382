//! Tests of RoboMaster's scoring, and of how a match ends.
//!
//! Robots 0 to 2 are red's infantry, hero and sentry, and 3 to 5 are blue's. `TestMatch::new` takes
//! a map, the starting `[x, y, angle]` of some robots, and settings. Its methods take a number of
//! ticks of 0.05 s, and then a robot's id. Each robot has its own seat (strategy's slot). By
//! default a second alone in the central zone scores 1, a kill scores 20, a score of 200 wins, and
//! a match lasts 6000 ticks. A view's `reward` is its team's points in the last tick.

use super::*;

/// A pose in the central zone, which spans x = 11 to 13 and y = 2 to 4.
const IN_CENTRE: [f64; 3] = [11.5, 2.5, 0.0];

#[test]
fn a_team_scores_each_second_that_only_its_robots_are_in_the_centre() {
    let mut test_match = TestMatch::new(
        OPEN_MAP,
        &[(0, IN_CENTRE), (1, [11.5, 3.5, 0.0]), (3, [13.05, 2.5, 0.0])],
        "",
    );
    assert_eq!(test_match.wait(19).scores(), [0, 0]);
    assert_eq!(
        (
            test_match.wait(1).scores(),
            test_match.inner.view(0).reward,
            test_match.inner.view(3).reward
        ),
        ([1, 0], 1, 0)
    );
    assert_eq!((test_match.wait(41).scores(), test_match.inner.view(0).reward), ([3, 0], 0));
    assert_eq!(test_match.drive(1, 3, BACKWARD).wait(100).scores(), [3, 0]);
    // The sixth tick takes both red robots out of the central zone.
    assert_eq!(
        test_match.play(25, &[(0, BACKWARD, HOLD_FIRE), (1, BACKWARD, HOLD_FIRE)]).scores(),
        [3, 1]
    );
}

#[test]
fn the_first_to_the_victory_reward_wins() {
    let mut test_match = TestMatch::new(
        OPEN_MAP,
        &[(4, IN_CENTRE), (0, [14.0, 2.5, 0.0])],
        &format!("{ALWAYS_HIT}infantry_hp: 1\ninfantry_reborn_time: 999"),
    );
    assert_eq!(test_match.attack(1, 4).wait(3598).inner.outcome(), None);
    assert_eq!(
        (test_match.wait(1).scores(), test_match.inner.outcome()),
        ([0, 200], Some(Outcome { winner: Some(1), reason: "score" }))
    );
}

#[test]
fn when_time_is_up_the_higher_score_wins_and_equal_ones_draw() {
    let mut tied = TestMatch::new(OPEN_MAP, &[], "");
    assert_eq!(tied.wait(5999).inner.outcome(), None);
    assert_eq!(tied.wait(1).inner.outcome(), Some(Outcome { winner: None, reason: "time" }));
    let mut ahead =
        TestMatch::new(OPEN_MAP, &[(0, IN_CENTRE)], "time: 3\nreward_center_occupy: 2.5");
    assert_eq!(
        (ahead.wait(60).scores(), ahead.inner.outcome()),
        ([7, 0], Some(Outcome { winner: Some(0), reason: "time" }))
    );
}

#[test]
fn a_failed_seat_loses_its_robots_for_no_score_and_a_team_with_none_loses() {
    let mut test_match = TestMatch::new(OPEN_MAP, &[], "");
    (3..5).for_each(|seat| test_match.inner.forfeit(seat));
    assert_eq!(
        (test_match.wait(300).unit(3).is_alive, test_match.scores(), test_match.inner.outcome()),
        (false, [0, 0], None)
    );
    test_match.inner.forfeit(5);
    assert_eq!(test_match.inner.outcome(), Some(Outcome { winner: Some(0), reason: "forfeit" }));
}
