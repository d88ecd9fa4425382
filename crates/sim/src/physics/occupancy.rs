//! Tests whether a body can be placed at a pose without overlapping a wall or another body.

use botfield_core::{Edge, JointAngles, Pose, Setup, Touched};

use super::collider::Collider;
use super::narrow_phase::{AnyCollider, for_each_contact};
use super::swimmer_collider::SwimmerCollider;

/// Shapes that only touch may overlap by this much from rounding, in metres.
const PENETRATION_TOLERANCE: f64 = 1e-6;

/// The space that a field's walls and bodies take up. Walls that are only projected onto the floor
/// count too.
pub struct Occupancy<'a, P> {
    /// The setup, which gives the walls and the bodies' shapes.
    pub setup: &'a Setup,
    /// A function from a body's index to its pose, or to `None` if the body should be ignored.
    pub pose_of: P,
    /// The joint angles of each body. Only a swimmer, which is a robot fish, has joints. One that
    /// is beyond the end of the list has a straight tail.
    pub joint_angles: &'a [JointAngles],
}

impl<P: Fn(usize) -> Option<Pose>> Occupancy<'_, P> {
    /// Returns what `body` would penetrate most deeply at `pose`, and the depth in metres, or
    /// `None` if it would be clear. `tail` matters only for a swimmer.
    pub fn deepest_penetration(
        &self,
        body: usize,
        pose: Pose,
        tail: JointAngles,
    ) -> Option<(Touched, f64)> {
        let Setup { bodies, walls, .. } = self.setup;
        let swimmer_collider = |body: usize, pose, tail| {
            bodies[body].drive.swims().then(|| SwimmerCollider::at_rest(pose, tail))
        };
        let placed_swimmer = swimmer_collider(body, pose, tail);
        let mut deepest = None::<(Touched, f64)>;
        let mut test_against = |with: Touched, other: AnyCollider<'_>| {
            let placed = AnyCollider::swimmer_or(placed_swimmer.as_ref(), || {
                Collider::new(bodies[body].shape, pose)
            });
            let margin = 0.0;
            for_each_contact([placed, other], margin, &mut |contact, _| {
                if -contact.distance > deepest.map_or(PENETRATION_TOLERANCE, |(_, depth)| depth) {
                    deepest = Some((with, -contact.distance));
                }
            });
        };
        for (index, wall) in walls.iter().enumerate() {
            test_against(
                Touched::Wall(index),
                AnyCollider::Simple(Collider::new(wall.shape, wall.pose)),
            );
        }
        for other in (0..bodies.len()).filter(|other| *other != body) {
            let Some(pose) = (self.pose_of)(other) else { continue };
            let swimmer = swimmer_collider(
                other,
                pose,
                self.joint_angles.get(other).copied().unwrap_or_default(),
            );
            let collider = AnyCollider::swimmer_or(swimmer.as_ref(), || {
                Collider::new(bodies[other].shape, pose)
            });
            test_against(Touched::Body(other), collider);
        }
        deepest
    }

    /// Returns whether `pose` is on the field, and `body` would overlap nothing there.
    pub fn can_place(&self, body: usize, pose: Pose) -> bool {
        pose.angle.is_finite()
            && Edge::all_clear(self.setup.size, pose.position(), 0.0)
            && self.deepest_penetration(body, pose, JointAngles::default()).is_none()
    }
}
