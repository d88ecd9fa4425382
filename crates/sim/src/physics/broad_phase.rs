//! The broad phase of collision detection, which lists the pairs that are near enough to touch.
//!
//! It is a Verlet neighbour list. The list includes pairs up to an extra distance, the skin, and is
//! rebuilt only when bodies may have moved that far. So most steps test only a few pairs.

use botfield_core::{Contact, Touched, Vec2};

use super::collider::Collider;
use super::rigid_body::RigidBody;

/// The extra distance within which pairs are listed, in metres. A thicker skin rebuilds the list
/// less often, but makes it longer.
const SKIN: f64 = 0.08;

/// A cached list of the pairs that are near each other.
#[derive(Debug, Clone, Default)]
pub(super) struct BroadPhase {
    pairs: Vec<Contact>,
    /// Each body's position when the list was built.
    positions_at_build: Vec<Vec2>,
    /// The distance within which pairs were listed, in metres. It is negative until the first
    /// build.
    range: f64,
}

impl BroadPhase {
    pub fn new(body_count: usize, max_pairs: usize) -> Self {
        Self {
            pairs: Vec::with_capacity(max_pairs),
            positions_at_build: vec![Vec2::ZERO; body_count],
            range: -1.0,
        }
    }

    /// Returns every pair that is within `margin` metres, and perhaps others. They are in the order
    /// of [`all_pairs`], so the solver's result doesn't depend on when the list was built.
    pub fn candidate_pairs(
        &mut self,
        margin: f64,
        bodies: &[RigidBody],
        walls: &[Collider],
    ) -> &[Contact] {
        // Two bodies may move toward each other, so each may use up only half of the spare range.
        let max_travel = (self.range - margin) / 2.0;
        let has_moved_too_far = |(body, origin): (&RigidBody, &Vec2)| {
            body.position.distance_squared(*origin) > max_travel * max_travel
        };
        if max_travel < 0.0 || bodies.iter().zip(&self.positions_at_build).any(has_moved_too_far) {
            self.rebuild(margin + SKIN, bodies, walls);
        }
        &self.pairs
    }

    fn rebuild(&mut self, range: f64, bodies: &[RigidBody], walls: &[Collider]) {
        self.range = range;
        for (position, body) in self.positions_at_build.iter_mut().zip(bodies) {
            *position = body.position;
        }
        self.pairs.clear();
        // Bodies count as their bounding circles, so that turning never invalidates the list.
        self.pairs.extend(all_pairs(bodies.len(), walls.len()).filter(|pair| {
            let body = &bodies[pair.body];
            let limit = range + body.bounding_radius;
            match pair.with {
                Touched::Body(other) => {
                    let limit = limit + bodies[other].bounding_radius;
                    body.position.distance_squared(bodies[other].position) <= limit * limit
                }
                Touched::Wall(wall) => walls[wall].aabb_is_within(body.position, limit),
            }
        }));
    }
}

/// Returns every pair of two bodies, and then every pair of a body and a wall.
pub(super) fn all_pairs(body_count: usize, wall_count: usize) -> impl Iterator<Item = Contact> {
    let with_bodies = (0..body_count).flat_map(move |body| {
        (body + 1..body_count).map(move |other| (body, Touched::Body(other)))
    });
    let with_walls = (0..body_count)
        .flat_map(move |body| (0..wall_count).map(move |wall| (body, Touched::Wall(wall))));
    with_bodies.chain(with_walls).map(|(body, with)| Contact { body, with })
}
