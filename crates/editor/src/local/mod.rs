//! The editor for a file on this computer, which `botfield edit` serves.

mod api;
mod file;

use std::net::SocketAddr;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use botfield_core::{Error, Result};
use botfield_viewer::WebServer;
use botfield_viewer::session::generate_token;
use file::DraftFile;

use crate::{Rival, Run, RunOutput, Runs};

/// How often the editor looks for a new run, and for the request to stop.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// What the page is told of the game that the file plays.
pub struct LocalGame {
    /// The game's [family](botfield_core::Playable::FAMILY).
    pub family: &'static str,
    /// Whom a run can be against. It is empty in a game for one team.
    pub rivals: Vec<Rival>,
    /// The seed that the page offers first.
    pub seed: u64,
}

/// What the request handlers and the thread that plays the runs share.
struct Shared {
    /// The file's name, without its folder.
    name: String,
    /// The file's whole path.
    owner: String,
    /// The secret in the page's address. It keeps this computer's other users out.
    token: String,
    file: Mutex<DraftFile>,
    game: LocalGame,
    runs: Runs<Rival>,
}

/// Serves the editor's page for one file, until it is dropped.
pub struct LocalEditor {
    shared: Arc<Shared>,
    server: WebServer,
}

impl LocalEditor {
    /// Serves the editor for the source file at `path`, at `address` or else at the default one.
    pub fn serve(path: &Path, game: LocalGame, address: Option<SocketAddr>) -> Result<Self> {
        if address.is_some_and(|address| !address.ip().is_loopback()) {
            let cause =
                "the editor runs code with your permissions, so it serves only this computer";
            return Err(Error::input(cause)
                .hint("give --listen an address such as 127.0.0.1:8390")
                .hint("for other computers, run a contest, whose editor confines strategies"));
        }
        let shared = Arc::new(Shared {
            name: path.file_name().unwrap_or_default().to_string_lossy().into(),
            owner: std::path::absolute(path).unwrap_or(path.into()).display().to_string(),
            token: generate_token()?,
            file: Mutex::new(DraftFile::open(path)?),
            game,
            runs: Runs::default(),
        });
        Ok(Self { server: WebServer::start(address, api::router(&shared))?, shared })
    }

    /// Returns the page's address, with its token.
    pub fn url(&self) -> String {
        format!("{}#{}", self.server.url(), self.shared.token)
    }

    /// Has `play` play each run that a page asks for, until `stop` is set.
    pub fn play_runs(&self, stop: &AtomicBool, play: impl Fn(&Run<Rival>) -> Result<RunOutput>) {
        let runs = &self.shared.runs;
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !stop.load(Ordering::Relaxed) {
                    std::thread::sleep(POLL_INTERVAL);
                }
                runs.unfinished().iter().for_each(|run| runs.cancel(run));
            });
            while !stop.load(Ordering::Relaxed) {
                match runs.unfinished().first() {
                    Some(run) => {
                        run.is_running.store(true, Ordering::Relaxed);
                        run.finish(play(run));
                    }
                    None => std::thread::sleep(POLL_INTERVAL),
                }
            }
        });
    }
}
