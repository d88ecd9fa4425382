//! The session with one strategy process or remote client. It launches the process, exchanges
//! messages, enforces the resource limits, and decides the verdict of a failure. It knows no game.
//!
//! A verdict is the kind of failure, such as a crash or a timeout. The client connects with a
//! secret token, and answers the start message to say that it is ready. Then it is sent a state at
//! each tick, and its reply is called a move. An SDK is botfield's client code in one language.

mod faults;
mod launch;

use std::time::{Duration, Instant};

use botfield_core::{Fault, Usage};
use launch::PendingConnection;

use super::connection::{Encoding, MessageStream};
use super::log::StrategyLog;
use super::os::{self, Process};
use super::overrun::PendingFault;
use super::resource_meter::ResourceMeter;
use super::{Program, RemoteClient};

/// How often a process's resource use is sampled. Sampling at every tick would be too slow, since a
/// sample can take longer than a simulated tick.
const SAMPLE_INTERVAL: Duration = Duration::from_millis(10);
/// The most waiting time that one poll can charge to a strategy. A longer gap between polls means
/// that the whole computer stalled.
const MAX_CHARGED_WAIT: Duration = Duration::from_millis(100);
/// How long a strategy gets to exit by itself after the last state.
const EXIT_GRACE_PERIOD: Duration = Duration::from_secs(1);
/// How often the session looks for a new connection or an exit, neither of which ends a wait.
const FAST_POLL_INTERVAL: Duration = Duration::from_millis(1);

/// The session with one strategy that speaks the protocol.
pub(super) struct ClientSession {
    /// The game's name.
    pub game: &'static str,
    /// The name that the game shares with its variants, such as `duel` for `duel-projected`.
    family: &'static str,
    program: Option<Program>,
    process: Option<Process>,
    /// Set from the program's launch until it connects.
    pending: Option<PendingConnection>,
    connection: Option<MessageStream>,
    /// `None` under a debugger, where no limits apply.
    meter: Option<ResourceMeter>,
    /// When the process's resource use was last sampled.
    measured_at: Instant,
    /// When the strategy was asked for a move, or last polled for its reply.
    polled_at: Instant,
    /// The family of games that the client says it is written for.
    written_for: Option<String>,
    /// Whether the client has answered the start message.
    pub is_ready: bool,
    /// Whether the client has closed its socket. Its exit status then decides the verdict.
    has_hung_up: bool,
    /// Set once a limit is passed in a move, until the strategy has said at which line.
    pending_fault: Option<PendingFault>,
    /// The message that is about to be sent, or that was last received.
    pub message: Vec<u8>,
    pub log: StrategyLog,
}

impl ClientSession {
    /// Creates a session for either a `program` to launch or a `client` that has connected.
    pub fn new(
        game: &'static str,
        family: &'static str,
        program: Option<Program>,
        client: Option<RemoteClient>,
    ) -> Self {
        let (connection, written_for) =
            client.map(|client| (client.connection, client.game)).unzip();
        Self {
            game,
            family,
            program,
            process: None,
            pending: None,
            connection,
            meter: None,
            measured_at: Instant::now(),
            polled_at: Instant::now(),
            written_for: written_for.flatten(),
            is_ready: false,
            has_hung_up: false,
            pending_fault: None,
            message: Vec::new(),
            log: StrategyLog::default(),
        }
    }

    /// Gives the process the time to start again, for its next answer.
    pub fn start_again(&mut self) {
        self.polled_at = Instant::now();
        self.is_ready = false;
        self.meter.iter_mut().for_each(ResourceMeter::start_again);
    }

    pub fn begin_move(&mut self) {
        self.polled_at = Instant::now();
        self.meter.iter_mut().for_each(ResourceMeter::begin_move);
    }

    /// Ends the session, and returns what the process used. `is_listening` says that the process
    /// will read the last state, and in that case it first gets [`EXIT_GRACE_PERIOD`] to exit by
    /// itself.
    pub fn shut_down(&mut self, is_listening: bool) -> Option<Usage> {
        let began = Instant::now();
        let mut exited_by_itself = false;
        while let Some(process) = &mut self.process
            && is_listening
            && !exited_by_itself
            && began.elapsed() < EXIT_GRACE_PERIOD
        {
            os::wait(None, Some(process), FAST_POLL_INTERVAL, &mut |bytes| self.log.add(bytes));
            exited_by_itself = process.exit_status().is_some();
        }
        self.end();
        Some(Usage { exited_by_itself, ..self.meter.as_ref()?.usage()? })
    }

    /// Returns the average CPU time of a move so far in seconds, if the process is measured.
    pub fn average_move(&self) -> Option<f64> {
        Some(self.meter.as_ref()?.usage()?.average_move)
    }

    pub fn encoding(&self) -> Encoding {
        self.connection.as_ref().map_or(Encoding::Json, |connection| connection.encoding)
    }

    /// Sends `self.message`.
    pub fn send(&mut self) -> Result<(), Fault> {
        let sent =
            self.connection.as_mut().map_or(Ok(()), |connection| connection.send(&self.message));
        sent.or_else(|error| self.on_stream_error(error))
    }

    /// Waits up to `timeout` for the next message. Returns whether `self.message` now holds one.
    pub fn receive(&mut self, timeout: Duration) -> Result<bool, Fault> {
        let began = Instant::now();
        let mut now = began;
        let mut has_waited = false;
        loop {
            if self.pending_fault.is_some() {
                return self.await_line(timeout).map(|()| false);
            }
            self.accept_connection()?;
            let next = self
                .connection
                .as_mut()
                .map_or(Ok(false), |connection| connection.next_message(&mut self.message));
            let has_message = next.or_else(|error| self.on_stream_error(error).map(|()| false))?;
            let is_disconnected = self.connection.is_none() || self.has_hung_up;
            if !has_message && is_disconnected {
                self.check_alive()?;
            }
            if has_waited {
                // A reply may have arrived while the loop was busy elsewhere, so little of that
                // time is charged. With no reply, the strategy certainly used all of it.
                let max_charge =
                    if has_message { SAMPLE_INTERVAL.min(timeout) } else { MAX_CHARGED_WAIT };
                let waited = (now - std::mem::replace(&mut self.polled_at, now)).min(max_charge);
                self.meter.iter_mut().for_each(|meter| meter.add_wait(waited.as_secs_f64()));
            }
            if has_message || has_waited {
                // A sample at the ready message keeps the start's cost out of the first move's.
                let must_measure = has_message && !self.is_ready;
                if has_message || !self.ask_for_line_if_over(now) {
                    self.check_limits(now, must_measure)?;
                }
            }
            let remaining = timeout.saturating_sub(now - began);
            if has_message || (has_waited && remaining.is_zero()) {
                return Ok(has_message);
            }
            let wait_time =
                remaining.min(if is_disconnected { FAST_POLL_INTERVAL } else { SAMPLE_INTERVAL });
            self.wait(wait_time)?;
            now = Instant::now();
            has_waited = true;
        }
    }

    /// Waits for the socket, and meanwhile reads the log, so that printing never blocks.
    fn wait(&mut self, mut timeout: Duration) -> Result<(), Fault> {
        if let Some(connection) = self
            .connection
            .as_mut()
            .filter(|connection| connection.is_sending() && !self.has_hung_up)
        {
            connection
                .send_more(std::mem::take(&mut timeout))
                .or_else(|error| self.on_stream_error(error))?;
        }
        let connection = self.connection.as_mut().filter(|_| !self.has_hung_up);
        let socket = connection.as_ref().map(|connection| &connection.stream);
        let is_readable =
            os::wait(socket, self.process.as_mut(), timeout, &mut |bytes| self.log.add(bytes));
        let filled = connection.filter(|_| is_readable).map_or(Ok(()), MessageStream::fill);
        filled.or_else(|error| self.on_stream_error(error))
    }

    /// Ends the process, and returns the end of its log.
    fn end(&mut self) -> String {
        if let Some(process) = self.process.take() {
            process.end(&mut |bytes| self.log.add(bytes));
        }
        self.connection = None;
        self.log.close()
    }

    /// Whether the strategy's output must be dropped.
    pub fn is_muted(&self) -> bool {
        self.program.as_ref().is_some_and(|program| program.is_muted)
    }
}
