//! A league's standings. The Elo ratings come from a Bradley-Terry fit to all results, with a draw
//! counted as half a win.
//!
//! A league is many matches that rank strategies, which are called its entries. A seat is one
//! strategy's slot in a match.

use std::f64::consts::LN_10;

use botfield_core::{Stats, TeamReport, Verdict};
use serde::Serialize;

use super::League;

const MEAN_RATING: f64 = 1500.0;
/// Elo points for each unit of log odds: odds of ten to one are 400 points.
const ELO_PER_LOG_ODDS: f64 = 400.0 / LN_10;
/// Half the width of a 95% confidence interval, in standard deviations.
const Z_95: f64 = 1.96;
const MAX_ITERATIONS: usize = 2000;
/// The largest Newton step that is taken, in log odds.
const MAX_STEP: f64 = 1.0;
/// The fit ends when every step is smaller than this.
const CONVERGED_STEP: f64 = 1e-9;

/// One entry's row in the table.
#[derive(Debug, Clone, PartialEq, Default, Serialize)]
pub(crate) struct LeagueStanding {
    pub name: String,
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    /// The number of matches in which the entry failed, such as by a crash or a timeout.
    pub failures: u32,
    pub rating: f64,
    /// Half the width of the rating's 95% confidence interval.
    pub margin: f64,
    /// The sum of its scores.
    pub score: i64,
    /// The sums of the totals that the game keeps.
    pub stats: Stats,
    /// The CPU time of its measured moves in milliseconds, and their number. These differ between
    /// runs, so they stay out of the standings' JSON.
    #[serde(skip)]
    cpu_total_ms: f64,
    #[serde(skip)]
    measured_moves: f64,
    /// The entry's index, in the order in which the strategies were named.
    #[serde(skip)]
    pub entry: usize,
}

impl LeagueStanding {
    /// Adds the entry's part in a match of `ticks` ticks.
    fn add_totals(&mut self, team: &TeamReport, ticks: u64) {
        self.failures += u32::from(team.verdict != Verdict::Ok);
        self.score = self.score.saturating_add(team.score);
        for (name, total) in &team.stats {
            let sum = self.stats.entry(name.clone()).or_default();
            *sum = sum.saturating_add(*total);
        }
        if let Some(cpu_ms) = team.cpu_ms {
            let moves = team.tick.map_or(ticks, |failed_at| failed_at + 1) as f64;
            self.cpu_total_ms += cpu_ms * moves;
            self.measured_moves += moves;
        }
    }

    /// Returns the average CPU time of a move in milliseconds, rounded to microseconds.
    pub fn cpu_ms(&self) -> Option<f64> {
        (self.measured_moves > 0.0)
            .then(|| (self.cpu_total_ms / self.measured_moves * 1e3).round() / 1e3)
    }
}

/// Returns each entry's standing, best first.
pub(crate) fn standings(league: &League, names: &[String]) -> Vec<LeagueStanding> {
    let blank = |(entry, name): (usize, &String)| LeagueStanding {
        name: name.clone(),
        entry,
        ..LeagueStanding::default()
    };
    let mut table: Vec<LeagueStanding> = names.iter().enumerate().map(blank).collect();
    // A prior of one draw for each pair keeps the rating of an unbeaten entry finite.
    let mut points = vec![vec![0.5; names.len()]; names.len()];
    for (scheduled, report) in league.played() {
        for (seat, team) in report.teams.iter().enumerate().take(2) {
            let entry = scheduled.seats[seat];
            let rival = scheduled.seats[1 - seat];
            let (count, gained) = match report.winner {
                None => (&mut table[entry].draws, 0.5),
                Some(winner) if winner == seat => (&mut table[entry].wins, 1.0),
                Some(_) => (&mut table[entry].losses, 0.0),
            };
            *count += 1;
            points[entry][rival] += gained;
            table[entry].add_totals(team, report.ticks);
        }
    }
    for (standing, (rating, margin)) in table.iter_mut().zip(ratings(&points)) {
        standing.rating = rating.round();
        standing.margin = margin.round();
    }
    table.sort_by(|a, b| b.rating.total_cmp(&a.rating));
    table
}

/// Fits Elo ratings to `points`, where `points[a][b]` is what entry `a` scored against entry `b`.
/// Returns each entry's rating, and half the width of that rating's 95% confidence interval.
pub fn ratings(points: &[Vec<f64>]) -> Vec<(f64, f64)> {
    let count = points.len();
    // The log likelihood's gradient with respect to one entry's strength, and its Fisher
    // information. Their ratio is a Newton step.
    let derivatives = |entry: usize, strengths: &[f64]| {
        (0..count).filter(|rival| *rival != entry).fold(
            (0.0, 0.0),
            |(gradient, information), rival| {
                let games = points[entry][rival] + points[rival][entry];
                let win_probability = 1.0 / (1.0 + libm::exp(strengths[rival] - strengths[entry]));
                (
                    gradient + points[entry][rival] - games * win_probability,
                    information + games * win_probability * (1.0 - win_probability),
                )
            },
        )
    };
    let mut strengths = vec![0.0; count];
    for _ in 0..MAX_ITERATIONS {
        let mut largest_step: f64 = 0.0;
        for entry in 0..count {
            let (gradient, information) = derivatives(entry, &strengths);
            let step = (gradient / information).clamp(-MAX_STEP, MAX_STEP);
            strengths[entry] += step;
            largest_step = largest_step.max(step.abs());
        }
        if largest_step < CONVERGED_STEP {
            break;
        }
    }
    let mean = strengths.iter().sum::<f64>() / count as f64;
    // A rating is relative to the mean, and an error in one strength moves the mean by 1 / count of
    // that error. So only the rest of the error shows in the rating.
    let centring_factor = (count - 1) as f64 / count as f64;
    let rated = |entry: usize| {
        let (_, information) = derivatives(entry, &strengths);
        (
            MEAN_RATING + ELO_PER_LOG_ODDS * (strengths[entry] - mean),
            Z_95 * ELO_PER_LOG_ODDS * centring_factor / information.sqrt(),
        )
    };
    (0..count).map(rated).collect()
}

#[cfg(test)]
mod tests {
    use botfield_core::samples::assert_near;

    use super::*;

    #[test]
    fn ten_to_one_is_400_points_and_the_margin_is_the_binomial_one() {
        let found = ratings(&[vec![0.0, 1000.0], vec![100.0, 0.0]]);
        let (winner_rating, winner_margin) = found[0];
        let (loser_rating, _) = found[1];
        assert_near(winner_rating, 1700.0, 1e-6);
        assert_near(loser_rating, 1300.0, 1e-6);
        // The log odds have a variance of 1 / wins + 1 / losses, and 173.718 is 400 / ln 10. Each
        // rating is half of the difference away from the mean.
        assert_near(
            winner_margin,
            1.96 * 173.718 * (1.0f64 / 1000.0 + 1.0 / 100.0).sqrt() / 2.0,
            0.01,
        );
    }

    #[test]
    fn ratings_chain_through_a_third_entry() {
        let found = ratings(&[vec![0.0, 10.0, 100.0], vec![1.0, 0.0, 10.0], vec![1.0, 1.0, 0.0]]);
        for ((rating, _), expected) in found.iter().zip([1900.0, 1500.0, 1100.0]) {
            assert_near(*rating, expected, 1e-3);
        }
    }
}
