//! Estimates a camera's frame rate, frame loss, noise and timing jitter from a motion log.
//!
//! A motion log holds one robot's commands and measured poses. A residual is the measured motion
//! less the motion that the fitted drive model predicts.

use botfield_control::{Estimate, Quantity};
use botfield_core::statistics::rms;

use super::drive_model::DriveModel;
use super::motion_log::{MAX_SAMPLE_INTERVAL, MotionLog};
use super::statistics::robust_deviation;

/// Fewer poses than this are too few for statistics.
const MIN_SAMPLES: usize = 30;
/// The share of a frame's lateness by which the frames after it are expected later. Less would lose
/// track of a camera whose rate drifts, and more would take a late frame for a lost one.
const PHASE_GAIN: f64 = 0.1;
/// How often the frames are counted, each time with the period that the last count gave.
const COUNTING_ROUNDS: usize = 4;
/// The least uncertainty that is claimed for the frame rate, in hertz.
const MIN_RATE_DEVIATION: f64 = 0.01;
/// Jitter shows only if the fast samples are this many times as fast as the slow ones.
const MIN_SPEED_RATIO: f64 = 1.5;
/// A jitter that is more uncertain than this, in seconds, is not reported.
const MAX_JITTER_DEVIATION: f64 = 0.01;

/// The noise in a group of samples at similar speeds.
struct SpeedGroup {
    rms_speed: f64,
    noise: Estimate,
}

/// Returns each camera quantity that the log determines. `tick` is the period in seconds at which
/// poses were logged, or 0 if every frame was.
pub(super) fn measure(log: &MotionLog, model: &DriveModel, tick: f64) -> Vec<(Quantity, Estimate)> {
    [rate_and_loss(log, tick), noise_and_jitter(log, model)].concat()
}

/// Estimates the frame rate and the share of lost frames from the intervals between poses.
fn rate_and_loss(log: &MotionLog, tick: f64) -> Vec<(Quantity, Estimate)> {
    let median = log.median_interval();
    let intervals = log.samples.windows(2).map(|pair| pair[1].time - pair[0].time);
    let intervals: Vec<f64> =
        intervals.filter(|interval| *interval <= MAX_SAMPLE_INTERVAL).collect();
    if intervals.len() < MIN_SAMPLES {
        return Vec::new();
    }
    // A camera that is faster than the tick has frames that are never logged, and those don't count
    // as lost.
    let is_due_to_logging = |interval: f64| median < tick && interval < median + tick;
    // A frame's lateness is carried on to the next interval, which is shorter by as much.
    let count_frames = |period: f64| {
        let counts = intervals.iter().scan(0.0, |lateness, interval| {
            if is_due_to_logging(*interval) {
                return Some(1.0);
            }
            let frames = ((interval + *lateness) / period).round();
            *lateness = (interval + *lateness - frames * period) * (1.0 - PHASE_GAIN);
            Some(frames)
        });
        counts.sum::<f64>().max(intervals.len() as f64)
    };
    let seconds: f64 = intervals.iter().sum();
    let frames_taken =
        (1..COUNTING_ROUNDS).fold(count_frames(median), |frames, _| count_frames(seconds / frames));
    let missed = frames_taken - intervals.len() as f64;
    // The count may be off by a frame at each end.
    let rate_deviation = (1.0 / seconds).max(MIN_RATE_DEVIATION);
    vec![
        (Quantity::CameraRate, Estimate::new(frames_taken / seconds, rate_deviation)),
        (
            Quantity::CameraLoss,
            Estimate::new(missed / frames_taken, missed.max(1.0).sqrt() / frames_taken),
        ),
    ]
}

/// Estimates the pose noise and the timestamp jitter.
///
/// Model error changes slowly, so the difference between a residual and the line through its two
/// neighbours is measurement noise. Any extra noise at high speed is jitter in the timestamps.
fn noise_and_jitter(log: &MotionLog, model: &DriveModel) -> Vec<(Quantity, Estimate)> {
    let residuals = model.residuals(log, &log.odometry());
    let states = model.states(log);
    let split = log.split();
    let with_neighbours =
        split.fitted.iter().chain(&split.held_out).flat_map(|run| run.start + 1..run.end - 1);
    let with_neighbours: Vec<usize> = with_neighbours.collect();
    if with_neighbours.len() < MIN_SAMPLES {
        return Vec::new();
    }
    // Channel 0 is the distance driven, and channel 1 the angle turned. Each gives two groups: the
    // slowest half of the samples, and the fastest quarter.
    let [along, turn] = [0, 1].map(|channel| {
        let deviations = with_neighbours.iter().map(|&index| {
            let [(time_before, before), (time, residual), (time_after, after)] =
                [index - 1, index, index + 1]
                    .map(|at| (log.samples[at].time, residuals[at][channel]));
            let fraction = (time - time_before) / (time_after - time_before);
            let deviation = residual - before - (after - before) * fraction;
            let speed = model.dynamics.body_motion(states[index].drive.speeds)[channel];
            // The difference holds the noise of three poses, so it is scaled to that of one.
            (speed.abs(), deviation / (1.0 + fraction.powi(2) + (1.0 - fraction).powi(2)).sqrt())
        });
        let mut deviations: Vec<(f64, f64)> = deviations.collect();
        deviations.sort_by(|a, b| a.0.total_cmp(&b.0));
        [&deviations[..deviations.len() / 2], &deviations[deviations.len() * 3 / 4..]].map(|part| {
            let sizes: Vec<f64> = part.iter().map(|(_, deviation)| *deviation).collect();
            SpeedGroup {
                rms_speed: rms(part.iter().map(|(speed, _)| *speed)),
                noise: robust_deviation(&sizes),
            }
        })
    });
    let ([slow_along, _], [slow_turn, _]) = (&along, &turn);
    let mut estimates =
        vec![(Quantity::PositionNoise, slow_along.noise), (Quantity::AngleNoise, slow_turn.noise)];
    let jitters = [along, turn]
        .into_iter()
        .filter(|[slow, fast]| fast.rms_speed > MIN_SPEED_RATIO * slow.rms_speed)
        .map(|[slow, fast]| {
            // A group's variance is the variance at rest plus (speed × jitter)².
            let jitter = |fast_noise: f64| {
                ((fast_noise.powi(2) - slow.noise.value.powi(2)).max(0.0)
                    / (fast.rms_speed.powi(2) - slow.rms_speed.powi(2)))
                .sqrt()
            };
            let upper_bound = fast.noise.value.max(slow.noise.value)
                + fast.noise.deviation
                + slow.noise.deviation;
            Estimate::new(jitter(fast.noise.value), jitter(upper_bound) - jitter(fast.noise.value))
        });
    let most_precise = jitters
        .min_by(|a, b| a.deviation.total_cmp(&b.deviation))
        .filter(|jitter| jitter.deviation < MAX_JITTER_DEVIATION);
    estimates.extend(most_precise.map(|jitter| (Quantity::CameraJitter, jitter)));
    estimates
}
