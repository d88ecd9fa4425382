//! The CPU time and memory that a strategy may use, and what it did use.
//!
//! A move is a strategy's answer to one tick of a match.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Invalid, require_within};

const SECONDS_PER_DAY: f64 = 86_400.0;

/// The resources that a strategy may use. Times are seconds of CPU, so that a busy host can't make
/// a strategy time out.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    /// The time from launch to being ready. Longer suits heavy imports, but takes longer to detect
    /// a hang.
    pub start: f64,
    /// The average time for a move. More allows deeper search, but in an arena a move that takes
    /// over half a tick comes late.
    pub average_move: f64,
    /// The time for any single move. It is also the most by which a strategy's total time may
    /// exceed what its average allows.
    pub any_move: f64,
    /// The memory, in mebibytes.
    pub memory: f64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { start: 10.0, average_move: 0.01, any_move: 1.0, memory: 256.0 }
    }
}

impl Limits {
    /// Checks the limits, which a settings file holds under `limits`.
    pub fn check(&self) -> Result<(), Invalid> {
        require_within("limits.start", self.start, 0.1..=SECONDS_PER_DAY, "seconds")?;
        require_within(
            "limits.average_move",
            self.average_move,
            0.0001..=SECONDS_PER_DAY,
            "seconds",
        )?;
        require_within("limits.any_move", self.any_move, 0.05..=SECONDS_PER_DAY, "seconds")?;
        require_within("limits.memory", self.memory, 16.0..=1e6, "mebibytes")
    }
}

/// The resources that a strategy's process used over a match.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Usage {
    /// The average CPU time of a move, in seconds.
    pub average_move: f64,
    /// The peak memory, in mebibytes.
    pub memory: f64,
    /// Whether the process exited by itself after the match's last message.
    pub exited_by_itself: bool,
    /// The timeout that the strategy's recent pace would lead to in a longer match, if any.
    pub overrun: Option<Overrun>,
}

/// A forecast that a strategy will exceed its limit on the average move.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Overrun {
    /// The number of the move at which the strategy would time out.
    pub at_move: f64,
    /// The time that a move has recently taken, in seconds.
    pub move_time: f64,
    /// The time that a move may take on average, in seconds.
    pub limit: f64,
    /// Whether `move_time` and `limit` are CPU time, as opposed to time spent waiting for a reply.
    pub is_cpu: bool,
}

impl Usage {
    /// Returns the forecast timeout, if it falls within a match of this many ticks.
    pub fn overrun_within(&self, ticks: f64) -> Option<Overrun> {
        self.overrun.filter(|overrun| overrun.at_move <= ticks)
    }
}

impl fmt::Display for Overrun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let move_time = self.move_time * 1000.0;
        let limit = self.limit * 1000.0;
        let what = if self.is_cpu { "of CPU" } else { "to reply" };
        write!(f, "a move takes {move_time:.1} ms {what}, and may take {limit} ms on average. ")?;
        write!(f, "At that pace it would lose a match at about tick {:.0}", self.at_move)
    }
}
