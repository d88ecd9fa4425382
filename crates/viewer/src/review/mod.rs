//! Plays a replay again, to check it, export it, feed it to a strategy or fill its page.

mod export;
mod observers;

use std::path::Path;
use std::sync::atomic::AtomicBool;

use botfield_control::Profile;
use botfield_core::files::write_repeatable;
use botfield_core::{Error, Game, Report, Result, Scene, paint};
use botfield_runtime::replay::{Playback, ReplayHeader, ReplayReader};
use botfield_runtime::strategy::Entrant;
use botfield_runtime::{
    GhostComparison, GhostReport, ReplayedMatch, StopAt, replay_recorded, verify,
};
pub use export::ExportFormat;
use observers::ReviewObservers;
use tracing::info;

use crate::ReplaySite;

/// What to do with a replay.
#[derive(Clone, Copy)]
pub struct Review<'a> {
    /// The replay.
    pub file: &'a Path,
    /// Whether its page is prepared.
    pub makes_page: bool,
    /// The seat whose views a strategy is fed, if its name doesn't tell.
    pub seat: Option<usize>,
    /// Whether the simulator's ghosts are driven beside the match.
    pub ghost: bool,
    /// The ghosts' profile, if not the match's own.
    pub ghosts_profile: Option<&'a Path>,
    /// Whether it fails unless the recorded actions give the recorded digest.
    pub verify: bool,
    /// A file to write, whose ending gives the [`Format`].
    pub export: Option<&'a Path>,
    /// The second of the match that an exported picture shows, if not its end.
    pub at: Option<f64>,
    /// Interrupts the review when it is set.
    pub stop: &'a AtomicBool,
}

/// What came of a review.
pub struct Reviewed {
    /// The match's result.
    pub report: Report,
    /// Where the ghosts left the match, if they were driven.
    pub ghost: Option<GhostReport>,
    /// The page, if one was asked for, ready to be served.
    pub page: Option<Result<ReplaySite>>,
}

impl Review<'_> {
    /// `fed` is a strategy that is shown what a seat saw.
    pub fn run<G: Game>(&self, fed: Option<Entrant<G>>) -> Result<Reviewed> {
        let mut reader = ReplayReader::open(self.file)?;
        let mut study = ReviewObservers::new(self, fed, reader.header())?;
        let whole = replay_recorded(&mut reader, &mut study)?;
        let export = study.export.take();
        let (page, ghosts) = study.finish(&whole.r#match)?;
        if whole.recorded.is_none() {
            info!("This replay was cut short: it holds the first {} s.", whole.report.seconds);
        }
        if self.verify {
            let verified = verify(self.file, &whole)?;
            info!("{verified}");
        }
        let report = whole.recorded.clone().unwrap_or_else(|| whole.report.clone());
        match export {
            Some(export) => export.finish(&whole.r#match, ghosts.as_ref(), &report)?,
            None => self.export_picture(&whole, ghosts.as_ref())?,
        }
        self.export.iter().for_each(|path| info!("Exported: {}", path.display()));
        let last_scene = || observers::scene(&whole.r#match, ghosts.as_ref());
        let page = page.map(|page| page.finish(&whole.r#match, last_scene(), &report));
        Ok(Reviewed { report, ghost: ghosts.map(|ghosts| ghosts.report), page })
    }

    fn ghosts(&self, header: &ReplayHeader) -> Result<Option<GhostComparison>> {
        let profile =
            self.ghosts_profile.map_or_else(|| Ok(header.profile.clone()), Profile::named)?;
        Ok(self.ghost.then(|| GhostComparison::new(profile, header.seats.clone())))
    }

    fn export_picture<G: Game>(
        &self,
        whole: &ReplayedMatch<G, Playback>,
        ghosts: Option<&GhostComparison>,
    ) -> Result<()> {
        match (self.export, self.at) {
            (None, _) => Ok(()),
            (Some(path), None) => {
                draw(&observers::scene(&whole.r#match, ghosts), &whole.report.headline(), path)
            }
            (Some(_), Some(at)) if at > whole.report.seconds => {
                let error = Error::input(format!("the match ended before {at} s"));
                Err(error.hint(format!("give --at a time up to {}", whole.report.seconds)))
            }
            (Some(path), Some(at)) => {
                let mut reader = ReplayReader::open(self.file)?;
                let mut ghosts = self.ghosts(reader.header())?;
                let part = replay_recorded::<G>(&mut reader, &mut (ghosts.as_mut(), StopAt(at)))?;
                ghosts.iter_mut().for_each(|ghosts| ghosts.catch_up(&part.r#match));
                let scores: Vec<_> = part
                    .report
                    .teams
                    .iter()
                    .map(|team| format!("{} {}", team.name, team.score))
                    .collect();
                draw(
                    &observers::scene(&part.r#match, ghosts.as_ref()),
                    &format!("{} at {:.1} s", scores.join(", "), part.report.seconds),
                    path,
                )
            }
        }
    }
}

fn draw(scene: &Scene, caption: &str, path: &Path) -> Result<()> {
    write_repeatable(path, &paint::png(scene, caption)?)
        .map(|kept| kept.iter().for_each(|note| info!("{note}")))
}
