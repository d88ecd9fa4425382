//! The messages between the collision probe's clients and its server. Each is a JSON object on one
//! line.
//!
//! Clients ram targets, which are points on a map's walls, to find where a robot gets through. The
//! JSON names follow an existing tool, Playable! Collision Checker.

use botfield_core::Vec2;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::plan::MapBrief;

/// The number of rays at a suspicious point, where the map may have a hole: 16 that are cast around
/// it, and a last entry that tells whether the robot has sunk into a wall.
pub(super) const RAY_COUNT: usize = 17;

/// The message types, which are sent as `PKEY`. Clients send those below 100.
pub(super) mod key {
    pub const ASK_ID: i64 = 1;
    pub const ASK_TARGET: i64 = 2;
    /// Asks to be assigned a map. The reply, `MAP`, has its name.
    pub const ASK_MAP: i64 = 3;
    /// The client begins to check its target.
    pub const BEGIN: i64 = 4;
    /// Reports where the robot is.
    pub const POSITION: i64 = 5;
    /// The check is over.
    pub const END: i64 = 6;
    /// The client has put its robot back by hand, or only shows that it is alive.
    pub const RESET: i64 = 7;
    /// Reports a suspicious point, with its rays.
    pub const SUSPICION: i64 = 8;
    /// Asks for the map itself, and how often to ram each target.
    pub const ASK_BRIEF: i64 = 9;
    /// The server ends the connection, and says why.
    pub const REFUSAL: i64 = 100;
    pub const ID: i64 = 101;
    pub const TARGET: i64 = 102;
    pub const MAP: i64 = 104;
    pub const BRIEF: i64 = 109;
}

/// Defines [`Message`] from a list of optional fields, each with its name in JSON.
macro_rules! message {
    ($($field:ident: $kind:ty = $name:literal,)*) => {
        /// A message of any type. Its `key` decides which fields it needs.
        #[derive(Debug, Default, Serialize, Deserialize)]
        pub(super) struct Message {
            #[serde(rename = "PKEY")]
            pub key: i64,
            $(#[serde(rename = $name, skip_serializing_if = "Option::is_none")] pub $field: Option<$kind>,)*
        }
    };
}

message! {
    // The client's id.
    agent: i64 = "AgentID",
    map: String = "MapName",
    target: i64 = "TarID",
    position: [f64; 3] = "Pos",
    direction: [f64; 3] = "Dir",
    // Whether the robot touches a wall.
    hit: bool = "Hit",
    // Whether a body got through during the check.
    drop: bool = "Drop",
    rays: Vec<ProbeRay> = "LackCol",
    map_and_tries: Box<MapBrief> = "Map",
    error: String = "Error",
}

impl Message {
    pub fn new(key: i64) -> Self {
        Self { key, ..Self::default() }
    }
}

/// One ray from a suspicious point.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct ProbeRay {
    /// Whether the ray leaves the map, or for the last ray, whether the robot overlaps a wall.
    #[serde(
        rename = "IsDetect",
        serialize_with = "as_number",
        deserialize_with = "number_or_bool"
    )]
    pub is_suspicious: bool,
    /// Where the ray ends.
    #[serde(rename = "Location")]
    pub location: Location,
}

/// A point, in metres. botfield sets `z` to 0.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) struct Location {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl From<Vec2> for Location {
    /// Rounds to a tenth of a millimetre, which keeps the files small.
    fn from(position: Vec2) -> Self {
        let [x, y] = ((position * 1e4).round() / 1e4).to_array();
        Self { x, y, z: 0.0 }
    }
}

fn as_number<S: Serializer>(flag: &bool, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64((*flag).into())
}

fn number_or_bool<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::Bool(flag) => Ok(flag),
        value if value == 0.0 || value == 1.0 => Ok(value == 1.0),
        _ => Err(serde::de::Error::custom("IsDetect is neither 0, 1 nor a bool")),
    }
}
