//! Ctrl-C, and the signals with which a terminal or a service manager ends a program.

use std::io::BufRead;
use std::sync::atomic::{AtomicBool, Ordering};

use botfield_core::{Error, Result};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on those signals set the flag, and end nothing.
pub(super) fn catch() -> Result<&'static AtomicBool> {
    match ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed)) {
        Ok(()) | Err(ctrlc::Error::MultipleHandlers) => Ok(&INTERRUPTED),
        Err(error) => Err(Error::failure(format!("can't catch Ctrl-C: {error}"))),
    }
}

/// The end of standard input sets the flag too, so that a match never outlives whoever started it.
/// Until then `obey` gets each line.
pub(super) fn when_input_ends(obey: impl Fn(&[u8]) + Send + 'static) {
    std::thread::spawn(move || {
        std::io::stdin().lock().split(b'\n').map_while(Result::ok).for_each(|line| obey(&line));
        INTERRUPTED.store(true, Ordering::Relaxed);
        // It may be stuck in a camera's driver. Robots that hear nothing stop by themselves.
        std::thread::sleep(std::time::Duration::from_secs(10));
        std::process::exit(1);
    });
}

pub(super) fn wait(flag: &AtomicBool) {
    while !flag.load(Ordering::Relaxed) {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
}
