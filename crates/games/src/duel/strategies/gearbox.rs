//! Keeps a robot's motors from reversing so often that they would wear real gearboxes.

use botfield_core::MotorResponse;

/// Seconds from one reversal of a motor to its next, at least. Less is more agile.
const REVERSAL_GAP: f64 = 0.6;

#[derive(Default)]
pub(super) struct ReversalLimiter([Motor; 2]);

#[derive(Clone, Copy, Default)]
struct Motor {
    is_backward: bool,
    /// The time from which it may reverse again.
    free_at: f64,
}

impl Motor {
    /// The least and the most speed that it may have.
    fn range(self, now: f64) -> (f64, f64) {
        match (now >= self.free_at, self.is_backward) {
            (true, _) => (-1.0, 1.0),
            (false, true) => (-1.0, 0.0),
            (false, false) => (0.0, 1.0),
        }
    }
}

impl ReversalLimiter {
    /// A motor that may not reverse yet stands, and the other makes the whole turn.
    pub fn limit(&mut self, commands: [f64; 2], motors: MotorResponse, now: f64) -> [f64; 2] {
        let (speeds, ranges) = (commands.map(|c| motors.speed(c)), self.0.map(|m| m.range(now)));
        let within = |side: usize, speed: f64| speed.clamp(ranges[side].0, ranges[side].1);
        let lacks = [0, 1].map(|side| within(side, speeds[side]) - speeds[side]);
        let shift = if lacks[0].abs() > lacks[1].abs() { lacks[0] } else { lacks[1] };
        let shifted = |side: usize| motors.command_for(within(side, speeds[side] + shift));
        let allowed = if shift == 0.0 { commands } else { [0, 1].map(shifted) };
        for (motor, command) in self.0.iter_mut().zip(allowed) {
            if command != 0.0 && (command < 0.0) != motor.is_backward {
                *motor = Motor { is_backward: command < 0.0, free_at: now + REVERSAL_GAP };
            }
        }
        allowed
    }
}
