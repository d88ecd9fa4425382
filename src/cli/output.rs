//! Prints results on standard output, and progress bars on standard error.

use std::fmt::Display;
use std::io::{ErrorKind, Write, stdout};
use std::sync::OnceLock;

use botfield_core::{Error, Result};
use botfield_runtime::ProgressCallback;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

/// Prints a command's results in the format that the user chose.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Output {
    /// Whether to print JSON instead of text.
    pub json: bool,
}

impl Output {
    /// Prints a result as text, or as one line of JSON. Returns `false` if the reader has closed
    /// the pipe.
    pub fn print(self, result: &(impl Serialize + Display)) -> Result<bool> {
        let text = if self.json {
            serde_json::to_string(result).map_err(Into::into)
        } else {
            Ok(result.to_string())
        };
        match text.and_then(|text| writeln!(stdout().lock(), "{text}")) {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
            Err(error) => Err(Error::failure(format!("can't write the result: {error}"))),
        }
    }
}

/// Makes a bar that counts up to `count`. `unit` is a plural noun, such as "matches".
pub(super) fn progress_bar(count: usize, unit: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template(&format!("{{wide_bar}} {{pos}}/{{len}} {unit}, {{eta}} left"));
    ProgressBar::new(count as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// Shows a bar from the first time that `work` reports its progress until it ends.
pub(super) fn with_progress_bar<T>(unit: &str, work: impl FnOnce(ProgressCallback<'_>) -> T) -> T {
    let bar = OnceLock::new();
    let result = work(&|done, count| {
        let new_bar = || progress_bar(count, unit).with_position(done as u64);
        bar.get_or_init(new_bar).set_position(done as u64);
    });
    bar.get().into_iter().for_each(ProgressBar::finish_and_clear);
    result
}
