//! Where a marker lies on its body.

use std::fmt;

use botfield_core::{Invalid, Pose, Vec2, direction, require_within, wrap_angle};
use serde::Deserialize;

/// From the middle of a robot's axle, or an obstacle's centre.
#[derive(Debug, Clone, Copy, PartialEq, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Offset {
    /// Metres ahead, and to the left, to the marker's centre.
    pub x: f64,
    pub y: f64,
    /// Radians counter-clockwise from the body's front to the marker's.
    pub angle: f64,
}

impl Offset {
    pub const NONE: Self = Self { x: 0.0, y: 0.0, angle: 0.0 };

    pub fn position(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }

    /// The pose of a body whose marker is at `marker`.
    pub fn body_at(self, marker: Pose) -> Pose {
        let angle = wrap_angle(marker.angle - self.angle);
        Pose::at(marker.position() - direction(angle).rotate(self.position()), angle)
    }

    /// The whole offset, if the pose that this one gives is still off the body by `rest`.
    pub fn corrected_by(self, rest: Self) -> Self {
        let place = rest.position() + direction(rest.angle).rotate(self.position());
        Self { x: place.x, y: place.y, angle: wrap_angle(rest.angle + self.angle) }
    }

    /// A marker's centre lies within the `radius` of its body.
    pub(super) fn check(self, key: &str, radius: f64) -> Result<(), Invalid> {
        require_within(&format!("{key}.x"), self.x, -radius..=radius, "metres")?;
        require_within(&format!("{key}.y"), self.y, -radius..=radius, "metres")?;
        require_within(&format!("{key}.angle"), self.angle, -3.2..=3.2, "radians")
    }
}

/// As a site file holds it.
impl fmt::Display for Offset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Adding zero turns a minus zero into a plain one.
        let [x, y, angle] =
            [self.x, self.y, self.angle].map(|value| (value * 1e3).round() / 1e3 + 0.0);
        write!(f, "offset: {{ x: {x}, y: {y}, angle: {angle} }}")
    }
}
