//! Infers the JSON schema of a topic in a replay, which is an MCAP file. MCAP viewers use the
//! schema to list the values that can be plotted.
//!
//! The viewers Foxglove and Lichtblick drop a whole topic if a field has no type, or is an array of
//! arrays. So such fields are left out of the schema. The messages still hold them.

use serde_json::{Map, Value, json};

/// The key to leave out. The environment's status is a string in some messages and an object in
/// others, so no single type describes it.
const UNTYPED_KEY: &str = "status";

/// Infers a schema that fits all of `samples`, or returns `None` if viewers would accept none.
pub(super) fn infer_schema(samples: &[&Value]) -> Option<Value> {
    let all_are = |is_kind: fn(&Value) -> bool| {
        !samples.is_empty() && samples.iter().all(|sample| is_kind(sample))
    };
    if all_are(Value::is_number) {
        Some(json!({ "type": "number" }))
    } else if all_are(Value::is_boolean) {
        Some(json!({ "type": "boolean" }))
    } else if all_are(Value::is_string) {
        Some(json!({ "type": "string" }))
    } else if all_are(Value::is_array) {
        let items: Vec<&Value> =
            samples.iter().filter_map(|sample| sample.as_array()).flatten().collect();
        let items = infer_schema(&items).filter(|items| items["type"] != "array")?;
        Some(json!({ "type": "array", "items": items }))
    } else if all_are(Value::is_object) {
        let mut properties = Map::new();
        for key in samples.iter().filter_map(|sample| sample.as_object()).flat_map(Map::keys) {
            if key != UNTYPED_KEY && !properties.contains_key(key) {
                let values =
                    samples.iter().map(|sample| &sample[key]).filter(|value| !value.is_null());
                properties.extend(
                    infer_schema(&values.collect::<Vec<_>>()).map(|schema| (key.clone(), schema)),
                );
            }
        }
        Some(json!({ "type": "object", "properties": properties }))
    } else {
        None
    }
}
