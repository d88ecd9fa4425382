//! A measured value with its uncertainty.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The most decimal places that are kept, however small the deviation is.
const MAX_DECIMALS: f64 = 7.0;

/// A value and its standard deviation. A file holds it as `[value, deviation]`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<f64>", into = "[f64; 2]")]
pub struct Estimate {
    /// The best estimate.
    pub value: f64,
    /// The standard deviation, in the value's unit.
    pub deviation: f64,
}

impl Estimate {
    /// Creates an estimate from a value and its standard deviation.
    pub fn new(value: f64, deviation: f64) -> Self {
        Self { value, deviation }
    }

    /// Multiplies both numbers by a positive `factor`.
    #[must_use]
    pub fn scaled(self, factor: f64) -> Self {
        Self::new(self.value * factor, self.deviation * factor)
    }

    /// Rounds both numbers at the second significant digit of the deviation.
    pub fn rounded(self) -> Self {
        let scale = 10f64.powi(self.decimals());
        Self::new((self.value * scale).round() / scale, (self.deviation * scale).round() / scale)
    }

    /// Returns the number of decimal places that shows two significant digits of the deviation.
    fn decimals(self) -> i32 {
        (1.0 - self.deviation.log10().floor()).clamp(0.0, MAX_DECIMALS) as i32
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
