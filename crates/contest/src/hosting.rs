//! Opens a contest's folder, and serves it.

use std::ffi::OsString;
use std::fs::File;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use botfield_core::files::{make_folder, unwritable};
use botfield_core::{Error, Result};
use botfield_runtime::strategy::{Language, PackageBuilder, Sandbox};
use botfield_viewer::WebServer;
use tracing::{info, warn};

use super::downloads::Downloads;
use super::stage::Stage;
use super::store::LOCK;
use super::{Contest, Settings, Store, api};

pub struct Hosting {
    /// In place of the contest's own.
    pub listen: Option<SocketAddr>,
    /// For the pages of a called match.
    pub match_port: u16,
    /// The flags that tell `botfield arena` where to play, if there is an arena.
    pub arena: Vec<OsString>,
    pub is_confined: bool,
    /// For each lane.
    pub workers: usize,
}

/// It serves for as long as this is kept, and works until the process ends.
pub struct Served {
    pub server: WebServer,
    contest: Arc<Contest>,
    _lock: File,
}

impl Served {
    /// Takes the lines that are typed in the terminal, for the match on the arena.
    pub fn operator(&self) -> impl Fn(&[u8]) + Send + 'static {
        let contest = self.contest.clone();
        move |line| {
            if !contest.stage.pass_on(line) {
                info!("No match is on the arena.");
            }
        }
    }
}

pub fn serve(folder: &Path, hosting: Hosting) -> Result<Served> {
    let Hosting { listen, match_port, arena, is_confined, workers } = hosting;
    let store = Store::open(folder)?;
    let (settings, lock) = (store.db()?.settings()?, lock(folder)?);
    let sandbox = is_confined.then(Sandbox::find).transpose().map_err(|error| {
        error.hint("--unconfined starts it anyway, and lets every submission do all that you can")
    })?;
    if sandbox.as_ref().is_some_and(|sandbox| sandbox.shows(folder)) {
        return Err(Error::input(
            "submissions could read this folder, since it lies among the system's programs",
        )
        .hint("move it, such as to your home folder"));
    }
    let workshop = PackageBuilder::new(sandbox);
    info!(
        "For compilers and strategies:\n  {}",
        workshop.promises(settings.compile_time).join("\n  ")
    );
    for language in Language::ALL {
        workshop.check(language).unwrap_or_else(|error| {
            warn!(".{} files will be refused: {error}", language.extension())
        });
    }
    let scratch =
        std::path::absolute(folder.join("scratch")).map_err(|error| unwritable(folder, &error))?;
    let _ = std::fs::remove_dir_all(&scratch);
    make_folder(&scratch)?;
    let address = listen.unwrap_or(settings.listen);
    if match_port != 0 && match_port == address.port() {
        return Err(Error::input(format!("port {match_port} is needed for called matches"))
            .hint("give --listen or --match-port another"));
    }
    let is_reachable = !address.ip().is_unspecified() && address.port() != 0;
    let url = format!("http://{address}/");
    let has_moved = is_reachable
        && address != settings.listen
        && settings.url == format!("http://{}/", settings.listen);
    let contest = Arc::new(Contest {
        store,
        workshop,
        scratch,
        boards: Mutex::default(),
        work: Default::default(),
        stage: Stage::new(arena, SocketAddr::new(address.ip(), match_port)),
        cinema: Default::default(),
        downloads: Downloads::new(folder),
        limits: Default::default(),
        trouble: Mutex::default(),
    });
    contest.read_boards()?;
    if let Some(error) = contest.require_arena().err().filter(|_| contest.stage.has_arena()) {
        warn!("no match can be called on the arena: {error}");
    }
    contest.queue_prompt_jobs()?;
    let server = WebServer::start(Some(address), api::routes(&contest))?;
    if has_moved {
        warn!("the contest has moved to {url}. Tell the teams: their cards say {}", settings.url);
        contest.store.db()?.set_settings(&Settings { listen: address, url, ..settings })?;
    }
    contest.set_to_work(workers)?;
    Ok(Served { server, contest, _lock: lock })
}

fn lock(folder: &Path) -> Result<File> {
    let path = folder.join(LOCK);
    let file = File::create(&path).map_err(|error| unwritable(&path, &error))?;
    // A server that was just killed may have a child that still holds it.
    for _ in 0..100 {
        if file.try_lock().is_ok() {
            return Ok(file);
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    Err(Error::failure(format!("{} is being served already", folder.display()))
        .hint("use that server, or end it first"))
}
