//! Detects from measured poses whether the robots have come to rest. The countdown to the start of
//! play begins only then. A body is one of a match's robots or obstacles, and is known by its
//! index.

use botfield_core::{Actuation, Body, Pose, wrap_angle};

/// The metres within which a robot at rest stays. This is well over a camera's noise.
const POSITION_TOLERANCE: f64 = 0.006;
/// The same for a ball, which is measured less well when a passing robot hides part of it.
const BALL_POSITION_TOLERANCE: f64 = 0.012;
/// The radians within which a robot at rest stays.
const ANGLE_TOLERANCE: f64 = 0.05;
/// The seconds for which a robot must stay still. This is longer than a command takes to reach the
/// motors, so none can still be on its way.
const REST_TIME: f64 = 0.35;

/// Tracks how long each body has stood still.
#[derive(Default)]
pub(super) struct RestDetector {
    bodies: Vec<RestState>,
}

#[derive(Clone, Copy)]
struct RestState {
    /// The metres within which the body stays if it is at rest.
    tolerance: f64,
    /// Where the body has stood.
    pose: Option<Pose>,
    /// When the body last moved or was commanded to.
    moved_at: f64,
    /// The capture time of the body's newest pose.
    seen_at: f64,
}

impl RestDetector {
    pub fn new(bodies: &[Body]) -> Self {
        let state = |body: &Body| RestState {
            tolerance: if body.is_ball() { BALL_POSITION_TOLERANCE } else { POSITION_TOLERANCE },
            pose: None,
            moved_at: f64::NEG_INFINITY,
            seen_at: 0.0,
        };
        Self { bodies: bodies.iter().map(state).collect() }
    }

    pub fn record_commands(&mut self, commands: &[Actuation], now: f64) {
        let driven =
            self.bodies.iter_mut().zip(commands).filter(|(_, sent)| sent.controls != [0.0; 2]);
        driven.for_each(|(state, _)| state.moved_at = now);
    }

    pub fn observe(&mut self, body: usize, pose: Pose, time: f64) {
        let state = &mut self.bodies[body];
        let before = *state.pose.get_or_insert(pose);
        if before.position().distance(pose.position()) > state.tolerance
            || wrap_angle(pose.angle - before.angle).abs() > ANGLE_TOLERANCE
        {
            state.pose = Some(pose);
            state.moved_at = state.moved_at.max(time);
        } else if state.seen_at - state.moved_at < REST_TIME && time - state.moved_at >= REST_TIME {
            // It has just come to rest. Re-centre, since it may have coasted to the edge of the
            // tolerance, where noise would count as motion.
            state.pose = Some(pose);
        }
        state.seen_at = time;
    }

    pub fn is_moving(&self, body: usize) -> bool {
        self.bodies[body].seen_at - self.bodies[body].moved_at < REST_TIME
    }
}
