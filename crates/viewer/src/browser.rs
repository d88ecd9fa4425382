//! Opens a page in the user's web browser.

/// Opens `url` if the computer has a desktop. Returns whether a browser was opened.
pub fn open_browser(url: &str) -> bool {
    // With no desktop, the browser that would open is a text one that takes over the terminal.
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_desktop = !cfg!(target_os = "linux")
        || ["DISPLAY", "WAYLAND_DISPLAY", "BROWSER"].into_iter().any(is_set);
    has_desktop && webbrowser::open(url).is_ok()
}
