//! Runs a real-time match on the virtual rig as a child process, and connects spectators to it. The
//! `soak` and `spectators` benchmarks share this.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::Value;

/// A running `botfield arena --virtual`.
pub struct ArenaProcess {
    /// The process, whose standard output is kept for [`Self::finish`].
    pub child: Child,
    /// The host and port of its web pages.
    pub address: String,
    /// The lines of its standard error.
    pub stderr_lines: Receiver<String>,
}

impl ArenaProcess {
    /// Starts a match and returns once its pages are served. Shots do no damage, so the match lasts
    /// the full `seconds`.
    pub fn start(folder: &Path, arguments: &str, seconds: u64) -> Self {
        let rules = format!("gun: {{ damage: 0 }}\nzone: {{ drain: 0 }}\nduration: {seconds}");
        std::fs::write(folder.join("rules.yaml"), rules).unwrap();
        let arguments =
            format!("arena {arguments} --virtual --config rules.yaml --listen 127.0.0.1:0 --json");
        let mut child = Command::new(env!("CARGO_BIN_EXE_botfield"))
            .args(arguments.split(' '))
            .current_dir(folder)
            .env("BOTFIELD_CACHE", folder)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        let (sender, stderr_lines) = channel();
        std::thread::spawn(move || {
            stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let address = |line: String| {
            Some(line.strip_prefix("Watch at http://")?.trim_end_matches('/').to_owned())
        };
        Self { child, address: stderr_lines.iter().find_map(address).unwrap(), stderr_lines }
    }

    /// Opens a non-blocking WebSocket to the live view, as a spectator's browser does.
    pub fn connect_spectator(&self) -> TcpStream {
        let address = &self.address;
        let mut socket = TcpStream::connect(address).unwrap();
        let upgrade = "Connection: upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
        write!(socket, "GET /live HTTP/1.1\r\nHost: {address}\r\n{upgrade}\r\n\r\n").unwrap();
        socket.set_nonblocking(true).unwrap();
        socket
    }

    /// Reads a number from `/proc/PID/status`, or returns `None` if the process has ended.
    pub fn proc_status(&self, key: &str) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        status.split_once(key)?.1.split_whitespace().next()?.parse().ok()
    }

    /// Waits for the match to end, and returns the `rig` statistics from its report.
    pub fn finish(self) -> Value {
        let printed = self.child.wait_with_output().unwrap().stdout;
        serde_json::from_slice::<Value>(&printed).unwrap()["rig"].take()
    }
}
