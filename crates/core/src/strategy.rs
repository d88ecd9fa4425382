//! What plays a seat.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Game, Invalid, Notebook, Wall, require_within};

/// A player: built in, or a process on a socket.
///
/// Each tick every strategy is first shown its view and then asked to decide, so that processes
/// think at the same time.
pub trait Strategy<G: Game>: Send {
    /// Called once, when the environment is ready. It must not wait: see [`Self::has_started`].
    fn start(&mut self, briefing: &Briefing<'_, G>) -> Result<(), Fault>;

    /// Whether it is ready for its first view. It may wait for up to `patience`. The loop also asks
    /// while it waits for others, so that limits hold between moves too.
    fn has_started(&mut self, _patience: Duration) -> Result<bool, Fault> {
        Ok(true)
    }

    /// Hands over the view of `tick`.
    fn show(&mut self, _tick: u64, _view: &G::View) -> Result<(), Fault> {
        Ok(())
    }

    /// Overwrites `action` with its answer, or returns false if `patience` runs out first.
    fn decide(
        &mut self,
        view: &G::View,
        action: &mut G::Action,
        patience: Duration,
    ) -> Result<bool, Fault>;

    /// Hands over the last view, and returns what it used, if that was measured.
    fn finish(&mut self, _tick: u64, _view: &G::View) -> Option<Usage> {
        None
    }

    /// What it has printed, drawn and plotted since the last call.
    fn take_notes(&mut self) -> Option<Notebook> {
        None
    }
}

/// What a strategy's process used over a match.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Usage {
    /// Seconds of CPU for a move, on average.
    pub average_move: f64,
    /// Mebibytes, at its peak.
    pub memory: f64,
    /// Whether it ended by itself after the last view.
    pub left_by_itself: bool,
    /// What its recent pace would lead to in a longer match.
    pub overrun: Option<Overrun>,
}

/// A limit on the average move that a strategy is heading for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Overrun {
    /// The move at which it would get a timeout.
    pub at_move: f64,
    /// Seconds that a move has taken lately, and that it may take.
    pub pace: f64,
    pub limit: f64,
    /// Whether those are of CPU, or of waiting for its reply.
    pub is_cpu: bool,
}

impl Usage {
    /// The timeout that it would get in a match of this many ticks.
    pub fn overrun_within(&self, ticks: f64) -> Option<Overrun> {
        self.overrun.filter(|overrun| overrun.at_move <= ticks)
    }
}

impl fmt::Display for Overrun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (pace, limit) = (self.pace * 1000.0, self.limit * 1000.0);
        let what = if self.is_cpu { "of CPU" } else { "to reply" };
        write!(f, "a move takes {pace:.1} ms {what}, and may take {limit} ms on average. ")?;
        write!(f, "At that pace it would lose a match at about tick {:.0}", self.at_move)
    }
}

/// What a strategy is told before its first move.
#[derive(Serialize)]
#[serde(bound = "")]
#[non_exhaustive]
pub struct Briefing<'a, G: Game> {
    /// Its seat.
    pub seat: usize,
    /// Its seat's team.
    pub team: usize,
    /// The units that it commands.
    pub units: &'a [usize],
    /// A seed of its own, which follows from the match's.
    pub seed: u32,
    /// The settings in force.
    pub rules: &'a G::Settings,
    /// Everything fixed.
    pub walls: &'a [Wall],
    /// How many seats the match has.
    #[serde(skip)]
    pub seats: usize,
    /// What it may use.
    #[serde(skip)]
    pub limits: Limits,
}

/// What a strategy may use. Times are seconds of CPU, so that a busy host changes no verdict.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    /// From launch to ready. Longer suits heavy imports, but delays the verdict on a hang.
    pub start: f64,
    /// For a move, on average. More allows deeper search, but on the arena a move that takes over
    /// half a tick comes late.
    pub average_move: f64,
    /// For any one move. It is also how far a strategy may run ahead of its average.
    pub any_move: f64,
    /// Mebibytes.
    pub memory: f64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { start: 10.0, average_move: 0.01, any_move: 1.0, memory: 256.0 }
    }
}

impl Limits {
    /// Checks the limits, which a file holds under `limits`.
    pub fn check(&self) -> Result<(), Invalid> {
        require_within("limits.start", self.start, 0.1..=86_400.0, "seconds")?;
        require_within("limits.average_move", self.average_move, 0.0001..=86_400.0, "seconds")?;
        require_within("limits.any_move", self.any_move, 0.05..=86_400.0, "seconds")?;
        require_within("limits.memory", self.memory, 16.0..=1e6, "mebibytes")
    }
}

/// How a strategy behaved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// It played to the end.
    Ok,
    /// Its source is not a valid program.
    CompileError,
    /// It ended, or ran out of time, before it was ready.
    NoStart,
    /// It ended during the match.
    Crashed,
    /// Its moves took too long.
    Timeout,
    /// It used too much memory.
    Memory,
    /// It sent something that is not a valid reply.
    Protocol,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Why a strategy is out of the match.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    /// The kind.
    pub verdict: Verdict,
    /// What happened, for its author.
    pub detail: String,
    /// The tick that it had been shown.
    pub tick: u64,
    /// The end of what it printed, or its compiler's errors.
    pub log: String,
    /// The host is to blame, so there is no verdict and the match can't be played.
    #[serde(skip)]
    pub is_hosts: bool,
}

impl Fault {
    /// A fault of this kind.
    pub fn new(verdict: Verdict, detail: impl Into<String>) -> Self {
        Self { verdict, detail: detail.into(), tick: 0, log: String::new(), is_hosts: false }
    }
}
