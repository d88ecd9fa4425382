//! A step in water, in slices so short that no shape turns or bends much in one.

use super::Physics;
use super::contact::Constraint;

/// Metres that any point goes in a slice. Less follows a glancing blow more exactly, and takes longer.
const STRIDE: f64 = 0.0125;
/// By how much a collision may speed things up before the slice must be cut short.
const HEADROOM: f64 = 1.25;
/// Passes in which overlaps are undone.
const SEPARATIONS: usize = 4;

impl Physics {
    pub(super) fn sweep_and(&mut self, seconds: f64, mut after_a_slice: impl FnMut(&Self)) {
        self.water.iter_mut().for_each(|water| water.begin_cycle(&mut self.bodies, seconds));
        self.touches.clear();
        let mut left = seconds;
        while left > 0.0 {
            left -= self.slice(left);
            after_a_slice(self);
        }
        self.constraints.clear();
    }

    /// Returns the seconds that it took of those `left`.
    fn slice(&mut self, left: f64) -> f64 {
        self.water.iter_mut().for_each(|water| water.begin_slice(&mut self.bodies));
        let fastest = self.fastest();
        let mut seconds = left / (left * fastest / STRIDE).ceil().max(1.0);
        let reach = (HEADROOM * fastest * seconds).max(STRIDE / 10.0);
        self.find_constraints(2.0 * reach, seconds);
        self.solve();
        let has_met = self.constraints.iter().any(|constraint| constraint.pressing().is_some());
        if has_met {
            self.clear_jams(seconds);
            seconds = seconds.min(reach / self.fastest());
        }
        if self.constraints.iter().any(Constraint::overlaps) {
            self.separate(seconds);
        }
        self.bodies.iter_mut().for_each(|body| body.advance(seconds));
        self.water.iter_mut().for_each(|water| water.advance(&self.bodies, seconds));
        if has_met {
            self.note_touches();
            self.constraints.iter_mut().for_each(Constraint::bounce);
            self.solve();
        }
        seconds
    }

    fn separate(&mut self, seconds: f64) {
        self.began.clear();
        self.began.extend(self.bodies.iter().map(|body| body.position));
        for constraint in std::iter::repeat_n(&self.constraints, SEPARATIONS).flatten() {
            constraint.separate_after(seconds, &self.began, &mut self.bodies);
        }
    }

    fn note_touches(&mut self) {
        for contact in self.constraints.iter().filter_map(Constraint::pressing) {
            if !self.touches.contains(&contact) {
                self.touches.push(contact);
            }
        }
    }

    /// Tails and scripts yield to nothing, so they stall where they would crush something. What the
    /// solver can't hold even then is stopped.
    fn clear_jams(&mut self, seconds: f64) {
        let jam = |this: &Self| {
            let mut constraints = this.constraints.iter();
            constraints
                .find(|constraint| constraint.is_jammed(&this.bodies, seconds))
                .map(Constraint::bodies)
        };
        if jam(self).is_none() {
            return;
        }
        self.note_touches();
        while self.spread_stall(seconds) {}
        self.constraints.iter_mut().for_each(|constraint| constraint.retract(&mut self.bodies));
        self.hold_stalled();
        self.solve();
        while let Some(pair) = jam(self) {
            pair.for_each(|body| self.bodies[body].halt());
            self.hold_stalled();
        }
    }

    /// To the bodies that are jammed, or press on one that has stalled. Returns whether it reached more.
    fn spread_stall(&mut self, seconds: f64) -> bool {
        let mut has_spread = false;
        for constraint in &self.constraints {
            let is_linked = constraint.pressing().is_some()
                && constraint.bodies().any(|body| self.bodies[body].is_stalled);
            if is_linked || constraint.is_jammed(&self.bodies, seconds) {
                for body in constraint.bodies() {
                    has_spread |= !std::mem::replace(&mut self.bodies[body].is_stalled, true);
                }
            }
        }
        has_spread
    }

    fn hold_stalled(&mut self) {
        self.water.iter().for_each(|water| water.hold_stalled(&mut self.bodies));
        self.constraints.iter_mut().for_each(|constraint| constraint.note_stalls(&self.bodies));
    }
}

#[cfg(test)]
mod tests;
