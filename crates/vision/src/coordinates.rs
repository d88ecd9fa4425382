//! Points, rays and rigid transforms, typed by coordinate frame so that a mix-up doesn't compile.

use std::marker::PhantomData;
use std::ops::Mul;

use botfield_core::Vec2;
use parry2d_f64::glamx::DQuat;
use parry2d_f64::math::Mat3;
pub use parry2d_f64::math::Vec3;

/// The orientation of a camera that looks straight down: a half turn about the field's x.
const LOOKING_DOWN: DQuat = DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0);

/// The field's coordinate frame: its x and y, with z up from the floor.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FieldCoords {}

/// A camera's coordinate frame: from the optical centre, x is right, y down and z ahead.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum CameraCoords {}

/// A position in a picture. As in OpenCV, (0, 0) is the centre of the top left pixel.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pixel(pub Vec2);

impl Pixel {
    /// Returns x and y rounded to a thousandth of a pixel, for files and JSON.
    pub fn rounded(self) -> [f64; 2] {
        ((self.0 * 1000.0).round() / 1000.0).to_array()
    }
}

/// A 3D point in the coordinate frame `Frame`, in metres.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Point<Frame>(pub Vec3, PhantomData<Frame>);

impl<Frame> Point<Frame> {
    pub(crate) fn new(coordinates: Vec3) -> Self {
        Self(coordinates, PhantomData)
    }
}

impl Point<FieldCoords> {
    pub(crate) fn above(place: Vec2, height: f64) -> Self {
        Self::new(place.extend(height))
    }
}

/// A half-line in the coordinate frame `Frame`. Its direction need not have unit length.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ViewingRay<Frame> {
    pub(crate) origin: Point<Frame>,
    pub(crate) direction: Vec3,
}

impl ViewingRay<FieldCoords> {
    /// Returns where the ray meets the level plane at `height` metres, if it does.
    pub(crate) fn at_height(self, height: f64) -> Option<Vec2> {
        let distance = (height - self.origin.0.z) / self.direction.z;
        (distance.is_finite() && distance > 0.0)
            .then(|| (self.origin.0 + self.direction * distance).truncate())
    }
}

/// A rigid transform between frames. Values are named `a_from_b`, such as `field_from_camera`.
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

    /// Returns the transform in the opposite direction.
    pub(crate) fn inverse(self) -> Transform<From, To> {
        let rotation = self.rotation.inverse();
        Transform::new(rotation, -(rotation * self.translation))
    }
}

impl Transform<FieldCoords, CameraCoords> {
    /// Returns the pose of a camera at `position` that looked straight down, with the field's x to
    /// its right, and was then rotated by `rotation_vector`.
    pub fn overhead(position: Vec3, rotation_vector: Vec3) -> Self {
        Self::new(DQuat::from_scaled_axis(rotation_vector) * LOOKING_DOWN, position)
    }

    /// Returns the rotation vector of `yaw` radians about the vertical, followed by `tilt`.
    pub fn combined_turn(tilt: Vec3, yaw: f64) -> Vec3 {
        (DQuat::from_scaled_axis(tilt) * DQuat::from_rotation_z(yaw)).to_scaled_axis()
    }

    /// Returns the position and the rotation vector that [`Self::overhead`] takes, given the
    /// field's origin and axes in camera coordinates.
    pub(crate) fn from_field_axes(origin: Vec3, x_axis: Vec3, y_axis: Vec3) -> (Vec3, Vec3) {
        let (x_axis, z_axis) = (x_axis.normalize(), x_axis.cross(y_axis).normalize());
        let rotation =
            DQuat::from_mat3(&Mat3::from_cols(x_axis, z_axis.cross(x_axis), z_axis)).inverse();
        // A quaternion and its negative are the same rotation, so pick the shorter way round. Near
        // a full turn a rotation vector hardly responds to a tilt, and a fit from there is slow.
        let from_overhead = rotation * LOOKING_DOWN.inverse();
        (rotation * -origin, (from_overhead * from_overhead.w.signum()).to_scaled_axis())
    }

    /// Returns the camera's optical centre in field coordinates, in metres.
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

impl<To, From> Mul<ViewingRay<From>> for Transform<To, From> {
    type Output = ViewingRay<To>;

    fn mul(self, ray: ViewingRay<From>) -> ViewingRay<To> {
        ViewingRay { direction: self.rotation * ray.direction, origin: self * ray.origin }
    }
}
