//! What a strategy does in one tick of a game that has a referee.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The most actions that a referee may give a robot besides its motors.
pub const MAX_EXTRA_ACTIONS: usize = 4;

/// One team's commands for a tick. A robot that isn't listed stands still.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Action {
    /// The commands, one for each robot.
    #[serde(default)]
    pub units: Vec<UnitAction>,
}

/// One robot's command.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct UnitAction {
    /// The robot's id.
    pub id: usize,
    /// The left motor's command, from -1 to 1.
    #[serde(default)]
    pub left: f64,
    /// The right motor's command, from -1 to 1.
    #[serde(default)]
    pub right: f64,
    /// The game's extra actions in the order that it lists them, each from -1 to 1. In JSON the
    /// list may end early, and the rest are 0.
    #[serde(default, serialize_with = "write_used", deserialize_with = "read_padded")]
    pub actions: [f64; MAX_EXTRA_ACTIONS],
}

impl UnitAction {
    /// Creates a command for the left and the right motor, with no extra action.
    pub fn drive(id: usize, [left, right]: [f64; 2]) -> Self {
        Self { id, left, right, ..Self::default() }
    }
}

fn write_used<S: Serializer>(actions: &[f64; MAX_EXTRA_ACTIONS], to: S) -> Result<S::Ok, S::Error> {
    let used = actions.iter().rposition(|value| *value != 0.0).map_or(0, |last| last + 1);
    actions[..used].serialize(to)
}

fn read_padded<'de, D: Deserializer<'de>>(from: D) -> Result<[f64; MAX_EXTRA_ACTIONS], D::Error> {
    let given = Vec::<f64>::deserialize(from)?;
    Ok(std::array::from_fn(|index| given.get(index).copied().unwrap_or_default()))
}
