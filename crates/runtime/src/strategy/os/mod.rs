//! Processes that can be measured and that leave nothing behind, on each system.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
#[cfg(target_os = "linux")]
mod usage;
#[cfg(unix)]
mod warden;

use std::io::{self, PipeReader};
use std::process::{Command, Stdio};

pub(super) use system::{Process, wait};
#[cfg(unix)]
pub use warden::give_way;
#[cfg(target_os = "linux")]
pub(super) use warden::hand_over;

#[cfg(windows)]
pub fn give_way(_: Option<i32>) {}

/// What a process and its descendants have used so far.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Sample {
    /// Seconds on a core.
    pub cpu: f64,
    /// Seconds of waiting for one, where the system tells.
    pub queued: f64,
    /// Mebibytes, at the peak.
    pub memory: f64,
}

/// Joins a command's output and errors in one pipe, unless it is to share the terminal.
fn capture_output(command: &mut Command, shares_terminal: bool) -> io::Result<Option<PipeReader>> {
    if shares_terminal {
        // Standard output is for the match's result alone.
        command.stdout(io::stderr());
        return Ok(None);
    }
    let (output, pipe) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(pipe.try_clone()?).stderr(pipe);
    Ok(Some(output))
}

/// Whether a failed launch is the program's fault, and not a lack of memory, processes or files.
pub(super) fn is_not_runnable(error: &io::Error) -> bool {
    let bad_format = if cfg!(windows) { [193, 216] } else { [8, 8] };
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied)
        || error.raw_os_error().is_some_and(|code| bad_format.contains(&code))
}
