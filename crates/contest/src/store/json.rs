//! Serialises the values that the contest's database keeps as JSON text.

use serde::Serialize;

pub(super) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}
