//! The sequential impulse solver's constraint for one contact point, which keeps two shapes from
//! penetrating each other.
//!
//! On a floor a contact has friction and no restitution. In water it has restitution and no
//! friction, and so has a ball's, unless the ball is pinched.
//!
//! The bodies in water include robot fish, or swimmers, whose beating tails add to a contact's
//! speed. A tail that would crush something is stalled, which means stopped for the moment.

use botfield_core::{Contact, Touched, Vec2};

use super::collider::ContactPoint;
use super::rigid_body::RigidBody;

/// The coefficient of friction of a ball that is pinched. It suits plastic on plastic or wood.
const PINCH_FRICTION: f64 = 0.2;
/// The penetration that is left uncorrected, in metres, so that a resting contact doesn't jitter.
const PENETRATION_SLOP: f64 = 1e-4;
/// A contact is jammed, as when a body is squeezed against a wall, if its penetration would grow
/// beyond this, in metres.
const JAM_PENETRATION: f64 = 5e-4;
/// Penetration that grows by less than this in a step, in metres, is only rounding error.
const ROUNDING_TOLERANCE: f64 = 1e-9;

/// A ball that meets something more slowly than this doesn't bounce, in metres a second. It can then
/// rest against a wall, or against a robot that pushes it.
const MIN_BOUNCE_SPEED: f64 = 0.03;

/// A contact between a body and either another body or a wall. All values are in SI units.
///
/// A vector in the contact's frame has its x along the normal, and its y along the tangent.
#[derive(Debug, Clone)]
pub(super) struct ContactConstraint {
    pair: Contact,
    /// The index of the second body, or `None` for a wall.
    other_body: Option<usize>,
    /// The unit vector from the first shape toward the second.
    normal: Vec2,
    /// The vector from each body's centre to its point of contact.
    lever_arms: [Vec2; 2],
    /// The limit on the closing speed. Until a bounce, it is the speed that just closes the gap
    /// within the step.
    max_closing_speed: f64,
    /// The depth of penetration beyond the slop, or 0.
    penetration: f64,
    /// The distance between the shapes, which is negative if they overlap.
    distance: f64,
    /// The effective mass along each axis of the contact's frame.
    effective_mass: Vec2,
    /// The impulse that has been applied so far, in the contact's frame.
    accumulated_impulse: Vec2,
    friction: f64,
    /// The speed at which each side's tail moves toward the other side.
    tail_speeds: [f64; 2],
    /// The speed at which the shapes separate after an impact.
    rebound_speed: f64,
}

impl ContactConstraint {
    /// Creates the constraint for a step of `seconds` on a floor.
    pub fn new(
        pair: Contact,
        contact: ContactPoint,
        bodies: &[RigidBody],
        friction: f64,
        seconds: f64,
    ) -> Self {
        let ContactPoint { points, normal, distance } = contact;
        let other_body = match pair.with {
            Touched::Body(other) => Some(other),
            Touched::Wall(_) => None,
        };
        let lever_arms = [
            points[0] - bodies[pair.body].position,
            other_body.map_or(Vec2::ZERO, |other| points[1] - bodies[other].position),
        ];
        let effective_mass_along = |axis: Vec2| {
            let inverse_mass_at = |body: usize, lever_arm: Vec2| {
                if bodies[body].is_held {
                    return 0.0;
                }
                let moment_arm = lever_arm.perp_dot(axis);
                bodies[body].inverse_mass + bodies[body].inverse_inertia * moment_arm * moment_arm
            };
            let first = inverse_mass_at(pair.body, lever_arms[0]);
            let second = other_body.map_or(0.0, |other| inverse_mass_at(other, lever_arms[1]));
            1.0 / (first + second)
        };
        Self {
            pair,
            other_body,
            normal,
            lever_arms,
            max_closing_speed: distance.max(0.0) / seconds,
            penetration: (-distance - PENETRATION_SLOP).max(0.0),
            distance,
            effective_mass: Vec2::new(
                effective_mass_along(normal),
                effective_mass_along(normal.perp()),
            ),
            accumulated_impulse: Vec2::ZERO,
            friction,
            tail_speeds: [0.0; 2],
            rebound_speed: 0.0,
        }
    }

    /// Adapts the constraint to water, where it bounces, and allows for the tails.
    pub fn in_water(self, restitution: f64, tail_speeds: [f64; 2], bodies: &[RigidBody]) -> Self {
        let constraint = Self { tail_speeds, ..self };
        let impact_speed = constraint.closing_velocity(bodies).x.max(0.0);
        Self { rebound_speed: restitution * impact_speed, ..constraint }
    }

    /// Adapts the constraint to a rolling ball, which has no friction, and bounces if it would
    /// arrive within the step. It is pushed out of an overlap by at most `max_correction` metres.
    pub fn roll_and_bounce(&mut self, restitution: f64, max_correction: f64, bodies: &[RigidBody]) {
        self.friction = 0.0;
        self.distance = self.distance.max(-max_correction);
        let impact_speed = self.closing_velocity(bodies).x;
        if impact_speed > self.max_closing_speed.max(MIN_BOUNCE_SPEED) {
            self.max_closing_speed = -restitution * impact_speed;
        }
    }

    /// Adapts the constraint to a ball that is pinched for a step of `seconds`. It can't roll on
    /// both sides at once, so it rubs, and it has no room to bounce.
    pub fn pinch(&mut self, seconds: f64) {
        self.friction = PINCH_FRICTION;
        self.max_closing_speed = self.distance.max(0.0) / seconds;
    }

    /// Returns the direction in which the contact presses on `body`, or `None` if it doesn't.
    pub fn push_on(&self, body: usize) -> Option<Vec2> {
        self.active_contact()?;
        if self.pair.body == body {
            Some(-self.normal)
        } else {
            (self.other_body == Some(body)).then_some(self.normal)
        }
    }

    /// Returns by how much the shapes close faster than their gap allows in `seconds`, as a speed.
    pub fn excess_closing_speed(&self, bodies: &[RigidBody], seconds: f64) -> f64 {
        self.closing_velocity(bodies).x - self.distance.max(0.0) / seconds
    }

    /// Returns the indices of the one or two bodies in the contact.
    pub fn bodies(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        [Some(self.pair.body), self.other_body].into_iter().flatten()
    }

    /// Returns the velocity of the first point relative to the second, in the contact's frame.
    #[inline]
    fn closing_velocity(&self, bodies: &[RigidBody]) -> Vec2 {
        let other_velocity = self
            .other_body
            .map_or(Vec2::ZERO, |other| bodies[other].velocity_at(self.lever_arms[1]));
        let relative = bodies[self.pair.body].velocity_at(self.lever_arms[0]) - other_velocity;
        let from_tails = self.tail_speeds[0] + self.tail_speeds[1];
        Vec2::new(relative.dot(self.normal) + from_tails, relative.dot(self.normal.perp()))
    }

    /// Returns whether the solver has failed to keep the shapes apart over the next `seconds`.
    pub fn is_jammed(&self, bodies: &[RigidBody], seconds: f64) -> bool {
        let added_penetration =
            (self.closing_velocity(bodies).x - self.max_closing_speed) * seconds;
        added_penetration > ROUNDING_TOLERANCE
            && self.penetration + added_penetration > JAM_PENETRATION
    }

    /// Sets the tail speed of each stalled body to zero.
    pub fn stop_stalled_tails(&mut self, bodies: &[RigidBody]) {
        for (body, tail_speed) in self.bodies().zip(&mut self.tail_speeds) {
            *tail_speed *= f64::from(!bodies[body].is_stalled);
        }
    }

    /// Reverses all the impulses that the constraint has applied.
    pub fn undo_impulse(&mut self, bodies: &mut [RigidBody]) {
        let reversed = -std::mem::take(&mut self.accumulated_impulse);
        self.apply_impulse(reversed, bodies);
    }

    /// Makes the next solve separate the shapes at the rebound speed, if they have collided.
    pub fn enable_restitution(&mut self) {
        if self.accumulated_impulse.x > 0.0 {
            self.max_closing_speed = -self.rebound_speed;
        }
    }

    /// Returns the pair if the shapes press on each other, and `None` if they are only near.
    pub fn active_contact(&self) -> Option<Contact> {
        (self.accumulated_impulse.x > 0.0).then_some(self.pair)
    }

    /// Corrects the bodies' velocities once, and returns the size of the correction as a speed.
    pub fn solve(&mut self, bodies: &mut [RigidBody]) -> f64 {
        let closing = self.closing_velocity(bodies);
        let previous = self.accumulated_impulse;
        // A contact can only push, and its friction is limited by how hard it pushes.
        let normal_impulse =
            (previous.x + (closing.x - self.max_closing_speed) * self.effective_mass.x).max(0.0);
        let sticking_impulse = previous.y + closing.y * self.effective_mass.y;
        let max_friction = self.friction * normal_impulse;
        let friction_impulse = sticking_impulse.max(-max_friction).min(max_friction);
        self.accumulated_impulse = Vec2::new(normal_impulse, friction_impulse);
        let change = self.accumulated_impulse - previous;
        if change == Vec2::ZERO {
            return 0.0;
        }
        self.apply_impulse(change, bodies);
        (change / self.effective_mass).abs().max_element()
    }

    /// Applies an impulse in the contact's frame to the second body, and its opposite to the first.
    #[inline]
    fn apply_impulse(&self, impulse: Vec2, bodies: &mut [RigidBody]) {
        let in_field_frame = self.normal.rotate(impulse);
        bodies[self.pair.body].apply_impulse(-in_field_frame, self.lever_arms[0]);
        if let Some(other) = self.other_body {
            bodies[other].apply_impulse(in_field_frame, self.lever_arms[1]);
        }
    }

    /// Removes any penetration by moving the bodies. Unlike an impulse, that adds no energy.
    pub fn correct_penetration(&self, bodies: &mut [RigidBody]) {
        if self.is_penetrating() {
            self.move_apart(self.penetration, bodies);
        }
    }

    /// Returns whether the shapes overlap by more than the slop.
    pub fn is_penetrating(&self) -> bool {
        self.penetration > 0.0
    }

    /// Removes the penetration that would be left after `seconds` of motion.
    ///
    /// A swimmer can touch one shape at many points, so this allows for how far other constraints
    /// have already moved the bodies from their `uncorrected_positions`.
    pub fn correct_remaining_penetration(
        &self,
        seconds: f64,
        uncorrected_positions: &[Vec2],
        bodies: &mut [RigidBody],
    ) {
        let shift = |body: usize| bodies[body].position - uncorrected_positions[body];
        let moved_closer =
            (shift(self.pair.body) - self.other_body.map_or(Vec2::ZERO, shift)).dot(self.normal);
        let depth = moved_closer + self.closing_velocity(bodies).x * seconds
            - self.distance
            - PENETRATION_SLOP;
        if depth > 0.0 {
            self.move_apart(depth, bodies);
        }
    }

    /// Moves the bodies `distance` farther apart along the normal. The lighter one moves more.
    fn move_apart(&self, distance: f64, bodies: &mut [RigidBody]) {
        let inverse_mass_of =
            |body: usize| if bodies[body].is_held { 0.0 } else { bodies[body].inverse_mass };
        let inverse_mass = inverse_mass_of(self.pair.body);
        let other_inverse_mass = self.other_body.map_or(0.0, inverse_mass_of);
        let shift = self.normal * distance / (inverse_mass + other_inverse_mass);
        bodies[self.pair.body].position -= shift * inverse_mass;
        if let Some(other) = self.other_body {
            bodies[other].position += shift * other_inverse_mass;
        }
    }
}
