//! Steps a floor on which balls roll, in substeps that end where a ball may hit something.
//!
//! A ball slows at a constant rate, and bounces without friction. One that is pinched between two
//! things rubs on both instead. The wheels' forces are still found once for the whole step, so a
//! robot that touches nothing moves as it does with no ball.

#[cfg(test)]
mod tests;

use botfield_core::{Touched, Vec2};

use super::contact_constraint::ContactConstraint;
use super::rigid_body::RigidBody;
use super::{MAX_SOLVER_ITERATIONS, Physics, narrow_phase};

/// How far a ball moves in a substep, relative to something that it nearly touches, in metres. A
/// bounce comes early by up to this much. A shorter distance needs more substeps.
const SUBSTEP_TRAVEL: f64 = 0.001;
/// The most substeps in a step. Beyond it bounces come earlier, but nothing tunnels.
const MAX_SUBSTEPS: f64 = 64.0;
/// The most that a substep moves a ball out of something that it overlaps, in metres. More could
/// push it into a wall that was too far away to be considered.
const MAX_CORRECTION: f64 = 0.002;
/// No contact makes a ball faster than this many times the fastest other body. A kick gives at most
/// two, and more comes only from rattling in a closing gap, where a real ball loses its roll.
const MAX_SPEED_GAIN: f64 = 3.0;
/// Two pushes pinch a ball if the cosine between them is below this.
const PINCH_COSINE: f64 = -0.1;
/// A ball is being crushed if a contact closes this much too fast, in metres a second.
const CRUSH_SPEED: f64 = 1e-3;

impl Physics {
    /// Advances by `seconds`, once the floor's forces have been applied.
    pub(super) fn step_with_balls(&mut self, seconds: f64) {
        self.substep_contacts.clear();
        let mut seconds_left = seconds;
        while seconds_left > 0.0 {
            let substep = self.time_to_impact(seconds_left).max(seconds / MAX_SUBSTEPS);
            // A last sliver of time would turn rounding errors in the gaps into speeds.
            let is_last = seconds_left - substep < seconds / MAX_SUBSTEPS / 2.0;
            let substep = if is_last { seconds_left } else { substep };
            self.roll(substep);
            seconds_left -= substep;
        }
        self.constraints.clear();
    }

    /// Returns a time of up to `limit` seconds in which no ball can get much past a first touch.
    fn time_to_impact(&mut self, limit: f64) -> f64 {
        let margin = 2.0 * self.max_point_speed() * limit;
        let (bodies, walls) = (&self.bodies[..], &self.walls[..]);
        let mut seconds = limit;
        for &pair in self.broad_phase.candidate_pairs(margin, bodies, walls) {
            let body = &bodies[pair.body];
            let other = match pair.with {
                Touched::Body(other) => Some(&bodies[other]),
                Touched::Wall(_) => None,
            };
            if body.rolling().or(other.and_then(RigidBody::rolling)).is_none() {
                continue;
            }
            let relative = body.velocity - other.map_or(Vec2::ZERO, |other| other.velocity);
            let speed = relative.length()
                + body.corner_speed()
                + other.map_or(0.0, RigidBody::corner_speed);
            let collider_of = |body: usize| bodies[body].collider();
            let near = narrow_phase::pair_contact(pair, collider_of, walls, speed * seconds);
            if let Some(point) = near.filter(|_| speed > 0.0) {
                // Stopping short of the touch leaves the bounce to a substep of its own.
                let travel = (point.distance - SUBSTEP_TRAVEL / 2.0).max(SUBSTEP_TRAVEL);
                seconds = seconds.min(travel / speed);
            }
        }
        seconds
    }

    /// Runs one substep of `seconds`.
    fn roll(&mut self, seconds: f64) {
        // Half of the slowing comes before the move and half after, which makes the distance exact.
        self.bodies.iter_mut().for_each(|body| body.apply_rolling_resistance(seconds / 2.0));
        let speed_limit = self.ball_speed_limit();
        let margin = 2.0 * (speed_limit * seconds + MAX_CORRECTION);
        self.find_ball_constraints(margin, seconds);
        self.solve_velocities();
        if self.pinch_balls(seconds) {
            self.solve_velocities();
        }
        self.solve_contacts_once();
        for ball in self.bodies.iter_mut().filter(|body| body.rolling().is_some()) {
            ball.velocity = ball.velocity.clamp_length_max(speed_limit);
        }
        self.record_contacts();
        if self.constraints.iter().any(|contact| is_crushing(contact, &self.bodies, seconds)) {
            self.stop_crushing(margin, seconds);
        }
        if self.constraints.iter().any(ContactConstraint::is_penetrating) {
            self.correct_penetrations(seconds);
            self.back_out_of_balls(seconds);
        }
        for body in &mut self.bodies {
            // A ball has no heading, and the floor soon takes away any spin about the vertical.
            if body.rolling().is_some() {
                body.spin = 0.0;
            }
            body.integrate(seconds);
            body.apply_rolling_resistance(seconds / 2.0);
        }
    }

    /// Returns the highest speed that a ball may have after this substep, in metres a second.
    fn ball_speed_limit(&self) -> f64 {
        let limit_from = |body: &RigidBody| match body.rolling() {
            Some(_) => body.velocity.length(),
            None => {
                MAX_SPEED_GAIN * (body.velocity.length() + body.spin.abs() * body.bounding_radius)
            }
        };
        self.bodies.iter().map(limit_from).fold(0.0, f64::max)
    }

    fn find_ball_constraints(&mut self, margin: f64, seconds: f64) {
        self.find_constraints(margin, seconds);
        for constraint in &mut self.constraints {
            if let Some(ball) = constraint.bodies().find_map(|body| self.bodies[body].rolling()) {
                constraint.roll_and_bounce(ball.restitution, MAX_CORRECTION, &self.bodies);
            }
        }
    }

    /// Solves each contact once more, so that no wheel drives a body into another.
    fn solve_contacts_once(&mut self) {
        for constraint in &mut self.constraints {
            constraint.solve(&mut self.bodies);
        }
    }

    /// Takes back the bounces of each ball that is pushed from opposite sides, and gives its
    /// contacts friction. Returns whether there was any such ball.
    fn pinch_balls(&mut self, seconds: f64) -> bool {
        let mut has_pinched = false;
        for ball in 0..self.bodies.len() {
            let pushes = || self.constraints.iter().filter_map(|contact| contact.push_on(ball));
            let is_pinched = self.bodies[ball].rolling().is_some()
                && pushes().any(|first| pushes().any(|second| first.dot(second) < PINCH_COSINE));
            if !is_pinched {
                continue;
            }
            has_pinched = true;
            for constraint in &mut self.constraints {
                if constraint.bodies().any(|body| body == ball) {
                    constraint.undo_impulse(&mut self.bodies);
                    constraint.pinch(seconds);
                }
            }
        }
        has_pinched
    }

    /// Moves each body out of any ball that had no room to give way.
    fn back_out_of_balls(&mut self, seconds: f64) {
        self.hold_balls(true);
        for constraint in &self.constraints {
            if has_ball(constraint, &self.bodies) && !has_only_balls(constraint, &self.bodies) {
                constraint.correct_remaining_penetration(
                    seconds,
                    &self.uncorrected_positions,
                    &mut self.bodies,
                );
            }
        }
        self.hold_balls(false);
    }

    fn hold_balls(&mut self, is_held: bool) {
        self.bodies.iter_mut().for_each(|body| body.is_held = is_held && body.rolling().is_some());
    }

    /// Finishes a solution that hasn't converged, as when a heavy robot pins a light ball.
    ///
    /// This is shock propagation: the balls yield to the walls and to each other, and then every
    /// other body yields to the balls.
    fn stop_crushing(&mut self, margin: f64, seconds: f64) {
        self.find_constraints(margin, seconds);
        self.constraints.retain(|constraint| has_only_balls(constraint, &self.bodies));
        (0..MAX_SOLVER_ITERATIONS).for_each(|_| self.solve_contacts_once());
        let is_wedged =
            self.constraints.iter().any(|contact| is_crushing(contact, &self.bodies, seconds));
        for ball in self.bodies.iter_mut().filter(|body| body.rolling().is_some()) {
            if is_wedged {
                ball.stop();
            }
        }
        self.hold_balls(true);
        self.find_constraints(margin, seconds);
        self.constraints.retain(|constraint| !has_only_balls(constraint, &self.bodies));
        self.solve_velocities();
        self.solve_contacts_once();
        self.record_contacts();
        self.hold_balls(false);
        // Overlaps are corrected with every contact, the balls' with the walls included.
        self.find_ball_constraints(margin, seconds);
    }
}

fn has_ball(constraint: &ContactConstraint, bodies: &[RigidBody]) -> bool {
    constraint.bodies().any(|body| bodies[body].rolling().is_some())
}

/// Returns whether a contact is between two balls, or between a ball and a wall.
fn has_only_balls(constraint: &ContactConstraint, bodies: &[RigidBody]) -> bool {
    constraint.bodies().all(|body| bodies[body].rolling().is_some())
}

/// Returns whether a contact is a ball's, and the solver has failed to keep it from closing.
fn is_crushing(constraint: &ContactConstraint, bodies: &[RigidBody], seconds: f64) -> bool {
    has_ball(constraint, bodies) && constraint.excess_closing_speed(bodies, seconds) > CRUSH_SPEED
}
