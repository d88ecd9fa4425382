//! Ctrl-C, and the signals with which a terminal or a service manager ends a program.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::world::{Error, Result};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on those signals set the flag, and end nothing.
pub(super) fn catch() -> Result<&'static AtomicBool> {
    match ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed)) {
        Ok(()) | Err(ctrlc::Error::MultipleHandlers) => Ok(&INTERRUPTED),
        Err(error) => Err(Error::failure(format!("can't catch Ctrl-C: {error}"))),
    }
}
