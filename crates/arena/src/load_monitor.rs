//! Notices that the computer doesn't keep up. Links and cameras then seem lost, and aren't to blame.

use std::collections::VecDeque;

/// Seconds by which a tick is late in a stall.
const STALL: f64 = 0.1;
/// Seconds after a stall in which links and cameras come back by themselves.
const RECOVERY: f64 = 1.0;
/// The seconds over which lost ticks are counted, and the shares of them that are told of and that
/// pause the match. Robots drive on through a lost tick, while the game's clock doesn't.
const WINDOW: f64 = 2.0;
const NOTICEABLE_LOSS: f64 = 0.1;
const MOST_LOSS: f64 = 0.5;

const OVERLOADED: &str = "this computer is overloaded, and misses ticks: close other programs";

#[derive(Default)]
pub(super) struct LoadMonitor {
    tick: f64,
    /// When each recent step ended, oldest first. One is from before the window, once there is one.
    steps: VecDeque<f64>,
    stalled_at: Option<f64>,
    /// What was wrong before the stall, and so has a cause of its own.
    earlier_faults: Option<Vec<String>>,
}

impl LoadMonitor {
    pub fn new(tick: f64) -> Self {
        Self { tick, ..Self::default() }
    }

    /// Takes the end of a step, and returns whether it came after a stall.
    pub fn note_step(&mut self, now: f64) -> bool {
        let has_stalled = self.steps.back().is_some_and(|last| now - last > self.tick + STALL);
        self.stalled_at = if has_stalled { Some(now) } else { self.stalled_at };
        self.steps.push_back(now);
        while self.steps.get(1).is_some_and(|second| now - second > WINDOW) {
            self.steps.pop_front();
        }
        has_stalled
    }

    /// The share of the recent ticks that were lost.
    fn loss(&self) -> f64 {
        let span = self.steps.back().zip(self.steps.front()).map_or(0.0, |(to, from)| to - from);
        // One long stall is over when it is noticed, and counts for no more than the window.
        let played = self.steps.len().saturating_sub(1) as f64 * self.tick;
        (span.min(WINDOW) - played) / WINDOW
    }

    /// Puts the true cause in place of the faults that came with a stall.
    pub fn explain(&mut self, mut faults: Vec<String>, now: f64) -> Vec<String> {
        let (count, is_recovering) =
            (faults.len(), self.stalled_at.is_some_and(|time| now - time < RECOVERY));
        match &self.earlier_faults {
            Some(earlier) if is_recovering => faults.retain(|fault| earlier.contains(fault)),
            _ => self.earlier_faults = Some(faults.clone()),
        }
        if faults.len() < count || self.loss() > MOST_LOSS {
            faults.insert(0, OVERLOADED.into());
        }
        faults
    }

    pub fn notice(&self) -> Option<String> {
        (self.loss() > NOTICEABLE_LOSS).then(|| OVERLOADED.into())
    }
}
