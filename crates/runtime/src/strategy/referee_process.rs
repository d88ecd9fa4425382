//! The process that runs a game's referee. It is launched, limited and confined as a Python
//! strategy is, and answers each line of JSON with one. This module knows nothing of the rules.

use std::time::Duration;

use botfield_core::{Error, Fault, Limits, RefereeFile, Result, Verdict};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Program;
use super::client_session::ClientSession;
use super::log::printable;

/// How long one wait for an answer lasts. The limits, and not this, end a referee that hangs.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// How an answer that reports an exception begins.
const ERROR_PREFIX: &[u8] = br#"{"error":"#;

/// An exception in the referee.
#[derive(Deserialize)]
struct Exception {
    error: String,
    /// The number of the referee's own line that was running, if one was.
    line: Option<usize>,
    hints: Vec<String>,
}

/// A running referee. Dropping it ends the process.
pub struct RefereeProcess {
    session: ClientSession,
    file_name: String,
    fingerprint: String,
}

impl RefereeProcess {
    /// Starts the referee, and returns it with its description of the game.
    pub fn start<T: DeserializeOwned>(referee: &RefereeFile) -> Result<(Self, T)> {
        let program = Program::for_referee(referee)?;
        let mut this = Self {
            file_name: printable(&program.name),
            fingerprint: program.fingerprint.clone(),
            session: ClientSession::new("referee", "referee", Some(program), None),
        };
        let limits = Limits::default();
        let start = serde_json::json!({ "type": "referee", "limits": limits });
        let started = this.session.start(limits, &|_| format!("{start}\n").into_bytes());
        started.map_err(|fault| this.explain(fault))?;
        let description = this.answer()?;
        Ok((this, description))
    }

    /// Sends the request that begins a match, and waits for the answer. This may take as long as
    /// starting, since the referee's file is run again.
    pub fn begin_match<T: DeserializeOwned>(&mut self, request: &impl Serialize) -> Result<T> {
        self.session.start_again();
        self.send(request)?;
        self.answer()
    }

    /// Sends a tick's request. [`poll`](Self::poll) gives the answer.
    pub fn begin_tick(&mut self, request: &impl Serialize) -> Result<()> {
        self.session.begin_move();
        self.send(request)
    }

    /// Waits up to `timeout` for the answer to the last request.
    pub fn poll<T: DeserializeOwned>(&mut self, timeout: Duration) -> Result<Option<T>> {
        let has_answered = self.session.receive(timeout).map_err(|fault| self.explain(fault))?;
        self.session.is_ready |= has_answered;
        has_answered.then(|| self.decode()).transpose()
    }

    /// Returns the whole lines that the referee has printed since the last call.
    pub fn take_log(&mut self) -> String {
        self.session.log.take()
    }

    /// Returns a text that changes whenever the referee's source does.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    fn send(&mut self, request: &impl Serialize) -> Result<()> {
        self.session.message.clear();
        serde_json::to_writer(&mut self.session.message, request)
            .map_err(|error| Error::failure(error.to_string()))?;
        self.session.message.push(b'\n');
        self.session.send().map_err(|fault| self.explain(fault))
    }

    fn answer<T: DeserializeOwned>(&mut self) -> Result<T> {
        loop {
            if let Some(answer) = self.poll(POLL_INTERVAL)? {
                return Ok(answer);
            }
        }
    }

    fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        let message = &self.session.message;
        let unreadable = |error: serde_json::Error| {
            let cause = format!("its answer can't be read: {}", printable(&error.to_string()));
            Error::input(cause).with_subject(&self.file_name).in_referee()
        };
        if !message.starts_with(ERROR_PREFIX) {
            return serde_json::from_slice(message).map_err(unreadable);
        }
        let Exception { error, line, hints } =
            serde_json::from_slice(message).map_err(unreadable)?;
        let name = &self.file_name;
        let place = line.map_or(name.clone(), |line| format!("{name}:{line}"));
        let error = Error::input(printable(&error)).with_subject(place).in_referee();
        Err(hints.iter().map(|hint| printable(hint)).fold(error, Error::hint))
    }

    /// Describes a referee that has crashed, or passed a limit.
    fn explain(&self, Fault { verdict, detail, log, is_host_error, .. }: Fault) -> Error {
        if is_host_error {
            return Error::failure(detail);
        }
        let error = Error::input(detail).with_subject(&self.file_name).in_referee();
        let error = log.lines().fold(error, Error::hint);
        match verdict {
            Verdict::Timeout => error.hint("do less in `tick`, and never sleep or wait in it"),
            Verdict::Memory => error.hint("look for something that grows with every tick"),
            _ => error,
        }
    }
}
