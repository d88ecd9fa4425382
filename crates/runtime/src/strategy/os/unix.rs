//! A child process on Unix, such as a strategy or a compiler. It runs under a supervisor process,
//! which kills it and its descendants if botfield dies.

use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use super::{ResourceSample, capture_output, supervisor};

const READ_BLOCK_BYTES: usize = 4096;
/// The capacity of a pipe on Linux.
const PIPE_BYTES: usize = 64 << 10;
/// `poll` counts whole milliseconds. Adding this to a timeout makes it round up instead of down.
const POLL_ROUNDING: Duration = Duration::from_micros(999);

/// A child process. It is killed with its descendants when this is dropped, or when botfield dies.
pub(in crate::strategy) struct Process {
    supervisor: Child,
    /// The supervisor writes the child's wait status here, and kills the child when this closes.
    control_socket: UnixStream,
    output: Option<PipeReader>,
    status: Option<ExitStatus>,
}

impl Process {
    pub fn launch(mut command: Command, shares_terminal: bool) -> io::Result<Self> {
        let output = capture_output(&mut command, shares_terminal)?;
        if let Some(output) = &output {
            fcntl(output, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        }
        let (control_socket, supervisor_end) = UnixStream::pair()?;
        control_socket.set_nonblocking(true)?;
        supervisor::supervise(&mut command, supervisor_end.as_raw_fd(), shares_terminal);
        Ok(Self { supervisor: command.spawn()?, control_socket, output, status: None })
    }

    /// Returns the exit status, or `None` while the process runs. This doesn't wait for it.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        let mut status_bytes = [0; 4];
        self.status = self.status.or_else(|| match self.control_socket.read(&mut status_bytes) {
            Ok(4) => Some(ExitStatus::from_raw(i32::from_ne_bytes(status_bytes))),
            // The supervisor has ended without reporting a status, so its own is used.
            Ok(_) => self.supervisor.wait().ok(),
            Err(_) => None,
        });
        self.status
    }

    /// Returns the CPU time and memory used so far. Only Linux reports them.
    pub fn sample(&self) -> Option<ResourceSample> {
        #[cfg(target_os = "linux")]
        return super::usage::of_descendants(self.supervisor.id());
        #[cfg(not(target_os = "linux"))]
        None
    }

    /// Sends SIGURG, which an SDK answers with its running line, and other programs ignore. Returns
    /// whether it was sent.
    pub fn ask_for_line(&mut self) -> bool {
        self.control_socket.write_all(&[0]).is_ok()
    }

    /// Kills the process, and gives the rest of its output to `log`.
    pub fn end(mut self, log: &mut dyn FnMut(&[u8])) {
        self.stop();
        self.read_output(log);
    }

    fn stop(&mut self) {
        let _ = self.control_socket.shutdown(Shutdown::Write);
        let _ = self.supervisor.wait();
    }

    /// Reads little more than a pipe's 64 KiB, so that endless output can't keep the caller here.
    fn read_output(&mut self, log: &mut dyn FnMut(&[u8])) {
        let mut block = [0; READ_BLOCK_BYTES];
        for _ in 0..=PIPE_BYTES / READ_BLOCK_BYTES {
            match self.output.as_mut().map(|output| output.read(&mut block)) {
                Some(Ok(length @ 1..)) => log(&block[..length]),
                Some(Err(error)) if error.kind() == ErrorKind::WouldBlock => return,
                _ => self.output = None,
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Waits up to `timeout` for the socket to become readable, and returns whether it did. Output that
/// arrives meanwhile goes to `log`, and may end the wait early.
pub(in crate::strategy) fn wait(
    socket: Option<&TcpStream>,
    process: Option<&mut Process>,
    timeout: Duration,
    log: &mut dyn FnMut(&[u8]),
) -> bool {
    let socket = socket.map(AsFd::as_fd);
    let output = process.as_ref().and_then(|process| process.output.as_ref()).map(AsFd::as_fd);
    // `poll` checks the socket before the pipe. So if a strategy's reply has arrived, what it
    // printed before replying is found too. No descriptor is listed twice, since macOS would report
    // it only in its last entry.
    let entry = |file| PollFd::new(file, PollFlags::POLLIN);
    let watched: &mut [PollFd<'_>] = match (socket, output) {
        (Some(socket), Some(output)) => &mut [entry(socket), entry(output)],
        (Some(only), None) | (None, Some(only)) => &mut [entry(only)],
        (None, None) => {
            std::thread::sleep(timeout);
            return false;
        }
    };
    let _ =
        poll(watched, PollTimeout::try_from(timeout + POLL_ROUNDING).unwrap_or(PollTimeout::MAX));
    let is_ready = |entry: Option<&PollFd<'_>>| entry.and_then(PollFd::any).unwrap_or(false);
    let is_readable = socket.is_some() && is_ready(watched.first());
    let has_output = output.is_some() && is_ready(watched.last());
    if let Some(process) = process.filter(|_| has_output) {
        process.read_output(log);
    }
    is_readable
}
