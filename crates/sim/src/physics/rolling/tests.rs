//! Tests a ball against closed forms, and for what must hold however robots treat it.

use botfield_core::samples::{BALL_RADIUS, TICK, assert_near, ball, field, obstacle, robot};
use botfield_core::{Body, Drive, Pose, Random, Rolling, Setup, Shape, Vec2, Wall, direction};

use super::Physics;

const MOTOR_LAG: f64 = 0.08;

fn with_rolling(body: Body, rolling_resistance: f64, restitution: f64) -> Body {
    Body { drive: Drive::Rolling(Rolling { rolling_resistance, restitution }), ..body }
}

/// Returns a world in which the first body has this velocity.
fn launched(setup: &Setup, velocity: Vec2) -> Physics {
    let mut physics = Physics::new(setup, MOTOR_LAG);
    physics.place_with_velocity(0, setup.bodies[0].start, (velocity, 0.0));
    physics
}

fn run(physics: &mut Physics, seconds: f64) {
    (0..(seconds / TICK).round() as u32).for_each(|_| physics.step(TICK));
}

fn speed(physics: &Physics, body: usize) -> f64 {
    physics.velocity(body).0.length()
}

#[test]
fn a_ball_rolls_its_speed_squared_over_twice_its_deceleration() {
    let mut physics = launched(&field(&[ball(0.2, 0.5)]), Vec2::new(0.8, 0.0));
    run(&mut physics, 4.0);
    assert_near(physics.pose(0).x, 0.2 + 0.8 * 0.8 / (2.0 * 0.03 * 9.81), 1e-4);
    assert_eq!(speed(&physics, 0), 0.0);
}

#[test]
fn a_bounce_off_a_wall_scales_the_normal_speed_and_comes_on_time() {
    for start in [1.7, 1.705, 1.713] {
        let setup = field(&[with_rolling(ball(start, 0.2), 0.0, 0.6)]);
        let mut physics = launched(&setup, Vec2::new(1.0, 0.5));
        run(&mut physics, 1.0);
        let impact_time = 2.0 - BALL_RADIUS - start;
        assert_near(physics.pose(0).x, 2.0 - BALL_RADIUS - 0.6 * (1.0 - impact_time), 0.002);
        assert_near(physics.pose(0).y, 0.7, 1e-9);
        assert!(physics.velocity(0).0.distance(Vec2::new(-0.6, 0.5)) < 1e-9);
    }
}

#[test]
fn a_glancing_blow_shares_momentum_along_the_line_of_centres() {
    let [first, second] = [ball(0.5, 0.5), ball(0.7, 0.5 + BALL_RADIUS)];
    let setup = field(&[with_rolling(first, 0.0, 0.8), with_rolling(second, 0.0, 0.8)]);
    let mut physics = launched(&setup, Vec2::X);
    run(&mut physics, 0.3);
    let line = direction(30_f64.to_radians());
    let given = line * line.x * (1.0 + 0.8) / 2.0;
    assert!(physics.velocity(1).0.distance(given) < 0.015, "{:?}", physics.velocity(1));
    assert!((physics.velocity(0).0 + physics.velocity(1).0).distance(Vec2::X) < 1e-9);
}

#[test]
fn a_ball_passes_close_by_a_robot_and_through_a_projected_wall() {
    let mut setup = field(&[ball(0.5, 0.5), robot(0.8, 0.5 + 0.09 + BALL_RADIUS + 0.0005, 0.0)]);
    let wall = Wall::boxed(Vec2::new(1.0, 0.5), Vec2::new(0.02, 0.5));
    setup.walls.push(Wall { is_projected: true, ..wall });
    let mut physics = launched(&setup, Vec2::new(2.0, 0.0));
    run(&mut physics, 0.4);
    assert!(physics.pose(0).x > 1.2 && physics.pose(0).y == 0.5, "{:?}", physics.pose(0));
}

#[test]
fn no_speed_takes_a_ball_through_a_thin_wall() {
    let mut setup = field(&[ball(0.5, 0.5)]);
    setup.walls.push(Wall::boxed(Vec2::new(1.0, 0.5), Vec2::new(0.002, 1.0)));
    let mut physics = launched(&setup, Vec2::new(200.0, 70.0));
    for _ in 0..50 {
        physics.step(TICK);
        let Pose { x, y, .. } = physics.pose(0);
        assert!((0.0..1.0).contains(&x) && (0.0..1.0).contains(&y), "({x}, {y})");
    }
}

#[test]
fn a_robot_dribbles_a_ball_that_is_dead_ahead_and_is_otherwise_unaffected() {
    let drive = |bodies: &[Body]| {
        let mut physics = Physics::new(&field(bodies), MOTOR_LAG);
        physics.set_controls(0, [0.5; 2]);
        run(&mut physics, 4.0);
        physics
    };
    let physics = drive(&[robot(0.3, 0.5, 0.0), ball(0.45, 0.5)]);
    assert_near(physics.pose(1).x - physics.pose(0).x, 0.09 + BALL_RADIUS, 0.003);
    let alone = drive(&[robot(0.3, 0.5, 0.0)]).pose(0).x;
    assert_near(physics.pose(0).x, alone, 0.01);
    assert_near(drive(&[robot(0.3, 0.5, 0.0), ball(0.45, 0.8)]).pose(0).x, alone, 1e-12);
}

#[test]
fn a_pinned_ball_stops_any_robot_or_slips_out_at_a_modest_speed() {
    for (robot_mass, ball_mass) in [(0.6, 0.046), (15.0, 0.0027)] {
        for step in 0..20 {
            let offset = 0.005 * f64::from(step);
            let pusher = Body { mass: robot_mass, ..robot(1.6, 0.5, 0.0) };
            let pinned = Body { mass: ball_mass, ..ball(2.0 - BALL_RADIUS, 0.5 + offset) };
            let mut physics = Physics::new(&field(&[pusher, pinned]), MOTOR_LAG);
            physics.set_controls(0, [1.0; 2]);
            for _ in 0..100 {
                physics.step(TICK);
                let gap = physics.pose(0).position().distance(physics.pose(1).position());
                assert!(gap > 0.09 + BALL_RADIUS - 0.001, "{robot_mass} kg, {offset}: {gap}");
                assert!(physics.pose(1).x < 2.0 - BALL_RADIUS + 0.001);
                assert!(speed(&physics, 1) < 1.6, "{offset}: {}", speed(&physics, 1));
            }
            if step == 0 {
                assert!(speed(&physics, 0) + speed(&physics, 1) < 0.005);
                assert_eq!(physics.contacts().count(), 2);
            }
        }
    }
}

#[test]
fn with_no_motors_the_energy_never_rises() {
    let mut random = Random::new(1, "test");
    for _ in 0..20 {
        let puck = Body { drive: Drive::Passive { floor_friction: 0.0 }, ..obstacle(1.9, 0.2) };
        let balls = [0.1, 0.3, 0.5].map(|y| with_rolling(ball(1.75, y), 0.0, 1.0));
        let setup = field(&[puck, balls[0], balls[1], balls[2]]);
        let mut physics = Physics::new(&setup, MOTOR_LAG);
        for (index, body) in setup.bodies.iter().enumerate() {
            let velocity = direction(random.between(-3.2, 3.2)) * random.between(0.0, 2.0);
            physics.place_with_velocity(index, body.start, (velocity, 0.0));
        }
        let energy = |physics: &Physics| -> f64 {
            let bodies = setup.bodies.iter().enumerate();
            bodies.map(|(index, body)| body.mass * speed(physics, index).powi(2) / 2.0).sum()
        };
        let initial = energy(&physics);
        for _ in 0..200 {
            physics.step(TICK);
            assert!(energy(&physics) <= initial * (1.0 + 1e-6));
        }
    }
}

#[test]
fn a_scrum_of_robots_never_crushes_the_ball_or_forces_it_out() {
    for seed in 0..12 {
        let mut random = Random::new(seed, "test");
        let mut bodies = vec![ball(1.9, 0.1)];
        bodies.extend((0..6).map(|index| robot(0.5 + 0.22 * f64::from(index), 0.4, 0.0)));
        if seed % 2 == 1 {
            let square = Shape::Rectangle { length: 0.15, width: 0.12 };
            bodies[1..].iter_mut().for_each(|robot| robot.shape = square);
        }
        // Two boxes meet at one point, so they overlap for a moment, and then shift.
        let tolerance = if seed % 2 == 1 { 0.003 } else { 0.001 };
        let setup = field(&bodies);
        let mut physics = Physics::new(&setup, MOTOR_LAG);
        for tick in 0..750 {
            let position = physics.pose(0).position();
            for (robot, body) in bodies.iter().enumerate().skip(1) {
                let gap = body.shape.offset_from(physics.pose(robot), position).length();
                assert!(gap > BALL_RADIUS - tolerance, "seed {seed}, tick {tick}: {gap}");
                let turn = physics.pose(robot).turn_toward(position) + random.noise(0.5);
                physics.set_controls(robot, [1.0 - turn, 1.0 + turn].map(|c| c.clamp(-1.0, 1.0)));
            }
            let inside = botfield_core::Edge::all_clear(setup.size, position, BALL_RADIUS - 0.001);
            assert!(inside && speed(&physics, 0) < 2.0, "seed {seed}: {}", speed(&physics, 0));
            physics.step(TICK);
        }
    }
}

#[test]
fn a_ball_that_is_placed_inside_a_robot_at_a_wall_comes_out_on_the_field() {
    let mut physics = Physics::new(&field(&[robot(1.91, 0.5, 0.0), ball(1.96, 0.51)]), MOTOR_LAG);
    run(&mut physics, 3.0);
    assert!(physics.pose(1).x < 2.0 - BALL_RADIUS + 0.001 && speed(&physics, 1) < 0.01);
    assert!(physics.pose(0).position().distance(physics.pose(1).position()) > 0.11);
}
