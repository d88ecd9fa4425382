//! The state of a running contest, which request handlers and worker threads share.

mod called_match;
mod jobs;
mod replay_pages;
mod runs;
mod workers;

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use botfield_core::Result;
use botfield_editor::Runs;
use botfield_runtime::strategy::PackageBuilder;
pub(crate) use called_match::CalledMatchSlot;
use replay_pages::ReplayPageCache;
use runs::RunState;
use tracing::error;
use workers::JobQueues;

use crate::downloads::Downloads;
use crate::mutex::locked;
use crate::rate_limiter::RateLimiter;
use crate::rules::{GameInfo, Rules};
use crate::scratch::ScratchSpace;
use crate::site::ContestSite;
use crate::snapshot::ContestSnapshot;
use crate::store::{Participant, Store};

/// How long the server's last error stays on the organiser's page.
const ERROR_SHOWN_FOR: Duration = Duration::from_secs(60);

/// A contest that is being served. Only the store, its database, persists, and the rest is rebuilt
/// at each start.
pub(crate) struct Contest {
    pub store: Store,
    /// Compiles and sandboxes the submissions.
    pub builder: PackageBuilder,
    pub queues: JobQueues,
    /// Holds the one match at a time that the organiser may start live.
    pub match_slot: CalledMatchSlot,
    /// The arena's site, if it is a real one.
    pub site: Option<ContestSite>,
    pub replay_pages: ReplayPageCache,
    /// The matches that teams play with their drafts.
    pub runs: Runs<Participant>,
    run_state: RunState,
    pub downloads: Downloads,
    pub rate_limiter: RateLimiter,
    /// The folder for temporary files.
    scratch: ScratchSpace,
    /// The cached standings and finals.
    snapshot: Mutex<Arc<ContestSnapshot>>,
    /// The rules that were last described, with their description, which may take a process.
    described: Mutex<Option<(Rules, GameInfo)>>,
    /// The time and the text of the last error that was the server's fault, not a request's.
    last_error: Mutex<Option<(Instant, String)>>,
}

impl Contest {
    /// Creates the state of the contest in `folder`, with an empty snapshot and no threads yet.
    pub fn new(
        folder: &Path,
        store: Store,
        builder: PackageBuilder,
        scratch: ScratchSpace,
        match_slot: CalledMatchSlot,
        site: Option<ContestSite>,
    ) -> Self {
        Self {
            store,
            builder,
            queues: JobQueues::default(),
            match_slot,
            site,
            replay_pages: ReplayPageCache::default(),
            runs: Runs::default(),
            run_state: RunState::default(),
            downloads: Downloads::new(folder),
            rate_limiter: RateLimiter::default(),
            scratch,
            snapshot: Mutex::default(),
            described: Mutex::default(),
            last_error: Mutex::default(),
        }
    }

    /// Returns the standings and the finals as they were last read from the store.
    pub fn snapshot(&self) -> Arc<ContestSnapshot> {
        locked(&self.snapshot).clone()
    }

    /// Returns whether strategies, and so the game's referee too, run in the sandbox.
    pub fn is_confined(&self) -> bool {
        self.builder.sandbox.is_some()
    }

    /// Describes the game under `rules`. A referee's error is part of the description, since the
    /// server must run for the organiser to replace that referee.
    pub fn describe(&self, rules: &Rules) -> Result<GameInfo> {
        let mut described = locked(&self.described);
        if let Some((_, game)) = described.as_ref().filter(|(known, _)| known == rules) {
            return Ok(game.clone());
        }
        let game = match rules.describe(self.is_confined()) {
            Err(error) if rules.blames_referee(&error) => {
                error!("{error}");
                GameInfo { referee_error: Some(error), ..GameInfo::default() }
            }
            game => game?,
        };
        *described = Some((rules.clone(), game.clone()));
        Ok(game)
    }

    /// Tries again all that the game's referee has spoiled.
    pub fn retry_referee(&self) -> Result<()> {
        *locked(&self.described) = None;
        let db = self.store.db()?;
        db.transaction(|| db.release_held())
    }

    /// Returns the server's last error, if it happened within [`ERROR_SHOWN_FOR`].
    pub fn recent_error(&self) -> Option<String> {
        locked(&self.last_error)
            .clone()
            .filter(|(time, _)| time.elapsed() < ERROR_SHOWN_FOR)
            .map(|(_, text)| text)
    }

    /// Shows an error on the organiser's page, and logs it unless it repeats the last one.
    pub fn report_error(&self, error: impl ToString) {
        let text = error.to_string();
        let previous = self.recent_error();
        *locked(&self.last_error) = Some((Instant::now(), text.clone()));
        if previous.as_ref() != Some(&text) {
            error!("{text}");
        }
    }
}
