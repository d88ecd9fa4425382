//! Detects from measured poses whether the robots have come to rest. A countdown begins only then.

use botfield_core::{Actuation, Pose, wrap_angle};

/// The metres within which a robot at rest stays. This is well over a camera's noise.
const POSITION_TOLERANCE: f64 = 0.006;
/// The radians within which a robot at rest stays.
const ANGLE_TOLERANCE: f64 = 0.05;
/// The seconds for which a robot must stay still. They cover a last command's way to the motors.
const REST_TIME: f64 = 0.35;

/// Tracks how long each body has stood still.
#[derive(Default)]
pub(super) struct RestDetector(Vec<RestState>);

#[derive(Clone, Copy)]
struct RestState {
    /// Where the body has stood.
    pose: Option<Pose>,
    /// When the body last moved or was commanded to.
    since: f64,
    /// The capture time of the body's newest pose.
    seen_at: f64,
}

impl RestDetector {
    pub fn new(bodies: usize) -> Self {
        Self(vec![RestState { pose: None, since: f64::NEG_INFINITY, seen_at: 0.0 }; bodies])
    }

    pub fn record_commands(&mut self, commands: &[Actuation], now: f64) {
        let driven = self.0.iter_mut().zip(commands).filter(|(_, sent)| sent.controls != [0.0; 2]);
        driven.for_each(|(body, _)| body.since = now);
    }

    pub fn observe(&mut self, body: usize, pose: Pose, time: f64) {
        let body = &mut self.0[body];
        let before = *body.pose.get_or_insert(pose);
        if before.position().distance(pose.position()) > POSITION_TOLERANCE
            || wrap_angle(pose.angle - before.angle).abs() > ANGLE_TOLERANCE
        {
            body.pose = Some(pose);
            body.since = body.since.max(time);
        } else if body.seen_at - body.since < REST_TIME && time - body.since >= REST_TIME {
            // Re-centre, since it may have coasted to the edge of the tolerance, where noise would
            // count as motion.
            body.pose = Some(pose);
        }
        body.seen_at = time;
    }

    pub fn is_moving(&self, body: usize) -> bool {
        self.0[body].seen_at - self.0[body].since < REST_TIME
    }
}
