//! Accepts strategies' connections. A client must first send a greeting with a seat's secret token.
//!
//! A seat is one strategy's slot in a match. The greeting is one line of JSON.

use std::io::ErrorKind::{ConnectionAborted, ConnectionReset, Interrupted, WouldBlock};
use std::io::{self, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};

use serde::Deserialize;

use super::connection::{Encoding, MessageStream};
use super::log::printable;

/// The most connections that may wait without a greeting. Beyond this the oldest is dropped.
const MAX_UNAUTHENTICATED: usize = 16;
/// A client's name is cut to this length.
const MAX_NAME_BYTES: usize = 30;

/// Returns a new secret token of 128 random bits, in hexadecimal.
pub fn new_token() -> io::Result<String> {
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(secret)))
}

/// A non-blocking listener that authenticates strategies by their tokens.
pub struct StrategyListener {
    /// `None` for a sandboxed strategy, whose socket is connected from the start.
    listener: Option<TcpListener>,
    /// The connections that haven't sent a greeting yet.
    unauthenticated: Vec<MessageStream>,
    /// Why the last client was refused.
    refusal: Option<&'static str>,
    /// The last error in accepting a connection that was this computer's fault.
    failure: Option<io::Error>,
}

/// A connected strategy that has sent a valid token.
pub struct RemoteClient {
    pub(super) connection: MessageStream,
    pub(super) name: Option<String>,
    /// The game that the client is written for, if it says. Variants of a game share this name.
    pub(super) game: Option<String>,
}

#[derive(Deserialize)]
struct Greeting {
    token: String,
    #[serde(default)]
    encoding: Encoding,
    name: Option<String>,
    game: Option<String>,
}

impl StrategyListener {
    /// Listens on `address`.
    pub fn open(address: SocketAddr) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        Ok(Self {
            listener: Some(listener),
            unauthenticated: Vec::new(),
            refusal: None,
            failure: None,
        })
    }

    /// Waits for a greeting on one socket that is already connected.
    pub(super) fn from_stream(stream: TcpStream) -> io::Result<Self> {
        Ok(Self {
            listener: None,
            unauthenticated: vec![MessageStream::new(stream)?],
            refusal: None,
            failure: None,
        })
    }

    /// Returns the address on which it listens.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.as_ref().ok_or(io::ErrorKind::NotConnected)?.local_addr()
    }

    /// Returns the last error in accepting a connection that was this computer's fault.
    pub(super) fn take_failure(&mut self) -> Option<io::Error> {
        self.failure.take()
    }

    /// Says why no client has been accepted, for the report on a strategy that never started.
    pub(super) fn failure_reason(&self) -> &'static str {
        // A sandboxed strategy's greeting is sent by botfield's SDK, before the strategy's code
        // runs.
        if self.listener.is_none() {
            return "it never got as far as the first line of botfield's own code";
        }
        self.refusal.unwrap_or(match self.unauthenticated.last() {
            None => "it never connected to BOTFIELD_ADDRESS",
            Some(connection) if connection.has_partial_message() => {
                "its greeting has no newline at its end"
            }
            Some(_) => "it connected but sent no greeting: is its output flushed?",
        })
    }

    /// Returns a client that has sent one of `tokens`, with that token's index. This never blocks.
    pub fn admit(&mut self, tokens: &[String]) -> Option<(usize, RemoteClient)> {
        match self.listener.as_ref().map_or(Err(WouldBlock.into()), TcpListener::accept) {
            Ok((stream, _)) => self.unauthenticated.extend(MessageStream::new(stream)),
            Err(error)
                if matches!(
                    error.kind(),
                    WouldBlock | Interrupted | ConnectionAborted | ConnectionReset
                ) => {}
            Err(error) => self.failure = Some(error),
        }
        self.unauthenticated
            .drain(..self.unauthenticated.len().saturating_sub(MAX_UNAUTHENTICATED));
        let mut line = Vec::new();
        let has_greeted_or_failed = |connection: &mut MessageStream| {
            connection.fill().and_then(|()| connection.next_message(&mut line)) != Ok(false)
        };
        let index = self.unauthenticated.iter_mut().position(has_greeted_or_failed)?;
        let mut connection = self.unauthenticated.remove(index);
        let greeting = serde_json::from_slice::<Greeting>(&line).map_err(|_| "its greeting is not a line of JSON with a `token`, and an `encoding` of json or binary");
        let authenticated = greeting.and_then(|greeting| {
            Ok((
                tokens
                    .iter()
                    .position(|token| *token == greeting.token)
                    .ok_or("its token is wrong, or already in use")?,
                greeting,
            ))
        });
        match authenticated {
            Ok((index, Greeting { encoding, name, game, .. })) => {
                connection.encoding = encoding;
                let name = name.map(|name| printable(&name)).filter(|name| !name.trim().is_empty());
                let name =
                    name.map(|name| name[..name.floor_char_boundary(MAX_NAME_BYTES)].to_owned());
                Some((index, RemoteClient { connection, name, game }))
            }
            Err(refusal) => {
                // The client is told why, and then its connection is dropped.
                let answer = serde_json::json!({ "type": "refused", "reason": refusal });
                let _ = connection.stream.write_all(format!("{answer}\n").as_bytes());
                self.refusal = Some(refusal);
                None
            }
        }
    }
}
