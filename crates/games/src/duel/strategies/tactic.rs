//! The [`Tactic`] trait, which decides for one unit, and the strategy that runs one for each unit.

use std::time::Duration;

use botfield_core::{Briefing, Fault, Random, Strategy};

use super::reversal_limiter::ReversalLimiter;
use super::unit_controller::{ControlParameters, MOTOR_RESPONSE, UnitController};
use crate::duel::{Action, Duel, UnitAction, View};

/// The behaviour of one unit.
pub(super) trait Tactic: Default + Send + 'static {
    /// Whether the unit's motor commands go through a [`ReversalLimiter`].
    const LIMITS_REVERSALS: bool = true;

    /// Returns the unit's action for this tick.
    fn play(&mut self, controller: &UnitController<'_>, random: &mut Random) -> UnitAction;
}

/// Creates a strategy in which every unit plays its own copy of the tactic `T`.
pub(super) fn team_strategy<T: Tactic>() -> Box<dyn Strategy<Duel>> {
    Box::new(TeamStrategy::<T>::default())
}

#[derive(Default)]
struct TeamStrategy<T> {
    members: Vec<TeamMember<T>>,
    /// This is `None` until the match starts.
    parameters: Option<ControlParameters>,
    random: Random,
}

struct TeamMember<T> {
    id: usize,
    tactic: T,
    limiter: ReversalLimiter,
}

impl<T: Tactic> Strategy<Duel> for TeamStrategy<T> {
    fn start(&mut self, briefing: &Briefing<'_, Duel>) -> Result<(), Fault> {
        let member = |&id: &usize| TeamMember {
            id,
            tactic: T::default(),
            limiter: ReversalLimiter::default(),
        };
        self.members = briefing.units.iter().map(member).collect();
        self.parameters = Some(ControlParameters::new(briefing.rules));
        self.random = Random::new(briefing.seed.into(), "tactic");
        Ok(())
    }

    fn decide(&mut self, view: &View, action: &mut Action, _: Duration) -> Result<bool, Fault> {
        action.units.clear();
        let Some(parameters) = &self.parameters else { return Ok(true) };
        for TeamMember { id, tactic, limiter } in &mut self.members {
            let Some(controller) = UnitController::new(parameters, view, *id) else { continue };
            let mut unit = tactic.play(&controller, &mut self.random);
            if T::LIMITS_REVERSALS {
                [unit.left, unit.right] =
                    limiter.limit([unit.left, unit.right], MOTOR_RESPONSE, view.time);
            }
            action.units.push(unit);
        }
        Ok(true)
    }
}
