//! Tells the terminal what the arena is waiting for.

use std::collections::BTreeMap;

use botfield_core::{Game, MatchSnapshot, Observer, Sensed, Status};
use tracing::info;

/// Seconds between two lists, so that a flickering marker doesn't flood the terminal. It also
/// gives links and cameras the time to come up before the first.
const QUIET: f64 = 0.5;
/// Seconds after which a list that hasn't changed is printed again.
const REMINDER: f64 = 15.0;

#[derive(Default)]
pub struct StatusLog {
    /// What was last printed, and when.
    said: Option<(Status, f64)>,
    /// When each notice last held.
    notices: BTreeMap<String, f64>,
}

impl<G: Game> Observer<G> for StatusLog {
    fn stepped(&mut self, moment: &MatchSnapshot<'_, G>) {
        self.announce(moment.sensed, "Playing.");
    }
}

impl StatusLog {
    /// `when_ready` is what it says once nothing is missing.
    pub fn announce(&mut self, sensed: &Sensed, when_ready: &str) {
        let (status, now) = (&sensed.status, sensed.time);
        for notice in &sensed.notices {
            if self
                .notices
                .insert(notice.clone(), now)
                .is_none_or(|held_at| now - held_at > REMINDER)
            {
                info!("Note: {notice}");
            }
        }
        let (said, said_at) = self.said.get_or_insert((Status::default(), now));
        let is_new_kind = std::mem::discriminant(status) != std::mem::discriminant(said);
        let is_due = is_new_kind || now - *said_at >= if status == said { REMINDER } else { QUIET };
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
        (*said, *said_at) = (status.clone(), now);
    }
}
