//! The tables of a robot fish's speeds and rates of turn. Both come in fixed levels, called gears.

use serde::{Deserialize, Serialize};

use super::{Invalid, require_within};

/// What each of a robot fish's 15 speed gears and 15 turn gears does. Each table is indexed by
/// gear.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gears {
    /// The steady speed in each speed gear, in metres a second.
    pub speed: Vec<f64>,
    /// The steady rate of turn in each turn gear, in radians a second counter-clockwise.
    pub turn_rate: Vec<f64>,
    /// The tail's beat frequency in each speed gear, in hertz.
    pub tail_frequency: Vec<f64>,
    /// How far the tail bends to the right in each turn gear, from -1 to 1.
    pub tail_bias: Vec<f64>,
    /// The time to reach each gear's speed from rest, in seconds.
    pub speed_rise: Vec<f64>,
    /// The time to slow to each gear's speed from the top speed, in seconds.
    pub speed_fall: Vec<f64>,
    /// The time to reach each gear's rate of turn from going straight, in seconds.
    pub turn_rise: Vec<f64>,
    /// The time to fall to each gear's rate of turn from the hardest turn, in seconds.
    pub turn_fall: Vec<f64>,
}

impl Gears {
    /// The highest gear.
    pub const TOP: u8 = 14;
    /// The turn gear that goes straight ahead.
    pub const STRAIGHT: u8 = 7;

    /// Returns the two controls that select a speed gear and a turn gear. The speed control is from
    /// 0 to 1, and the turn control from -1 (right) to 1 (left).
    pub fn controls([speed, turn]: [u8; 2]) -> [f64; 2] {
        let top = f64::from(Self::TOP);
        let straight = f64::from(Self::STRAIGHT);
        [f64::from(speed) / top, (straight - f64::from(turn)) / straight]
    }

    /// Returns the speed gear and the turn gear that are nearest to two controls.
    pub fn nearest([speed, turn]: [f64; 2]) -> [u8; 2] {
        let top = f64::from(Self::TOP);
        let straight = f64::from(Self::STRAIGHT);
        [speed * top, straight - turn * straight].map(|gear| ((gear + 0.5) as u8).min(Self::TOP))
    }

    /// Checks the tables, which a settings file holds under `gears`.
    pub fn check(&self) -> Result<(), Invalid> {
        let time_range = || 0.001..=100.0;
        let tables = [
            ("speed", &self.speed, 0.0..=5.0, "metres a second"),
            ("turn_rate", &self.turn_rate, -5.0..=5.0, "radians a second"),
            ("tail_frequency", &self.tail_frequency, 0.0..=5.0, "beats a second"),
            ("tail_bias", &self.tail_bias, -1.0..=1.0, ""),
            ("speed_rise", &self.speed_rise, time_range(), "seconds"),
            ("speed_fall", &self.speed_fall, time_range(), "seconds"),
            ("turn_rise", &self.turn_rise, time_range(), "seconds"),
            ("turn_fall", &self.turn_fall, time_range(), "seconds"),
        ];
        for (name, table, range, unit) in tables {
            if table.len() != usize::from(Self::TOP) + 1 {
                let cause = format!("it has {} values, and the gears are 0 to 14", table.len());
                return Err(Invalid::new(format!("gears.{name}"), cause, "give 15 values"));
            }
            for (gear, value) in table.iter().enumerate() {
                require_within(&format!("gears.{name}.{gear}"), *value, range.clone(), unit)?;
            }
        }
        Ok(())
    }
}
