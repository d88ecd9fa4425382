//! Picks the new events out of those that a game reports again in every tick.

use std::collections::BTreeMap;

use botfield_core::{Event, EventKind};

/// The last serial of each kind of event from each source.
#[derive(Default)]
pub(crate) struct EventTracker(BTreeMap<(EventKind, usize), i64>);

impl EventTracker {
    /// Returns those of a tick's events that have happened since the last call.
    pub fn take_new(&mut self, events: &[Event]) -> Vec<Event> {
        let is_new = |event: &Event| {
            event.serial
                > self.0.insert((event.kind.family(), event.source), event.serial).unwrap_or(0)
        };
        events.iter().copied().filter(is_new).collect()
    }
}
