//! Whether there is room for a body.

use botfield_core::{Edge, JointAngles, Pose, Setup, Touched};

use super::hull::Hull;
use super::query::Placed;
use super::water::{Side, gaps};

/// The bodies as they stand.
pub struct Occupancy<'a, P> {
    pub setup: &'a Setup,
    /// None for a body that doesn't count.
    pub pose_of: P,
    /// By body. A fish that isn't listed lies straight.
    pub tails: &'a [JointAngles],
}

impl<P: Fn(usize) -> Option<Pose>> Occupancy<'_, P> {
    /// What `body` would lie in most deeply at `pose`, and by how many metres.
    pub fn deepest(&self, body: usize, pose: Pose, tail: JointAngles) -> Option<(Touched, f64)> {
        let Setup { bodies, walls, .. } = self.setup;
        let hull = |body: usize, pose, tail| {
            bodies[body].drive.swims().then(|| Hull::new(pose, tail, [0.0; 3]))
        };
        let (own, mut deepest) = (hull(body, pose, tail), None::<(Touched, f64)>);
        let mut meet = |with: Touched, other: Side<'_>| {
            let own = Side::of(own.as_ref(), || Placed::new(bodies[body].shape, pose));
            gaps([own, other], 0.0, &mut |gap, _| {
                // Things that only touch may differ by rounding.
                if -gap.distance > deepest.map_or(1e-6, |(_, depth)| depth) {
                    deepest = Some((with, -gap.distance));
                }
            });
        };
        for (index, wall) in walls.iter().enumerate() {
            meet(Touched::Wall(index), Side::Plain(Placed::new(wall.shape, wall.pose)));
        }
        for other in (0..bodies.len()).filter(|other| *other != body) {
            let Some(pose) = (self.pose_of)(other) else { continue };
            let theirs = hull(other, pose, self.tails.get(other).copied().unwrap_or_default());
            let side = Side::of(theirs.as_ref(), || Placed::new(bodies[other].shape, pose));
            meet(Touched::Body(other), side);
        }
        deepest
    }

    /// Whether `body` can be put at `pose`: on the field, and in nothing.
    pub fn has_room(&self, body: usize, pose: Pose) -> bool {
        pose.angle.is_finite()
            && Edge::all_clear(self.setup.size, pose.position(), 0.0)
            && self.deepest(body, pose, JointAngles::default()).is_none()
    }
}
