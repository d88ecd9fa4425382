//! A thread that hands over its newest result, and never a queue.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// A thread may be stuck in a driver, and must not hold up the program's end for long.
const STOP_PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct Latest<T>(Arc<Shared<T>>);

struct Shared<T> {
    slot: Mutex<Slot<T>>,
    changed: Condvar,
}

struct Slot<T> {
    value: Option<T>,
    is_wanted: bool,
    has_ended: bool,
}

impl<T> Shared<T> {
    fn lock(&self) -> MutexGuard<'_, Slot<T>> {
        self.slot.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait(
        &self,
        patience: Duration,
        until: impl Fn(&Slot<T>) -> bool,
    ) -> MutexGuard<'_, Slot<T>> {
        let waited = self.changed.wait_timeout_while(self.lock(), patience, |slot| !until(slot));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
}

impl<T: Send + 'static> Latest<T> {
    /// Calls `produce` again and again, until this is dropped.
    pub fn spawn(mut produce: impl FnMut() -> T + Send + 'static) -> Self {
        let slot = Mutex::new(Slot { value: None, is_wanted: true, has_ended: false });
        let shared = Arc::new(Shared { slot, changed: Condvar::new() });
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

    /// The newest result that hasn't been taken, if there is one within `patience`.
    pub fn take(&self, patience: Duration) -> Option<T> {
        self.0.wait(patience, |slot| slot.value.is_some()).value.take()
    }
}

impl<T> Drop for Latest<T> {
    fn drop(&mut self) {
        self.0.lock().is_wanted = false;
        drop(self.0.wait(STOP_PATIENCE, |slot| slot.has_ended));
    }
}
