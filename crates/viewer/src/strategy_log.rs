//! Shows what strategies print in the terminal.

use tracing::info;

/// Shows what a strategy printed, with its name before each line.
pub(crate) fn show_log(name: &str, log: &str) {
    let lines: Vec<String> = log.lines().map(|line| format!("[{name}] {line}")).collect();
    if !lines.is_empty() {
        info!("{}", lines.join("\n"));
    }
}
