//! Watches the balls: tells one that a robot hides from one that is lost, and finds their contacts.

use botfield_core::{BodyState, Contact, Edge, Placement, Pose, Touched};

use super::Arena;
use crate::placement::{FieldState, Visibility};

/// A ball that is out of view is taken to be hidden if it is estimated within this many metres of a
/// body. That covers what a camera can't see behind a robot, and the error of the estimate.
const HIDING_DISTANCE: f64 = 0.08;
/// The seconds after which a ball that nothing hides is lost. Shorter pauses a match for a glare or
/// a shadow, and longer lets robots chase a ball that is gone.
const LOST_AFTER: f64 = 1.5;
/// The seconds after which even a hidden ball is lost, since it may not be there any more.
const MAX_HIDDEN_TIME: f64 = 15.0;
/// The seconds for which a ball may be off the field, so that the rules can first deal with that.
const MAX_OUTSIDE_TIME: f64 = 0.5;
/// A ball's measurement says nothing of its contacts once it is this many seconds overdue.
const STALE_AFTER: f64 = 0.1;

impl Arena {
    /// Returns what is known of each body, for placing those that can't drive.
    pub(super) fn visibility(&self, states: &[BodyState], now: f64) -> Vec<Visibility> {
        let setup = &self.match_state.setup;
        let visibility = |(body, state): (usize, &BodyState)| {
            let is_ball = setup.bodies[body].is_ball();
            // A ball may roll behind a goal line, on a field that is smaller than the site's.
            let size = if is_ball { self.site.size() } else { setup.size };
            let is_inside = |pose: Pose| Edge::all_clear(size, pose.position(), 0.0);
            match self.poses.find(self.match_state.roles[body].marker, now) {
                Ok(pose) if is_inside(pose) => Visibility::Seen(pose.position()),
                Err(_)
                    if is_ball
                        && state.raw_age < MAX_HIDDEN_TIME
                        && self.is_beside_a_body(states, body) =>
                {
                    Visibility::Hidden
                }
                _ => Visibility::Missing,
            }
        };
        states.iter().enumerate().map(visibility).collect()
    }

    fn is_beside_a_body(&self, states: &[BodyState], ball: usize) -> bool {
        let bodies = &self.match_state.setup.bodies;
        let reach = bodies[ball].bounding_radius() + HIDING_DISTANCE;
        let mut others = bodies.iter().zip(states).filter(|(body, _)| !body.is_ball());
        others.any(|(body, state)| {
            body.shape.offset_from(state.pose, states[ball].pose.position()).length() < reach
        })
    }

    /// Lets a ball that is on the field stand in for one like it that is asked for and isn't. The
    /// cameras can't tell which of the two is which.
    pub(super) fn substitute_ball(&mut self, now: f64) {
        let is_on_field = |id: u32| {
            let pose = self.poses.find(id, now);
            pose.is_ok_and(|pose| Edge::all_clear(self.site.size(), pose.position(), 0.0))
        };
        let roles = &mut self.match_state.roles;
        for body in 0..roles.len() {
            let Some(absent) = self.site.balls.iter().find(|ball| {
                ball.id == roles[body].marker
                    && self.match_state.hand_placement.has_target(body)
                    && !is_on_field(ball.id)
            }) else {
                continue;
            };
            let spare = self.site.balls.iter().find(|spare| {
                (spare.radius, spare.colour) == (absent.radius, absent.colour)
                    && roles.iter().all(|role| role.marker != spare.id)
                    && is_on_field(spare.id)
            });
            roles[body].marker = spare.unwrap_or(absent).id;
        }
    }

    /// Returns a request to a person for each ball or obstacle that isn't in its place, or is lost.
    pub(super) fn hand_requests(&mut self, states: &[BodyState], now: f64) -> Vec<String> {
        let visibility = self.visibility(states, now);
        let size = self.site.size();
        let match_state = &mut self.match_state;
        for (body, state) in states.iter().enumerate() {
            let missing_since = &mut match_state.missing_since[body];
            let is_missing =
                match_state.setup.bodies[body].is_ball() && visibility[body] == Visibility::Missing;
            *missing_since = is_missing.then(|| missing_since.unwrap_or(now));
            let has_left = !Edge::all_clear(size, state.pose.position(), 0.0);
            let (limit, loss) = match has_left {
                true => (MAX_OUTSIDE_TIME, "has left the field"),
                false => (LOST_AFTER, "is lost from view"),
            };
            // A measurement of the robots can do without the ball.
            if missing_since.is_some_and(|since| now - since > limit) && !self.is_being_measured {
                match_state.hand_placement.recover(Placement { body, pose: state.raw }, loss);
            }
        }
        if match_state.hand_placement.is_empty() {
            return Vec::new();
        }
        let field = FieldState {
            setup: &match_state.setup,
            roles: &match_state.roles,
            poses: states.iter().map(|state| state.pose).collect(),
            visibility,
        };
        match_state.hand_placement.update(&field, &match_state.placement_controller.pending(states))
    }

    /// Returns a line if a body that is placed by hand moves, or is a ball that has just vanished.
    /// Either may mean that a hand is on the field.
    pub(super) fn handled_body(&self, now: f64) -> Option<String> {
        let match_state = &self.match_state;
        let is_handled = |(body, _): &(usize, _)| {
            let is_seen = self.poses.find(match_state.roles[*body].marker, now).is_ok();
            let has_vanished =
                match_state.missing_since[*body].is_some_and(|since| now - since < LOST_AFTER);
            match_state.hand_placement.has_target(*body)
                && (has_vanished || (is_seen && match_state.rest_detector.is_moving(*body)))
        };
        let (_, role) = match_state.roles.iter().enumerate().find(is_handled)?;
        Some(format!("{} has yet to come to rest", role.name))
    }

    /// Returns what the pose source knows of why each lost ball isn't measured.
    pub(super) fn missing_ball_notices(&self, now: f64) -> impl Iterator<Item = String> {
        let balls = self.match_state.roles.iter().zip(&self.match_state.missing_since);
        let lost =
            balls.filter(move |(_, since)| since.is_some_and(|since| now - since > LOST_AFTER));
        lost.filter_map(move |(role, _)| {
            let cause = self.poses.source().explain_missing(role.marker, now)?;
            Some(format!("{} {cause}", role.name))
        })
    }

    /// Replaces the `contacts` of balls whose measurements are old, and adds the bounces that came
    /// between two pictures.
    pub(super) fn correct_ball_contacts(&self, states: &[BodyState], contacts: &mut Vec<Contact>) {
        let is_stale = |body: usize| {
            self.match_state.setup.bodies[body].is_ball()
                && states[body].raw_age > self.profile.camera.delay + STALE_AFTER
        };
        contacts.retain(|contact| {
            !is_stale(contact.body)
                && !matches!(contact.with, Touched::Body(body) if is_stale(body))
        });
        for contact in self.match_state.estimator.ball_contacts() {
            if !contacts.contains(&contact) {
                contacts.push(contact);
            }
        }
    }
}
