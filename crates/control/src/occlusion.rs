//! Where bodies hide a ball from a typical overhead camera.
//!
//! The camera hangs over the middle of the field, so it looks at everything else from the side. A
//! ball that touches the far side of a robot is then behind it.

use botfield_core::{Pose, Setup, Vec2};

/// The camera's height, as a fraction of the field's diagonal. A webcam sees the field from there.
const ALTITUDE_PER_DIAGONAL: f64 = 0.75;
/// The least height at which a camera is hung, in metres.
const MIN_ALTITUDE: f64 = 1.2;

/// Returns whether a body hides the centre of `ball` at `position`. Each body is taken to be a
/// cylinder that is as high as its radius. `pose_of` gives a body's pose by its index.
pub fn is_ball_hidden(
    setup: &Setup,
    ball: usize,
    position: Vec2,
    pose_of: impl Fn(usize) -> Pose,
) -> bool {
    let extent = Vec2::new(setup.size.width, setup.size.height);
    let altitude = (extent.length() * ALTITUDE_PER_DIAGONAL).max(MIN_ALTITUDE);
    let ball_radius = setup.bodies[ball].bounding_radius();
    let mut others = setup.bodies.iter().enumerate().filter(|(_, body)| !body.is_ball());
    others.any(|(index, body)| {
        // The line of sight is blocked if it is over the body when it reaches the body's height.
        let rise = (body.bounding_radius() - ball_radius) / (altitude - ball_radius);
        let point = position.lerp(extent / 2.0, rise.clamp(0.0, 1.0));
        body.shape.offset_from(pose_of(index), point) == Vec2::ZERO
    })
}
