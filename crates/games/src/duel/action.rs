//! The commands with which a duel's strategy answers each tick, for each of its units (robots).

use serde::{Deserialize, Serialize};

/// One team's commands for a tick. A unit that isn't listed stops.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// The commands of each unit. Entries for other teams' units are ignored.
    #[serde(default)]
    pub units: Vec<UnitAction>,
}

/// One unit's commands for a tick.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnitAction {
    /// The unit's id.
    pub id: usize,
    /// The left motor's command, from -1 to 1.
    #[serde(default)]
    pub left: f64,
    /// The right motor's command, from -1 to 1.
    #[serde(default)]
    pub right: f64,
    /// Whether to start charging the gun. It is ignored unless the gun is idle.
    #[serde(default)]
    pub start_charging: bool,
    /// Whether to fire. It is ignored unless the gun is charging.
    #[serde(default)]
    pub fire: bool,
}

impl UnitAction {
    /// Returns an action that sets a unit's motors and leaves its gun alone.
    pub fn drive(id: usize, [left, right]: [f64; 2]) -> Self {
        Self { id, left, right, ..Self::default() }
    }
}
