//! Runs matches: the [`MatchRunner`], strategy processes and their sandbox, replays, leagues, the
//! checks of a strategy, and batches of matches for learning.

pub mod check;
mod game_loop;
mod ghost_comparison;
pub mod league;
pub mod learning;
mod lineup;
mod match_runner;
mod recording;
pub mod replay;
mod replaying;
pub mod strategy;
mod strategy_feed;
#[cfg(test)]
mod tests;
mod verification;

pub use game_loop::Pacing;
pub use ghost_comparison::{GhostComparison, GhostReport};
pub use lineup::{Lineup, MatchInputs};
pub use match_runner::{MatchRunner, Recorded, ReplayTarget};
pub use replaying::{ReplayObserver, ReplayedMatch, StopAt, replay_in_simulator, replay_recorded};
pub use strategy_feed::StrategyFeed;
pub use verification::{Verified, verify};

/// Is told how many matches of how many have been played, from any thread.
pub type ProgressCallback<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// How many matches can run at once, unless the user says otherwise.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
