//! The duel's built-in strategies. Each is a tactic for one unit, which a squad gives to all.

mod ambusher;
mod dodger;
mod gearbox;
mod hunter;
mod pilot;
mod scavenger;
mod simple;

use std::time::Duration;

use botfield_core::{Briefing, BuiltIn, Fault, Random, Strategy};
use gearbox::ReversalLimiter;
use pilot::Pilot;

use super::{Action, Duel, UnitAction, View};

pub(super) const ALL: &[BuiltIn<Duel>] = &[
    ("idle", squad::<simple::Idle>),
    ("random", squad::<simple::Wanderer>),
    ("naive", squad::<simple::Naive>),
    ("hunter", squad::<hunter::Hunter>),
    ("dodger", squad::<dodger::Dodger>),
    ("ambusher", squad::<ambusher::Ambusher>),
    ("scavenger", squad::<scavenger::Scavenger>),
];

trait Tactic: Default + Send + 'static {
    /// Whether its motors are kept from reversing often.
    const SPARES_GEARS: bool = true;

    fn play(&mut self, pilot: &Pilot<'_>, random: &mut Random) -> UnitAction;
}

#[derive(Default)]
struct Squad<T> {
    /// Each unit with its tactic, and a limiter for its motors.
    members: Vec<(usize, T, ReversalLimiter)>,
    handbook: Option<pilot::Handbook>,
    random: Random,
}

fn squad<T: Tactic>() -> Box<dyn Strategy<Duel>> {
    Box::new(Squad::<T>::default())
}

impl<T: Tactic> Strategy<Duel> for Squad<T> {
    fn start(&mut self, briefing: &Briefing<'_, Duel>) -> Result<(), Fault> {
        self.members =
            briefing.units.iter().map(|id| (*id, T::default(), Default::default())).collect();
        self.handbook = Some(pilot::Handbook::new(briefing.rules));
        self.random = Random::new(briefing.seed.into(), "tactic");
        Ok(())
    }

    fn decide(&mut self, view: &View, action: &mut Action, _: Duration) -> Result<bool, Fault> {
        action.units.clear();
        for (id, tactic, limiter) in &mut self.members {
            if let Some(pilot) = self.handbook.as_ref().and_then(|book| Pilot::new(book, view, *id))
            {
                let mut unit = tactic.play(&pilot, &mut self.random);
                if T::SPARES_GEARS {
                    [unit.left, unit.right] =
                        limiter.limit([unit.left, unit.right], pilot::MOTORS, view.time);
                }
                action.units.push(unit);
            }
        }
        Ok(true)
    }
}
