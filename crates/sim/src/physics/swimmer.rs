//! The motion model of a swimmer, which is a robot fish.
//!
//! There are no hydrodynamics. The speed and the rate of turn follow tables with one entry for each
//! gear, which is a fixed level of speed or of turn. The beating tail matters only when it hits
//! something.

use botfield_core::{Gears, JointAngles, Pose, Vec2, fast_direction};

use super::gear_ramp::GearRamp;
use super::rigid_body::RigidBody;
use super::swimmer_collider::SwimmerCollider;
use super::tail_oscillator::TailOscillator;

/// A swimmer can't turn below this forward speed, in metres a second.
const MIN_TURNING_SPEED: f64 = 0.002;
/// The time constant with which water damps the spin and the drift from a collision, in seconds.
const DAMPING_TIME: f64 = 0.1;
/// A spin or a drift below this, in radians or metres a second, is rounded to zero.
const NEGLIGIBLE_DISTURBANCE: f64 = 1e-6;

/// The state of a swimmer, beyond that of its rigid body.
#[derive(Debug, Clone, Default)]
pub(super) struct Swimmer {
    /// The heading halfway through the last step, as a unit vector.
    forward: Vec2,
    /// The rate of turn that comes from steering and not from collisions, in radians a second.
    turn_rate: f64,
    oscillator: TailOscillator,
    pub joint_angles: JointAngles,
    /// The rate at which each joint angle changes during this step, in radians a second.
    joint_rates: [f64; 3],
    /// The collision shape, as of the last [`update_collider`](Self::update_collider).
    pub collider: SwimmerCollider,
}

impl Swimmer {
    /// Creates a swimmer with a straight, still tail and a heading of `angle` radians.
    pub fn facing(angle: f64) -> Self {
        Self { forward: fast_direction(angle), ..Self::default() }
    }

    /// Sets the body's velocity and the joints' rates for a step of `seconds`, from its controls.
    pub fn begin_step(&mut self, body: &mut RigidBody, gears: &Gears, seconds: f64) {
        let [speed_gear, turn_gear] = Gears::nearest(body.controls).map(usize::from);
        let speed = GearRamp::for_speed(gears).advance(
            body.velocity.dot(self.forward),
            speed_gear,
            seconds,
        );
        let damped = |disturbance: f64| {
            if disturbance.abs() < NEGLIGIBLE_DISTURBANCE {
                0.0
            } else {
                disturbance * libm::exp(-seconds / DAMPING_TIME)
            }
        };
        let sideways_drift = damped(self.forward.perp_dot(body.velocity));
        let collision_spin = damped(body.spin - self.turn_rate);
        self.turn_rate = if speed < MIN_TURNING_SPEED {
            0.0
        } else {
            GearRamp::for_turn_rate(gears).advance(self.turn_rate, turn_gear, seconds)
        };
        body.spin = self.turn_rate + collision_spin;
        self.forward = fast_direction(body.pose().angle + body.spin * seconds / 2.0);
        body.velocity = self.forward.rotate(Vec2::new(speed, sideways_drift));

        let frequency = gears.tail_frequency[speed_gear];
        // The bias is how far the tail bends to one side.
        let bias = gears.tail_bias[turn_gear];
        let targets = self.oscillator.advance(frequency, bias, seconds);
        self.joint_rates =
            [0, 1, 2].map(|joint| (targets[joint] - self.joint_angles[joint]) / seconds);
    }

    /// Moves the collider to `pose` and to the current joint angles.
    pub fn update_collider(&mut self, pose: Pose) {
        self.collider.update(pose, self.joint_angles, self.joint_rates);
    }

    /// Turns the joints at their current rates for `seconds`.
    pub fn integrate_joints(&mut self, seconds: f64) {
        for (angle, rate) in self.joint_angles.iter_mut().zip(self.joint_rates) {
            *angle += rate * seconds;
        }
    }
}
