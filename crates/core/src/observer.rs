//! The trait through which web pages, replays and logs follow a match.
//!
//! A seat is one strategy's slot in a match.

use crate::{
    Actuation, Digest, Fault, Game, Notebook, Placement, Report, Sensed, Setup, TeamNames, Usage,
};

/// The state of a match just after a step.
pub struct MatchSnapshot<'a, G: Game> {
    /// The game, with its current state.
    pub game: &'a G,
    /// The field and the bodies.
    pub setup: &'a Setup,
    /// What the environment reported.
    pub sensed: &'a Sensed,
    /// The command that each body was sent, after it was limited near walls and edges.
    pub commands: &'a [Actuation],
    /// Each seat's action, or `None` if the match only waited for the environment to be ready.
    pub actions: Option<&'a [G::Action]>,
    /// The number of ticks played.
    pub ticks: u64,
    /// The hash of every tick played.
    pub digest: &'a Digest,
}

/// Follows a match, and can't change it.
///
/// The methods are called from the match's loop, so they should return quickly. Each does nothing
/// by default.
pub trait Observer<G: Game> {
    /// Called with the teams' names, before a match that people watch.
    fn named(&mut self, _names: &TeamNames) {}
    /// Called before the first step and after every step, including those in which the match waits.
    fn stepped(&mut self, _snapshot: &MatchSnapshot<'_, G>) {}
    /// Called when a seat's strategy has made debugging output in answer to `_tick`. The notebook
    /// holds its printed text, drawings and plotted values.
    fn noted(&mut self, _seat: usize, _tick: u64, _notebook: &Notebook) {}
    /// Called when the operator pauses the simulator, and again for each drag and each second of a
    /// countdown. `_dragged` is the body that was moved, if any.
    fn paused(&mut self, _snapshot: &MatchSnapshot<'_, G>, _dragged: Option<Placement>) {}
    /// Called when a seat's strategy has failed and is out of the match.
    fn forfeited(&mut self, _seat: usize, _fault: &Fault) {}
    /// Called once when the match is over, even if it was interrupted.
    fn ended(&mut self, _snapshot: &MatchSnapshot<'_, G>, _report: &Report) {}
    /// Called after the end with the CPU time and memory that a seat's strategy used, if it played
    /// to the end and they were measured.
    fn measured(&mut self, _seat: usize, _usage: Usage) {}
}
