//! What a called match tells the server: a line of JSON on its standard output for each event.

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use botfield_core::Report;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum MatchEvent {
    /// Its pages are up.
    Serving {
        port: u16,
        operators_token: Option<String>,
    },
    /// It comes before a restart too. The replay is in Base64.
    Ended {
        report: Report,
        replay: Option<String>,
    },
    Failed {
        error: String,
    },
}

impl MatchEvent {
    pub fn ended(report: Report, replay: Option<&[u8]>) -> Self {
        Self::Ended { report, replay: replay.map(|bytes| BASE64.encode(bytes)) }
    }
}

pub(super) fn replay_bytes(text: String) -> Option<Vec<u8>> {
    BASE64.decode(text).ok()
}
