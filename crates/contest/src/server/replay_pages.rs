//! Serves a contest's replays, as files and as web pages. Each is first redacted for its viewer, a
//! team or the organiser: other teams' logs and drawings are removed.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use botfield_core::files::unreadable;
use botfield_core::{Error, GameDefinition, Playable, Result};
use botfield_games::{GameVisitor, refereed, with_game};
use botfield_runtime::replay::{ReplayHeader, ReplayReader};
use botfield_runtime::replay_recorded;
use botfield_viewer::{ReplayPageBuilder, ReplaySite};

use super::Contest;
use crate::mutex::locked;
use crate::priority::at_low_priority;
use crate::redaction::Viewer;
use crate::scratch::write_temp_file;
use crate::store::MatchRecord;
use crate::token;

/// How many pages are cached for each team, whose members may watch on several computers.
const PAGES_PER_VIEWER: usize = 4;

struct CachedPage {
    /// The random token in the page's URL, which is all that is needed to open it.
    ticket: String,
    /// The data that the page fetches.
    site: Arc<ReplaySite>,
}

/// The replay pages that each viewer requested most recently.
#[derive(Default)]
pub(crate) struct ReplayPageCache {
    pages: Mutex<HashMap<Viewer, Vec<CachedPage>>>,
    /// A lock for each viewer, so that their replays are prepared one at a time.
    viewer_locks: Mutex<HashMap<Viewer, Arc<Mutex<()>>>>,
}

impl ReplayPageCache {
    pub fn page(&self, ticket: &str) -> Option<Arc<ReplaySite>> {
        locked(&self.pages)
            .values()
            .flatten()
            .find(|page| page.ticket == ticket)
            .map(|page| page.site.clone())
    }
}

impl Contest {
    /// Writes a match's replay, redacted for `viewer`, to a temporary file, and runs `work` on it
    /// at a low priority.
    fn with_redacted_copy<T: Send>(
        &self,
        record: &MatchRecord,
        viewer: Viewer,
        work: impl FnOnce(PathBuf) -> Result<T> + Send,
    ) -> Result<T> {
        let viewer_lock =
            locked(&self.replay_pages.viewer_locks).entry(viewer).or_default().clone();
        let _guard = locked(&viewer_lock);
        let missing = || {
            Error::input(format!("match {} has no replay", record.id))
                .hint("\"Make a replay\" on either team's page makes one")
        };
        let bytes = self.store.db()?.replay(record.id)?.ok_or_else(missing)?;
        let folder = self.scratch.temp_folder()?;
        let [original, copy] = ["whole.mcap", "copy.mcap"].map(|name| folder.path().join(name));
        at_low_priority(self.interactive_niceness(), || {
            write_temp_file(&original, &bytes)?;
            record.write_redacted_replay(&original, &copy, viewer)?;
            work(copy)
        })
    }

    pub(crate) fn replay_file(&self, record: &MatchRecord, viewer: Viewer) -> Result<Vec<u8>> {
        self.with_redacted_copy(record, viewer, |copy| {
            std::fs::read(&copy).map_err(|error| unreadable(&copy, &error))
        })
    }

    /// Builds and caches a replay's page, and returns the ticket for its URL.
    pub(crate) fn create_replay_page(
        &self,
        record: &MatchRecord,
        viewer: Viewer,
    ) -> Result<String> {
        let site = self.with_redacted_copy(record, viewer, |copy| {
            let reader = ReplayReader::open(&copy)?;
            let ReplayHeader { game, has_referee, .. } = reader.header().clone();
            if has_referee {
                BuildReplaySite(reader).run(refereed::recorded(&game))
            } else {
                with_game(&game, BuildReplaySite(reader))
            }
        })?;
        let ticket = token::new()?;
        let mut pages = locked(&self.replay_pages.pages);
        let viewers_pages = pages.entry(viewer).or_default();
        viewers_pages.insert(0, CachedPage { ticket: ticket.clone(), site: Arc::new(site) });
        viewers_pages.truncate(PAGES_PER_VIEWER);
        Ok(ticket)
    }
}

/// Plays a replay through its game, to build the files of its page.
struct BuildReplaySite(ReplayReader);

impl GameVisitor for BuildReplaySite {
    type Output = ReplaySite;

    fn run<G: Playable>(mut self, _: GameDefinition<G>) -> Result<ReplaySite> {
        let mut page = ReplayPageBuilder::new(self.0.header().clone());
        let replayed = replay_recorded::<G>(&mut self.0, &mut page)?;
        // A replay that was cut short has no recorded result, so the replayed one stands in.
        page.finish(
            &replayed.r#match,
            replayed.r#match.scene(),
            replayed.recorded.as_ref().unwrap_or(&replayed.report),
        )
    }
}
