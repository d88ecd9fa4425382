//! Lets programs and people play a game that has a referee.

mod encode;
mod messages;

use std::collections::BTreeMap;

use botfield_core::record::FixedLayout;
use botfield_core::{
    Briefing, Keys, Learnable, ObservationEncoder, ObservationKind, Playable, RefereeFile, Result,
    RobustnessMatch, sanitise_orders,
};
use serde_json::Value;

use super::{Action, Refereed, Settings, UnitAction, View};

impl Playable for Refereed {
    const FAMILY: &'static str = "general";
    const CONTROL_BYTES: usize = messages::UnitControlDto::BYTES;
    const KEYS: &'static str =
        "Arrows or W, A, S, D drive. Space is the game's first action, if it has one.";

    const ROBUSTNESS_MATCH: RobustnessMatch =
        RobustnessMatch { opponent: "idle", settings: "duration: 30" };

    fn attach_referee(
        settings: &mut Settings,
        referee: &'static RefereeFile,
        seats: usize,
    ) -> Result<()> {
        super::referee::declare(settings, referee, seats)
    }

    fn observation_encoder(
        &self,
        kind: ObservationKind,
    ) -> Option<Box<dyn ObservationEncoder<Self>>> {
        Some(self.encoder(kind))
    }

    fn landmarks(briefing: &Briefing<'_, Self>) -> Value {
        let declaration = briefing.rules.declaration();
        serde_json::json!({
            "family": Self::FAMILY,
            "actions": declaration.description.actions,
            "zones": declaration.roster.zones,
            "settings": numeric_settings(briefing.rules),
        })
    }

    fn write_start(briefing: &Briefing<'_, Self>, bytes: &mut Vec<u8>) {
        encode::write_start(briefing, bytes);
    }

    fn write_state(view: &View, tick: u64, finished: bool, bytes: &mut Vec<u8>) {
        encode::write_state(view, tick, finished, bytes);
    }

    fn read_controls(records: &[u8], action: &mut Action) {
        encode::read_controls(records, action);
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

/// Returns every number and flag of the settings by its dotted path, such as `robot.radius`.
fn numeric_settings(settings: &Settings) -> BTreeMap<String, f64> {
    let mut found = BTreeMap::new();
    let mut pending = vec![(String::new(), serde_json::to_value(settings).unwrap_or_default())];
    while let Some((path, value)) = pending.pop() {
        let inner = |key: String| if path.is_empty() { key } else { format!("{path}.{key}") };
        match value {
            Value::Object(parts) if path != "declaration" => {
                pending.extend(parts.into_iter().map(|(key, part)| (inner(key), part)));
            }
            Value::Array(parts) => {
                pending
                    .extend((0_usize..).zip(parts).map(|(at, part)| (inner(at.to_string()), part)));
            }
            other => {
                let number = other.as_f64().or(other.as_bool().map(f64::from));
                found.extend(number.map(|number| (path, number)));
            }
        }
    }
    found
}
