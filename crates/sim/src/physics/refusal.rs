//! Moves kinematic bodies: each goes where it is told, unless that would meet something.
//!
//! All are judged on where the others stand, and then on where they want to go, so no seat has an edge.

use botfield_core::{Collision, Contact, Drive, Pose, Setup, Touched, Vec2, quick_direction};

use super::body::RigidBody;
use super::outline::{Outline, meet};
use super::query::Placed;
use super::wall_index::WallIndex;

#[derive(Debug, Clone)]
pub(super) struct Refusing {
    /// What refused the moves of the last step.
    pub contacts: Vec<Contact>,
    movers: Vec<Mover>,
    index: WallIndex,
    /// The pairs that could meet in this step.
    pairs: Vec<[usize; 2]>,
}

#[derive(Debug, Clone)]
struct Mover {
    collision: Collision,
    reach: f64,
    /// The controls, as far as the motors have followed them.
    motors: [f64; 2],
    from: Outline,
    to: Outline,
    /// The farthest that any point of it goes in this step.
    travel: f64,
    is_refused: bool,
}

impl Mover {
    /// Whether it would meet what goes from `from` to `to` meanwhile, and travels that far.
    #[inline]
    fn meets(&self, from: &Outline, to: &Outline, travel: f64) -> bool {
        self.travel > 0.0
            && match self.collision {
                Collision::Hull => meet([&self.from, from], [&self.to, to], self.travel + travel),
                Collision::Corners => self.to.has_a_corner_in(to),
            }
    }

    #[inline]
    fn plan(&mut self, body: &mut RigidBody, seconds: f64) {
        let response =
            if body.motor_lag > 0.0 { seconds / (seconds + body.motor_lag) } else { 1.0 };
        self.motors = [0, 1]
            .map(|motor| body.controls[motor] * response + self.motors[motor] * (1.0 - response));
        let (speed, spin) = body.drive.motion(self.motors);
        let half_a_turn = quick_direction(spin * seconds / 2.0);
        let ahead = self.from.heading.rotate(half_a_turn);
        (body.velocity, body.spin) = (ahead * speed, spin);
        self.to.centre = self.from.centre + body.velocity * seconds;
        // The last factor keeps rounding from changing its length over time.
        self.to.heading = ahead.rotate(half_a_turn) * (1.5 - ahead.length_squared() / 2.0);
        self.travel = (speed.abs() + spin.abs() * self.reach) * seconds;
    }
}

impl Refusing {
    /// None unless every body is kinematic.
    pub fn new(setup: &Setup, walls: &[Placed]) -> Option<Self> {
        let (mut movers, mut range, count) = (Vec::new(), 0.0_f64, setup.bodies.len());
        for body in &setup.bodies {
            let Drive::Kinematic { top_speed, collision, .. } = body.drive else { return None };
            let (reach, from) = (body.shape.reach(), Outline::new(body.shape, body.start));
            range = range.max(reach + top_speed * setup.tick);
            movers.push(Mover {
                collision,
                reach,
                motors: [0.0; 2],
                from,
                to: from,
                travel: 0.0,
                is_refused: false,
            });
        }
        let (contacts, pairs) =
            (Vec::with_capacity(count * count), Vec::with_capacity(count * count));
        Some(Self { contacts, movers, index: WallIndex::new(setup.size, walls, range), pairs })
    }

    pub fn place(&mut self, body: usize, pose: Pose) {
        let mover = &mut self.movers[body];
        (mover.from, mover.motors) = (Outline::new(mover.from.shape, pose), [0.0; 2]);
    }

    pub fn step(&mut self, bodies: &mut [RigidBody], walls: &[Placed], seconds: f64) {
        self.contacts.clear();
        for (index, (mover, body)) in self.movers.iter_mut().zip(bodies.iter_mut()).enumerate() {
            mover.plan(body, seconds);
            let wall = self.index.near(mover.from.centre).find(|wall| {
                let (placed, outline) = (&walls[*wall], Outline::from(&walls[*wall]));
                placed.box_is_within(mover.from.centre, mover.reach + mover.travel)
                    && mover.meets(&outline, &outline, 0.0)
            });
            mover.is_refused = wall.is_some();
            self.contacts
                .extend(wall.map(|wall| Contact { body: index, with: Touched::Wall(wall) }));
        }
        self.pairs.clear();
        for (index, a) in self.movers.iter().enumerate() {
            for (other, b) in self.movers[..index].iter().enumerate() {
                let within = a.reach + a.travel + b.reach + b.travel;
                if a.from.centre.distance_squared(b.from.centre) <= within * within {
                    self.pairs.push([other, index]);
                }
            }
        }
        if !self.pairs.is_empty() {
            self.refuse_where(|mover, other| mover.meets(&other.from, &other.from, 0.0));
            self.movers
                .iter_mut()
                .filter(|mover| mover.is_refused)
                .for_each(|mover| mover.travel = 0.0);
            self.refuse_where(|mover, other| {
                other.travel > 0.0 && mover.meets(&other.from, &other.to, other.travel)
            });
        }
        for (mover, body) in self.movers.iter_mut().zip(bodies) {
            if mover.is_refused {
                (body.velocity, body.spin) = (Vec2::ZERO, 0.0);
            } else {
                body.advance(seconds);
                mover.from = mover.to;
            }
        }
    }

    fn refuse_where(&mut self, meets: impl Fn(&Mover, &Mover) -> bool) {
        for &[a, b] in &self.pairs {
            let met =
                [meets(&self.movers[a], &self.movers[b]), meets(&self.movers[b], &self.movers[a])];
            self.movers[a].is_refused |= met[0];
            self.movers[b].is_refused |= met[1];
            self.contacts
                .extend((met != [false; 2]).then_some(Contact { body: a, with: Touched::Body(b) }));
        }
    }
}
