//! Tests how well a ball is known through the typical profile's delay, noise and occlusion.

use botfield_core::samples::{BALL_RADIUS, TICK, ball, field, motors, robot};
use botfield_core::statistics::rms;
use botfield_core::{Edge, Vec2};

use super::*;

/// The ticks by which a reported pose is ahead: the typical command's delay, and half a tick.
const TICKS_AHEAD: usize = 2;

/// One tick's reported state of the ball, and where it truly is at the time that is predicted for.
struct Report {
    state: BodyState,
    truth: Vec2,
}

impl Report {
    fn error(&self) -> f64 {
        self.state.pose.position().distance(self.truth)
    }

    fn raw_error(&self) -> f64 {
        self.state.raw.position().distance(self.truth)
    }
}

/// Simulates a ball, which is the last body, and gives it `kick` after half a second. Any robot
/// drives with `power`.
fn reports(bodies: &[Body], power: f64, kick: Vec2, seconds: f64, seed: u64) -> Vec<Report> {
    let mut simulator = Simulator::new(Profile::typical().unwrap());
    simulator.initialize(&Setup { seed, ..field(bodies) }).unwrap();
    let ball = bodies.len() - 1;
    let mut sensed = Sensed::default();
    let mut steps = Vec::new();
    for tick in 0..(seconds / TICK) as usize {
        if tick == 25 && kick != Vec2::ZERO {
            simulator.physics.place_with_velocity(ball, simulator.true_pose(ball), (kick, 0.0));
        }
        simulator.step(&vec![motors(power, power); bodies.len()], &mut sensed).unwrap();
        steps.push((sensed.bodies[ball], simulator.true_pose(ball).position()));
    }
    let pairs = steps.iter().zip(&steps[TICKS_AHEAD..]);
    pairs.map(|((state, _), (_, truth))| Report { state: *state, truth: *truth }).collect()
}

fn worst(errors: impl Iterator<Item = f64>) -> f64 {
    errors.fold(0.0, f64::max)
}

#[test]
fn an_unforeseen_kick_is_followed_within_a_quarter_second_and_the_bounce_is_foreseen() {
    for seed in 0..10 {
        let reports = reports(&[ball(1.3, 0.3)], 0.0, Vec2::new(1.0, 0.3), 3.0, seed);
        assert!(worst(reports[..20].iter().map(Report::error)) < 0.008);
        let followed = &reports[25 + 12..];
        let [error, raw_error] =
            [Report::error, Report::raw_error].map(|error| rms(followed.iter().map(error)));
        assert!(error < 0.005 && raw_error > 0.04, "seed {seed}: {error}, {raw_error}");
        assert!(
            worst(followed.iter().map(|report| report.state.pose.x)) < 2.0 - BALL_RADIUS + 1e-9
        );
    }
}

#[test]
fn a_ball_is_not_predicted_through_the_robot_that_blocks_it() {
    for seed in 0..10 {
        let reports = reports(&[robot(1.5, 0.5, 1.57), ball(0.8, 0.5)], 0.0, Vec2::X, 2.5, seed);
        let farthest = worst(reports.iter().map(|report| report.state.pose.x));
        assert!(farthest < 1.5 - 0.09 - BALL_RADIUS + 0.005, "seed {seed}: {farthest}");
    }
}

#[test]
fn a_ball_that_is_dribbled_out_of_sight_is_still_predicted_ahead_of_its_robot() {
    for seed in 0..10 {
        let reports = reports(&[robot(1.0, 0.5, 0.0), ball(1.14, 0.5)], 0.4, Vec2::ZERO, 6.5, seed);
        let age = worst(reports.iter().map(|report| report.state.raw_age));
        let error = worst(reports.iter().map(Report::error));
        assert!(age > 1.0 && error < 0.03, "seed {seed}: hidden for {age} s, {error} m off");
    }
}

#[test]
fn a_ball_in_a_scrum_is_predicted_on_the_field_and_near_the_truth() {
    let mut errors = Vec::new();
    for seed in 0..12 {
        let mut bodies: Vec<Body> =
            (0..4).map(|index| robot(0.5 + 0.25 * f64::from(index), 0.5, 0.0)).collect();
        bodies.push(ball(1.5 + 0.04 * seed as f64, 0.15));
        let setup = Setup { seed, ..field(&bodies) };
        let mut simulator = Simulator::new(Profile::typical().unwrap());
        simulator.initialize(&setup).unwrap();
        let (mut sensed, mut commands) = (Sensed::default(), [Actuation::default(); 5]);
        let mut predictions = Vec::new();
        for tick in 0..750_usize {
            simulator.step(&commands, &mut sensed).unwrap();
            let predicted = sensed.bodies[4].pose.position();
            assert!(Edge::all_clear(setup.size, predicted, 0.0), "seed {seed}: {predicted}");
            predictions.push(predicted);
            let earlier = predictions[tick.saturating_sub(TICKS_AHEAD)];
            errors.push(earlier.distance(simulator.true_pose(4).position()));
            for (command, robot) in commands.iter_mut().zip(&sensed.bodies[..4]) {
                let turn = robot.pose.turn_toward(predicted).clamp(-1.0, 1.0) / 2.0;
                *command = motors(0.5 - turn, 0.5 + turn);
            }
        }
    }
    let error = rms(errors.iter().copied());
    assert!(error < 0.005, "{error} m");
}
