//! Checks the equations of motion against values that are worked out by hand.

use botfield_core::samples::{TICK, WHEELS, assert_near, robot};

use super::*;

/// Returns a robot with a top speed of 0.5 m/s and a wheelbase of 0.13 m, which never slips.
fn dynamics(motor: MotorProfile, handling: HandlingProfile) -> DriveDynamics {
    let wheels = DifferentialDrive { traction: NO_SLIP_TRACTION, ..WHEELS };
    DriveDynamics::new(&robot(0.0, 0.0, 0.0), wheels, motor, handling)
}

/// Returns the speed and the rate of turn after `seconds` at `powers`.
fn after(dynamics: &DriveDynamics, from: [f64; 2], powers: [f64; 2], seconds: f64) -> [f64; 2] {
    let mut state = DriveState { speeds: from, ..DriveState::default() };
    (0..(seconds / TICK).round() as u32)
        .for_each(|_| dynamics.advance(&mut state, powers, 1.0, TICK));
    dynamics.body_motion(state.speeds)
}

#[test]
fn speed_and_turn_each_rise_with_their_own_lag() {
    let handling = HandlingProfile { turn_lag_ratio: 0.5, ..HandlingProfile::default() };
    let robot = dynamics(MotorProfile::with_lag(0.2), handling);
    let one_lag = 1.0 - (-1.0f64).exp();
    assert_near(after(&robot, [0.0; 2], [1.0; 2], 0.2)[0], 0.5 * one_lag, 0.001);
    assert_near(after(&robot, [0.0; 2], [-1.0, 1.0], 0.1)[1], one_lag / 0.13, 0.02);
}

#[test]
fn a_coasting_motor_has_its_curve_and_rolls_on_until_friction_stops_it() {
    let motor = MotorProfile {
        lag: 0.1,
        dead_band: 0.2,
        friction: 0.08,
        curve: 1.0,
        coasting: 1.0,
        ramp: 0.0,
    };
    let robot = dynamics(motor, HandlingProfile::default());
    assert_near(after(&robot, [0.0; 2], [0.4; 2], 5.0)[0], 0.5 * 0.625, 1e-6);
    assert_eq!(after(&robot, [0.0; 2], [0.19; 2], 1.0), [0.0; 2]);
    // The friction takes a tenth of the top speed in each lag, which is 0.5 m/s².
    assert_near(after(&robot, [0.4; 2], [0.0; 2], 0.6)[0], 0.1, 1e-9);
    assert_eq!(after(&robot, [0.4; 2], [0.0; 2], 0.82), [0.0; 2]);
}

#[test]
fn a_ramp_delays_a_rise_of_power_and_never_a_fall() {
    let robot =
        dynamics(MotorProfile { ramp: 0.1, ..MotorProfile::default() }, HandlingProfile::default());
    // The mean power of the third tick is that after 50 ms.
    assert_near(after(&robot, [0.0; 2], [1.0; 2], 0.06)[0], 0.25, 1e-9);
    let mut state = DriveState { speeds: [0.5; 2], powers: [1.0; 2] };
    robot.advance(&mut state, [0.2, -1.0], 1.0, TICK);
    assert_near(state.speeds[0], 0.1, 1e-9);
    assert_near(state.speeds[1], -0.05, 1e-9);
}

#[test]
fn a_turn_costs_forward_speed_and_a_straight_none() {
    let handling = HandlingProfile { turn_loss: 0.6, ..HandlingProfile::default() };
    let robot = dynamics(MotorProfile::with_lag(0.05), handling);
    assert_near(after(&robot, [0.0; 2], [1.0; 2], 2.0)[0], 0.5, 1e-9);
    let [speed, spin] = after(&robot, [0.0; 2], [0.0, 1.0], 2.0);
    assert_near(speed, 0.25 * 0.7, 1e-9);
    assert_near(spin, 0.5 / 0.13, 1e-9);
}

#[test]
fn a_spinning_robot_creeps_toward_its_centre_of_mass() {
    let handling = HandlingProfile { centre_of_mass: -0.01, ..HandlingProfile::default() };
    let robot = dynamics(MotorProfile::with_lag(0.05), handling);
    let [speed, spin] = after(&robot, [0.0; 2], [-0.5, 0.5], 2.0);
    assert_near(speed, -0.01 * spin * spin * 0.05, 1e-9);
    assert!(speed < -0.007, "{speed}");
}

#[test]
fn tyres_slip_sooner_forward_than_backward_when_the_caster_takes_weight() {
    let handling = HandlingProfile { traction_bias: 0.2, ..HandlingProfile::default() };
    let robot = DriveDynamics { traction: 0.5, ..dynamics(MotorProfile::default(), handling) };
    assert_near(after(&robot, [0.0; 2], [1.0; 2], 0.04)[0], 0.4 * GRAVITY * 0.04, 1e-9);
    assert_near(after(&robot, [0.0; 2], [-1.0; 2], 0.04)[0], -0.6 * GRAVITY * 0.04, 1e-9);
}
