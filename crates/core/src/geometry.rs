//! Poses and shapes on the field. Trigonometry goes through `libm`, which gives the same bits on
//! every platform.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, PI, TAU};

pub use parry2d_f64::math::Vec2;
use serde::{Deserialize, Serialize};

/// Where a body is and which way it faces.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pose {
    /// Metres to the right of the origin.
    pub x: f64,
    /// Metres above the origin.
    pub y: f64,
    /// Radians counter-clockwise from +x.
    #[serde(default)]
    pub angle: f64,
}

impl Pose {
    /// A pose from its three numbers.
    pub const fn new(x: f64, y: f64, angle: f64) -> Self {
        Self { x, y, angle }
    }

    pub fn at(position: Vec2, angle: f64) -> Self {
        Self::new(position.x, position.y, angle)
    }

    pub fn position(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }

    pub fn heading(self) -> Vec2 {
        direction(self.angle)
    }

    /// How far to turn, counter-clockwise, to face `point`.
    pub fn turn_toward(self, point: Vec2) -> f64 {
        wrap_angle(bearing_of(point - self.position()) - self.angle)
    }

    /// The pose `share` of the way to `other`, turning the short way round.
    pub fn blend(self, other: Self, share: f64) -> Self {
        let angle = wrap_angle(self.angle + wrap_angle(other.angle - self.angle) * share);
        Self::at(self.position().lerp(other.position(), share), angle)
    }
}

/// The extent of a field.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct Size {
    /// Metres along x.
    pub width: f64,
    /// Metres along y.
    pub height: f64,
}

/// An outline, centred on a pose.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Shape {
    /// A disc.
    Circle {
        /// Metres.
        radius: f64,
    },
    /// A box.
    Rectangle {
        /// Metres along the pose's heading.
        length: f64,
        /// Metres across it.
        width: f64,
    },
}

impl Shape {
    /// The radius of the smallest circle around the shape.
    pub fn reach(self) -> f64 {
        match self {
            Self::Circle { radius } => radius,
            Self::Rectangle { length, width } => Vec2::new(length, width).length() / 2.0,
        }
    }

    /// The shortest way from `point` to the shape at `pose`. From inside there is none.
    #[inline]
    pub fn way_from(self, pose: Pose, point: Vec2) -> Vec2 {
        let offset = pose.position() - point;
        match self {
            Self::Circle { radius } => offset * (1.0 - radius / offset.length()).max(0.0),
            Self::Rectangle { length, width } => {
                let (half, heading) = (
                    Vec2::new(length, width) / 2.0,
                    if pose.angle == 0.0 { Vec2::X } else { pose.heading() },
                );
                let local = Vec2::new(offset.dot(heading), heading.perp_dot(offset));
                heading.rotate(local - local.min(half).max(-half))
            }
        }
    }
}

/// The index under `count` that is nearest to the whole part of `value`.
#[inline]
pub fn index_within(value: f64, count: usize) -> usize {
    (value as i32).min(count as i32 - 1).max(0) as usize
}

/// The same angle, from -π to π.
pub fn wrap_angle(angle: f64) -> f64 {
    if angle.abs() <= PI { angle } else { angle - TAU * (angle / TAU).round() }
}

/// The unit vector at `angle`.
pub fn direction(angle: f64) -> Vec2 {
    let (sin, cos) = libm::sincos(angle);
    Vec2::new(cos, sin)
}

/// [`direction`] within 1e-12, in a third of the time, for angles of a few turns at most. It is plain
/// arithmetic, so it too gives the same bits everywhere.
#[inline]
pub fn quick_direction(angle: f64) -> Vec2 {
    // Adding this leaves the nearest whole number in the lowest bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    const QUARTERS: [Vec2; 4] = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y];
    let quarters = angle * FRAC_2_PI + ROUNDER;
    let rest = angle - (quarters - ROUNDER) * FRAC_PI_2;
    // Taylor's series of the cosine, and of the sine over its angle, in pairs of terms that wait for no other.
    let term =
        |factorial: f64, power: f64| Vec2::new(1.0 / factorial, 1.0 / (factorial * (power + 1.0)));
    let (square, fourth) = (rest * rest, rest * rest * (rest * rest));
    let low =
        (1.0 - term(2.0, 2.0) * square) + (term(24.0, 4.0) - term(720.0, 6.0) * square) * fourth;
    let high = (term(40_320.0, 8.0) - term(3_628_800.0, 10.0) * square)
        + term(479_001_600.0, 12.0) * fourth;
    let series = low + high * (fourth * fourth);
    QUARTERS[(quarters.to_bits() & 3) as usize].rotate(Vec2::new(series.x, series.y * rest))
}

/// The angle of `vector`.
pub fn bearing_of(vector: Vec2) -> f64 {
    libm::atan2(vector.y, vector.x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blending_turns_the_short_way_across_the_seam() {
        let pose = Pose::new(0.0, 0.0, 3.0).blend(Pose::new(1.0, 2.0, -3.0), 0.25);
        assert_eq!((pose.x, pose.y), (0.25, 0.5));
        assert!((pose.angle - (3.0 + (TAU - 6.0) / 4.0)).abs() < 1e-12);
    }

    #[test]
    fn the_quick_direction_is_the_direction() {
        for angle in (-9000..=9000).map(|step| f64::from(step) / 1000.0) {
            assert!(quick_direction(angle).distance(direction(angle)) < 1e-12, "{angle}");
        }
    }

    #[test]
    fn a_point_on_the_left_needs_a_counter_clockwise_turn() {
        let turn = Pose::new(1.0, 1.0, PI).turn_toward(Vec2::new(1.0, 0.0));
        assert!((turn - PI / 2.0).abs() < 1e-12);
    }
}
