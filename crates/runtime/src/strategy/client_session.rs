//! The session with one strategy process or remote client. It launches the process, exchanges
//! messages, enforces the resource limits, and decides the verdict of a failure. It knows no game.
//!
//! A verdict is the kind of failure, such as a crash or a timeout. The client connects with a
//! secret token, and answers the start message to say that it is ready. Then it is sent a state at
//! each tick, and its reply is called a move. An SDK is botfield's client code in one language.

use std::io;
use std::time::{Duration, Instant};

use botfield_core::{Fault, Limits, Usage, Verdict};

use super::connection::{Encoding, MAX_MESSAGE_BYTES, MessageStream, StreamError};
use super::log::{StrategyLog, printable};
use super::named_game::{GENERAL_FAMILY, is_variant_of};
use super::os::{self, Process};
use super::overrun::{self, PendingFault};
use super::resource_meter::ResourceMeter;
use super::{Program, RemoteClient, StrategyListener, new_token};

/// The exit status by which an SDK reports that the source is invalid.
const EXIT_INVALID_SOURCE: i32 = 65;
/// The exit status by which an SDK reports that memory ran out.
const EXIT_OUT_OF_MEMORY: i32 = 66;
/// What is added to the message about a process that a signal has killed.
const SIGNAL_ADVICE: &str =
    ", as after an index out of range or a bad pointer: --debug lets a debugger find the line";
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

/// What is needed to accept a launched program's connection.
struct PendingConnection {
    listener: StrategyListener,
    token: String,
    /// The start message in each encoding, indexed by [`Encoding`].
    start_messages: [Vec<u8>; 2],
}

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

    /// Launches the program, or sends the start message to a client that is already connected.
    /// `start` returns that message in the given encoding.
    pub fn start(
        &mut self,
        limits: Limits,
        start: &dyn Fn(Encoding) -> Vec<u8>,
    ) -> Result<(), Fault> {
        let Some(program) = self.program.clone() else {
            self.meter = Some(ResourceMeter::new(limits));
            self.message = start(self.encoding());
            return self.send_start();
        };
        // All games with a referee share their messages, so only the name tells them apart.
        let is_other =
            |game: &&str| self.family == GENERAL_FAMILY && !is_variant_of(self.game, game);
        if let Some(other) = program.game.as_deref().filter(is_other) {
            return Err(self.refuse_game(other));
        }
        self.meter = (!program.is_debugged).then(|| ResourceMeter::new(limits));
        self.polled_at = Instant::now();
        let start_messages = [Encoding::Json, Encoding::Binary].map(start);
        self.launch(&program, limits.memory, start_messages).map_err(|error| {
            if os::is_not_runnable(&error) {
                let advice = "Is it built for this system, or a script that begins with #! and has Unix line ends?";
                return Fault::new(Verdict::NoStart, format!("it can't be run: {error}. {advice}"));
            }
            host_fault(&error)
        })
    }

    fn launch(
        &mut self,
        program: &Program,
        memory: f64,
        start_messages: [Vec<u8>; 2],
    ) -> io::Result<()> {
        let token = new_token()?;
        let (command, listener) = program.command_and_listener(&token, memory)?;
        // The log clears this flag when the sandbox prints that it is set up.
        self.log.awaits_sandbox = program.sandbox().is_some();
        self.log.lines = program.lines.clone();
        self.process = Some(Process::launch(command, program.is_debugged)?);
        self.pending = Some(PendingConnection { listener, token, start_messages });
        Ok(())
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

    /// Asks an SDK for its line if the running move has passed a limit. Returns false if none can be
    /// asked, and the limits are still to be checked.
    fn ask_for_line_if_over(&mut self, now: Instant) -> bool {
        let is_running = self.connection.as_ref().is_some_and(|it| !it.has_partial_message());
        if !is_running || self.has_hung_up || !self.program.as_ref().is_some_and(Program::has_sdk) {
            return false;
        }
        let Some(fault) = self.passed_limit(now, false) else { return true };
        self.log.overrun = overrun::explain(&fault);
        self.pending_fault = self.process.as_mut().and_then(|it| PendingFault::ask(it, fault));
        self.pending_fault.is_some()
    }

    /// Waits up to `timeout` for the line of the pending fault, and fails once that wait is over.
    fn await_line(&mut self, timeout: Duration) -> Result<(), Fault> {
        let timeout = timeout.min(SAMPLE_INTERVAL);
        os::wait(None, self.process.as_mut(), timeout, &mut |bytes| self.log.add(bytes));
        let is_due =
            |it: &mut PendingFault| self.process.as_mut().is_none_or(|process| it.is_due(process));
        let Some(PendingFault { fault, .. }) = self.pending_fault.take_if(is_due) else {
            return Ok(());
        };
        Err(self.fail(fault.verdict, fault.detail))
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

    /// Accepts the launched program's connection, if it has arrived, and sends the start message.
    fn accept_connection(&mut self) -> Result<(), Fault> {
        let Some(PendingConnection { listener, token, start_messages }) = &mut self.pending else {
            return Ok(());
        };
        let Some((_, RemoteClient { connection, game, .. })) =
            listener.admit(std::slice::from_ref(token))
        else {
            return listener.take_failure().map_or(Ok(()), |error| Err(host_fault(&error)));
        };
        self.message = std::mem::take(&mut start_messages[connection.encoding as usize]);
        self.pending = None;
        self.connection = Some(connection);
        self.written_for = game;
        self.send_start()
    }

    /// Sends the start message, unless the client is written for another game and would misread it.
    fn send_start(&mut self) -> Result<(), Fault> {
        let Some(other) = self.written_for.take().filter(|game| game != self.family) else {
            return self.send();
        };
        let named = self.program.as_ref().and_then(|program| program.game.clone());
        Err(self.refuse_game(&named.filter(|_| other == GENERAL_FAMILY).unwrap_or(other)))
    }

    /// Ends a strategy that is written for the game or the family called `other`.
    fn refuse_game(&mut self, other: &str) -> Fault {
        let other = match other {
            GENERAL_FAMILY => "a game in a Python file".into(),
            name => format!("`{name:.40}`"),
        };
        let detail = format!(
            "it is written for {other}, and this match is `{}`: see --game, which `botfield new` has too",
            self.game
        );
        self.fail(Verdict::NoStart, detail)
    }

    /// Returns the limit that the strategy has exceeded, if any. The process is sampled first if a
    /// sample is due, or if `must_measure`.
    fn passed_limit(&mut self, now: Instant, must_measure: bool) -> Option<Fault> {
        let meter = self.meter.as_mut()?;
        if must_measure || now - self.measured_at >= SAMPLE_INTERVAL {
            self.measured_at = now;
            self.process.iter().filter_map(Process::sample).for_each(|sample| meter.record(sample));
        }
        meter.check_limits().err()
    }

    /// Fails if the strategy has exceeded a limit. `must_measure` forces a new sample.
    pub fn check_limits(&mut self, now: Instant, must_measure: bool) -> Result<(), Fault> {
        let Some(Fault { verdict, detail, .. }) = self.passed_limit(now, must_measure) else {
            return Ok(());
        };
        let is_partial = self.connection.as_ref().is_some_and(MessageStream::has_partial_message);
        Err(match (&self.pending, verdict) {
            (_, Verdict::Memory) => self.fail(verdict, detail),
            (Some(PendingConnection { listener, .. }), _) => {
                self.fail(verdict, format!("{detail}: {}", listener.failure_reason()))
            }
            _ if self.has_hung_up => self.fail(self.disconnect_verdict(), "it hung up"),
            _ if is_partial => self.fail(
                verdict,
                format!(
                    "{detail}: its last message {}",
                    self.encoding().describe_incomplete_message()
                ),
            ),
            _ => self.fail(verdict, detail),
        })
    }

    fn on_stream_error(&mut self, error: StreamError) -> Result<(), Fault> {
        match error {
            StreamError::TooLong => Err(self.fail(
                Verdict::Protocol,
                format!("it sent a message of over {MAX_MESSAGE_BYTES} bytes, or a length that isn't little-endian"),
            )),
            StreamError::NotReading => {
                Err(self.fail(Verdict::Protocol, "it answers without reading the states"))
            }
            StreamError::Closed => {
                self.has_hung_up = true;
                Ok(())
            }
        }
    }

    fn disconnect_verdict(&self) -> Verdict {
        if self.is_ready { Verdict::Crashed } else { Verdict::NoStart }
    }

    /// Fails if the process has exited, or if a remote client has disconnected.
    fn check_alive(&mut self) -> Result<(), Fault> {
        let status = match self.process.as_mut().map(Process::exit_status) {
            None => return Err(self.fail(self.disconnect_verdict(), "it hung up")),
            Some(None) => return Ok(()),
            Some(Some(status)) => status,
        };
        let sandbox = self.program.as_ref().and_then(Program::sandbox);
        let status = sandbox.map_or(status, |sandbox| sandbox.inner_status(status));
        let cause =
            self.pending.as_ref().map(|pending| format!(": {}", pending.listener.failure_reason()));
        let log_tail = self.end();
        let detail = match (self.log.error_place.take().filter(|_| !self.is_muted()), status.code())
        {
            (Some(place), Some(_)) => format!("it stopped with an error at {place}"),
            (Some(place), None) => format!("it ended ({status}) at {place}"),
            (None, code) => {
                let cause = cause.or(code.is_none().then(|| SIGNAL_ADVICE.into()));
                format!("it ended ({status}){}", cause.unwrap_or_default())
            }
        };
        let ended = self.fail(self.disconnect_verdict(), detail);
        // Rust can't catch a failed allocation: it prints this, and aborts.
        let is_out_of_memory = status.code() == Some(EXIT_OUT_OF_MEMORY)
            || log_tail.lines().any(|line| line.starts_with("memory allocation of"));
        let (verdict, detail) = match status.code() {
            Some(EXIT_INVALID_SOURCE) if !self.is_ready => {
                (Verdict::CompileError, "it doesn't compile")
            }
            _ if is_out_of_memory => (Verdict::Memory, "it asked for more memory than there is"),
            _ => return Err(ended),
        };
        Err(Fault { verdict, detail: detail.into(), ..ended })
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

    /// Ends the session, and returns the fault with the end of the strategy's log.
    pub fn fail(&mut self, verdict: Verdict, detail: impl Into<String>) -> Fault {
        let log = self.end();
        if self.log.awaits_sandbox {
            return host_fault(&io::Error::other(format!("its sandbox failed: {}", log.trim())));
        }
        let log = if self.is_muted() { String::new() } else { log };
        Fault { log, ..Fault::new(verdict, printable(&detail.into())) }
    }
}

/// Returns a fault that blames this computer instead of the strategy.
fn host_fault(error: &io::Error) -> Fault {
    Fault {
        is_host_error: true,
        ..Fault::new(
            Verdict::NoStart,
            format!("this computer can't start another strategy: {error}"),
        )
    }
}
