//! What clients and the server say to each other: a JSON object on each line.

use botfield_core::Vec2;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::plan::Brief;

pub(super) const RAYS: usize = 17;

/// The values of `PKEY`.
pub(super) mod key {
    pub const ASK_ID: i64 = 1;
    pub const ASK_TARGET: i64 = 2;
    pub const ASK_MAP: i64 = 3;
    pub const BEGIN: i64 = 4;
    pub const PLACE: i64 = 5;
    pub const END: i64 = 6;
    pub const RESET: i64 = 7;
    pub const SUSPICION: i64 = 8;
    pub const ASK_COURSE: i64 = 9;
    pub const REFUSAL: i64 = 100;
    pub const ID: i64 = 101;
    pub const TARGET: i64 = 102;
    pub const MAP: i64 = 104;
    pub const COURSE: i64 = 109;
}

macro_rules! message {
    ($($field:ident: $kind:ty = $name:literal,)*) => {
        /// Any message. Its key says which fields it needs.
        #[derive(Debug, Default, Serialize, Deserialize)]
        pub(super) struct Message {
            #[serde(rename = "PKEY")]
            pub key: i64,
            $(#[serde(rename = $name, skip_serializing_if = "Option::is_none")] pub $field: Option<$kind>,)*
        }
    };
}

message! {
    agent: i64 = "AgentID",
    map: String = "MapName",
    target: i64 = "TarID",
    position: [f64; 3] = "Pos",
    direction: [f64; 3] = "Dir",
    hit: bool = "Hit",
    drop: bool = "Drop",
    rays: Vec<Ray> = "LackCol",
    course: Box<Brief> = "Map",
    error: String = "Error",
}

impl Message {
    pub fn new(key: i64) -> Self {
        Self { key, ..Self::default() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Ray {
    #[serde(
        rename = "IsDetect",
        serialize_with = "as_number",
        deserialize_with = "number_or_bool"
    )]
    pub detects: bool,
    #[serde(rename = "Location")]
    pub location: Location,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) struct Location {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl From<Vec2> for Location {
    /// To a tenth of a millimetre, which keeps files small.
    fn from(place: Vec2) -> Self {
        let [x, y] = ((place * 1e4).round() / 1e4).to_array();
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
