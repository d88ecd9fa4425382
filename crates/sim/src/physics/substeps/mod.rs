//! Steps a world in water, in substeps so short that no shape turns or bends much during one.
//!
//! Contacts can't slow a robot fish's beating tail, or a scripted obstacle, which follows a fixed
//! path. So where one would crush something, which is called a jam, it stalls for the substep.

#[cfg(test)]
mod tests;

use super::Physics;
use super::contact_constraint::ContactConstraint;

/// The farthest that a point should move in a substep, in metres. A shorter distance follows a
/// glancing blow more exactly, but needs more substeps.
const SUBSTEP_TRAVEL: f64 = 0.0125;
/// The factor by which a collision may raise the top speed before the substep must be shortened.
const SPEED_HEADROOM: f64 = 1.25;
/// The number of passes over the constraints that correct penetration.
const POSITION_ITERATIONS: usize = 4;
/// The least travel that the search for contacts allows for, in metres, since a body at rest may be
/// knocked into motion.
const MIN_SEARCH_TRAVEL: f64 = SUBSTEP_TRAVEL / 10.0;

impl Physics {
    /// Advances by `seconds`. Tests use `after_substep` to check the states in between.
    pub(super) fn run_substeps(&mut self, seconds: f64, mut after_substep: impl FnMut(&Self)) {
        self.water.iter_mut().for_each(|water| water.begin_step(&mut self.bodies, seconds));
        self.substep_contacts.clear();
        let mut seconds_left = seconds;
        while seconds_left > 0.0 {
            seconds_left -= self.substep(seconds_left);
            after_substep(self);
        }
        self.constraints.clear();
    }

    /// Runs one substep of at most `seconds_left`, and returns its length in seconds.
    fn substep(&mut self, seconds_left: f64) -> f64 {
        self.water.iter_mut().for_each(|water| water.begin_substep(&mut self.bodies));
        let max_speed = self.max_point_speed();
        let substeps_left = (seconds_left * max_speed / SUBSTEP_TRAVEL).ceil().max(1.0);
        let mut seconds = seconds_left / substeps_left;
        let max_travel = (SPEED_HEADROOM * max_speed * seconds).max(MIN_SEARCH_TRAVEL);
        // Two bodies may move toward each other, each by that much.
        self.find_constraints(2.0 * max_travel, seconds);
        self.solve_velocities();
        let has_collision =
            self.constraints.iter().any(|constraint| constraint.active_contact().is_some());
        if has_collision {
            self.resolve_jams(seconds);
            // A body that was knocked faster must stay within the range searched for contacts.
            seconds = seconds.min(max_travel / self.max_point_speed());
        }
        if self.constraints.iter().any(ContactConstraint::is_penetrating) {
            self.correct_penetrations(seconds);
        }
        self.bodies.iter_mut().for_each(|body| body.integrate(seconds));
        self.water.iter_mut().for_each(|water| water.integrate(&self.bodies, seconds));
        if has_collision {
            // The shapes that collided now touch, so this is the time for them to bounce.
            self.record_contacts();
            self.constraints.iter_mut().for_each(ContactConstraint::enable_restitution);
            self.solve_velocities();
        }
        seconds
    }

    /// Moves bodies apart, to remove the penetration that would be left after `seconds`.
    pub(super) fn correct_penetrations(&mut self, seconds: f64) {
        self.uncorrected_positions.clear();
        self.uncorrected_positions.extend(self.bodies.iter().map(|body| body.position));
        for constraint in std::iter::repeat_n(&self.constraints, POSITION_ITERATIONS).flatten() {
            constraint.correct_remaining_penetration(
                seconds,
                &self.uncorrected_positions,
                &mut self.bodies,
            );
        }
    }

    /// Adds the active contacts to those that the step reports, each pair only once.
    pub(super) fn record_contacts(&mut self) {
        for contact in self.constraints.iter().filter_map(ContactConstraint::active_contact) {
            if !self.substep_contacts.contains(&contact) {
                self.substep_contacts.push(contact);
            }
        }
    }

    /// Stalls the tails and the scripted obstacles that take part in a jam, and solves again.
    /// Bodies that are still jammed after that are stopped.
    fn resolve_jams(&mut self, seconds: f64) {
        let first_jammed_pair = |physics: &Self| {
            let mut constraints = physics.constraints.iter();
            constraints
                .find(|constraint| constraint.is_jammed(&physics.bodies, seconds))
                .map(ContactConstraint::bodies)
        };
        if first_jammed_pair(self).is_none() {
            return;
        }
        self.record_contacts();
        while self.propagate_stalls(seconds) {}
        self.constraints
            .iter_mut()
            .for_each(|constraint| constraint.undo_impulse(&mut self.bodies));
        self.apply_stalls();
        self.solve_velocities();
        while let Some(pair) = first_jammed_pair(self) {
            pair.for_each(|body| self.bodies[body].stop_and_stall());
            self.apply_stalls();
        }
    }

    /// Marks as stalled each body that is jammed or presses on a stalled one. Returns whether any
    /// was newly marked.
    fn propagate_stalls(&mut self, seconds: f64) -> bool {
        let mut has_changed = false;
        for constraint in &self.constraints {
            let presses_on_stalled = constraint.active_contact().is_some()
                && constraint.bodies().any(|body| self.bodies[body].is_stalled);
            if presses_on_stalled || constraint.is_jammed(&self.bodies, seconds) {
                for body in constraint.bodies() {
                    has_changed |= !std::mem::replace(&mut self.bodies[body].is_stalled, true);
                }
            }
        }
        has_changed
    }

    /// Stops the scripted motion and the tails of the bodies that are marked as stalled.
    fn apply_stalls(&mut self) {
        self.water.iter().for_each(|water| water.stop_stalled_groups(&mut self.bodies));
        self.constraints
            .iter_mut()
            .for_each(|constraint| constraint.stop_stalled_tails(&self.bodies));
    }
}
