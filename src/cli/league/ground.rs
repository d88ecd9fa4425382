//! Plays one match of a league.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use crate::cli::output::note;
use crate::play::league::Fixture;
use crate::play::{Match, Observer, Plan, Recording, play};
use crate::replay::{Header, Saved, Writer};
use crate::sim::Simulator;
use crate::strategy::Recipe;
use crate::world::{Playable, Report, Result};

pub(super) fn replay_file(folder: &Path, index: usize) -> PathBuf {
    folder.join(format!("match-{index}.mcap"))
}

/// What every match of a league shares.
pub(super) struct Ground<'a, G> {
    pub game: &'static str,
    pub header: &'a Header,
    pub recipes: &'a [Recipe<G>],
    pub folder: Option<&'a Path>,
    pub stop: &'a AtomicBool,
}

impl<G: Playable> Ground<'_, G> {
    pub fn play(
        &self,
        r#match: &mut Match<G, Simulator>,
        Fixture { index, seats, seed }: Fixture,
    ) -> Result<Report> {
        r#match.reset(seed)?;
        let entrants: Vec<_> = seats
            .iter()
            .map(|entry| self.recipes[*entry].entrant(self.game))
            .collect::<Result<_>>()?;
        let writer = self.folder.map(|folder| {
            let seats = entrants.iter().map(|entrant| entrant.name.clone()).collect();
            Writer::create(
                &replay_file(folder, index),
                &Header { seed, seats, ..self.header.clone() },
            )
        });
        let mut recording = writer.transpose()?.map(Recording::new);
        let mut observers: Vec<_> =
            recording.iter_mut().map(|recording| recording as &mut dyn Observer<G>).collect();
        let plan = Plan::unpaced(self.stop);
        let report = play(r#match, entrants, &plan, &mut observers);
        recording
            .map(Recording::finish)
            .transpose()?
            .and_then(Saved::into_kept)
            .iter()
            .for_each(note);
        report
    }
}
