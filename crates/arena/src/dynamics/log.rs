//! What one robot was told and where it was seen, and the stretches of that which can be trusted.

use std::ops::Range;

use botfield_core::statistics::median;
use botfield_core::{Pose, direction, wrap_angle};

/// Seconds after which the wheels' speeds owe nothing more to what happened before.
pub(super) const SETTLING: f64 = 0.6;
/// Poses further apart than this many seconds may hide a whole turn.
pub(super) const LONGEST_INTERVAL: f64 = 0.35;
/// Time is cut into blocks of at most this many seconds, and one in four is held out of the fit.
const BLOCK: f64 = 4.0;

/// All of it is in the order of time.
#[derive(Debug, Clone, Default)]
pub(super) struct Log {
    /// Only a robot that has one can be trimmed.
    pub name: Option<String>,
    /// The battery's, to which the powers are scaled.
    pub volts: Option<f64>,
    /// Of the disc that the simulator takes it for.
    pub radius: Option<f64>,
    /// Each is in force from its time on.
    pub commands: Vec<(f64, [f64; 2])>,
    /// Each at the time that the host could first know it.
    pub samples: Vec<Sample>,
    /// When the commands aren't known, or don't explain the motion. They may overlap.
    pub breaks: Vec<Range<f64>>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Sample {
    pub time: f64,
    pub pose: Pose,
    pub near: Near,
}

/// What the robot may be touching.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Near {
    Nothing,
    /// One obstacle, which touches nothing else.
    Obstacle {
        body: usize,
        pose: Pose,
    },
    Other,
}

/// Ranges of samples, with no break and no contact.
#[derive(Default)]
pub(super) struct Stretches {
    pub fitted: Vec<Range<usize>>,
    pub held_out: Vec<Range<usize>>,
}

impl Log {
    pub fn usual_interval(&self) -> f64 {
        median(self.samples.windows(2).map(|pair| pair[1].time - pair[0].time))
    }

    /// Whether a motor had power at any time that bears on these samples.
    pub fn is_driven(&self, samples: &Range<usize>) -> bool {
        let after = |time: f64| self.commands.partition_point(|(since, _)| *since <= time);
        let first = after(self.samples[samples.start].time - SETTLING).saturating_sub(1);
        let commands = &self.commands[first..after(self.samples[samples.end - 1].time)];
        commands.iter().any(|(_, powers)| *powers != [0.0; 2])
    }

    pub fn powers_at(&self, time: f64) -> [f64; 2] {
        let after = self.commands.partition_point(|(since, _)| *since <= time);
        self.commands[..after].last().map_or([0.0; 2], |(_, powers)| *powers)
    }

    /// For each sample, the metres driven forward and the radians turned since the first.
    pub fn progress(&self) -> Vec<[f64; 2]> {
        let steps = self.samples.windows(2).scan([0.0; 2], |[along, turned], pair| {
            let (from, to) = (pair[0].pose, pair[1].pose);
            let turn = wrap_angle(to.angle - from.angle);
            let chord = (to.position() - from.position()).dot(direction(from.angle + turn / 2.0));
            (*along, *turned) = (*along + chord / chord_of_arc(turn), *turned + turn);
            Some([*along, *turned])
        });
        [[0.0; 2]].into_iter().chain(steps).collect()
    }

    pub fn stretches(&self) -> Stretches {
        let span = |(first, last): (&Sample, &Sample)| first.time..last.time;
        let whole = self.samples.first().zip(self.samples.last()).map_or(0.0..0.0, span);
        let block = ((whole.end - whole.start) / 8.0).clamp(1.3, BLOCK);
        let is_held_out =
            |index: usize| ((self.samples[index].time - whole.start) / block) as u64 % 4 == 3;
        let mut is_clean = vec![true; self.samples.len()];
        let contacts = self.samples.iter().filter(|sample| sample.near != Near::Nothing);
        let contacts = contacts.map(|sample| sample.time - 0.05..sample.time + SETTLING / 2.0);
        for Range { start, end } in self.breaks.iter().cloned().chain(contacts) {
            let before = |time: f64| self.samples.partition_point(|sample| sample.time < time);
            is_clean[before(start)..before(end)].fill(false);
        }
        let indices: Vec<usize> =
            (0..self.samples.len()).filter(|index| is_clean[*index]).collect();
        let runs = indices.chunk_by(|&a, &b| {
            b == a + 1
                && self.samples[b].time - self.samples[a].time <= LONGEST_INTERVAL
                && is_held_out(a) == is_held_out(b)
        });
        let (held_out, fitted) =
            runs.map(|run| run[0]..run[0] + run.len()).partition(|run| is_held_out(run.start));
        Stretches { fitted, held_out }
    }

    /// Cuts stretches into windows of about a second.
    pub fn windows(&self, stretches: &[Range<usize>]) -> Vec<Range<usize>> {
        let cut = |stretch: &Range<usize>| {
            let seconds = self.samples[stretch.end - 1].time - self.samples[stretch.start].time;
            let (count, Range { start, end }) =
                ((seconds.round() as usize).max(1), stretch.clone());
            let edge = move |index: usize| start + (end - start) * index / count;
            (0..count)
                .map(move |index| edge(index)..edge(index + 1))
                .filter(move |window| seconds > 0.25 && window.len() >= 3)
        };
        stretches.iter().flat_map(cut).collect()
    }
}

/// The chord's share of the length of an arc that turns by `turn`.
pub(super) fn chord_of_arc(turn: f64) -> f64 {
    if turn.abs() < 1e-6 { 1.0 } else { (turn / 2.0).sin() / (turn / 2.0) }
}
