//! What a fish strategy answers each tick: a speed gear and a turn gear for each of its fish.
//!
//! A gear is one of 15 levels of speed or of turn, as on real robot fish. A unit is one fish.

use botfield_core::Gears;
use serde::{Deserialize, Serialize};

/// A speed gear and then a turn gear, each from 0 to [`Gears::TOP`].
pub(super) type GearPair = [u8; 2];

/// The gears that stop a fish.
pub(super) const STOP_GEARS: GearPair = [0, Gears::STRAIGHT];

/// One team's commands for a tick. A fish that gets no command stops.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// The command for each fish. Commands for the other team's fish are ignored.
    #[serde(default)]
    pub units: Vec<UnitAction>,
}

/// One fish's command. A number that isn't a valid gear counts as the nearest gear.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnitAction {
    /// The id of the fish.
    pub id: usize,
    /// The speed gear, from 0 (stop) to 14 (fastest).
    #[serde(default)]
    pub speed: f64,
    /// The turn gear, from 0 (hard left) through 7 (straight) to 14 (hard right).
    #[serde(default = "straight_gear")]
    pub turn: f64,
}

fn straight_gear() -> f64 {
    Gears::STRAIGHT.into()
}

impl UnitAction {
    /// Creates a command from a speed gear and a turn gear.
    pub fn new(id: usize, [speed, turn]: [u8; 2]) -> Self {
        Self { id, speed: speed.into(), turn: turn.into() }
    }

    /// Returns the nearest valid gears. A speed of NaN stops, and a turn of NaN goes straight.
    pub(super) fn gears(self) -> GearPair {
        let turn = if self.turn.is_nan() { straight_gear() } else { self.turn };
        // The cast rounds down, and turns NaN and negative numbers into 0.
        [self.speed, turn].map(|gear| ((gear + 0.5) as u8).min(Gears::TOP))
    }
}
