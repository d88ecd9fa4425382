//! Sends a league's matches to a Ray cluster, through the Python package's `botfield.bridge`.
//!
//! A league is many matches that rank strategies. Ray is a Python framework for distributed
//! computing.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use botfield_core::{Error, Report, Result};
use serde::{Deserialize, Serialize};
use tracing::info;

use super::local::replay_file;
use super::worker::{ClusterJob, ClusterResult, parse_message};
use crate::league::ScheduledMatch;
use crate::replay::write_replay;
use crate::strategy::ray_bridge_command;

/// The most matches in progress at once. Each takes a thread on this computer.
const MAX_JOBS: usize = 1024;
/// The matches in progress for each of the cluster's cores: one plays while the next is sent.
const JOBS_PER_CORE: usize = 2;
/// How often a wait for a result checks the stop flag.
const STOP_CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// Where to send the reply to each match in progress, by index. `None` once the bridge has ended.
type PendingReplies = Arc<Mutex<Option<BTreeMap<usize, Sender<BridgeReply>>>>>;

/// A connection to a Ray cluster, through a Python child process called the bridge.
pub(super) struct Cluster {
    /// How many matches must run at once to keep the cluster's cores busy.
    pub jobs: usize,
    bridge: Child,
    input: Mutex<Option<ChildStdin>>,
    pending: PendingReplies,
    stop: &'static AtomicBool,
}

/// One line of the bridge's output: a match's result, or why there is none.
#[derive(Deserialize)]
struct BridgeReply {
    index: usize,
    answer: Option<ClusterResult>,
    #[serde(default)]
    error: String,
}

fn connection_lost() -> Error {
    Error::failure("the connection to the cluster is lost")
        .hint("run the same command again to go on from there")
}

impl Cluster {
    /// Starts the bridge, waits for it to connect to `address`, and sends it `job`: the settings
    /// and the strategies that all the matches share.
    pub fn join(address: &str, job: &ClusterJob, stop: &'static AtomicBool) -> Result<Self> {
        let mut command = ray_bridge_command("main", &[address])?;
        let python = command.get_program().to_owned();
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut bridge = spawned.map_err(|error| {
            Error::failure(format!("{} can't be run: {error}", python.display()))
        })?;
        let mut lines = BufReader::new(bridge.stdout.take().ok_or_else(connection_lost)?)
            .lines()
            .map_while(Result::ok);
        let input = Mutex::new(bridge.stdin.take());
        let pending = PendingReplies::new(Mutex::new(Some(BTreeMap::new())));
        let mut cluster = Self { jobs: 0, bridge, input, pending: pending.clone(), stop };
        // The bridge's first line is the number of cores in the cluster.
        let cores: usize = lines.next().and_then(|line| line.parse().ok()).ok_or_else(|| {
            Error::failure(format!("the Ray cluster at `{address}` can't be used")).hint(format!(
                "check that it runs, and that {} has botfield's package with its `ray` extra",
                python.display()
            ))
        })?;
        cluster.jobs = (JOBS_PER_CORE * cores).clamp(JOBS_PER_CORE, MAX_JOBS);
        cluster.send(job)?;
        std::thread::spawn(move || {
            let pending = || pending.lock().unwrap_or_else(PoisonError::into_inner);
            for line in lines.map_while(|line| parse_message::<BridgeReply>(&line).ok()) {
                if let Some(sender) = pending().as_mut().and_then(|all| all.remove(&line.index)) {
                    let _ = sender.send(line);
                }
            }
            *pending() = None;
        });
        Ok(cluster)
    }

    fn send(&self, message: &impl Serialize) -> Result<()> {
        let line =
            serde_json::to_string(message).map_err(|error| Error::failure(error.to_string()))?;
        let mut input = self.input.lock().unwrap_or_else(PoisonError::into_inner);
        input.as_mut().and_then(|input| writeln!(input, "{line}").ok()).ok_or_else(connection_lost)
    }

    /// Plays one match on the cluster, and saves its replay in the folder `replays`, if given.
    pub fn play(&self, scheduled: ScheduledMatch, replays: Option<&Path>) -> Result<Report> {
        let (sender, receiver) = channel();
        self.pending
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .as_mut()
            .map(|all| all.insert(scheduled.index, sender));
        let sent = self.send(&scheduled);
        let line = loop {
            match receiver.recv_timeout(STOP_CHECK_INTERVAL) {
                _ if self.stop.load(Ordering::Relaxed) => return Ok(Report::interrupted()),
                Ok(line) => break line,
                Err(RecvTimeoutError::Timeout) if sent.is_ok() => {}
                Err(_) => return Err(connection_lost()),
            }
        };
        let answer = line.answer.ok_or_else(|| {
            Error::failure(line.error)
                .with_subject(format!("match {}, on the cluster", scheduled.index))
        })?;
        if let Some((folder, bytes)) = replays.zip(answer.replay()?) {
            write_replay(&replay_file(folder, scheduled.index), &bytes)?
                .iter()
                .for_each(|backup| info!("{backup}"));
        }
        Ok(answer.report)
    }
}

impl Drop for Cluster {
    /// Closes the bridge's input, which makes it cancel its matches and exit.
    fn drop(&mut self) {
        *self.input.get_mut().unwrap_or_else(PoisonError::into_inner) = None;
        let _ = self.bridge.wait();
    }
}
