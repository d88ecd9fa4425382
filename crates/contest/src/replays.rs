//! Hands out replays, as files and as pages.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use botfield_core::files::unreadable;
use botfield_core::{Error, GameDefinition, Playable, Result};
use botfield_games::{GameVisitor, with_game};
use botfield_runtime::replay::ReplayReader;
use botfield_runtime::replay_recorded;
use botfield_viewer::{ReplayPage, ReplaySite};

use super::judge::giving_way;
use super::privacy::Viewer;
use super::store::Record;
use super::{Contest, locked, token, write};

/// For each team, since its members watch on several computers.
const PAGES_KEPT: usize = 4;

type Ticketed = (String, Arc<ReplaySite>);

/// The pages of the replays that were asked for last. Each has a ticket, which is its address.
#[derive(Default)]
pub(super) struct Cinema {
    pages: Mutex<HashMap<Viewer, Vec<Ticketed>>>,
    /// A viewer's replays are prepared one after another.
    turns: Mutex<HashMap<Viewer, Arc<Mutex<()>>>>,
}

impl Cinema {
    pub fn page(&self, ticket: &str) -> Option<Arc<ReplaySite>> {
        locked(&self.pages)
            .values()
            .flatten()
            .find(|(known, _)| known == ticket)
            .map(|(_, site)| site.clone())
    }
}

impl Contest {
    fn with_copy<T: Send>(
        &self,
        record: &Record,
        viewer: Viewer,
        work: impl FnOnce(PathBuf) -> Result<T> + Send,
    ) -> Result<T> {
        let turn = locked(&self.cinema.turns).entry(viewer).or_default().clone();
        let _turn = locked(&turn);
        let missing = || {
            Error::input(format!("match {} has no replay", record.id))
                .hint("\"Make a replay\" on either team's page makes one")
        };
        let (bytes, folder) =
            (self.store.db()?.replay(record.id)?.ok_or_else(missing)?, self.scratch_folder()?);
        let [whole, copy] = ["whole.mcap", "copy.mcap"].map(|name| folder.path().join(name));
        giving_way(self.prompt_priority(), || {
            write(&whole, &bytes)?;
            record.copy_replay(&whole, &copy, viewer)?;
            work(copy)
        })
    }

    pub(super) fn replay_file(&self, record: &Record, viewer: Viewer) -> Result<Vec<u8>> {
        self.with_copy(record, viewer, |copy| {
            std::fs::read(&copy).map_err(|error| unreadable(&copy, &error))
        })
    }

    /// Returns the page's ticket.
    pub(super) fn show_replay(&self, record: &Record, viewer: Viewer) -> Result<String> {
        let site = self.with_copy(record, viewer, |copy| {
            let reader = ReplayReader::open(&copy)?;
            with_game(&reader.header().game.clone(), Screening(reader))
        })?;
        let (ticket, mut pages) = (token::new()?, locked(&self.cinema.pages));
        let own = pages.entry(viewer).or_default();
        own.insert(0, (ticket.clone(), Arc::new(site)));
        own.truncate(PAGES_KEPT);
        Ok(ticket)
    }
}

struct Screening(ReplayReader);

impl GameVisitor for Screening {
    type Output = ReplaySite;

    fn run<G: Playable>(mut self, _: GameDefinition<G>) -> Result<ReplaySite> {
        let mut page = ReplayPage::new(self.0.header().clone());
        let whole = replay_recorded::<G>(&mut self.0, &mut page)?;
        page.finish(
            &whole.r#match,
            whole.r#match.scene(),
            whole.recorded.as_ref().unwrap_or(&whole.report),
        )
    }
}
