//! Finds the settings in a user's file that a profile or a site has overridden.

use serde_yaml::{Mapping, Value};

/// Returns the dotted key of each number or list in `wanted` that `actual` has otherwise.
///
/// A game may store other values in another form than its file has them, so those aren't compared.
pub(crate) fn overridden_keys(wanted: &Mapping, actual: &Value) -> Vec<String> {
    let mut keys = Vec::new();
    for (key, wanted) in wanted {
        let (Some(key), Some(actual)) = (key.as_str(), actual.get(key)) else { continue };
        match wanted {
            Value::Mapping(inner) => {
                keys.extend(
                    overridden_keys(inner, actual).iter().map(|end| format!("{key}.{end}")),
                );
            }
            _ if differs(wanted, actual) => keys.push(key.to_owned()),
            _ => {}
        }
    }
    keys
}

fn differs(wanted: &Value, actual: &Value) -> bool {
    match (wanted, actual) {
        (Value::Number(wanted), Value::Number(actual)) => wanted.as_f64() != actual.as_f64(),
        (Value::Sequence(wanted), Value::Sequence(actual)) => {
            wanted.len() != actual.len() || wanted.iter().zip(actual).any(|(a, b)| differs(a, b))
        }
        _ => false,
    }
}
