//! Runs work at a lower scheduling priority, so that it doesn't delay requests or robots.

use botfield_core::{Error, Result};
use botfield_runtime::strategy::lower_priority;

/// Runs `work` with the niceness `nice`, or at idle priority if that is `None`. It uses a new
/// thread, since a thread can't raise its priority again. `work` must not hold the database's write
/// lock, or others would wait for it.
pub(super) fn at_low_priority<T: Send>(
    nice: Option<i32>,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, || {
            lower_priority(nice);
            work()
        });
        let thread =
            thread.map_err(|error| Error::failure(format!("no thread can be started: {error}")))?;
        thread.join().unwrap_or_else(|_| Err(Error::failure("a job failed unexpectedly")))
    })
}
