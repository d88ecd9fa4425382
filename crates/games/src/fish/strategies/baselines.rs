//! Two trivial opponents in the fish game: `idle`, which stays still, and `random`, which swims at
//! random. A gear is one of 15 levels of speed or of turn, as on real robot fish.

use std::time::Duration;

use botfield_core::{Briefing, Fault, Gears, Random, Strategy};

use crate::fish::{Action, Fish, UnitAction, View};

/// A team that gives no commands.
pub(super) struct IdleTeam;

impl Strategy<Fish> for IdleTeam {
    fn start(&mut self, _: &Briefing<'_, Fish>) -> Result<(), Fault> {
        Ok(())
    }

    /// Always returns `true`, which means that `action` is ready.
    fn decide(&mut self, _: &View, action: &mut Action, _: Duration) -> Result<bool, Fault> {
        action.units.clear();
        Ok(true)
    }
}

/// A team in which each fish picks random gears every one to three seconds.
#[derive(Default)]
pub(super) struct RandomTeam {
    commands: Vec<HeldCommand>,
    random: Random,
}

struct HeldCommand {
    command: UnitAction,
    /// The match time at which the command is replaced, in seconds.
    until: f64,
}

impl Strategy<Fish> for RandomTeam {
    fn start(&mut self, briefing: &Briefing<'_, Fish>) -> Result<(), Fault> {
        let expired =
            |id: &usize| HeldCommand { command: UnitAction::new(*id, [0; 2]), until: 0.0 };
        self.commands = briefing.units.iter().map(expired).collect();
        // The label only selects a random stream, so changing it would change every match.
        self.random = Random::new(briefing.seed.into(), "tactic");
        Ok(())
    }

    /// Always returns `true`, which means that `action` is ready.
    fn decide(&mut self, view: &View, action: &mut Action, _: Duration) -> Result<bool, Fault> {
        for held in self.commands.iter_mut().filter(|held| view.time >= held.until) {
            let gears = [(); 2].map(|()| (self.random.bits() % u64::from(Gears::TOP + 1)) as u8);
            held.command = UnitAction::new(held.command.id, gears);
            held.until = view.time + self.random.between(1.0, 3.0);
        }
        action.units.clear();
        action.units.extend(self.commands.iter().map(|held| held.command));
        Ok(true)
    }
}
