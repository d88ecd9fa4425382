//! Estimates a camera's frame rate, frame loss, noise and timing jitter from a motion log.

use botfield_control::{Estimate, Quantity};
use botfield_core::statistics::rms;

use super::drive_model::DriveModel;
use super::motion_log::{MAX_SAMPLE_INTERVAL, MotionLog};
use super::statistics::{mean, robust_deviation};

/// Fewer poses than this are too few for statistics.
const MIN_SAMPLES: usize = 30;

/// Returns each camera quantity that the log determines. `tick` is the period in seconds at which
/// poses were logged, or 0 if every frame was.
pub(super) fn measure(log: &MotionLog, model: &DriveModel, tick: f64) -> Vec<(Quantity, Estimate)> {
    [rate_and_loss(log, tick), noise(log, model)].concat()
}

/// Estimates the frame rate and the share of lost frames from the intervals between poses.
fn rate_and_loss(log: &MotionLog, tick: f64) -> Vec<(Quantity, Estimate)> {
    let median = log.median_interval();
    let intervals = log.samples.windows(2).map(|pair| pair[1].time - pair[0].time);
    let intervals: Vec<f64> =
        intervals.filter(|interval| *interval <= MAX_SAMPLE_INTERVAL).collect();
    // Poses that are logged once a tick arrive unevenly, although no frame was lost.
    let frames = |interval: &f64| {
        let is_skipped = median < tick && *interval < median + tick;
        if is_skipped { 1.0 } else { (interval / median + 0.4).floor().max(1.0) }
    };
    let periods: Vec<f64> = intervals.iter().map(|interval| interval / frames(interval)).collect();
    let period = mean(&periods);
    let taken = intervals.iter().map(frames).sum::<f64>();
    if intervals.len() < MIN_SAMPLES {
        return Vec::new();
    }
    let missed = taken - intervals.len() as f64;
    vec![
        (
            Quantity::CameraRate,
            Estimate::new(1.0 / period.value, (period.deviation / period.value.powi(2)).max(0.01)),
        ),
        (Quantity::CameraLoss, Estimate::new(missed / taken, missed.max(1.0).sqrt() / taken)),
    ]
}

/// Estimates the pose noise and the timestamp jitter.
///
/// Model error changes slowly, so the difference between a residual and the line through its two
/// neighbours is measurement noise. Any extra noise at high speed is jitter in the timestamps.
fn noise(log: &MotionLog, model: &DriveModel) -> Vec<(Quantity, Estimate)> {
    let residuals = model.residuals(log, &log.odometry());
    let wheels = model.wheels(log);
    let split = log.split();
    let inner =
        split.fitted.iter().chain(&split.held_out).flat_map(|run| run.start + 1..run.end - 1);
    let inner: Vec<usize> = inner.collect();
    if inner.len() < MIN_SAMPLES {
        return Vec::new();
    }
    // Each channel gives (RMS speed, noise) for the slowest half and the fastest quarter of
    // samples.
    let [along, turn] = [0, 1].map(|channel| {
        let deviations = inner.iter().map(|&index| {
            let [before, now, after] = [index - 1, index, index + 1]
                .map(|at| (log.samples[at].time, residuals[at][channel]));
            let share = (now.0 - before.0) / (after.0 - before.0);
            let deviation = now.1 - before.1 - (after.1 - before.1) * share;
            let speed = model.body_motion(wheels[index].map(|wheel| wheel.speed))[channel];
            (speed.abs(), deviation / (1.0 + share.powi(2) + (1.0 - share).powi(2)).sqrt())
        });
        let mut deviations: Vec<(f64, f64)> = deviations.collect();
        deviations.sort_by(|a, b| a.0.total_cmp(&b.0));
        [&deviations[..deviations.len() / 2], &deviations[deviations.len() * 3 / 4..]].map(|part| {
            let sizes: Vec<f64> = part.iter().map(|(_, deviation)| *deviation).collect();
            (rms(part.iter().map(|(speed, _)| *speed)), robust_deviation(&sizes))
        })
    });
    let mut found = vec![(Quantity::PositionNoise, along[0].1), (Quantity::AngleNoise, turn[0].1)];
    let jitters = [along, turn].into_iter().filter(|[slow, fast]| fast.0 > 1.5 * slow.0).map(
        |[slow, fast]| {
            let jitter = |at_speed: f64| {
                ((at_speed.powi(2) - slow.1.value.powi(2)).max(0.0)
                    / (fast.0.powi(2) - slow.0.powi(2)))
                .sqrt()
            };
            let upper_bound = fast.1.value.max(slow.1.value) + fast.1.deviation + slow.1.deviation;
            Estimate::new(jitter(fast.1.value), jitter(upper_bound) - jitter(fast.1.value))
        },
    );
    let most_precise = jitters
        .min_by(|a, b| a.deviation.total_cmp(&b.deviation))
        .filter(|jitter| jitter.deviation < 0.01);
    found.extend(most_precise.map(|jitter| (Quantity::CameraJitter, jitter)));
    found
}
