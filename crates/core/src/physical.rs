//! Measured physical values, which override a game's defaults.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Drive, Edge, Invalid, Setup, Size, require_within};

/// The allowed mass of a body, in kilograms.
pub const MASS_RANGE: RangeInclusive<f64> = 0.01..=100.0;

/// What is known about the real field, robots, obstacles and balls, from measuring the arena or from
/// the organiser's description of it. A value that is `None` overrides nothing.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Physical {
    /// The size of the field.
    pub size: Option<Size>,
    /// The edges that have no wall.
    pub open_edges: Option<Vec<Edge>>,
    /// The speed limit, in metres a second. It can only lower the game's own limit.
    pub speed_cap: Option<f64>,
    /// The values that apply to every robot.
    pub robot: RobotValues,
    /// The values that apply to every obstacle.
    pub obstacle: ObstacleValues,
    /// The radius of each real obstacle, in metres.
    pub obstacle_radii: Option<Vec<f64>>,
    /// The values that apply to every ball.
    pub ball: BallValues,
}

impl Physical {
    /// Adds the speed limit and the open edges to `setup`, whose game may have ignored them.
    pub fn limit(&self, setup: &mut Setup) {
        setup.speed_cap = setup.speed_cap.min(self.speed_cap.unwrap_or(f64::INFINITY));
        for edge in self.open_edges.iter().flatten() {
            if !setup.open_edges.contains(edge) {
                setup.open_edges.push(*edge);
            }
        }
    }

    /// Returns a copy of `setup` whose bodies have these wheels, masses, friction and bounce.
    pub fn applied_to(&self, setup: &Setup) -> Setup {
        let Self { robot, obstacle, ball, .. } = self;
        let mut setup = setup.clone();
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
                Drive::Rolling(rolling) => {
                    replace(&mut rolling.rolling_resistance, ball.rolling_resistance);
                    replace(&mut rolling.restitution, ball.restitution);
                    replace(&mut body.mass, ball.mass);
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
    /// The radius of the robot's outline, in metres.
    pub radius: Option<f64>,
    /// The distance between the wheels, in metres.
    pub wheelbase: Option<f64>,
    /// The speed at full command, in metres a second.
    pub top_speed: Option<f64>,
    /// The mass, in kilograms.
    pub mass: Option<f64>,
    /// The coefficient of friction between tyre and floor.
    pub traction: Option<f64>,
}

impl RobotValues {
    /// The allowed radius, in metres.
    pub const RADIUS: RangeInclusive<f64> = 0.01..=2.0;
    /// The allowed distance between the wheels, in metres.
    pub const WHEELBASE: RangeInclusive<f64> = 0.01..=4.0;
    /// The allowed top speed, in metres a second.
    pub const TOP_SPEED: RangeInclusive<f64> = 0.01..=10.0;
    /// The allowed coefficient of friction between tyre and floor.
    pub const TRACTION: RangeInclusive<f64> = 0.01..=10.0;

    /// Checks the values that are given, which a file holds under `key`.
    pub fn check(&self, key: &str) -> Result<(), Invalid> {
        let values = [
            ("radius", self.radius, Self::RADIUS, "metres"),
            ("wheelbase", self.wheelbase, Self::WHEELBASE, "metres"),
            ("top_speed", self.top_speed, Self::TOP_SPEED, "metres a second"),
            ("mass", self.mass, MASS_RANGE, "kilograms"),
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
    /// The mass, in kilograms.
    pub mass: Option<f64>,
    /// The coefficient of friction with the floor.
    pub floor_friction: Option<f64>,
}

impl ObstacleValues {
    /// The allowed coefficient of friction with the floor.
    pub const FLOOR_FRICTION: RangeInclusive<f64> = 0.0..=10.0;

    /// Checks the values that are given, which a file holds under `key`.
    pub fn check(&self, key: &str) -> Result<(), Invalid> {
        if let Some(mass) = self.mass {
            require_within(&format!("{key}.mass"), mass, MASS_RANGE, "kilograms")?;
        }
        if let Some(friction) = self.floor_friction {
            require_within(&format!("{key}.floor_friction"), friction, Self::FLOOR_FRICTION, "")?;
        }
        Ok(())
    }
}

/// A ball's measurements.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BallValues {
    /// The radius, in metres.
    pub radius: Option<f64>,
    /// The mass, in kilograms.
    pub mass: Option<f64>,
    /// The deceleration of the rolling ball, as a fraction of the acceleration of gravity.
    pub rolling_resistance: Option<f64>,
    /// The fraction of its closing speed with which the ball leaves a wall or a body.
    pub restitution: Option<f64>,
}

impl BallValues {
    /// The allowed radius, in metres.
    pub const RADIUS: RangeInclusive<f64> = 0.005..=0.5;
    /// The allowed mass, in kilograms. A table tennis ball has 0.0027.
    pub const MASS: RangeInclusive<f64> = 0.001..=10.0;
    /// The allowed rolling resistance.
    pub const ROLLING_RESISTANCE: RangeInclusive<f64> = 0.0..=1.0;
    /// The allowed restitution.
    pub const RESTITUTION: RangeInclusive<f64> = 0.0..=1.0;

    /// Returns whether no value is given.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Checks the values that are given, which a file holds under `key`.
    pub fn check(&self, key: &str) -> Result<(), Invalid> {
        let values = [
            ("radius", self.radius, Self::RADIUS, "metres"),
            ("mass", self.mass, Self::MASS, "kilograms"),
            ("rolling_resistance", self.rolling_resistance, Self::ROLLING_RESISTANCE, ""),
            ("restitution", self.restitution, Self::RESTITUTION, ""),
        ];
        values.into_iter().try_for_each(|(name, value, range, unit)| {
            value.map_or(Ok(()), |v| require_within(&format!("{key}.{name}"), v, range, unit))
        })
    }
}

impl Size {
    /// Checks a field's size, which a file holds under `key`.
    pub fn check(self, key: &str) -> Result<(), Invalid> {
        require_within(&format!("{key}.width"), self.width, 0.1..=50.0, "metres")?;
        require_within(&format!("{key}.height"), self.height, 0.1..=50.0, "metres")
    }
}
