//! The model of one DC motor with its driver.
//!
//! With the wheel's speed `s` as a fraction of its top speed, the motor obeys
//! `lag × ds/dt = drive − damping × s − friction × sign(s)`. The power sets the drive and the damping.

use botfield_core::MotorResponse;
use serde::{Deserialize, Serialize};

/// A motor and its driver. With only a `lag`, the speed follows the power as a first-order lag.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MotorProfile {
    /// The time constant, in seconds. With a `curve`, it is that at full power.
    pub lag: f64,
    /// The largest command that doesn't turn the wheel, from 0 to 1.
    #[serde(default)]
    pub dead_band: f64,
    /// The share of full power that dry friction takes. It stops a wheel sooner than the lag alone.
    #[serde(default)]
    pub friction: f64,
    /// The share of the motor's braking that is missing between the driver's pulses. It bends the
    /// response to power, and slows it at low power.
    #[serde(default)]
    pub curve: f64,
    /// The share of the motor's braking that is missing at a power of 0, so that the wheel rolls on.
    #[serde(default)]
    pub coasting: f64,
    /// The seconds in which the driver lets the power rise from 0 to 1. It falls at once.
    #[serde(default)]
    pub ramp: f64,
}

/// What a driver does to its motor during one step.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MotorEffort {
    /// The push on a wheel that stands, as the fraction of the top speed that would cancel it.
    pub drive: f64,
    /// The share of the motor's braking by its back EMF that acts.
    pub damping: f64,
}

impl MotorEffort {
    /// Returns the effort that makes a frictionless wheel approach this fraction of its top speed.
    pub const fn toward(speed: f64) -> Self {
        Self { drive: speed, damping: 1.0 }
    }

    /// Returns the mean effort over a step of which `other` takes up `fraction`.
    #[must_use]
    pub fn lerp(self, other: Self, fraction: f64) -> Self {
        Self {
            drive: self.drive + (other.drive - self.drive) * fraction,
            damping: self.damping + (other.damping - self.damping) * fraction,
        }
    }
}

impl MotorProfile {
    /// Returns a motor that is a first-order lag and nothing else.
    pub fn with_lag(lag: f64) -> Self {
        Self { lag, ..Self::default() }
    }

    /// Returns the lag with which implicit steps of `tick` seconds match this motor. See
    /// [`Profile::discretised`](super::Profile::discretised).
    pub fn discretised_lag(self, tick: f64) -> f64 {
        if self.lag > 0.0 { tick / libm::expm1(tick / self.lag) } else { 0.0 }
    }

    /// Returns a wheel's steady speed at `command`, as a fraction of its top speed.
    pub fn response(self, command: f64) -> f64 {
        MotorResponse::from(self).speed(command)
    }

    /// Returns the dry friction, in the unit of [`MotorEffort::drive`].
    pub fn friction_force(self) -> f64 {
        self.friction / (1.0 - self.dead_band)
    }

    /// Moves the power that is `applied` toward `power` for `seconds`, and returns the mean effort.
    /// `supply` is the battery's voltage over that at which the motor was measured.
    #[inline]
    pub fn effort(self, applied: &mut f64, power: f64, supply: f64, seconds: f64) -> MotorEffort {
        if power == 0.0 {
            *applied = 0.0;
            return MotorEffort { drive: 0.0, damping: 1.0 - self.coasting };
        }
        let from = (*applied * power.signum()).max(0.0);
        let rise_time = (power.abs() - from) * self.ramp;
        let (end, mean) = if rise_time <= 0.0 {
            (power.abs(), power.abs())
        } else if rise_time <= seconds {
            (power.abs(), power.abs() - (power.abs() - from) * rise_time / (2.0 * seconds))
        } else {
            (from + seconds / self.ramp, from + seconds / (2.0 * self.ramp))
        };
        *applied = end.copysign(power);
        let drive = (mean * supply - self.dead_band + self.friction).max(0.0);
        MotorEffort {
            drive: (drive / (1.0 - self.dead_band)).copysign(power),
            damping: 1.0 - self.curve * (1.0 - mean),
        }
    }
}

impl From<MotorProfile> for MotorResponse {
    fn from(motor: MotorProfile) -> Self {
        Self { gain: 1.0, dead_band: motor.dead_band, curve: motor.curve }
    }
}
