//! Checks the trim's powers against values that are worked out by hand, and against a motor that is
//! simulated here.

use botfield_core::Pose;
use botfield_core::samples::{TICK, assert_near, robot};

use super::*;
use crate::{Estimate, MeasuredMotor, MotorProfile, Quantity};

fn exact(value: f64) -> Option<Estimate> {
    Some(Estimate::new(value, 0.0))
}

fn motor(gain: f64, dead_band: f64, lag: f64) -> MeasuredMotor {
    MeasuredMotor {
        gain: exact(gain),
        dead_band: exact(dead_band),
        lag: exact(lag),
        friction: None,
    }
}

/// Returns a trim toward a top speed of 0.5 m/s, a wheelbase of 0.13 m and a lag of 0.08 s.
fn trim_of(measured: &MeasuredRobot) -> Trim {
    let profile = Profile { motor: MotorProfile::with_lag(0.08), ..Profile::ideal() };
    Trim::new(measured, &robot(0.0, 0.0, 0.0), &profile).unwrap()
}

/// Returns the trim of a robot with unequal motors, which was measured at 8 V.
fn unequal(left_lag: f64) -> Trim {
    trim_of(&MeasuredRobot {
        volts: Some(8.0),
        wheelbase: exact(0.143),
        left: motor(0.625, 0.1, left_lag),
        right: motor(1.0, 0.2, 0.08),
        ..MeasuredRobot::default()
    })
}

fn coasting() -> Trim {
    let motor = MeasuredMotor { friction: exact(0.1), ..motor(0.63, 0.1, 0.07) };
    let model = [Quantity::Curve, Quantity::Coasting].map(|term| (term, Estimate::new(1.0, 0.0)));
    trim_of(&MeasuredRobot { left: motor, right: motor, model: model.into(), ..Default::default() })
}

#[test]
fn each_motor_gets_the_power_for_the_common_speed_and_more_from_a_sagging_battery() {
    // Each case has the controls, the battery's voltage and the expected powers. 0.3 V is a broken
    // sensor.
    let cases = [
        ([0.5, 0.5], Some(8.0), [0.46, 0.4]),
        ([0.5, 0.5], Some(6.4), [0.575, 0.5]),
        ([0.5, 0.5], Some(0.3), [0.46, 0.4]),
        ([-0.5, 0.5], None, [-0.496, 0.42]),
    ];
    for (controls, volts, [left, right]) in cases {
        let inputs = TrimInputs { volts, ..TrimInputs::default() };
        let powers = unequal(0.08).powers(controls, inputs, TICK);
        assert_near(powers[0], left, 1e-4);
        assert_near(powers[1], right, 1e-4);
    }
}

#[test]
fn a_quick_motor_is_held_back_at_first_and_a_driver_that_brakes_gets_no_power_at_a_stop() {
    let mut trim = unequal(0.04);
    let inputs = TrimInputs { may_brake: true, ..TrimInputs::default() };
    let powers: Vec<f64> = (0..50).map(|_| trim.powers([0.5; 2], inputs, TICK)[0]).collect();
    assert_near(powers[0], 0.3, 0.005);
    assert_near(powers[49], 0.46, 1e-4);
    assert_eq!(trim.powers([0.0; 2], inputs, TICK), [0.0; 2]);
}

/// Drives a wheel on a coasting driver at half speed for a second, and then stops it for two.
/// Returns its speed before the stop, how far it rolled on, and the powers during the stop.
fn drive_and_stop(may_brake: bool) -> (f64, f64, Vec<f64>) {
    let mut trim = coasting();
    let inputs = TrimInputs { may_brake, ..TrimInputs::default() };
    let (mut speed, mut cruise, mut rolled, mut powers) = (0.0f64, 0.0, 0.0, Vec::new());
    for tick in 0..150 {
        let is_stopping = tick >= 50;
        let [power, _] = trim.powers([if is_stopping { 0.0 } else { 0.5 }; 2], inputs, TICK);
        for _ in 0..20 {
            let force = 0.7 * power - power.abs() * speed;
            speed = (speed + (force - 0.07) * 0.001 / 0.07).max(0.0);
            rolled += if is_stopping { speed * 0.001 } else { 0.0 };
        }
        if is_stopping { powers.push(power) } else { cruise = speed }
    }
    (cruise, rolled, powers)
}

#[test]
fn a_coasting_wheel_gets_its_speed_and_is_braked_to_a_stop_only_if_that_is_allowed() {
    let (cruise, rolled, powers) = drive_and_stop(true);
    assert_near(cruise, 0.25, 0.002);
    // A motor that brakes would roll on by its speed times its lag.
    assert_near(rolled, 0.25 * 0.08, 0.005);
    assert!(powers[0] < -0.1 && powers.iter().all(|power| *power <= 0.0));
    assert_eq!(powers[15..], [0.0; 85]);

    let (_, rolled, powers) = drive_and_stop(false);
    assert_near(rolled, 0.25 * 0.25 / 2.0, 0.001);
    assert_eq!(powers, [0.0; 100]);
}

#[test]
fn only_a_coasting_robot_that_is_driven_gets_more_power_when_it_is_seen_to_lag() {
    let power = |mut trim: Trim, control, drift| {
        let feedback = Some(MotionFeedback { drift: [drift, 0.0], ..MotionFeedback::default() });
        let inputs = TrimInputs { feedback, may_brake: true, ..TrimInputs::default() };
        (0..50).map(|_| trim.powers([control; 2], inputs, TICK)[0]).last().unwrap()
    };
    assert!(power(coasting(), 0.3, -0.1) > power(coasting(), 0.3, 0.0) + 0.005);
    assert_eq!(power(coasting(), 0.0, -0.5), 0.0);
    assert_eq!(power(unequal(0.08), 0.3, -0.1), power(unequal(0.08), 0.3, 0.0));
}

/// Returns the steady powers of a robot that is commanded along +x, and is then seen at `measured`
/// when it should be at the origin.
fn powers_when_seen_at(measured: Pose, control: f64, is_touching: bool) -> [f64; 2] {
    let mut trim = unequal(0.08);
    let powers = (0..100).map(|tick| {
        let measured = if tick < 25 { Pose::default() } else { measured };
        let feedback = Some(MotionFeedback { measured, ..MotionFeedback::default() });
        let inputs = TrimInputs { feedback, is_touching, ..TrimInputs::default() };
        trim.powers([control; 2], inputs, TICK)
    });
    powers.last().unwrap()
}

#[test]
fn a_robot_that_strays_is_steered_back_gently_unless_it_was_pushed() {
    let on_path = powers_when_seen_at(Pose::default(), 0.5, false);
    let change = |measured, is_touching| {
        let powers = powers_when_seen_at(measured, 0.5, is_touching);
        [0, 1].map(|side| ((powers[side] - on_path[side]) * 1e3).round())
    };
    // Turned or shifted to the left, it steers to the right.
    for measured in [Pose::new(0.0, 0.0, 0.03), Pose::new(0.0, 0.01, 0.0)] {
        let [left, right] = change(measured, false);
        assert!(left > 0.0 && right < 0.0, "{left} and {right}");
        assert_eq!(change(measured, true), [0.0; 2]);
    }
    // Far behind, it gains 8% of 0.25 m/s, for which the two motors need this many thousandths.
    assert_eq!(change(Pose::new(-0.03, 0.0, 0.0), false), [29.0, 16.0]);
    assert_eq!(change(Pose::new(-0.05, 0.0, 0.0), false), [0.0; 2]);
    assert_eq!(powers_when_seen_at(Pose::new(-0.03, 0.0, 0.1), 0.0, false), [0.0; 2]);
}

#[test]
fn a_pose_that_is_stuck_or_reversed_makes_a_coasting_robot_little_faster() {
    for seen_share in [0.0, -1.0] {
        let mut trim = coasting();
        let drift = [(seen_share - 1.0) * 0.08, 0.0];
        let feedback = Some(MotionFeedback { drift, ..MotionFeedback::default() });
        let inputs = TrimInputs { feedback, ..TrimInputs::default() };
        let power = (0..500).map(|_| trim.powers([0.16; 2], inputs, TICK)[0]).last().unwrap();
        let steady_speed = 0.7 - 0.07 / power;
        assert!((0.08..0.1).contains(&steady_speed), "{steady_speed}");
    }
}

#[test]
fn a_tiny_command_brakes_as_a_stop_does_and_a_blocked_robot_is_not_braked() {
    let first_power = |control, is_touching| {
        let mut trim = coasting();
        let inputs = TrimInputs { may_brake: true, ..TrimInputs::default() };
        (0..50).for_each(|_| _ = trim.powers([0.8; 2], inputs, TICK));
        trim.powers([control; 2], TrimInputs { is_touching, ..inputs }, TICK)[0]
    };
    assert!(first_power(0.0, false) < -0.1);
    assert_near(first_power(1e-6, false), first_power(0.0, false), 0.001);
    assert_eq!(first_power(0.0, true), 0.0);
}
