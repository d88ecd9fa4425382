//! The static model of a motor, from its command to its wheel's steady speed and back.

use serde::{Deserialize, Serialize};

/// A motor whose speed is zero within a dead band, and rises with the command beyond it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct MotorResponse {
    /// The speed at full power, as a multiple of the nominal top speed.
    pub gain: f64,
    /// The largest command that doesn't turn the wheel, from 0 to 1.
    pub dead_band: f64,
    /// How far the response bends, up to 1. At 0 it is a straight line. Near 1 most of the speed
    /// comes at low power, as with a driver that coasts between its pulses.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub curve: f64,
}

fn is_zero(value: &f64) -> bool {
    *value == 0.0
}

impl Default for MotorResponse {
    fn default() -> Self {
        Self::linear(1.0, 0.0)
    }
}

impl MotorResponse {
    /// Creates a response that is a straight line beyond its dead band.
    pub const fn linear(gain: f64, dead_band: f64) -> Self {
        Self { gain, dead_band, curve: 0.0 }
    }

    /// Returns the steady speed at `command`, as a fraction of the nominal top speed.
    pub fn speed(self, command: f64) -> f64 {
        let beyond = command.abs() - self.dead_band;
        if beyond <= 0.0 {
            return 0.0;
        }
        let damping = 1.0 - self.curve + self.curve * command.abs();
        (beyond / ((1.0 - self.dead_band) * damping) * self.gain).copysign(command)
    }

    /// Returns the command from -1 to 1 that comes nearest to giving `speed`.
    pub fn command_for(self, speed: f64) -> f64 {
        if speed == 0.0 {
            return 0.0;
        }
        if speed.abs() >= self.gain {
            return speed.signum();
        }
        let beyond = (1.0 - self.dead_band) * speed.abs() / self.gain;
        ((self.dead_band + beyond * (1.0 - self.curve)) / (1.0 - beyond * self.curve))
            .copysign(speed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::assert_near;

    #[test]
    fn a_wheel_stands_within_its_dead_band_and_a_command_skips_it() {
        let motor = MotorResponse::linear(2.0, 0.25);
        assert_eq!([0.2, -0.625, 1.0].map(|command| motor.speed(command)), [0.0, -1.0, 2.0]);
        assert_eq!([0.0, -1.0, 3.0].map(|speed| motor.command_for(speed)), [0.0, -0.625, 1.0]);
    }

    #[test]
    fn a_curved_response_gains_its_speed_early_and_is_inverted() {
        let motor = MotorResponse { gain: 1.0, dead_band: 0.2, curve: 1.0 };
        assert_near(motor.speed(-0.4), -0.625, 1e-12);
        assert_near(motor.command_for(-0.625), -0.4, 1e-12);
        assert_near(motor.speed(1.0), 1.0, 1e-12);
    }
}
