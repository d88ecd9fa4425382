//! Decides what keeps a match from being played. Meanwhile it runs the placement, in which robots
//! drive to their starts, and the countdowns that warn people before robots move.
//!
//! Each reason is one line of text for the operator, the person who runs the match.

use botfield_core::{Actuation, BodyState, Sensed, limit_commands};

use super::{Arena, MatchState};
use crate::placement::{PlacementController, PlacementStep};

/// The seconds without a fault before robots move, so that people can take their hands away.
const COUNTDOWN: f64 = 3.0;
/// The seconds after which a match with no operator ends, if a request for a hand goes unanswered.
const MAX_UNATTENDED_WAIT: f64 = 60.0;
const HOW_TO_START: &str = "press Start on the operator's page, or type `go` in the terminal";

impl Arena {
    /// Lets the match that was just initialised begin wherever its robots stand, for a caller that
    /// drives them to their starts itself. The countdown before play still runs.
    pub fn skip_placement(&mut self) {
        self.match_state.placement_controller = PlacementController::default();
    }

    /// Returns a line for each thing that blocks play. If only the robots' places do, it also
    /// writes the `commands` that drive them there.
    pub(super) fn blockers(
        &mut self,
        states: &[BodyState],
        commands: &mut [Actuation],
        now: f64,
    ) -> Vec<String> {
        // The operator holds a match to delay its start, or to pause it.
        let is_held = self.operator_controls.pause.is_pressed();
        let lines = self.reasons_to_stop(states, is_held, now);
        let match_state = &mut self.match_state;
        match_state.countdown = None;
        match_state.awaits_operator = false;
        match_state.is_resuming = false;
        match_state.asks_for_robots = false;
        if !lines.is_empty() {
            match_state.held_at = now;
            match_state.is_placing = false;
            match_state.placement_controller.halt();
            return lines;
        } else if match_state.override_commands.is_none()
            && match_state.placement_controller.is_done(states)
        {
            // Play is under way, and no robot needs placing.
            return Vec::new();
        } else if let Some(line) = match_state.moving_robot() {
            // The countdown runs from `held_at`. A robot that coasts after placement doesn't
            // restart it, but one that is moved by hand does.
            match_state.held_at = if match_state.is_placing { match_state.held_at } else { now };
            match_state.last_placing_at = now;
            match_state.is_resuming = !match_state.is_placing;
            return vec![line];
        } else if match_state.placement_controller.is_done(states) {
            match_state.placement_controller.accept();
            match_state.is_placing = false;
            if is_held {
                match_state.last_placing_at = now;
                match_state.awaits_operator = true;
                return vec![format!("all is ready: {HOW_TO_START}")];
            }
            let event = if match_state.has_begun { "play goes on" } else { "play begins" };
            return match_state
                .count_down(now - match_state.held_at.max(match_state.last_placing_at), event);
        } else if match_state.placement_controller.unaccept_moved_robots(states) {
            match_state.held_at = now;
        }
        if now - match_state.held_at < COUNTDOWN
            && !match_state.placement_controller.needs_manual_placement(states)
        {
            return match_state
                .count_down(now - match_state.held_at, "robots drive to their places");
        }
        match match_state.placement_controller.step(&match_state.setup, &match_state.roles, states)
        {
            PlacementStep::Drive(driving) => {
                driving.iter().for_each(|(body, controls)| commands[*body].controls = *controls);
                match_state.last_placing_at = now;
                match_state.is_placing = true;
                // Brake the robot before it hits anything or leaves the field.
                limit_commands(&match_state.setup, states, commands);
                let names = driving.iter().map(|(body, _)| &match_state.roles[*body].name);
                names.map(|name| format!("{name} is driving to its place")).collect()
            }
            PlacementStep::NeedsManualPlacement(lines) => {
                match_state.held_at = now;
                match_state.is_placing = false;
                match_state.asks_for_robots = true;
                // With no robot left to put in place by hand, the countdown starts.
                if lines.is_empty() { match_state.count_down(0.0, "play begins") } else { lines }
            }
        }
    }

    /// Writes where the bodies must stand. Returns whether a hand is needed that will never come.
    pub(super) fn report_places(&mut self, sensed: &mut Sensed, now: f64) -> bool {
        let match_state = &mut self.match_state;
        sensed.places.clear();
        if match_state.override_commands.is_some() {
            let controller = &match_state.placement_controller;
            let is_asked_for = |robot| {
                match_state.asks_for_robots || match_state.hand_placement.is_in_the_way(robot)
            };
            sensed.places.extend(controller.places(&sensed.bodies, is_asked_for));
            sensed.places.extend(match_state.hand_placement.places());
        }
        let needs_hand = sensed.places.iter().any(|place| place.needs_hand);
        match_state.asked_since = needs_hand.then(|| match_state.asked_since.unwrap_or(now));
        // Before the match has begun, the caller has a limit of its own.
        self.is_unattended
            && match_state.has_begun
            && match_state.asked_since.is_some_and(|since| now - since > MAX_UNATTENDED_WAIT)
    }

    /// Returns a line for each reason that no robot may move at all.
    fn reasons_to_stop(&mut self, states: &[BodyState], is_held: bool, now: f64) -> Vec<String> {
        let faults = self.readiness(now).faults();
        let mut lines = self.match_state.load_monitor.attribute_to_overload(faults, now);
        if is_held && self.match_state.has_begun {
            // The arena itself pauses if a robot's motion mismatches its measured dynamics.
            let cause =
                self.match_state.mismatch.as_deref().unwrap_or("the operator has paused the match");
            let separator = if self.match_state.mismatch.is_some() { ". Then" } else { ":" };
            lines.insert(0, format!("{cause}{separator} {HOW_TO_START}"));
        }
        if self.operator_controls.emergency.is_pressed() {
            let fix = "resume on the operator's page, or type `go` in the terminal";
            lines.insert(0, format!("emergency stop: {fix}"));
        }
        // While a camera has failed, nothing can be said of where things are.
        if self.poses.source().health(now).faults.is_empty() {
            self.substitute_ball(now);
            let requests = self.hand_requests(states, now);
            lines.extend(self.handled_body(now).filter(|_| requests.is_empty()));
            lines.extend(requests);
        } else {
            self.match_state.missing_since.fill(None);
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
    fn count_down(&mut self, seconds: f64, event: &str) -> Vec<String> {
        self.is_resuming = true;
        self.countdown = Some((COUNTDOWN - seconds).ceil() as u32).filter(|left| *left > 0);
        Vec::from_iter(self.countdown.map(|left| format!("stand clear: {event} in {left}")))
    }
}
