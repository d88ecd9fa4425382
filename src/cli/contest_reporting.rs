//! Reports a match's progress to the contest server that started this process (`--for-contest`).

use std::io::{Write, stdout};

use botfield_contest::{CALLED_COLOURS, MatchEvent};
use botfield_core::{Colour, OperatorControls, Report, Result};
use botfield_viewer::session::{ContestServer, SessionResult};

use super::{emergency_stop, interrupt};

/// The contest server that started this process. It reads events from our standard output, and
/// writes the operator's commands to our standard input.
pub(super) struct ServerOnStdio;

impl ContestServer for ServerOnStdio {
    fn colours(&self) -> Vec<Colour> {
        let json = std::env::var(CALLED_COLOURS).unwrap_or_default();
        serde_json::from_str(&json).unwrap_or_default()
    }

    fn take_controls(&self, controls: OperatorControls) {
        interrupt::read_stdin_until_closed(emergency_stop::line_handler(controls));
    }

    fn serving(&self, port: u16, operators_token: Option<String>) {
        send_event(&MatchEvent::Serving { port, operators_token });
    }

    fn restarted(&self, report: Report, replay: &[u8]) {
        send_event(&MatchEvent::ended(report, Some(replay)));
    }
}

/// Writes an event as one line of JSON. A failure is ignored, because it means that the server has
/// gone, and the match then ends anyway.
fn send_event(event: &MatchEvent) {
    let _ = writeln!(stdout().lock(), "{}", serde_json::json!(event));
}

/// Sends the match's result or error to the server, instead of printing it for a person.
pub(super) fn report_result(result: Result<SessionResult>) -> Result<()> {
    let reported = result.and_then(|SessionResult { report, replay, exit_status, .. }| {
        send_event(&MatchEvent::ended(report, replay.as_deref()));
        exit_status
    });
    reported.inspect_err(|error| send_event(&MatchEvent::Failed { error: error.to_string() }))
}
