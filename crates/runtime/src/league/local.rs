//! Plays one match of a league on this computer.
//!
//! A league is many matches that rank strategies. A seat is one strategy's slot in a match.

use std::path::{Path, PathBuf};

use botfield_core::{Playable, Report, Result};
use botfield_sim::Simulator;
use tracing::info;

use super::ScheduledMatch;
use crate::MatchRunner;
use crate::replay::SavedReplay;
use crate::strategy::StrategySpec;

/// Returns the path of the replay of the match with this index.
pub fn replay_file(folder: &Path, index: usize) -> PathBuf {
    folder.join(format!("match-{index}.mcap"))
}

/// What all the matches of a league on this computer share.
pub(super) struct LocalMatches<'a, G> {
    /// The game's name.
    pub game: &'static str,
    /// The league's built strategies. A scheduled match has an index into these for each seat.
    pub specs: &'a [StrategySpec<G>],
    /// The folder for the replays, if any are kept.
    pub folder: Option<&'a Path>,
}

impl<G: Playable> LocalMatches<'_, G> {
    /// Plays one match, and records it if replays are kept.
    pub fn play(
        &self,
        runner: &mut MatchRunner<'_, G, Simulator>,
        ScheduledMatch { index, seats, seed }: ScheduledMatch,
    ) -> Result<Report> {
        runner.reset(seed)?;
        let entrants = seats
            .iter()
            .map(|entry| self.specs[*entry].entrant(self.game))
            .collect::<Result<_>>()?;
        let file = self.folder.map(|folder| replay_file(folder, index));
        let recorded = runner.record(file.as_deref().into(), entrants, &mut [])?;
        // An earlier replay that couldn't be overwritten was renamed, and the user is told so.
        if let Some(backup) = recorded.saved?.and_then(SavedReplay::into_backup) {
            info!("{backup}");
        }
        recorded.report
    }
}
