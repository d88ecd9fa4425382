//! How pages, replays and logs follow a match.

use crate::{Actuation, Digest, Fault, Game, Notebook, Placement, Report, Sensed, Setup, Usage};

/// The match just after a step.
pub struct MatchSnapshot<'a, G: Game> {
    pub game: &'a G,
    pub setup: &'a Setup,
    pub sensed: &'a Sensed,
    pub commands: &'a [Actuation],
    /// None if the match only waited.
    pub actions: Option<&'a [G::Action]>,
    pub ticks: u64,
    pub digest: &'a Digest,
}

/// Follows a match, and can't change it.
pub trait Observer<G: Game> {
    fn stepped(&mut self, _moment: &MatchSnapshot<'_, G>) {}
    /// A strategy printed, drew or plotted, after being shown `tick`.
    fn noted(&mut self, _seat: usize, _tick: u64, _notebook: &Notebook) {}
    /// The simulator stands still, perhaps with one body just dragged elsewhere.
    fn paused(&mut self, _moment: &MatchSnapshot<'_, G>, _dragged: Option<Placement>) {}
    fn forfeited(&mut self, _seat: usize, _fault: &Fault) {}
    fn ended(&mut self, _moment: &MatchSnapshot<'_, G>, _report: &Report) {}
    /// A strategy that played to the end is gone.
    fn measured(&mut self, _seat: usize, _usage: Usage) {}
}
