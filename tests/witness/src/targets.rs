//! A measured figure beside the limit that it must keep.

use std::fmt;

/// A figure and its target. A figure that isn't a number misses it.
pub struct Target {
    name: String,
    value: f64,
    /// The limit in words.
    limit: String,
    /// Whether the figure keeps its limit.
    pub is_met: bool,
}

impl Target {
    pub(crate) fn at_most(name: impl Into<String>, value: f64, limit: f64) -> Self {
        Self { name: name.into(), value, limit: format!("at most {limit}"), is_met: value <= limit }
    }

    pub(crate) fn at_least(name: impl Into<String>, value: f64, limit: f64) -> Self {
        let is_met = value >= limit;
        Self { name: name.into(), value, limit: format!("at least {limit}"), is_met }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, value, limit, is_met } = self;
        write!(f, "{name:62}{value:8.2}  {limit:14}{}", if *is_met { "met" } else { "MISSED" })
    }
}
