//! What clients and the server say to each other: a JSON object on each line.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::plan::Brief;
use crate::world::Vec2;

pub(super) const RAYS: usize = 17;

/// The values of `PKEY`.
pub(super) mod key {
    pub const ASK_ID: i64 = 1;
    pub const ASK_TARGET: i64 = 2;
    pub const ASK_MAP: i64 = 3;
    pub const BEGIN: i64 = 4;
    pub const PLACE: i64 = 5;
    pub const END: i64 = 6;
    pub const RESET: i64 = 7;
    pub const SUSPICION: i64 = 8;
    pub const ASK_COURSE: i64 = 9;
    pub const REFUSAL: i64 = 100;
    pub const ID: i64 = 101;
    pub const TARGET: i64 = 102;
    pub const MAP: i64 = 104;
    pub const COURSE: i64 = 109;
}

macro_rules! message {
    ($($field:ident: $kind:ty = $name:literal,)*) => {
        /// Any message. Its key says which fields it needs.
        #[derive(Debug, Default, Serialize, Deserialize)]
        pub(super) struct Message {
            #[serde(rename = "PKEY")]
            pub key: i64,
            $(#[serde(rename = $name, skip_serializing_if = "Option::is_none")] pub $field: Option<$kind>,)*
        }
    };
}

message! {
    agent: i64 = "AgentID",
    map: String = "MapName",
    target: i64 = "TarID",
    position: [f64; 3] = "Pos",
    direction: [f64; 3] = "Dir",
    hit: bool = "Hit",
    drop: bool = "Drop",
    rays: Vec<Ray> = "LackCol",
    course: Box<Brief> = "Map",
    error: String = "Error",
}

impl Message {
    pub fn new(key: i64) -> Self {
        Self { key, ..Self::default() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Ray {
    #[serde(
        rename = "IsDetect",
        serialize_with = "as_number",
        deserialize_with = "number_or_bool"
    )]
    pub detects: bool,
    #[serde(rename = "Location")]
    pub location: Location,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) struct Location {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl From<Vec2> for Location {
    /// To a tenth of a millimetre, which keeps files small.
    fn from(place: Vec2) -> Self {
        let [x, y] = ((place * 1e4).round() / 1e4).to_array();
        Self { x, y, z: 0.0 }
    }
}

fn as_number<S: Serializer>(flag: &bool, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64((*flag).into())
}

fn number_or_bool<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::Bool(flag) => Ok(flag),
        value if value == 0.0 || value == 1.0 => Ok(value == 1.0),
        _ => Err(serde::de::Error::custom("IsDetect is neither 0, 1 nor a bool")),
    }
}

/// One end of a connection. What it sends waits until it is flushed, or until it receives.
pub(super) struct Wire {
    reader: BufReader<TcpStream>,
    line: Vec<u8>,
    unsent: Vec<u8>,
    most_bytes: usize,
    pub patience: Duration,
}

impl Wire {
    /// A message may have `most_bytes`, and must come whole within `patience`.
    pub fn new(stream: TcpStream, most_bytes: usize, patience: Duration) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(patience))?;
        Ok(Self {
            reader: BufReader::new(stream),
            line: Vec::new(),
            unsent: Vec::new(),
            most_bytes,
            patience,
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

    /// A message that is malformed or too long is `InvalidData`.
    pub fn receive(&mut self) -> io::Result<Message> {
        self.flush()?;
        self.line.clear();
        let deadline = Instant::now() + self.patience;
        while self.line.last() != Some(&b'\n') || self.line.trim_ascii().is_empty() {
            if self.reader.buffer().is_empty() {
                let left =
                    deadline.checked_duration_since(Instant::now()).filter(|left| !left.is_zero());
                self.reader.get_ref().set_read_timeout(Some(left.ok_or(ErrorKind::TimedOut)?))?;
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
            if self.line.len() > self.most_bytes {
                let cause = format!("a message is over the limit of {} bytes", self.most_bytes);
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

    /// Says why the connection ends. What the other end still sends is read, since leaving it would discard the answer.
    pub fn refuse(mut self, cause: String) {
        self.send(&Message { error: Some(cause), ..Message::new(key::REFUSAL) });
        let _ = self.flush();
        let _ = self.reader.get_ref().shutdown(std::net::Shutdown::Write);
        let _ = self.reader.get_ref().set_read_timeout(Some(Duration::from_millis(200)));
        let began = Instant::now();
        while let Ok(count @ 1..) = self.reader.fill_buf().map(<[u8]>::len)
            && began.elapsed() < Duration::from_secs(1)
        {
            self.reader.consume(count);
        }
    }
}
