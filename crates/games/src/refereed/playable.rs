//! Lets programs and people play a game that has a referee.

use botfield_core::{Keys, Playable, RefereeFile, Result, sanitise_orders};

use super::{Action, Refereed, Settings, UnitAction, View};

impl Playable for Refereed {
    const FAMILY: &'static str = "general";
    const KEYS: &'static str =
        "Arrows or W, A, S, D drive. Space is the game's first action, if it has one.";

    fn attach_referee(
        settings: &mut Settings,
        referee: &'static RefereeFile,
        seats: usize,
    ) -> Result<()> {
        super::referee::declare(settings, referee, seats)
    }

    fn sanitise(action: &mut Action, units: &[usize]) -> Option<&'static str> {
        for value in action.units.iter_mut().flat_map(|unit| &mut unit.actions) {
            *value = if value.is_nan() { 0.0 } else { value.clamp(-1.0, 1.0) };
        }
        sanitise_orders(&mut action.units, units, |unit| {
            (unit.id, [&mut unit.left, &mut unit.right])
        })
    }

    fn apply_keys(keys: Keys, _: &View, units: &[usize], action: &mut Action) {
        action.units.clear();
        action.units.extend(units.iter().map(|id| {
            let mut unit = UnitAction::drive(*id, keys.motors());
            unit.actions[0] = keys.trigger.into();
            unit
        }));
    }
}
