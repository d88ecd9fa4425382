//! Tests the collision probe, which rams a map's walls to find gaps that a robot can pass through.

mod maps;
mod server;

use serde_json::Value;

fn list<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
