//! Sends and receives the collision probe's messages over TCP, with limits on their size and time.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use super::message::{Message, key};

/// After a refusal, input is read until the peer is silent for this long.
const DRAIN_SILENCE: Duration = Duration::from_millis(200);
/// The longest that input is read after a refusal.
const DRAIN_LIMIT: Duration = Duration::from_secs(1);

/// One end of a connection. Sent messages are buffered until the next flush or receive.
pub(super) struct MessageStream {
    reader: BufReader<TcpStream>,
    line: Vec<u8>,
    unsent: Vec<u8>,
    max_bytes: usize,
    /// The time within which a message must arrive whole.
    pub timeout: Duration,
}

impl MessageStream {
    /// Wraps a stream. A received message may have `max_bytes`, and must arrive within `timeout`.
    pub fn new(stream: TcpStream, max_bytes: usize, timeout: Duration) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(timeout))?;
        Ok(Self {
            reader: BufReader::new(stream),
            line: Vec::new(),
            unsent: Vec::new(),
            max_bytes,
            timeout,
        })
    }

    pub fn send(&mut self, message: &Message) {
        let _ = serde_json::to_writer(&mut self.unsent, message);
        self.unsent.push(b'\n');
    }

    pub fn flush(&mut self) -> io::Result<()> {
        let written = self.reader.get_mut().write_all(&self.unsent);
        self.unsent.clear();
        written
    }

    /// Flushes, and waits for the next message. One that is malformed or too long is an
    /// `InvalidData` error.
    pub fn receive(&mut self) -> io::Result<Message> {
        self.flush()?;
        self.line.clear();
        let deadline = Instant::now() + self.timeout;
        while self.line.last() != Some(&b'\n') || self.line.trim_ascii().is_empty() {
            if self.reader.buffer().is_empty() {
                let time_left = deadline
                    .checked_duration_since(Instant::now())
                    .filter(|time_left| !time_left.is_zero());
                self.reader
                    .get_ref()
                    .set_read_timeout(Some(time_left.ok_or(ErrorKind::TimedOut)?))?;
            }
            let bytes = match self.reader.fill_buf() {
                Ok([]) => return Err(ErrorKind::UnexpectedEof.into()),
                Ok(bytes) => bytes,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    return Err(ErrorKind::TimedOut.into());
                }
                Err(error) => return Err(error),
            };
            let count =
                bytes.iter().position(|byte| *byte == b'\n').map_or(bytes.len(), |end| end + 1);
            self.line.extend_from_slice(&bytes[..count]);
            self.reader.consume(count);
            if self.line.len() > self.max_bytes {
                let cause = format!("a message is over the limit of {} bytes", self.max_bytes);
                return Err(io::Error::new(ErrorKind::InvalidData, cause));
            }
        }
        let malformed = |cause: String| {
            io::Error::new(ErrorKind::InvalidData, format!("a message is malformed: {cause}"))
        };
        if !self.line.trim_ascii().starts_with(b"{") {
            return Err(malformed("it is no JSON object".into()));
        }
        serde_json::from_slice(&self.line).map_err(|error| malformed(error.to_string()))
    }

    /// Tells the peer why the connection ends, and closes it. The peer's remaining input is read
    /// first, since closing with unread data would reset the connection and lose the refusal.
    pub fn refuse(mut self, cause: String) {
        self.send(&Message { error: Some(cause), ..Message::new(key::REFUSAL) });
        let _ = self.flush();
        let _ = self.reader.get_ref().shutdown(std::net::Shutdown::Write);
        let _ = self.reader.get_ref().set_read_timeout(Some(DRAIN_SILENCE));
        let began = Instant::now();
        while let Ok(count @ 1..) = self.reader.fill_buf().map(<[u8]>::len)
            && began.elapsed() < DRAIN_LIMIT
        {
            self.reader.consume(count);
        }
    }
}
