//! The emergency stop at the terminal.

use std::io::{BufRead, IsTerminal, stdin};
use std::time::Duration;

use botfield_core::OperatorControls;
use tracing::info;

/// Any line stops the robots, so a hurried hand can't miss. Only `go` lets them go on.
pub(super) fn operator(
    OperatorControls { emergency, hold, .. }: OperatorControls,
) -> impl Fn(&[u8]) + Send + 'static {
    move |line| {
        if line.trim_ascii().eq_ignore_ascii_case(b"go") {
            // Ending an emergency must not also end a pause.
            if emergency.is_pressed() { emergency.release() } else { hold.release() }
        } else if emergency.is_pressed() {
            info!("The robots stay stopped until you type `go`.")
        } else {
            emergency.press()
        }
    }
}

/// Gives `obey` each line that is typed. `other_way` is named where the terminal can't be read.
pub(super) fn listen(
    is_lent_to_a_debugger: bool,
    other_way: &str,
    obey: impl Fn(&[u8]) + Send + 'static,
) {
    if is_lent_to_a_debugger || !stdin().is_terminal() || is_in_the_background() {
        return info!("This terminal has no emergency stop: use {other_way}.");
    }
    info!("Enter stops the robots.");
    std::thread::spawn(move || {
        let mut line = Vec::new();
        while let Ok(length) = stdin().lock().read_until(b'\n', &mut line) {
            obey(&line);
            line.clear();
            // That was Ctrl-D, after which a terminal goes on, or a hang-up, which repeats for ever.
            if length == 0 {
                std::thread::sleep(Duration::from_millis(200));
            }
        }
    });
}

/// A background job that reads its terminal is suspended.
#[cfg(unix)]
fn is_in_the_background() -> bool {
    nix::unistd::tcgetpgrp(stdin()).is_ok_and(|foreground| foreground != nix::unistd::getpgrp())
}

#[cfg(not(unix))]
fn is_in_the_background() -> bool {
    false
}
