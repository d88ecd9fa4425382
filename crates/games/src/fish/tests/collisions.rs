//! Tests the fish game's collisions and water drag, against the coefficients in
//! `docs/reference/fish.md`.
//!
//! Bodies 0 and 1 are fish. A fish has a mass of 0.8 kg and an inertia of 0.006 kg m², and its nose
//! is 0.11 m ahead of its centre. A ball has a mass of 0.49 kg and a radius of 0.058 m. The
//! coefficient of restitution, e, falls from 0.05 at a fish's nose to 0 toward its tail.

use botfield_sim::physics::Physics;

use super::*;

/// The body indices of the two balls.
const BALLS: [usize; 2] = [2, 3];

/// Returns a pool with two fish, two balls, a round obstacle at y = 0.3 and a moving obstacle at
/// y = 1.7. The left faces of both obstacles are at x = 1.9.
fn create_physics() -> Physics {
    let settings = "rules: { players: 1 }\nballs: [{ x: 1, y: 0.3 }, { x: 1.3, y: 0.3 }]\n\
        obstacles: [{ x: 2, y: 0.3, radius: 0.1 }]\nmoving: [{ x: 2, y: 1.7, length: 0.2, width: 0.2, reverse_every: 1 }]";
    let motor_lag = 0.0;
    Physics::new(&create_game("fish-polo", TWO_TEAMS, settings).unwrap().setup, motor_lag)
}

/// Launches bodies that touch, each given as its index, its `[x, y, angle]` and its velocity.
/// Returns each one's `[vx, vy, spin]` an instant later.
fn collide<const N: usize>(bodies: [(usize, [f64; 3], [f64; 2]); N]) -> [[f64; 3]; N] {
    let mut physics = create_physics();
    for (body, [x, y, angle], velocity) in bodies {
        physics.place_with_velocity(body, Pose::new(x, y, angle), (velocity.into(), 0.0));
    }
    physics.step(1e-6);
    bodies
        .map(|(body, ..)| physics.velocity(body))
        .map(|(velocity, spin)| [velocity.x, velocity.y, spin])
}

#[track_caller]
fn assert_velocities<const N: usize>(found: [[f64; 3]; N], expected: [[f64; 3]; N]) {
    let mut pairs = found.as_flattened().iter().zip(expected.as_flattened());
    assert!(pairs.all(|(a, b)| (a - b).abs() < 3e-4), "{found:?} is not {expected:?}");
}

#[test]
fn a_nose_hits_a_ball_with_the_most_bounce() {
    // The ball gets (1 + e) × fish's mass / both masses = 1.05 × 0.8 / 1.29 of the fish's speed.
    let velocities =
        collide([(0, [1.0, 1.0, 0.0], [0.3, 0.0]), (BALLS[0], [1.168, 1.0, 0.0], [0.0; 2])]);
    assert_velocities(velocities, [[0.18035, 0.0, 0.0], [0.19535, 0.0, 0.0]]);
}

#[test]
fn a_ball_on_the_flank_bounces_less_and_spins_the_fish() {
    // The ball lands at 0.2 m/s, 41.6 mm from the nose, where e = 0.04307. Its lever arm is 0.075
    // m, so the impulse is 1.04307 × 0.2 / (1 / 0.49 + 1 / 0.8 + 0.075² / 0.006) = 0.049337 N s.
    let velocities =
        collide([(0, [1.0, 1.0, 0.0], [0.0; 2]), (BALLS[0], [1.075, 1.0805, 0.0], [0.1, -0.2])]);
    assert_velocities(velocities, [[0.0, -0.06167, -0.61671], [0.1, -0.09931, 0.0]]);
}

#[test]
fn the_tail_collides_with_no_bounce() {
    // The ball hits the end of the tail fin, where e = 0. Both go on at the ball's mass / both
    // masses = 0.49 / 1.29 of its speed.
    let velocities =
        collide([(0, [1.0, 1.0, 0.0], [0.0; 2]), (BALLS[0], [0.598, 1.0, 0.0], [0.2, 0.0])]);
    assert_velocities(velocities, [[0.07597, 0.0, 0.0], [0.07597, 0.0, 0.0]]);
}

#[test]
fn a_fish_bounces_off_a_fish_a_wall_and_an_obstacle() {
    // The nose's corners are 8 mm from its middle. One corner hits first and leaves a little spin.
    // The speed that this spin gives the corner is subtracted here.
    let without_spin = |[vx, vy, spin]: [f64; 3]| {
        let velocity = Vec2::new(vx, vy);
        let slower = velocity - velocity.normalize() * 0.008 * spin.abs();
        [slower.x, slower.y, 0.0]
    };
    let velocities = collide([(0, [1.0, 1.0, 0.0], [0.3, 0.0]), (1, [1.22, 1.0, PI], [-0.3, 0.0])]);
    assert_velocities(velocities.map(without_spin), [[-0.0146, 0.0, 0.0], [0.0146, 0.0, 0.0]]);
    let hits = |pose, velocity| collide([(0, pose, velocity)]).map(without_spin);
    assert_velocities(hits([1.0, 1.89, FRAC_PI_2], [0.0, 0.3]), [[0.0, -0.00876, 0.0]]);
    assert_velocities(hits([1.79, 0.3, 0.0], [0.3, 0.0]), [[-0.009, 0.0, 0.0]]);
    assert_velocities(hits([1.79, 1.7, 0.0], [0.3, 0.0]), [[-0.00876, 0.0, 0.0]]);
}

#[test]
fn a_ball_bounces_off_a_ball_a_wall_and_an_obstacle_with_no_friction() {
    let velocities =
        collide([(BALLS[0], [1.0, 0.5, 0.0], [0.2, 0.0]), (BALLS[1], [1.116, 0.5, 0.0], [0.0; 2])]);
    assert_velocities(velocities, [[0.095, 0.0, 0.0], [0.105, 0.0, 0.0]]);
    assert_velocities(collide([(BALLS[0], [1.0, 0.058, 0.0], [0.1, -0.2])]), [[0.1, 0.002, 0.0]]);
    for y in [0.3, 1.7] {
        assert_velocities(collide([(BALLS[0], [1.842, y, 0.0], [0.2, 0.0])]), [[-0.02, 0.0, 0.0]]);
    }
}

#[test]
fn a_fast_ball_is_swept_to_the_moment_of_contact() {
    let mut physics = create_physics();
    physics.place_with_velocity(BALLS[0], Pose::new(1.7, 0.3, 0.0), (Vec2::new(3.025, 0.0), 0.0));
    physics.step(0.1);
    // Drag slows the ball to 3 m/s. It meets the round obstacle after 0.142 m, at x = 1.842, and
    // comes back at 0.3 m/s for the rest of the 0.1 s.
    let (velocity, _spin) = physics.velocity(BALLS[0]);
    assert_near(velocity.x, -0.3, 1e-3);
    assert_near(physics.pose(BALLS[0]).x, 1.842 - 0.3 * (0.1 - 0.142 / 3.0), 0.002);
}

#[test]
fn water_slows_a_faster_ball_more_until_it_rests() {
    for (before, after) in
        [(0.2, 0.175), (0.1, 0.075), (0.08, 0.07), (0.04, 0.0375), (0.02, 0.019375), (0.0005, 0.0)]
    {
        let mut physics = create_physics();
        physics.place_with_velocity(
            BALLS[0],
            Pose::new(1.5, 1.0, 0.0),
            (Vec2::new(0.0, before), 0.0),
        );
        physics.step(0.1);
        let (velocity, _spin) = physics.velocity(BALLS[0]);
        assert_near(velocity.y, after, 1e-12);
    }
}

#[test]
fn a_swinging_tail_flicks_a_ball_aside() {
    let mut sim = TestMatch::new(
        "fish-polo",
        TWO_TEAMS,
        "fish: [{ x: 1, y: 0.5 }]\nballs: [{ x: 0.75, y: 0.58 }]",
    );
    assert!(sim.wait(10).is_at(BALLS[0], [0.75, 0.58]));
    // Fish 0 swims straight (turn level 7) at its lowest speed (level 1) for 45 ticks.
    assert!(sim.swim(45, &[(0, [1, 7])]).state(BALLS[0]).pose.y > 0.6);
}
