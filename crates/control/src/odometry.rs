//! Dead reckoning from commands: the path that a robot's commands would drive on an empty floor.
//!
//! The path has a frame of its own, so only the difference between two of its poses is meaningful.

use std::collections::VecDeque;

use botfield_core::{Drive, Vec2, direction};

use super::{MotorProfile, Profile};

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
    /// The two controls after the motors' dead band, lag and traction limit.
    speeds: [f64; 2],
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
    pub fn new(drive: Drive, profile: &Profile, tick: f64, now: f64, memory: f64) -> Self {
        let memory = memory + profile.command.delay;
        let time = now + profile.command.delay;
        Self {
            drive,
            motor: profile.motor,
            speeds: [0.0; 2],
            velocity: Vec2::ZERO,
            spin: 0.0,
            newest: OdometryPose { time, ..OdometryPose::default() },
            history: VecDeque::with_capacity((memory / tick) as usize + SPARE_POSES),
        }
    }

    /// Takes the robot to be at rest from now on.
    pub fn halt(&mut self) {
        self.speeds = [0.0; 2];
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
        let max_change = match self.drive {
            Drive::Differential(wheels) => wheels.max_acceleration() * seconds / wheels.top_speed,
            _ => f64::INFINITY,
        };
        for (speed, control) in self.speeds.iter_mut().zip(controls) {
            let error = self.motor.response(control) - *speed;
            *speed += (error * seconds / (seconds + self.motor.lag)).clamp(-max_change, max_change);
        }
        let (speed, spin) = self.drive.motion(self.speeds);
        self.velocity = direction(last.angle + spin * seconds / 2.0) * speed;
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
