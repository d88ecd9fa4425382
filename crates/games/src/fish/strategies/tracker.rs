//! Takes the noise out of poses. Velocities have none, so a pose is carried along by them and only nudged.

use botfield_core::{Pose, Vec2, wrap_angle};

use crate::fish::settings::Noise;
use crate::fish::{Motion, View};

/// The share of the way to what it sees that a pose goes in a tick.
const NUDGE: f64 = 0.06;

#[derive(Default)]
pub(super) struct Tracker {
    /// By body.
    pub bodies: Vec<Motion>,
    time: f64,
}

impl Tracker {
    pub fn update(&mut self, view: &View, noise: Noise) {
        let seconds = view.time - std::mem::replace(&mut self.time, view.time);
        let fish = view.fish.iter().map(|fish| fish.motion);
        for seen in fish.chain(view.balls.iter().map(|ball| ball.motion)) {
            if self.bodies.len() <= seen.id {
                self.bodies.resize(seen.id + 1, Motion::default());
            }
            let last = &mut self.bodies[seen.id];
            let place = last.position() + seen.velocity() * seconds - seen.position();
            let angle = wrap_angle(last.pose.angle + seen.spin * seconds - seen.pose.angle);
            let has_jumped = place.abs().max_element() > 2.0 * noise.position + 0.05;
            let kept = if has_jumped { 0.0 } else { 1.0 - NUDGE };
            // The truth is never farther from what was seen than the noise allows.
            let place =
                (place * kept).clamp(Vec2::splat(-noise.position), Vec2::splat(noise.position));
            let angle = (angle * kept).clamp(-noise.angle, noise.angle);
            *last = Motion {
                pose: Pose::at(seen.position() + place, wrap_angle(seen.pose.angle + angle)),
                ..seen
            };
        }
    }
}
