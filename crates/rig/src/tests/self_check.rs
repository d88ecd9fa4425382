//! Tests that the arena detects robots, cameras and a computer that differ from its model of them.
//! `BOTFIELD_HEALTHY_MATCHES` and `BOTFIELD_DELAYED_MATCHES` ask for more matches through pixels.
//!
//! The hardware is virtual, and its `plant` holds the true state. The arena's model is the profile.
//! A robot is untrimmed if the profile has no measured correction for its motors.

use botfield_arena::Arena;
use botfield_control::Profile;
use botfield_core::samples::TICK;
use botfield_core::{Clock, Game, IEnvironment, Match, Status, wrap_angle};
use botfield_games::duel::{Action, Duel, UnitAction};
use botfield_sim::Simulator;

use super::faulty_camera::{CameraMode, ExtraDelay};
use super::harness::{
    DuelBuilder, SharedWorld, TICKS_PER_SECOND, duel, idle_for, rendered_duel, run_count, wait_for,
};
use super::players::ManualPlayers;

const ENDLESS: &str = "robot: { health: 1000000 }";
const RUNWAY: &str = "field: { width: 4, height: 1 }\nobstacles: { count: 0 }\n\
    starts: { units: [{ x: 0.2, y: 0.3 }, { x: 0.2, y: 0.8 }] }\n";

fn ready_match(build: DuelBuilder, settings: &str, seed: u64) -> (Match<Duel, Arena>, SharedWorld) {
    let (game, world) = build(settings, seed);
    let mut host = world.start_match(game, seed);
    assert_eq!(wait_for(&mut host, 4.0, |status| *status == Status::Ready), Status::Ready);
    (host, world)
}

fn drive(host: &mut Match<Duel, impl IEnvironment>, seconds: f64, controls: [f64; 2]) {
    let actions = [Action { units: vec![UnitAction::drive(0, controls)] }, Action::default()];
    (0..(seconds * TICKS_PER_SECOND).round() as u32).for_each(|_| host.step(&actions).unwrap());
}

fn set_top_speeds(world: &SharedWorld, speeds: [f64; 2]) {
    world.state.borrow().plant.lock().robots[0].chassis.set_top_speeds(speeds);
}

fn true_speed(world: &SharedWorld) -> f64 {
    world.state.borrow().plant.lock().motion(0).0
}

/// Whether any of the arena's notices contains `words`.
fn has_notice(host: &Match<Duel, Arena>, words: &str) -> bool {
    host.sensed().notices.iter().any(|line| line.contains(words))
}

#[track_caller]
fn assert_paused(host: &Match<Duel, Arena>, words: &str) {
    let status = &host.sensed().status;
    assert!(matches!(status, Status::Paused(lines) if lines[0].contains(words)), "{status:?}");
}

#[test]
fn motors_half_as_fast_again_are_held_to_the_cap_within_half_a_second() {
    let typical = Profile::typical().unwrap();
    let mut fast = typical.clone();
    fast.robot.top_speed = Some(0.75);
    for cap in [0.15, 0.3, 0.45, 0.6] {
        // The first list is the simulator's, and the second the virtual robot's.
        let mut speeds_over_cap = [Vec::new(), Vec::new()];
        for seed in 0..20 {
            let settings = format!("{RUNWAY}robot: {{ speed_cap: {cap} }}");
            let (mut host, world) = ready_match(duel, &settings, seed);
            set_top_speeds(&world, [0.75; 2]);
            let simulator = Simulator::with_model_mismatch(fast.clone(), typical.clone());
            let game = Duel::new(host.game().settings().clone(), 2).unwrap();
            let mut simulated = Match::new(game, simulator, seed).unwrap();
            for tick in 1..=100 {
                let before = simulated.environment_mut().true_pose(0).x;
                drive(&mut host, TICK, [1.0; 2]);
                drive(&mut simulated, TICK, [1.0; 2]);
                if tick >= 25 {
                    speeds_over_cap[0]
                        .push((simulated.environment_mut().true_pose(0).x - before) / TICK / cap);
                    speeds_over_cap[1].push(true_speed(&world) / cap);
                }
            }
        }
        for ratios in speeds_over_cap {
            let [least, most] =
                [f64::min, f64::max].map(|pick| ratios.iter().copied().reduce(pick).unwrap());
            println!("cap {cap}: from {least:.3} to {most:.3} of it");
            // The arena slows the robot to the profile's top speed of about 0.48 m/s, so a higher
            // cap is never reached. A command's jitter can make the robot seem faster for a moment.
            assert!(
                most < 1.1 && least * cap > 0.8 * cap.min(0.48),
                "cap {cap}: {least} to {most}"
            );
        }
    }
}

#[test]
fn a_robot_that_is_faster_or_slower_than_its_profile_is_given_the_profiles_speed() {
    // The notice gives the speed as a percentage of the profile's, of which the first digit is
    // checked. In the profile, a power of 0.64 gives 0.3 m/s.
    for (top_speed, words) in [(0.75, "drives at 1"), (0.36, "drives at 7")] {
        let (mut host, world) = ready_match(duel, RUNWAY, 1);
        assert!(has_notice(&host, "every robot plays untrimmed"));
        set_top_speeds(&world, [top_speed; 2]);
        drive(&mut host, 4.0, [0.64; 2]);
        assert!(
            (true_speed(&world) / 0.3 - 1.0).abs() < 0.06,
            "{top_speed}: {}",
            true_speed(&world)
        );
        assert!(has_notice(&host, words), "{:?}", host.sensed().notices);
    }
}

#[test]
fn a_robot_far_too_slow_or_with_a_dead_motor_holds_the_match_for_the_operator() {
    for (speeds, cause) in
        [([0.22; 2], "% of the profile's speed"), ([1e-3, 0.5], "doesn't move as it is told")]
    {
        let (mut host, world) =
            ready_match(duel, &RUNWAY.replace("x: 0.2, y: 0.3", "x: 2, y: 0.5"), 1);
        set_top_speeds(&world, speeds);
        drive(&mut host, 3.0, [0.8; 2]);
        assert_paused(&host, cause);
        drive(&mut host, 10.0, [0.8; 2]);
        assert_paused(&host, cause);
        set_top_speeds(&world, [speeds[1]; 2]);
        host.environment_mut().operator_controls.pause.release();
        drive(&mut host, 5.5, [0.8; 2]);
        assert_eq!(host.sensed().status, Status::Ready);
    }
}

#[test]
fn a_slow_robot_that_gets_a_new_battery_comes_back_at_its_own_speed_and_can_fail_again() {
    let (mut host, world) = ready_match(duel, RUNWAY, 1);
    for _ in 0..2 {
        set_top_speeds(&world, [0.22; 2]);
        drive(&mut host, 3.0, [0.64; 2]);
        assert_paused(&host, "% of the profile's speed");
        set_top_speeds(&world, [0.5; 2]);
        host.environment_mut().operator_controls.pause.release();
        assert_eq!(wait_for(&mut host, 4.0, |status| *status == Status::Ready), Status::Ready);
        for _ in 0..100 {
            drive(&mut host, TICK, [0.64; 2]);
            assert!(true_speed(&world) < 0.33, "{}", true_speed(&world));
        }
    }
}

#[test]
fn the_delay_of_one_robots_link_is_not_put_on_another_that_drives() {
    let (mut host, world) = ready_match(duel, RUNWAY, 1);
    world.state.borrow_mut().link_faults[0].delay = 0.08;
    for tick in 0..250 {
        let controls = [[0.2, 0.6], [0.6, 0.2]][(tick + 10) / 20 % 2];
        host.step(&[0, 1].map(|id| Action { units: vec![UnitAction::drive(id, controls)] }))
            .unwrap();
        assert!(!has_notice(&host, "robot-11\" has"), "{:?}", host.sensed().notices);
    }
    assert!(has_notice(&host, "robot-10\" has"), "{:?}", host.sensed().notices);
}

/// Adds delay to the camera in mid-match. Returns the RMS error in degrees of the dodger's
/// predicted heading from 3 s later on, and the seconds until the correction was reported.
fn delay_the_camera(build: DuelBuilder, seed: u64, extra: ExtraDelay) -> (f64, Option<f64>) {
    const DELAY_TICK: usize = 200;
    const SCORING_TICK: usize = 350;
    const END_TICK: usize = 550;
    let (mut host, world) =
        ready_match(build, &format!("{ENDLESS}\nobstacles: {{ count: 0 }}"), seed);
    let mut players = ManualPlayers::new(["dodger", "hunter"], &host);
    let plant = world.state.borrow().plant.clone();
    let mut predictions = Vec::new();
    let mut errors = Vec::new();
    let mut reported_after = None;
    for tick in 0..END_TICK {
        if tick == DELAY_TICK {
            world.state.borrow_mut().camera.extra_delay = extra;
        }
        players.step(&mut host);
        assert_eq!(host.sensed().status, Status::Ready, "seed {seed}");
        predictions.push(host.sensed().bodies[0].pose_without_lead().angle);
        // Compare the prediction from two ticks ago, which is how long a command takes.
        let truth = plant.lock().pose_at(0, f64::INFINITY).angle;
        errors.push(wrap_angle(predictions[tick.saturating_sub(2)] - truth).powi(2));
        if tick >= DELAY_TICK && has_notice(&host, "ms more delay than the profile says") {
            reported_after.get_or_insert((tick - DELAY_TICK) as f64 / TICKS_PER_SECOND);
        }
    }
    (
        (errors[SCORING_TICK..].iter().sum::<f64>() / (END_TICK - SCORING_TICK) as f64)
            .sqrt()
            .to_degrees(),
        reported_after,
    )
}

#[test]
fn eighty_milliseconds_more_in_the_camera_are_corrected_for_within_three_seconds() {
    let rendered = (0..run_count("BOTFIELD_DELAYED_MATCHES", 1))
        .map(|seed| (rendered_duel as DuelBuilder, seed));
    let mut error_sums = [0.0; 2];
    for (build, seed) in (0..20).map(|seed| (duel as DuelBuilder, seed)).chain(rendered) {
        // With true capture times the estimator allows for any delay by itself.
        let [(error_if_stamped, reported), (error_if_hidden, reported_after)] =
            [false, true].map(|is_hidden| {
                delay_the_camera(build, seed, ExtraDelay { seconds: 0.08, is_hidden })
            });
        println!(
            "seed {seed}: {error_if_stamped:.1}° with true times, {error_if_hidden:.1}° without, corrected after {reported_after:?} s"
        );
        assert!(
            reported.is_none() && reported_after.is_some_and(|seconds| seconds <= 3.0),
            "seed {seed}"
        );
        error_sums = [error_sums[0] + error_if_stamped, error_sums[1] + error_if_hidden];
    }
    assert!(error_sums[1] < 1.25 * error_sums[0], "{error_sums:?}");
}

#[test]
fn a_delay_too_long_to_correct_for_pauses_the_match_with_that_cause() {
    let (mut host, world) = ready_match(duel, RUNWAY, 1);
    world.state.borrow_mut().camera.extra_delay = ExtraDelay { seconds: 0.33, is_hidden: true };
    (0..8).for_each(|turn| drive(&mut host, 0.4, [[0.2, 0.7], [0.7, 0.2]][turn % 2]));
    assert_paused(&host, "ms more delay than the profile says");
}

#[test]
fn a_healthy_match_never_pauses() {
    const NAMES: [&str; 7] =
        ["hunter", "dodger", "ambusher", "random", "naive", "scavenger", "flick"];
    let rendered = (0..run_count("BOTFIELD_HEALTHY_MATCHES", 1))
        .map(|seed| (rendered_duel as DuelBuilder, seed));
    let mut corrected_delays = 0;
    let mut corrected_speeds = 0;
    for (build, seed) in (0..100).map(|seed| (duel as DuelBuilder, seed)).chain(rendered) {
        let (mut host, _world) = ready_match(build, "duration: 20", seed);
        let names = [seed % 7, seed / 7 % 7].map(|index| NAMES[index as usize]);
        let mut players = ManualPlayers::new(names, &host);
        while host.outcome().is_none() {
            players.step(&mut host);
            assert_eq!(host.sensed().status, Status::Ready, "seed {seed}, {names:?}");
        }
        corrected_delays += u32::from(has_notice(&host, "delay than the profile"));
        corrected_speeds += u32::from(has_notice(&host, "of the profile's speed"));
    }
    let corrected = [corrected_delays, corrected_speeds];
    println!("{corrected:?} matches ended with a corrected delay, and with a corrected speed");
    // Speeds may be corrected, since many virtual motors are truly over 15% faster than the
    // profile's. No virtual delay is wrong enough to need a correction.
    assert_eq!(corrected_delays, 0);
}

#[test]
fn a_robot_or_a_camera_that_comes_back_gets_no_new_blame_and_a_slow_link_does() {
    let (mut host, world) = ready_match(duel, RUNWAY, 1);
    let mut statuses_during = |seconds: f64| {
        let mut lines = String::new();
        for _ in 0..(seconds * TICKS_PER_SECOND) as u32 {
            drive(&mut host, TICK, [0.0; 2]);
            lines += &format!("{:?}", host.sensed().status);
        }
        lines
    };
    world.state.borrow_mut().link_faults[0].loss = 1.0;
    world.state.borrow_mut().camera.mode = CameraMode::Silent;
    assert!(statuses_during(2.0).contains("doesn't answer"));
    world.state.borrow_mut().link_faults[0].loss = 0.0;
    world.state.borrow_mut().camera.mode = CameraMode::Working;
    world.state.borrow_mut().camera.hidden = vec![10];
    let meanwhile = statuses_during(0.4);
    assert!(!meanwhile.contains("too late") && !meanwhile.contains("not in view"), "{meanwhile}");
    assert!(statuses_during(0.4).contains("not in view"));
    world.state.borrow_mut().link_faults[0].delay = 0.25;
    assert!(statuses_during(3.0).contains("answers too late"));
}

#[test]
fn an_overloaded_computer_is_named_and_the_links_are_not_blamed() {
    for (stall, times) in [(0.6, 1), (0.25, 20), (0.05, 60)] {
        let (mut host, mut world) = ready_match(duel, RUNWAY, 1);
        let mut lines = Vec::new();
        for step in 0..times + 250 {
            if step < times {
                world.wait_until(world.now() + stall);
            }
            drive(&mut host, TICK, [0.3; 2]);
            if let Status::Paused(reasons) = &host.sensed().status {
                // The countdown after a pause names no cause, so it is left out.
                lines.extend(reasons.iter().filter(|_| !host.sensed().is_resuming).cloned());
            }
        }
        lines.dedup();
        assert_eq!(lines, ["this computer is overloaded, and misses ticks: close other programs"]);
        assert_eq!(idle_for(&mut host, 2.0), Status::Ready);
    }
}
