//! The pairs that are near each other. The list is made with room to spare, and is good until the
//! bodies may have used that room up, so most steps look at a few pairs and not at all of them.

use botfield_core::{Contact, Touched, Vec2};

use super::body::RigidBody;
use super::query::{Placed, all_pairs};

/// Metres. More room makes the list less often, but makes it longer.
const ROOM: f64 = 0.08;

#[derive(Debug, Clone, Default)]
pub(super) struct Neighbours {
    pairs: Vec<Contact>,
    /// Where each body was when the list was made, and the distance within which it lists pairs.
    made_at: Vec<Vec2>,
    range: f64,
}

impl Neighbours {
    pub fn new(bodies: usize, most_pairs: usize) -> Self {
        Self {
            pairs: Vec::with_capacity(most_pairs),
            made_at: vec![Vec2::ZERO; bodies],
            range: -1.0,
        }
    }

    /// At least every pair that is within `margin`, always in one order.
    pub fn within(&mut self, margin: f64, bodies: &[RigidBody], walls: &[Placed]) -> &[Contact] {
        let allowed = (self.range - margin) / 2.0;
        let has_strayed = |(body, then): (&RigidBody, &Vec2)| {
            body.position.distance_squared(*then) > allowed * allowed
        };
        if allowed < 0.0 || bodies.iter().zip(&self.made_at).any(has_strayed) {
            self.range = margin + ROOM;
            self.made_at.iter_mut().zip(bodies).for_each(|(then, body)| *then = body.position);
            self.pairs.clear();
            // Bodies count as the circles around them, so that turning never outdates the list.
            self.pairs.extend(all_pairs(bodies.len(), walls.len()).filter(|pair| {
                let body = &bodies[pair.body];
                let within = self.range + body.reach;
                match pair.with {
                    Touched::Body(other) => {
                        let within = within + bodies[other].reach;
                        body.position.distance_squared(bodies[other].position) <= within * within
                    }
                    Touched::Wall(wall) => walls[wall].box_is_within(body.position, within),
                }
            }));
        }
        &self.pairs
    }
}
