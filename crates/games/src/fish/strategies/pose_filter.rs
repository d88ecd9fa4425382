//! A complementary filter that takes the noise out of the poses of fish and balls.
//!
//! The fish game gives strategies noisy poses but exact velocities, so each pose is predicted from
//! its velocity and only slightly corrected toward the measurement.

use botfield_core::{Pose, Vec2, wrap_angle};

use crate::fish::settings::Noise;
use crate::fish::{Motion, View};

/// The fraction of the way from the prediction to the measurement that an estimate moves each tick.
const CORRECTION_GAIN: f64 = 0.06;
/// If a prediction is this many metres farther off than noise can explain, the rules have moved the
/// body, as at a kick-off. Its estimate then restarts.
const JUMP_MARGIN: f64 = 0.05;

#[derive(Default)]
pub(super) struct PoseFilter {
    /// The filtered motion of each fish and ball, indexed by its id.
    pub estimates: Vec<Motion>,
    /// The match time of the last update, in seconds.
    time: f64,
}

impl PoseFilter {
    pub fn update(&mut self, view: &View, noise: Noise) {
        let elapsed = view.time - std::mem::replace(&mut self.time, view.time);
        let fish = view.fish.iter().map(|fish| fish.motion);
        for measured in fish.chain(view.balls.iter().map(|ball| ball.motion)) {
            if self.estimates.len() <= measured.id {
                self.estimates.resize(measured.id + 1, Motion::default());
            }
            let estimate = &mut self.estimates[measured.id];
            // Both offsets lead from the measurement to the prediction.
            let offset = estimate.position() + measured.velocity() * elapsed - measured.position();
            let angle_offset =
                wrap_angle(estimate.pose.angle + measured.spin * elapsed - measured.pose.angle);
            let has_jumped = offset.abs().max_element() > 2.0 * noise.position + JUMP_MARGIN;
            let prediction_weight = if has_jumped { 0.0 } else { 1.0 - CORRECTION_GAIN };
            // The noise is bounded, so the true pose is never farther than that from the
            // measurement.
            let offset = (offset * prediction_weight)
                .clamp(Vec2::splat(-noise.position), Vec2::splat(noise.position));
            let angle_offset = (angle_offset * prediction_weight).clamp(-noise.angle, noise.angle);
            let angle = wrap_angle(measured.pose.angle + angle_offset);
            *estimate = Motion { pose: Pose::at(measured.position() + offset, angle), ..measured };
        }
    }
}
