//! Decides what keeps a match from being played, and runs placement and countdowns meanwhile.

use botfield_core::{Actuation, BodyState, limit_commands};

use super::{Arena, MatchState};
use crate::placement::PlacementStep;

/// The seconds without a fault before robots move, so that people can take their hands away.
const COUNTDOWN: f64 = 3.0;
const HOW_TO_START: &str = "press Start on the operator's page, or type `go` in the terminal";

impl Arena {
    /// Returns a line for each thing that blocks play. If only the robots' places do, it also
    /// writes the `commands` that drive them there.
    pub(super) fn blockers(
        &mut self,
        states: &[BodyState],
        commands: &mut [Actuation],
        now: f64,
    ) -> Vec<String> {
        let is_held = self.operator_controls.hold.is_pressed();
        let lines = self.reasons_to_stop(is_held, now);
        let run = &mut self.run;
        run.countdown = None;
        run.awaits_operator = false;
        run.is_resuming = false;
        if !lines.is_empty() {
            run.held_at = now;
            run.is_placing = false;
            run.placement_controller.halt();
            return lines;
        } else if run.override_commands.is_none() && run.placement_controller.is_done(states) {
            return Vec::new();
        } else if let Some(line) = run.moving_robot() {
            // A robot that coasts after placement needs no new countdown, but one moved by hand
            // does.
            run.held_at = if run.is_placing { run.held_at } else { now };
            run.last_placing_at = now;
            run.is_resuming = !run.is_placing;
            return vec![line];
        } else if run.placement_controller.is_done(states) {
            run.placement_controller.accept();
            run.is_placing = false;
            if is_held {
                run.last_placing_at = now;
                run.awaits_operator = true;
                return vec![format!("all is ready: {HOW_TO_START}")];
            }
            let what = if run.has_begun { "play goes on" } else { "play begins" };
            return run.count_down(now - run.held_at.max(run.last_placing_at), what);
        } else if run.placement_controller.reopen(states) {
            run.held_at = now;
        }
        if now - run.held_at < COUNTDOWN && !run.placement_controller.needs_manual_placement(states)
        {
            return run.count_down(now - run.held_at, "robots drive to their places");
        }
        match run.placement_controller.step(&run.setup, &run.roles, states) {
            PlacementStep::Drive(body, controls) => {
                commands[body].controls = controls;
                run.last_placing_at = now;
                run.is_placing = true;
                limit_commands(&run.setup, states, commands);
                vec![format!("{} is driving to its place", run.roles[body].name)]
            }
            PlacementStep::NeedsManualPlacement(lines) => {
                run.held_at = now;
                run.is_placing = false;
                if lines.is_empty() { run.count_down(0.0, "play begins") } else { lines }
            }
        }
    }

    /// Returns a line for each reason that no robot may move at all.
    fn reasons_to_stop(&mut self, is_held: bool, now: f64) -> Vec<String> {
        let faults = self.readiness(now).faults();
        let mut lines = self.run.load_monitor.explain(faults, now);
        if is_held && self.run.has_begun {
            let cause = self.run.mismatch.as_deref().unwrap_or("the operator has paused the match");
            let separator = if self.run.mismatch.is_some() { ". Then" } else { ":" };
            lines.insert(0, format!("{cause}{separator} {HOW_TO_START}"));
        }
        if self.operator_controls.emergency.is_pressed() {
            let fix = "resume on the operator's page, or type `go` in the terminal";
            lines.insert(0, format!("emergency stop: {fix}"));
        }
        if !self.run.has_begun
            && !self.has_loose_obstacles
            && self.poses.source().health(now).faults.is_empty()
        {
            lines.extend(self.readiness(now).misplaced_obstacles());
        }
        lines
    }
}

impl MatchState {
    /// Returns a line about a robot that is still moving, unless one is being driven to its place.
    fn moving_robot(&self) -> Option<String> {
        let mut robots = self.roles.iter().enumerate().filter(|(_, role)| role.driver.is_some());
        let moving = robots.find(|(body, _)| self.rest_detector.is_moving(*body));
        let (_, role) = moving.filter(|_| !self.placement_controller.is_driving())?;
        Some(format!("{} has yet to come to rest", role.name))
    }

    /// Updates the countdown to `seconds` after its start. Returns its line, or none once it is
    /// over.
    fn count_down(&mut self, seconds: f64, what: &str) -> Vec<String> {
        self.is_resuming = true;
        self.countdown = Some((COUNTDOWN - seconds).ceil() as u32).filter(|left| *left > 0);
        Vec::from_iter(self.countdown.map(|left| format!("stand clear: {what} in {left}")))
    }
}
