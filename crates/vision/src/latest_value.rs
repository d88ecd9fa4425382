//! A producer thread that keeps only its newest result, so that no backlog builds up.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// How long a drop waits for the thread, which may be stuck in a driver.
const STOP_TIMEOUT: Duration = Duration::from_secs(1);

/// The consumer's handle. Dropping it stops the thread.
pub(super) struct LatestValue<T>(Arc<SharedSlot<T>>);

struct SharedSlot<T> {
    slot: Mutex<Slot<T>>,
    changed: Condvar,
}

struct Slot<T> {
    value: Option<T>,
    /// Whether the consumer's handle still exists.
    is_wanted: bool,
    /// Whether the thread has stopped and released what it held.
    has_ended: bool,
}

impl<T> SharedSlot<T> {
    fn lock(&self) -> MutexGuard<'_, Slot<T>> {
        self.slot.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait(&self, timeout: Duration, until: impl Fn(&Slot<T>) -> bool) -> MutexGuard<'_, Slot<T>> {
        let waited = self.changed.wait_timeout_while(self.lock(), timeout, |slot| !until(slot));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
}

impl<T: Send + 'static> LatestValue<T> {
    /// Calls `produce` again and again, until this is dropped.
    pub fn spawn(mut produce: impl FnMut() -> T + Send + 'static) -> Self {
        let slot = Mutex::new(Slot { value: None, is_wanted: true, has_ended: false });
        let shared = Arc::new(SharedSlot { slot, changed: Condvar::new() });
        let latest = Self(shared.clone());
        std::thread::spawn(move || {
            while shared.lock().is_wanted {
                let value = produce();
                shared.lock().value = Some(value);
                shared.changed.notify_all();
            }
            drop(produce);
            shared.lock().has_ended = true;
            shared.changed.notify_all();
        });
        latest
    }

    /// Takes the newest result, waiting up to `timeout` for one.
    pub fn take(&self, timeout: Duration) -> Option<T> {
        self.0.wait(timeout, |slot| slot.value.is_some()).value.take()
    }
}

impl<T> Drop for LatestValue<T> {
    fn drop(&mut self) {
        self.0.lock().is_wanted = false;
        drop(self.0.wait(STOP_TIMEOUT, |slot| slot.has_ended));
    }
}
