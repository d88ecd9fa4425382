//! The state of one rigid body, and the forces from its surroundings: wheel traction, sliding
//! friction and water drag.
//!
//! In water, a body may be a robot fish with a beating tail, or a scripted obstacle, which follows
//! a fixed path. A step is then divided into substeps.

use botfield_control::{DriveDynamics, MotorEffort};
use botfield_core::{Body, Drive, GRAVITY, Pose, Rolling, Shape, Vec2, direction, wrap_angle};

use super::collider::Collider;
use crate::swimmer_body;

/// The wheel speed from which tyres creep sideways in full, in metres a second.
const FULL_CREEP_SPEED: f64 = 0.05;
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
    /// The share of each wheel's braking by its motor that acts. See [`MotorEffort::damping`].
    pub damping: [f64; 2],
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
    /// The equations of motion, or `None` unless the body has two wheels.
    pub dynamics: Option<DriveDynamics>,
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
    pub fn new(body: &Body, dynamics: Option<DriveDynamics>) -> Self {
        let inertia_per_kilogram = match body.shape {
            _ if body.drive.swims() => swimmer_body::INERTIA / swimmer_body::MASS,
            Shape::Circle { radius } if body.is_ball() => 0.4 * radius * radius,
            shape => shape.inertia_per_kilogram(),
        };
        let mass = if let Drive::Scripted(_) = body.drive { f64::INFINITY } else { body.mass };
        Self {
            position: body.start.position(),
            velocity: Vec2::ZERO,
            spin: 0.0,
            controls: [0.0; 2],
            damping: [1.0; 2],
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
            dynamics,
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
        self.floor.applied = match (&self.dynamics, self.drive) {
            (Some(dynamics), _) => self.wheel_traction(dynamics, without_floor),
            (None, Drive::Passive { floor_friction }) => {
                self.sliding_friction(floor_friction, without_floor)
            }
            (None, _) => return,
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
    /// A wheel's push depends on its speed, as a DC motor's does, so a load slows it.
    fn wheel_traction(&self, dynamics: &DriveDynamics, Twist { velocity, spin }: Twist) -> Twist {
        let FloorConstraint { seconds, forward, .. } = self.floor;
        let (ahead, sideways) = (velocity.dot(forward), velocity.dot(forward.perp()));
        // This share of the sideways speed remains, as the tyres creep. They do so only as they roll.
        let rolling = (ahead.abs() + spin.abs() * dynamics.wheelbase / 2.0) / FULL_CREEP_SPEED;
        let side_slip = dynamics.handling.side_slip * rolling.min(1.0);
        let creep = side_slip / (side_slip + seconds);
        // The heading has turned since the last step, and the wheels lose no speed by that.
        let speed = ahead - sideways * (1.0 + creep) * spin * seconds / 2.0;
        let efforts = [0, 1]
            .map(|side| MotorEffort { drive: self.controls[side], damping: self.damping[side] });
        let speeds =
            dynamics.speeds_with_grip(dynamics.wheel_speeds([speed, spin]), efforts, seconds);
        let [wanted_speed, wanted_spin] = dynamics.body_motion(speeds);
        let wanted = Vec2::new(wanted_speed - ahead, -sideways * (1.0 - creep));
        let (change, spin) = dynamics.limit_to_grip(wanted, wanted_spin - spin, seconds);
        Twist { velocity: forward.rotate(change), spin }
    }

    /// Returns the change in motion that Coulomb friction with the floor causes in this step.
    ///
    /// Sliding and spinning share one friction, so a body that slides is easily turned. The limit
    /// surface is the usual ellipsoid, with the friction acting at the radius of gyration.
    fn sliding_friction(&self, coefficient: f64, Twist { velocity, spin }: Twist) -> Twist {
        let max_change = coefficient * GRAVITY * self.floor.seconds;
        let slip = (velocity.length_squared() + spin * spin / self.mass_over_inertia).sqrt();
        let share = if slip > max_change { max_change / slip } else { 1.0 };
        Twist { velocity: -velocity * share, spin: -spin * share }
    }
}
