//! The result of a `contest` command, in both of the forms that it can be printed in.

use std::fmt;

use botfield_core::Result;
use botfield_runtime::strategy::printable;
use serde::Serialize;
use serde_json::Value;

use crate::cli::output::Output;

/// A command's result, as JSON for `--json` and as text for people.
#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct ResultMessage {
    json: Value,
    #[serde(skip)]
    text: String,
}

impl ResultMessage {
    pub fn new(json: Value, text: impl Into<String>) -> Self {
        Self { json, text: text.into() }
    }

    /// Prints the form that the user asked for.
    pub fn print(&self, output: Output) -> Result<()> {
        output.print(self).map(drop)
    }
}

impl fmt::Display for ResultMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Text from a server could hold control characters, which must not reach the terminal.
        f.write_str(&self.text.lines().map(printable).collect::<Vec<_>>().join("\n"))
    }
}
