//! The moments of a match that pages mark with an effect and a sound.

use serde::{Deserialize, Serialize};

use crate::Vec2;

/// What happened.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EventKind {
    /// A team's unit fired.
    Shot,
    /// A team's unit was hit.
    Hit,
    /// A team's unit was put out of play.
    Kill,
    /// A team's unit collected something.
    Pickup,
    /// A team scored a goal.
    Goal,
    /// A team won a round, or made another score that is worth a cheer but is no goal.
    Round,
    /// A team made one of many small scores.
    Point,
}

/// The latest event of one kind from one source.
///
/// A game reports it again in every tick, and a page shows it when `serial` rises. A page that skips
/// ticks therefore neither misses an event nor repeats one. Goals, rounds and points count as one
/// kind in this, since they share a team's score as their serial.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// A number that tells this event's source from the others of its kind, such as a unit's index.
    pub source: usize,
    /// A number that rises with each such event, such as a count or a tick. It is 0 before the first.
    pub serial: i64,
    /// The team that [`kind`](Self::kind) speaks of, if any.
    pub team: Option<usize>,
    /// Where it happened, in the scene's coordinates.
    pub at: [f64; 2],
}

impl EventKind {
    /// Returns the kind that stands for all which share their serials with this one.
    pub fn family(self) -> Self {
        match self {
            Self::Round | Self::Point => Self::Goal,
            other => other,
        }
    }
}

impl Event {
    /// Creates an event of `team`.
    pub fn new(kind: EventKind, source: usize, serial: i64, team: usize, at: Vec2) -> Self {
        // Millimetres are enough for an effect, and keep a page's updates short.
        let at = ((at * 1000.0).round() / 1000.0).to_array();
        Self { kind, source, serial, team: Some(team), at }
    }
}
