//! A match on the paced rig, and its spectators.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::Value;

pub struct Arena {
    pub child: Child,
    pub address: String,
    /// Of its standard error.
    pub lines: Receiver<String>,
}

impl Arena {
    /// Returns once its pages are served. No shot does damage, so a match lasts its `seconds`.
    pub fn start(folder: &Path, arguments: &str, seconds: u64) -> Self {
        let rules = format!("gun: {{ damage: 0 }}\nduration: {seconds}");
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
        let (stderr, (sender, lines)) = (BufReader::new(child.stderr.take().unwrap()), channel());
        std::thread::spawn(move || {
            stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let address = |line: String| {
            Some(line.strip_prefix("Watch at http://")?.trim_end_matches('/').to_owned())
        };
        Self { child, address: lines.iter().find_map(address).unwrap(), lines }
    }

    /// A spectator who asks for the camera.
    pub fn watch(&self) -> TcpStream {
        let address = &self.address;
        let mut socket = TcpStream::connect(address).unwrap();
        let upgrade = "Connection: upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
        write!(socket, "GET /live HTTP/1.1\r\nHost: {address}\r\n{upgrade}\r\n\r\n").unwrap();
        socket.set_nonblocking(true).unwrap();
        socket
    }

    /// A figure of `/proc/PID/status`, unless it has ended.
    pub fn status(&self, key: &str) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        status.split_once(key)?.1.split_whitespace().next()?.parse().ok()
    }

    /// Waits for the end, and returns how the rig did.
    pub fn performance(self) -> Value {
        let printed = self.child.wait_with_output().unwrap().stdout;
        serde_json::from_slice::<Value>(&printed).unwrap()["rig"].take()
    }
}
