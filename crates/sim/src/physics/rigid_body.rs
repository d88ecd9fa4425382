//! The state of one rigid body, and the forces from its surroundings: wheel traction, sliding
//! friction and water drag.
//!
//! In water, a body may be a robot fish with a beating tail, or a scripted obstacle, which follows
//! a fixed path. A step is then divided into substeps.

use botfield_core::{
    Body, DifferentialDrive, Drive, GRAVITY, Pose, Rolling, Shape, Vec2, direction, wrap_angle,
};

use super::collider::Collider;
use crate::swimmer_body;

/// The drag of water on a floating body, from the fastest band of speeds to the slowest.
const WATER_DRAG: [DragBand; 4] = [
    DragBand { min_speed: 0.1, deceleration: 0.25 },
    DragBand { min_speed: 0.05, deceleration: 0.1 },
    DragBand { min_speed: 0.025, deceleration: 0.025 },
    DragBand { min_speed: 0.0, deceleration: 0.00625 },
];

/// A range of speeds over which the drag is constant.
struct DragBand {
    /// The lowest speed of the range, in metres a second.
    min_speed: f64,
    /// The deceleration within the range, in metres a second squared.
    deceleration: f64,
}

/// A body as the solver sees it. All values are in SI units, and vectors are in the field's frame.
#[derive(Debug, Clone)]
pub(super) struct RigidBody {
    pub position: Vec2,
    pub velocity: Vec2,
    /// The angular velocity, counter-clockwise.
    pub spin: f64,
    /// The two inputs of the body's drive, such as the left and the right motor.
    pub controls: [f64; 2],
    /// Whether a contact has pushed the body since the floor's forces were last solved.
    pub was_pushed: bool,
    /// Whether its tail or its scripted motion is stopped for this substep, to avoid crushing
    /// something.
    pub is_stalled: bool,
    /// A bound on the speed that a beating tail adds to any point of the body.
    pub max_tail_speed: f64,
    /// The radius of the circle around the body, including any tail.
    pub bounding_radius: f64,
    /// This is 0 for a scripted body, which nothing can push.
    pub inverse_mass: f64,
    pub inverse_inertia: f64,
    /// Whether contacts can't move the body for now, whatever its mass.
    pub is_held: bool,
    mass_over_inertia: f64,
    angle: f64,
    pub shape: Shape,
    pub drive: Drive,
    /// The time constant of the motors.
    pub motor_lag: f64,
    floor: FloorConstraint,
}

/// The solver's state for the contact between a body and the floor, during one step.
#[derive(Debug, Clone, Default)]
struct FloorConstraint {
    /// The length of the step.
    seconds: f64,
    /// The body's heading halfway through the step, as a unit vector.
    forward: Vec2,
    /// How much the floor has changed the body's motion so far.
    applied: Twist,
}

/// A linear and an angular velocity, or a change in them.
#[derive(Debug, Clone, Copy, Default)]
struct Twist {
    velocity: Vec2,
    spin: f64,
}

impl RigidBody {
    /// Creates a body that is at rest at its start.
    pub fn new(body: &Body, motor_lag: f64) -> Self {
        let inertia_per_kilogram = match body.shape {
            _ if body.drive.swims() => swimmer_body::INERTIA / swimmer_body::MASS,
            Shape::Circle { radius } if body.is_ball() => 0.4 * radius * radius,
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
            max_tail_speed: 0.0,
            bounding_radius: body.bounding_radius(),
            mass_over_inertia: 1.0 / inertia_per_kilogram,
            inverse_mass: 1.0 / mass,
            inverse_inertia: 1.0 / (mass * inertia_per_kilogram),
            is_held: false,
            angle: wrap_angle(body.start.angle),
            shape: body.shape,
            drive: body.drive,
            motor_lag,
            floor: FloorConstraint::default(),
        }
    }

    pub fn pose(&self) -> Pose {
        Pose::at(self.position, self.angle)
    }

    /// Returns the body's shape at its current pose, without any tail.
    pub fn collider(&self) -> Collider {
        Collider::new(self.shape, self.pose())
    }

    /// Teleports the body to `pose`, and leaves it at rest.
    pub fn place(&mut self, pose: Pose) {
        self.position = pose.position();
        self.angle = wrap_angle(pose.angle);
        self.stop();
    }

    /// Sets the velocity and the spin to zero.
    pub fn stop(&mut self) {
        self.velocity = Vec2::ZERO;
        self.spin = 0.0;
    }

    /// Stops the body, and also its tail or its scripted motion for this substep.
    pub fn stop_and_stall(&mut self) {
        self.stop();
        self.is_stalled = true;
    }

    /// Returns a bound on the speed at which any point of the outline moves outward.
    pub fn max_point_speed(&self) -> f64 {
        self.velocity.abs().element_sum() + self.corner_speed()
    }

    /// Returns a bound on the speed at which turning moves any point of the outline outward.
    pub fn corner_speed(&self) -> f64 {
        match self.shape {
            Shape::Circle { .. } => 0.0,
            Shape::Rectangle { .. } => self.spin.abs() * self.bounding_radius + self.max_tail_speed,
        }
    }

    /// Returns the velocity of the point that is `lever_arm` from the centre.
    pub fn velocity_at(&self, lever_arm: Vec2) -> Vec2 {
        self.velocity + lever_arm.perp() * self.spin
    }

    /// Applies an impulse at the point that is `lever_arm` from the centre.
    pub fn apply_impulse(&mut self, impulse: Vec2, lever_arm: Vec2) {
        if self.is_held {
            return;
        }
        self.was_pushed = true;
        self.velocity += impulse * self.inverse_mass;
        self.spin += lever_arm.perp_dot(impulse) * self.inverse_inertia;
    }

    /// Applies the floor's forces or the water's drag for a step of `seconds`, before any contacts.
    pub fn begin_step(&mut self, seconds: f64) {
        let forward = match self.drive {
            Drive::Differential(_) => direction(self.angle + self.spin * seconds / 2.0),
            Drive::Passive { .. } | Drive::Kinematic { .. } => Vec2::X,
            Drive::Afloat => return self.apply_water_drag(seconds),
            Drive::Rolling(_) | Drive::Swimming { .. } | Drive::Scripted(_) => return,
        };
        self.floor = FloorConstraint { seconds, forward, applied: Twist::default() };
        if !self.is_at_rest() {
            self.solve_floor_forces();
        }
    }

    fn is_at_rest(&self) -> bool {
        self.velocity == Vec2::ZERO && self.spin == 0.0 && self.controls == [0.0; 2]
    }

    fn apply_water_drag(&mut self, seconds: f64) {
        let speed = self.velocity.length();
        let band = WATER_DRAG.iter().find(|band| speed >= band.min_speed);
        let deceleration = band.map_or(0.0, |band| band.deceleration);
        self.velocity -= self.velocity.clamp_length_max(deceleration * seconds);
    }

    /// Returns how the body rolls and bounces, or `None` unless it is a ball on a floor.
    pub fn rolling(&self) -> Option<Rolling> {
        if let Drive::Rolling(rolling) = self.drive { Some(rolling) } else { None }
    }

    /// Slows a ball by its rolling resistance for `seconds`. Any other body is left alone.
    pub fn apply_rolling_resistance(&mut self, seconds: f64) {
        if let Some(rolling) = self.rolling() {
            self.velocity -= self.velocity.clamp_length_max(rolling.deceleration() * seconds);
        }
    }

    /// Recomputes the floor's effect in this step, given all the contact impulses so far.
    pub fn solve_floor_forces(&mut self) {
        self.was_pushed = false;
        let without_floor = Twist {
            velocity: self.velocity - self.floor.applied.velocity,
            spin: self.spin - self.floor.applied.spin,
        };
        self.floor.applied = match self.drive {
            Drive::Differential(wheels) => self.wheel_traction(wheels, without_floor),
            Drive::Passive { floor_friction } => {
                self.sliding_friction(floor_friction, without_floor)
            }
            Drive::Kinematic { .. }
            | Drive::Rolling(_)
            | Drive::Swimming { .. }
            | Drive::Afloat
            | Drive::Scripted(_) => return,
        };
        self.velocity = without_floor.velocity + self.floor.applied.velocity;
        self.spin = without_floor.spin + self.floor.applied.spin;
    }

    /// Moves the body at its current velocity and spin for `seconds`.
    pub fn integrate(&mut self, seconds: f64) {
        self.position += self.velocity * seconds;
        self.angle = wrap_angle(self.angle + self.spin * seconds);
    }

    /// Returns the change in motion that the wheels cause in this step.
    ///
    /// Like a DC motor, a wheel pushes in proportion to its speed error, so a load slows it. The
    /// integration is implicit, so the distance lost to motor lag is exact at any step length.
    fn wheel_traction(&self, wheels: DifferentialDrive, Twist { velocity, spin }: Twist) -> Twist {
        let FloorConstraint { seconds, forward, .. } = self.floor;
        let gain = seconds / (seconds + self.motor_lag);
        let (target_speed, target_spin) = wheels.motion(self.controls);
        // This is the change of spin when the wheels push opposite ways, each as if to add 1 m/s.
        let spin_per_wheel_push = wheels.wheelbase / 2.0 * self.mass_over_inertia;
        // These are the changes of speed that the wheels ask for together, in opposition, and
        // sideways.
        let common = gain * (target_speed - velocity.dot(forward));
        let differential = gain * (target_spin - spin) / spin_per_wheel_push;
        let lateral = -velocity.dot(forward.perp());
        // A tyre slips when its push, along and across together, leaves the friction circle.
        let limit_to_grip = |longitudinal| {
            Vec2::new(longitudinal, lateral).clamp_length_max(wheels.max_acceleration() * seconds)
        };
        let left = limit_to_grip(common - differential);
        let right = limit_to_grip(common + differential);
        Twist {
            velocity: forward.rotate((left + right) / 2.0),
            spin: (right.x - left.x) / 2.0 * spin_per_wheel_push,
        }
    }

    /// Returns the change in motion that Coulomb friction with the floor causes in this step.
    fn sliding_friction(&self, coefficient: f64, Twist { velocity, spin }: Twist) -> Twist {
        let max_speed_change = coefficient * GRAVITY * self.floor.seconds;
        // Friction under a disc acts two thirds of the way to its rim.
        let lever_arm = 2.0 / 3.0 * self.shape.bounding_radius();
        let max_spin_change = max_speed_change * lever_arm * self.mass_over_inertia;
        Twist {
            velocity: -velocity.clamp_length_max(max_speed_change),
            spin: -spin.clamp(-max_spin_change, max_spin_change),
        }
    }
}
