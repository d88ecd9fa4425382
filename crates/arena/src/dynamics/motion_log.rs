//! One robot's commands and measured poses, and their split into fitting and validation data.

use std::ops::Range;

use botfield_control::MeasuredRobot;
use botfield_core::statistics::median;
use botfield_core::{Pose, direction, wrap_angle};

/// The seconds after which the wheel speeds no longer depend on earlier commands.
pub(super) const SETTLING_TIME: f64 = 0.6;
/// Poses further apart than this many seconds may hide a whole turn.
pub(super) const MAX_SAMPLE_INTERVAL: f64 = 0.35;
/// The log is cut into blocks of at most this many seconds. Every fourth is held out of the fit.
const MAX_BLOCK_TIME: f64 = 4.0;
/// The least seconds in a block, so that a prediction of one second fits into it.
const MIN_BLOCK_TIME: f64 = 1.3;
/// The number of blocks that a log is cut into, if their length allows it.
const WANTED_BLOCKS: f64 = 8.0;
/// The seconds before a possible contact whose samples are left out too.
const CONTACT_MARGIN: f64 = 0.05;
/// A run of samples must last more seconds than this to be fitted.
const MIN_WINDOW_TIME: f64 = 0.25;
/// The fewest samples in a window that is fitted.
const MIN_WINDOW_SAMPLES: usize = 3;

/// One robot's commands and measured poses, each in time order. Times are in seconds.
#[derive(Debug, Clone, Default)]
pub(super) struct MotionLog {
    /// The robot's name, which the arena needs to correct this robot's motor powers in a match.
    pub name: Option<String>,
    /// The battery voltage that the powers refer to. A power that was sent at another voltage is
    /// logged as the one that has the same effect at this voltage.
    pub volts: Option<f64>,
    /// The radius of the disc that stands for the robot in the simulator, in metres.
    pub radius: Option<f64>,
    /// Each command's time, and its left and right power. It holds until the next command.
    pub commands: Vec<(f64, [f64; 2])>,
    /// For each command, the battery's voltage over `volts`. It is empty if that isn't known.
    pub supplies: Vec<f64>,
    /// An earlier measurement of the robot. Its model stands unless this log shows another.
    pub earlier: Option<MeasuredRobot>,
    /// The poses, each stamped with the time at which it reached the computer.
    pub samples: Vec<PoseSample>,
    /// The times at which the commands are unknown, or don't explain the motion. They may overlap.
    pub invalid_spans: Vec<Range<f64>>,
}

/// One measured pose.
#[derive(Debug, Clone, Copy)]
pub(super) struct PoseSample {
    pub time: f64,
    pub pose: Pose,
    pub proximity: Proximity,
}

/// What the robot may be touching.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Proximity {
    Nothing,
    /// The robot is next to one obstacle, which touches nothing else.
    Obstacle {
        body: usize,
        pose: Pose,
    },
    /// The robot is next to a wall, another robot or several bodies.
    Other,
}

/// The ranges of valid, contact-free samples, split into fitting and validation data.
#[derive(Default)]
pub(super) struct DataSplit {
    pub fitted: Vec<Range<usize>>,
    pub held_out: Vec<Range<usize>>,
}

impl MotionLog {
    /// Returns the median time between two poses, in seconds.
    pub fn median_interval(&self) -> f64 {
        median(self.samples.windows(2).map(|pair| pair[1].time - pair[0].time))
    }

    /// Whether a motor had power at any time that affects these samples.
    pub fn is_driven(&self, samples: &Range<usize>) -> bool {
        let count_until = |time: f64| self.commands.partition_point(|(since, _)| *since <= time);
        let first = count_until(self.samples[samples.start].time - SETTLING_TIME).saturating_sub(1);
        let commands = &self.commands[first..count_until(self.samples[samples.end - 1].time)];
        commands.iter().any(|(_, powers)| *powers != [0.0; 2])
    }

    /// Returns the powers that one command sent, and the supply that they had.
    pub fn sent(&self, command: usize) -> ([f64; 2], f64) {
        let supply = self.supplies.get(command).copied().unwrap_or(1.0);
        (self.commands[command].1.map(|power| power / supply), supply)
    }

    /// Returns the same for the command that was in force at `time`.
    pub fn sent_at(&self, time: f64) -> ([f64; 2], f64) {
        let after = self.commands.partition_point(|(since, _)| *since <= time);
        after.checked_sub(1).map_or(([0.0; 2], 1.0), |command| self.sent(command))
    }

    /// Returns, for each sample, the metres driven forward and the radians turned since the first.
    pub fn odometry(&self) -> Vec<[f64; 2]> {
        let steps = self.samples.windows(2).scan([0.0; 2], |[along, turned], pair| {
            let from = pair[0].pose;
            let to = pair[1].pose;
            let turn = wrap_angle(to.angle - from.angle);
            let chord = (to.position() - from.position()).dot(direction(from.angle + turn / 2.0));
            *along += chord / chord_to_arc_ratio(turn);
            *turned += turn;
            Some([*along, *turned])
        });
        [[0.0; 2]].into_iter().chain(steps).collect()
    }

    /// Splits the usable samples into fitting and validation data.
    pub fn split(&self) -> DataSplit {
        let span = |(first, last): (&PoseSample, &PoseSample)| first.time..last.time;
        let whole = self.samples.first().zip(self.samples.last()).map_or(0.0..0.0, span);
        let block_time =
            ((whole.end - whole.start) / WANTED_BLOCKS).clamp(MIN_BLOCK_TIME, MAX_BLOCK_TIME);
        let is_held_out =
            |index: usize| ((self.samples[index].time - whole.start) / block_time) as u64 % 4 == 3;
        let mut is_clean = vec![true; self.samples.len()];
        let contacts = self.samples.iter().filter(|sample| sample.proximity != Proximity::Nothing);
        let contacts =
            contacts.map(|sample| sample.time - CONTACT_MARGIN..sample.time + SETTLING_TIME / 2.0);
        for Range { start, end } in self.invalid_spans.iter().cloned().chain(contacts) {
            let count_before =
                |time: f64| self.samples.partition_point(|sample| sample.time < time);
            is_clean[count_before(start)..count_before(end)].fill(false);
        }
        let indices: Vec<usize> =
            (0..self.samples.len()).filter(|index| is_clean[*index]).collect();
        let runs = indices.chunk_by(|&a, &b| {
            b == a + 1
                && self.samples[b].time - self.samples[a].time <= MAX_SAMPLE_INTERVAL
                && is_held_out(a) == is_held_out(b)
        });
        let (held_out, fitted) =
            runs.map(|run| run[0]..run[0] + run.len()).partition(|run| is_held_out(run.start));
        DataSplit { fitted, held_out }
    }

    /// Cuts ranges of samples into windows of about a second.
    pub fn windows(&self, segments: &[Range<usize>]) -> Vec<Range<usize>> {
        let cut = |segment: &Range<usize>| {
            let seconds = self.samples[segment.end - 1].time - self.samples[segment.start].time;
            let count = (seconds.round() as usize).max(1);
            let Range { start, end } = segment.clone();
            let boundary = move |index: usize| start + (end - start) * index / count;
            (0..count).map(move |index| boundary(index)..boundary(index + 1)).filter(
                move |window| seconds > MIN_WINDOW_TIME && window.len() >= MIN_WINDOW_SAMPLES,
            )
        };
        segments.iter().flat_map(cut).collect()
    }
}

/// Returns the ratio of chord to length for an arc that turns by `turn` radians.
pub(super) fn chord_to_arc_ratio(turn: f64) -> f64 {
    if turn.abs() < 1e-6 { 1.0 } else { (turn / 2.0).sin() / (turn / 2.0) }
}
