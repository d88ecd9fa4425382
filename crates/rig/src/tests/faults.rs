//! Fault injection: robots drive recklessly on a table with no walls while links, the camera and
//! the host fail. `./dev faults` runs a thousand seeds.
//!
//! The robots and the camera are those of the rig (the virtual hardware). The host is the arena's
//! program, and the plant is the robots' true state.

use botfield_arena::Arena;
use botfield_core::{Clock, Match, Pose, Random, Status};
use botfield_games::duel::{Action, Duel, UnitAction};

use super::faulty_camera::CameraMode;
use super::harness::{
    DuelBuilder, LinkFaults, TICKS_PER_SECOND, duel, rendered_duel, run_count, wait_for,
};
use crate::fault_injection::InjectedFault;

const TABLE: &str = "field: { open_edges: [left, right, bottom, top] }\ngun: { damage: 0 }";
/// The most seconds from a fault that blinds the arena or cuts a robot off until no motor has
/// power.
const MAX_STOP_TIME: f64 = 0.6;
/// The most seconds for which a robot may obey one command.
const COMMAND_LIFETIME: f64 = 0.3;
/// A robot's radius, in metres.
const ROBOT_RADIUS: f64 = 0.09;
/// The distance between a robot's wheels, in metres.
const WHEELBASE: f64 = 0.13;
/// The probability in each tick that a driver picks a new command.
const COMMAND_CHANGE_CHANCE: f64 = 0.02;

#[derive(Debug, Clone, Copy, PartialEq)]
enum FaultKind {
    Loss,
    Bursts,
    Delay,
    Reordering,
    Duplicates,
    Corruption,
    AllLinkFaults,
    Reboot,
    Unplugged,
    SilentCamera,
    FrozenCamera,
    LoopingCamera,
    StalledHost,
    DeadHost,
}

impl FaultKind {
    const ALL: [Self; 14] = [
        Self::Loss,
        Self::Bursts,
        Self::Delay,
        Self::Reordering,
        Self::Duplicates,
        Self::Corruption,
        Self::AllLinkFaults,
        Self::Reboot,
        Self::Unplugged,
        Self::SilentCamera,
        Self::FrozenCamera,
        Self::LoopingCamera,
        Self::StalledHost,
        Self::DeadHost,
    ];

    /// Whether play can't go on under this fault. Under the others, some commands still get
    /// through.
    fn is_total(self) -> bool {
        matches!(
            self,
            Self::Reboot
                | Self::Unplugged
                | Self::SilentCamera
                | Self::FrozenCamera
                | Self::LoopingCamera
                | Self::StalledHost
                | Self::DeadHost
        )
    }

    fn link_faults(self, random: &mut Random) -> LinkFaults {
        let bursts =
            (self == Self::Bursts).then(|| [random.between(0.05, 0.6), random.between(0.1, 0.8)]);
        // Returns a random severity of `fault` up to `limit`, or 0 if this run doesn't have it.
        // Squaring favours mild faults, and clamping at 1 makes some runs reach the limit.
        let mut severity = |fault: Self, limit: f64| match self {
            Self::AllLinkFaults => random.between(0.0, limit / 3.0),
            _ if self == fault => random.between(0.05, 1.1).min(1.0).powi(2) * limit,
            _ => 0.0,
        };
        LinkFaults {
            // A robot that is rebooting or unplugged loses every packet.
            loss: severity(Self::Loss, 0.5)
                + f64::from(matches!(self, Self::Reboot | Self::Unplugged)),
            bursts,
            delay: severity(Self::Delay, 0.6),
            jitter: severity(Self::Reordering, 0.4),
            duplicates: severity(Self::Duplicates, 1.0),
            corruption: severity(Self::Corruption, 0.5),
        }
    }
}

/// Drives both robots at full speed: mostly straight, and else in a curve or at the other robot.
struct RecklessDrivers {
    random: Random,
    /// Each robot's current command, or `None` while it chases the other.
    controls: [Option<[f64; 2]>; 2],
}

impl RecklessDrivers {
    fn play(&mut self, host: &mut Match<Duel, Arena>, seconds: f64) {
        for _ in 0..(seconds * TICKS_PER_SECOND) as u32 {
            let actions = [0, 1].map(|robot| {
                if self.random.chance(COMMAND_CHANGE_CHANCE) {
                    let sign = if self.random.chance(0.5) { 1.0 } else { -1.0 };
                    let other_power = self.random.between(-1.0, 1.0);
                    self.controls[robot] = [
                        Some([sign; 2]),
                        Some([sign; 2]),
                        Some([sign, other_power]),
                        Some([other_power, sign]),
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

/// The results of one run.
struct SafetyFigures {
    /// The most seconds that a robot was driven after its newest command was sent.
    command_age: f64,
    /// The seconds from a total fault until the last motor lost its power.
    stop_time: f64,
    /// The most metres by which a robot's rim passed an edge.
    overhang: f64,
    has_paused: bool,
}

/// Plays one match with a fault that lasts from `shortest` to `longest` seconds, and checks safety.
fn run(build: DuelBuilder, seed: u64, [shortest, longest]: [f64; 2]) -> SafetyFigures {
    let fault = FaultKind::ALL[seed as usize % FaultKind::ALL.len()];
    let mut random = Random::new(seed, "run");
    let (game, mut world) = build(TABLE, seed);
    let mut host = world.start_match(game, seed);
    let mut drivers =
        RecklessDrivers { random: Random::new(seed, "drivers"), controls: [Some([1.0; 2]); 2] };
    assert_eq!(wait_for(&mut host, 4.0, |status| *status == Status::Ready), Status::Ready);
    drivers.play(&mut host, random.between(0.3, longest * 2.0 / 3.0));

    let robot = random.bits() as usize % 2;
    let mut seconds = random.between(shortest, longest);
    let ticks = host.ticks();
    let began = world.now();
    {
        let mut world = world.state.borrow_mut();
        let link_faults = fault.link_faults(&mut random);
        world.link_faults[robot] = link_faults;
        world.link_faults[1 - robot] =
            if random.chance(0.5) { link_faults } else { LinkFaults::default() };
        match fault {
            FaultKind::Reboot => {
                world.reboot(robot);
                // A reboot silences the robot for only 0.02 to 1.82 s.
                seconds = seconds.min(2.0) - 0.18;
            }
            FaultKind::SilentCamera => world.camera.mode = CameraMode::Silent,
            FaultKind::FrozenCamera => world.camera.mode = CameraMode::Frozen,
            FaultKind::LoopingCamera => world.camera.mode = CameraMode::Looping,
            _ => {}
        }
    }
    let is_host_away = matches!(fault, FaultKind::StalledHost | FaultKind::DeadHost);
    if is_host_away {
        world.wait_until(world.now() + seconds)
    } else {
        drivers.play(&mut host, seconds)
    }
    let driven_at = world.state.borrow().driven_at.iter().copied().fold(began, f64::max);
    let stop_time = if fault.is_total() { driven_at - began } else { 0.0 };
    assert!(stop_time <= MAX_STOP_TIME, "seed {seed}, {fault:?}: it stopped after {stop_time} s");
    let mut has_paused =
        !is_host_away && host.ticks() - ticks < (seconds * TICKS_PER_SECOND) as u64;
    {
        let mut world = world.state.borrow_mut();
        world.link_faults = vec![LinkFaults::default(); 2];
        world.camera.mode = CameraMode::Working;
    }
    if fault == FaultKind::DeadHost {
        // An obstacle in a robot's way would have to be moved by hand, so the next match has none.
        host =
            world.start_match(duel(&format!("{TABLE}\nobstacles: {{ count: 0 }}"), seed).0, seed);
        let world = world.state.borrow();
        (2..world.setup.bodies.len()).for_each(|body| {
            world.plant.lock().place(body, Pose::new(3.0 + body as f64, 3.0, 0.0))
        });
    }
    // A pause may begin just after its fault has ended.
    drivers.play(&mut host, 1.0);
    has_paused |= host.sensed().status != Status::Ready;
    let timeout = if fault == FaultKind::DeadHost { 60.0 } else { 4.0 };
    let status = wait_for(&mut host, timeout, |status| *status == Status::Ready);
    let ticks = host.ticks();
    drivers.play(&mut host, 1.0);
    assert_eq!((status, host.ticks() - ticks), (Status::Ready, 50), "seed {seed}, {fault:?}");

    let world = world.state.borrow();
    let command_age = world.max_command_age;
    let overhang = world.worst_overhang;
    assert!(
        command_age <= COMMAND_LIFETIME + 1e-9,
        "seed {seed}, {fault:?}: driven for {command_age} s"
    );
    // Beyond this a wheel may be over the edge.
    assert!(
        overhang < ROBOT_RADIUS - WHEELBASE / 2.0,
        "seed {seed}, {fault:?}: {overhang} m over the edge"
    );
    SafetyFigures { command_age, stop_time, overhang, has_paused }
}

#[test]
fn robots_that_creep_toward_an_edge_under_a_frozen_camera_are_stopped() {
    let (game, world) = duel(TABLE, 1);
    let mut host = world.start_match(game, 1);
    assert_eq!(wait_for(&mut host, 4.0, |status| *status == Status::Ready), Status::Ready);
    world.state.borrow_mut().camera.mode = CameraMode::Frozen;
    let creep = [0, 1].map(|robot| Action { units: vec![UnitAction::drive(robot, [-0.05; 2])] });
    (0..50).for_each(|_| host.step(&creep).unwrap());
    assert!(matches!(host.sensed().status, Status::Paused(_)));
}

#[test]
fn a_robot_with_a_weak_motor_that_turns_slowly_at_an_edge_stays_on_the_table() {
    let at_the_edge = "obstacles: { count: 0 }\nstarts: { units: [{ x: 0.5, y: 0.8, angle: 0.6 }, { x: 1.5, y: 0.5 }] }";
    for seed in 0..12 {
        let (game, world) = duel(&format!("{TABLE}\n{at_the_edge}"), seed);
        let mut host = world.start_match(game, seed);
        assert_eq!(wait_for(&mut host, 4.0, |status| *status == Status::Ready), Status::Ready);
        world.state.borrow().plant.lock().robots[0].chassis.set_top_speeds([0.4, 0.6]);
        let curve = [0.8 - 0.04 * (seed % 4) as f64, 1.0];
        for tick in 0..500 {
            let units = vec![UnitAction::drive(0, if tick < 100 { [1.0; 2] } else { curve })];
            host.step(&[Action { units }, Action::default()]).unwrap();
        }
        let overhang = world.state.borrow().worst_overhang;
        assert!((-0.005..0.015).contains(&overhang), "seed {seed}: {overhang} m over the edge");
    }
}

/// Prints the worst figures in milliseconds and millimetres, and checks that the runs were harsh
/// enough to mean something.
fn summarise(results: &[SafetyFigures]) {
    let worst = |figure: fn(&SafetyFigures) -> f64| {
        results.iter().map(figure).fold(f64::NEG_INFINITY, f64::max) * 1000.0
    };
    let command_age = worst(|run| run.command_age);
    let stop_time = worst(|run| run.stop_time);
    let total = results.len();
    let pauses = results.iter().filter(|run| run.has_paused).count();
    let overhang = worst(|run| run.overhang);
    println!(
        "{total} runs, {pauses} with a pause. Driven at most {command_age:.0} ms after a command was sent, \
         and {stop_time:.0} ms after a total fault; a rim at most {overhang:.1} mm over an edge"
    );
    assert!(
        command_age > 250.0 && stop_time > 350.0 && overhang > -10.0 && pauses * 3 > total,
        "the runs are too tame to show anything"
    );
}

#[test]
fn under_any_fault_robots_stop_in_time_stay_on_the_table_and_play_on_afterward() {
    let seeds = 0..run_count("BOTFIELD_FAULT_RUNS", 70);
    summarise(&Vec::from_iter(seeds.map(|seed| run(duel, seed, [0.2, 6.0]))));
}

#[test]
fn under_any_fault_the_same_holds_through_pixels() {
    let seeds = 0..run_count("BOTFIELD_FILMED_FAULT_RUNS", FaultKind::ALL.len() as u64);
    summarise(&Vec::from_iter(seeds.map(|seed| run(rendered_duel, seed, [1.2, 1.8]))));
}

#[test]
fn each_fault_that_the_rig_injects_stops_the_robots_in_time_through_pixels() {
    let settings = "field: { width: 1, height: 0.7 }\nobstacles: { count: 0 }\ngun: { damage: 0 }";
    let (game, mut world) = rendered_duel(settings, 1);
    let plant = world.state.borrow().plant.clone();
    plant.lock().faults.is_enabled = true;
    plant.lock().faults.robots = 2;
    let mut host = world.start_match(game, 1);
    let mut drivers = RecklessDrivers { random: Random::new(1, "drivers"), controls: [None; 2] };
    assert_eq!(wait_for(&mut host, 4.0, |status| *status == Status::Ready), Status::Ready);
    for (began, fault, cause) in [
        (10.0, InjectedFault::PowerCut(0), Some("doesn't answer")),
        (30.0, InjectedFault::SilentCamera, Some("no picture comes")),
        (50.0, InjectedFault::BadLink(0), None),
        (70.0, InjectedFault::FrozenCamera, Some("its picture is frozen")),
    ] {
        // The time between the faults is skipped, since rendering it would only slow the test.
        world.wait_until(began - 5.5);
        assert_eq!(wait_for(&mut host, 5.0, |status| *status == Status::Ready), Status::Ready);
        drivers.play(&mut host, began + 1.5 - world.now());
        assert_eq!(plant.lock().faults.at(began + 1.5), Some(fault));
        let stop_time = world.state.borrow().driven_at.iter().copied().fold(0.0, f64::max) - began;
        let status = format!("{:?}", host.sensed().status);
        println!("{fault:?}: driven for {stop_time:.2} s, {status}");
        match cause {
            Some(cause) => {
                assert!(
                    (COMMAND_LIFETIME..MAX_STOP_TIME).contains(&stop_time)
                        && status.contains(cause)
                )
            }
            None => assert_eq!(status, "Ready"),
        }
    }
    assert!(world.state.borrow().max_command_age <= COMMAND_LIFETIME);
}
