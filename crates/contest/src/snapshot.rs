//! The cached standings that the contest's pages show.
//!
//! The ladder is the ranking of all teams, by one submission of each. The organiser may *freeze* it
//! before the finals, so that teams don't see the effect of later submissions.

use crate::finals::Finals;
use crate::ladder::Ladder;
use crate::rules::GameInfo;

/// The standings, finals and game details that the pages show. They are cached so that a request
/// costs the same however much is stored.
#[derive(Default)]
pub(super) struct ContestSnapshot {
    /// The ladder of the submissions that count now.
    pub live: Ladder,
    /// The ladder of the submissions that counted at the freeze, while the standings are frozen.
    pub frozen: Option<Ladder>,
    pub finals: Option<Finals>,
    pub game: GameInfo,
}

impl ContestSnapshot {
    /// Returns the ladder that teams and the audience may see.
    pub fn public(&self) -> &Ladder {
        self.frozen.as_ref().unwrap_or(&self.live)
    }
}
