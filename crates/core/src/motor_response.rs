//! The static model of a motor, from its command to its wheel's steady speed and back.

use serde::{Deserialize, Serialize};

/// A motor whose speed is zero within a dead band, and linear in the command beyond it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct MotorResponse {
    /// The speed at full power, as a multiple of the nominal top speed.
    pub gain: f64,
    /// The largest command that doesn't turn the wheel, from 0 to 1.
    pub dead_band: f64,
}

impl Default for MotorResponse {
    fn default() -> Self {
        Self { gain: 1.0, dead_band: 0.0 }
    }
}

impl MotorResponse {
    /// Returns the steady speed at `command`, as a fraction of the nominal top speed.
    pub fn speed(self, command: f64) -> f64 {
        let beyond = (command.abs() - self.dead_band).max(0.0) / (1.0 - self.dead_band);
        (beyond * self.gain).copysign(command)
    }

    /// Returns the command from -1 to 1 that comes nearest to giving `speed`.
    pub fn command_for(self, speed: f64) -> f64 {
        if speed == 0.0 {
            return 0.0;
        }
        (self.dead_band + (1.0 - self.dead_band) * speed.abs() / self.gain).min(1.0).copysign(speed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wheel_stands_within_its_dead_band_and_a_command_skips_it() {
        let motor = MotorResponse { gain: 2.0, dead_band: 0.25 };
        assert_eq!([0.2, -0.625, 1.0].map(|command| motor.speed(command)), [0.0, -1.0, 2.0]);
        assert_eq!([0.0, -1.0, 3.0].map(|speed| motor.command_for(speed)), [0.0, -0.625, 1.0]);
    }
}
