//! The homography that maps a marker's unit square into a picture.

use botfield_core::{DetectedQuad, Vec2};
use parry2d_f64::math::Mat3;

use super::{Pixel, Vec3};

/// The corners of a marker's black square, clockwise from its top left: x is right, and y down.
pub(super) const UNIT_SQUARE: [Vec2; 4] =
    [Vec2::new(-0.5, -0.5), Vec2::new(0.5, -0.5), Vec2::new(0.5, 0.5), Vec2::new(-0.5, 0.5)];

/// The points of the unit square at which a fitted [`Homography`] is most accurate. Lens distortion
/// curves a marker's edges, so a fit errs one way at the corners and the other way at the centre.
pub(crate) const PROBE_POINTS: [Vec2; 4] = [
    Vec2::new(-0.33, -0.33),
    Vec2::new(0.33, -0.33),
    Vec2::new(0.33, 0.33),
    Vec2::new(-0.33, 0.33),
];

/// A projective mapping from a marker's unit square, centred on the origin, to pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Homography(Mat3);

impl Homography {
    /// Returns the homography that maps the unit square's corners onto these pixels.
    pub(crate) fn onto(corners: [Pixel; 4]) -> Self {
        let [a, b, c, d] = corners.map(|corner| corner.0.extend(1.0));
        // In homogeneous coordinates, scale three corners so that b + d - a is the fourth. The
        // matrix's columns are then the square's two edges and its centre.
        let weights: Vec3 = Mat3::from_cols(b, d, -a).inverse() * c;
        let (a, b, d) = (a * weights.z, b * weights.x, d * weights.y);
        Self::normalised(Mat3::from_cols(b - a, d - a, (b + d) / 2.0))
    }

    fn normalised(matrix: Mat3) -> Self {
        Self(matrix / matrix.z_axis.z)
    }

    /// Maps a point in the square's plane to its pixel.
    pub(crate) fn pixel(self, point: Vec2) -> Pixel {
        Pixel(project(self.0, point))
    }

    /// Maps a pixel back to its point in the square's plane.
    pub(crate) fn point(self, pixel: Pixel) -> Vec2 {
        project(self.0.inverse(), pixel.0)
    }

    /// Returns the marker's corners in the picture, clockwise from its top left.
    pub fn corners(self) -> [Pixel; 4] {
        UNIT_SQUARE.map(|corner| self.pixel(corner))
    }

    /// Returns the quad for display, with the reason for rejecting it, if any.
    pub(crate) fn to_quad(
        self,
        id: Option<u32>,
        reject_reason: Option<&'static str>,
    ) -> DetectedQuad {
        DetectedQuad {
            corners: self.corners().map(Pixel::rounded),
            id,
            reject_reason: reject_reason.map(Into::into),
        }
    }

    /// Returns the homography after the square has moved by `motion` within its own plane.
    pub(crate) fn after(self, motion: Mat3) -> Self {
        Self::normalised(self.0 * motion)
    }

    /// Returns the homography after the square has moved by `shift`, in side lengths, and turned
    /// clockwise by `angle` radians.
    pub(crate) fn moved(self, shift: Vec2, angle: f64) -> Self {
        self.after(Mat3::from_scale_angle_translation(Vec2::ONE, angle, shift))
    }

    /// Returns the homography with the square's left and right exchanged.
    pub(crate) fn mirrored(self) -> Self {
        self.after(Mat3::from_scale(Vec2::new(-1.0, 1.0)))
    }

    /// Returns the shift and the angle with which [`Self::moved`] comes nearest to `later`.
    pub(crate) fn motion_to(self, later: Self) -> (Vec2, f64) {
        let motion = self.0.inverse() * later.0;
        let [a, b, c, d] = UNIT_SQUARE.map(|corner| project(motion, corner));
        // The shift is the corners' mean. The angle is that of the sum of the two horizontal edges
        // and of the two vertical edges turned by a quarter.
        ((a + b + c + d) / 4.0, (b + c - a - d - (c + d - a - b).perp()).to_angle())
    }

    /// Returns how far `other` is from a rigid motion of this square: the largest distance between
    /// their corners, in sides.
    pub(crate) fn strain_to(self, other: Self) -> f64 {
        let (shift, angle) = self.motion_to(other);
        let motion = self.moved(shift, angle).0.inverse() * other.0;
        UNIT_SQUARE
            .map(|corner| project(motion, corner).distance(corner))
            .into_iter()
            .fold(0.0, f64::max)
    }

    /// Returns the square's size in pixels, through its centre, along its own x and y.
    pub fn extent(self) -> Vec2 {
        let across = |axis: Vec2| self.pixel(axis / 2.0).0.distance(self.pixel(-axis / 2.0).0);
        Vec2::new(across(Vec2::X), across(Vec2::Y))
    }

    /// Returns the largest ratio between the lengths of opposite sides.
    pub(crate) fn taper(self) -> f64 {
        let [a, b, c, d] = self.corners().map(|corner| corner.0);
        let ratios = Vec2::new(a.distance(b) / c.distance(d), b.distance(c) / d.distance(a));
        ratios.max(ratios.recip()).max_element()
    }

    /// Whether the square is convex, not mirrored, and wholly inside a picture of this size.
    pub(crate) fn is_within(self, (width, height): (u32, u32)) -> bool {
        let corners = self.corners();
        let last = Vec2::new(width.into(), height.into()) - 1.0;
        (0..4).all(|index| {
            let [a, b, c] = [0, 1, 2].map(|step| corners[(index + step) % 4].0);
            a.cmpge(Vec2::ZERO).all() && a.cmple(last).all() && (b - a).perp_dot(c - b) > 0.0
        })
    }

    /// Whether the centre of `other` is inside this square.
    pub(crate) fn covers(self, other: Self) -> bool {
        self.point(other.pixel(Vec2::ZERO)).abs().max_element() < 0.5
    }

    /// Returns the matrix row by row, for the SIMD kernels.
    pub(super) fn rows(self) -> [[f32; 3]; 3] {
        self.0.transpose().to_cols_array_2d().map(|row| row.map(|value| value as f32))
    }
}

fn project(matrix: Mat3, point: Vec2) -> Vec2 {
    let projected = matrix * point.extend(1.0);
    projected.truncate() / projected.z
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_motion_in_a_slanted_plane_is_found_again() {
        let corners =
            [[10.0, 20.0], [70.0, 25.0], [80.0, 70.0], [5.0, 60.0]].map(|p| Pixel(p.into()));
        let warp = Homography::onto(corners);
        assert!((0..4).all(|i| warp.corners()[i].0.distance(corners[i].0) < 1e-9));
        let (shift, angle) = warp.motion_to(warp.moved(Vec2::new(0.3, -0.2), 0.4));
        assert!(shift.distance(Vec2::new(0.3, -0.2)) + (angle - 0.4).abs() < 1e-9);
        assert!(warp.is_within((82, 72)) && !warp.is_within((80, 72)));
    }
}
