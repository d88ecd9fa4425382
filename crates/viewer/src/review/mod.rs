//! Plays a replay again, for the `replay` command: to verify it, export it, feed it to a strategy,
//! compare it with the simulator, or build its web page.
//!
//! To *feed* a strategy is to run it on what one seat (one player) saw in the match. *Ghosts* are
//! simulated bodies that get the recorded commands, and so show where the simulator differs.

mod export;
mod ghost_scene;
mod observers;
mod options;
mod video_encoder;
mod video_export;

use std::path::Path;

use botfield_core::files::write_generated;
use botfield_core::{Error, Game, Report, Result, Scene, paint};
use botfield_runtime::replay::{Playback, ReplayHeader, ReplayReader};
use botfield_runtime::strategy::Entrant;
use botfield_runtime::{
    GhostComparison, GhostReport, ReplayedMatch, StopAt, replay_recorded, verify,
};
pub use export::ExportFormat;
use ghost_scene::{scene_with_ghosts, with_names};
use observers::ReviewObservers;
pub use options::ReviewOptions;
use tracing::info;

use crate::replay_site::ReplaySite;

/// The results of a review.
pub struct ReviewResult {
    /// The match's result.
    pub report: Report,
    /// Where the simulated ghosts diverged from the match, if they were asked for.
    pub ghost: Option<GhostReport>,
    /// The page, if one was asked for, ready to be served.
    pub page: Option<Result<ReplaySite>>,
}

impl ReviewOptions<'_> {
    /// Plays the replay again, and does all that the options ask.
    ///
    /// `fed_strategy` is shown what one seat saw, and its actions are compared with that seat's.
    pub fn run<G: Game>(&self, fed_strategy: Option<Entrant<G>>) -> Result<ReviewResult> {
        let mut reader = ReplayReader::open(self.file)?;
        let mut observers = ReviewObservers::new(self, fed_strategy, reader.header())?;
        let replayed = replay_recorded(&mut reader, &mut observers)?;
        let exporter = observers.exporter.take();
        let (page, ghosts) = observers.finish(&replayed.r#match)?;
        // `recorded` is the result that the file holds, and `report` the one from playing it again.
        if replayed.recorded.is_none() {
            info!("This replay was cut short: it holds the first {} s.", replayed.report.seconds);
        }
        if self.verify {
            let verified = verify(self.file, &replayed)?;
            info!("{verified}");
        }
        let report = replayed.recorded.clone().unwrap_or_else(|| replayed.report.clone());
        match exporter {
            Some(exporter) => exporter.finish(&replayed.r#match, ghosts.as_ref(), &report)?,
            None => self.export_picture(&replayed, ghosts.as_ref(), reader.header())?,
        }
        self.export.iter().for_each(|path| info!("Exported: {}", path.display()));
        let last_scene = || scene_with_ghosts(&replayed.r#match, ghosts.as_ref());
        let page = page.map(|page| page.finish(&replayed.r#match, last_scene(), &report));
        Ok(ReviewResult { report, ghost: ghosts.map(|ghosts| ghosts.report), page })
    }

    /// Writes the PNG, if one was asked for. For a time before the end, it replays up to that time.
    fn export_picture<G: Game>(
        &self,
        replayed: &ReplayedMatch<G, Playback>,
        ghosts: Option<&GhostComparison>,
        header: &ReplayHeader,
    ) -> Result<()> {
        let named = |scene| with_names(scene, replayed.r#match.game(), header);
        match (self.export, self.at) {
            (None, _) => Ok(()),
            (Some(path), None) => write_png(
                &named(scene_with_ghosts(&replayed.r#match, ghosts)),
                &replayed.report.headline(),
                path,
            ),
            (Some(_), Some(at)) if at > replayed.report.seconds => {
                let error = Error::input(format!("the match ended before {at} s"));
                Err(error.hint(format!("give --at a time up to {}", replayed.report.seconds)))
            }
            (Some(path), Some(at)) => {
                let mut reader = ReplayReader::open(self.file)?;
                let mut ghosts = self.ghost_comparison(reader.header())?;
                let partial =
                    replay_recorded::<G>(&mut reader, &mut (ghosts.as_mut(), StopAt(at)))?;
                // The ghosts are stepped through the last tick too.
                ghosts.iter_mut().for_each(|ghosts| ghosts.catch_up(&partial.r#match));
                let scores: Vec<_> = partial
                    .report
                    .teams
                    .iter()
                    .zip(partial.report.team_names())
                    .map(|(team, name)| format!("{name} {}", team.score))
                    .collect();
                write_png(
                    &named(scene_with_ghosts(&partial.r#match, ghosts.as_ref())),
                    &format!("{} at {:.1} s", scores.join(", "), partial.report.seconds),
                    path,
                )
            }
        }
    }
}

fn write_png(scene: &Scene, caption: &str, path: &Path) -> Result<()> {
    // This replaces a file that botfield generated, but backs up any other.
    write_generated(path, &paint::render_png(scene, caption)?)
        .map(|backup| backup.iter().for_each(|backup| info!("{backup}")))
}
