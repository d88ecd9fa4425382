//! Estimates how much faster a robot drives than its nominal model says, from the last few
//! centimetres of its path.

use botfield_core::Vec2;

/// The commanded travel between two updates of the gain, in metres. Over less, camera noise would
/// drown the motion.
const UPDATE_DISTANCE: f64 = 0.015;
/// The most weight that earlier measurements have, in metres of travel. More is steadier, but
/// takes longer to notice a robot that is breaking the arena's speed limit.
const MAX_WEIGHT: f64 = 0.02;
/// A robot that makes less than this fraction of its commanded travel is blocked, which says
/// nothing about its motors.
const BLOCKED_RATIO: f64 = 0.5;
/// The highest gain that is believed. A robot that seems faster was pushed or carried.
const MAX_GAIN: f64 = 4.0;
/// A robot whose commanded displacement is under this, in metres, is meant to stand still.
const STANDSTILL_DISTANCE: f64 = 1e-4;

/// A moving average of the ratio of measured to commanded travel.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct SpeedGain {
    gain: f64,
    /// The travel that `gain` is averaged over, in metres.
    weight: f64,
    /// The commanded travel since the gain was last updated, in metres.
    commanded: f64,
    /// The measured travel along the commanded direction since then, in metres.
    measured: f64,
}

impl SpeedGain {
    /// Adds the commanded and the measured displacement from one pose measurement to the next.
    pub fn measure(&mut self, commanded: Vec2, measured: Vec2) {
        let length = commanded.length();
        // If a robot that is commanded to stand still moves, it was pushed.
        if length < STANDSTILL_DISTANCE {
            return;
        }
        self.commanded += length;
        self.measured += measured.dot(commanded) / length;
        if self.commanded < UPDATE_DISTANCE {
            return;
        }
        let ratio = self.measured / self.commanded;
        if ratio > BLOCKED_RATIO {
            let fraction = self.commanded / (self.commanded + self.weight);
            self.gain += (ratio.min(MAX_GAIN) - self.gain) * fraction;
            self.weight = (self.weight + self.commanded).min(MAX_WEIGHT);
        }
        self.commanded = 0.0;
        self.measured = 0.0;
    }

    /// Returns the gain. It is never under 1, so that braking distances, which are computed from
    /// it, never rely on a robot being slow.
    pub fn get(&self) -> f64 {
        self.gain.max(1.0)
    }
}
