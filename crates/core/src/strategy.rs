//! The [`Strategy`] trait, which a player implements, and what a player is told at the start.
//!
//! A seat is one strategy's slot in a match. A view is what it may know in one tick, and its units
//! are the robots that it commands.

use std::time::Duration;

use serde::Serialize;

use super::{Fault, Game, Limits, Notebook, Usage, Wall};

/// The player of one seat: it turns each tick's view into an action.
///
/// A strategy that runs in this process needs only [`start`](Self::start) and
/// [`decide`](Self::decide). The other methods are for one that thinks elsewhere, such as in
/// another process, and let all such strategies think at the same time.
///
/// # Order of calls
///
/// 1. [`start`](Self::start) is called once, when the environment is ready.
/// 2. [`has_started`](Self::has_started) is polled until every strategy returns `true`.
/// 3. In each tick, [`show`](Self::show) is called on every strategy, and then
///    [`decide`](Self::decide) is polled until it returns `true`.
/// 4. [`finish`](Self::finish) is called once, when the match is over.
///
/// In the simulator, time stands still until every strategy has decided. Real robots can't wait, so
/// an arena goes on after half a tick. A late strategy's last action then stands for a quarter of a
/// second, and after that the default action does.
///
/// # Errors
///
/// Returning a [`Fault`] from any method forfeits the seat. The strategy is then dropped, without a
/// call to `finish`.
pub trait Strategy<G: Game>: Send {
    /// Begins a match with the seat, units and settings in `briefing`.
    ///
    /// This must not block. Report the end of a slow start through
    /// [`has_started`](Self::has_started).
    fn start(&mut self, briefing: &Briefing<'_, G>) -> Result<(), Fault>;

    /// Returns whether the strategy is ready for its first view, waiting up to `_timeout` for
    /// that.
    ///
    /// It is also called during play, while other strategies are still deciding, so that limits can
    /// be enforced between moves. The default is always ready.
    fn has_started(&mut self, _timeout: Duration) -> Result<bool, Fault> {
        Ok(true)
    }

    /// Hands over the view of `_tick`, so that the strategy can start to think. This must not
    /// block.
    fn show(&mut self, _tick: u64, _view: &G::View) -> Result<(), Fault> {
        Ok(())
    }

    /// Overwrites `action` with the answer to `view` and returns `true`, or returns `false` if
    /// there is no answer within `timeout`.
    ///
    /// `action` still holds the previous action, so reset whatever shouldn't carry over. Leave it
    /// unchanged when returning `false`. A strategy that computes its answer here can ignore
    /// `timeout`, but holds up the match for as long as it takes.
    fn decide(
        &mut self,
        view: &G::View,
        action: &mut G::Action,
        timeout: Duration,
    ) -> Result<bool, Fault>;

    /// Returns the average CPU time of a move so far in seconds, if that is measured. It is also
    /// called after a fault.
    fn average_move(&self) -> Option<f64> {
        None
    }

    /// Hands over the final view, and returns the CPU time and memory that the strategy used, if
    /// they were measured.
    fn finish(&mut self, _tick: u64, _view: &G::View) -> Option<Usage> {
        None
    }

    /// Returns what the strategy has printed, drawn and plotted since the last call, if anything.
    fn take_notes(&mut self) -> Option<Notebook> {
        None
    }
}

/// What a strategy is told before its first move.
#[derive(Serialize)]
#[serde(bound = "")]
#[non_exhaustive]
pub struct Briefing<'a, G: Game> {
    /// The strategy's seat.
    pub seat: usize,
    /// The seat's team.
    pub team: usize,
    /// The units that the strategy commands, as indices of bodies.
    pub units: &'a [usize],
    /// A seed for the strategy's own random numbers, derived from the match's seed.
    pub seed: u32,
    /// The game's settings.
    pub rules: &'a G::Settings,
    /// The walls of the field.
    pub walls: &'a [Wall],
    /// How many seats the match has.
    #[serde(skip)]
    pub seats: usize,
    /// The CPU time and memory that the strategy may use.
    #[serde(skip)]
    pub limits: Limits,
}
