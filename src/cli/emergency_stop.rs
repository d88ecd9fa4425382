//! Lets the operator stop the robots from the terminal with Enter, and resume with `go`.

use std::io::{BufRead, IsTerminal, stdin};
use std::time::Duration;

use botfield_core::OperatorControls;
use tracing::info;

/// Returns the handler for the operator's lines. `go` resumes, and any other line stops the robots,
/// so that no typing mistake can prevent a stop.
pub(super) fn line_handler(
    OperatorControls { emergency, pause, .. }: OperatorControls,
) -> impl Fn(&[u8]) + Send + 'static {
    move |line| {
        if line.trim_ascii().eq_ignore_ascii_case(b"go") {
            // One `go` releases only the emergency stop if that is pressed, so that it doesn't end
            // a pause as well.
            if emergency.is_pressed() { emergency.release() } else { pause.release() }
        } else if emergency.is_pressed() {
            info!("The robots stay stopped until you type `go`.")
        } else {
            emergency.press()
        }
    }
}

/// Passes each typed line to `on_line`, on a new thread. If the terminal can't be read, it tells
/// the user to stop the robots with `alternative` instead.
pub(super) fn listen_at_terminal(
    is_used_by_debugger: bool,
    alternative: &str,
    on_line: impl Fn(&[u8]) + Send + 'static,
) {
    if is_used_by_debugger || !stdin().is_terminal() || is_in_the_background() {
        return info!("This terminal has no emergency stop: use {alternative}.");
    }
    info!("Enter stops the robots.");
    std::thread::spawn(move || {
        let mut line = Vec::new();
        while let Ok(length) = stdin().lock().read_until(b'\n', &mut line) {
            on_line(&line);
            line.clear();
            // An empty read is Ctrl-D, after which the terminal still works, or a hang-up. A hang-up
            // repeats for ever, so the pause avoids a busy loop.
            if length == 0 {
                std::thread::sleep(Duration::from_millis(200));
            }
        }
    });
}

/// Whether this is a background job, which would be suspended if it read its terminal.
#[cfg(unix)]
fn is_in_the_background() -> bool {
    nix::unistd::tcgetpgrp(stdin()).is_ok_and(|foreground| foreground != nix::unistd::getpgrp())
}

#[cfg(not(unix))]
fn is_in_the_background() -> bool {
    false
}
