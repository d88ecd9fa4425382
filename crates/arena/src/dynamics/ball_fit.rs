//! Estimates a ball's rolling resistance and restitution from its measured positions.
//!
//! The log is cut into rolls, in which the ball touches nothing. A parabola through a roll gives its
//! deceleration. Two rolls that meet at a wall give the speeds before and after that bounce.

use botfield_control::{Estimate, Quantity};
use botfield_core::statistics::median;
use botfield_core::{GRAVITY, Sensed, Setup, Touched, Vec2};
use nalgebra::{DMatrix, DVector};

use super::statistics::mean;

/// A ball within this many metres of a body may touch it before the next picture.
const BODY_DISTANCE: f64 = 0.01;
/// A ball whose nearest approach to a wall is within this many metres has bounced off it.
const WALL_DISTANCE: f64 = 0.03;
/// Two samples that are more seconds apart than this belong to different rolls.
const MAX_SAMPLE_INTERVAL: f64 = 0.12;
/// Two capture times within this many seconds belong to the same frame.
const SAME_FRAME_TOLERANCE: f64 = 1e-4;
/// A roll ends where the ball is slower than this, in metres a second, since it then soon stops.
const MIN_SPEED: f64 = 0.06;
/// That speed is measured over this many samples to each side.
const SPEED_WINDOW: usize = 2;
/// The fewest samples from which a deceleration is fitted.
const MIN_ROLL_SAMPLES: usize = 8;
/// The fewest samples from which a speed beside a bounce is fitted, and the most.
const BOUNCE_SAMPLES: std::ops::RangeInclusive<usize> = 3..=10;
/// A slower impact than this, in metres a second, leaves too little rebound to measure.
const MIN_IMPACT_SPEED: f64 = 0.1;
/// The least noise that a position is taken to have, in metres.
const MIN_NOISE: f64 = 0.0003;
/// A roll whose positions scatter by more than this many metres was disturbed, and isn't used.
const MAX_NOISE: f64 = 0.004;
/// The share by which single rolls and bounces are taken to differ, as the floor and the walls do
/// from place to place.
const NATURAL_VARIATION: f64 = 0.03;
/// A value further from the median than this many deviations is an outlier.
const OUTLIER_DEVIATIONS: f64 = 4.0;
/// The least deviation of a result, as a share of its value. The errors of a camera's calibration
/// and timing are the same in every roll, so no number of rolls removes them.
const MIN_RELATIVE_DEVIATION: f64 = 0.015;
/// The same for a result from a single roll or bounce, which can't show how much they differ.
const SINGLE_RELATIVE_DEVIATION: f64 = 0.1;
/// A result whose deviation exceeds this share of its value is not reported.
const MAX_RELATIVE_DEVIATION: f64 = 0.3;

/// The measured positions of one ball, while no body is near it.
pub(super) struct BallLog {
    body: usize,
    samples: Vec<BallSample>,
    /// The capture time of the newest measurement, in seconds.
    newest: f64,
    /// Whether a body has been near the ball since the last sample.
    was_touched: bool,
}

#[derive(Clone, Copy)]
struct BallSample {
    time: f64,
    position: Vec2,
    /// The distance from the ball's surface to the nearest solid wall, in metres.
    wall_gap: f64,
    /// The unit vector toward that wall.
    toward_wall: Vec2,
    /// Whether the ball may have touched a body since the sample before.
    follows_touch: bool,
}

impl BallLog {
    pub fn new(body: usize) -> Self {
        Self { body, samples: Vec::new(), newest: f64::NEG_INFINITY, was_touched: false }
    }

    /// Adds the ball's measurement, if it is new.
    pub fn record(&mut self, setup: &Setup, sensed: &Sensed) {
        // A kick can come between two pictures, and leave the ball clear in both.
        self.was_touched |= sensed.contacts.iter().any(|contact| {
            matches!(contact.with, Touched::Body(other) if [contact.body, other].contains(&self.body))
        });
        let state = sensed.bodies[self.body];
        let time = sensed.time - state.raw_age;
        if time <= self.newest + SAME_FRAME_TOLERANCE {
            return;
        }
        self.newest = time;
        let position = state.raw.position();
        let radius = setup.bodies[self.body].bounding_radius();
        let mut others = (0..setup.bodies.len()).filter(|other| *other != self.body);
        if others.any(|other| {
            let offset = setup.bodies[other].shape.offset_from(sensed.bodies[other].raw, position);
            offset.length() < radius + BODY_DISTANCE
        }) {
            self.was_touched = true;
            return;
        }
        let solid = setup.walls.iter().filter(|wall| !wall.is_projected);
        let nearest = solid
            .map(|wall| wall.shape.offset_from(wall.pose, position))
            .min_by(|a, b| a.length().total_cmp(&b.length()));
        self.samples.push(BallSample {
            time,
            position,
            wall_gap: nearest.map_or(f64::INFINITY, |offset| offset.length() - radius),
            toward_wall: nearest.unwrap_or_default().normalize_or_zero(),
            follows_touch: std::mem::take(&mut self.was_touched),
        });
    }

    /// Returns the stretches in which the ball was seen to move, and touched nothing but walls.
    fn stretches(&self) -> impl Iterator<Item = &[BallSample]> {
        let unbroken = self
            .samples
            .chunk_by(|a, b| !b.follows_touch && b.time - a.time <= MAX_SAMPLE_INTERVAL);
        unbroken.map(|samples| {
            let is_fast = |window: &[BallSample]| {
                let (first, last) = (window[0], window[window.len() - 1]);
                first.position.distance(last.position) > MIN_SPEED * (last.time - first.time)
            };
            let last_fast = samples.windows(2 * SPEED_WINDOW + 1).rposition(is_fast);
            &samples[..last_fast.map_or(0, |start| start + SPEED_WINDOW + 1)]
        })
    }
}

/// Returns the rolling resistance and the restitution, as far as the logs determine them.
pub(super) fn estimate(logs: &[BallLog]) -> Vec<(Quantity, Estimate)> {
    let stretches: Vec<_> = logs.iter().flat_map(BallLog::stretches).map(cut_at_bounces).collect();
    let rolls = stretches.iter().flatten();
    let Some(deceleration) = pool(rolls.filter_map(|roll| deceleration(roll.samples)).collect())
    else {
        return Vec::new();
    };
    let bounces = stretches.iter().flat_map(|rolls| rolls.windows(2));
    let restitutions =
        bounces.filter_map(|pair| restitution(&pair[0], &pair[1], deceleration.value));
    let resistance = Estimate::new(deceleration.value / GRAVITY, deceleration.deviation / GRAVITY);
    let restitution = pool(restitutions.collect()).map(|value| (Quantity::Restitution, value));
    [(Quantity::RollingResistance, resistance)].into_iter().chain(restitution).collect()
}

/// Samples in which the ball touches nothing.
struct Roll<'a> {
    samples: &'a [BallSample],
    /// The sample after the last, which is the nearest to a wall, if the roll ends in a bounce.
    bounce: Option<BallSample>,
}

/// Cuts a stretch wherever the ball comes nearest to a wall. That sample belongs to neither roll.
fn cut_at_bounces(samples: &[BallSample]) -> Vec<Roll<'_>> {
    let mut rolls = Vec::new();
    let mut start = 0;
    for (index, sample) in samples.iter().enumerate() {
        let neighbours = [index.checked_sub(1), Some(index + 1)].into_iter().flatten();
        let mut neighbours = neighbours.filter_map(|index| samples.get(index));
        if sample.wall_gap < WALL_DISTANCE
            && neighbours.all(|next| next.wall_gap >= sample.wall_gap)
        {
            rolls.push(Roll { samples: &samples[start..index], bounce: Some(*sample) });
            start = index + 1;
        }
    }
    rolls.push(Roll { samples: &samples[start..], bounce: None });
    rolls
}

/// Fits a polynomial with `terms` coefficients to points of a time and a value. Returns the
/// coefficients from the constant on, or `None` if the points scatter too much.
fn fit_polynomial(points: &[(f64, f64)], terms: usize) -> Option<Vec<Estimate>> {
    let design =
        DMatrix::from_fn(points.len(), terms, |row, power| points[row].0.powi(power as i32));
    let values = DVector::from_iterator(points.len(), points.iter().map(|(_, value)| *value));
    let covariance = (design.transpose() * &design).try_inverse()?;
    let coefficients = &covariance * design.transpose() * &values;
    let freedom = points.len().checked_sub(terms).filter(|freedom| *freedom > 0)?;
    let noise = (design * &coefficients - values).norm() / (freedom as f64).sqrt();
    let estimate = |term: usize| {
        Estimate::new(coefficients[term], noise.max(MIN_NOISE) * covariance[(term, term)].sqrt())
    };
    (noise < MAX_NOISE).then(|| (0..terms).map(estimate).collect())
}

/// Returns the unit vector from the first of the samples to the last.
fn heading(samples: &[BallSample]) -> Option<Vec2> {
    (samples.last()?.position - samples.first()?.position).try_normalize()
}

/// Returns the deceleration during a roll, in metres a second squared.
fn deceleration(samples: &[BallSample]) -> Option<Estimate> {
    let ahead = heading(samples).filter(|_| samples.len() >= MIN_ROLL_SAMPLES)?;
    let point = |sample: &BallSample| (sample.time - samples[0].time, sample.position.dot(ahead));
    let [_, speed, curvature] =
        fit_polynomial(&samples.iter().map(point).collect::<Vec<_>>(), 3)?[..]
    else {
        return None;
    };
    (speed.value > MIN_SPEED)
        .then(|| Estimate::new(-2.0 * curvature.value, 2.0 * curvature.deviation))
}

/// Returns the restitution of the bounce between two rolls.
fn restitution(before: &Roll<'_>, after: &Roll<'_>, deceleration: f64) -> Option<Estimate> {
    let bounce = before.bounce?;
    // This gives the position and the speed toward the wall at the time of the sample `bounce`, and
    // the deceleration in that direction.
    let approach = |samples: &[BallSample]| {
        let ahead = heading(samples).filter(|_| BOUNCE_SAMPLES.contains(&samples.len()))?;
        let slowing = deceleration * ahead.dot(bounce.toward_wall);
        let point = |sample: &BallSample| {
            let time = sample.time - bounce.time;
            (time, sample.position.dot(bounce.toward_wall) + slowing * time * time / 2.0)
        };
        let line = fit_polynomial(&samples.iter().map(point).collect::<Vec<_>>(), 2)?;
        Some((line[0].value, line[1], slowing))
    };
    let most = *BOUNCE_SAMPLES.end();
    let (from, incoming, slowing_in) =
        approach(&before.samples[before.samples.len().saturating_sub(most)..])?;
    let (to, outgoing, slowing_out) = approach(&after.samples[..after.samples.len().min(most)])?;
    // The bounce itself is where the two lines cross.
    let time = (to - from) / (incoming.value - outgoing.value);
    let impact = incoming.value - slowing_in * time;
    let value = -(outgoing.value - slowing_out * time) / impact;
    let deviation = outgoing.deviation.hypot(value * incoming.deviation) / impact;
    (impact > MIN_IMPACT_SPEED && time.abs() < MAX_SAMPLE_INTERVAL && (0.0..=1.0).contains(&value))
        .then(|| Estimate::new(value, deviation))
}

/// Pools single estimates by their certainty. Returns `None` if there are none, or the result is too
/// uncertain.
fn pool(mut estimates: Vec<Estimate>) -> Option<Estimate> {
    let centre = median(estimates.iter().map(|estimate| estimate.value));
    let variation = NATURAL_VARIATION * centre;
    estimates
        .iter_mut()
        .for_each(|estimate| estimate.deviation = estimate.deviation.hypot(variation));
    estimates.retain(|estimate| {
        (estimate.value - centre).abs() <= OUTLIER_DEVIATIONS * estimate.deviation
    });
    let weight = |estimate: &Estimate| estimate.deviation.powi(-2);
    let total: f64 = estimates.iter().map(weight).sum();
    let value =
        estimates.iter().map(|estimate| weight(estimate) * estimate.value).sum::<f64>() / total;
    // If the estimates scatter by more than their deviations say, the result is less sure too.
    let scatter = |estimate: &Estimate| weight(estimate) * (estimate.value - value).powi(2);
    let inflation = mean(&estimates.iter().map(scatter).collect::<Vec<_>>()).value.max(1.0);
    let least =
        if estimates.len() > 1 { MIN_RELATIVE_DEVIATION } else { SINGLE_RELATIVE_DEVIATION };
    let deviation = (inflation / total).sqrt().hypot(least * value);
    (!estimates.is_empty() && deviation < MAX_RELATIVE_DEVIATION * value)
        .then(|| Estimate::new(value, deviation))
}
