//! The measured delay, wheels and motors of each real robot, before any correction that makes the
//! robots drive alike.

use std::collections::BTreeMap;

use botfield_core::{Invalid, require_within};
use serde::{Deserialize, Serialize};

use super::{Estimate, MotorProfile, Profile, Quantity};
use crate::DriveDynamics;

/// The measurements of one real robot. A value that couldn't be determined is `None`.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MeasuredRobot {
    /// The robot's name in the site file, which lists an arena's hardware.
    pub name: String,
    /// The battery's voltage at which the gains and the dead bands were measured.
    pub volts: Option<f64>,
    /// The time from sending a command to the motors getting it, in seconds.
    pub delay: Option<Estimate>,
    /// The distance between the wheels, in metres.
    pub wheelbase: Option<Estimate>,
    /// The coefficient of friction between tyre and floor.
    pub traction: Option<Estimate>,
    /// The left motor.
    pub left: MeasuredMotor,
    /// The right motor.
    pub right: MeasuredMotor,
    /// Its value of each of [`Quantity::MODEL_TERMS`]. One that is absent has no effect.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub model: BTreeMap<Quantity, Estimate>,
}

/// The measurements of one motor. A value that couldn't be determined is `None`.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MeasuredMotor {
    /// The wheel's speed at full power, in metres a second.
    pub gain: Option<Estimate>,
    /// The largest command that doesn't turn the wheel, from 0 to 1.
    pub dead_band: Option<Estimate>,
    /// The time constant, in seconds.
    pub lag: Option<Estimate>,
    /// The share of full power that dry friction takes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub friction: Option<Estimate>,
}

impl MeasuredRobot {
    /// Returns the left and the right motor.
    pub fn motors(&self) -> [MeasuredMotor; 2] {
        [self.left, self.right]
    }

    /// Returns a profile with the robot's [`model`](Self::model) terms, and nothing else.
    pub fn model_terms(&self) -> Profile {
        let mut profile = Profile::ideal();
        self.model.iter().for_each(|(term, estimate)| profile.set(*term, estimate.value));
        profile
    }

    /// Returns the robot's equations of motion, or `None` unless both its gains were measured. Any
    /// other geometry or lag that is missing comes from `nominal`.
    pub fn dynamics(&self, nominal: &DriveDynamics) -> Option<DriveDynamics> {
        let value_or =
            |estimate: Option<Estimate>, other: f64| estimate.map_or(other, |known| known.value);
        let terms = self.model_terms();
        Some(DriveDynamics {
            wheelbase: value_or(self.wheelbase, nominal.wheelbase),
            traction: value_or(self.traction, nominal.traction),
            gains: [self.left.gain?.value, self.right.gain?.value],
            motors: self.motors().map(|motor| MotorProfile {
                lag: value_or(motor.lag, nominal.motors[0].lag),
                dead_band: value_or(motor.dead_band, 0.0),
                friction: value_or(motor.friction, 0.0),
                ..terms.motor
            }),
            handling: terms.handling,
            ..*nominal
        })
    }

    /// Returns a `(key, quantity, estimate)` for each measurement, for editing. The key names it in
    /// a file, and the quantity gives its allowed range and its unit.
    pub fn estimates_mut(&mut self) -> [(&'static str, Quantity, &mut Option<Estimate>); 11] {
        [
            ("delay", Quantity::CommandDelay, &mut self.delay),
            ("wheelbase", Quantity::Wheelbase, &mut self.wheelbase),
            ("traction", Quantity::Traction, &mut self.traction),
            ("left.gain", Quantity::TopSpeed, &mut self.left.gain),
            ("left.dead_band", Quantity::DeadBand, &mut self.left.dead_band),
            ("left.lag", Quantity::Lag, &mut self.left.lag),
            ("left.friction", Quantity::MotorFriction, &mut self.left.friction),
            ("right.gain", Quantity::TopSpeed, &mut self.right.gain),
            ("right.dead_band", Quantity::DeadBand, &mut self.right.dead_band),
            ("right.lag", Quantity::Lag, &mut self.right.lag),
            ("right.friction", Quantity::MotorFriction, &mut self.right.friction),
        ]
    }

    /// Returns the same as [`estimates_mut`](Self::estimates_mut), with copies of the estimates.
    pub fn values(&self) -> [(&'static str, Quantity, Option<Estimate>); 11] {
        self.clone().estimates_mut().map(|(key, quantity, slot)| (key, quantity, *slot))
    }
}

/// Checks that every value is in range, and that no robot is listed twice.
pub(super) fn check(robots: &[MeasuredRobot]) -> Result<(), Invalid> {
    for (index, robot) in robots.iter().enumerate() {
        let key = |name: &str| format!("robots.{index}.{name}");
        if robots[..index].iter().any(|other| other.name.eq_ignore_ascii_case(&robot.name)) {
            return Err(Invalid::new(key("name"), "this robot is listed twice", "keep one"));
        }
        if let Some(volts) = robot.volts {
            require_within(&key("volts"), volts, 0.001..=100.0, "volts")?;
        }
        for (term, Estimate { value, .. }) in &robot.model {
            let key = key(&format!("model.{}", term.key()));
            if !Quantity::MODEL_TERMS.contains(term) {
                return Err(Invalid::new(key, "this isn't a value of one robot", "remove it"));
            }
            require_within(&key, *value, term.range(), term.unit())?;
        }
        for (name, quantity, estimate) in robot.values() {
            if let Some(Estimate { value, .. }) = estimate {
                require_within(&key(name), value, quantity.range(), quantity.unit())?;
            }
        }
    }
    Ok(())
}
