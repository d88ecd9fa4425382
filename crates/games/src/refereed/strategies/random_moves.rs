//! The strategy `random`, which others are measured against.

use std::time::Duration;

use botfield_core::{Briefing, Fault, Random, Strategy};

use crate::refereed::{Action, Refereed, UnitAction, View};

/// Changes each robot's motors and extra actions at random, about twice a second.
#[derive(Default)]
pub(super) struct RandomMoves {
    random: Random,
    extra_actions: usize,
    /// Each robot's command, and the time at which it changes.
    held: Vec<(UnitAction, f64)>,
}

impl Strategy<Refereed> for RandomMoves {
    fn start(&mut self, briefing: &Briefing<'_, Refereed>) -> Result<(), Fault> {
        self.random = Random::new(briefing.seed.into(), "random");
        self.extra_actions = briefing.rules.declaration.description.actions.len();
        self.held =
            briefing.units.iter().map(|id| (UnitAction::drive(*id, [0.0; 2]), 0.0)).collect();
        Ok(())
    }

    fn decide(&mut self, view: &View, action: &mut Action, _: Duration) -> Result<bool, Fault> {
        for (unit, until) in self.held.iter_mut().filter(|(_, until)| view.time >= *until) {
            *until = view.time + self.random.between(0.2, 0.8);
            let extras = unit.actions.iter_mut().take(self.extra_actions);
            for value in [&mut unit.left, &mut unit.right].into_iter().chain(extras) {
                *value = self.random.between(-1.0, 1.0);
            }
        }
        action.units.clear();
        action.units.extend(self.held.iter().map(|(unit, _)| *unit));
        Ok(true)
    }
}
