//! Tries a model on the driving that its fit never saw.

use std::ops::Range;

use botfield_core::Pose;

use super::log::Log;
use super::model::{Model, path};

/// Seconds that are predicted, and between the starts of two predictions.
const HORIZON: f64 = 1.0;
const STRIDE: f64 = 0.1;

/// One second from one measured pose. Each list holds what was measured, what the model says, and
/// what it would say with no delay, lag or dead band.
pub(super) struct Prediction {
    pub time: f64,
    pub paths: [Vec<Pose>; 3],
}

/// Speed and rate of turn over one held-out stretch: times, each with the same three.
pub(super) type Trace = Vec<(f64, [[f64; 2]; 3])>;

#[derive(Default)]
pub(super) struct Trial {
    pub predictions: Vec<Prediction>,
    pub traces: Vec<Trace>,
}

impl Prediction {
    /// Metres by which the model, and the ideal one, miss the end.
    pub fn misses(&self) -> [f64; 2] {
        let end = |index: usize| self.paths[index].last().copied().unwrap_or_default().position();
        [1, 2].map(|index| end(index).distance(end(0)))
    }
}

impl Trial {
    pub fn new(log: &Log, model: &Model, held_out: &[Range<usize>]) -> Self {
        let progress = [log.progress(), model.progress(log), model.ideal().progress(log)];
        let (time, mut trial) = (|index: usize| log.samples[index].time, Self::default());
        let slack = log.usual_interval() / 2.0;
        for stretch in held_out.iter().filter(|stretch| log.is_driven(stretch)) {
            for start in stretch.clone() {
                let end =
                    (start..stretch.end).find(|end| time(*end) - time(start) >= HORIZON - slack);
                let is_due =
                    trial.predictions.last().is_none_or(|last| time(start) - last.time >= STRIDE);
                let Some(second) =
                    end.map(|end| start..end + 1).filter(|second| is_due && log.is_driven(second))
                else {
                    continue;
                };
                let measured =
                    log.samples[second.clone()].iter().map(|sample| sample.pose).collect();
                let [fitted, ideal] =
                    [1, 2].map(|index| path(log, &progress[index], second.clone()));
                trial
                    .predictions
                    .push(Prediction { time: time(start), paths: [measured, fitted, ideal] });
            }
            let rates = |to: usize| {
                let seconds = time(to) - time(to - 1);
                let rate = |values: &Vec<[f64; 2]>| {
                    [0, 1].map(|channel| (values[to][channel] - values[to - 1][channel]) / seconds)
                };
                (time(to) - seconds / 2.0, progress.each_ref().map(rate))
            };
            trial.traces.push((stretch.start + 1..stretch.end).map(rates).collect());
        }
        trial
    }
}
