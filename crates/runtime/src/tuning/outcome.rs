//! What a sweep keeps of a match, and how it ranks candidates by that.

use botfield_core::{Report, Result, Verdict};
use serde::Serialize;

use crate::parameters::ParameterValues;

// The weights of a candidate's merit, each per standard deviation of its measure. The lead and the
// time tell candidates apart when all of them win or all lose, and need fewer matches to do so.
const RESULT_WEIGHT: f64 = 2.0;
const LEAD_WEIGHT: f64 = 1.0;
const TIME_WEIGHT: f64 = 0.5;
/// What a crash costs. A forfeit may end a match before the rival has scored, and must not pay.
const FAILURE_PENALTY: f64 = 20.0;

/// Plays a sweep's matches. The tests put a cheap model in the simulator's place.
pub(super) trait MatchSource {
    /// The matches that a candidate plays on each seed: one from each seat against each rival.
    fn matches_per_seed(&self) -> usize;

    /// Plays every candidate on the same `seeds` seeds, and returns each one's outcomes by seed.
    fn play(
        &mut self,
        candidates: &[ParameterValues],
        first_seed: u64,
        seeds: usize,
    ) -> Result<Vec<Vec<Outcome>>>;
}

/// How one match went for the tuned strategy.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Outcome {
    /// 1 for a win, 0.5 for a draw and 0 for a loss.
    pub points: f64,
    /// Its final score, less its rival's.
    pub lead: f64,
    pub seconds: f64,
    pub has_failed: bool,
    /// The match's digest, which is equal only for the same match.
    pub digest: u64,
}

impl Outcome {
    pub fn of(report: &Report, team: usize) -> Self {
        let own = report.teams.get(team);
        let rival = report.teams.get(1 - team);
        Self {
            points: match report.winner {
                Some(winner) if winner == team => 1.0,
                // A lone team that doesn't finish its task has lost.
                None if rival.is_some() => 0.5,
                _ => 0.0,
            },
            lead: own.map_or(0.0, |it| it.score as f64) - rival.map_or(0.0, |it| it.score as f64),
            seconds: report.seconds,
            has_failed: own.is_none_or(|own| own.verdict != Verdict::Ok),
            digest: u64::from_str_radix(&report.digest, 16).unwrap_or_default(),
        }
    }
}

/// Returns each candidate's merit, which is higher for a better one. All must have played the same
/// seeds.
pub(super) fn merits(candidates: &[&[Outcome]]) -> Vec<f64> {
    let all = || candidates.iter().copied().flatten();
    let longest = all().map(|outcome| outcome.seconds).fold(f64::MIN_POSITIVE, f64::max);
    // It is better to win soon, and to lose late.
    let haste = |it: &Outcome| (2.0 * it.points - 1.0) * (1.0 - it.seconds / longest);
    let per_deviation = |weight: f64, measure: &dyn Fn(&Outcome) -> f64| {
        let average = mean(all().map(measure));
        let deviation = mean(all().map(|it| (measure(it) - average).powi(2))).sqrt();
        // Equal values can leave a tiny deviation from rounding.
        if deviation > 1e-9 { weight / deviation } else { 0.0 }
    };
    let per_point = per_deviation(RESULT_WEIGHT, &|it| it.points);
    let per_lead = per_deviation(LEAD_WEIGHT, &|it| it.lead);
    let per_haste = per_deviation(TIME_WEIGHT, &haste);
    let merit = |it: &Outcome| {
        let penalty = if it.has_failed { FAILURE_PENALTY } else { 0.0 };
        per_point * it.points + per_lead * it.lead + per_haste * haste(it) - penalty
    };
    candidates.iter().map(|outcomes| mean(outcomes.iter().map(merit))).collect()
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}

/// The totals and averages of one candidate's matches.
#[derive(Debug, Clone, Copy, Serialize)]
pub(super) struct Summary {
    pub matches: usize,
    pub wins: usize,
    pub draws: usize,
    pub losses: usize,
    /// The matches that it forfeited, such as by a crash.
    pub failures: usize,
    /// The share of the matches that it won, with a draw as half.
    pub win_share: f64,
    pub lead: f64,
    pub seconds: f64,
}

impl Summary {
    pub fn of(outcomes: &[Outcome]) -> Self {
        let count = |points| outcomes.iter().filter(|it| it.points == points).count();
        Self {
            matches: outcomes.len(),
            wins: count(1.0),
            draws: count(0.5),
            losses: count(0.0),
            failures: outcomes.iter().filter(|it| it.has_failed).count(),
            win_share: mean(outcomes.iter().map(|it| it.points)),
            lead: mean(outcomes.iter().map(|it| it.lead)),
            seconds: mean(outcomes.iter().map(|it| it.seconds)),
        }
    }
}
