//! Geometric queries that need no physics world: overlap tests, ray casts and contact detection.

use botfield_core::{BodyState, Contact, Pose, Setup, Shape, Vec2};

use super::broad_phase::all_pairs;
use super::collider::{Collider, wall_colliders};
use super::narrow_phase::pair_contact;
use super::separating_axis::OrientedShape;

/// Returns whether two shapes overlap at their poses. Shapes that only touch don't.
pub fn shapes_overlap((shape_a, pose_a): (Shape, Pose), (shape_b, pose_b): (Shape, Pose)) -> bool {
    OrientedShape::new(shape_a, pose_a).separation(&OrientedShape::new(shape_b, pose_b)) < 0.0
}

/// Overwrites `contacts` with the pairs that are within `margin` metres of each other, going by the
/// bodies' last measured (`raw`) poses.
pub fn find_contacts(
    setup: &Setup,
    states: &[BodyState],
    margin: f64,
    contacts: &mut Vec<Contact>,
) {
    let walls = wall_colliders(setup);
    let collider_of = |body: usize| Collider::new(setup.bodies[body].shape, states[body].raw);
    contacts.clear();
    contacts.extend(
        all_pairs(states.len(), walls.len())
            .filter(|pair| pair_contact(*pair, collider_of, &walls, margin).is_some()),
    );
}

/// Returns the distance in metres at which a ray hits `shape` at `pose`, or `None` if it misses.
/// `direction` must be a unit vector. A ray that starts inside the shape hits it at 0.
pub fn distance_along_ray(origin: Vec2, direction: Vec2, shape: Shape, pose: Pose) -> Option<f64> {
    Collider::new(shape, pose).cast_ray(origin, direction)
}
