//! What a match shows outside its pages: the strategies' logs, and a browser that opens.

use tracing::info;

/// Shows what a strategy printed, with its name before each line.
pub(super) fn show_log(name: &str, log: &str) {
    let lines: Vec<String> = log.lines().map(|line| format!("[{name}] {line}")).collect();
    if !lines.is_empty() {
        info!("{}", lines.join("\n"));
    }
}

/// Returns whether a browser was opened.
pub fn open_browser(url: &str) -> bool {
    // With no desktop, the browser that would open is a text one that takes over the terminal.
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_desktop = !cfg!(target_os = "linux")
        || ["DISPLAY", "WAYLAND_DISPLAY", "BROWSER"].into_iter().any(is_set);
    has_desktop && webbrowser::open(url).is_ok()
}
