//! How a match that a contest has called reports to the contest's server.

use std::io::{Write, stdout};

use botfield_contest::MatchEvent;
use botfield_core::{OperatorControls, Report, Result};
use botfield_viewer::session::{ContestServer, SessionResult};

use super::{interrupt, terminal};

/// The server that started this process. It reads standard output, and writes the operator's lines
/// to standard input.
pub(super) struct ServerOnStdio;

impl ContestServer for ServerOnStdio {
    fn take_controls(&self, controls: OperatorControls) {
        interrupt::when_input_ends(terminal::operator(controls));
    }

    fn serving(&self, port: u16, operators_token: Option<String>) {
        tell_server(&MatchEvent::Serving { port, operators_token });
    }

    fn restarted(&self, report: Report, replay: &[u8]) {
        tell_server(&MatchEvent::ended(report, Some(replay)));
    }
}

/// If the server has gone, the match ends too, so a failure needs no answer.
fn tell_server(event: &MatchEvent) {
    let _ = writeln!(stdout().lock(), "{}", serde_json::json!(event));
}

/// Takes the place of printing the result.
pub(super) fn report_end(played: Result<SessionResult>) -> Result<()> {
    let ended = played.and_then(|SessionResult { report, replay, trouble }| {
        tell_server(&MatchEvent::ended(report, replay.as_deref()));
        trouble
    });
    ended.inspect_err(|error| tell_server(&MatchEvent::Failed { error: error.to_string() }))
}
