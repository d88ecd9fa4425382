//! Feedback that keeps a freely driving robot on the path that its commands drive in the simulator.
//!
//! Late and lost commands, and play in the gears, turn a robot by a degree here and there. No model
//! can foresee that, and uncorrected it adds up. The control law is Kanayama's.

use botfield_core::{Pose, Vec2, direction, wrap_angle};

/// The share of an error that is corrected in a second. More would oscillate with a usual delay.
const MAX_RATE: f64 = 2.5;
/// That rate times the time from a command to the pose that shows its effect stays under this.
const MAX_PHASE: f64 = 0.5;
/// The rate of turn toward the path, in radians a second, for each metre beside it and each metre a
/// second of speed, at the highest rate.
const CROSS_TRACK_GAIN: f64 = 20.0;
/// A robot that is this many metres from its path was pushed, and isn't steered back.
const MAX_POSITION_ERROR: f64 = 0.04;
/// The same for its heading, in radians.
const MAX_HEADING_ERROR: f64 = 0.25;
/// The seconds after a contact's last pose in which the robot may still be thrown by it.
const SETTLING_TIME: f64 = 0.1;

/// What the poses say about a robot's motion, beside what its commands explain.
#[derive(Debug, Clone, Copy, Default)]
pub struct MotionFeedback {
    /// The filtered pose at the last measurement.
    pub measured: Pose,
    /// The pose that the commands give for that time, in a frame of its own.
    pub commanded: Pose,
    /// The forward speed and the rate of turn that the commands don't explain, in metres and radians
    /// a second.
    pub drift: [f64; 2],
}

/// Tracks the commanded path from where a robot last touched something.
#[derive(Debug, Clone)]
pub(super) struct TrajectoryTracker {
    /// The seconds from a command to the pose that shows its effect.
    latency: f64,
    /// The feedback at the path's start.
    start: MotionFeedback,
    /// The seconds for which the robot has driven freely.
    free_time: f64,
}

impl TrajectoryTracker {
    pub fn new(latency: f64) -> Self {
        Self { latency, start: MotionFeedback::default(), free_time: 0.0 }
    }

    /// Returns the forward speed and the rate of turn to add for the next `seconds`, at a commanded
    /// forward `speed`. `feedback` is `None` while the robot touches something or isn't seen.
    pub fn correction(
        &mut self,
        feedback: Option<MotionFeedback>,
        speed: f64,
        seconds: f64,
    ) -> [f64; 2] {
        self.free_time = feedback.map_or(0.0, |_| self.free_time + seconds);
        let Some(now) = feedback else { return [0.0; 2] };
        let MotionFeedback { measured: origin, commanded: from, .. } = self.start;
        let rotation = origin.angle - from.angle;
        let travel = direction(rotation).rotate(now.commanded.position() - from.position());
        let offset = origin.position() + travel - now.measured.position();
        let Vec2 { x: ahead, y: left, .. } = direction(-now.measured.angle).rotate(offset);
        let turn = wrap_angle(now.commanded.angle + rotation - now.measured.angle);
        if offset.length() > MAX_POSITION_ERROR || turn.abs() > MAX_HEADING_ERROR {
            self.free_time = 0.0;
        }
        if self.free_time < self.latency + SETTLING_TIME {
            self.start = now;
            return [0.0; 2];
        }
        let rate = MAX_RATE.min(MAX_PHASE / self.latency);
        let cross_track_gain = CROSS_TRACK_GAIN * (rate / MAX_RATE).powi(2);
        [rate * ahead, rate * turn + cross_track_gain * speed * left]
    }
}
