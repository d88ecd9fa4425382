//! The scores, clock and result of a match, which both the live page and the operator's page show.

use botfield_runtime::replay::EnvironmentKind;
use serde::Serialize;

use crate::scoreboard::ScoreboardState;

/// What anyone may know of a match. The reason for a pause is left out, as only the operator gets
/// it.
#[derive(Debug, Clone, Serialize)]
pub(super) struct MatchSummary {
    /// Whether the match is in the simulator or on an arena.
    pub mode: EnvironmentKind,
    /// Whether play can go on, or else the match is paused or waiting to begin.
    pub is_ready: bool,
    /// The whole seconds until robots move, while a countdown runs.
    pub countdown: Option<u32>,
    /// What is being put in its place, in a few words, while the match waits for that.
    pub placement: Option<&'static str>,
    /// The number of ticks played.
    pub tick: u64,
    /// The length of a tick, in seconds.
    pub tick_length: f64,
    /// The teams' scores and the clock.
    #[serde(flatten)]
    pub standing: ScoreboardState,
    /// The result in words, once the match is over.
    pub result: Option<String>,
    /// The team that has won, once the match is over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub winner: Option<usize>,
}
