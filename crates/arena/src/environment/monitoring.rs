//! Feeds the measured poses to the estimator and the monitors, and reports what those find.

use botfield_control::PoseMeasurement;
use botfield_core::{Actuation, BodyState, TrackedPose};

use super::{Arena, MatchState};
use crate::site_limits::crawl_notice;

impl Arena {
    /// Passes the new poses to the model monitor, the rest detector and the estimator.
    pub(super) fn process_poses(&mut self, sent: &[Actuation], states: &[BodyState], now: f64) {
        let match_state = &mut self.match_state;
        let peak_power =
            sent.iter().flat_map(|sent| sent.controls).map(f64::abs).fold(0.0, f64::max);
        // A source whose image stays the same while robots are driven can tell that it is frozen.
        let motor_effort = peak_power * match_state.setup.tick;
        for TrackedPose { id, pose, time } in self.poses.poll(motor_effort, now) {
            if let Some(body) = match_state.roles.iter().position(|role| role.marker == id) {
                let measurement = match_state.model_monitor.observe(
                    &match_state.setup,
                    states,
                    PoseMeasurement { body, pose, time },
                );
                match_state.rest_detector.observe(body, pose, measurement.time);
                match_state.estimator.observe(measurement);
            }
        }
        self.cameras.replace(self.poses.source().cameras(now));
    }

    /// Pauses the match for the operator if a robot differs from the profile beyond correction, or
    /// a wall that a ball needs is missing.
    pub(super) fn check_model(&mut self, states: &[BodyState], now: f64) {
        let match_state = &mut self.match_state;
        if !self.operator_controls.pause.is_pressed() {
            match_state.mismatch = None;
        }
        if match_state.override_commands.is_some() {
            match_state.model_monitor.clear_motion_history();
            match_state.model_monitor.stop_raising_power();
        } else if let Some(cause) =
            match_state.model_monitor.check(&match_state.roles, now).or_else(|| {
                match_state.wall_monitor.check(&match_state.setup, &match_state.roles, states)
            })
        {
            match_state.mismatch = Some(cause);
            self.operator_controls.pause.press();
        }
    }

    /// Returns a message for the operator on each problem or change that doesn't stop play.
    pub(super) fn notices(&self, now: f64) -> Vec<String> {
        let MatchState { substitutions, dispatcher, roles, model_monitor, load_monitor, .. } =
            &self.match_state;
        let mut lines = substitutions.clone();
        lines.extend(crawl_notice(&self.site, &self.drivers));
        if !self.is_being_measured {
            lines.extend(dispatcher.notices(roles, &self.profile));
        }
        lines.extend(model_monitor.notices(roles).into_iter().chain(load_monitor.notice()));
        lines.extend(self.match_state.wall_monitor.notice(self.match_state.has_begun));
        lines.extend(self.missing_ball_notices(now));
        lines.extend(self.readiness(now).notices());
        lines
    }
}
