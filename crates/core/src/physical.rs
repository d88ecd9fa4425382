//! Measured values that take the place of a game's defaults.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Drive, Edge, Invalid, Setup, Size, require_within};

/// Kilograms that a body may weigh.
pub const MASS: RangeInclusive<f64> = 0.01..=100.0;

/// What a profile or a site knows about the real things. Whatever is absent stays as it was.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Physical {
    /// The field.
    pub size: Option<Size>,
    /// The edges that have no wall.
    pub open_edges: Option<Vec<Edge>>,
    /// Metres a second. It can only lower the cap.
    pub speed_cap: Option<f64>,
    /// Every robot.
    pub robot: RobotValues,
    /// Every obstacle.
    pub obstacle: ObstacleValues,
    /// The radius of each obstacle that exists.
    pub obstacle_radii: Option<Vec<f64>>,
}

impl Physical {
    /// The same match, with bodies that drive, weigh and slide as these values say.
    pub fn applied_to(&self, setup: &Setup) -> Setup {
        let (Self { robot, obstacle, .. }, mut setup) = (self, setup.clone());
        let replace = |value: &mut f64, measured: Option<f64>| *value = measured.unwrap_or(*value);
        for body in &mut setup.bodies {
            match &mut body.drive {
                Drive::Differential(wheels) => {
                    replace(&mut wheels.wheelbase, robot.wheelbase);
                    replace(&mut wheels.top_speed, robot.top_speed);
                    replace(&mut wheels.traction, robot.traction);
                    replace(&mut body.mass, robot.mass);
                }
                Drive::Kinematic { .. }
                | Drive::Swimming { .. }
                | Drive::Afloat
                | Drive::Scripted(_) => {}
                Drive::Passive { floor_friction } => {
                    replace(floor_friction, obstacle.floor_friction);
                    replace(&mut body.mass, obstacle.mass);
                }
            }
        }
        setup
    }
}

/// A robot's measurements.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RobotValues {
    /// Metres.
    pub radius: Option<f64>,
    /// Metres between the wheels.
    pub wheelbase: Option<f64>,
    /// Metres a second at command 1.
    pub top_speed: Option<f64>,
    /// Kilograms.
    pub mass: Option<f64>,
    /// The coefficient of friction between tyre and floor.
    pub traction: Option<f64>,
}

impl RobotValues {
    pub const RADIUS: RangeInclusive<f64> = 0.01..=2.0;
    pub const WHEELBASE: RangeInclusive<f64> = 0.01..=4.0;
    pub const TOP_SPEED: RangeInclusive<f64> = 0.01..=10.0;
    pub const TRACTION: RangeInclusive<f64> = 0.01..=10.0;

    /// Checks the values that are given, which a file holds under `key`.
    pub fn check(&self, key: &str) -> Result<(), Invalid> {
        let values = [
            ("radius", self.radius, Self::RADIUS, "metres"),
            ("wheelbase", self.wheelbase, Self::WHEELBASE, "metres"),
            ("top_speed", self.top_speed, Self::TOP_SPEED, "metres a second"),
            ("mass", self.mass, MASS, "kilograms"),
            ("traction", self.traction, Self::TRACTION, ""),
        ];
        values.into_iter().try_for_each(|(name, value, range, unit)| {
            value.map_or(Ok(()), |v| require_within(&format!("{key}.{name}"), v, range, unit))
        })
    }
}

/// An obstacle's measurements.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ObstacleValues {
    /// Kilograms.
    pub mass: Option<f64>,
    /// The coefficient of friction with the floor.
    pub floor_friction: Option<f64>,
}

impl ObstacleValues {
    pub const FLOOR_FRICTION: RangeInclusive<f64> = 0.0..=10.0;

    /// Checks the values that are given, which a file holds under `key`.
    pub fn check(&self, key: &str) -> Result<(), Invalid> {
        if let Some(mass) = self.mass {
            require_within(&format!("{key}.mass"), mass, MASS, "kilograms")?;
        }
        if let Some(friction) = self.floor_friction {
            require_within(&format!("{key}.floor_friction"), friction, Self::FLOOR_FRICTION, "")?;
        }
        Ok(())
    }
}

impl Size {
    /// Checks a field's size, which a file holds under `key`.
    pub fn check(self, key: &str) -> Result<(), Invalid> {
        require_within(&format!("{key}.width"), self.width, 0.1..=50.0, "metres")?;
        require_within(&format!("{key}.height"), self.height, 0.1..=50.0, "metres")
    }
}
