//! Tests that nothing in water tunnels through anything, at up to ten times a swimmer's top speed.
//!
//! A swimmer is a robot fish, and its gears are its 15 fixed levels of speed and of turn. A
//! scripted obstacle moves back and forth on a fixed path.

use std::f64::consts::PI;

use botfield_core::{
    Body, Drive, Gears, JointAngles, Pool, Pose, Random, Script, Setup, Shape, Size, Vec2, Wall,
    direction,
};

use crate::physics::{Occupancy, Physics};

/// Ten times a real swimmer's top speed, in metres a second.
const TENFOLD_TOP_SPEED: f64 = 3.07;
/// The deepest penetration allowed, in metres. The thinnest part of a swimmer is 9.8 mm wide.
const MAX_PENETRATION: f64 = 0.004;
/// A swimmer's length from its nose to the end of its tail, in metres.
const SWIMMER_LENGTH: f64 = 0.454;
/// A ball's diameter, in metres.
const BALL_DIAMETER: f64 = 0.116;
/// The length of a tick, in seconds.
const TICK: f64 = 0.1;
/// The number of ticks in each run.
const TICKS_PER_RUN: usize = 150;
/// The chance in each tick that a swimmer gets new controls, or that a ball is thrown.
const CHANGE_PROBABILITY: f64 = 0.2;
/// A real swimmer's top speed, in metres a second.
const TOP_SPEED: f64 = 0.307;
/// A real swimmer's highest rate of turn, in radians a second.
const TOP_TURN_RATE: f64 = 0.394;
/// A ball's mass, in kilograms.
const BALL_MASS: f64 = 0.49;

/// Returns the seeds to test. There are 20, unless `BOTFIELD_FISH_SEEDS` gives another count.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("BOTFIELD_FISH_SEEDS").map_or(20, |count| count.parse().unwrap())
}

/// Returns a pool with no bodies. Its gears are `speed_factor` times as fast as real ones, and
/// reach their speed in one tick.
fn pool(width: f64, height: f64, speed_factor: f64, obstacles: &[Wall]) -> Setup {
    let linear_table = |low: f64, high: f64| {
        (0..15).map(|gear| low + (high - low) * f64::from(gear) / 14.0).collect::<Vec<_>>()
    };
    let gears = Gears {
        speed: linear_table(0.0, TOP_SPEED * speed_factor),
        turn_rate: linear_table(TOP_TURN_RATE * speed_factor, -TOP_TURN_RATE * speed_factor),
        tail_frequency: linear_table(0.0, 2.125),
        tail_bias: linear_table(-1.0, 1.0),
        speed_rise: linear_table(0.1, 0.1),
        speed_fall: linear_table(1.0, 1.0),
        turn_rise: linear_table(0.1, 0.1),
        turn_fall: linear_table(1.0, 1.0),
    };
    let size = Size { width, height };
    let walls = [&size.walls(&[])[..], obstacles].concat();
    Setup {
        tick: TICK,
        size,
        walls,
        pool: Some(Pool { gears, side_wall_count: 4 }),
        ..Setup::default()
    }
}

fn swimmer(start: Pose) -> Body {
    Body::new(
        Shape::Rectangle { length: 0.16, width: 0.045 },
        crate::swimmer_body::MASS,
        Drive::Swimming { reach: crate::swimmer_body::BOUNDING_RADIUS },
        start,
    )
}

fn ball(start: Pose) -> Body {
    Body::new(Shape::Circle { radius: BALL_DIAMETER / 2.0 }, BALL_MASS, Drive::Afloat, start)
}

/// Returns a scripted rectangular obstacle, which reverses every `period` ticks.
fn scripted_bar(
    start: Pose,
    [length, width]: [f64; 2],
    velocity: Vec2,
    spin: f64,
    period: u32,
) -> Body {
    let script = Script { velocity: velocity.to_array(), spin, period, group: 0 };
    Body::new(Shape::Rectangle { length, width }, 1.0, Drive::Scripted(script), start)
}

/// Drives the swimmers and throws the balls at random. After every substep it asserts that nothing
/// penetrates too deeply, and calls `check`. Returns the number of ticks that had a contact.
fn run_random_motion(
    setup: &Setup,
    speed_factor: f64,
    random: &mut Random,
    mut check: impl FnMut(&Physics),
) -> usize {
    let motor_lag = 0.0;
    let mut physics = Physics::new(setup, motor_lag);
    let body_count = setup.bodies.len();
    let contact_counts = (0..TICKS_PER_RUN).map(|_| {
        for body in 0..body_count {
            match setup.bodies[body].drive {
                Drive::Swimming { .. } if random.chance(CHANGE_PROBABILITY) => physics
                    .set_controls(body, [random.between(0.3, 1.3), random.between(-1.2, 1.2)]),
                Drive::Afloat if random.chance(CHANGE_PROBABILITY) => {
                    let velocity =
                        direction(random.between(-PI, PI)) * TENFOLD_TOP_SPEED * speed_factor
                            / 10.0;
                    physics.place_with_velocity(body, physics.pose(body), (velocity, 0.0));
                }
                // A positive first control keeps a script running.
                Drive::Scripted(_) => physics.set_controls(body, [1.0, 0.0]),
                _ => {}
            }
        }
        physics.bodies.iter_mut().for_each(|body| body.begin_step(TICK));
        physics.run_substeps(TICK, |physics| {
            let tails: Vec<JointAngles> = physics.joint_angles().collect();
            let occupancy =
                Occupancy { setup, pose_of: |body| Some(physics.pose(body)), joint_angles: &tails };
            // Scripted obstacles, whose inverse mass is 0, may pass through walls.
            for body in (0..body_count).filter(|body| physics.bodies[*body].inverse_mass > 0.0) {
                let deepest = occupancy.deepest_penetration(
                    body,
                    physics.pose(body),
                    tails.get(body).copied().unwrap_or_default(),
                );
                assert!(
                    deepest.is_none_or(|(_, depth)| depth < MAX_PENETRATION),
                    "seed {}: {body} penetrates {deepest:?}",
                    setup.seed
                );
            }
            check(physics);
        });
        physics.contacts().count()
    });
    contact_counts.filter(|contacts| *contacts > 0).count()
}

#[test]
fn crowded_bodies_tunnel_through_neither_each_other_nor_a_thin_wall() {
    for seed in seeds() {
        let mut random = Random::new(seed, "crowd");
        let speed_factor = [10.0, 10.0, 3.0, 1.0][seed as usize % 4];
        let post = Wall {
            shape: Shape::Circle { radius: 0.01 },
            ..Wall::boxed(Vec2::new(1.6, 0.5), Vec2::ZERO)
        };
        let thin_wall = Wall::boxed(Vec2::new(1.0, 0.5), Vec2::new(0.005, 1.0));
        let mut setup = Setup { seed, ..pool(2.0, 1.0, speed_factor, &[thin_wall, post]) };
        // The bar slides and turns. The faster it is, the sooner it reverses.
        setup.bodies.push(scripted_bar(
            Pose::new(0.3, 0.5, 0.0),
            [0.4, 0.01],
            Vec2::new(0.05, 0.02) * speed_factor,
            0.3 * speed_factor,
            (80.0 / speed_factor) as u32,
        ));
        // Six swimmers and then six balls are added, each at a random free pose.
        while setup.bodies.len() < 13 {
            let index = setup.bodies.len();
            let pose = Pose::new(
                random.between(0.0, 2.0),
                random.between(0.0, 1.0),
                random.between(-PI, PI),
            );
            setup.bodies.push(if index <= 6 { swimmer(pose) } else { ball(pose) });
            let pose_of = |body: usize| Some(setup.bodies[body].start);
            let occupancy = Occupancy { setup: &setup, pose_of, joint_angles: &[] };
            if !occupancy.can_place(index, pose) {
                setup.bodies.pop();
            }
        }
        let ticks_with_contact = run_random_motion(&setup, speed_factor, &mut random, |physics| {
            for (index, body) in setup.bodies.iter().enumerate().skip(1) {
                // Each body must stay in the pool, and on its side of the thin wall at x = 1.
                let Pose { x, y, .. } = physics.pose(index);
                assert!(
                    (x < 1.0) == (body.start.x < 1.0)
                        && (0.0..2.0).contains(&x)
                        && (0.0..1.0).contains(&y),
                    "seed {seed}"
                );
            }
        });
        assert!(ticks_with_contact > 100);
    }
}

#[test]
fn bodies_in_a_narrow_canal_keep_their_order_when_a_piston_squeezes_them() {
    for seed in seeds() {
        let mut random = Random::new(seed, "canal");
        let speed_factor = [10.0, 10.0, 3.0, 0.3][seed as usize % 4];
        let mut setup = Setup { seed, ..pool(2.0, random.between(0.125, 0.16), speed_factor, &[]) };
        let at = |x: f64, angle: f64| Pose::new(x, setup.size.height / 2.0, angle);
        // The piston's script would take it through the end of the canal. Its face is square to the
        // canal for every third seed, and slanted otherwise.
        let slant = if seed % 3 == 0 { 0.0 } else { random.between(-0.8, 0.8) };
        let piston = scripted_bar(
            at(0.2, slant),
            [0.005, 0.4],
            Vec2::X * TENFOLD_TOP_SPEED * speed_factor / 10.0,
            0.0,
            (70.0 / speed_factor) as u32,
        );
        setup.bodies = vec![
            piston,
            ball(at(0.4, 0.0)),
            ball(at(0.55, 0.0)),
            swimmer(at(1.0, 0.0)),
            ball(at(1.3, 0.0)),
            ball(at(1.8, 0.0)),
        ];
        // The piston is followed by one to five of the other bodies.
        setup.bodies.truncate(2 + seed as usize % 5);
        let mut min_free_length = f64::INFINITY;
        run_random_motion(&setup, speed_factor, &mut random, |physics| {
            let x_positions: Vec<f64> =
                (0..setup.bodies.len()).map(|body| physics.pose(body).x).chain([2.0]).collect();
            assert!(x_positions.is_sorted(), "seed {seed}: {x_positions:?}");
            min_free_length = min_free_length.min(2.0 - x_positions[0]);
        });
        // The piston must have pushed the bodies into a tight row, or the test proved nothing.
        let slack = 0.08;
        let row_length: f64 = setup.bodies[1..]
            .iter()
            .map(|body| if body.is_driven() { SWIMMER_LENGTH } else { BALL_DIAMETER })
            .sum();
        assert!(
            speed_factor < 1.0 || min_free_length < row_length + slack,
            "seed {seed}: {min_free_length} m is no squeeze for {row_length}"
        );
    }
}
