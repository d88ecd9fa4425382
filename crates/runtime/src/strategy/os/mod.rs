//! Child processes whose resource use can be measured, and whose descendants all end with them.
//! Unix and Windows each have an implementation.

mod priority;
#[cfg(unix)]
mod supervisor;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
#[cfg(target_os = "linux")]
mod usage;

use std::io::{self, PipeReader};
use std::process::{Command, Stdio};

pub use priority::lower_priority;
#[cfg(target_os = "linux")]
pub(super) use supervisor::pass_descriptor;
pub(super) use system::{Process, wait};

/// What a process and its descendants have used so far.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct ResourceSample {
    /// The CPU time, in seconds.
    pub cpu: f64,
    /// The time spent waiting for a core, in seconds. It is 0 where the system doesn't report it.
    pub run_queue_wait: f64,
    /// The peak memory, in MiB.
    pub memory: f64,
}

/// Sends a command's standard output and error into one pipe, unless it is to share the terminal.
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
    const ENOEXEC: i32 = 8;
    const ERROR_BAD_EXE_FORMAT: i32 = 193;
    const ERROR_EXE_MACHINE_TYPE_MISMATCH: i32 = 216;
    let bad_format: &[i32] = if cfg!(windows) {
        &[ERROR_BAD_EXE_FORMAT, ERROR_EXE_MACHINE_TYPE_MISMATCH]
    } else {
        &[ENOEXEC]
    };
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied)
        || error.raw_os_error().is_some_and(|code| bad_format.contains(&code))
}
