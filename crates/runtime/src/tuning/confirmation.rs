//! Tests the best candidate against the baseline, on seeds that played no part in choosing it.
//!
//! The two play the same matches, and each seed gives one difference, since its matches share their
//! luck. If the two are equally good, each difference is as likely to have the other sign. Their
//! sum is then about normal, with the sum of their squares as its variance.

use serde::Serialize;

use super::SweepVerdict;
use super::outcome::{Outcome, Summary};

/// The standard deviations that a gain must exceed. Chance does so in 1.25% of tests, so the three
/// measures together give a false gain in under 5% of sweeps.
const CRITICAL_VALUE: f64 = 2.24;

/// What two strategies can be compared by, with the weightiest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Measure {
    WinShare,
    Lead,
    /// The length of a match. It counts only if both won all their matches, or both lost all.
    Seconds,
}

/// The best candidate's average of one measure, less the baseline's.
#[derive(Debug, Clone, Copy, Serialize)]
pub(super) struct Difference {
    pub measure: Measure,
    pub difference: f64,
    /// The largest difference, either way, that chance could explain.
    pub chance: f64,
    /// The difference, with the sign that makes it positive if the best candidate is the better.
    #[serde(skip)]
    gain: f64,
}

/// The result of the test.
#[derive(Serialize)]
pub(super) struct Confirmation {
    pub first_seed: u64,
    pub seeds: usize,
    pub baseline: Summary,
    pub best: Summary,
    pub differences: Vec<Difference>,
    /// The measure that shows the gain or the loss, if there is one.
    pub decided_by: Option<Measure>,
    #[serde(skip)]
    pub verdict: SweepVerdict,
}

impl Confirmation {
    /// Compares the outcomes of the same matches, which are in the order of their seeds.
    pub fn judge(baseline: &[Outcome], best: &[Outcome], first_seed: u64, seeds: usize) -> Self {
        let compare = |measure, value: fn(&Outcome) -> f64, sign: f64| {
            let changes: Vec<f64> =
                best.iter().zip(baseline).map(|(new, old)| value(new) - value(old)).collect();
            let by_seed = changes.chunks(changes.len() / seeds).map(|it| it.iter().sum::<f64>());
            let count = changes.len() as f64;
            let difference = changes.iter().sum::<f64>() / count;
            let chance = CRITICAL_VALUE * by_seed.map(|it| it * it).sum::<f64>().sqrt() / count;
            Difference { measure, difference, chance, gain: sign * difference }
        };
        let wins = compare(Measure::WinShare, |it| it.points, 1.0);
        let mut differences = vec![wins, compare(Measure::Lead, |it| it.lead, 1.0)];
        for (points, sign) in [(1.0, -1.0), (0.0, 1.0)] {
            if baseline.iter().chain(best).all(|outcome| outcome.points == points) {
                differences.push(compare(Measure::Seconds, |it| it.seconds, sign));
            }
        }
        let is_same = baseline == best;
        let (baseline, best) = (Summary::of(baseline), Summary::of(best));
        // A lesser measure never outweighs wins, or crashes, that point the other way.
        let failures_saved = baseline.failures as f64 - best.failures as f64;
        let is_decisive = |it: &&Difference| {
            let is_contradicted = wins.gain * it.gain < 0.0 || failures_saved * it.gain < 0.0;
            it.gain.abs() > it.chance && (it.measure == Measure::WinShare || !is_contradicted)
        };
        let decisive = differences.iter().find(is_decisive).copied();
        let verdict = match decisive {
            Some(it) if it.gain > 0.0 => SweepVerdict::Gain,
            Some(_) => SweepVerdict::Loss,
            None if is_same => SweepVerdict::NoEffect,
            None => SweepVerdict::NoGain,
        };
        let decided_by = decisive.map(|it| it.measure);
        Self { first_seed, seeds, baseline, best, differences, decided_by, verdict }
    }
}
