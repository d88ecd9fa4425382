//! Rigid bodies on a floor, seen from above: sequential impulses, in which wheels and floor
//! friction are constraints beside the contacts. Kinematic bodies have their moves refused instead.
//! In water the same solver sweeps through a step in slices.

mod body;
mod contact;
mod convex;
mod hull;
mod neighbours;
mod outline;
mod query;
mod refusal;
mod room;
mod survey;
mod sweep;
mod swimmer;
#[cfg(test)]
mod tests;
mod wall_index;
mod water;

use body::RigidBody;
use botfield_core::{Contact, JointAngles, Pose, Setup, Vec2};
use contact::Constraint;
use neighbours::Neighbours;
pub use outline::overlap;
use query::Placed;
pub use query::{distance_along_ray, find_contacts};
use refusal::Refusing;
pub use room::Occupancy;
pub use survey::WallDistances;
use water::Water;

/// Enough for a robot to squeeze a chain of light obstacles against a wall.
const MAX_PASSES: usize = 24;
/// The solver stops once a pass changes no speed by more than this, in metres a second.
const SETTLED: f64 = 1e-4;

#[derive(Debug, Clone, Default)]
pub struct Physics {
    bodies: Vec<RigidBody>,
    walls: Vec<Placed>,
    neighbours: Neighbours,
    constraints: Vec<Constraint>,
    /// Takes the solver's place, if the bodies are kinematic.
    refusing: Option<Refusing>,
    water: Option<Water>,
    /// In water, what has pressed on what in any slice of this step.
    touches: Vec<Contact>,
    /// In water, where each body began this slice.
    began: Vec<Vec2>,
}

impl Physics {
    /// `motor_lag` is the motors' time constant, in seconds.
    pub fn new(setup: &Setup, motor_lag: f64) -> Self {
        let (walls, in_water) = (query::solid_walls(setup), usize::from(setup.pool.is_some()));
        Self {
            refusing: Refusing::new(setup, &walls),
            bodies: setup.bodies.iter().map(|body| RigidBody::new(body, motor_lag)).collect(),
            walls,
            neighbours: Neighbours::new(setup.bodies.len(), Self::most_contacts(setup)),
            // Two fish can be near each other in many places.
            constraints: Vec::with_capacity(Self::most_contacts(setup) * (1 + 16 * in_water)),
            water: Water::new(setup),
            touches: Vec::with_capacity(Self::most_contacts(setup) * in_water),
            began: Vec::with_capacity(setup.bodies.len() * in_water),
        }
    }

    /// Room for this many contacts spares every step from allocating.
    pub fn most_contacts(setup: &Setup) -> usize {
        setup.bodies.len() * (setup.bodies.len() + setup.walls.len())
    }

    pub fn pose(&self, body: usize) -> Pose {
        self.bodies[body].pose()
    }

    pub fn velocity(&self, body: usize) -> (Vec2, f64) {
        (self.bodies[body].velocity, self.bodies[body].spin)
    }

    /// By body, up to the last fish.
    pub fn tails(&self) -> impl Iterator<Item = JointAngles> {
        self.water.iter().flat_map(Water::tails)
    }

    /// Puts a body somewhere, at rest.
    pub fn place(&mut self, body: usize, pose: Pose) {
        self.bodies[body].place(pose);
        self.refusing.iter_mut().for_each(|refusing| refusing.place(body, pose));
        self.water.iter_mut().for_each(|water| water.place(body, pose));
    }

    /// Puts a body somewhere, with a velocity and a spin.
    pub fn launch(&mut self, body: usize, pose: Pose, motion: (Vec2, f64)) {
        self.place(body, pose);
        (self.bodies[body].velocity, self.bodies[body].spin) = motion;
    }

    /// Sets the controls that stay in force from the next step on.
    pub fn control(&mut self, body: usize, controls: [f64; 2]) {
        self.bodies[body].controls = controls;
    }

    /// What pressed on what in the last step.
    pub fn contacts(&self) -> impl Iterator<Item = Contact> {
        let noted = self.refusing.as_ref().map_or(&self.touches, |refusing| &refusing.contacts);
        self.constraints.iter().filter_map(Constraint::pressing).chain(noted.iter().copied())
    }

    pub fn step(&mut self, seconds: f64) {
        if let Some(refusing) = &mut self.refusing {
            return refusing.step(&mut self.bodies, &self.walls, seconds);
        }
        for body in &mut self.bodies {
            body.begin_step(seconds);
        }
        if self.water.is_some() {
            return self.sweep_and(seconds, |_| {});
        }
        self.find_constraints(2.0 * self.fastest() * seconds, seconds);
        self.solve();
        // Contacts have the last word, so that no wheel drives a body into another.
        for constraint in &mut self.constraints {
            constraint.solve(&mut self.bodies);
            constraint.separate(&mut self.bodies);
        }
        for body in &mut self.bodies {
            body.advance(seconds);
        }
    }

    fn fastest(&self) -> f64 {
        self.bodies.iter().map(RigidBody::speed_bound).fold(0.0, |a, b| if b > a { b } else { a })
    }

    fn solve(&mut self) {
        for _ in 0..MAX_PASSES {
            let mut change: f64 = 0.0;
            for constraint in &mut self.constraints {
                change = change.max(constraint.solve(&mut self.bodies));
            }
            if change < SETTLED {
                break;
            }
            self.bodies.iter_mut().filter(|body| body.was_pushed).for_each(RigidBody::grip_floor);
        }
    }

    /// Finds the pairs that could meet within `seconds`. Holding them apart beforehand is what
    /// keeps a fast body from passing through a thin one.
    fn find_constraints(&mut self, margin: f64, seconds: f64) {
        self.constraints.clear();
        let (bodies, walls) = (&self.bodies[..], &self.walls[..]);
        let placed = |index: usize| bodies[index].placed();
        for pair in self.neighbours.within(margin, bodies, walls) {
            if let Some(water) = &self.water {
                water.constrain(*pair, (bodies, walls), (margin, seconds), &mut self.constraints);
            } else if let Some(gap) = query::gap_of(*pair, placed, walls, margin) {
                self.constraints.push(Constraint::new(*pair, gap, bodies, seconds));
            }
        }
    }
}
