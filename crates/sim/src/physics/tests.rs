//! Tests the physics on a floor against closed-form mechanics, and for tunnelling and energy gain.
//!
//! The sample field is 2 m by 1 m. The sample robot has a radius of 0.09 m, a wheelbase of 0.13 m,
//! a top speed of 0.5 m/s and a traction of 0.8. The sample obstacle has a radius of 0.06 m and a
//! coefficient of friction of 0.4.

use botfield_core::samples::{TICK, assert_near, field, obstacle, robot};
use botfield_core::{Body, Drive, GRAVITY, Random, Shape, Touched, Wall, direction};

use super::*;

/// A typical time constant of the motors, in seconds.
const MOTOR_LAG: f64 = 0.08;
const NO_LAG: f64 = 0.0;
/// Both motors at full power.
const FULL_AHEAD: [f64; 2] = [1.0, 1.0];

/// Returns the lag that the physics shows. A step gives a wheel its new speed at once, and the
/// simulator makes up for that in the commands' delay.
fn stepped_lag() -> f64 {
    TICK / ((TICK / MOTOR_LAG).exp() - 1.0)
}

/// Returns the world after the first body has driven with `controls` for `seconds`.
fn after_driving(bodies: &[Body], motor_lag: f64, controls: [f64; 2], seconds: f64) -> Physics {
    let mut physics = Physics::new(&field(bodies), motor_lag);
    physics.set_controls(0, controls);
    (0..(seconds / TICK).round() as usize).for_each(|_| physics.step(TICK));
    physics
}

#[test]
fn motor_lag_shortens_the_distance_by_speed_times_lag() {
    let physics = after_driving(&[robot(0.2, 0.5, 0.0)], MOTOR_LAG, FULL_AHEAD, 2.0);
    assert_near(physics.pose(0).x, 0.2 + 0.5 * (2.0 - stepped_lag()), 1e-5);
    assert_near(physics.bodies[0].velocity.x, 0.5, 1e-6);
}

#[test]
fn opposite_wheels_turn_on_the_spot_at_the_rate_that_the_wheelbase_gives() {
    let physics = after_driving(&[robot(1.0, 0.5, 0.0)], MOTOR_LAG, [-0.5, 0.5], 2.0);
    assert_near(physics.bodies[0].spin, 0.5 / 0.13, 1e-6);
    assert_eq!(physics.pose(0).position(), Vec2::new(1.0, 0.5));
}

#[test]
fn unequal_wheels_drive_a_circle_of_the_known_radius() {
    let physics = after_driving(&[robot(1.0, 0.3, 0.0)], NO_LAG, [0.3, 0.6], 2.0);
    // The radius is half the wheelbase times (0.6 + 0.3) / (0.6 - 0.3).
    assert_near(physics.pose(0).position().distance(Vec2::new(1.0, 0.495)), 0.195, 0.003);
}

#[test]
fn traction_limits_acceleration() {
    let physics = after_driving(&[robot(0.2, 0.5, 0.0)], NO_LAG, FULL_AHEAD, 2.0 * TICK);
    assert_near(physics.bodies[0].velocity.x, 0.8 * GRAVITY * 2.0 * TICK, 1e-9);
}

#[test]
fn pushing_an_obstacle_slows_a_robot_by_the_load_on_its_motors() {
    let physics =
        after_driving(&[robot(0.2, 0.5, 0.0), obstacle(0.36, 0.5)], MOTOR_LAG, FULL_AHEAD, 2.0);
    let obstacle_mass = 0.15;
    let robot_mass = 0.6;
    let friction_force = 0.4 * obstacle_mass * GRAVITY;
    assert_near(
        physics.bodies[1].velocity.x,
        0.5 - friction_force * stepped_lag() / robot_mass,
        1e-3,
    );
    assert_eq!(
        physics.contacts().collect::<Vec<_>>(),
        [Contact { body: 0, with: Touched::Body(1) }]
    );
}

#[test]
fn wheels_slip_against_an_obstacle_that_is_too_heavy() {
    let heavy = Body { mass: 2.0, ..obstacle(0.35, 0.5) };
    let physics = after_driving(&[robot(0.2, 0.5, 0.0), heavy], NO_LAG, FULL_AHEAD, 2.0);
    assert_near(physics.pose(1).x, 0.35, 1e-3);
}

#[test]
fn a_sliding_obstacle_stops_after_its_braking_distance() {
    let mut physics = Physics::new(&field(&[obstacle(0.5, 0.5)]), NO_LAG);
    physics.bodies[0].velocity = Vec2::X;
    (0..1000).for_each(|_| physics.step(0.001));
    assert_near(physics.pose(0).x, 0.5 + 1.0 / (2.0 * 0.4 * GRAVITY), 1e-3);
    assert_eq!(physics.bodies[0].velocity, Vec2::ZERO);
}

#[test]
fn an_obstacle_squeezed_against_a_wall_stops_the_robot() {
    let physics =
        after_driving(&[robot(1.5, 0.5, 0.0), obstacle(1.7, 0.5)], NO_LAG, FULL_AHEAD, 3.0);
    assert_near(physics.pose(1).x, 1.94, 1e-3);
    assert_near(physics.pose(0).x, 1.79, 1e-3);
}

#[test]
fn a_body_that_crosses_a_wall_in_one_step_is_still_stopped_by_it() {
    let puck = Body { drive: Drive::Passive { floor_friction: 0.0 }, ..obstacle(1.0, 0.5) };
    let mut physics = Physics::new(&field(&[puck]), NO_LAG);
    physics.bodies[0].velocity = Vec2::new(40.0, 0.0);
    (0..10).for_each(|_| physics.step(TICK));
    assert_near(physics.pose(0).x, 1.94, 1e-6);
}

#[test]
fn random_driving_leaves_nothing_outside_the_field_or_inside_another_body() {
    let bodies = [
        robot(0.3, 0.5, 0.0),
        robot(1.7, 0.5, 3.0),
        obstacle(0.6, 0.5),
        obstacle(1.4, 0.52),
        obstacle(1.0, 0.2),
    ];
    for seed in 0..20 {
        let mut physics = Physics::new(&field(&bodies), MOTOR_LAG * (seed % 2) as f64);
        let mut random = Random::new(seed, "driving");
        for tick in 0..2000 {
            if tick % 50 == 0 {
                (0..2).for_each(|i| {
                    physics.set_controls(i, std::array::from_fn(|_wheel| random.between(-0.4, 1.0)))
                });
            }
            physics.step(TICK);
            let collider_of = |body: usize| physics.bodies[body].collider();
            for pair in broad_phase::all_pairs(bodies.len(), physics.walls.len()) {
                let contact = narrow_phase::pair_contact(pair, collider_of, &physics.walls, 0.0);
                assert!(
                    contact.is_none_or(|contact| contact.distance > -0.002),
                    "seed {seed}, tick {tick}: {pair:?} {contact:?}"
                );
            }
        }
    }
}

/// Returns a world of twelve fast bodies, on both sides of a wall 2 mm thick that divides the
/// field. The first `robot_count` are robots, and the rest are discs of random size, mass and
/// friction.
fn crowded_world(random: &mut Random, robot_count: usize) -> Physics {
    let bodies = (0..12).map(|index| {
        let x = [0.25, 0.7, 1.3, 1.75][index % 4];
        let y = [0.2, 0.5, 0.8][index / 4];
        let shape = Shape::Circle { radius: random.between(0.03, 0.12) };
        match index < robot_count {
            true => robot(x, y, random.between(-3.0, 3.0)),
            false => {
                let drive = Drive::Passive { floor_friction: random.between(-0.3, 0.6).max(0.0) };
                Body { shape, mass: random.between(0.1, 1.0), drive, ..obstacle(x, y) }
            }
        }
    });
    let mut setup = field(&bodies.collect::<Vec<_>>());
    setup.walls.push(Wall {
        is_projected: false,
        pose: Pose::new(1.0, 0.5, 0.0),
        shape: Shape::Rectangle { length: 0.002, width: 1.0 },
    });
    let mut physics = Physics::new(&setup, random.between(-0.05, 0.2).max(0.0));
    for body in &mut physics.bodies {
        body.velocity = direction(random.between(-3.2, 3.2)) * random.between(0.0, 5.0);
        body.spin = random.between(-50.0, 50.0);
    }
    physics
}

#[test]
fn at_ten_times_the_top_speed_nothing_leaves_the_field_or_passes_through_anything() {
    for seed in 0..300 {
        let mut random = Random::new(seed, "crowd");
        let robot_count = 4;
        let mut physics = crowded_world(&mut random, robot_count);
        for tick in 0..300 {
            if tick % 60 == 0 {
                (0..robot_count).for_each(|i| {
                    physics.set_controls(i, std::array::from_fn(|_wheel| random.between(-0.4, 1.0)))
                });
            }
            let before: Vec<Vec2> = physics.bodies.iter().map(|body| body.position).collect();
            physics.step(TICK);
            for (index, body) in physics.bodies.iter().enumerate() {
                let Vec2 { x, y } = body.position;
                // The first two of each row of four start left of the thin wall, and must stay
                // there.
                let is_inside = (0.0..2.0).contains(&x) && (0.0..1.0).contains(&y);
                assert!(
                    is_inside && (x < 1.0) == (index % 4 < 2),
                    "seed {seed}, tick {tick}: body {index} is at ({x}, {y})"
                );
                // If two bodies tunnelled through each other, their centres came close on the way.
                // An overlap of 15% of their radii is allowed.
                for (other, other_before) in physics.bodies.iter().zip(&before).take(index) {
                    let offset_before = before[index] - *other_before;
                    let offset_after = body.position - other.position;
                    let nearest = (0..=10)
                        .map(|step| {
                            offset_before.lerp(offset_after, f64::from(step) / 10.0).length()
                        })
                        .fold(f64::INFINITY, f64::min);
                    assert!(
                        nearest
                            > 0.85 * (body.shape.bounding_radius() + other.shape.bounding_radius()),
                        "seed {seed}, tick {tick}"
                    );
                }
            }
        }
    }
}

#[test]
fn with_the_motors_off_no_step_gains_energy() {
    let energy = |physics: &Physics| -> f64 {
        let twice_kinetic_energy = |body: &RigidBody| {
            body.velocity.length_squared() / body.inverse_mass
                + body.spin * body.spin / body.inverse_inertia
        };
        physics.bodies.iter().map(twice_kinetic_energy).sum::<f64>() / 2.0
    };
    for seed in 0..300 {
        let robot_count = 3;
        let mut physics = crowded_world(&mut Random::new(seed, "crowd"), robot_count);
        for tick in 0..200 {
            let before = energy(&physics);
            physics.step(TICK);
            assert!(
                energy(&physics) <= before + 1e-9,
                "seed {seed}, tick {tick}: from {before} J to {}",
                energy(&physics)
            );
        }
    }
}
