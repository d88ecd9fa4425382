//! A robot fish: its gears, and its build.

use serde::{Deserialize, Serialize};

use super::{Invalid, Pose, Vec2, quick_direction, require_within};

/// What each of a fish's 15 speed gears and 15 turn gears does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gears {
    /// Metres a second.
    pub speed: Vec<f64>,
    /// Radians a second, counter-clockwise.
    pub turn_rate: Vec<f64>,
    /// Beats a second, by speed gear.
    pub tail_frequency: Vec<f64>,
    /// How far the tail bends to the right, from -1 to 1, by turn gear.
    pub tail_bias: Vec<f64>,
    /// Seconds to reach a gear's speed from rest.
    pub speed_rise: Vec<f64>,
    /// Seconds to fall to it from the top speed.
    pub speed_fall: Vec<f64>,
    /// Seconds to reach a gear's rate of turn from none.
    pub turn_rise: Vec<f64>,
    /// Seconds to fall to it from the hardest turn.
    pub turn_fall: Vec<f64>,
}

impl Gears {
    /// The highest gear.
    pub const TOP: u8 = 14;
    /// The turn gear that goes straight on.
    pub const STRAIGHT: u8 = 7;

    /// What a body must be sent for a speed gear and a turn gear.
    pub fn controls([speed, turn]: [u8; 2]) -> [f64; 2] {
        let (top, straight) = (f64::from(Self::TOP), f64::from(Self::STRAIGHT));
        [f64::from(speed) / top, (straight - f64::from(turn)) / straight]
    }

    /// The gears that are nearest to two controls.
    pub fn of([speed, turn]: [f64; 2]) -> [u8; 2] {
        let (top, straight) = (f64::from(Self::TOP), f64::from(Self::STRAIGHT));
        [speed * top, straight - turn * straight].map(|gear| ((gear + 0.5) as u8).min(Self::TOP))
    }

    /// Checks the tables, which a file holds under `gears`.
    pub fn check(&self) -> Result<(), Invalid> {
        let time = || 0.001..=100.0;
        let tables = [
            ("speed", &self.speed, 0.0..=5.0, "metres a second"),
            ("turn_rate", &self.turn_rate, -5.0..=5.0, "radians a second"),
            ("tail_frequency", &self.tail_frequency, 0.0..=5.0, "beats a second"),
            ("tail_bias", &self.tail_bias, -1.0..=1.0, ""),
            ("speed_rise", &self.speed_rise, time(), "seconds"),
            ("speed_fall", &self.speed_fall, time(), "seconds"),
            ("turn_rise", &self.turn_rise, time(), "seconds"),
            ("turn_fall", &self.turn_fall, time(), "seconds"),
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

/// The angle of each joint from the line of the body. A positive one takes the tail to the right.
pub type Tail = [f64; 3];

/// Metres, ahead of the body's centre and to its left.
pub mod build {
    pub const LENGTH: f64 = 0.160;
    pub const WIDTH: f64 = 0.045;
    /// Where the nose ends, and its half-width there.
    pub const NOSE: [f64; 2] = [0.110, 0.008];
    /// The three joints and the fin: each one's length, and its half-widths at the front and the back.
    pub const TAIL: [[f64; 3]; 4] = [
        [0.088, 0.0234, 0.0193],
        [0.066, 0.0153, 0.0099],
        [0.055, 0.0064, 0.0049],
        [0.055, 0.0049, 0.015],
    ];
    /// The left one, counter-clockwise.
    pub const PECTORAL: [[f64; 2]; 3] = [[0.05, 0.0225], [-0.005, 0.06], [0.01, 0.0225]];
    /// The radius of the circle around all of it, however it bends.
    pub const REACH: f64 = 0.345;
    pub const MASS: f64 = 0.8;
    pub const INERTIA: f64 = MASS * 0.3 * 0.3 / 12.0;
}

/// Where each joint and the fin begin, and the direction in which each runs backward.
pub fn spine(pose: Pose, tail: Tail) -> [(Vec2, Vec2); 4] {
    let backward = -quick_direction(pose.angle);
    let ways = tail.map(|angle| backward.rotate(quick_direction(angle)));
    let mut hinge = pose.position() + backward * build::LENGTH / 2.0;
    std::array::from_fn(|part| {
        let (begins, way) = (hinge, ways[part.min(2)]);
        hinge += way * build::TAIL[part][0];
        (begins, way)
    })
}
