//! How a match that a contest has called reports to the contest's server.

use std::io::{Write, stdout};

use super::stage::Played;
use crate::contest::MatchEvent;
use crate::world::Result;

/// If the server has gone, the match ends too, so a failure needs no answer.
pub(super) fn tell_server(event: &MatchEvent) {
    let _ = writeln!(stdout().lock(), "{}", serde_json::json!(event));
}

/// Takes the place of printing the result.
pub(super) fn report_end(played: Result<Played>) -> Result<()> {
    let ended = played.and_then(|Played { report, replay, trouble }| {
        tell_server(&MatchEvent::ended(report, replay.as_deref()));
        trouble
    });
    ended.inspect_err(|error| tell_server(&MatchEvent::Failed { error: error.to_string() }))
}
