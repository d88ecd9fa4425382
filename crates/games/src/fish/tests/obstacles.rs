//! Tests the fish game's moving obstacles, or bars: their schedule, their stalling and their
//! restarts.
//!
//! Bodies are numbered with the fish first, then the balls, and then the moving obstacles. Poses
//! are `[x, y, angle]` in metres and radians, and a tick is 0.1 s. `swim(ticks, &[(fish, [speed,
//! turn])])` commands a fish's gears, which are levels from 0 to 14. Turn gear 0 is hard left, 7 is
//! straight and 14 is hard right.

use super::*;

/// This setting gives each team one fish, which starts out of the way.
const FAR_FISH: &str = "fish: [{ x: 0.6, y: 1.8 }]";
// These are body indices.
const BALL: usize = 2;
const BAR: usize = 3;

/// Starts a polo match with one ball and these moving obstacles, both given in YAML.
fn with_bar(ball: &str, bars: &str) -> TestMatch {
    TestMatch::new(
        "fish-polo",
        TWO_TEAMS,
        &format!("{FAR_FISH}\nballs: [{{ {ball} }}]\nmoving: [{bars}]"),
    )
}

#[test]
fn a_moving_obstacle_reverses_on_time_and_nothing_pushes_it() {
    let bar = "{ x: 1, y: 1.8, length: 0.1, width: 0.1, vx: 0.05, spin: 0.1, reverse_every: 40 }";
    let mut sim = with_bar("x: 1.5, y: 1", bar);
    let pose = sim.swim(40, &[(0, [14, 7])]).state(BAR).pose;
    assert!(sim.is_at(BAR, [1.2, 1.8]) && (pose.angle - 0.4).abs() < 1e-9);
    assert!(sim.state(0).pose.y != 1.8, "the fish ran into it");
    sim.place(0, [0.6, 1.0, 0.0]).wait(10);
    let seen = sim.view().moving[0];
    assert_eq!(
        // The values are compared in millionths: -0.05 m/s, -0.1 rad/s and 3 s.
        [seen.motion.vx, seen.motion.spin, seen.reverses_in].map(|value| (value * 1e6).round()),
        [-5e4, -1e5, 3e6]
    );
    assert!(sim.wait(30).is_at(BAR, [1.0, 1.8]) && sim.wait(20).is_at(BAR, [1.1, 1.8]));
}

#[test]
fn a_moving_obstacle_stalls_before_it_crushes_a_ball_and_then_keeps_to_its_schedule() {
    let bar = "{ x: 1.5, y: 0.4, length: 0.4, width: 0.04, vy: -0.1, reverse_every: 37 }";
    let mut sim = with_bar("x: 1.5, y: 0.2", bar);
    assert_near(sim.wait(37).state(BAR).pose.y, 0.136, 0.01);
    assert_near(sim.state(BALL).pose.y, 0.058, 0.001);
    assert!(sim.state(BAR).pose.y > 0.135);
    assert!(sim.wait(17).is_at(BAR, [1.5, 0.2]) && sim.wait(20).is_at(BAR, [1.5, 0.4]));
}

#[test]
fn joined_bars_carry_a_ball_and_stall_together() {
    let mut sim = TestMatch::new("fish-polo", TWO_TEAMS, "rules: { players: 5 }");
    // With five fish in a team, two joined bars form a V that sweeps along the pool.
    let ball = 10;
    let arms = [11, 12];
    sim.place(ball, [1.6, 0.6, 0.0]).wait(220);
    // The V's tip ends at x = 3.01, and the ball rests against both arms. So it is ahead of the tip
    // by its radius plus half an arm's width (0.078 m), over the sine of an arm's angle (0.644).
    assert!(
        sim.state(ball).pose.position().distance(Vec2::new(3.01 + 0.078 / 0.644, 0.525)) < 0.02
    );

    let bars = "{ x: 1.5, y: 0.4, length: 0.2, width: 0.04, vy: -0.1, reverse_every: 37 }, { x: 1.8, y: 0.4, length: 0.2, width: 0.04, joined: true }";
    let mut joined = with_bar("x: 1.5, y: 0.2", bars);
    assert!(
        joined.wait(36).state(BAR).pose.y == joined.state(BAR + 1).pose.y
            && joined.state(BAR).pose.y > 0.135
    );
    assert_eq!(sim.state(arms[0]).pose.x, sim.state(arms[1]).pose.x);
}

#[test]
fn a_moving_obstacle_returns_to_its_start_at_a_goal_at_half_time_and_on_a_restart() {
    let bar = "{ x: 1, y: 0.3, length: 0.1, width: 0.1, vx: 0.1, reverse_every: 100 }";
    let settings =
        format!("{FAR_FISH}\nballs: [{{ x: 1.5, y: 1 }}]\nmoving: [{bar}]\nduration: 10");
    let mut sim = TestMatch::new("fish-polo", TWO_TEAMS, &settings);
    // The ball is put into a goal in tick 21, and the first half ends after tick 50.
    assert!(sim.wait(20).place(BALL, [2.92, 1.0, 0.0]).wait(1).is_at(BAR, [1.21, 0.3]));
    assert!(sim.wait(1).is_at(BAR, [1.01, 0.3]) && sim.wait(28).is_at(BAR, [1.29, 0.3]));
    assert!(sim.wait(5).is_at(BAR, [1.05, 0.3]));
    assert_near(sim.view().moving[0].reverses_in, 9.5, 1e-9);
    sim.inner.reset(SEED + 1).unwrap();
    assert!(sim.wait(3).is_at(BAR, [1.03, 0.3]));
}
