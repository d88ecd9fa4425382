//! What keeps a match from being played, and what the robots do meanwhile.

use botfield_core::{Actuation, BodyState, make_safe};

use super::{Arena, Run};
use crate::placement::Step;

/// Seconds for which all must be well before robots move, so that hands can be taken away.
const COUNTDOWN: f64 = 3.0;
const TO_START: &str = "press Start on the operator's page, or type `go` in the terminal";

impl Arena {
    /// What keeps the match from being played. If that is only the robots' places, it drives them.
    pub(super) fn hold_ups(
        &mut self,
        states: &[BodyState],
        commands: &mut [Actuation],
        now: f64,
    ) -> Vec<String> {
        let is_held = self.operator_controls.hold.is_pressed();
        let (lines, run) = (self.reasons_to_stand(is_held, now), &mut self.run);
        (run.countdown, run.awaits_operator, run.is_resuming) = (None, false, false);
        if !lines.is_empty() {
            (run.held_at, run.is_staging) = (now, false);
            run.staging.halt();
            return lines;
        } else if run.own_commands.is_none() && run.staging.is_done(states) {
            return Vec::new();
        } else if let Some(line) = run.moving_robot() {
            // One that rolls out after its drive is no reason for another warning. A hand is.
            run.held_at = if run.is_staging { run.held_at } else { now };
            (run.staged_at, run.is_resuming) = (now, !run.is_staging);
            return vec![line];
        } else if run.staging.is_done(states) {
            run.staging.accept();
            run.is_staging = false;
            if is_held {
                (run.staged_at, run.awaits_operator) = (now, true);
                return vec![format!("all is ready: {TO_START}")];
            }
            let what = if run.has_begun { "play goes on" } else { "play begins" };
            return run.count_down(now - run.held_at.max(run.staged_at), what);
        } else if run.staging.reopen(states) {
            run.held_at = now;
        }
        if now - run.held_at < COUNTDOWN && !run.staging.needs_hands(states) {
            return run.count_down(now - run.held_at, "robots drive to their places");
        }
        match run.staging.step(&run.setup, &run.roles, states) {
            Step::Drives(body, controls) => {
                (commands[body].controls, run.staged_at, run.is_staging) = (controls, now, true);
                make_safe(&run.setup, states, commands);
                vec![format!("{} is driving to its place", run.roles[body].name)]
            }
            Step::NeedsHands(lines) => {
                (run.held_at, run.is_staging) = (now, false);
                if lines.is_empty() { run.count_down(0.0, "play begins") } else { lines }
            }
        }
    }

    /// What keeps every robot from moving at all.
    fn reasons_to_stand(&mut self, is_held: bool, now: f64) -> Vec<String> {
        let faults = self.inspect(now).faults();
        let mut lines = self.run.load.explain(faults, now);
        if is_held && self.run.has_begun {
            let cause = self.run.mismatch.as_deref().unwrap_or("the operator has paused the match");
            let link = if self.run.mismatch.is_some() { ". Then" } else { ":" };
            lines.insert(0, format!("{cause}{link} {TO_START}"));
        }
        if self.operator_controls.emergency.is_pressed() {
            let fix = "resume on the operator's page, or type `go` in the terminal";
            lines.insert(0, format!("emergency stop: {fix}"));
        }
        if !self.run.has_begun
            && !self.has_loose_obstacles
            && self.poses.source().health(now).faults.is_empty()
        {
            lines.extend(self.inspect(now).misplaced_obstacles());
        }
        lines
    }
}

impl Run {
    /// A line about a robot that has yet to come to rest, unless one is on its way to its place.
    fn moving_robot(&self) -> Option<String> {
        let mut robots = self.roles.iter().enumerate().filter(|(_, role)| role.robot.is_some());
        let moving = robots.find(|(body, _)| self.rest.is_moving(*body));
        let (_, role) = moving.filter(|_| !self.staging.is_driving())?;
        Some(format!("{} has yet to come to rest", role.name))
    }

    /// The countdown's line after these seconds of it, or none once it is over.
    fn count_down(&mut self, seconds: f64, what: &str) -> Vec<String> {
        self.is_resuming = true;
        self.countdown = Some((COUNTDOWN - seconds).ceil() as u32).filter(|left| *left > 0);
        Vec::from_iter(self.countdown.map(|left| format!("stand clear: {what} in {left}")))
    }
}
