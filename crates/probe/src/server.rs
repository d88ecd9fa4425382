//! Deals the targets of some maps to clients, until all are done.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use botfield_core::{Error, Result};

use super::board::{Board, State};
use super::plan::Plan;
use super::progress::{Progress, Resume};
use super::report::MapReport;
use super::session;
use super::wire::Wire;

/// Of a client's message.
const MOST_BYTES: usize = 64 << 10;
const GLANCE: Duration = Duration::from_millis(100);
/// How long a finished server waits to tell its clients so.
const FAREWELL: Duration = Duration::from_secs(5);

pub struct Terms {
    pub listen: SocketAddr,
    pub most_clients: usize,
    /// After which a client's target is handed out again.
    pub silence: Duration,
    pub resume: Resume,
    /// Tells the user why a client's connection ended.
    pub note: Arc<dyn Fn(String) + Send + Sync>,
}

pub struct Server {
    pub address: SocketAddr,
    board: Arc<Board>,
    folder: PathBuf,
}

impl Server {
    /// `plans` are by name, and results go into `folder`.
    pub fn start(plans: Vec<(String, Plan)>, folder: &Path, terms: Terms) -> Result<Self> {
        let listener = TcpListener::bind(terms.listen)
            .and_then(|listener| Ok((listener.local_addr()?, listener)));
        let (address, listener) = listener.map_err(|error| {
            Error::input(format!("can't listen on {}: {error}", terms.listen))
                .hint("give --listen an address of this machine, and a free port")
        })?;
        let progress = plans
            .iter()
            .map(|(name, plan)| Progress::open(folder, name, plan, terms.resume))
            .collect::<Result<_>>()?;
        let board = Arc::new(Board::new(plans, progress));
        let (shared, terms) = (Arc::downgrade(&board), Arc::new(terms));
        std::thread::spawn(move || {
            for accepted in listener.incoming() {
                let Some(board) = shared.upgrade() else { return };
                match accepted {
                    Ok(stream) => welcome(stream, board, terms.clone()),
                    Err(_) => std::thread::sleep(GLANCE),
                }
            }
        });
        Ok(Self { address, board, folder: folder.into() })
    }

    /// The targets that are done, and all.
    pub fn progress(&self) -> (usize, usize) {
        let done = self.board.lock().maps.iter().map(|map| map.progress.checks.len()).sum();
        (done, self.board.plans.iter().map(|(_, plan)| plan.target_count()).sum())
    }

    /// Writes each map's results once it is done. `meanwhile` is called now and then, and its error ends the server.
    pub fn finish(&self, mut meanwhile: impl FnMut() -> Result<()>) -> Result<Vec<MapReport>> {
        let mut reports: Vec<Option<MapReport>> = self.board.plans.iter().map(|_| None).collect();
        while reports.iter().any(Option::is_none) {
            let ripe = |state: &State| {
                (0..reports.len()).find(|map| reports[*map].is_none() && state.maps[*map].is_done())
            };
            self.board.wait(GLANCE, |state| ripe(state).is_some());
            let state = self.board.lock();
            state.failure.clone().map_or(Ok(()), Err)?;
            let done = ripe(&state).map(|map| {
                (map, state.maps[map].progress.checks.values().cloned().collect::<Vec<_>>())
            });
            drop(state);
            match done {
                Some((map, checks)) => {
                    let (name, plan) = &self.board.plans[map];
                    reports[map] = Some(MapReport::write(&self.folder, name, plan, &checks)?);
                }
                None => meanwhile()?,
            }
        }
        self.board.wait(FAREWELL, |state| state.connections == 0);
        Ok(reports.into_iter().flatten().collect())
    }
}

fn welcome(stream: TcpStream, board: Arc<Board>, terms: Arc<Terms>) {
    let (Ok(peer), Ok(wire)) = (stream.peer_addr(), Wire::new(stream, MOST_BYTES, terms.silence))
    else {
        return;
    };
    if !board.connect(terms.most_clients) {
        let cause = format!("the server has its limit of {} clients", terms.most_clients);
        return drop(std::thread::Builder::new().spawn(|| wire.refuse(cause)));
    }
    let shared = board.clone();
    let spawned = std::thread::Builder::new().spawn(move || {
        if let Some(cause) = session::serve(wire, &shared) {
            (terms.note)(format!("The client at {peer} is dropped: {cause}."));
        }
        shared.disconnect();
    });
    if spawned.is_err() {
        board.disconnect();
    }
}
