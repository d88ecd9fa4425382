//! Keeps two things from overlapping. Only in water do they bounce.

use botfield_core::{Contact, Touched, Vec2};

use super::body::RigidBody;
use super::query::Gap;

/// The coefficient of friction between bodies, and with walls: plastic on plastic or wood.
const FRICTION: f64 = 0.2;
/// Metres of overlap that are left alone, so that a resting contact doesn't chatter.
const SLOP: f64 = 1e-4;
/// A pair that would end deeper in each other than this many metres is jammed.
const JAMMED: f64 = 5e-4;

#[derive(Debug, Clone)]
pub(super) struct Constraint {
    contact: Contact,
    other: Option<usize>,
    normal: Vec2,
    /// From each centre to its point of contact.
    arms: [Vec2; 2],
    /// The speed that just closes the gap within the step.
    allowed_approach: f64,
    overlap: f64,
    gap: f64,
    /// The masses felt along the normal and across it.
    masses: Vec2,
    /// The impulse so far, along the normal and across it.
    impulse: Vec2,
    friction: f64,
    /// How fast each side's tail closes the gap.
    swings: [f64; 2],
    /// The speed at which they part, if they meet.
    rebound: f64,
}

impl Constraint {
    pub fn new(contact: Contact, gap: Gap, bodies: &[RigidBody], seconds: f64) -> Self {
        let other = match contact.with {
            Touched::Body(index) => Some(index),
            Touched::Wall(_) => None,
        };
        let arms = [
            gap.points[0] - bodies[contact.body].position,
            other.map_or(Vec2::ZERO, |index| gap.points[1] - bodies[index].position),
        ];
        let mass_along = |axis: Vec2| {
            let yield_of = |index: usize, arm: Vec2| {
                let lever = arm.perp_dot(axis);
                bodies[index].inverse_mass + bodies[index].inverse_inertia * lever * lever
            };
            1.0 / (yield_of(contact.body, arms[0]) + other.map_or(0.0, |i| yield_of(i, arms[1])))
        };
        Self {
            contact,
            other,
            normal: gap.normal,
            arms,
            allowed_approach: gap.distance.max(0.0) / seconds,
            overlap: (-gap.distance - SLOP).max(0.0),
            gap: gap.distance,
            masses: Vec2::new(mass_along(gap.normal), mass_along(gap.normal.perp())),
            impulse: Vec2::ZERO,
            friction: FRICTION,
            swings: [0.0; 2],
            rebound: 0.0,
        }
    }

    pub fn in_water(self, restitution: f64, swings: [f64; 2], bodies: &[RigidBody]) -> Self {
        let this = Self { friction: 0.0, swings, ..self };
        Self { rebound: restitution * this.closing(bodies).x.max(0.0), ..this }
    }

    pub fn bodies(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        [Some(self.contact.body), self.other].into_iter().flatten()
    }

    /// Along the normal and across it.
    #[inline]
    fn closing(&self, bodies: &[RigidBody]) -> Vec2 {
        let theirs = self.other.map_or(Vec2::ZERO, |i| bodies[i].velocity_at(self.arms[1]));
        let closing = bodies[self.contact.body].velocity_at(self.arms[0]) - theirs;
        let swing = self.swings[0] + self.swings[1];
        Vec2::new(closing.dot(self.normal) + swing, closing.dot(self.normal.perp()))
    }

    /// Whether the solver has failed to hold it.
    pub fn is_jammed(&self, bodies: &[RigidBody], seconds: f64) -> bool {
        let excess = (self.closing(bodies).x - self.allowed_approach) * seconds;
        excess > 1e-9 && self.overlap + excess > JAMMED
    }

    /// Leaves out the swing of the tails that have stalled.
    pub fn note_stalls(&mut self, bodies: &[RigidBody]) {
        for (body, swing) in self.bodies().zip(&mut self.swings) {
            *swing *= f64::from(!bodies[body].is_stalled);
        }
    }

    /// Takes back all that it has done.
    pub fn retract(&mut self, bodies: &mut [RigidBody]) {
        let change = -std::mem::take(&mut self.impulse);
        self.apply(change, bodies);
    }

    /// Once the gap has closed, a pair that met must part.
    pub fn bounce(&mut self) {
        if self.impulse.x > 0.0 {
            self.allowed_approach = -self.rebound;
        }
    }

    pub fn pressing(&self) -> Option<Contact> {
        (self.impulse.x > 0.0).then_some(self.contact)
    }

    /// Corrects the two velocities, and returns the size of the correction as a speed.
    pub fn solve(&mut self, bodies: &mut [RigidBody]) -> f64 {
        let closing = self.closing(bodies);
        let press = (self.impulse.x + (closing.x - self.allowed_approach) * self.masses.x).max(0.0);
        let (rub, grip) = (self.impulse.y + closing.y * self.masses.y, self.friction * press);
        let impulse = Vec2::new(press, rub.max(-grip).min(grip));
        let change = impulse - std::mem::replace(&mut self.impulse, impulse);
        if change == Vec2::ZERO {
            return 0.0;
        }
        self.apply(change, bodies);
        (change / self.masses).abs().max_element()
    }

    #[inline]
    fn apply(&self, impulse: Vec2, bodies: &mut [RigidBody]) {
        let push = self.normal.rotate(impulse);
        bodies[self.contact.body].push(-push, self.arms[0]);
        if let Some(index) = self.other {
            bodies[index].push(push, self.arms[1]);
        }
    }

    /// Undoes an overlap by moving the bodies, which adds no energy as pushing them would.
    pub fn separate(&self, bodies: &mut [RigidBody]) {
        if self.overlap > 0.0 {
            self.part_by(self.overlap, bodies);
        }
    }

    pub fn overlaps(&self) -> bool {
        self.overlap > 0.0
    }

    /// Undoes the overlap that is left after `seconds`, with the bodies shifted from where they `began`.
    /// A fish meets one thing in many places, and each of them must count what the others have done.
    pub fn separate_after(&self, seconds: f64, began: &[Vec2], bodies: &mut [RigidBody]) {
        let shift = |body: usize| bodies[body].position - began[body];
        let closer =
            (shift(self.contact.body) - self.other.map_or(Vec2::ZERO, shift)).dot(self.normal);
        let depth = closer + self.closing(bodies).x * seconds - self.gap - SLOP;
        if depth > 0.0 {
            self.part_by(depth, bodies);
        }
    }

    fn part_by(&self, metres: f64, bodies: &mut [RigidBody]) {
        let mine = bodies[self.contact.body].inverse_mass;
        let theirs = self.other.map_or(0.0, |index| bodies[index].inverse_mass);
        let shift = self.normal * metres / (mine + theirs);
        bodies[self.contact.body].position -= shift * mine;
        if let Some(index) = self.other {
            bodies[index].position += shift * theirs;
        }
    }
}
