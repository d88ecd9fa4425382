//! Coordinate frames as types, so that a mix-up doesn't compile.

use std::marker::PhantomData;
use std::ops::Mul;

use botfield_core::Vec2;
use parry2d_f64::glamx::DQuat;
use parry2d_f64::math::Mat3;
pub use parry2d_f64::math::Vec3;

const LOOKING_DOWN: DQuat = DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0);

/// The field's x and y, with z up from the floor.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Field {}

/// From the lens: x to the picture's right, y down, z ahead.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Camera {}

/// A place in a picture. As in OpenCV, (0, 0) is the centre of the top left pixel.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pixel(pub Vec2);

impl Pixel {
    /// To a thousandth, for files and JSON.
    pub fn rounded(self) -> [f64; 2] {
        ((self.0 * 1000.0).round() / 1000.0).to_array()
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Point<Frame>(pub Vec3, PhantomData<Frame>);

impl<Frame> Point<Frame> {
    pub fn new(coordinates: Vec3) -> Self {
        Self(coordinates, PhantomData)
    }
}

impl Point<Field> {
    pub fn above(place: Vec2, height: f64) -> Self {
        Self::new(place.extend(height))
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ray<Frame> {
    pub origin: Point<Frame>,
    pub direction: Vec3,
}

impl Ray<Field> {
    /// Where it meets the level plane at `height`, if it ever does.
    pub fn at_height(self, height: f64) -> Option<Vec2> {
        let reach = (height - self.origin.0.z) / self.direction.z;
        (reach.is_finite() && reach > 0.0)
            .then(|| (self.origin.0 + self.direction * reach).truncate())
    }
}

/// A rigid motion. Values are named `to_from_from`, such as `field_from_camera`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Transform<To, From> {
    rotation: DQuat,
    translation: Vec3,
    frames: PhantomData<(To, From)>,
}

impl<To, From> Transform<To, From> {
    fn new(rotation: DQuat, translation: Vec3) -> Self {
        Self { rotation, translation, frames: PhantomData }
    }

    pub fn inverse(self) -> Transform<From, To> {
        let rotation = self.rotation.inverse();
        Transform::new(rotation, -(rotation * self.translation))
    }
}

impl Transform<Field, Camera> {
    /// A camera at `position` that looked straight down with the field's x to its right, and was
    /// then turned by the rotation vector `turn`.
    pub fn overhead(position: Vec3, turn: Vec3) -> Self {
        Self::new(DQuat::from_scaled_axis(turn) * LOOKING_DOWN, position)
    }

    /// The rotation vector of a turn by `yaw` about the vertical, followed by `tilt`.
    pub fn combined_turn(tilt: Vec3, yaw: f64) -> Vec3 {
        (DQuat::from_scaled_axis(tilt) * DQuat::from_rotation_z(yaw)).to_scaled_axis()
    }

    /// The `position` and `turn` of a camera to which the field's origin and axes look like this.
    pub fn seeing(origin: Vec3, x_axis: Vec3, y_axis: Vec3) -> (Vec3, Vec3) {
        let (x_axis, z_axis) = (x_axis.normalize(), x_axis.cross(y_axis).normalize());
        let rotation =
            DQuat::from_mat3(&Mat3::from_cols(x_axis, z_axis.cross(x_axis), z_axis)).inverse();
        // A quaternion and its negative are one rotation, and this picks the shorter way round. Near
        // a whole turn a rotation vector hardly responds to a tilt, and a fit that starts there crawls.
        let turn = rotation * LOOKING_DOWN.inverse();
        (rotation * -origin, (turn * turn.w.signum()).to_scaled_axis())
    }

    pub fn position(self) -> Vec3 {
        self.translation
    }
}

impl<To, From> Mul<Point<From>> for Transform<To, From> {
    type Output = Point<To>;

    fn mul(self, point: Point<From>) -> Point<To> {
        Point::new(self.rotation * point.0 + self.translation)
    }
}

impl<To, From> Mul<Ray<From>> for Transform<To, From> {
    type Output = Ray<To>;

    fn mul(self, ray: Ray<From>) -> Ray<To> {
        Ray { direction: self.rotation * ray.direction, origin: self * ray.origin }
    }
}
