//! Tests `botfield compare`, on floors whose faults are known.

mod advice;
mod floor;
mod inputs;
mod results;

use serde_json::Value;

/// Returns one key of each entry of a list.
fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|entry| &entry[key]).collect()
}

/// Checks that a text has each of `words`.
#[track_caller]
fn assert_says(text: &Value, words: &[&str]) {
    let text = text.as_str().unwrap_or_default();
    words.iter().for_each(|words| assert!(text.contains(words), "`{words}` is not in: {text}"));
}
