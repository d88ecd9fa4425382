//! The other end of a strategy's socket: launched, waited for within its limits, and ended. It knows no game.

use std::io;
use std::time::{Duration, Instant};

use botfield_core::{Fault, Limits, Usage, Verdict};

use super::connection::{Broken, Connection, Encoding, MAX_MESSAGE_BYTES};
use super::log::{Log, printable};
use super::meter::Meter;
use super::os::{self, Process};
use super::{Program, RemoteClient, StrategyListener, new_token};

/// The exit statuses by which an SDK says that the source is invalid, or that memory ran out.
const INVALID_SOURCE: i32 = 65;
const OUT_OF_MEMORY: i32 = 66;
const SIGNAL_ADVICE: &str =
    ", as after an index out of range or a bad pointer: --debug lets a debugger find the line";
/// How often a process is measured. Reading its figures costs more than a whole fast tick.
const SLICE: Duration = Duration::from_millis(10);
/// After longer than this the whole computer is taken to have stood still.
const LONGEST_LOOK_AWAY: Duration = Duration::from_millis(100);
/// How long a strategy gets to end by itself after the last state.
const FAREWELL: Duration = Duration::from_secs(1);

pub(super) struct Peer {
    pub game: &'static str,
    family: &'static str,
    program: Option<Program>,
    process: Option<Process>,
    /// Until it connects: where, with which token, and its start message in each encoding.
    expected: Option<(StrategyListener, String, [Vec<u8>; 2])>,
    connection: Option<Connection>,
    /// None under a debugger.
    meter: Option<Meter>,
    measured_at: Instant,
    /// When it was asked, or last found not to have answered.
    looked_at: Instant,
    /// The family of games that it says it is written for.
    written_for: Option<String>,
    pub is_ready: bool,
    /// Its exit status is then awaited, since that tells the verdict.
    has_hung_up: bool,
    /// The one that is to be sent, or that was last received.
    pub message: Vec<u8>,
    pub log: Log,
}

impl Peer {
    /// Either a program to launch, or a guest that has connected.
    pub fn new(
        game: &'static str,
        family: &'static str,
        program: Option<Program>,
        guest: Option<RemoteClient>,
    ) -> Self {
        let (connection, written_for) = guest.map(|guest| (guest.connection, guest.game)).unzip();
        Self {
            game,
            family,
            program,
            process: None,
            expected: None,
            connection,
            meter: None,
            measured_at: Instant::now(),
            looked_at: Instant::now(),
            written_for: written_for.flatten(),
            is_ready: false,
            has_hung_up: false,
            message: Vec::new(),
            log: Log::default(),
        }
    }

    /// `start` writes the start message.
    pub fn start(
        &mut self,
        limits: Limits,
        start: &dyn Fn(Encoding) -> Vec<u8>,
    ) -> Result<(), Fault> {
        let Some(program) = self.program.clone() else {
            (self.meter, self.message) = (Some(Meter::new(limits)), start(self.encoding()));
            return self.send_start();
        };
        self.meter = (!program.is_debugged).then(|| Meter::new(limits));
        self.looked_at = Instant::now();
        let starts = [Encoding::Json, Encoding::Binary].map(start);
        self.launch(&program, limits.memory, starts).map_err(|error| {
            if os::is_not_runnable(&error) {
                let advice = "Is it built for this system, or a script that begins with #! and has Unix line ends?";
                return Fault::new(Verdict::NoStart, format!("it can't be run: {error}. {advice}"));
            }
            hosts_fault(&error)
        })
    }

    fn launch(&mut self, program: &Program, memory: f64, starts: [Vec<u8>; 2]) -> io::Result<()> {
        let token = new_token()?;
        let (command, door) = program.with_door(&token, memory)?;
        self.log.awaits_sandbox = program.sandbox().is_some();
        self.process = Some(Process::launch(command, program.is_debugged)?);
        self.expected = Some((door, token, starts));
        Ok(())
    }

    pub fn begin_move(&mut self) {
        self.looked_at = Instant::now();
        self.meter.iter_mut().for_each(Meter::begin_move);
    }

    /// Ends it, after the time to end by itself if it `is_listening`.
    pub fn dismiss(&mut self, is_listening: bool) -> Option<Usage> {
        let (began, mut left_by_itself) = (Instant::now(), false);
        while let Some(process) = &mut self.process
            && is_listening
            && !left_by_itself
            && began.elapsed() < FAREWELL
        {
            os::wait(None, Some(process), Duration::from_millis(1), &mut |bytes| {
                self.log.add(bytes)
            });
            left_by_itself = process.exit_status().is_some();
        }
        self.end();
        Some(Usage { left_by_itself, ..self.meter.as_ref()?.usage()? })
    }

    pub fn encoding(&self) -> Encoding {
        self.connection.as_ref().map_or(Encoding::Json, |connection| connection.encoding)
    }

    /// Sends `self.message`.
    pub fn send(&mut self) -> Result<(), Fault> {
        let sent =
            self.connection.as_mut().map_or(Ok(()), |connection| connection.send(&self.message));
        sent.or_else(|broken| self.on_broken(broken))
    }

    /// Waits up to `patience` for the next message, which it leaves in `self.message`.
    pub fn receive(&mut self, patience: Duration) -> Result<bool, Fault> {
        let began = Instant::now();
        let (mut now, mut has_waited) = (began, false);
        loop {
            self.admit()?;
            let next = self
                .connection
                .as_mut()
                .map_or(Ok(false), |connection| connection.next_message(&mut self.message));
            let has_message = next.or_else(|broken| self.on_broken(broken).map(|()| false))?;
            let is_cut_off = self.connection.is_none() || self.has_hung_up;
            if !has_message && is_cut_off {
                self.check_it_lives()?;
            }
            if has_waited {
                // An answer may have lain unread while the loop was elsewhere. Silence is certain.
                let most = if has_message { SLICE.min(patience) } else { LONGEST_LOOK_AWAY };
                let waited = (now - std::mem::replace(&mut self.looked_at, now)).min(most);
                self.meter.iter_mut().for_each(|meter| meter.add_wait(waited.as_secs_f64()));
            }
            if has_message || has_waited {
                self.judge(now, has_message && !self.is_ready)?;
            }
            let left = patience.saturating_sub(now - began);
            if has_message || (has_waited && left.is_zero()) {
                return Ok(has_message);
            }
            // Neither a caller nor an exit wakes the wait, so those are looked for often.
            let slice = left.min(if is_cut_off { Duration::from_millis(1) } else { SLICE });
            self.wait(slice)?;
            (now, has_waited) = (Instant::now(), true);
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
                .or_else(|broken| self.on_broken(broken))?;
        }
        let connection = self.connection.as_mut().filter(|_| !self.has_hung_up);
        let socket = connection.as_ref().map(|connection| &connection.stream);
        let is_readable =
            os::wait(socket, self.process.as_mut(), timeout, &mut |bytes| self.log.add(bytes));
        let filled = connection.filter(|_| is_readable).map_or(Ok(()), Connection::fill);
        filled.or_else(|broken| self.on_broken(broken))
    }

    fn admit(&mut self) -> Result<(), Fault> {
        let Some((door, token, starts)) = &mut self.expected else { return Ok(()) };
        let Some((_, RemoteClient { connection, game, .. })) =
            door.admit(std::slice::from_ref(token))
        else {
            return door.take_failure().map_or(Ok(()), |error| Err(hosts_fault(&error)));
        };
        self.message = std::mem::take(&mut starts[connection.encoding as usize]);
        (self.expected, self.connection, self.written_for) = (None, Some(connection), game);
        self.send_start()
    }

    /// It would misread another game's messages.
    fn send_start(&mut self) -> Result<(), Fault> {
        let Some(other) = self.written_for.take().filter(|game| game != self.family) else {
            return self.send();
        };
        let detail = format!(
            "it is written for `{other:.30}`, and this match is `{}`: see --game, which `botfield new` has too",
            self.game
        );
        Err(self.fail(Verdict::NoStart, detail))
    }

    pub fn judge(&mut self, now: Instant, must_measure: bool) -> Result<(), Fault> {
        let Some(meter) = &mut self.meter else { return Ok(()) };
        if must_measure || now - self.measured_at >= SLICE {
            self.measured_at = now;
            self.process.iter().filter_map(Process::sample).for_each(|sample| meter.record(sample));
        }
        let Err(Fault { verdict, detail, .. }) = meter.judge() else { return Ok(()) };
        let is_partial = self.connection.as_ref().is_some_and(Connection::has_partial_message);
        Err(match (&self.expected, verdict) {
            (_, Verdict::Memory) => self.fail(verdict, detail),
            (Some((door, ..)), _) => {
                self.fail(verdict, format!("{detail}: {}", door.what_happened()))
            }
            _ if self.has_hung_up => self.fail(self.verdict_for_leaving(), "it hung up"),
            _ if is_partial => self.fail(
                verdict,
                format!("{detail}: its last message {}", self.encoding().what_is_missing()),
            ),
            _ => self.fail(verdict, detail),
        })
    }

    fn on_broken(&mut self, broken: Broken) -> Result<(), Fault> {
        match broken {
            Broken::TooLong => Err(self.fail(
                Verdict::Protocol,
                format!("it sent a message of over {MAX_MESSAGE_BYTES} bytes, or a length that isn't little-endian"),
            )),
            Broken::NotReading => {
                Err(self.fail(Verdict::Protocol, "it answers without reading the states"))
            }
            Broken::Closed => {
                self.has_hung_up = true;
                Ok(())
            }
        }
    }

    fn verdict_for_leaving(&self) -> Verdict {
        if self.is_ready { Verdict::Crashed } else { Verdict::NoStart }
    }

    fn check_it_lives(&mut self) -> Result<(), Fault> {
        let status = match self.process.as_mut().map(Process::exit_status) {
            None => return Err(self.fail(self.verdict_for_leaving(), "it hung up")),
            Some(None) => return Ok(()),
            Some(Some(status)) => status,
        };
        let sandbox = self.program.as_ref().and_then(Program::sandbox);
        let status = sandbox.map_or(status, |sandbox| sandbox.inner_status(status));
        let cause = self.expected.as_ref().map(|(door, ..)| format!(": {}", door.what_happened()));
        let cause = cause.or(status.code().is_none().then(|| SIGNAL_ADVICE.into()));
        let last_words = self.end();
        let ended = self.fail(
            self.verdict_for_leaving(),
            format!("it ended ({status}){}", cause.unwrap_or_default()),
        );
        // Rust can't catch a failed allocation: it prints this, and aborts.
        let is_out_of_memory = status.code() == Some(OUT_OF_MEMORY)
            || last_words.lines().any(|line| line.starts_with("memory allocation of"));
        let (verdict, detail) = match status.code() {
            Some(INVALID_SOURCE) if !self.is_ready => (Verdict::CompileError, "it doesn't compile"),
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

    pub fn is_muted(&self) -> bool {
        self.program.as_ref().is_some_and(|program| program.is_muted)
    }

    pub fn fail(&mut self, verdict: Verdict, detail: impl Into<String>) -> Fault {
        let log = self.end();
        if self.log.awaits_sandbox {
            return hosts_fault(&io::Error::other(format!("its sandbox failed: {}", log.trim())));
        }
        let log = if self.is_muted() { String::new() } else { log };
        Fault { log, ..Fault::new(verdict, printable(&detail.into())) }
    }
}

fn hosts_fault(error: &io::Error) -> Fault {
    Fault {
        is_hosts: true,
        ..Fault::new(
            Verdict::NoStart,
            format!("this computer can't start another strategy: {error}"),
        )
    }
}
