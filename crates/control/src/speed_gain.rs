//! How much faster a robot drives than its profile says, from the last few centimetres of its path.

use botfield_core::Vec2;

/// Metres of commanded travel in one measurement. Over less, the camera's noise would drown it.
const STRETCH: f64 = 0.015;
/// Metres that the earlier measurements count for. More is steadier, and leaves a robot over the
/// speed cap for longer.
const MEMORY: f64 = 0.02;
/// A robot that makes less than this share of its commanded travel is blocked, which says nothing
/// of its motors.
const BLOCKED: f64 = 0.5;
/// One that seems faster than this was pushed or carried.
const MOST_GAIN: f64 = 4.0;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct SpeedGain {
    gain: f64,
    /// The metres that `gain` counts for.
    weight: f64,
    /// Metres since the last measurement, by the commands and by the pictures.
    commanded: f64,
    seen: f64,
}

impl SpeedGain {
    /// Takes the way from one picture to the next, by the commands and by the pictures.
    pub fn measure(&mut self, commanded: Vec2, seen: Vec2) {
        let length = commanded.length();
        // A robot that is told to stand can only be pushed.
        if length < 1e-4 {
            return;
        }
        self.commanded += length;
        self.seen += seen.dot(commanded) / length;
        if self.commanded < STRETCH {
            return;
        }
        let ratio = self.seen / self.commanded;
        if ratio > BLOCKED {
            let share = self.commanded / (self.commanded + self.weight);
            self.gain += (ratio.min(MOST_GAIN) - self.gain) * share;
            self.weight = (self.weight + self.commanded).min(MEMORY);
        }
        (self.commanded, self.seen) = (0.0, 0.0);
    }

    /// It is never under 1, so the safety stage never trusts a robot to be slow.
    pub fn get(&self) -> f64 {
        self.gain.max(1.0)
    }
}
