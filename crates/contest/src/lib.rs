//! A whole contest in one process and one folder. `docs/organiser/contest.md` describes it.

mod api;
mod cards;
mod client;
mod downloads;
mod export;
mod finals;
mod hosting;
mod judge;
mod ladder;
mod match_event;
mod privacy;
mod queue;
mod referee;
mod replays;
mod roster;
mod settings;
mod stage;
mod store;
mod team_list;
mod token;
mod trial;
mod work;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub use api::MAX_UPLOAD_KIB;
use botfield_core::Result;
use botfield_core::files::unwritable;
use botfield_runtime::strategy::PackageBuilder;
pub use cards::cards;
pub use client::Client;
pub use downloads::DOWNLOADS;
pub use export::Export;
pub use hosting::{Hosting, serve};
pub use match_event::MatchEvent;
pub use roster::{checked_names, is_same_name};
pub use settings::{Rules, Settings, Time};
pub use store::Store;
pub use team_list::read_teams;
use tracing::error;

/// For which the server's last trouble is shown.
const TROUBLE_LASTS: Duration = Duration::from_secs(60);

/// A contest that is being served. The store is the truth, and all else here can be made again from it.
struct Contest {
    store: Store,
    workshop: PackageBuilder,
    /// Emptied at each start.
    scratch: PathBuf,
    boards: Mutex<Arc<work::Boards>>,
    work: work::Work,
    stage: stage::Stage,
    cinema: replays::Cinema,
    downloads: downloads::Downloads,
    limits: api::Limits,
    /// What last went wrong on the server itself, and when.
    trouble: Mutex<Option<(Instant, String)>>,
}

impl Contest {
    fn boards(&self) -> Arc<work::Boards> {
        locked(&self.boards).clone()
    }

    fn scratch_folder(&self) -> Result<tempfile::TempDir> {
        tempfile::tempdir_in(&self.scratch).map_err(|error| unwritable(&self.scratch, &error))
    }

    fn recent_trouble(&self) -> Option<String> {
        locked(&self.trouble)
            .clone()
            .filter(|(time, _)| time.elapsed() < TROUBLE_LASTS)
            .map(|(_, text)| text)
    }

    /// Tells the organiser, in the terminal and on their page.
    fn report_trouble(&self, trouble: impl ToString) {
        let (text, before) = (trouble.to_string(), self.recent_trouble());
        *locked(&self.trouble) = Some((Instant::now(), text.clone()));
        if before.as_ref() != Some(&text) {
            error!("{text}");
        }
    }
}

/// No lock here guards anything that a panic could leave half changed.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    std::fs::write(path, bytes).map_err(|error| unwritable(path, &error))
}
