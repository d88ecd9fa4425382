//! The JSON schema of a topic, from which MCAP viewers list the values that can be plotted.
//!
//! Foxglove and Lichtblick drop a whole topic if a field has no type, or is an array of arrays. So
//! such fields are left out of the schema. The messages still hold them.

use serde_json::{Map, Value, json};

/// The key to leave out. A status is a string or an object, so no single type describes it.
const UNTYPED_KEY: &str = "status";

/// Infers a schema that fits all of `samples`, or returns `None` if viewers would accept none.
pub(super) fn schema_of(samples: &[&Value]) -> Option<Value> {
    let all = |is_kind: fn(&Value) -> bool| {
        !samples.is_empty() && samples.iter().all(|sample| is_kind(sample))
    };
    if all(Value::is_number) {
        Some(json!({ "type": "number" }))
    } else if all(Value::is_boolean) {
        Some(json!({ "type": "boolean" }))
    } else if all(Value::is_string) {
        Some(json!({ "type": "string" }))
    } else if all(Value::is_array) {
        let items: Vec<&Value> =
            samples.iter().filter_map(|sample| sample.as_array()).flatten().collect();
        let items = schema_of(&items).filter(|items| items["type"] != "array")?;
        Some(json!({ "type": "array", "items": items }))
    } else if all(Value::is_object) {
        let mut properties = Map::new();
        for key in samples.iter().filter_map(|sample| sample.as_object()).flat_map(Map::keys) {
            if key != UNTYPED_KEY && !properties.contains_key(key) {
                let values =
                    samples.iter().map(|sample| &sample[key]).filter(|value| !value.is_null());
                properties.extend(
                    schema_of(&values.collect::<Vec<_>>()).map(|schema| (key.clone(), schema)),
                );
            }
        }
        Some(json!({ "type": "object", "properties": properties }))
    } else {
        None
    }
}
