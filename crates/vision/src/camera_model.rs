//! A lens at a place over the field.

use botfield_core::{Pose, Vec2};

use super::frames::{Camera, Field};
use super::warp::{PROBES, SQUARE, Warp};
use super::{Lens, Pixel, Point, Transform};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CameraModel {
    pub lens: Lens,
    pub field_from_camera: Transform<Field, Camera>,
}

impl CameraModel {
    /// Where the picture shows the point at `height` over `place`.
    pub fn pixel_of(&self, place: Vec2, height: f64) -> Pixel {
        self.lens.project(self.field_from_camera.inverse() * Point::above(place, height))
    }

    /// The place on the field of what `pixel` shows, given how high that is.
    pub fn place_of(&self, pixel: Pixel, height: f64) -> Option<Vec2> {
        (self.field_from_camera * self.lens.ray(pixel)?).at_height(height)
    }

    /// How it would see a level marker.
    pub fn warp_of(&self, pose: Pose, size: f64, height: f64) -> Warp {
        Warp::onto(SQUARE.map(|corner| self.pixel_of(on_marker(pose, corner * size), height)))
    }

    /// The pose and the side of the level square at `height` that best fits a marker in the picture.
    /// A marker's own 3D pose is never used: seen from straight above, it flips.
    pub fn fit_square(&self, warp: Warp, height: f64) -> Option<(Pose, f64)> {
        let [a, b, c, d] = PROBES.map(|probe| self.place_of(warp.pixel(probe), height));
        let (front_left, front_right, back_right, back_left) = (a?, b?, c?, d?);
        let forward = front_left + front_right - back_right - back_left;
        let rightward = front_right + back_right - front_left - back_left;
        let side: Vec2 = (forward + rightward.perp()) / (8.0 * PROBES[2].x);
        let centre = (front_left + front_right + back_right + back_left) / 4.0;
        Some((Pose::at(centre, side.to_angle()), side.length()))
    }
}

/// The place of a point that is `offset` metres to the right and down on a marker's print.
pub fn on_marker(pose: Pose, offset: Vec2) -> Vec2 {
    pose.position() + pose.heading().rotate(-Vec2::new(offset.y, offset.x))
}

/// The part of the field that a camera can vouch for.
#[derive(Debug, Clone, Copy)]
pub struct View {
    pub camera: CameraModel,
    reach: f64,
}

impl View {
    pub fn new(camera: CameraModel) -> Self {
        Self { camera, reach: camera.lens.reach() }
    }

    /// About how many pixels a point is from the picture's edge or from the end of the lens model,
    /// unless it is beyond either.
    pub fn margin(&self, place: Vec2, height: f64) -> Option<f64> {
        let (to_edge, to_reach) = self.margins(place, height);
        Some(to_edge.min(to_reach)).filter(|margin| *margin > 0.0)
    }

    /// Whether a point may well be in the picture, but where the lens model doesn't hold.
    pub fn is_beyond_lens(&self, place: Vec2, height: f64) -> bool {
        let (to_edge, to_reach) = self.margins(place, height);
        to_reach <= 0.0 && to_edge + to_reach > 0.0
    }

    fn margins(&self, place: Vec2, height: f64) -> (f64, f64) {
        let CameraModel { lens, field_from_camera } = self.camera;
        let point = (field_from_camera.inverse() * Point::above(place, height)).0;
        let angle = point.truncate().length().atan2(point.z);
        let within_reach = point.truncate().normalize_or_zero() * angle.min(self.reach).tan();
        let Pixel(pixel) = lens.project(Point::new(within_reach.extend(1.0)));
        let to_edge = pixel.min(Vec2::new(lens.width.into(), lens.height.into()) - pixel);
        (to_edge.min_element(), (self.reach - angle) * lens.fx)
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
        assert!(camera.place_of(pixel, 0.0).unwrap().distance(Vec2::new(1.8, 0.9)) < 1e-9);
        assert_eq!(camera.place_of(pixel, 2.5), None);
    }
}
