//! Whether the robots have come to rest, by the pictures. A countdown begins only then.

use botfield_core::{Actuation, Pose, wrap_angle};

/// A robot is at rest once it has stayed within these metres and radians for these seconds. They are
/// well over a camera's noise, and the time covers a last command's way to the motors.
const METRES: f64 = 0.006;
const RADIANS: f64 = 0.05;
const SECONDS: f64 = 0.35;

#[derive(Default)]
pub(super) struct RestDetector(Vec<Stillness>);

#[derive(Clone, Copy)]
struct Stillness {
    /// Where the body has stood, and since when.
    pose: Option<Pose>,
    since: f64,
    seen_at: f64,
}

impl RestDetector {
    pub fn new(bodies: usize) -> Self {
        Self(vec![Stillness { pose: None, since: f64::NEG_INFINITY, seen_at: 0.0 }; bodies])
    }

    pub fn note_commands(&mut self, commands: &[Actuation], now: f64) {
        let driven = self.0.iter_mut().zip(commands).filter(|(_, sent)| sent.controls != [0.0; 2]);
        driven.for_each(|(body, _)| body.since = now);
    }

    pub fn observe(&mut self, body: usize, pose: Pose, time: f64) {
        let body = &mut self.0[body];
        let before = *body.pose.get_or_insert(pose);
        if before.position().distance(pose.position()) > METRES
            || wrap_angle(pose.angle - before.angle).abs() > RADIANS
        {
            (body.pose, body.since) = (Some(pose), body.since.max(time));
        } else if body.seen_at - body.since < SECONDS && time - body.since >= SECONDS {
            // It may have rolled out to the very edge of the tolerance, where noise would tip it over.
            body.pose = Some(pose);
        }
        body.seen_at = time;
    }

    pub fn is_moving(&self, body: usize) -> bool {
        self.0[body].seen_at - self.0[body].since < SECONDS
    }
}
