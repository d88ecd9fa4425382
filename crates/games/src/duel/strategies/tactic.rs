//! The [`Tactic`] trait, which decides for one unit (robot) in the duel, and the strategy that runs
//! one tactic for each unit of a team.

use std::time::Duration;

use botfield_core::{Briefing, Fault, Random, Strategy};

use super::unit_controller::UnitController;
use crate::duel::{Action, Duel, Settings, UnitAction, View};
use crate::steering::{MOTOR_RESPONSE, ReversalLimiter};

/// The behaviour of one unit.
pub(super) trait Tactic: Default + Send + 'static {
    /// Whether the unit's motor commands go through a [`ReversalLimiter`], which spares the
    /// gearboxes by limiting how often a motor reverses.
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
    rules: Option<Settings>,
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
        self.rules = Some(briefing.rules.clone());
        // The label only selects a random stream, so changing it would change every match.
        self.random = Random::new(briefing.seed.into(), "tactic");
        Ok(())
    }

    /// Always returns `true`, which means that `action` is ready.
    fn decide(&mut self, view: &View, action: &mut Action, _: Duration) -> Result<bool, Fault> {
        action.units.clear();
        let Some(rules) = &self.rules else { return Ok(true) };
        for TeamMember { id, tactic, limiter } in &mut self.members {
            let Some(controller) = UnitController::new(rules, view, *id) else { continue };
            let mut command = tactic.play(&controller, &mut self.random);
            if T::LIMITS_REVERSALS {
                [command.left, command.right] =
                    limiter.limit([command.left, command.right], MOTOR_RESPONSE, view.time);
            }
            action.units.push(command);
        }
        Ok(true)
    }
}
