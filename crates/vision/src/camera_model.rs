//! Projects between the field and a camera's picture, by its intrinsics and extrinsics.
//!
//! A `warp` is the homography from a marker's unit square to the picture. A `place` is a position
//! on the field, in metres.

use botfield_core::{Pose, Vec2};

use super::coordinates::{CameraCoords, FieldCoords};
use super::homography::{Homography, PROBE_POINTS, UNIT_SQUARE};
use super::{Lens, Pixel, Point, Transform};

/// The height of the floor, in metres.
pub(crate) const FLOOR_HEIGHT: f64 = 0.0;

/// A calibrated camera's projection model.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CameraModel {
    /// The intrinsics.
    pub lens: Lens,
    /// The extrinsics: the camera's pose over the field.
    pub field_from_camera: Transform<FieldCoords, CameraCoords>,
}

impl CameraModel {
    /// Projects the point `height` metres above `place` into the picture.
    pub fn pixel_of(&self, place: Vec2, height: f64) -> Pixel {
        self.lens.project(self.field_from_camera.inverse() * Point::above(place, height))
    }

    /// Back-projects `pixel` onto the level plane at `height` metres, if its ray meets that plane.
    pub fn back_project(&self, pixel: Pixel, height: f64) -> Option<Vec2> {
        (self.field_from_camera * self.lens.ray(pixel)?).at_height(height)
    }

    /// Returns the homography of a level marker at `pose`. `size` and `height` are in metres.
    pub(crate) fn marker_warp(&self, pose: Pose, size: f64, height: f64) -> Homography {
        Homography::onto(
            UNIT_SQUARE.map(|corner| self.pixel_of(on_marker(pose, corner * size), height)),
        )
    }

    /// Fits a level square at `height` to a detected marker, and returns its pose and its side in
    /// metres. A marker's own 3D pose is never used, because it is ambiguous from straight above.
    pub(crate) fn fit_square(&self, warp: Homography, height: f64) -> Option<(Pose, f64)> {
        // The probe points form a smaller square within the marker, where its homography is most
        // accurate.
        let [a, b, c, d] = PROBE_POINTS.map(|probe| self.back_project(warp.pixel(probe), height));
        let front_left = a?;
        let front_right = b?;
        let back_right = c?;
        let back_left = d?;
        let forward = front_left + front_right - back_right - back_left;
        let rightward = front_right + back_right - front_left - back_left;
        // The two sums hold four sides of the probes' square, each twice `probe_offset` long.
        let probe_offset = PROBE_POINTS[2].x;
        let side: Vec2 = (forward + rightward.perp()) / (8.0 * probe_offset);
        let centre = (front_left + front_right + back_right + back_left) / 4.0;
        Some((Pose::at(centre, side.to_angle()), side.length()))
    }
}

/// Returns the field position of the point `offset` metres to the right and down on a marker.
pub(crate) fn on_marker(pose: Pose, offset: Vec2) -> Vec2 {
    // A marker's top is its front, so down is backward, and right is the pose's negative y.
    pose.position() + pose.heading().rotate(-Vec2::new(offset.y, offset.x))
}

/// The part of the field that is both in a camera's picture and within its lens model's range.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FieldOfView {
    pub camera: CameraModel,
    /// The largest angle from the optical axis at which the lens model is valid, in radians.
    max_angle: f64,
}

impl FieldOfView {
    pub fn new(camera: CameraModel) -> Self {
        Self { camera, max_angle: camera.lens.max_angle() }
    }

    /// Returns about how many pixels a point is from the picture's edge or the limit of the lens
    /// model, whichever is nearer. Returns `None` if the point is beyond either.
    pub fn margin(&self, place: Vec2, height: f64) -> Option<f64> {
        let (to_edge, to_limit) = self.margins(place, height);
        Some(to_edge.min(to_limit)).filter(|margin| *margin > 0.0)
    }

    /// Whether a point is in the picture, and within the lens model's valid range.
    pub fn sees(&self, place: Vec2, height: f64) -> bool {
        self.margin(place, height).is_some()
    }

    /// Returns the pixel of a place on the floor, or `None` if the camera doesn't see it.
    pub fn visible_floor_pixel(&self, place: Vec2) -> Option<Pixel> {
        self.sees(place, FLOOR_HEIGHT).then(|| self.camera.pixel_of(place, FLOOR_HEIGHT))
    }

    /// Whether a point is probably in the picture, but outside the lens model's valid range.
    pub fn is_beyond_lens_model(&self, place: Vec2, height: f64) -> bool {
        let (to_edge, to_limit) = self.margins(place, height);
        // `to_edge` is measured from the model's limit, and the point lies `-to_limit` beyond that.
        to_limit <= 0.0 && to_edge + to_limit > 0.0
    }

    /// Returns the signed distances in pixels to the picture's edge and to the lens model's limit.
    fn margins(&self, place: Vec2, height: f64) -> (f64, f64) {
        let CameraModel { lens, field_from_camera } = self.camera;
        let point = (field_from_camera.inverse() * Point::above(place, height)).0;
        let angle = point.truncate().length().atan2(point.z);
        let within_limit = point.truncate().normalize_or_zero() * angle.min(self.max_angle).tan();
        let Pixel(pixel) = lens.project(Point::new(within_limit.extend(1.0)));
        let to_edge = pixel.min(Vec2::new(lens.width.into(), lens.height.into()) - pixel);
        (to_edge.min_element(), (self.max_angle - angle) * lens.fx)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Vec3;

    #[test]
    fn a_raised_point_looks_farther_out_than_it_is() {
        let field_from_camera = Transform::overhead(Vec3::new(1.0, 0.5, 2.0), Vec3::ZERO);
        let camera = CameraModel { lens: Lens::centred(1001, 501, 1000.0, 0.0), field_from_camera };
        let pixel = camera.pixel_of(Vec2::new(1.6, 0.8), 0.5);
        assert!(pixel.0.distance(Vec2::new(900.0, 50.0)) < 1e-9);
        assert!(camera.back_project(pixel, 0.0).unwrap().distance(Vec2::new(1.8, 0.9)) < 1e-9);
        assert_eq!(camera.back_project(pixel, 2.5), None);
    }
}
