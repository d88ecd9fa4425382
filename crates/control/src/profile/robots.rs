//! Each robot as it was measured, before any trim.

use std::fmt;

use botfield_core::{Invalid, require_within};
use serde::{Deserialize, Serialize};

use super::Quantity;

/// A file holds it as `[value, deviation]`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<f64>", into = "[f64; 2]")]
pub struct Estimate {
    pub value: f64,
    /// One standard deviation.
    pub deviation: f64,
}

/// What is absent was not determined.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MeasuredRobot {
    pub name: String,
    /// The battery's, at which the gains and the dead bands hold.
    pub volts: Option<f64>,
    /// Seconds from sending a command to its motors getting it.
    pub delay: Option<Estimate>,
    pub wheelbase: Option<Estimate>,
    pub traction: Option<Estimate>,
    pub left: MeasuredMotor,
    pub right: MeasuredMotor,
}

#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MeasuredMotor {
    /// Its wheel's metres a second at full power.
    pub gain: Option<Estimate>,
    pub dead_band: Option<Estimate>,
    pub lag: Option<Estimate>,
}

impl Estimate {
    pub fn new(value: f64, deviation: f64) -> Self {
        Self { value, deviation }
    }

    /// To the two digits of its deviation that mean anything.
    pub fn rounded(self) -> Self {
        let scale = 10f64.powi(self.decimals());
        Self::new((self.value * scale).round() / scale, (self.deviation * scale).round() / scale)
    }

    fn decimals(self) -> i32 {
        (1.0 - self.deviation.log10().floor()).clamp(0.0, 7.0) as i32
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = self.decimals() as usize;
        write!(f, "{:.decimals$} ± {:.decimals$}", self.value, self.deviation)
    }
}

impl TryFrom<Vec<f64>> for Estimate {
    type Error = &'static str;

    fn try_from(numbers: Vec<f64>) -> Result<Self, Self::Error> {
        match numbers[..] {
            [value, deviation] if deviation >= 0.0 => Ok(Self::new(value, deviation)),
            _ => Err("expected a value and its uncertainty, such as [0.5, 0.01]"),
        }
    }
}

impl From<Estimate> for [f64; 2] {
    fn from(estimate: Estimate) -> Self {
        [estimate.value, estimate.deviation]
    }
}

impl MeasuredRobot {
    pub fn motors(&self) -> [MeasuredMotor; 2] {
        [self.left, self.right]
    }

    /// Each value with its key, and the quantity whose range and unit it has.
    pub fn slots(&mut self) -> [(&'static str, Quantity, &mut Option<Estimate>); 9] {
        [
            ("delay", Quantity::CommandDelay, &mut self.delay),
            ("wheelbase", Quantity::Wheelbase, &mut self.wheelbase),
            ("traction", Quantity::Traction, &mut self.traction),
            ("left.gain", Quantity::TopSpeed, &mut self.left.gain),
            ("left.dead_band", Quantity::DeadBand, &mut self.left.dead_band),
            ("left.lag", Quantity::Lag, &mut self.left.lag),
            ("right.gain", Quantity::TopSpeed, &mut self.right.gain),
            ("right.dead_band", Quantity::DeadBand, &mut self.right.dead_band),
            ("right.lag", Quantity::Lag, &mut self.right.lag),
        ]
    }

    /// As [`slots`](Self::slots), to read.
    pub fn values(&self) -> [(&'static str, Quantity, Option<Estimate>); 9] {
        self.clone().slots().map(|(key, quantity, slot)| (key, quantity, *slot))
    }
}

pub(super) fn check(robots: &[MeasuredRobot]) -> Result<(), Invalid> {
    for (index, robot) in robots.iter().enumerate() {
        let key = |name: &str| format!("robots.{index}.{name}");
        if robots[..index].iter().any(|other| other.name.eq_ignore_ascii_case(&robot.name)) {
            return Err(Invalid::new(key("name"), "this robot is listed twice", "keep one"));
        }
        if let Some(volts) = robot.volts {
            require_within(&key("volts"), volts, 0.001..=100.0, "volts")?;
        }
        for (name, quantity, estimate) in robot.values() {
            if let Some(Estimate { value, .. }) = estimate {
                require_within(&key(name), value, quantity.range(), quantity.unit())?;
            }
        }
    }
    Ok(())
}
