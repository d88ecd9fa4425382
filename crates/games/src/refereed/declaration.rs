//! What a referee declares once, and holds for every match under the same settings.

use botfield_core::Invalid;
use serde::{Deserialize, Serialize};

use super::action::MAX_EXTRA_ACTIONS;
use super::ruling::Ruling;

/// Names that replays use for what isn't a game, and that strategies use for families of games.
const RESERVED_NAMES: [&str; 4] = ["lab", "probe", "fish", "general"];
/// The most bytes in the name of a game, a zone, a value or an action. Binary messages have room
/// for this many.
pub(super) const MAX_NAME_BYTES: usize = 39;

/// What a referee's class says of its game.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Description {
    /// The game's name.
    pub name: String,
    /// The names of the extra actions that each robot has besides its motors.
    pub actions: Vec<String>,
    /// Whether the referee may hide things from a team.
    pub has_fog: bool,
    /// Whether an arena needs a projector to play the game.
    pub needs_projector: bool,
    /// The game's own settings, and the standard ones that it changes, at their defaults.
    pub settings: serde_json::Map<String, serde_json::Value>,
}

impl Description {
    pub(super) fn check(&self) -> Result<(), Invalid> {
        let Self { name, actions, .. } = self;
        let is_plain = |letter: char| letter.is_alphanumeric() || letter == '-';
        let is_stock = super::stock(name).is_some();
        let is_taken = RESERVED_NAMES.contains(&name.as_str())
            || (crate::names().contains(&name.as_str()) && !is_stock);
        let fix = "set NAME in the referee's class to a short word of your own";
        if name.is_empty() || name.len() > MAX_NAME_BYTES || !name.chars().all(is_plain) {
            Err(Invalid::new("", format!("a game can't be called {name:.50?}"), fix))
        } else if is_taken {
            Err(Invalid::new("", format!("`{name}` is the name of a built-in game"), fix))
        } else if actions.len() > MAX_EXTRA_ACTIONS {
            let fix = format!("list at most {MAX_EXTRA_ACTIONS} in ACTIONS");
            Err(Invalid::new("", format!("the game has {} actions", actions.len()), fix))
        } else {
            Ok(())
        }
    }
}

/// The bodies, zones and values that a referee's `setup` makes. No seed may change them.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Roster {
    /// Each robot's team. A robot's id is its index here.
    pub robots: Vec<usize>,
    /// The number of obstacles, whose ids follow the robots'.
    pub obstacles: usize,
    /// The number of balls, whose ids follow the obstacles'.
    pub balls: usize,
    /// The zones' names.
    pub zones: Vec<String>,
    /// The names of the values that are published from the start, in alphabetical order.
    pub values: Vec<String>,
}

impl Roster {
    /// Lists what the first ruling of a match makes.
    pub(super) fn of(ruling: &Ruling) -> Self {
        let layout = ruling.layout.clone().unwrap_or_default();
        let mut values: Vec<_> =
            ruling.values.iter().flatten().map(|value| value.name.clone()).collect();
        values.sort();
        Self {
            robots: layout.robots.iter().map(|robot| robot.team).collect(),
            obstacles: layout.obstacles.len(),
            balls: layout.balls.len(),
            zones: ruling.zones.iter().flatten().map(|zone| zone.name.clone()).collect(),
            values,
        }
    }

    /// Returns the number of robots, obstacles and balls.
    pub(super) fn bodies(&self) -> usize {
        self.robots.len().saturating_add(self.obstacles).saturating_add(self.balls)
    }
}

/// All that is known of a game without running its referee again.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Declaration {
    /// What the referee's class says.
    #[serde(flatten)]
    pub description: Description,
    /// What its `setup` makes.
    pub roster: Roster,
    /// A hash of its source.
    pub fingerprint: String,
}
