//! Enforces a session's resource limits, and decides the verdict and the message of a failure.

use std::io;
use std::time::{Duration, Instant};

use botfield_core::{Fault, Verdict};

use super::launch::PendingConnection;
use super::{ClientSession, SAMPLE_INTERVAL};
use crate::strategy::Program;
use crate::strategy::connection::{MAX_MESSAGE_BYTES, MessageStream, StreamError};
use crate::strategy::log::printable;
use crate::strategy::os::{self, Process};
use crate::strategy::overrun::{self, PendingFault};

/// The exit status by which an SDK reports that the source is invalid.
const EXIT_INVALID_SOURCE: i32 = 65;
/// The exit status by which an SDK reports that memory ran out.
const EXIT_OUT_OF_MEMORY: i32 = 66;
/// What is added to the message about a process that a signal has killed.
const SIGNAL_ADVICE: &str =
    ", as after an index out of range or a bad pointer: --debug lets a debugger find the line";

impl ClientSession {
    /// Asks an SDK for its line if the running move has passed a limit. Returns false if none can be
    /// asked, and the limits are still to be checked.
    pub(super) fn ask_for_line_if_over(&mut self, now: Instant) -> bool {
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
    pub(super) fn await_line(&mut self, timeout: Duration) -> Result<(), Fault> {
        let timeout = timeout.min(SAMPLE_INTERVAL);
        os::wait(None, self.process.as_mut(), timeout, &mut |bytes| self.log.add(bytes));
        let is_due =
            |it: &mut PendingFault| self.process.as_mut().is_none_or(|process| it.is_due(process));
        let Some(PendingFault { fault, .. }) = self.pending_fault.take_if(is_due) else {
            return Ok(());
        };
        Err(self.fail(fault.verdict, fault.detail))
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

    pub(super) fn on_stream_error(&mut self, error: StreamError) -> Result<(), Fault> {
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
    pub(super) fn check_alive(&mut self) -> Result<(), Fault> {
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
pub(super) fn host_fault(error: &io::Error) -> Fault {
    Fault {
        is_host_error: true,
        ..Fault::new(
            Verdict::NoStart,
            format!("this computer can't start another strategy: {error}"),
        )
    }
}
