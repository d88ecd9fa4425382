//! A 2D rigid-body physics engine, for bodies seen from above.
//!
//! A step works in one of three ways, depending on the setup:
//!
//! - On a floor, a sequential impulse solver resolves the contacts, together with the wheels'
//!   traction and the floor's friction. With a ball it runs in substeps, which end at each bounce.
//! - In water the same solver runs in substeps, because the tails of robot fish, or swimmers,
//!   change shape as they beat.
//! - Kinematic bodies skip the solver. Each moves as commanded, or not at all if it would collide.

mod broad_phase;
mod collider;
mod contact_constraint;
mod convex_polygon;
mod gear_ramp;
mod kinematic;
mod narrow_phase;
mod occupancy;
mod queries;
mod rigid_body;
mod rolling;
mod scripted_motion;
mod separating_axis;
mod substeps;
mod swept_collision;
mod swimmer;
mod swimmer_collider;
mod tail_oscillator;
#[cfg(test)]
mod tests;
mod wall_distances;
mod wall_grid;
mod water;

use botfield_control::{DriveDynamics, MotorEffort, MotorProfile, Profile};
use botfield_core::{Body, Contact, JointAngles, Pose, Setup, Vec2};
use broad_phase::BroadPhase;
use collider::{Collider, wall_colliders};
use contact_constraint::ContactConstraint;
use kinematic::KinematicSolver;
pub use occupancy::Occupancy;
pub use queries::{distance_along_ray, find_contacts, shapes_overlap};
use rigid_body::RigidBody;
pub use wall_distances::WallDistances;
use water::Water;

/// The limit on the solver's iterations. It is enough for a robot to squeeze a chain of light
/// obstacles against a wall.
const MAX_SOLVER_ITERATIONS: usize = 24;
/// The solver stops once an iteration changes every speed by less than this, in metres a second.
const SOLVER_TOLERANCE: f64 = 1e-4;
/// How many more constraints are reserved for each pair in water, where two swimmers can be near
/// each other at many points.
const EXTRA_CONSTRAINTS_IN_WATER: usize = 16;

/// The physics world. Its bodies and walls have the same indices as in the setup.
#[derive(Debug, Clone, Default)]
pub struct Physics {
    bodies: Vec<RigidBody>,
    walls: Vec<Collider>,
    /// The coefficient of friction between bodies on a floor, and with walls.
    contact_friction: f64,
    /// The motors, whose lag kinematic bodies have too.
    motor: MotorProfile,
    broad_phase: BroadPhase,
    constraints: Vec<ContactConstraint>,
    /// This replaces the impulse solver if the bodies are kinematic.
    kinematic_solver: Option<KinematicSolver>,
    /// This is `None` unless the field is a pool.
    water: Option<Water>,
    /// Whether any body is a ball that rolls on the floor.
    has_balls: bool,
    /// The pairs that have touched in any substep of this step.
    substep_contacts: Vec<Contact>,
    /// Each body's position before this substep's penetrations were corrected.
    uncorrected_positions: Vec<Vec2>,
}

impl Physics {
    /// Creates a world with every body at rest at its start. `motor_lag` is the motors' time
    /// constant, in seconds.
    pub fn new(setup: &Setup, motor_lag: f64) -> Self {
        let motor = MotorProfile::with_lag(motor_lag);
        Self::with_profile(setup, &Profile { motor, ..Profile::ideal() })
    }

    /// Creates a world with the motors and the handling of `profile`.
    pub fn with_profile(setup: &Setup, profile: &Profile) -> Self {
        let rigid_body = |body| RigidBody::new(body, profile.dynamics_of(body));
        let walls = wall_colliders(setup);
        let max_contacts = Self::max_contacts(setup);
        let if_in_water = |capacity: usize| if setup.pool.is_some() { capacity } else { 0 };
        let has_balls = setup.bodies.iter().any(Body::is_ball);
        let has_substeps = has_balls || setup.pool.is_some();
        let if_substeps = |capacity: usize| if has_substeps { capacity } else { 0 };
        let constraints_per_pair = 1 + if_in_water(EXTRA_CONSTRAINTS_IN_WATER);
        Self {
            kinematic_solver: KinematicSolver::new(setup, &walls),
            bodies: setup.bodies.iter().map(rigid_body).collect(),
            walls,
            contact_friction: profile.handling.contact_friction,
            motor: profile.motor,
            broad_phase: BroadPhase::new(setup.bodies.len(), max_contacts),
            constraints: Vec::with_capacity(max_contacts * constraints_per_pair),
            water: Water::new(setup),
            has_balls,
            substep_contacts: Vec::with_capacity(if_substeps(max_contacts)),
            uncorrected_positions: Vec::with_capacity(if_substeps(setup.bodies.len())),
        }
    }

    /// Returns a bound on the contacts in a step. Buffers of this size never have to grow.
    pub(crate) fn max_contacts(setup: &Setup) -> usize {
        setup.bodies.len() * (setup.bodies.len() + setup.walls.len())
    }

    /// Returns a body's pose.
    pub fn pose(&self, body: usize) -> Pose {
        self.bodies[body].pose()
    }

    /// Returns a body's velocity in metres a second, and its spin in radians a second.
    pub fn velocity(&self, body: usize) -> (Vec2, f64) {
        (self.bodies[body].velocity, self.bodies[body].spin)
    }

    /// Returns the joint angles of each body, up to the last swimmer.
    pub(crate) fn joint_angles(&self) -> impl Iterator<Item = JointAngles> {
        self.water.iter().flat_map(Water::joint_angles)
    }

    /// Teleports a body to `pose`, and leaves it at rest.
    pub fn place(&mut self, body: usize, pose: Pose) {
        self.bodies[body].place(pose);
        self.kinematic_solver.iter_mut().for_each(|solver| solver.place(body, pose));
        self.water.iter_mut().for_each(|water| water.place(body, pose));
    }

    /// Teleports a body to `pose`, and gives it a velocity in metres a second and a spin in radians
    /// a second.
    pub fn place_with_velocity(&mut self, body: usize, pose: Pose, (velocity, spin): (Vec2, f64)) {
        self.place(body, pose);
        self.bodies[body].velocity = velocity;
        self.bodies[body].spin = spin;
    }

    /// Sets a body's controls, which stay in force until they are set again. The body's
    /// [`Drive`](botfield_core::Drive) says what they mean.
    pub fn set_controls(&mut self, body: usize, controls: [f64; 2]) {
        self.set_efforts(body, controls.map(MotorEffort::toward));
    }

    /// Sets what a robot's drivers do to its motors, until they are set again.
    pub fn set_efforts(&mut self, body: usize, efforts: [MotorEffort; 2]) {
        self.bodies[body].controls = efforts.map(|effort| effort.drive);
        self.bodies[body].damping = efforts.map(|effort| effort.damping);
    }

    /// Returns what was last set by [`set_efforts`](Self::set_efforts).
    pub(crate) fn efforts(&self, body: usize) -> [MotorEffort; 2] {
        let RigidBody { controls, damping, .. } = self.bodies[body];
        [0, 1].map(|side| MotorEffort { drive: controls[side], damping: damping[side] })
    }

    /// Gives a robot with two wheels equations of motion of its own.
    pub fn set_dynamics(&mut self, body: usize, dynamics: DriveDynamics) {
        self.bodies[body].dynamics = Some(dynamics);
    }

    /// Returns the pairs that pressed on each other, or blocked a kinematic move, in the last step.
    pub(crate) fn contacts(&self) -> impl Iterator<Item = Contact> {
        let recorded = self
            .kinematic_solver
            .as_ref()
            .map_or(&self.substep_contacts, |solver| &solver.contacts);
        let active = self.constraints.iter().filter_map(ContactConstraint::active_contact);
        active.chain(recorded.iter().copied())
    }

    /// Advances the world by `seconds`.
    pub fn step(&mut self, seconds: f64) {
        if let Some(solver) = &mut self.kinematic_solver {
            let gain = seconds / (seconds + self.motor.discretised_lag(seconds));
            return solver.step(&mut self.bodies, &self.walls, gain, seconds);
        }
        for body in &mut self.bodies {
            body.begin_step(seconds);
        }
        if self.water.is_some() {
            return self.run_substeps(seconds, |_| {});
        }
        if self.has_balls {
            return self.step_with_balls(seconds);
        }
        // Two bodies may move toward each other, each at the highest speed.
        let margin = 2.0 * self.max_point_speed() * seconds;
        self.find_constraints(margin, seconds);
        self.solve_velocities();
        // Contacts are solved last, so that no wheel drives a body into another.
        for constraint in &mut self.constraints {
            constraint.solve(&mut self.bodies);
            constraint.correct_penetration(&mut self.bodies);
        }
        for body in &mut self.bodies {
            body.integrate(seconds);
        }
    }

    /// Returns a bound on the speed of any body's outline, in metres a second.
    fn max_point_speed(&self) -> f64 {
        self.bodies
            .iter()
            .map(RigidBody::max_point_speed)
            .fold(0.0, |a, b| if b > a { b } else { a })
    }

    /// Solves the contacts and the floor's forces in turn, until the velocities converge.
    fn solve_velocities(&mut self) {
        for _ in 0..MAX_SOLVER_ITERATIONS {
            let mut largest_change: f64 = 0.0;
            for constraint in &mut self.constraints {
                largest_change = largest_change.max(constraint.solve(&mut self.bodies));
            }
            if largest_change < SOLVER_TOLERANCE {
                break;
            }
            let pushed = self.bodies.iter_mut().filter(|body| body.was_pushed);
            pushed.for_each(RigidBody::solve_floor_forces);
        }
    }

    /// Makes a constraint wherever two shapes are within `margin` metres, for a step of `seconds`.
    ///
    /// These are speculative contacts: they are made before the shapes touch, which keeps a fast
    /// body from tunnelling through a thin one.
    fn find_constraints(&mut self, margin: f64, seconds: f64) {
        self.constraints.clear();
        let bodies = &self.bodies[..];
        let walls = &self.walls[..];
        let collider_of = |body: usize| bodies[body].collider();
        for &pair in self.broad_phase.candidate_pairs(margin, bodies, walls) {
            if let Some(water) = &self.water {
                water.add_constraints(pair, bodies, walls, margin, seconds, &mut self.constraints);
            } else if let Some(point) = narrow_phase::pair_contact(pair, collider_of, walls, margin)
            {
                let friction = self.contact_friction;
                self.constraints
                    .push(ContactConstraint::new(pair, point, bodies, friction, seconds));
            }
        }
    }
}
