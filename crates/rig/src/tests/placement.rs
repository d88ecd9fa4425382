//! Tests how robots get to their starts, and the countdowns, spare robots and emergency stop,
//! before a match and around its pauses.
//!
//! The hardware is virtual, and its `plant` holds the bodies' true state. A robot is named after
//! its marker's ID, and those count from 10.

use botfield_core::{Game, IEnvironment, Placement, Pose, Sensed, Setup, Status, Vec2, wrap_angle};
use botfield_firmware_core::MotorSettings;
use botfield_games::duel::{Action, CLASSIC, UnitAction};

use super::harness::{SharedWorld, duel, idle_for, wait_for};
use crate::scatter;

const NO_OBSTACLES: &str = "obstacles: { count: 0 }\nstarts: { units: [{ x: 0.3, y: 0.5 }, { x: 1.7, y: 0.5, angle: 3 }] }";

// These are in metres.
const FIELD_HEIGHT: f64 = 1.0;
const OBSTACLE_RADIUS: f64 = 0.06;
const POSITION_TOLERANCE: f64 = 0.027;
/// A robot's diameter and 2 cm to spare.
const PASSABLE_GAP: f64 = 0.2;
/// How far a placed robot's heading may be off, in radians.
const ANGLE_TOLERANCE: f64 = 0.13;

fn is_ready(status: &Status) -> bool {
    *status == Status::Ready
}

/// Returns a test for a waiting or paused status with a line that contains `words`.
fn status_contains(words: &str) -> impl Fn(&Status) -> bool {
    move |status| matches!(status, Status::Waiting(lines) | Status::Paused(lines) if lines.iter().any(|line| line.contains(words)))
}

/// Returns the notices, except the one that says that the robots' motors were never measured.
fn other_notices(sensed: &Sensed) -> Vec<&String> {
    sensed.notices.iter().filter(|line| !line.contains("plays untrimmed")).collect()
}

#[track_caller]
fn assert_at(world: &SharedWorld, body: usize, place: Pose) {
    let pose = world.state.borrow().pose(body);
    assert!(
        pose.position().distance(place.position()) < POSITION_TOLERANCE
            && wrap_angle(pose.angle - place.angle).abs() < ANGLE_TOLERANCE,
        "{pose:?} for {place:?}"
    );
}

/// Whether a chain of obstacles reaches from the bottom wall to the top, with no passable gap.
fn is_fenced(setup: &Setup) -> bool {
    let obstacles: Vec<Vec2> = setup
        .bodies
        .iter()
        .filter(|body| !body.is_driven())
        .map(|body| body.start.position())
        .collect();
    let mut fence: Vec<Vec2> = obstacles
        .iter()
        .copied()
        .filter(|obstacle| obstacle.y < OBSTACLE_RADIUS + PASSABLE_GAP)
        .collect();
    for _ in &obstacles {
        fence = obstacles
            .iter()
            .copied()
            .filter(|obstacle| {
                fence
                    .iter()
                    .any(|other| obstacle.distance(*other) < 2.0 * OBSTACLE_RADIUS + PASSABLE_GAP)
            })
            .collect();
    }
    fence.iter().any(|obstacle| FIELD_HEIGHT - obstacle.y < OBSTACLE_RADIUS + PASSABLE_GAP)
}

#[test]
fn robots_drive_to_their_starts_from_anywhere_and_touch_nothing() {
    for seed in 0..30 {
        let (game, world) = duel(if seed % 3 == 0 { "units_per_team: 2" } else { "" }, seed);
        let setup = world.state.borrow().setup.clone();
        scatter(&setup, &mut world.state.borrow().plant.lock());
        let mut host = world.start_match(game, seed);
        // The countdown lasts 3 s, and no robot is driven during it.
        idle_for(&mut host, 2.9);
        let initial_gap = world.state.borrow().min_gap;
        assert!(
            status_contains("robots drive to their places in 1")(&host.sensed().status)
                && world.state.borrow().max_command_age == 0.0
        );
        let status = wait_for(&mut host, 90.0, is_ready);
        if status_contains("has no free way")(&status) && is_fenced(&setup) {
            continue;
        }
        assert_eq!(status, Status::Ready, "seed {seed}");
        setup
            .bodies
            .iter()
            .enumerate()
            .filter(|(_, body)| body.is_driven())
            .for_each(|(index, body)| assert_at(&world, index, body.start));
        assert!(
            world.state.borrow().min_gap > initial_gap.min(0.001) - 0.002,
            "seed {seed}: {}",
            world.state.borrow().min_gap
        );
    }
}

#[test]
fn no_robot_moves_once_a_countdown_has_begun() {
    for seed in 0..40 {
        let (game, world) = duel("obstacles: { count: 0 }", seed);
        let setup = world.state.borrow().setup.clone();
        scatter(&setup, &mut world.state.borrow().plant.lock());
        let mut host = world.start_match(game, seed);
        for words in ["play begins in", "play goes on in"] {
            assert!(
                status_contains(words)(&wait_for(&mut host, 60.0, status_contains(words))),
                "seed {seed}"
            );
            let before = [0, 1].map(|body| world.state.borrow().pose(body));
            assert_eq!(
                wait_for(&mut host, 3.1, |status| !status_contains(words)(status)),
                Status::Ready
            );
            for (body, before) in before.into_iter().enumerate() {
                let after = world.state.borrow().pose(body);
                let turn = wrap_angle(after.angle - before.angle).abs();
                assert!(
                    after.position().distance(before.position()) < 0.001 && turn < 0.01,
                    "seed {seed}"
                );
            }
            // An emergency stop that is over at once leaves a robot rolling.
            let actions =
                [Action { units: vec![UnitAction::drive(0, [0.5, 1.0])] }, Action::default()];
            (0..20).for_each(|_| host.step(&actions).unwrap());
            host.environment_mut().operator_controls.emergency.press();
            host.step(&actions).unwrap();
            host.environment_mut().operator_controls.emergency.release();
        }
    }
}

#[test]
fn a_robot_that_is_moved_off_its_start_drives_back_only_after_a_countdown() {
    let (game, world) = duel(NO_OBSTACLES, 1);
    let mut host = world.start_match(game, 1);
    // The operator's hold keeps the match from starting once all is ready.
    host.environment_mut().operator_controls.pause.press();
    assert!(status_contains("all is ready")(&idle_for(&mut host, 5.0)));
    world.state.borrow().plant.lock().place(0, Pose::new(0.5, 0.5, 0.0));
    assert!(status_contains("robots drive to their places in 1")(&idle_for(&mut host, 3.0)));
    assert_eq!(world.state.borrow().driven_at, [0.0; 2]);
    assert!(status_contains("all is ready")(&idle_for(&mut host, 15.0)));
    assert_at(&world, 0, Pose::new(0.3, 0.5, 0.0));
}

#[test]
fn two_robots_on_each_others_starts_change_places_and_a_respawn_is_driven_too() {
    let (game, world) = duel(NO_OBSTACLES, 1);
    let starts = [0, 1].map(|body| world.state.borrow().setup.bodies[body].start);
    (0..2).for_each(|body| world.state.borrow().plant.lock().place(body, starts[1 - body]));
    let mut host = world.start_match(game, 1);
    assert_eq!(wait_for(&mut host, 40.0, is_ready), Status::Ready);
    (0..2).for_each(|body| assert_at(&world, body, starts[body]));
    let pose = Pose::new(0.9, 0.2, 1.57);
    host.environment_mut().place(&[Placement { body: 0, pose }]);
    assert_eq!(
        idle_for(&mut host, 0.1),
        Status::Paused(vec!["robot \"robot-10\" is driving to its place".into()])
    );
    assert_eq!(wait_for(&mut host, 15.0, is_ready), Status::Ready);
    assert_at(&world, 0, pose);
}

#[test]
fn a_miswired_robot_gives_up_within_a_hands_width_and_is_put_down_by_hand() {
    for (swapped, reversed) in
        [(true, [false; 2]), (false, [true; 2]), (false, [true, false]), (true, [true; 2])]
    {
        let (game, world) = duel(NO_OBSTACLES, 1);
        let plant = world.state.borrow().plant.clone();
        let from = Pose::new(1.0, 0.3, 2.0);
        plant.lock().robots[0].wiring =
            MotorSettings { swapped, reversed, ..MotorSettings::default() };
        plant.lock().place(0, from);
        let mut host = world.start_match(game, 1);
        let gives_up = status_contains(
            "robot \"robot-10\" can't drive to its place (`botfield robots check` finds faults in its wiring): put it at (0.30, 0.50), facing 0°",
        );
        assert!(gives_up(&wait_for(&mut host, 12.0, &gives_up)), "{swapped} {reversed:?}");
        idle_for(&mut host, 1.0);
        assert!(world.state.borrow().pose(0).position().distance(from.position()) < 0.12);
        plant.lock().place(0, Pose::new(0.35, 0.5, 0.3));
        assert_eq!(wait_for(&mut host, 3.6, is_ready), Status::Ready);
    }
}

#[test]
fn the_operator_is_told_where_an_obstacle_goes_and_when_one_is_lost() {
    let (game, world) = duel(
        "obstacles: { count: 2 }\nstarts: { obstacles: [{ x: 1, y: 0.2 }, { x: 1, y: 0.8 }] }",
        1,
    );
    let plant = world.state.borrow().plant.clone();
    plant.lock().place(2, Pose::new(1.0, 0.5, 0.0));
    plant.lock().place(3, Pose::new(1.03, 0.2, 0.0));
    let mut host = world.start_match(game, 1);
    assert_eq!(
        wait_for(&mut host, 5.0, is_ready),
        Status::Waiting(vec![
            "put an obstacle of radius 0.06 at (1.00, 0.80), as the page shows".into()
        ])
    );
    plant.lock().place(2, Pose::new(1.0, 0.8, 0.0));
    // The countdown begins once the obstacle has been seen to stand still.
    assert_eq!(wait_for(&mut host, 3.7, is_ready), Status::Ready);
    for step in 1..=20 {
        plant.lock().place(3, Pose::new(1.03 + 0.004 * f64::from(step), 0.2, 0.0));
        wait_for(&mut host, 0.02, is_ready);
    }
    world.state.borrow_mut().camera.hidden = vec![13];
    assert_eq!(idle_for(&mut host, 2.0), Status::Ready);
    assert_eq!(
        other_notices(host.sensed()),
        ["marker 13, on an obstacle, is lost from view: the obstacle keeps its last place"]
    );
    assert!((host.sensed().bodies[3].pose.x - 1.1).abs() < 0.015);
}

#[test]
fn a_low_battery_holds_the_match_until_a_spare_stands_in_and_during_play_is_only_told() {
    let mut three = CLASSIC.with_settings(3, "obstacles: { count: 0 }").unwrap();
    let world = SharedWorld::new(&three.reset(1).unwrap());
    let game = CLASSIC.with_settings(2, NO_OBSTACLES).unwrap();
    let plant = world.state.borrow().plant.clone();
    plant.lock().robots[0].chassis.open_circuit_volts = 6.9;
    world.state.borrow_mut().camera.hidden = vec![12];
    let mut host = world.start_match(game, 1);
    let low = "robot \"robot-10\" has under 7 V: change its battery, or swap the robot for a spare";
    assert_eq!(wait_for(&mut host, 5.0, is_ready), Status::Waiting(vec![low.into()]));
    world.state.borrow_mut().camera.hidden = vec![];
    plant.lock().robots[0].chassis.open_circuit_volts = 8.0;
    let idle = "robot \"robot-12\" isn't playing: take it off the field";
    assert_eq!(wait_for(&mut host, 5.0, is_ready), Status::Waiting(vec![idle.into()]));
    plant.lock().place(0, Pose::new(5.0, 5.0, 0.0));
    world.state.borrow_mut().camera.hidden = vec![10];
    assert_eq!(wait_for(&mut host, 40.0, is_ready), Status::Ready);
    assert_at(&world, 2, Pose::new(0.3, 0.5, 0.0));
    plant.lock().robots[2].chassis.open_circuit_volts = 6.9;
    assert_eq!(idle_for(&mut host, 2.0), Status::Ready);
    assert_eq!(
        other_notices(host.sensed()),
        [
            "robot \"robot-12\" stands in for robot \"robot-10\"",
            "robot \"robot-12\" has under 7 V: change its battery"
        ]
    );
}

#[test]
fn the_emergency_stop_acts_in_the_same_tick_holds_and_is_followed_by_a_countdown() {
    let (game, world) = duel(NO_OBSTACLES, 1);
    let mut host = world.start_match(game, 1);
    let emergency = host.environment_mut().operator_controls.emergency.clone();
    let plant = world.state.borrow().plant.clone();
    // Returns the right motor's power in thousandths, the ticks played and the status.
    let mut drive = |ticks: u32| {
        let actions = [Action { units: vec![UnitAction::drive(0, [0.3, 0.5])] }, Action::default()];
        (0..ticks).for_each(|_| host.step(&actions).unwrap());
        (plant.lock().robots[0].outputs.right, host.ticks(), host.sensed().status.clone())
    };
    let (power, ..) = drive(170);
    assert_eq!(power, 500);
    emergency.press();
    let (power, ticks, _) = drive(2);
    let (.., status) = drive(500);
    assert!(power == 0 && status_contains("emergency stop")(&status));
    emergency.release();
    assert_eq!(
        drive(140),
        (0, ticks, Status::Paused(vec!["stand clear: play goes on in 1".into()]))
    );
    let (power, ..) = drive(20);
    assert_eq!(power, 500);
}
