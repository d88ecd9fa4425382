//! Where a robot's commands would take it on an empty floor. Only differences between two moments
//! of this path mean anything.

use std::collections::VecDeque;

use botfield_core::{Drive, Vec2, direction};

use super::{MotorProfile, Profile};

/// A point of the path. Its angle never wraps.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Waypoint {
    pub time: f64,
    pub position: Vec2,
    pub angle: f64,
}

#[derive(Debug, Clone)]
pub(super) struct Odometry {
    drive: Drive,
    motor: MotorProfile,
    /// The controls, as far as the motors have followed them.
    speeds: [f64; 2],
    pub velocity: Vec2,
    pub spin: f64,
    pub newest: Waypoint,
    /// Newest first, and long enough to reach the oldest picture that can still arrive.
    earlier: VecDeque<Waypoint>,
}

impl Odometry {
    /// It remembers the path for `memory` seconds before the moment that a command is sent.
    pub fn new(drive: Drive, profile: &Profile, tick: f64, now: f64, memory: f64) -> Self {
        let (memory, time) = (memory + profile.command.delay, now + profile.command.delay);
        Self {
            drive,
            motor: profile.motor,
            speeds: [0.0; 2],
            velocity: Vec2::ZERO,
            spin: 0.0,
            newest: Waypoint { time, ..Waypoint::default() },
            earlier: VecDeque::with_capacity((memory / tick) as usize + 4),
        }
    }

    pub fn halt(&mut self) {
        (self.speeds, self.velocity, self.spin) = ([0.0; 2], Vec2::ZERO, 0.0);
    }

    /// Extends the path to `time`, with the motors obeying `controls` since its last point.
    pub fn extend(&mut self, controls: [f64; 2], time: f64) {
        let last = self.newest;
        let seconds = time - last.time;
        if seconds <= 0.0 {
            return;
        }
        let most = match self.drive {
            Drive::Differential(wheels) => wheels.grip() * seconds / wheels.top_speed,
            _ => f64::INFINITY,
        };
        for (speed, control) in self.speeds.iter_mut().zip(controls) {
            let lack = self.motor.response(control) - *speed;
            *speed += (lack * seconds / (seconds + self.motor.lag)).clamp(-most, most);
        }
        let (speed, spin) = self.drive.motion(self.speeds);
        (self.velocity, self.spin) = (direction(last.angle + spin * seconds / 2.0) * speed, spin);
        let position = last.position + self.velocity * seconds;
        self.newest = Waypoint { time, position, angle: last.angle + spin * seconds };
        if self.earlier.len() == self.earlier.capacity() {
            self.earlier.pop_back();
        }
        self.earlier.push_front(last);
    }

    /// The path at `time`, or its nearer end.
    pub fn at(&self, time: f64) -> Waypoint {
        let mut after = self.newest;
        for before in &self.earlier {
            if before.time <= time {
                let share = ((time - before.time) / (after.time - before.time)).min(1.0);
                let position = before.position.lerp(after.position, share);
                return Waypoint {
                    time,
                    position,
                    angle: before.angle + (after.angle - before.angle) * share,
                };
            }
            after = *before;
        }
        Waypoint { time, ..after }
    }
}
