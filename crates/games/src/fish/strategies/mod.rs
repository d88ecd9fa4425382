//! The fish's built-in strategies.

mod chart;
mod helm;
mod scripted;
mod tracker;

use std::time::Duration;

use botfield_core::{Briefing, BuiltIn, Fault, Gears, Random, Strategy};

use super::{Action, Fish, UnitAction, View};

pub(super) const ALL: &[BuiltIn<Fish>] = &[
    ("idle", || Box::new(Idle)),
    ("random", || Box::new(Wanderers::default())),
    ("scripted", || Box::new(scripted::Scripted::default())),
];

struct Idle;

impl Strategy<Fish> for Idle {
    fn start(&mut self, _: &Briefing<'_, Fish>) -> Result<(), Fault> {
        Ok(())
    }

    fn decide(&mut self, _: &View, action: &mut Action, _: Duration) -> Result<bool, Fault> {
        action.units.clear();
        Ok(true)
    }
}

/// Each draws new gears about every two seconds.
#[derive(Default)]
struct Wanderers {
    /// Each with when it ends.
    moves: Vec<(UnitAction, f64)>,
    random: Random,
}

impl Strategy<Fish> for Wanderers {
    fn start(&mut self, briefing: &Briefing<'_, Fish>) -> Result<(), Fault> {
        self.moves = briefing.units.iter().map(|id| (UnitAction::new(*id, [0; 2]), 0.0)).collect();
        self.random = Random::new(briefing.seed.into(), "tactic");
        Ok(())
    }

    fn decide(&mut self, view: &View, action: &mut Action, _: Duration) -> Result<bool, Fault> {
        for (order, until) in self.moves.iter_mut().filter(|(_, until)| view.time >= *until) {
            let gears = [(); 2].map(|()| (self.random.bits() % u64::from(Gears::TOP + 1)) as u8);
            (*order, *until) =
                (UnitAction::new(order.id, gears), view.time + self.random.between(1.0, 3.0));
        }
        action.units.clear();
        action.units.extend(self.moves.iter().map(|(order, _)| *order));
        Ok(true)
    }
}
