//! The collision probe's server. It hands out targets (points on a map's walls) to clients, which
//! ram them in search of holes, and it writes each map's report.
//!
//! A *plan* is a map with its list of targets.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use botfield_core::{Error, Result};

use super::dispatcher::{DispatchState, Dispatcher, NamedPlan};
use super::message_stream::MessageStream;
use super::plan::ProbePlan;
use super::progress::{ProgressLog, Resume};
use super::report::MapReport;
use super::session;

/// The size limit of a client's message.
const MAX_MESSAGE_BYTES: usize = 64 << 10;
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// How long a finished server waits for its clients to learn that and disconnect.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(5);

/// The options for a probe's server.
pub struct ServerOptions {
    /// The address to listen on.
    pub listen: SocketAddr,
    /// The most clients that may be connected at once.
    pub max_clients: usize,
    /// How long a client may be silent before it is dropped and its target is handed out again.
    pub client_timeout: Duration,
    /// Whether to resume from saved progress.
    pub resume: Resume,
    /// Called with a sentence for the user whenever a client is dropped.
    pub on_client_dropped: Arc<dyn Fn(String) + Send + Sync>,
}

/// A running probe server, with a thread for each client.
pub struct ProbeServer {
    /// The address that it listens on.
    pub address: SocketAddr,
    dispatcher: Arc<Dispatcher>,
    folder: PathBuf,
}

impl ProbeServer {
    /// Starts listening. Each plan comes with its map's name, and progress and results go into
    /// `folder`.
    pub fn start(
        plans: Vec<(String, ProbePlan)>,
        folder: &Path,
        options: ServerOptions,
    ) -> Result<Self> {
        let listener = TcpListener::bind(options.listen)
            .and_then(|listener| Ok((listener.local_addr()?, listener)));
        let (address, listener) = listener.map_err(|error| {
            Error::input(format!("can't listen on {}: {error}", options.listen))
                .hint("give --listen an address of this machine, and a free port")
        })?;
        let progress = plans
            .iter()
            .map(|(name, plan)| ProgressLog::open(folder, name, plan, options.resume))
            .collect::<Result<_>>()?;
        let dispatcher = Arc::new(Dispatcher::new(plans, progress));
        let shared = Arc::downgrade(&dispatcher);
        let options = Arc::new(options);
        std::thread::spawn(move || {
            for accepted in listener.incoming() {
                let Some(dispatcher) = shared.upgrade() else { return };
                match accepted {
                    Ok(stream) => start_session(stream, dispatcher, options.clone()),
                    Err(_) => std::thread::sleep(POLL_INTERVAL),
                }
            }
        });
        Ok(Self { address, dispatcher, folder: folder.into() })
    }

    /// Returns the number of finished targets, and the number of all targets.
    pub fn progress(&self) -> (usize, usize) {
        let done = self.dispatcher.lock().maps.iter().map(|map| map.progress.checks.len()).sum();
        (done, self.dispatcher.plans.iter().map(|named| named.plan.target_count()).sum())
    }

    /// Waits until all maps are done, and writes each one's report as it finishes. `on_poll` is
    /// called about ten times a second while waiting, and an error from it ends the wait.
    pub fn finish(&self, mut on_poll: impl FnMut() -> Result<()>) -> Result<Vec<MapReport>> {
        let mut reports: Vec<Option<MapReport>> =
            self.dispatcher.plans.iter().map(|_| None).collect();
        while reports.iter().any(Option::is_none) {
            let next_finished = |state: &DispatchState| {
                (0..reports.len()).find(|map| reports[*map].is_none() && state.maps[*map].is_done())
            };
            self.dispatcher.wait(POLL_INTERVAL, |state| next_finished(state).is_some());
            let state = self.dispatcher.lock();
            state.failure.clone().map_or(Ok(()), Err)?;
            let done = next_finished(&state).map(|map| {
                (map, state.maps[map].progress.checks.values().cloned().collect::<Vec<_>>())
            });
            drop(state);
            match done {
                Some((map, checks)) => {
                    let NamedPlan { name, plan } = &self.dispatcher.plans[map];
                    reports[map] = Some(MapReport::write(&self.folder, name, plan, &checks)?);
                }
                None => on_poll()?,
            }
        }
        self.dispatcher.wait(SHUTDOWN_GRACE, |state| state.connections == 0);
        Ok(reports.into_iter().flatten().collect())
    }
}

/// Serves a new connection on a thread of its own, or refuses it if the server is full.
fn start_session(stream: TcpStream, dispatcher: Arc<Dispatcher>, options: Arc<ServerOptions>) {
    let (Ok(peer), Ok(messages)) =
        (stream.peer_addr(), MessageStream::new(stream, MAX_MESSAGE_BYTES, options.client_timeout))
    else {
        return;
    };
    if !dispatcher.connect(options.max_clients) {
        let cause = format!("the server has its limit of {} clients", options.max_clients);
        return drop(std::thread::Builder::new().spawn(|| messages.refuse(cause)));
    }
    let shared = dispatcher.clone();
    let spawned = std::thread::Builder::new().spawn(move || {
        if let Some(cause) = session::serve(messages, &shared) {
            (options.on_client_dropped)(format!("The client at {peer} is dropped: {cause}."));
        }
        shared.disconnect();
    });
    if spawned.is_err() {
        dispatcher.disconnect();
    }
}
