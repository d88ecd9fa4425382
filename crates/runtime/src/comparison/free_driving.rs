//! Compares a robot's driving, where it touched nothing, with a ghost that has the floor to itself.
//!
//! Such a ghost's motion doesn't depend on where it is. So one path serves the whole run, and each
//! second of it is laid onto the pose that was measured at that second's start.

use botfield_control::Profile;
use botfield_core::{Pose, direction};
use botfield_sim::Ghost;

use super::paths::{PREDICTION_SECONDS, PathErrors, PathPrediction};
use super::recording::{Recording, TimedPose, windows};
use super::response::{MAX_EARLINESS, Motion, ResponseSums};

/// The seconds after a contact in which a robot is still getting back up to speed.
const SETTLING_SECONDS: f64 = 0.25;
/// The length of the steps that the response is fitted to, in seconds. Shorter ones show a delay
/// better, and longer ones have less of the camera's noise.
const STEP_SECONDS: f64 = 0.3;

/// What one robot's free driving shows.
pub(super) struct FreeDriving {
    pub errors: PathErrors,
    pub response: ResponseSums,
}

impl FreeDriving {
    /// Compares the robot that played `body` with its ghost under `profile`.
    pub fn of(recording: &Recording, profile: &Profile, body: usize) -> Self {
        let setup = &recording.setup;
        let wheelbase = setup.bodies[body].wheels().map_or(0.0, |wheels| wheels.wheelbase);
        // A picture's age is recorded, so a camera that is later than the profile shows only here.
        let extra_camera_delay = recording.camera_delay - profile.camera.delay;
        let mut errors = PathErrors::default();
        let mut response = ResponseSums::default();
        for run in &recording.runs {
            let commands = run.ticks.iter().map(|tick| tick.commands[body]);
            let poses = Ghost::unobstructed_path(setup, profile, body, commands);
            let ghost = GhostPath::new(poses, setup.tick);
            let last_time = run.ticks.len() as f64 * setup.tick - MAX_EARLINESS;
            for span in run.free_spans(body, setup.tick) {
                let settled_at = span.first().map_or(0.0, |first| first.time + SETTLING_SECONDS);
                let span = &span[span.partition_point(|sample| sample.time < settled_at)..];
                errors
                    .0
                    .extend(windows(span, PREDICTION_SECONDS).filter_map(|it| ghost.predict(it)));
                for step in windows(span, STEP_SECONDS) {
                    let [from, to] =
                        [0, step.len() - 1].map(|end| step[end].time + extra_camera_delay);
                    let measured =
                        step.windows(2).map(|it| Motion::between(it[0].pose, it[1].pose));
                    let predicted =
                        |delay| ghost.odometer(to - delay) - ghost.odometer(from - delay);
                    if to <= last_time {
                        response.add(measured.sum(), predicted, wheelbase);
                    }
                }
            }
        }
        Self { errors, response }
    }
}

/// A ghost's pose at each tick, and how far it has driven and turned by then.
struct GhostPath {
    poses: Vec<Pose>,
    odometer: Vec<Motion>,
    /// The length of a tick, in seconds.
    tick: f64,
}

impl GhostPath {
    fn new(poses: Vec<Pose>, tick: f64) -> Self {
        let mut odometer = vec![Motion::default()];
        for (index, pair) in poses.windows(2).enumerate() {
            odometer.push(odometer[index] + Motion::between(pair[0], pair[1]));
        }
        Self { poses, odometer, tick }
    }

    /// Returns the ticks before and after `time`, and the fraction of the way between them.
    fn locate(&self, time: f64) -> (usize, usize, f64) {
        let last = self.poses.len() - 1;
        let ticks = (time / self.tick).clamp(0.0, last as f64);
        (ticks as usize, (ticks as usize + 1).min(last), ticks.fract())
    }

    fn pose(&self, time: f64) -> Pose {
        let (before, after, fraction) = self.locate(time);
        self.poses[before].interpolate(self.poses[after], fraction)
    }

    fn odometer(&self, time: f64) -> Motion {
        let (before, after, fraction) = self.locate(time);
        self.odometer[before] + (self.odometer[after] - self.odometer[before]).scaled(fraction)
    }

    /// Predicts the pictures of `window` from the first of them.
    fn predict(&self, window: &[TimedPose]) -> Option<PathPrediction> {
        let start = window.first()?;
        let ghost_start = self.pose(start.time);
        let rotation = start.pose.angle - ghost_start.angle;
        let predict = |sample: &TimedPose| {
            let moved = self.pose(sample.time).position() - ghost_start.position();
            start.pose.position() + direction(rotation).rotate(moved)
        };
        let measured = window.iter().map(|sample| sample.pose.position()).collect();
        PathPrediction::if_moving(measured, window.iter().map(predict).collect())
    }
}
