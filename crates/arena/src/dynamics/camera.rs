//! What a log says of the camera: its rate, its losses and its noise.

use botfield_control::{Estimate, Quantity};
use botfield_core::statistics::rms;

use super::log::{LONGEST_INTERVAL, Log};
use super::model::Model;
use super::statistics::{mean, robust_spread};

/// Fewer poses than this say nothing of noise.
const ENOUGH: usize = 30;

pub(super) fn measure(log: &Log, model: &Model, tick: f64) -> Vec<(Quantity, Estimate)> {
    [rate_and_loss(log, tick), noise(log, model)].concat()
}

fn rate_and_loss(log: &Log, tick: f64) -> Vec<(Quantity, Estimate)> {
    let usual = log.usual_interval();
    let intervals = log.samples.windows(2).map(|pair| pair[1].time - pair[0].time);
    let intervals: Vec<f64> = intervals.filter(|interval| *interval <= LONGEST_INTERVAL).collect();
    // Poses that are logged at a loop's ticks come unevenly, and none of them is missing.
    let frames = |interval: &f64| {
        let is_skipped = usual < tick && *interval < usual + tick;
        if is_skipped { 1.0 } else { (interval / usual + 0.4).floor().max(1.0) }
    };
    let periods: Vec<f64> = intervals.iter().map(|interval| interval / frames(interval)).collect();
    let (period, taken) = (mean(&periods), intervals.iter().map(frames).sum::<f64>());
    if intervals.len() < ENOUGH {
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

/// The model's own errors are slow, so what lies between a pose and its two neighbours is noise. What
/// is added to that at speed is jitter in the poses' times.
fn noise(log: &Log, model: &Model) -> Vec<(Quantity, Estimate)> {
    let (errors, wheels) = (model.errors(log, &log.progress()), model.wheels(log));
    let stretches = log.stretches();
    let inner = stretches
        .fitted
        .iter()
        .chain(&stretches.held_out)
        .flat_map(|run| run.start + 1..run.end - 1);
    let inner: Vec<usize> = inner.collect();
    if inner.len() < ENOUGH {
        return Vec::new();
    }
    let [along, turn] = [0, 1].map(|channel| {
        let blips = inner.iter().map(|&index| {
            let [before, now, after] =
                [index - 1, index, index + 1].map(|at| (log.samples[at].time, errors[at][channel]));
            let share = (now.0 - before.0) / (after.0 - before.0);
            let blip = now.1 - before.1 - (after.1 - before.1) * share;
            let speed = model.of_robot(wheels[index].map(|wheel| wheel.speed))[channel];
            (speed.abs(), blip / (1.0 + share.powi(2) + (1.0 - share).powi(2)).sqrt())
        });
        let mut blips: Vec<(f64, f64)> = blips.collect();
        blips.sort_by(|a, b| a.0.total_cmp(&b.0));
        [&blips[..blips.len() / 2], &blips[blips.len() * 3 / 4..]].map(|part| {
            let sizes: Vec<f64> = part.iter().map(|(_, blip)| *blip).collect();
            (rms(part.iter().map(|(speed, _)| *speed)), robust_spread(&sizes))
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
            let surely_more = fast.1.value.max(slow.1.value) + fast.1.deviation + slow.1.deviation;
            Estimate::new(jitter(fast.1.value), jitter(surely_more) - jitter(fast.1.value))
        },
    );
    let surest = jitters
        .min_by(|a, b| a.deviation.total_cmp(&b.deviation))
        .filter(|jitter| jitter.deviation < 0.01);
    found.extend(surest.map(|jitter| (Quantity::CameraJitter, jitter)));
    found
}
