//! Rigid bodies on a floor, seen from above: sequential impulses, in which wheels and floor
//! friction are constraints beside the contacts. Kinematic bodies have their moves refused instead.

mod body;
mod contact;
mod neighbours;
mod outline;
mod query;
mod refusal;
#[cfg(test)]
mod tests;
mod wall_index;

use body::RigidBody;
use contact::Constraint;
use neighbours::Neighbours;
pub(crate) use outline::overlap;
use query::Placed;
pub(crate) use query::{distance_along_ray, find_contacts};
use refusal::Refusing;

use crate::world::{Contact, Pose, Setup, Vec2};

/// Enough for a robot to squeeze a chain of light obstacles against a wall.
const MAX_PASSES: usize = 24;
/// The solver stops once a pass changes no speed by more than this, in metres a second.
const SETTLED: f64 = 1e-4;

#[derive(Debug, Clone, Default)]
pub(crate) struct Physics {
    bodies: Vec<RigidBody>,
    walls: Vec<Placed>,
    neighbours: Neighbours,
    constraints: Vec<Constraint>,
    /// Takes the solver's place, if the bodies are kinematic.
    refusing: Option<Refusing>,
}

impl Physics {
    /// `motor_lag` is the motors' time constant, in seconds.
    pub fn new(setup: &Setup, motor_lag: f64) -> Self {
        let walls = query::solid_walls(setup);
        Self {
            refusing: Refusing::new(setup, &walls),
            bodies: setup.bodies.iter().map(|body| RigidBody::new(body, motor_lag)).collect(),
            walls,
            neighbours: Neighbours::new(setup.bodies.len(), Self::most_contacts(setup)),
            constraints: Vec::with_capacity(Self::most_contacts(setup)),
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

    /// Puts a body somewhere, at rest.
    pub fn place(&mut self, body: usize, pose: Pose) {
        self.bodies[body].place(pose);
        self.refusing.iter_mut().for_each(|refusing| refusing.place(body, pose));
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
        let refusals = self.refusing.as_ref().map_or(&[][..], |refusing| &refusing.contacts);
        self.constraints.iter().filter_map(Constraint::pressing).chain(refusals.iter().copied())
    }

    pub fn step(&mut self, seconds: f64) {
        if let Some(refusing) = &mut self.refusing {
            return refusing.step(&mut self.bodies, &self.walls, seconds);
        }
        for body in &mut self.bodies {
            body.begin_step(seconds);
        }
        self.find_constraints(seconds);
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
        // Contacts have the last word, so that no wheel drives a body into another.
        for constraint in &mut self.constraints {
            constraint.solve(&mut self.bodies);
            constraint.separate(&mut self.bodies);
        }
        for body in &mut self.bodies {
            body.advance(seconds);
        }
    }

    /// Finds the pairs that could meet within the step. Holding them apart beforehand is what
    /// keeps a fast body from passing through a thin one.
    fn find_constraints(&mut self, seconds: f64) {
        self.constraints.clear();
        let fastest = self
            .bodies
            .iter()
            .map(RigidBody::speed_bound)
            .fold(0.0, |a, b| if b > a { b } else { a });
        let margin = 2.0 * fastest * seconds;
        let bodies = &self.bodies;
        let placed = |index: usize| bodies[index].placed();
        for pair in self.neighbours.within(margin, bodies, &self.walls) {
            if let Some(gap) = query::gap_of(*pair, placed, &self.walls, margin) {
                self.constraints.push(Constraint::new(*pair, gap, bodies, seconds));
            }
        }
    }
}
