//! The pose of a marker relative to the body (the robot or obstacle) that carries it.

use std::fmt;

use botfield_core::{Invalid, Pose, Vec2, direction, require_within, wrap_angle};
use serde::Deserialize;

/// The largest angle either way, in radians. It is a little over π, so that a rounded π passes.
const MAX_ANGLE: f64 = 3.2;

/// A marker's pose relative to the middle of a robot's axle, or to an obstacle's centre.
#[derive(Debug, Clone, Copy, PartialEq, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Offset {
    /// The distance ahead to the marker's centre, in metres.
    pub x: f64,
    /// The distance to the left to the marker's centre, in metres.
    pub y: f64,
    /// The angle from the body's front to the marker's, in radians counter-clockwise.
    pub angle: f64,
}

impl Offset {
    /// The offset of a marker that is centred and faces forward.
    pub const NONE: Self = Self { x: 0.0, y: 0.0, angle: 0.0 };

    /// Returns the marker's centre in the body's frame.
    pub fn position(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }

    /// Returns the pose of the body whose marker is at `marker`.
    pub fn body_at(self, marker: Pose) -> Pose {
        let angle = wrap_angle(marker.angle - self.angle);
        Pose::at(marker.position() - direction(angle).rotate(self.position()), angle)
    }

    /// Returns the true offset, given that poses computed with this one are still off by
    /// `residual`.
    pub fn corrected_by(self, residual: Self) -> Self {
        let position = residual.position() + direction(residual.angle).rotate(self.position());
        Self { x: position.x, y: position.y, angle: wrap_angle(residual.angle + self.angle) }
    }

    /// Checks that the marker's centre lies within the body's `radius` along each axis. `key` is
    /// the offset's path in the YAML file, for the error.
    pub(super) fn check(self, key: &str, radius: f64) -> Result<(), Invalid> {
        require_within(&format!("{key}.x"), self.x, -radius..=radius, "metres")?;
        require_within(&format!("{key}.y"), self.y, -radius..=radius, "metres")?;
        require_within(&format!("{key}.angle"), self.angle, -MAX_ANGLE..=MAX_ANGLE, "radians")
    }
}

/// Formats the offset as it is written in the site file, the installation's YAML description.
impl fmt::Display for Offset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Round to three decimals. Adding zero turns a minus zero into a plain one.
        let [x, y, angle] =
            [self.x, self.y, self.angle].map(|value| (value * 1e3).round() / 1e3 + 0.0);
        write!(f, "offset: {{ x: {x}, y: {y}, angle: {angle} }}")
    }
}
