//! The description of a map that the collision probe's files, replays and messages carry.

use serde::{Deserialize, Serialize};

/// Everything that is needed to build a map's world again, on any machine.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MapSpec {
    /// The game's name.
    pub game: String,
    /// The game's settings, which include the map.
    pub settings: serde_json::Value,
    /// Whether to keep the *fence*: the walls that the game adds along the edge of its field.
    pub has_fence: bool,
    /// Where the robot starts, as `[x, y]` in metres, in place of the game's spawns.
    pub start: Option<[f64; 2]>,
}
