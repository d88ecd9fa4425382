//! Steers a two-wheeled robot, for the built-in strategies of every game that has such robots.
//!
//! A power is a fraction of the top speed or of the top rate of turn, from -1 to 1.

mod reversal_limiter;

use botfield_core::MotorResponse;
pub(crate) use reversal_limiter::ReversalLimiter;

/// The response that the built-ins assume. Hobby motors don't turn at all within the dead band.
pub(crate) const MOTOR_RESPONSE: MotorResponse = MotorResponse::linear(1.0, 0.1);
/// A wheel that should go slower than this fraction of its top speed is stopped. A lower value aims
/// more finely, but lets the camera's noise rock the robot.
const MIN_WHEEL_SPEED: f64 = 0.06;
/// A robot that can turn faster than this, in radians a second, gets a lower [`MIN_WHEEL_SPEED`],
/// since it would otherwise ignore heading errors that make it miss.
const AGILE_SPIN: f64 = 10.0;
/// The rate of turn, in radians a second, for each radian of heading error.
const HEADING_GAIN: f64 = 10.0;
/// Forward power falls with the heading error, and is zero from this many radians.
const MAX_DRIVING_ERROR: f64 = 0.9;

/// Turns powers and heading errors into commands for the left and the right motor.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Steering {
    /// The robot's highest rate of turn, in radians a second.
    pub top_spin: f64,
}

impl Steering {
    /// Mixes a forward and a turning power. If the motors can't give both, turning has priority.
    /// The least wheel speed is multiplied by `fineness`.
    pub fn drive(self, forward: f64, turn: f64, fineness: f64) -> [f64; 2] {
        let turn = turn.clamp(-1.0, 1.0);
        let forward = forward.clamp(turn.abs() - 1.0, 1.0 - turn.abs());
        let least = MIN_WHEEL_SPEED * (AGILE_SPIN / self.top_spin).min(1.0).powi(2) * fineness;
        [forward - turn, forward + turn]
            .map(|speed| if speed.abs() < least { 0.0 } else { MOTOR_RESPONSE.command_for(speed) })
    }

    /// Returns the turning power that corrects a heading error of `angle` radians. Proportional
    /// control is enough, because the heading in a view is predicted ahead by the motors' lag.
    pub fn turn_power_for(self, angle: f64) -> f64 {
        HEADING_GAIN * angle / self.top_spin
    }

    /// Turns by `angle` radians, and drives with the power `forward` once that is nearly done.
    pub fn turn_and_drive(self, angle: f64, forward: f64) -> [f64; 2] {
        let forward = forward * (1.0 - angle.abs() / MAX_DRIVING_ERROR).max(0.0);
        self.drive(forward, self.turn_power_for(angle), 1.0)
    }
}
