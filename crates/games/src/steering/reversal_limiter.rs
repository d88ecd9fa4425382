//! Keeps a robot's motors from reversing so often that they would wear real gearboxes.

use botfield_core::MotorResponse;

/// The least time between two reversals of a motor, in seconds. A shorter one makes the robot more
/// agile, but wears its gears faster.
const MIN_REVERSAL_INTERVAL: f64 = 0.6;

/// Tracks the directions of one robot's left and right motor.
#[derive(Default)]
pub(crate) struct ReversalLimiter {
    motors: [MotorDirection; 2],
}

#[derive(Clone, Copy, Default)]
struct MotorDirection {
    is_backward: bool,
    /// The match time, in seconds, from which the motor may reverse again.
    may_reverse_at: f64,
}

impl MotorDirection {
    /// Returns the lowest and highest speed that the motor may have now, as fractions of its top
    /// speed.
    fn speed_range(self, now: f64) -> (f64, f64) {
        match (now >= self.may_reverse_at, self.is_backward) {
            (true, _) => (-1.0, 1.0),
            (false, true) => (-1.0, 0.0),
            (false, false) => (0.0, 1.0),
        }
    }
}

impl ReversalLimiter {
    /// Returns the commands to send in place of `commands`. A motor that may not reverse yet stands
    /// still, and the other one's speed shifts by as much, to keep the rate of turn.
    /// `response` converts between a motor's command and its speed.
    pub fn limit(&mut self, commands: [f64; 2], response: MotorResponse, now: f64) -> [f64; 2] {
        let speeds = commands.map(|command| response.speed(command));
        let ranges = self.motors.map(|motor| motor.speed_range(now));
        let clamp_speed = |side: usize, speed: f64| {
            let (min, max) = ranges[side];
            speed.clamp(min, max)
        };
        let corrections = [0, 1].map(|side| clamp_speed(side, speeds[side]) - speeds[side]);
        let shift = if corrections[0].abs() > corrections[1].abs() {
            corrections[0]
        } else {
            corrections[1]
        };
        let shifted = |side: usize| response.command_for(clamp_speed(side, speeds[side] + shift));
        let allowed = if shift == 0.0 { commands } else { [0, 1].map(shifted) };
        for (motor, command) in self.motors.iter_mut().zip(allowed) {
            if command != 0.0 && (command < 0.0) != motor.is_backward {
                *motor = MotorDirection {
                    is_backward: command < 0.0,
                    may_reverse_at: now + MIN_REVERSAL_INTERVAL,
                };
            }
        }
        allowed
    }
}
