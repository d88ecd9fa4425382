//! Collects the strategies that have failed in a simulated match, for its page to show.

use std::sync::{Arc, Mutex, PoisonError};

use botfield_core::{Fault, Game, Observer, Verdict};
use serde::Serialize;

/// The most of a log that is sent with each update, in bytes.
const MAX_LOG_BYTES: usize = 4000;

/// How one seat's strategy failed.
#[derive(Debug, Serialize)]
pub(super) struct Failure {
    name: String,
    detail: String,
    log: String,
}

/// The failures of the current match. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct FailureList {
    seat_names: Vec<String>,
    failures: Arc<Mutex<Vec<Arc<Failure>>>>,
}

impl FailureList {
    /// Empties the list, and returns the observer that fills it in a match of these seats.
    pub(super) fn begin_match(&self, seat_names: &[String]) -> Self {
        self.failures.lock().unwrap_or_else(PoisonError::into_inner).clear();
        Self { seat_names: seat_names.into(), failures: self.failures.clone() }
    }

    pub(super) fn get(&self) -> Vec<Arc<Failure>> {
        self.failures.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl<G: Game> Observer<G> for FailureList {
    fn forfeited(&mut self, seat: usize, Fault { verdict, detail, log, .. }: &Fault) {
        // A compiler's first error is the one to mend, and a crash is at the end of its log.
        let log = if *verdict == Verdict::CompileError {
            &log[..log.floor_char_boundary(MAX_LOG_BYTES)]
        } else {
            &log[log.ceil_char_boundary(log.len().saturating_sub(MAX_LOG_BYTES))..]
        };
        let name = self.seat_names.get(seat).cloned().unwrap_or_default();
        let failure = Failure { name, detail: detail.clone(), log: log.trim_end().into() };
        self.failures.lock().unwrap_or_else(PoisonError::into_inner).push(failure.into());
    }
}
