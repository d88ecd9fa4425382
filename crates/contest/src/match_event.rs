//! The events that a called match's process sends to the server, as lines of JSON on its standard
//! output.
//!
//! A *called* match is one that a contest's organiser starts live. It runs as a child process of
//! the contest server.

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use botfield_core::Report;
use serde::{Deserialize, Serialize};

/// The environment variable that names the file in which a called match's process finds the
/// contest's [`StoredGame`](botfield_games::StoredGame), as JSON.
pub const CALLED_GAME: &str = "BOTFIELD_CALLED_GAME";
/// The environment variable that gives a called match's process its teams' colours, as JSON.
pub const CALLED_COLOURS: &str = "BOTFIELD_CALLED_COLOURS";

/// A message from a called match's process to the contest server.
#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum MatchEvent {
    /// The match's web pages are being served.
    Serving {
        /// The TCP port of the pages.
        port: u16,
        /// The token that opens the operator's page, if there is one.
        operators_token: Option<String>,
    },
    /// An attempt at the match has ended. This is also sent before the operator restarts it.
    Ended {
        /// The attempt's result.
        report: Report,
        /// The replay file in Base64, if one was recorded.
        replay: Option<String>,
    },
    /// The match stopped with an error.
    Failed {
        /// The error's message.
        error: String,
    },
}

impl MatchEvent {
    /// Creates an [`Ended`](Self::Ended) event from the bytes of a replay file.
    pub fn ended(report: Report, replay: Option<&[u8]>) -> Self {
        Self::Ended { report, replay: replay.map(|bytes| BASE64.encode(bytes)) }
    }
}

/// Decodes the replay of an `Ended` event. Returns `None` if it isn't valid Base64.
pub(super) fn decode_replay(text: String) -> Option<Vec<u8>> {
    BASE64.decode(text).ok()
}
