//! Logs why a match in the arena is waiting or paused, as a list of what is missing. It also logs
//! the arena's notices, which are warnings that don't stop play.

use std::collections::BTreeMap;

use botfield_core::{Game, MatchSnapshot, Observer, Sensed, Status};
use tracing::info;

/// The least seconds before a changed list is logged, so that a flickering marker doesn't flood the
/// terminal. It also gives robots and cameras time to connect before the first list.
const MIN_INTERVAL: f64 = 0.5;
/// The seconds after which an unchanged list is logged again.
const REMINDER_INTERVAL: f64 = 15.0;

/// An [`Observer`] that logs why a match waits or is paused, and the arena's notices.
///
/// It logs through `tracing` at the info level, and limits how often it repeats itself.
#[derive(Default)]
pub struct StatusLog {
    /// The status that was last logged, and when.
    logged: Option<(Status, f64)>,
    /// When each notice was last present.
    notices: BTreeMap<String, f64>,
}

impl<G: Game> Observer<G> for StatusLog {
    fn stepped(&mut self, snapshot: &MatchSnapshot<'_, G>) {
        self.announce(snapshot.sensed, "Playing.");
    }
}

impl StatusLog {
    /// Logs the status and notices in `sensed` if they are due. `when_ready` is the message for
    /// when nothing is missing any more.
    pub fn announce(&mut self, sensed: &Sensed, when_ready: &str) {
        let status = &sensed.status;
        let now = sensed.time;
        for notice in &sensed.notices {
            if self
                .notices
                .insert(notice.clone(), now)
                .is_none_or(|seen_at| now - seen_at > REMINDER_INTERVAL)
            {
                info!("Note: {notice}");
            }
        }
        let (logged, logged_at) = self.logged.get_or_insert((Status::default(), now));
        let is_new_kind = std::mem::discriminant(status) != std::mem::discriminant(logged);
        let is_due = is_new_kind
            || now - *logged_at >= if status == logged { REMINDER_INTERVAL } else { MIN_INTERVAL };
        match status {
            Status::Ready if is_new_kind => info!("{when_ready}"),
            Status::Waiting(lines) if is_due => {
                info!("Waiting:\n  {}", lines.join("\n  "))
            }
            Status::Paused(lines) if is_due => {
                info!("Paused:\n  {}", lines.join("\n  "))
            }
            _ => return,
        }
        *logged = status.clone();
        *logged_at = now;
    }
}
