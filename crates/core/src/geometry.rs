//! Poses, shapes and angles on the field.
//!
//! Trigonometry goes through `libm`, which gives the same bits on every platform.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, PI, TAU};

pub use parry2d_f64::math::Vec2;
use serde::{Deserialize, Serialize};

/// A position and a heading on the field.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pose {
    /// The distance to the right of the origin, in metres.
    pub x: f64,
    /// The distance up from the origin as seen from above, in metres.
    pub y: f64,
    /// The heading, in radians counter-clockwise from +x.
    #[serde(default)]
    pub angle: f64,
}

impl Pose {
    /// Creates a pose from its coordinates and its heading.
    pub const fn new(x: f64, y: f64, angle: f64) -> Self {
        Self { x, y, angle }
    }

    /// Creates a pose from a position vector and a heading.
    pub fn at(position: Vec2, angle: f64) -> Self {
        Self::new(position.x, position.y, angle)
    }

    /// Returns the position as a vector.
    pub fn position(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }

    /// Returns the unit vector along the heading.
    pub fn heading(self) -> Vec2 {
        direction(self.angle)
    }

    /// Returns the counter-clockwise turn that would face `point`, from -π to π.
    pub fn turn_toward(self, point: Vec2) -> f64 {
        wrap_angle(bearing_of(point - self.position()) - self.angle)
    }

    /// Returns the pose that is `fraction` of the way to `other`, turning the short way round.
    pub fn interpolate(self, other: Self, fraction: f64) -> Self {
        let angle = wrap_angle(self.angle + wrap_angle(other.angle - self.angle) * fraction);
        Self::at(self.position().lerp(other.position(), fraction), angle)
    }
}

/// The extent of a field.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct Size {
    /// The extent along x, in metres.
    pub width: f64,
    /// The extent along y, in metres.
    pub height: f64,
}

/// The outline of a body or a wall, centred on its pose.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Shape {
    /// A disc.
    Circle {
        /// The radius, in metres.
        radius: f64,
    },
    /// A rectangle.
    Rectangle {
        /// The side along the pose's heading, in metres.
        length: f64,
        /// The side across the pose's heading, in metres.
        width: f64,
    },
}

impl Shape {
    /// Returns the radius of the smallest circle around the shape, in metres.
    pub fn bounding_radius(self) -> f64 {
        match self {
            Self::Circle { radius } => radius,
            Self::Rectangle { length, width } => Vec2::new(length, width).length() / 2.0,
        }
    }

    /// Returns the moment of inertia of a uniform plate of this shape over its mass, in square
    /// metres.
    pub fn inertia_per_kilogram(self) -> f64 {
        match self {
            Self::Circle { radius } => radius * radius / 2.0,
            Self::Rectangle { length, width } => (length * length + width * width) / 12.0,
        }
    }

    /// Returns the vector from `point` to the nearest point of the shape at `pose`. It is zero if
    /// `point` is inside the shape.
    #[inline]
    pub fn offset_from(self, pose: Pose, point: Vec2) -> Vec2 {
        let offset = pose.position() - point;
        match self {
            Self::Circle { radius } => offset * (1.0 - radius / offset.length()).max(0.0),
            Self::Rectangle { length, width } => {
                let half = Vec2::new(length, width) / 2.0;
                let heading = if pose.angle == 0.0 { Vec2::X } else { pose.heading() };
                let local = Vec2::new(offset.dot(heading), heading.perp_dot(offset));
                heading.rotate(local - local.min(half).max(-half))
            }
        }
    }
}

/// Truncates `value` to an integer, and clamps it to a valid index among `count` items.
#[inline]
pub fn clamped_index(value: f64, count: usize) -> usize {
    (value as i32).min(count as i32 - 1).max(0) as usize
}

/// Returns the equivalent angle from -π to π.
pub fn wrap_angle(angle: f64) -> f64 {
    if angle.abs() <= PI { angle } else { angle - TAU * (angle / TAU).round() }
}

/// Returns the unit vector at `angle`.
pub fn direction(angle: f64) -> Vec2 {
    let (sin, cos) = libm::sincos(angle);
    Vec2::new(cos, sin)
}

/// Approximates [`direction`] to within 1e-12 in a third of the time, for angles of a few turns at
/// most. It uses only arithmetic, so it also gives the same bits on every platform.
#[inline]
pub fn fast_direction(angle: f64) -> Vec2 {
    // Adding 1.5 × 2^52 rounds to the nearest integer, and leaves that in the lowest bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    // The angle is split into whole quarter turns, which are looked up, and a small remainder.
    const QUARTERS: [Vec2; 4] = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y];
    let quarters = angle * FRAC_2_PI + ROUNDER;
    let remainder = angle - (quarters - ROUNDER) * FRAC_PI_2;
    // These are the Taylor series of cos(a) in x and of sin(a) / a in y, where a is the remainder.
    // Their terms are paired (Estrin's scheme), so that the processor can work on several at once.
    // `term(n!, n)` gives the size of the coefficient of a^n in each series.
    let term =
        |factorial: f64, power: f64| Vec2::new(1.0 / factorial, 1.0 / (factorial * (power + 1.0)));
    let square = remainder * remainder;
    let fourth = square * square;
    let low =
        (1.0 - term(2.0, 2.0) * square) + (term(24.0, 4.0) - term(720.0, 6.0) * square) * fourth;
    let high = (term(40_320.0, 8.0) - term(3_628_800.0, 10.0) * square)
        + term(479_001_600.0, 12.0) * fourth;
    let series = low + high * (fourth * fourth);
    QUARTERS[(quarters.to_bits() & 3) as usize].rotate(Vec2::new(series.x, series.y * remainder))
}

/// Returns the angle of `vector` from +x, from -π to π.
pub fn bearing_of(vector: Vec2) -> f64 {
    libm::atan2(vector.y, vector.x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interpolation_turns_the_short_way_across_pi() {
        let pose = Pose::new(0.0, 0.0, 3.0).interpolate(Pose::new(1.0, 2.0, -3.0), 0.25);
        assert_eq!((pose.x, pose.y), (0.25, 0.5));
        assert!((pose.angle - (3.0 + (TAU - 6.0) / 4.0)).abs() < 1e-12);
    }

    #[test]
    fn the_fast_direction_matches_the_exact_one() {
        for angle in (-9000..=9000).map(|step| f64::from(step) / 1000.0) {
            assert!(fast_direction(angle).distance(direction(angle)) < 1e-12, "{angle}");
        }
    }

    #[test]
    fn a_point_on_the_left_needs_a_counter_clockwise_turn() {
        let turn = Pose::new(1.0, 1.0, PI).turn_toward(Vec2::new(1.0, 0.0));
        assert!((turn - PI / 2.0).abs() < 1e-12);
    }
}
