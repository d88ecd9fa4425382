//! Tests the rules of `fish-polo`: starts, goals, halves, fouls and dead balls.
//!
//! A dead ball is one that is stuck in a corner. Bodies are numbered with the fish first, then the
//! balls, and then the moving obstacles. Poses are `[x, y, angle]` in metres and radians, and a
//! tick is 0.1 s. `swim(ticks, &[(fish, [speed, turn])])` commands a fish's gears, which are levels
//! from 0 to 14. Turn gear 0 is hard left, 7 is straight and 14 is hard right. A fish's `waiting`
//! is the seconds for which it must still sit out, and a team's `target` is the goal that it
//! attacks.

use super::*;

/// The ball's body index, after two teams of three fish.
const BALL: usize = 6;
// At these poses, the whole ball is just inside a goal.
const IN_RIGHT_GOAL: [f64; 3] = [2.909, 1.0, 0.0];
const IN_LEFT_GOAL: [f64; 3] = [0.091, 1.1, 0.0];

fn polo(settings: &str) -> TestMatch {
    TestMatch::new("fish-polo", TWO_TEAMS, settings)
}

#[test]
fn each_size_of_team_has_its_pool_and_its_starts() {
    let sim = polo("");
    let starts = [
        [0.48, 1.0],
        [0.48, 1.135],
        [0.48, 0.865],
        [2.52, 1.0],
        [2.52, 0.865],
        [2.52, 1.135],
        [1.5, 1.0],
    ];
    assert!(starts.into_iter().enumerate().all(|(body, start)| sim.is_at(body, start)));
    assert_eq!([sim.state(0).pose.angle, sim.state(3).pose.angle], [0.0, PI]);
    assert_eq!(polo("rules: { players: 1 }").view().fish.len(), 2);
    let large = polo("rules: { players: 5 }");
    assert_eq!((large.view().width, large.view().height, large.view().moving.len()), (4.5, 3.0, 4));
    assert!(
        large.is_at(0, [0.48, 1.5]) && large.is_at(3, [1.93, 1.95]) && large.is_at(9, [2.57, 1.95])
    );
}

#[test]
fn a_goal_needs_the_whole_ball_in_and_resets_every_position() {
    let mut sim = polo("");
    sim.place(3, [2.0, 0.3, 0.0]);
    assert_eq!(
        sim.swim(20, &[(1, [14, 0])]).place(BALL, [2.906, 1.0, 0.0]).wait(1).view().scores,
        [0, 0]
    );
    assert_eq!(sim.place(BALL, IN_RIGHT_GOAL).wait(1).view().scores, [1, 0]);
    assert!(sim.wait(5).is_at(BALL, [1.5, 1.0]) && sim.is_at(1, [0.48, 1.135]));
    assert_eq!(
        sim.place(2, [1.0, 0.3, 0.0])
            .place(1, [1.0, 1.7, 0.0])
            .place(BALL, IN_LEFT_GOAL)
            .wait(5)
            .view()
            .scores,
        [1, 1]
    );
}

#[test]
fn sides_swap_at_half_time_and_the_leader_wins_on_time() {
    let mut sim = polo("duration: 20");
    assert_eq!((sim.wait(99).view().target.x, sim.view().values.get("Period")), (2.925, Some(1.0)));
    assert!(sim.wait(2).is_at(0, [2.52, 1.0]) && sim.is_at(3, [0.48, 1.0]));
    assert_near(sim.view().target.x, 0.075, 1e-9);
    assert_near(sim.inner.view(1).target.x, 2.925, 1e-9);
    assert_eq!(sim.place(BALL, IN_RIGHT_GOAL).wait(98).result(), None);
    assert_eq!((sim.wait(1).result(), sim.view().scores), (Some((Some(1), "time")), [0, 1]));
}

#[test]
fn a_tie_goes_to_five_minutes_of_sudden_death() {
    let mut sim = polo("");
    // The halves take 6000 ticks, and sudden death, which is period 3, takes 3000.
    assert_eq!((sim.wait(8999).result(), sim.view().values.get("Period")), (None, Some(3.0)));
    assert_eq!(sim.wait(1).result(), Some((None, "time")));
    let mut sim = polo("duration: 2");
    assert_eq!(
        sim.wait(30).place(BALL, IN_LEFT_GOAL).wait(1).result(),
        Some((Some(0), "sudden-death"))
    );
}

#[test]
fn of_three_defenders_in_their_area_the_last_to_come_waits_ten_seconds_at_the_side() {
    let mut sim = polo("");
    assert!(sim.wait(100).is_at(1, [0.48, 1.135]), "with the ball elsewhere it is no foul");
    sim.place(1, [1.0, 1.135, 0.0]).place(BALL, [0.4, 1.4, 0.0]).wait(100);
    assert_eq!(sim.place(1, [0.48, 1.135, 0.0]).wait(50).view().fish[1].waiting, 0.0);
    assert_eq!(sim.view().values.get("LeftCrowdingTicks"), Some(50.0));
    assert_eq!(
        sim.wait(1).view().fish.iter().map(|fish| fish.waiting).collect::<Vec<_>>(),
        [0.0, 10.0, 0.0, 0.0, 0.0, 0.0]
    );
    assert!(sim.swim(100, &[(1, [14, 7])]).is_at(1, [1.5, 0.08]));
    assert!(!sim.swim(1, &[(1, [14, 7])]).is_at(1, [1.5, 0.08]));
}

#[test]
fn a_defender_in_the_goal_is_a_foul_too_and_alone_it_waits_eight_seconds() {
    let mut sim = polo("rules: { players: 1 }");
    // With one fish in a team, body 2 is the ball.
    sim.place(1, [2.88, 1.0, 0.0]).wait(100).place(2, [2.7, 1.3, 0.0]).place(0, [1.5, 1.92, 0.0]);
    assert_eq!(sim.wait(50).view().fish[1].waiting, 0.0);
    assert_eq!(sim.wait(1).view().fish[1].waiting, 8.0);
    // Fish 0 lies on the spot where fish 1 should sit out, so fish 1 is put beside it.
    let distance_from_spot = sim.wait(1).state(1).pose.position().distance(Vec2::new(1.5, 1.92));
    assert!(
        (0.05..0.2).contains(&distance_from_spot) && sim.is_at(0, [1.5, 1.92]),
        "its place was taken"
    );

    let mut attacker = polo("rules: { players: 1 }");
    attacker.place(1, [1.5, 1.0, 0.0]).place(0, [2.88, 1.0, 0.0]).place(2, [2.7, 1.3, 0.0]);
    assert!(attacker.wait(100).is_at(0, [2.88, 1.0]));
}

#[test]
fn a_ball_that_lies_in_a_corner_for_ten_seconds_moves_to_the_nearest_spot() {
    for (corner, spot) in [([0.257, 1.893], [0.75, 1.5]), ([2.79, 0.06], [2.25, 0.5])] {
        let mut sim = polo("");
        assert!(sim.place(BALL, [corner[0], corner[1], 0.0]).wait(100).is_at(BALL, corner));
        assert!(sim.wait(1).is_at(BALL, spot));
    }
    for near_corner in [[0.259, 1.9], [0.25, 1.891]] {
        assert!(
            polo("")
                .place(BALL, [near_corner[0], near_corner[1], 0.0])
                .wait(200)
                .is_at(BALL, near_corner)
        );
    }
}
