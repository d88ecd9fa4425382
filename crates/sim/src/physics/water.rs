//! The parts of a step that only a pool has: swimmers and scripted obstacles move themselves, and
//! collisions bounce.
//!
//! A swimmer is a robot fish. A scripted obstacle moves back and forth on a fixed path. A tail or a
//! scripted obstacle that would crush something stalls, which means that it stops for one substep.

use botfield_core::{Contact, Drive, Gears, JointAngles, Pose, Setup, Touched, Vec2};

use super::collider::{Collider, ContactPoint};
use super::contact_constraint::ContactConstraint;
use super::narrow_phase::{AnyCollider, for_each_contact};
use super::rigid_body::RigidBody;
use super::scripted_motion::ScriptedMotion;
use super::swimmer::Swimmer;
use super::swimmer_collider::SwimmerCollider;

/// The coefficient of restitution between two bodies that can both be pushed.
const RESTITUTION_BETWEEN_BODIES: f64 = 0.05;
/// The coefficient of restitution of a swimmer's nose against a wall or a scripted body.
const RESTITUTION_NOSE_ON_IMMOVABLE: f64 = 0.03;
/// The coefficient of restitution of a ball against a fixed or a scripted obstacle.
const RESTITUTION_BALL_ON_OBSTACLE: f64 = 0.1;
/// The coefficient of restitution of a ball against the pool's side.
const RESTITUTION_BALL_ON_POOL_SIDE: f64 = 0.01;
/// A swimmer's restitution falls linearly from its nose, to zero at this distance in metres.
const RESTITUTION_FALLOFF: f64 = 0.3;

/// The state of a pool's bodies, beyond their rigid motion.
#[derive(Debug, Clone)]
pub(super) struct Water {
    /// The swimmers' fixed levels of speed and of turn.
    gears: Gears,
    /// What propels each body, in the order of the setup.
    propulsions: Vec<Propulsion>,
    /// Walls from this index on are fixed obstacles. Those before it are the pool's sides.
    first_obstacle: usize,
}

/// How a body in water moves itself.
#[derive(Debug, Clone)]
enum Propulsion {
    /// The body only floats.
    None,
    Swimming(Box<Swimmer>),
    Scripted(ScriptedMotion),
}

impl Propulsion {
    fn new(drive: Drive, pose: Pose) -> Self {
        match drive {
            Drive::Swimming { .. } => Self::Swimming(Box::new(Swimmer::facing(pose.angle))),
            Drive::Scripted(script) => Self::Scripted(ScriptedMotion::new(script)),
            _ => Self::None,
        }
    }
}

impl Water {
    /// Returns `None` unless the setup has a pool.
    pub fn new(setup: &Setup) -> Option<Self> {
        let pool = setup.pool.as_ref()?;
        let propulsions =
            setup.bodies.iter().map(|body| Propulsion::new(body.drive, body.start)).collect();
        Some(Self { gears: pool.gears.clone(), propulsions, first_obstacle: pool.side_wall_count })
    }

    /// Resets the tail or the schedule of a body that has been teleported to `pose`.
    pub fn place(&mut self, body: usize, pose: Pose) {
        match &mut self.propulsions[body] {
            Propulsion::Swimming(swimmer) => **swimmer = Swimmer::facing(pose.angle),
            Propulsion::Scripted(motion) => motion.restart(),
            Propulsion::None => {}
        }
    }

    /// Returns the joint angles of each body, up to the last swimmer.
    pub fn joint_angles(&self) -> impl Iterator<Item = JointAngles> {
        let last_swimmer = self
            .propulsions
            .iter()
            .rposition(|propulsion| matches!(propulsion, Propulsion::Swimming(_)));
        let count = last_swimmer.map_or(0, |last| last + 1);
        self.propulsions[..count].iter().map(|propulsion| match propulsion {
            Propulsion::Swimming(swimmer) => swimmer.joint_angles,
            _ => JointAngles::default(),
        })
    }

    /// Applies each body's controls for a step of `seconds`. A scripted body runs only while its
    /// first control is positive.
    pub fn begin_step(&mut self, bodies: &mut [RigidBody], seconds: f64) {
        for (propulsion, body) in self.propulsions.iter_mut().zip(bodies) {
            match propulsion {
                Propulsion::Swimming(swimmer) => swimmer.begin_step(body, &self.gears, seconds),
                Propulsion::Scripted(motion) if body.controls[0] > 0.0 => {
                    motion.begin_step(seconds)
                }
                Propulsion::Scripted(motion) => motion.velocity_scale = 0.0,
                Propulsion::None => {}
            }
        }
    }

    /// Updates the swimmers' colliders, and lets every stalled body try to move again.
    pub fn begin_substep(&mut self, bodies: &mut [RigidBody]) {
        for (propulsion, body) in self.propulsions.iter_mut().zip(bodies) {
            body.is_stalled = false;
            match propulsion {
                Propulsion::Swimming(swimmer) => {
                    swimmer.update_collider(body.pose());
                    body.max_tail_speed = swimmer.collider.max_tail_speed;
                }
                Propulsion::Scripted(ScriptedMotion { script, velocity_scale, .. }) => {
                    body.velocity = Vec2::from(script.velocity) * *velocity_scale;
                    body.spin = script.spin * *velocity_scale;
                }
                Propulsion::None => {}
            }
        }
    }

    /// Stops every scripted body whose group has a stalled member. A group's bodies are linked, and
    /// move as one.
    pub fn stop_stalled_groups(&self, bodies: &mut [RigidBody]) {
        let scripted =
            self.propulsions.iter().enumerate().filter_map(|(body, propulsion)| match propulsion {
                Propulsion::Scripted(motion) => Some((body, motion.script.group)),
                _ => None,
            });
        for (body, group) in scripted.clone() {
            let is_group_stalled = scripted
                .clone()
                .any(|(other, other_group)| other_group == group && bodies[other].is_stalled);
            if is_group_stalled {
                bodies[body].stop_and_stall();
            }
        }
    }

    /// Advances the tails and the scripted motions that haven't stalled by `seconds`.
    pub fn integrate(&mut self, bodies: &[RigidBody], seconds: f64) {
        let moving = self.propulsions.iter_mut().zip(bodies).filter(|(_, body)| !body.is_stalled);
        for (propulsion, _) in moving {
            match propulsion {
                Propulsion::Swimming(swimmer) => swimmer.integrate_joints(seconds),
                Propulsion::Scripted(motion) => motion.integrate(seconds),
                Propulsion::None => {}
            }
        }
    }

    fn swimmer_collider(&self, body: usize) -> Option<&SwimmerCollider> {
        match &self.propulsions[body] {
            Propulsion::Swimming(swimmer) => Some(&swimmer.collider),
            _ => None,
        }
    }

    /// Adds a constraint for each point at which `pair` is within `margin` metres, for a substep of
    /// `seconds`.
    pub fn add_constraints(
        &self,
        pair: Contact,
        bodies: &[RigidBody],
        walls: &[Collider],
        margin: f64,
        seconds: f64,
        constraints: &mut Vec<ContactConstraint>,
    ) {
        let (other_body, other_is_obstacle) = match pair.with {
            Touched::Body(other) => (Some(other), bodies[other].inverse_mass == 0.0),
            Touched::Wall(wall) => (None, wall >= self.first_obstacle),
        };
        let is_immovable = [Some(pair.body), other_body]
            .map(|body| body.is_none_or(|body| bodies[body].inverse_mass == 0.0));
        if is_immovable == [true; 2] {
            return;
        }
        let both_movable = is_immovable == [false; 2];
        let has_obstacle = other_is_obstacle || is_immovable[0];
        let swimmers = [
            self.swimmer_collider(pair.body),
            other_body.and_then(|body| self.swimmer_collider(body)),
        ];
        let mut add_constraint = |contact: ContactPoint, tail_speeds| {
            let nose_distances = [0, 1].map(|side| {
                swimmers[side].map(|swimmer| swimmer.nose.distance(contact.points[side]))
            });
            let restitution = restitution(nose_distances, both_movable, has_obstacle);
            let friction = 0.0;
            let constraint = ContactConstraint::new(pair, contact, bodies, friction, seconds);
            constraints.push(constraint.in_water(restitution, tail_speeds, bodies));
        };
        let other_collider = || match pair.with {
            Touched::Body(other) => bodies[other].collider(),
            Touched::Wall(wall) => walls[wall],
        };
        let colliders = [
            AnyCollider::swimmer_or(swimmers[0], || bodies[pair.body].collider()),
            AnyCollider::swimmer_or(swimmers[1], other_collider),
        ];
        for_each_contact(colliders, margin, &mut add_constraint);
    }
}

/// Returns the coefficient of restitution at a contact. For each side that is a swimmer,
/// `nose_distances` gives the distance from its nose to the contact, in metres.
fn restitution(nose_distances: [Option<f64>; 2], both_movable: bool, has_obstacle: bool) -> f64 {
    let coefficient = match nose_distances {
        [Some(a), Some(b)] => {
            RESTITUTION_BETWEEN_BODIES * (1.0 - (a + b) / (2.0 * RESTITUTION_FALLOFF))
        }
        [Some(distance), None] | [None, Some(distance)] => {
            let at_nose = if both_movable {
                RESTITUTION_BETWEEN_BODIES
            } else {
                RESTITUTION_NOSE_ON_IMMOVABLE
            };
            at_nose * (1.0 - distance / RESTITUTION_FALLOFF)
        }
        _ if both_movable => RESTITUTION_BETWEEN_BODIES,
        _ if has_obstacle => RESTITUTION_BALL_ON_OBSTACLE,
        _ => RESTITUTION_BALL_ON_POOL_SIDE,
    };
    coefficient.max(0.0)
}
