//! Tests that the simulator reproduces a profile's latency, noise, loss and motor response.
//!
//! In a reported state, `raw` is the last measured pose and `raw_age` is its age. `pose` is the
//! prediction for the time when the next command takes effect.

use botfield_core::samples::{TICK, assert_near, field, motors, robot};
use botfield_core::{Pose, wrap_angle};

use super::*;

/// A simulator with one robot, which starts at (0.6, 0.3) facing along x. Its top speed is 0.5 m/s.
struct OneRobotSimulation {
    simulator: Simulator,
    sensed: Sensed,
}

impl OneRobotSimulation {
    fn new(profile: Profile, seed: u64) -> Self {
        let mut simulator = Simulator::new(profile);
        simulator.initialize(&Setup { seed, ..field(&[robot(0.6, 0.3, 0.0)]) }).unwrap();
        Self { simulator, sensed: Sensed::default() }
    }

    /// Steps one tick with these motor commands, and returns the reported state.
    fn drive(&mut self, left: f64, right: f64) -> BodyState {
        self.simulator.step(&[motors(left, right)], &mut self.sensed).unwrap();
        self.sensed.bodies[0]
    }
}

/// Returns `profile` after `change` has edited it.
fn edited(mut profile: Profile, change: impl FnOnce(&mut Profile)) -> Profile {
    change(&mut profile);
    profile
}

/// The root mean square errors of a series of poses.
#[derive(Debug)]
struct PoseErrors {
    millimetres: f64,
    degrees: f64,
}

fn rms(values: &[f64]) -> f64 {
    (values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64).sqrt()
}

#[test]
fn with_the_ideal_profile_a_command_shows_in_the_very_next_pose() {
    let state = OneRobotSimulation::new(Profile::ideal(), 1).drive(0.2, 0.2);
    assert_near(state.raw.x, 0.6 + 0.1 * TICK, 1e-12);
    assert_eq!((state.pose, state.raw_age), (state.raw, 0.0));
    assert_near(state.velocity[0], 0.1, 1e-12);
}

#[test]
fn by_default_a_command_shows_in_a_pose_after_about_110_ms() {
    let noiseless =
        edited(Profile::typical().unwrap(), |profile| profile.camera.position_noise = 0.0);
    let latencies_in_ticks = (0..200).map(|seed| {
        let mut simulation = OneRobotSimulation::new(noiseless.clone(), seed);
        (1..50).find(|_| simulation.drive(1.0, 1.0).raw.x > 0.6).unwrap()
    });
    assert_near(f64::from(latencies_in_ticks.sum::<i32>()) / 200.0 * TICK, 0.11, 0.015);
}

#[test]
fn a_delay_of_a_fractional_number_of_ticks_is_exact() {
    let mut simulation = OneRobotSimulation::new(
        edited(Profile::ideal(), |profile| profile.command.delay = 0.047),
        1,
    );
    (0..50).for_each(|_| _ = simulation.drive(0.2, 0.2));
    assert_near(simulation.simulator.physics.pose(0).x, 0.6 + 0.1 * (1.0 - 0.047), 1e-9);
}

#[test]
fn the_camera_has_the_rate_noise_and_loss_of_the_profile() {
    let lossy = edited(Profile::typical().unwrap(), |profile| profile.camera.loss = 0.25);
    let mut simulation = OneRobotSimulation::new(lossy, 1);
    let mut errors: Vec<f64> = (0..5000).map(|_| simulation.drive(0.0, 0.0).raw.x - 0.6).collect();
    // Each distinct value is one measurement. There are 100 s at 30 Hz, and a quarter are lost.
    errors.dedup();
    assert_near(errors.len() as f64, 100.0 * 30.0 * 0.75, 75.0);
    assert_near(rms(&errors), 0.001, 0.00005);
}

#[test]
fn a_robot_stops_when_its_commands_are_lost_for_their_lifetime() {
    let mut simulation =
        OneRobotSimulation::new(edited(Profile::ideal(), |profile| profile.command.loss = 0.99), 1);
    let spins: Vec<f64> = (0..3000).map(|_| simulation.drive(-0.1, 0.1).spin).collect();
    let shortest_run =
        spins.split(|spin| *spin < 0.1).map(<[f64]>::len).filter(|run| *run > 0).min();
    // One command that gets through is obeyed for its lifetime of 0.25 s, which is 13 ticks.
    assert_eq!(shortest_run, Some(13));
}

#[test]
fn the_predicted_pose_compensates_for_latency_and_motor_lag() {
    let lag = Profile::typical().unwrap().motor.discretised_lag(TICK);
    // Stepping moves part of the 0.08 s motor lag into the delay, which then is exactly two ticks.
    let profile = edited(Profile::typical().unwrap(), |profile| {
        profile.command.delay = 2.0 * TICK + lag - 0.08;
        // Nothing can foresee one command's own delay.
        profile.command.jitter = 0.0;
    });
    let turn_lag = lag - 0.08 * (1.0 - profile.handling.turn_lag_ratio);
    let mut simulation = OneRobotSimulation::new(profile, 3);
    let mut reported = Vec::new();
    let mut truth = Vec::new();
    for tick in 0..600 {
        let swerve = if tick / 15 % 2 == 0 { 0.6 } else { -0.2 };
        reported.push(simulation.drive(0.4 - swerve, 0.4 + swerve));
        let physics = &simulation.simulator.physics;
        let pose = physics.pose(0);
        let (_, spin) = physics.velocity(0);
        let coasting_angle = spin * turn_lag;
        truth.push(Pose { angle: pose.angle + coasting_angle, ..pose });
    }
    let errors = |pick: fn(&BodyState) -> Pose| {
        // Each report is compared with the truth two ticks later, when its command takes effect.
        let pairs = reported.iter().map(pick).zip(&truth[2..]);
        let (position_errors, angle_errors): (Vec<f64>, Vec<f64>) = pairs
            .map(|(a, b)| (a.position().distance(b.position()), wrap_angle(a.angle - b.angle)))
            .unzip();
        PoseErrors {
            millimetres: rms(&position_errors) * 1000.0,
            degrees: rms(&angle_errors).to_degrees(),
        }
    };
    let predicted = errors(|state| state.pose);
    let raw = errors(|state| state.raw);
    assert!(predicted.millimetres < 4.0 && predicted.degrees < 1.5, "{predicted:?}");
    assert!(raw.millimetres > 15.0 && raw.degrees > 12.0, "{raw:?}");
}

#[test]
fn a_placed_body_is_reported_there_at_once_and_frames_in_flight_do_not_pull_it_back() {
    let mut simulation = OneRobotSimulation::new(Profile::typical().unwrap(), 1);
    (0..20).for_each(|_| _ = simulation.drive(0.0, 0.0));
    simulation.simulator.place(&[Placement { body: 0, pose: Pose::new(0.8, 0.3, 0.0) }]);
    (0..20).for_each(|_| assert_near(simulation.drive(0.0, 0.0).pose.x, 0.8, 0.015));
}

#[test]
fn small_commands_in_the_dead_band_move_neither_the_robot_nor_its_prediction() {
    let with_dead_band =
        edited(Profile::typical().unwrap(), |profile| profile.motor.dead_band = 0.2);
    let mut simulation = OneRobotSimulation::new(with_dead_band, 1);
    (0..20).for_each(|_| _ = simulation.drive(0.0, 0.0));
    (0..20).for_each(|_| assert_near(simulation.drive(0.19, 0.19).pose.x, 0.6, 0.006));
    (0..50).for_each(|_| _ = simulation.drive(0.6, 0.6));
    // A command of 0.6 is halfway from the dead band to full power.
    let (velocity, _) = simulation.simulator.physics.velocity(0);
    assert_near(velocity.x, 0.25, 1e-3);
}

#[test]
fn jitter_spreads_the_delays_around_their_mean() {
    let jittery = edited(Profile::ideal(), |profile| {
        profile.command.delay = 0.05;
        profile.command.jitter = 0.004;
        profile.camera.rate = 5.0;
        profile.camera.delay = 0.1;
        profile.camera.jitter = 0.02;
    });
    let trials = (0..400).map(|seed| {
        let mut simulation = OneRobotSimulation::new(jittery.clone(), seed);
        let ages: Vec<f64> = (0..50).map(|_| simulation.drive(0.1, 0.1).raw_age).collect();
        // The age drops when a new frame arrives.
        let age_on_arrival = ages.windows(2).skip(20).find(|pair| pair[1] < pair[0]).unwrap()[1];
        // The robot drives at 0.05 m/s for what the delay leaves of one second.
        let command_delay = 1.0 - (simulation.simulator.physics.pose(0).x - 0.6) / 0.05;
        (command_delay - 0.05, age_on_arrival - 0.1 - TICK / 2.0)
    });
    let (command_jitters, camera_jitters): (Vec<f64>, Vec<f64>) = trials.unzip();
    assert_near(rms(&command_jitters), 0.004, 0.0005);
    // Waiting for the next tick adds a uniform error, whose deviation is a tick over √12.
    assert_near(rms(&camera_jitters), 0.02f64.hypot(TICK / 12f64.sqrt()), 0.002);
}

#[test]
fn under_a_model_mismatch_the_robot_moves_by_the_true_profile() {
    let slow = edited(Profile::ideal(), |profile| profile.robot.top_speed = Some(0.4));
    let mut simulator = Simulator::with_model_mismatch(slow, Profile::ideal());
    simulator.initialize(&field(&[robot(0.6, 0.3, 0.0)])).unwrap();
    let mut simulation = OneRobotSimulation { simulator, sensed: Sensed::default() };
    assert_near(simulation.drive(0.2, 0.2).velocity[0], 0.08, 1e-12);
}

#[test]
fn the_steps_follow_a_motor_with_the_stated_delay_and_lag() {
    let sluggish = edited(Profile::ideal(), |profile| {
        profile.command.delay = 0.04;
        profile.motor.lag = 0.08;
    });
    let mut simulation = OneRobotSimulation::new(sluggish, 1);
    for tick in 1..30 {
        let seconds = (f64::from(tick) * TICK - 0.04).max(0.0);
        // This is the distance that a first-order lag covers after a step to 0.25 m/s.
        let exact = 0.25 * (seconds - 0.08 * (1.0 - (-seconds / 0.08).exp()));
        assert_near(simulation.drive(0.5, 0.5).raw.x - 0.6, exact, 5e-5);
    }
}

#[test]
fn a_setup_or_commands_that_cannot_be_stepped_are_refused() {
    let good = robot(0.6, 0.3, 0.0);
    let mut simulator = Simulator::new(Profile::typical().unwrap());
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
