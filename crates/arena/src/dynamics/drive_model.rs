//! The model that is fitted to a log: the simulator's equations of motion, behind a delay.
//!
//! Its steps end at each command and each pose, so that its output is smooth in the delay.

use std::ops::Range;

use botfield_control::{DriveDynamics, DriveState, HandlingProfile, MotorProfile};
use botfield_core::{Pose, Vec2, direction};

use super::motion_log::{MotionLog, chord_to_arc_ratio};

/// The longest step, in seconds. It is just over the simulator's usual tick.
const MAX_STEP: f64 = 0.021;
/// A step that is a smaller share of the lag than this would lose digits to rounding.
const MIN_DECAY: f64 = 1e-4;
/// After this many seconds at one command, the speeds are taken to be steady.
const STEADY_AFTER: f64 = 5.0;

/// The parameters of one robot.
#[derive(Debug, Clone, Copy)]
pub(super) struct DriveModel {
    /// The seconds from a command to the pose that shows it.
    pub delay: f64,
    pub dynamics: DriveDynamics,
}

/// The state of a robot on its way through a log.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct ModelState {
    /// The metres that the left and the right wheel have rolled.
    pub distances: [f64; 2],
    pub drive: DriveState,
}

impl DriveModel {
    /// Returns the same geometry and gains, with wheels that take their commands' speeds at once.
    pub fn ideal(self) -> Self {
        let motors = [MotorProfile::default(); 2];
        let handling = HandlingProfile::default();
        Self { delay: 0.0, dynamics: DriveDynamics { motors, handling, ..self.dynamics } }
    }

    /// Returns each wheel's steady speed at these powers in straight driving, in m/s.
    pub fn steady_speeds(&self, powers: [f64; 2]) -> [f64; 2] {
        let DriveDynamics { gains, motors, .. } = self.dynamics;
        [0, 1].map(|side| gains[side] * motors[side].response(powers[side]))
    }

    /// Simulates the log's commands, and returns the state at each sample.
    pub fn states(&self, log: &MotionLog) -> Vec<ModelState> {
        let mut changes =
            log.commands.iter().map(|(time, _)| time + self.delay).enumerate().peekable();
        let mut now = None;
        let mut state = ModelState::default();
        let mut sent = ([0.0; 2], 1.0);
        let mut run_until = |time: f64, sent| {
            self.run(&mut state, sent, time - now.replace(time).unwrap_or(time));
            state
        };
        let at_samples = log.samples.iter().map(|sample| {
            while let Some((command, time)) = changes.next_if(|(_, time)| *time < sample.time) {
                run_until(time, sent);
                sent = log.sent(command);
            }
            run_until(sample.time, sent)
        });
        at_samples.collect()
    }

    /// Advances by `seconds` at constant powers and supply.
    fn run(&self, state: &mut ModelState, (powers, supply): ([f64; 2], f64), seconds: f64) {
        let ModelState { distances, drive } = state;
        if powers == [0.0; 2] && *drive == DriveState::default() {
            return;
        }
        let mut left = seconds.min(STEADY_AFTER);
        while left > 0.0 {
            let step = left.min(MAX_STEP);
            let before = drive.speeds;
            self.dynamics.advance(drive, powers, supply, step);
            for side in 0..2 {
                // The old speed counts for half of a short step, and not at all with no lag.
                let decay = (step / self.dynamics.motors[side].lag).max(MIN_DECAY);
                let old_share = 1.0 / decay - 1.0 / decay.exp_m1();
                let speed = drive.speeds[side] + (before[side] - drive.speeds[side]) * old_share;
                distances[side] += speed * step;
            }
            left -= step;
        }
        for (distance, speed) in distances.iter_mut().zip(drive.speeds) {
            *distance += speed * (seconds - STEADY_AFTER).max(0.0);
        }
    }

    /// Predicts, for each sample, the metres driven forward and the radians turned so far.
    /// [`MotionLog::odometry`] gives the measured ones.
    pub fn odometry(&self, log: &MotionLog) -> Vec<[f64; 2]> {
        self.states(log).iter().map(|state| self.dynamics.body_motion(state.distances)).collect()
    }

    /// Returns the `measured` odometry less the predicted one.
    pub fn residuals(&self, log: &MotionLog, measured: &[[f64; 2]]) -> Vec<[f64; 2]> {
        measured.iter().zip(self.odometry(log)).map(|(a, b)| [a[0] - b[0], a[1] - b[1]]).collect()
    }
}

/// Dead-reckons the poses that `odometry` gives, from the measured pose at the start of `samples`.
/// `side_slip` is that of the [`HandlingProfile`].
pub(super) fn integrate_path(
    log: &MotionLog,
    odometry: &[[f64; 2]],
    side_slip: f64,
    samples: Range<usize>,
) -> Vec<Pose> {
    let start = log.samples[samples.start].pose;
    let steps = (samples.start + 1..samples.end).scan(start, |pose, to| {
        let [along, turn] = [0, 1].map(|index| odometry[to][index] - odometry[to - 1][index]);
        let spin = turn / (log.samples[to].time - log.samples[to - 1].time);
        let chord = Vec2::new(1.0, -side_slip * spin) * along * chord_to_arc_ratio(turn);
        let moved = direction(pose.angle + turn / 2.0).rotate(chord);
        *pose = Pose::at(pose.position() + moved, pose.angle + turn);
        Some(*pose)
    });
    [start].into_iter().chain(steps).collect()
}
