//! One body, and what the floor does to it.

use botfield_core::{
    Body, DifferentialDrive, Drive, GRAVITY, Pose, Shape, Vec2, direction, wrap_angle,
};

use super::query::Placed;
use super::water::dragged;
use crate::swimmer_body;

#[derive(Debug, Clone)]
pub(super) struct RigidBody {
    pub position: Vec2,
    pub velocity: Vec2,
    pub spin: f64,
    pub controls: [f64; 2],
    /// Since the floor last gripped it.
    pub was_pushed: bool,
    /// Whether its tail or its script stands still in this slice, since something is caught.
    pub is_stalled: bool,
    /// Metres a second that a tail adds to the speed of any part.
    pub swing_bound: f64,
    pub reach: f64,
    pub inverse_mass: f64,
    pub inverse_inertia: f64,
    mass_over_inertia: f64,
    angle: f64,
    pub shape: Shape,
    pub drive: Drive,
    pub motor_lag: f64,
    step: Step,
}

/// What holds for one step.
#[derive(Debug, Clone, Default)]
struct Step {
    seconds: f64,
    /// The heading halfway through the step.
    forward: Vec2,
    /// How much the floor has changed the velocity and the spin so far.
    by_floor: (Vec2, f64),
}

impl RigidBody {
    pub fn new(body: &Body, motor_lag: f64) -> Self {
        let inertia_per_kilogram = match body.shape {
            _ if body.drive.swims() => swimmer_body::INERTIA / swimmer_body::MASS,
            Shape::Circle { radius } => radius * radius / 2.0,
            Shape::Rectangle { length, width } => (length * length + width * width) / 12.0,
        };
        let mass = if let Drive::Scripted(_) = body.drive { f64::INFINITY } else { body.mass };
        Self {
            position: body.start.position(),
            velocity: Vec2::ZERO,
            spin: 0.0,
            controls: [0.0; 2],
            was_pushed: false,
            is_stalled: false,
            swing_bound: 0.0,
            reach: body.reach(),
            mass_over_inertia: 1.0 / inertia_per_kilogram,
            inverse_mass: 1.0 / mass,
            inverse_inertia: 1.0 / (mass * inertia_per_kilogram),
            angle: wrap_angle(body.start.angle),
            shape: body.shape,
            drive: body.drive,
            motor_lag,
            step: Step::default(),
        }
    }

    pub fn pose(&self) -> Pose {
        Pose::at(self.position, self.angle)
    }

    pub fn placed(&self) -> Placed {
        Placed::new(self.shape, self.pose())
    }

    pub fn place(&mut self, pose: Pose) {
        (self.position, self.angle) = (pose.position(), wrap_angle(pose.angle));
        (self.velocity, self.spin) = (Vec2::ZERO, 0.0);
    }

    /// Stops it, and its tail or its script for this slice.
    pub fn halt(&mut self) {
        (self.velocity, self.spin, self.is_stalled) = (Vec2::ZERO, 0.0, true);
    }

    /// No less than the speed at which any part of the outline moves outward.
    pub fn speed_bound(&self) -> f64 {
        let swing = match self.shape {
            Shape::Circle { .. } => 0.0,
            Shape::Rectangle { .. } => self.spin.abs() * self.reach + self.swing_bound,
        };
        self.velocity.abs().element_sum() + swing
    }

    /// The velocity of the point `arm` from the centre.
    pub fn velocity_at(&self, arm: Vec2) -> Vec2 {
        self.velocity + arm.perp() * self.spin
    }

    pub fn push(&mut self, impulse: Vec2, arm: Vec2) {
        self.was_pushed = true;
        self.velocity += impulse * self.inverse_mass;
        self.spin += arm.perp_dot(impulse) * self.inverse_inertia;
    }

    pub fn begin_step(&mut self, seconds: f64) {
        let forward = match self.drive {
            Drive::Differential(_) => direction(self.angle + self.spin * seconds / 2.0),
            Drive::Passive { .. } | Drive::Kinematic { .. } => Vec2::X,
            Drive::Afloat => return self.velocity = dragged(self.velocity, seconds),
            Drive::Swimming { .. } | Drive::Scripted(_) => return,
        };
        self.step = Step { seconds, forward, by_floor: (Vec2::ZERO, 0.0) };
        if !self.is_at_rest() {
            self.grip_floor();
        }
    }

    fn is_at_rest(&self) -> bool {
        self.velocity == Vec2::ZERO && self.spin == 0.0 && self.controls == [0.0; 2]
    }

    /// Works out afresh what the floor does, given all other impulses so far.
    pub fn grip_floor(&mut self) {
        self.was_pushed = false;
        let free = (self.velocity - self.step.by_floor.0, self.spin - self.step.by_floor.1);
        self.step.by_floor = match self.drive {
            Drive::Differential(wheels) => self.roll(wheels, free),
            Drive::Passive { floor_friction } => self.slide(floor_friction, free),
            Drive::Kinematic { .. }
            | Drive::Swimming { .. }
            | Drive::Afloat
            | Drive::Scripted(_) => return,
        };
        (self.velocity, self.spin) = (free.0 + self.step.by_floor.0, free.1 + self.step.by_floor.1);
    }

    pub fn advance(&mut self, seconds: f64) {
        self.position += self.velocity * seconds;
        self.angle = wrap_angle(self.angle + self.spin * seconds);
    }

    /// Like a DC motor, a wheel pushes in proportion to the speed that it lacks, so a load slows
    /// it. This implicit step gives exactly the stated lag in distance at any step length.
    fn roll(&self, wheels: DifferentialDrive, (velocity, spin): (Vec2, f64)) -> (Vec2, f64) {
        let Step { seconds, forward, .. } = self.step;
        let response = seconds / (seconds + self.motor_lag);
        let (wanted_speed, wanted_spin) = wheels.motion(self.controls);
        // The change of spin when the wheels push opposite ways, each as if to add 1 m/s.
        let leverage = wheels.wheelbase / 2.0 * self.mass_over_inertia;
        let ahead = response * (wanted_speed - velocity.dot(forward));
        let turning = response * (wanted_spin - spin) / leverage;
        let sideways = -velocity.dot(forward.perp());
        let tyre = |along| Vec2::new(along, sideways).clamp_length_max(wheels.grip() * seconds);
        let (left, right) = (tyre(ahead - turning), tyre(ahead + turning));
        (forward.rotate((left + right) / 2.0), (right.x - left.x) / 2.0 * leverage)
    }

    fn slide(&self, friction: f64, (velocity, spin): (Vec2, f64)) -> (Vec2, f64) {
        let most = friction * GRAVITY * self.step.seconds;
        // Friction under a disc acts two thirds of the way to its rim.
        let lever = 2.0 / 3.0 * self.shape.reach();
        let most_spin = most * lever * self.mass_over_inertia;
        (-velocity.clamp_length_max(most), -spin.clamp(-most_spin, most_spin))
    }
}
