//! Nothing passes through anything, at up to ten times a fish's top speed.

use std::f64::consts::PI;

use botfield_core::{
    Body, Drive, Gears, JointAngles, Pool, Pose, Random, Script, Setup, Shape, Size, Vec2, Wall,
    direction,
};

use crate::physics::{Occupancy, Physics};

const FASTEST: f64 = 3.07;
/// Metres. The thinnest part of a fish is 9.8 mm wide.
const DEEPEST: f64 = 0.004;

/// `BOTFIELD_FISH_SEEDS` asks for more.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("BOTFIELD_FISH_SEEDS").map_or(20, |count| count.parse().unwrap())
}

/// Its fish are `times` as fast as real ones, and reach their speed in a tick.
fn pool(width: f64, height: f64, times: f64, obstacles: &[Wall]) -> Setup {
    let table = |low: f64, high: f64| {
        (0..15).map(|gear| low + (high - low) * f64::from(gear) / 14.0).collect::<Vec<_>>()
    };
    let gears = Gears {
        speed: table(0.0, 0.307 * times),
        turn_rate: table(0.394 * times, -0.394 * times),
        tail_frequency: table(0.0, 2.125),
        tail_bias: table(-1.0, 1.0),
        speed_rise: table(0.1, 0.1),
        speed_fall: table(1.0, 1.0),
        turn_rise: table(0.1, 0.1),
        turn_fall: table(1.0, 1.0),
    };
    let size = Size { width, height };
    let walls = [&size.walls(&[])[..], obstacles].concat();
    Setup { tick: 0.1, size, walls, pool: Some(Pool { gears, own_walls: 4 }), ..Setup::default() }
}

fn fish(start: Pose) -> Body {
    Body::new(
        Shape::Rectangle { length: 0.16, width: 0.045 },
        0.8,
        Drive::Swimming { reach: crate::swimmer_body::REACH },
        start,
    )
}

fn ball(start: Pose) -> Body {
    Body::new(Shape::Circle { radius: 0.058 }, 0.49, Drive::Afloat, start)
}

fn bar(start: Pose, [length, width]: [f64; 2], velocity: Vec2, spin: f64, period: u32) -> Body {
    let script = Script { velocity: velocity.to_array(), spin, period, group: 0 };
    Body::new(Shape::Rectangle { length, width }, 1.0, Drive::Scripted(script), start)
}

/// Drives the fish at random and hurls the balls, and checks after every slice that nothing lies in
/// anything. Returns how many ticks had a contact.
fn stir(setup: &Setup, times: f64, random: &mut Random, mut check: impl FnMut(&Physics)) -> usize {
    let (mut physics, count) = (Physics::new(setup, 0.0), setup.bodies.len());
    let ticks = (0..150).map(|_| {
        for body in 0..count {
            match setup.bodies[body].drive {
                Drive::Swimming { .. } if random.chance(0.2) => {
                    physics.control(body, [random.between(0.3, 1.3), random.between(-1.2, 1.2)])
                }
                Drive::Afloat if random.chance(0.2) => {
                    let velocity = direction(random.between(-PI, PI)) * FASTEST * times / 10.0;
                    physics.launch(body, physics.pose(body), (velocity, 0.0));
                }
                Drive::Scripted(_) => physics.control(body, [1.0, 0.0]),
                _ => {}
            }
        }
        physics.bodies.iter_mut().for_each(|body| body.begin_step(0.1));
        physics.sweep_and(0.1, |physics| {
            let tails: Vec<JointAngles> = physics.tails().collect();
            let standing =
                Occupancy { setup, pose_of: |body| Some(physics.pose(body)), tails: &tails };
            for body in (0..count).filter(|body| physics.bodies[*body].inverse_mass > 0.0) {
                let deepest = standing.deepest(
                    body,
                    physics.pose(body),
                    tails.get(body).copied().unwrap_or_default(),
                );
                assert!(
                    deepest.is_none_or(|(_, metres)| metres < DEEPEST),
                    "seed {}: {body} lies in {deepest:?}",
                    setup.seed
                );
            }
            check(physics);
        });
        physics.contacts().count()
    });
    ticks.filter(|contacts| *contacts > 0).count()
}

#[test]
fn a_crowd_stays_apart_and_on_its_sides_of_a_thin_wall() {
    for seed in seeds() {
        let (mut random, times) =
            (Random::new(seed, "crowd"), [10.0, 10.0, 3.0, 1.0][seed as usize % 4]);
        let post = Wall {
            shape: Shape::Circle { radius: 0.01 },
            ..Wall::boxed(Vec2::new(1.6, 0.5), Vec2::ZERO)
        };
        let mut setup = Setup {
            seed,
            ..pool(
                2.0,
                1.0,
                times,
                &[Wall::boxed(Vec2::new(1.0, 0.5), Vec2::new(0.005, 1.0)), post],
            )
        };
        setup.bodies.push(bar(
            Pose::new(0.3, 0.5, 0.0),
            [0.4, 0.01],
            Vec2::new(0.05, 0.02) * times,
            0.3 * times,
            (80.0 / times) as u32,
        ));
        while setup.bodies.len() < 13 {
            let (last, pose) = (
                setup.bodies.len(),
                Pose::new(
                    random.between(0.0, 2.0),
                    random.between(0.0, 1.0),
                    random.between(-PI, PI),
                ),
            );
            setup.bodies.push(if last <= 6 { fish(pose) } else { ball(pose) });
            if !(Occupancy {
                setup: &setup,
                pose_of: |body: usize| Some(setup.bodies[body].start),
                tails: &[],
            })
            .has_room(last, pose)
            {
                setup.bodies.pop();
            }
        }
        let busy = stir(&setup, times, &mut random, |physics| {
            for (index, body) in setup.bodies.iter().enumerate().skip(1) {
                let Pose { x, y, .. } = physics.pose(index);
                assert!(
                    (x < 1.0) == (body.start.x < 1.0)
                        && (0.0..2.0).contains(&x)
                        && (0.0..1.0).contains(&y),
                    "seed {seed}"
                );
            }
        });
        assert!(busy > 100);
    }
}

#[test]
fn in_a_canal_none_overtakes_another_though_a_moving_obstacle_squeezes_them() {
    for seed in seeds() {
        let (mut random, times) =
            (Random::new(seed, "canal"), [10.0, 10.0, 3.0, 0.3][seed as usize % 4]);
        let mut setup = Setup { seed, ..pool(2.0, random.between(0.125, 0.16), times, &[]) };
        let at = |x: f64, angle: f64| Pose::new(x, setup.size.height / 2.0, angle);
        // It would go right through the end of the canal, with its face square or aslant.
        let slant = if seed % 3 == 0 { 0.0 } else { random.between(-0.8, 0.8) };
        let ram = bar(
            at(0.2, slant),
            [0.005, 0.4],
            Vec2::X * FASTEST * times / 10.0,
            0.0,
            (70.0 / times) as u32,
        );
        setup.bodies = vec![
            ram,
            ball(at(0.4, 0.0)),
            ball(at(0.55, 0.0)),
            fish(at(1.0, 0.0)),
            ball(at(1.3, 0.0)),
            ball(at(1.8, 0.0)),
        ];
        setup.bodies.truncate(2 + seed as usize % 5);
        let mut least_room = f64::INFINITY;
        stir(&setup, times, &mut random, |physics| {
            let places: Vec<f64> =
                (0..setup.bodies.len()).map(|body| physics.pose(body).x).chain([2.0]).collect();
            assert!(places.is_sorted(), "seed {seed}: {places:?}");
            least_room = least_room.min(2.0 - places[0]);
        });
        let row: f64 =
            setup.bodies[1..].iter().map(|body| if body.is_driven() { 0.454 } else { 0.116 }).sum();
        assert!(
            times < 1.0 || least_room < row + 0.08,
            "seed {seed}: {least_room} m is no squeeze for {row}"
        );
    }
}
