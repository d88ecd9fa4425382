//! Messages over a socket. No call waits unless told to, and every size is bounded.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde::Deserialize;

pub(super) const MAX_MESSAGE_BYTES: usize = 1 << 20;
/// A binary frame begins with its payload's length and its kind.
pub(super) const FRAME_HEADER_BYTES: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Encoding {
    #[default]
    Json,
    Binary,
}

impl Encoding {
    /// What is wrong with a message that began and never ended.
    pub fn what_is_missing(self) -> &'static str {
        match self {
            Self::Json => "lacks its newline",
            Self::Binary => "is shorter than its length says, which must count the payload alone",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Broken {
    Closed,
    TooLong,
    /// Its buffers are full: the other side answers without reading.
    NotReading,
}

pub(super) struct Connection {
    pub stream: TcpStream,
    pub encoding: Encoding,
    /// The end of a message that was longer than the system's buffers, and how much of that has gone since.
    unsent: (Vec<u8>, usize),
    received: Vec<u8>,
    /// How much of `received` holds data, and how much of that was given out as a message.
    filled: usize,
    consumed: usize,
}

impl Connection {
    pub fn new(stream: TcpStream) -> io::Result<Self> {
        // A confined strategy's socket has no such option, and no delay.
        let _ = stream.set_nodelay(true);
        stream.set_nonblocking(true)?;
        Ok(Self {
            stream,
            encoding: Encoding::Json,
            unsent: Default::default(),
            received: vec![0; 4096],
            filled: 0,
            consumed: 0,
        })
    }

    pub fn send(&mut self, bytes: &[u8]) -> Result<(), Broken> {
        if self.is_sending() {
            return Err(Broken::NotReading);
        }
        let sent = write_some(&self.stream, bytes)?;
        bytes[sent..].clone_into(&mut self.unsent.0);
        self.unsent.1 = 0;
        Ok(())
    }

    pub fn is_sending(&self) -> bool {
        self.unsent.1 < self.unsent.0.len()
    }

    /// Sends more of the last message, for up to `patience`.
    pub fn send_more(&mut self, patience: Duration) -> Result<(), Broken> {
        let waits = !patience.is_zero() && self.stream.set_write_timeout(Some(patience)).is_ok();
        self.stream.set_nonblocking(!waits).map_err(|_| Broken::Closed)?;
        let sent = write_some(&self.stream, &self.unsent.0[self.unsent.1..]);
        self.stream.set_nonblocking(true).map_err(|_| Broken::Closed)?;
        sent.map(|sent| self.unsent.1 += sent)
    }

    /// Reads what has arrived.
    pub fn fill(&mut self) -> Result<(), Broken> {
        self.received.copy_within(self.consumed..self.filled, 0);
        (self.filled, self.consumed) = (self.filled - self.consumed, 0);
        if self.filled == self.received.len() {
            self.received.resize(2 * self.filled, 0);
        }
        match self.stream.read(&mut self.received[self.filled..]) {
            Ok(0) => return Err(Broken::Closed),
            Ok(length) => self.filled += length,
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            Err(_) => return Err(Broken::Closed),
        }
        Ok(())
    }

    /// Whether part of a message has arrived, and not its end.
    pub fn has_partial_message(&self) -> bool {
        self.filled > self.consumed
    }

    /// Overwrites `message` with the next line, or frame with its header, if one has arrived whole.
    pub fn next_message(&mut self, message: &mut Vec<u8>) -> Result<bool, Broken> {
        let bytes = &self.received[self.consumed..self.filled];
        let length = match self.encoding {
            Encoding::Json => {
                bytes.iter().position(|byte| *byte == b'\n').unwrap_or(bytes.len()) + 1
            }
            Encoding::Binary => {
                let payload =
                    bytes.first_chunk().map_or(0, |length| u32::from_le_bytes(*length) as usize);
                payload.saturating_add(FRAME_HEADER_BYTES)
            }
        };
        if length > MAX_MESSAGE_BYTES {
            return Err(Broken::TooLong);
        }
        let Some(whole) = bytes.get(..length) else { return Ok(false) };
        whole.clone_into(message);
        self.consumed += length;
        Ok(true)
    }
}

fn write_some(mut stream: &TcpStream, bytes: &[u8]) -> Result<usize, Broken> {
    stream.write(bytes).or_else(|error| match error.kind() {
        ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted => Ok(0),
        _ => Err(Broken::Closed),
    })
}
