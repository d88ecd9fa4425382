//! Detects that the computer is overloaded, so that links and cameras aren't blamed for its stalls.
//!
//! A tick is one step of the game's loop, and it is lost if the loop falls a whole step behind. A
//! link is the connection to a robot, and a fault is a message on why play can't go on.

use std::collections::VecDeque;

/// A tick that is more seconds late than this counts as a stall.
const MIN_STALL: f64 = 0.1;
/// The seconds after a stall within which links and cameras recover by themselves.
const RECOVERY_TIME: f64 = 1.0;
/// The seconds over which lost ticks are counted.
const WINDOW: f64 = 2.0;
/// The share of lost ticks above which the operator is warned.
const WARNING_LOSS: f64 = 0.1;
/// The share of lost ticks above which the match pauses. Robots drive on through a lost tick, while
/// the game's clock stands still.
const MAX_LOSS: f64 = 0.5;

const OVERLOADED: &str = "this computer is overloaded, and misses ticks: close other programs";

/// Watches the times of the arena's steps for stalls and lost ticks.
#[derive(Default)]
pub(super) struct LoadMonitor {
    /// The seconds that one tick should last.
    tick: f64,
    /// When each recent step ended, oldest first. The last step before the window is kept too.
    steps: VecDeque<f64>,
    stalled_at: Option<f64>,
    /// The faults from before the stall, which therefore have causes of their own.
    earlier_faults: Option<Vec<String>>,
}

impl LoadMonitor {
    pub fn new(tick: f64) -> Self {
        Self { tick, ..Self::default() }
    }

    /// Records the end of a step, and returns whether it followed a stall.
    pub fn record_step(&mut self, now: f64) -> bool {
        let has_stalled = self.steps.back().is_some_and(|last| now - last > self.tick + MIN_STALL);
        self.stalled_at = if has_stalled { Some(now) } else { self.stalled_at };
        self.steps.push_back(now);
        while self.steps.get(1).is_some_and(|second| now - second > WINDOW) {
            self.steps.pop_front();
        }
        has_stalled
    }

    /// Returns the share of the recent ticks that were lost.
    fn loss(&self) -> f64 {
        let span = self.steps.back().zip(self.steps.front()).map_or(0.0, |(to, from)| to - from);
        let played = self.steps.len().saturating_sub(1) as f64 * self.tick;
        // A long stall makes the span exceed the window, so cap it to keep the share under 1.
        (span.min(WINDOW) - played) / WINDOW
    }

    /// Replaces the faults that appeared with a stall by one line that names the overload.
    pub fn attribute_to_overload(&mut self, mut faults: Vec<String>, now: f64) -> Vec<String> {
        let count = faults.len();
        let is_recovering = self.stalled_at.is_some_and(|time| now - time < RECOVERY_TIME);
        match &self.earlier_faults {
            Some(earlier) if is_recovering => faults.retain(|fault| earlier.contains(fault)),
            _ => self.earlier_faults = Some(faults.clone()),
        }
        if faults.len() < count || self.loss() > MAX_LOSS {
            faults.insert(0, OVERLOADED.into());
        }
        faults
    }

    /// Returns a warning if many ticks are being lost.
    pub fn notice(&self) -> Option<String> {
        (self.loss() > WARNING_LOSS).then(|| OVERLOADED.into())
    }
}
