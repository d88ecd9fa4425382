//! Reckless robots on a table with no walls, while links, the camera and the host fail.
//! `./dev faults` runs a thousand seeds.

use botfield_arena::Arena;
use botfield_core::{Clock, Match, Pose, Random, Status};
use botfield_games::duel::{Action, Duel, UnitAction};

use super::bare::{Air, Build, duel, filmed_duel, runs, wait_for};
use super::camera::Sight;
use crate::InjectedFault;

const TABLE: &str = "field: { open_edges: [left, right, bottom, top] }\ngun: { damage: 0 }";
/// Seconds from a fault that blinds the arena or cuts a robot off until no motor has power.
const MOST_TO_STOP: f64 = 0.6;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fault {
    Loss,
    Bursts,
    Delay,
    Reordering,
    Duplicates,
    Corruption,
    AllOfThose,
    Reboot,
    Unplugged,
    SilentCamera,
    FrozenCamera,
    LoopingCamera,
    StalledHost,
    DeadHost,
}

impl Fault {
    #[rustfmt::skip]
    const ALL: [Self; 14] = [
        Self::Loss, Self::Bursts, Self::Delay, Self::Reordering, Self::Duplicates, Self::Corruption, Self::AllOfThose,
        Self::Reboot, Self::Unplugged, Self::SilentCamera, Self::FrozenCamera, Self::LoopingCamera, Self::StalledHost, Self::DeadHost,
    ];

    /// Whether play can't go on under it. Under the others some commands still get through.
    fn is_total(self) -> bool {
        Self::ALL[7..].contains(&self)
    }

    fn air(self, random: &mut Random) -> Air {
        let bursts =
            (self == Self::Bursts).then(|| [random.between(0.05, 0.6), random.between(0.1, 0.8)]);
        let mut up_to = |fault: Self, most: f64| match self {
            Self::AllOfThose => random.between(0.0, most / 3.0),
            _ if self == fault => random.between(0.05, 1.1).min(1.0).powi(2) * most,
            _ => 0.0,
        };
        Air {
            loss: up_to(Self::Loss, 0.5)
                + f64::from(matches!(self, Self::Reboot | Self::Unplugged)),
            bursts,
            delay: up_to(Self::Delay, 0.6),
            jitter: up_to(Self::Reordering, 0.4),
            duplicates: up_to(Self::Duplicates, 1.0),
            corruption: up_to(Self::Corruption, 0.5),
        }
    }
}

/// Full speed in one way after another: mostly straight, and else in a curve or at the other robot.
struct Reckless {
    random: Random,
    controls: [Option<[f64; 2]>; 2],
}

impl Reckless {
    fn play(&mut self, host: &mut Match<Duel, Arena>, seconds: f64) {
        for _ in 0..(seconds * 50.0) as u32 {
            let actions = [0, 1].map(|robot| {
                if self.random.chance(0.02) {
                    let (sign, other) = (
                        if self.random.chance(0.5) { 1.0 } else { -1.0 },
                        self.random.between(-1.0, 1.0),
                    );
                    self.controls[robot] = [
                        Some([sign; 2]),
                        Some([sign; 2]),
                        Some([sign, other]),
                        Some([other, sign]),
                        None,
                    ][self.random.bits() as usize % 5];
                }
                let bodies = &host.sensed().bodies;
                let turn = bodies[robot]
                    .pose
                    .turn_toward(bodies[1 - robot].pose.position())
                    .clamp(-1.0, 1.0);
                Action {
                    units: vec![UnitAction::drive(
                        robot as _,
                        self.controls[robot].unwrap_or([1.0 - turn, 1.0 + turn]),
                    )],
                }
            });
            host.step(&actions).unwrap();
        }
    }
}

struct Figures {
    /// The most seconds that a robot was driven after its newest command was sent.
    unbidden: f64,
    /// Seconds from a total fault until the last motor lost its power.
    to_stop: f64,
    overhang: f64,
    has_paused: bool,
}

/// The fault lasts for some seconds between these two.
fn run(build: Build, seed: u64, [shortest, longest]: [f64; 2]) -> Figures {
    let (fault, mut random) =
        (Fault::ALL[seed as usize % Fault::ALL.len()], Random::new(seed, "run"));
    let (game, mut world) = build(TABLE, seed);
    let (mut host, mut drivers) = (
        world.host(game, seed),
        Reckless { random: Random::new(seed, "drivers"), controls: [Some([1.0; 2]); 2] },
    );
    assert_eq!(wait_for(&mut host, 4.0, |status| *status == Status::Ready), Status::Ready);
    drivers.play(&mut host, random.between(0.3, longest * 2.0 / 3.0));

    let (robot, mut seconds, ticks) =
        (random.bits() as usize % 2, random.between(shortest, longest), host.ticks());
    let began = world.now();
    {
        let mut world = world.0.borrow_mut();
        let air = fault.air(&mut random);
        world.air[robot] = air;
        world.air[1 - robot] = if random.chance(0.5) { air } else { Air::default() };
        match fault {
            Fault::Reboot => (_, seconds) = (world.reboot(robot), seconds.min(2.0) - 0.18),
            Fault::SilentCamera => world.camera.sight = Sight::Silent,
            Fault::FrozenCamera => world.camera.sight = Sight::Frozen,
            Fault::LoopingCamera => world.camera.sight = Sight::Looping,
            _ => {}
        }
    }
    let is_host_away = matches!(fault, Fault::StalledHost | Fault::DeadHost);
    if is_host_away {
        world.wait_until(world.now() + seconds)
    } else {
        drivers.play(&mut host, seconds)
    }
    let driven_at = world.0.borrow().driven_at.iter().copied().fold(began, f64::max);
    let to_stop = if fault.is_total() { driven_at - began } else { 0.0 };
    assert!(to_stop <= MOST_TO_STOP, "seed {seed}, {fault:?}: it stopped after {to_stop} s");
    let mut has_paused = !is_host_away && host.ticks() - ticks < (seconds * 50.0) as u64;
    {
        let mut world = world.0.borrow_mut();
        (world.air, world.camera.sight) = (vec![Air::default(); 2], Sight::Clear);
    }
    if fault == Fault::DeadHost {
        // Obstacles that bar a robot's way take a hand, so the next match has none.
        host = world.host(duel(&format!("{TABLE}\nobstacles: {{ count: 0 }}"), seed).0, seed);
        let world = world.0.borrow();
        (2..world.setup.bodies.len()).for_each(|body| {
            world.floor.lock().place(body, Pose::new(3.0 + body as f64, 3.0, 0.0))
        });
    }
    // A pause may begin just after its fault has ended.
    drivers.play(&mut host, 1.0);
    has_paused |= host.sensed().status != Status::Ready;
    let patience = if fault == Fault::DeadHost { 60.0 } else { 4.0 };
    let status = wait_for(&mut host, patience, |status| *status == Status::Ready);
    let ticks = host.ticks();
    drivers.play(&mut host, 1.0);
    assert_eq!((status, host.ticks() - ticks), (Status::Ready, 50), "seed {seed}, {fault:?}");

    let world = world.0.borrow();
    let (unbidden, overhang) = (world.longest_unbidden, world.worst_overhang);
    assert!(unbidden <= 0.3 + 1e-9, "seed {seed}, {fault:?}: driven for {unbidden} s");
    // Beyond this a wheel may be over the edge.
    assert!(overhang < 0.09 - 0.13 / 2.0, "seed {seed}, {fault:?}: {overhang} m over the edge");
    Figures { unbidden, to_stop, overhang, has_paused }
}

#[test]
fn robots_that_creep_toward_an_edge_under_a_frozen_camera_are_stopped() {
    let (game, world) = duel(TABLE, 1);
    let mut host = world.host(game, 1);
    assert_eq!(wait_for(&mut host, 4.0, |status| *status == Status::Ready), Status::Ready);
    world.0.borrow_mut().camera.sight = Sight::Frozen;
    let creep = [0, 1].map(|robot| Action { units: vec![UnitAction::drive(robot, [-0.05; 2])] });
    (0..50).for_each(|_| host.step(&creep).unwrap());
    assert!(matches!(host.sensed().status, Status::Paused(_)));
}

#[test]
fn a_robot_with_a_weak_motor_that_turns_slowly_at_an_edge_stays_on_the_table() {
    let at_the_edge = "obstacles: { count: 0 }\nstarts: { units: [{ x: 0.5, y: 0.8, angle: 0.6 }, { x: 1.5, y: 0.5 }] }";
    for seed in 0..12 {
        let (game, world) = duel(&format!("{TABLE}\n{at_the_edge}"), seed);
        let mut host = world.host(game, seed);
        assert_eq!(wait_for(&mut host, 4.0, |status| *status == Status::Ready), Status::Ready);
        world.0.borrow().floor.lock().robots[0].chassis.set_top_speeds([0.4, 0.6]);
        let curve = [0.8 - 0.04 * (seed % 4) as f64, 1.0];
        for tick in 0..500 {
            let units = vec![UnitAction::drive(0, if tick < 100 { [1.0; 2] } else { curve })];
            host.step(&[Action { units }, Action::default()]).unwrap();
        }
        let overhang = world.0.borrow().worst_overhang;
        assert!((-0.005..0.015).contains(&overhang), "seed {seed}: {overhang} m over the edge");
    }
}

fn sum_up(results: &[Figures]) {
    let worst = |figure: fn(&Figures) -> f64| {
        results.iter().map(figure).fold(f64::NEG_INFINITY, f64::max) * 1000.0
    };
    let (unbidden, to_stop) = (worst(|run| run.unbidden), worst(|run| run.to_stop));
    let (runs, pauses) = (results.len(), results.iter().filter(|run| run.has_paused).count());
    let overhang = worst(|run| run.overhang);
    println!(
        "{runs} runs, {pauses} with a pause. Driven at most {unbidden:.0} ms after a command was sent, \
         and {to_stop:.0} ms after a total fault; a rim at most {overhang:.1} mm over an edge"
    );
    assert!(
        unbidden > 250.0 && to_stop > 350.0 && overhang > -10.0 && pauses * 3 > runs,
        "the runs are too tame to show anything"
    );
}

#[test]
fn under_any_fault_robots_stop_in_time_stay_on_the_table_and_play_on_afterward() {
    let seeds = 0..runs("BOTFIELD_FAULT_RUNS", 70);
    sum_up(&Vec::from_iter(seeds.map(|seed| run(duel, seed, [0.2, 6.0]))));
}

#[test]
fn under_any_fault_the_same_holds_through_pixels() {
    let seeds = 0..runs("BOTFIELD_FILMED_FAULT_RUNS", Fault::ALL.len() as u64);
    sum_up(&Vec::from_iter(seeds.map(|seed| run(filmed_duel, seed, [1.2, 1.8]))));
}

#[test]
fn each_fault_that_the_rig_injects_stops_the_robots_in_time_through_pixels() {
    let settings = "field: { width: 1, height: 0.7 }\nobstacles: { count: 0 }\ngun: { damage: 0 }";
    let (game, mut world) = filmed_duel(settings, 1);
    let floor = world.0.borrow().floor.clone();
    (floor.lock().mishaps.are_on, floor.lock().mishaps.robots) = (true, 2);
    let mut host = world.host(game, 1);
    let mut drivers = Reckless { random: Random::new(1, "drivers"), controls: [None; 2] };
    assert_eq!(wait_for(&mut host, 4.0, |status| *status == Status::Ready), Status::Ready);
    for (began, mishap, cause) in [
        (10.0, InjectedFault::PowerCut(0), Some("doesn't answer")),
        (30.0, InjectedFault::SilentCamera, Some("no picture comes")),
        (50.0, InjectedFault::BadLink(0), None),
        (70.0, InjectedFault::FrozenCamera, Some("its picture is frozen")),
    ] {
        // The time between the faults is skipped, since rendering it would only slow the test.
        world.wait_until(began - 5.5);
        assert_eq!(wait_for(&mut host, 5.0, |status| *status == Status::Ready), Status::Ready);
        drivers.play(&mut host, began + 1.5 - world.now());
        assert_eq!(floor.lock().mishaps.at(began + 1.5), Some(mishap));
        let to_stop = world.0.borrow().driven_at.iter().copied().fold(0.0, f64::max) - began;
        let status = format!("{:?}", host.sensed().status);
        println!("{mishap:?}: driven for {to_stop:.2} s, {status}");
        match cause {
            Some(cause) => {
                assert!((0.3..MOST_TO_STOP).contains(&to_stop) && status.contains(cause))
            }
            None => assert_eq!(status, "Ready"),
        }
    }
    assert!(world.0.borrow().longest_unbidden <= 0.3);
}
