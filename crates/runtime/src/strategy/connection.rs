//! Splits the bytes on a strategy's socket into messages. No call blocks unless given a timeout,
//! and every size is bounded.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde::Deserialize;

pub(super) const MAX_MESSAGE_BYTES: usize = 1 << 20;
/// The receive buffer's first size. It doubles whenever it is full.
const INITIAL_BUFFER_BYTES: usize = 4096;
/// A binary frame begins with its payload's length and the message's kind, in four bytes each.
pub(super) const FRAME_HEADER_BYTES: usize = 8;

/// How messages are framed: as lines of JSON, or as binary frames that begin with their length.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Encoding {
    #[default]
    Json,
    Binary,
}

impl Encoding {
    /// Says what is wrong with a message that began and never ended.
    pub fn describe_incomplete_message(self) -> &'static str {
        match self {
            Self::Json => "lacks its newline",
            Self::Binary => "is shorter than its length says, which must count the payload alone",
        }
    }
}

/// Why a stream can't be used any more.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum StreamError {
    /// The other end has closed the socket.
    Closed,
    /// A message is longer than [`MAX_MESSAGE_BYTES`].
    TooLong,
    /// The socket's buffers are full, because the other end answers without reading.
    NotReading,
}

/// A non-blocking socket that sends and receives whole messages.
pub(super) struct MessageStream {
    pub stream: TcpStream,
    pub encoding: Encoding,
    /// The end of the last message, which didn't fit into the system's buffers.
    unsent: Vec<u8>,
    /// How many bytes of `unsent` have been sent since.
    unsent_offset: usize,
    received: Vec<u8>,
    /// How many bytes of `received` hold data.
    filled: usize,
    /// How many of those bytes have been returned as messages.
    consumed: usize,
}

impl MessageStream {
    pub fn new(stream: TcpStream) -> io::Result<Self> {
        // This turns off Nagle's algorithm. A sandboxed strategy's stream is really a Unix socket,
        // on which the call fails harmlessly.
        let _ = stream.set_nodelay(true);
        stream.set_nonblocking(true)?;
        Ok(Self {
            stream,
            encoding: Encoding::Json,
            unsent: Vec::new(),
            unsent_offset: 0,
            received: vec![0; INITIAL_BUFFER_BYTES],
            filled: 0,
            consumed: 0,
        })
    }

    /// Sends as much as fits, and keeps the rest for [`Self::send_more`].
    pub fn send(&mut self, bytes: &[u8]) -> Result<(), StreamError> {
        if self.is_sending() {
            return Err(StreamError::NotReading);
        }
        let sent = write_some(&self.stream, bytes)?;
        bytes[sent..].clone_into(&mut self.unsent);
        self.unsent_offset = 0;
        Ok(())
    }

    pub fn is_sending(&self) -> bool {
        self.unsent_offset < self.unsent.len()
    }

    /// Sends more of the last message, waiting up to `timeout`.
    pub fn send_more(&mut self, timeout: Duration) -> Result<(), StreamError> {
        let waits = !timeout.is_zero() && self.stream.set_write_timeout(Some(timeout)).is_ok();
        self.stream.set_nonblocking(!waits).map_err(|_| StreamError::Closed)?;
        let sent = write_some(&self.stream, &self.unsent[self.unsent_offset..]);
        self.stream.set_nonblocking(true).map_err(|_| StreamError::Closed)?;
        sent.map(|sent| self.unsent_offset += sent)
    }

    /// Reads what has arrived into the buffer.
    pub fn fill(&mut self) -> Result<(), StreamError> {
        self.received.copy_within(self.consumed..self.filled, 0);
        self.filled -= self.consumed;
        self.consumed = 0;
        if self.filled == self.received.len() {
            self.received.resize(2 * self.filled, 0);
        }
        match self.stream.read(&mut self.received[self.filled..]) {
            Ok(0) => return Err(StreamError::Closed),
            Ok(length) => self.filled += length,
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            Err(_) => return Err(StreamError::Closed),
        }
        Ok(())
    }

    /// Whether part of a message has arrived, and not its end.
    pub fn has_partial_message(&self) -> bool {
        self.filled > self.consumed
    }

    /// Copies the next line, or the next frame with its header, into `message`. Returns false if
    /// none has arrived whole.
    pub fn next_message(&mut self, message: &mut Vec<u8>) -> Result<bool, StreamError> {
        let bytes = &self.received[self.consumed..self.filled];
        let length = match self.encoding {
            // With no newline yet, the length is one more than has arrived.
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
            return Err(StreamError::TooLong);
        }
        let Some(whole) = bytes.get(..length) else { return Ok(false) };
        whole.clone_into(message);
        self.consumed += length;
        Ok(true)
    }
}

fn write_some(mut stream: &TcpStream, bytes: &[u8]) -> Result<usize, StreamError> {
    stream.write(bytes).or_else(|error| match error.kind() {
        ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted => Ok(0),
        _ => Err(StreamError::Closed),
    })
}
