//! Runs matches. This crate holds the [`MatchRunner`], strategy processes and their sandbox,
//! replays, leagues that rank strategies over many matches, the checks of a strategy, and batches
//! of matches for reinforcement learning.

pub mod check;
pub mod comparison;
mod game_loop;
mod ghost_comparison;
pub mod league;
pub mod learning;
mod lineup;
mod match_runner;
mod operator_hold;
mod overridden_settings;
pub mod parameters;
pub mod replay;
mod replay_recorder;
mod replayed_match;
pub mod strategy;
mod strategy_feed;
#[cfg(test)]
mod tests;
pub mod tuning;
mod verification;

pub use game_loop::{ACTION_LIFETIME, PAUSED_POLL_INTERVAL, Pacing, snapshot_of, stop_robots};
pub use ghost_comparison::{GhostComparison, GhostReport};
pub use lineup::{Lineup, MatchInputs};
pub use match_runner::{MatchRunner, Recorded, ReplayTarget};
pub use replay_recorder::ReplayRecorder;
pub use replayed_match::{ReplayObserver, ReplayedMatch, StopAt, replay_recorded};
pub use strategy_feed::StrategyFeed;
pub use verification::{Verified, verify};

/// Receives the number of matches played and the total number. Any thread may call it.
pub type ProgressCallback<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// Returns the number of CPU cores, which is the default number of matches to run at once.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
