//! Starts the contest server: opens and locks its folder, and starts HTTP and the worker threads.
//!
//! A *called* match is one that the organiser starts live, on the arena or on screen.

use std::ffi::OsString;
use std::fs::File;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use botfield_core::files::unwritable;
use botfield_core::{Error, Result};
use botfield_runtime::strategy::{Language, PackageBuilder, Sandbox};
use botfield_viewer::WebServer;
use tracing::{info, warn};

use crate::scratch::ScratchSpace;
use crate::server::{CalledMatchSlot, Contest};
use crate::store::LOCK_FILE;
use crate::{ContestSite, Settings, Store, api};

/// How often the folder's lock is tried, and the pause between tries: two seconds in all.
const LOCK_ATTEMPTS: u32 = 100;
const LOCK_RETRY_PAUSE: Duration = Duration::from_millis(20);

/// The options for [`serve`].
pub struct ServeOptions {
    /// The address to listen on, in place of the one in the contest's settings.
    pub listen: Option<SocketAddr>,
    /// The TCP port for a called match's own pages.
    pub match_port: u16,
    /// The flags that tell `botfield arena` where to play. They are empty if there is no arena.
    pub arena_flags: Vec<OsString>,
    /// The arena's site, if it is a real one.
    pub site: Option<ContestSite>,
    /// Whether compilers and strategies run in a sandbox.
    pub is_confined: bool,
    /// The number of worker threads for each kind of job: submissions, challenges, and matches of
    /// the ladder (the ranking of all teams) or the finals.
    pub workers: usize,
}

/// A running contest. HTTP is served until this is dropped, and the workers run until the process
/// ends.
pub struct RunningContest {
    /// The HTTP server.
    pub server: WebServer,
    contest: Arc<Contest>,
    _lock: File,
}

impl RunningContest {
    /// Returns a callback that forwards a line typed in the terminal to the match on the arena.
    pub fn operator(&self) -> impl Fn(&[u8]) + Send + 'static {
        let contest = self.contest.clone();
        move |line| {
            if !contest.match_slot.forward_input(line) {
                info!("No match is on the arena.");
            }
        }
    }
}

/// Starts serving the contest in `folder`. Fails if another server has it already.
pub fn serve(folder: &Path, options: ServeOptions) -> Result<RunningContest> {
    let ServeOptions { listen, match_port, arena_flags, site, is_confined, workers } = options;
    let store = Store::open(folder)?;
    let settings = store.db()?.settings()?;
    let lock = lock_folder(folder)?;
    let sandbox = is_confined.then(Sandbox::find).transpose().map_err(|error| {
        error.hint("--unconfined starts it anyway, and lets every submission do all that you can")
    })?;
    if sandbox.as_ref().is_some_and(|sandbox| sandbox.exposes(folder)) {
        return Err(Error::input(
            "submissions could read this folder, since it lies among the system's programs",
        )
        .hint("move it, such as to your home folder"));
    }
    let builder = PackageBuilder::new(sandbox);
    info!(
        "For compilers and strategies:\n  {}",
        builder.describe_limits(settings.compile_time).join("\n  ")
    );
    for language in Language::ALL {
        builder.check(language).unwrap_or_else(|error| {
            warn!(".{} files will be refused: {error}", language.extension())
        });
    }
    let scratch = ScratchSpace::create(folder)?;
    let address = listen.unwrap_or(settings.listen);
    if match_port != 0 && match_port == address.port() {
        return Err(Error::input(format!("port {match_port} is needed for called matches"))
            .hint("give --listen or --match-port another"));
    }
    let is_concrete_address = !address.ip().is_unspecified() && address.port() != 0;
    let url = format!("http://{address}/");
    // The teams' URL follows a new listening address, unless the organiser chose another URL.
    let has_moved = is_concrete_address
        && address != settings.listen
        && settings.url == format!("http://{}/", settings.listen);
    let match_slot = CalledMatchSlot::new(arena_flags, SocketAddr::new(address.ip(), match_port));
    let contest = Arc::new(Contest::new(folder, store, builder, scratch, match_slot, site));
    contest.adopt_site_at_start()?;
    // This fills the cache of standings that the pages show.
    contest.refresh_snapshot()?;
    if let Some(error) = contest.require_arena().err().filter(|_| contest.match_slot.has_arena()) {
        warn!("no match can be called on the arena: {error}");
    }
    // Submissions and challenges may still be waiting from an earlier run.
    contest.queue_interactive_jobs()?;
    let server = WebServer::start(Some(address), api::router(&contest))?;
    if has_moved {
        warn!("the contest has moved to {url}. Tell the teams: their cards say {}", settings.url);
        let db = contest.store.db()?;
        db.set_settings(&Settings { listen: address, url, ..db.settings()? })?;
    }
    contest.start_threads(workers)?;
    Ok(RunningContest { server, contest, _lock: lock })
}

/// Takes the lock that keeps a second server out of the folder, waiting up to two seconds.
fn lock_folder(folder: &Path) -> Result<File> {
    let path = folder.join(LOCK_FILE);
    let file = File::create(&path).map_err(|error| unwritable(&path, &error))?;
    // A server that was just killed may have a child that still holds it.
    for _ in 0..LOCK_ATTEMPTS {
        if file.try_lock().is_ok() {
            return Ok(file);
        }
        std::thread::sleep(LOCK_RETRY_PAUSE);
    }
    Err(Error::failure(format!("{} is being served already", folder.display()))
        .hint("use that server, or end it first"))
}
