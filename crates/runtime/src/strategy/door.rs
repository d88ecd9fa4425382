//! Where strategies connect. Whoever does must first give a seat's token.

use std::io::ErrorKind::{ConnectionAborted, ConnectionReset, Interrupted, WouldBlock};
use std::io::{self, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};

use serde::Deserialize;

use super::connection::{Connection, Encoding};
use super::log::printable;

/// Beyond this many callers that haven't spoken, the oldest is dropped.
const MAX_CALLERS: usize = 16;
const MAX_NAME_BYTES: usize = 30;

/// 128 random bits, in hexadecimal.
pub fn new_token() -> io::Result<String> {
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(secret)))
}

pub struct StrategyListener {
    /// None if its one caller is already connected.
    listener: Option<TcpListener>,
    callers: Vec<Connection>,
    /// Why the last caller wasn't let in.
    refusal: Option<&'static str>,
    failure: Option<io::Error>,
}

/// A strategy that has given a token.
pub struct RemoteClient {
    pub(super) connection: Connection,
    pub(super) name: Option<String>,
    /// The one that it is written for, if it says.
    pub(super) game: Option<String>,
}

#[derive(Deserialize)]
struct Hello {
    token: String,
    #[serde(default)]
    encoding: Encoding,
    name: Option<String>,
    game: Option<String>,
}

impl StrategyListener {
    pub fn open(address: SocketAddr) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        Ok(Self { listener: Some(listener), callers: Vec::new(), refusal: None, failure: None })
    }

    pub(super) fn with_caller(stream: TcpStream) -> io::Result<Self> {
        Ok(Self {
            listener: None,
            callers: vec![Connection::new(stream)?],
            refusal: None,
            failure: None,
        })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.as_ref().ok_or(io::ErrorKind::NotConnected)?.local_addr()
    }

    /// Why callers can't be taken, when that is this computer's fault.
    pub(super) fn take_failure(&mut self) -> Option<io::Error> {
        self.failure.take()
    }

    /// What went wrong with those who called, for a message about a strategy that never got in.
    pub(super) fn what_happened(&self) -> &'static str {
        if self.listener.is_none() {
            return "it never got as far as the first line of botfield's own code";
        }
        self.refusal.unwrap_or(match self.callers.last() {
            None => "it never connected to BOTFIELD_ADDRESS",
            Some(caller) if caller.has_partial_message() => {
                "its greeting has no newline at its end"
            }
            Some(_) => "it connected but sent no greeting: is its output flushed?",
        })
    }

    /// A caller who has given one of `tokens`, with that token's index. It never waits.
    pub fn admit(&mut self, tokens: &[String]) -> Option<(usize, RemoteClient)> {
        match self.listener.as_ref().map_or(Err(WouldBlock.into()), TcpListener::accept) {
            Ok((stream, _)) => self.callers.extend(Connection::new(stream)),
            Err(error)
                if matches!(
                    error.kind(),
                    WouldBlock | Interrupted | ConnectionAborted | ConnectionReset
                ) => {}
            Err(error) => self.failure = Some(error),
        }
        self.callers.drain(..self.callers.len().saturating_sub(MAX_CALLERS));
        let mut line = Vec::new();
        let has_news = |caller: &mut Connection| {
            caller.fill().and_then(|()| caller.next_message(&mut line)) != Ok(false)
        };
        let index = self.callers.iter_mut().position(has_news)?;
        let mut connection = self.callers.remove(index);
        let hello = serde_json::from_slice::<Hello>(&line).map_err(|_| "its greeting is not a line of JSON with a `token`, and an `encoding` of json or binary");
        let seated = hello.and_then(|hello| {
            Ok((
                tokens
                    .iter()
                    .position(|token| *token == hello.token)
                    .ok_or("its token is wrong, or already in use")?,
                hello,
            ))
        });
        match seated {
            Ok((index, Hello { encoding, name, game, .. })) => {
                connection.encoding = encoding;
                let name = name.map(|name| printable(&name)).filter(|name| !name.trim().is_empty());
                let name =
                    name.map(|name| name[..name.floor_char_boundary(MAX_NAME_BYTES)].to_owned());
                Some((index, RemoteClient { connection, name, game }))
            }
            Err(refusal) => {
                let answer = serde_json::json!({ "type": "refused", "reason": refusal });
                let _ = connection.stream.write_all(format!("{answer}\n").as_bytes());
                self.refusal = Some(refusal);
                None
            }
        }
    }
}
