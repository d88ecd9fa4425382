//! A strategy's process on Unix, under a warden.

use std::io::{self, ErrorKind, PipeReader, Read};
use std::net::{Shutdown, TcpStream};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use super::{Sample, capture_output, warden};

/// It ends, with all its descendants, when this is dropped or when our own process dies.
pub(in crate::strategy) struct Process {
    warden: Child,
    /// The warden writes the strategy's exit status here, and ends it when this closes.
    line: UnixStream,
    output: Option<PipeReader>,
    status: Option<ExitStatus>,
}

impl Process {
    pub fn launch(mut command: Command, shares_terminal: bool) -> io::Result<Self> {
        let output = capture_output(&mut command, shares_terminal)?;
        if let Some(output) = &output {
            fcntl(output, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        }
        let (line, wardens_end) = UnixStream::pair()?;
        line.set_nonblocking(true)?;
        warden::guard(&mut command, wardens_end.as_raw_fd(), shares_terminal);
        Ok(Self { warden: command.spawn()?, line, output, status: None })
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        let mut raw = [0; 4];
        self.status = self.status.or_else(|| match self.line.read(&mut raw) {
            Ok(4) => Some(ExitStatus::from_raw(i32::from_ne_bytes(raw))),
            Ok(_) => self.warden.wait().ok(),
            Err(_) => None,
        });
        self.status
    }

    pub fn sample(&self) -> Option<Sample> {
        #[cfg(target_os = "linux")]
        return super::usage::below(self.warden.id());
        #[cfg(not(target_os = "linux"))]
        None
    }

    /// Ends it, and gives the rest of its output to `log`.
    pub fn end(mut self, log: &mut dyn FnMut(&[u8])) {
        self.stop();
        self.read_output(log);
    }

    fn stop(&mut self) {
        let _ = self.line.shutdown(Shutdown::Write);
        let _ = self.warden.wait();
    }

    /// Reads no more than a pipe holds, so that a flood can't keep the caller here.
    fn read_output(&mut self, log: &mut dyn FnMut(&[u8])) {
        let mut block = [0; 4096];
        for _ in 0..17 {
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

/// Waits until the socket can be read, and says whether it can. Output that comes meanwhile goes to
/// `log`, and may end the wait early.
pub(in crate::strategy) fn wait(
    socket: Option<&TcpStream>,
    process: Option<&mut Process>,
    timeout: Duration,
    log: &mut dyn FnMut(&[u8]),
) -> bool {
    let (socket, output) = (
        socket.map(AsFd::as_fd),
        process.as_ref().and_then(|process| process.output.as_ref()).map(AsFd::as_fd),
    );
    // The socket is looked at first, so all that was printed before a reply is read along with it.
    // Each is listed once, since macOS reports a descriptor only in its last entry.
    let entry = |file| PollFd::new(file, PollFlags::POLLIN);
    let watched: &mut [PollFd<'_>] = match (socket, output) {
        (Some(socket), Some(output)) => &mut [entry(socket), entry(output)],
        (Some(only), None) | (None, Some(only)) => &mut [entry(only)],
        (None, None) => {
            std::thread::sleep(timeout);
            return false;
        }
    };
    let _ = poll(
        watched,
        PollTimeout::try_from(timeout + Duration::from_micros(999)).unwrap_or(PollTimeout::MAX),
    );
    let is_ready = |entry: Option<&PollFd<'_>>| entry.and_then(PollFd::any).unwrap_or(false);
    let is_readable = socket.is_some() && is_ready(watched.first());
    let has_output = output.is_some() && is_ready(watched.last());
    if let Some(process) = process.filter(|_| has_output) {
        process.read_output(log);
    }
    is_readable
}
