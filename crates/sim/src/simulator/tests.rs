//! The simulator acts out each value of a profile.

use botfield_core::samples::{TICK, assert_near, field, motors, robot};
use botfield_core::{Pose, wrap_angle};

use super::*;

struct Bench {
    simulator: Simulator,
    sensed: Sensed,
}

impl Bench {
    fn new(profile: Profile, seed: u64) -> Self {
        let mut simulator = Simulator::new(profile);
        simulator.initialize(&Setup { seed, ..field(&[robot(0.6, 0.3, 0.0)]) }).unwrap();
        Self { simulator, sensed: Sensed::default() }
    }

    fn drive(&mut self, left: f64, right: f64) -> BodyState {
        self.simulator.step(&[motors(left, right)], &mut self.sensed).unwrap();
        self.sensed.bodies[0]
    }
}

fn changed(mut profile: Profile, change: impl FnOnce(&mut Profile)) -> Profile {
    change(&mut profile);
    profile
}

fn rms(values: &[f64]) -> f64 {
    (values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64).sqrt()
}

#[test]
fn under_ideal_a_command_shows_in_the_very_next_pose() {
    let state = Bench::new(Profile::ideal(), 1).drive(0.2, 0.2);
    assert_near(state.raw.x, 0.6 + 0.1 * TICK, 1e-12);
    assert_eq!((state.pose, state.raw_age), (state.raw, 0.0));
    assert_near(state.velocity[0], 0.1, 1e-12);
}

#[test]
fn by_default_a_command_shows_in_a_pose_after_about_100_ms() {
    let quiet = changed(Profile::typical().unwrap(), |profile| profile.camera.position_noise = 0.0);
    let waits = (0..200).map(|seed| {
        let mut bench = Bench::new(quiet.clone(), seed);
        (1..50).find(|_| bench.drive(1.0, 1.0).raw.x > 0.6).unwrap()
    });
    assert_near(f64::from(waits.sum::<i32>()) / 200.0 * TICK, 0.1, 0.015);
}

#[test]
fn a_delay_between_two_ticks_costs_exactly_its_time() {
    let mut bench =
        Bench::new(changed(Profile::ideal(), |profile| profile.command.delay = 0.047), 1);
    (0..50).for_each(|_| _ = bench.drive(0.2, 0.2));
    assert_near(bench.simulator.physics.pose(0).x, 0.6 + 0.1 * (1.0 - 0.047), 1e-9);
}

#[test]
fn the_camera_has_the_rate_noise_and_loss_of_the_profile() {
    let lossy = changed(Profile::typical().unwrap(), |profile| profile.camera.loss = 0.25);
    let mut bench = Bench::new(lossy, 1);
    let mut errors: Vec<f64> = (0..5000).map(|_| bench.drive(0.0, 0.0).raw.x - 0.6).collect();
    errors.dedup();
    assert_near(errors.len() as f64, 100.0 * 30.0 * 0.75, 75.0);
    assert_near(rms(&errors), 0.001, 0.00005);
}

#[test]
fn a_robot_stops_when_its_commands_are_lost_for_their_lifetime() {
    let mut bench = Bench::new(changed(Profile::ideal(), |profile| profile.command.loss = 0.99), 1);
    let speeds: Vec<f64> = (0..3000).map(|_| bench.drive(-0.1, 0.1).spin).collect();
    let shortest_run =
        speeds.split(|spin| *spin < 0.1).map(<[f64]>::len).filter(|run| *run > 0).min();
    assert_eq!(shortest_run, Some(13));
}

#[test]
fn the_predicted_pose_is_where_the_next_command_finds_the_robot_and_where_it_will_face() {
    let lag = Profile::typical().unwrap().motor.stepped_lag(TICK);
    let profile = changed(Profile::typical().unwrap(), |profile| {
        profile.command.delay = 2.0 * TICK + lag - 0.08
    });
    let mut bench = Bench::new(profile, 3);
    let (mut reported, mut truth) = (Vec::new(), Vec::new());
    for tick in 0..600 {
        let swerve = if tick / 15 % 2 == 0 { 0.6 } else { -0.2 };
        reported.push(bench.drive(0.4 - swerve, 0.4 + swerve));
        let physics = &bench.simulator.physics;
        let (pose, coasting) = (physics.pose(0), physics.velocity(0).1 * lag);
        truth.push(Pose { angle: pose.angle + coasting, ..pose });
    }
    let errors = |pick: fn(&BodyState) -> Pose| {
        let pairs = reported.iter().map(pick).zip(&truth[2..]);
        let (offsets, turns): (Vec<f64>, Vec<f64>) = pairs
            .map(|(a, b)| (a.position().distance(b.position()), wrap_angle(a.angle - b.angle)))
            .unzip();
        (rms(&offsets) * 1000.0, rms(&turns).to_degrees())
    };
    let (predicted, raw) = (errors(|state| state.pose), errors(|state| state.raw));
    assert!(predicted.0 < 4.0 && predicted.1 < 1.5, "{predicted:?} mm and degrees");
    assert!(raw.0 > 15.0 && raw.1 > 12.0, "{raw:?} mm and degrees");
}

#[test]
fn a_placed_body_is_reported_there_at_once_and_pictures_under_way_do_not_pull_it_back() {
    let mut bench = Bench::new(Profile::typical().unwrap(), 1);
    (0..20).for_each(|_| _ = bench.drive(0.0, 0.0));
    bench.simulator.place(&[Placement { body: 0, pose: Pose::new(0.8, 0.3, 0.0) }]);
    (0..20).for_each(|_| assert_near(bench.drive(0.0, 0.0).pose.x, 0.8, 0.015));
}

#[test]
fn a_dead_band_swallows_small_commands_and_the_prediction_knows_it() {
    let sticky = changed(Profile::typical().unwrap(), |profile| profile.motor.dead_band = 0.2);
    let mut bench = Bench::new(sticky, 1);
    (0..20).for_each(|_| _ = bench.drive(0.0, 0.0));
    (0..20).for_each(|_| assert_near(bench.drive(0.19, 0.19).pose.x, 0.6, 0.006));
    (0..50).for_each(|_| _ = bench.drive(0.6, 0.6));
    assert_near(bench.simulator.physics.velocity(0).0.x, 0.25, 1e-3);
}

#[test]
fn jitter_spreads_the_delays_around_their_mean() {
    let jittery = changed(Profile::ideal(), |profile| {
        (profile.command.delay, profile.command.jitter) = (0.05, 0.004);
        (profile.camera.rate, profile.camera.delay, profile.camera.jitter) = (5.0, 0.1, 0.02);
    });
    let trials = (0..400).map(|seed| {
        let mut bench = Bench::new(jittery.clone(), seed);
        let ages: Vec<f64> = (0..50).map(|_| bench.drive(0.1, 0.1).raw_age).collect();
        let arrival = ages.windows(2).skip(20).find(|pair| pair[1] < pair[0]).unwrap()[1];
        (1.0 - (bench.simulator.physics.pose(0).x - 0.6) / 0.05 - 0.05, arrival - 0.1 - TICK / 2.0)
    });
    let (commands, pictures): (Vec<f64>, Vec<f64>) = trials.unzip();
    assert_near(rms(&commands), 0.004, 0.0005);
    assert_near(rms(&pictures), 0.02f64.hypot(TICK / 12f64.sqrt()), 0.002);
}

#[test]
fn a_mistaken_simulator_moves_by_the_truth() {
    let slow = changed(Profile::ideal(), |profile| profile.robot.top_speed = Some(0.4));
    let mut simulator = Simulator::mistaken(slow, Profile::ideal());
    simulator.initialize(&field(&[robot(0.6, 0.3, 0.0)])).unwrap();
    let mut bench = Bench { simulator, sensed: Sensed::default() };
    assert_near(bench.drive(0.2, 0.2).velocity[0], 0.08, 1e-12);
}

#[test]
fn the_steps_follow_a_motor_with_the_stated_delay_and_lag() {
    let sluggish = changed(Profile::ideal(), |profile| {
        (profile.command.delay, profile.motor.lag) = (0.04, 0.08)
    });
    let mut bench = Bench::new(sluggish, 1);
    for tick in 1..30 {
        let seconds = (f64::from(tick) * TICK - 0.04).max(0.0);
        let exact = 0.25 * (seconds - 0.08 * (1.0 - (-seconds / 0.08).exp()));
        assert_near(bench.drive(0.5, 0.5).raw.x - 0.6, exact, 5e-5);
    }
}

#[test]
fn a_setup_or_commands_that_cannot_be_stepped_are_refused() {
    let (good, mut simulator) = (robot(0.6, 0.3, 0.0), Simulator::new(Profile::typical().unwrap()));
    for (setup, cause) in [
        (Setup { tick: 0.0, ..field(&[good]) }, "tick: 0 is out of range"),
        (field(&[good, Body { mass: 0.0, ..good }]), "body 1 can't be simulated"),
        (field(&[robot(f64::NAN, 0.3, 0.0)]), "body 0 can't be simulated"),
    ] {
        assert_eq!(simulator.initialize(&setup).unwrap_err().lines()[0], cause);
    }
    simulator.initialize(&field(&[good])).unwrap();
    let error = simulator.step(&[motors(0.0, 0.0); 2], &mut Sensed::default()).unwrap_err();
    assert_eq!(error.lines()[0], "2 commands for 1 bodies");
}
