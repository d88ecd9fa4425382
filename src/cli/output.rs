//! Results go to standard output, and everything else to standard error.

use std::fmt::Display;
use std::io::{ErrorKind, Write, stderr, stdout};

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::world::{Error, Result};

#[derive(Debug, Clone, Copy)]
pub(super) struct Output {
    pub json: bool,
}

impl Output {
    /// Prints a result for people, or as one line of JSON. Returns whether anyone still reads.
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

/// Tells the user something. Unlike `eprintln`, it survives a closed terminal.
pub(super) fn note(message: impl Display) {
    let _ = stderr().write_all(format!("{message}\n").as_bytes());
}

pub(super) fn progress_bar(count: usize, things: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!(
        "{{wide_bar}} {{pos}}/{{len}} {things}, {{eta}} left"
    ));
    ProgressBar::new(count as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// Shows what a strategy printed, with its name before each line.
pub(super) fn show_log(name: &str, log: &str) {
    let lines: String = log.lines().map(|line| format!("[{name}] {line}\n")).collect();
    let _ = stderr().write_all(lines.as_bytes());
}

/// Returns whether a browser was opened.
pub(super) fn open_browser(url: &str) -> bool {
    // With no desktop, the browser that would open is a text one that takes over the terminal.
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_desktop = !cfg!(target_os = "linux")
        || ["DISPLAY", "WAYLAND_DISPLAY", "BROWSER"].into_iter().any(is_set);
    has_desktop && webbrowser::open(url).is_ok()
}
