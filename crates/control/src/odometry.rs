//! Dead reckoning from commands: the path that a robot's commands would drive on an empty floor.
//!
//! The path has a frame of its own, so only the difference between two of its poses is meaningful.

use std::collections::VecDeque;

use botfield_core::{Body, Drive, Vec2, direction};

use super::{DriveDynamics, DriveState, MotorProfile, Profile};

/// The poses that the history holds beyond its nominal length, to allow for uneven ticks.
const SPARE_POSES: usize = 4;

/// A pose on the path, with its time. Its angle is never wrapped.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct OdometryPose {
    pub time: f64,
    pub position: Vec2,
    pub angle: f64,
}

/// The recent path of one robot, integrated from its commands through a model of its motors.
#[derive(Debug, Clone)]
pub(super) struct Odometry {
    drive: Drive,
    motor: MotorProfile,
    /// The equations of motion, or `None` unless the robot has two wheels.
    dynamics: Option<DriveDynamics>,
    /// Without wheels, its speeds are the two controls after the motors' dead band and lag.
    state: DriveState,
    /// The velocity in the path's frame, in metres a second.
    pub velocity: Vec2,
    /// The rate of turn, in radians a second.
    pub spin: f64,
    newest: OdometryPose,
    /// The earlier poses, newest first. They reach back to the oldest measurement that can still
    /// arrive.
    history: VecDeque<OdometryPose>,
}

impl Odometry {
    /// Creates a path that remembers `memory` seconds before the time at which a command is sent.
    /// `profile` gives the commands' delay and the motors' response.
    pub fn new(body: &Body, profile: &Profile, tick: f64, now: f64, memory: f64) -> Self {
        let memory = memory + profile.command.delay;
        let time = now + profile.command.delay;
        Self {
            drive: body.drive,
            motor: profile.motor,
            dynamics: profile.dynamics_of(body),
            state: DriveState::default(),
            velocity: Vec2::ZERO,
            spin: 0.0,
            newest: OdometryPose { time, ..OdometryPose::default() },
            history: VecDeque::with_capacity((memory / tick) as usize + SPARE_POSES),
        }
    }

    /// Takes the robot to be at rest from now on.
    pub fn halt(&mut self) {
        self.state = DriveState::default();
        self.velocity = Vec2::ZERO;
        self.spin = 0.0;
    }

    /// Extends the path to `time`, with the motors obeying `controls` since its last point.
    pub fn extend(&mut self, controls: [f64; 2], time: f64) {
        let last = self.newest;
        let seconds = time - last.time;
        if seconds <= 0.0 {
            return;
        }
        let (speed, spin) = if let Some(dynamics) = &self.dynamics {
            let supply = 1.0;
            dynamics.advance(&mut self.state, controls, supply, seconds);
            dynamics.body_motion(self.state.speeds).into()
        } else {
            let gain = seconds / (seconds + self.motor.discretised_lag(seconds));
            for (speed, control) in self.state.speeds.iter_mut().zip(controls) {
                *speed += (self.motor.response(control) - *speed) * gain;
            }
            self.drive.motion(self.state.speeds)
        };
        let side_slip = self.dynamics.as_ref().map_or(0.0, |dynamics| dynamics.handling.side_slip);
        let velocity = Vec2::new(speed, -side_slip * speed * spin);
        self.velocity = direction(last.angle + spin * seconds / 2.0).rotate(velocity);
        self.spin = spin;
        let position = last.position + self.velocity * seconds;
        self.newest = OdometryPose { time, position, angle: last.angle + spin * seconds };
        if self.history.len() == self.history.capacity() {
            self.history.pop_back();
        }
        self.history.push_front(last);
    }

    /// Returns the pose interpolated at `time`, or the nearer end of the path if `time` is outside
    /// it.
    pub fn at(&self, time: f64) -> OdometryPose {
        let mut after = self.newest;
        for before in &self.history {
            if before.time <= time {
                let fraction = ((time - before.time) / (after.time - before.time)).min(1.0);
                let position = before.position.lerp(after.position, fraction);
                return OdometryPose {
                    time,
                    position,
                    angle: before.angle + (after.angle - before.angle) * fraction,
                };
            }
            after = *before;
        }
        OdometryPose { time, ..after }
    }
}
