//! Validates a fitted model on the driving that was held out of the fit.
//!
//! The ideal model, which is shown for comparison, is the fitted one with wheels that take their
//! commands' speeds at once. Odometry is the metres driven and the radians turned up to each pose.

use std::ops::Range;

use botfield_core::Pose;

use super::drive_model::{DriveModel, integrate_path};
use super::motion_log::MotionLog;

/// The length of a prediction, in seconds.
const HORIZON: f64 = 1.0;
/// The seconds between the starts of two predictions.
const STRIDE: f64 = 0.1;
/// The index of the measured motion in each array of three.
const MEASURED: usize = 0;
/// The index of the fitted model's motion.
const FITTED: usize = 1;
/// The index of the ideal model's motion.
const IDEAL: usize = 2;

/// An open-loop prediction over [`HORIZON`] from one measured pose.
pub(super) struct Prediction {
    pub time: f64,
    /// The measured path, the fitted model's, and that of the model with no delay, lag or dead
    /// band.
    pub paths: [Vec<Pose>; 3],
}

/// The velocities over one held-out segment. Each item is a time, with the speed and turn rate of
/// the measured, fitted and ideal motion.
pub(super) type VelocityTrace = Vec<(f64, [[f64; 2]; 3])>;

/// The predictions and velocity traces for one robot's held-out driving.
#[derive(Default)]
pub(super) struct Validation {
    pub predictions: Vec<Prediction>,
    pub traces: Vec<VelocityTrace>,
}

impl Prediction {
    /// Returns the end position errors of the fitted and the ideal model, in metres.
    pub fn end_errors(&self) -> [f64; 2] {
        let end = |index: usize| self.paths[index].last().copied().unwrap_or_default().position();
        [FITTED, IDEAL].map(|index| end(index).distance(end(MEASURED)))
    }
}

impl Validation {
    pub fn new(log: &MotionLog, model: &DriveModel, held_out: &[Range<usize>]) -> Self {
        let odometry = [log.odometry(), model.odometry(log), model.ideal().odometry(log)];
        let time = |index: usize| log.samples[index].time;
        let mut validation = Self::default();
        // A prediction ends at the pose that is nearest to the horizon.
        let slack = log.median_interval() / 2.0;
        for segment in held_out.iter().filter(|segment| log.is_driven(segment)) {
            for start in segment.clone() {
                let end =
                    (start..segment.end).find(|end| time(*end) - time(start) >= HORIZON - slack);
                let is_due = validation
                    .predictions
                    .last()
                    .is_none_or(|last| time(start) - last.time >= STRIDE);
                let Some(span) =
                    end.map(|end| start..end + 1).filter(|span| is_due && log.is_driven(span))
                else {
                    continue;
                };
                let measured = log.samples[span.clone()].iter().map(|sample| sample.pose).collect();
                let [fitted, ideal] = [(FITTED, model.dynamics.handling.side_slip), (IDEAL, 0.0)]
                    .map(|(index, slip)| integrate_path(log, &odometry[index], slip, span.clone()));
                validation
                    .predictions
                    .push(Prediction { time: time(start), paths: [measured, fitted, ideal] });
            }
            let rates = |to: usize| {
                let seconds = time(to) - time(to - 1);
                let rate = |values: &Vec<[f64; 2]>| {
                    [0, 1].map(|channel| (values[to][channel] - values[to - 1][channel]) / seconds)
                };
                (time(to) - seconds / 2.0, odometry.each_ref().map(rate))
            };
            validation.traces.push((segment.start + 1..segment.end).map(rates).collect());
        }
        validation
    }
}
