//! Judges whether the floor's results are those that the simulator gives.
//!
//! An outcome is a team's win or a draw. A pairing's *favourite* is its most frequent outcome in
//! the simulator. The floor's counts are tested against beta-binomial distributions, which allow for
//! the simulator's own sample being small.

use serde::Serialize;

use super::Agreement;
use super::paths::to_tenths;
use super::statistics::CountDistribution;

/// A simulator whose chances are within this of the floor's counts as right.
const TOLERANCE: f64 = 0.1;
/// Agreement is claimed once the floor rules out that the favourites' chances are lower by this.
pub(super) const RULED_OUT_ERROR: f64 = 0.3;
/// The fewest floor matches from which agreement is claimed.
const MIN_MATCHES: usize = 10;
/// The level of each of the two tests that can find the simulator wrong: that of all favourites
/// together, and that of the single pairings.
const DISAGREEMENT_LEVEL: f64 = 0.025;
/// The level of the test that finds it right.
const AGREEMENT_LEVEL: f64 = 0.05;
/// The probability of a count below its usual range, and of one above.
const RANGE_TAIL: f64 = 0.025;
/// A lead of up to this many standard deviations in the simulator is a close race.
const CLOSE_RACE_DEVIATIONS: f64 = 2.0;
/// Jeffreys' prior adds this to the count of each outcome.
const PRIOR_COUNT: f64 = 0.5;
/// No chance is taken to be nearer than this to 0 or 1.
const MIN_CHANCE: f64 = 0.005;

/// One pairing's outcomes. Each list has the wins of each team, and then the draws.
#[derive(Debug, Clone, Serialize)]
pub struct PairingResult {
    /// The game's name.
    pub game: String,
    /// The teams' names.
    pub teams: Vec<String>,
    /// How often each outcome came about on the floor.
    pub floor: Vec<usize>,
    /// How often each came about in the simulator.
    pub simulator: Vec<usize>,
    /// The index of the most frequent outcome in the simulator.
    pub favourite: usize,
    /// Whether chance doesn't explain the difference in this pairing alone.
    pub differs: bool,
    /// What the reader should know about how it was simulated.
    #[serde(skip)]
    pub(super) notes: Vec<String>,
}

impl PairingResult {
    pub(super) fn new(
        game: String,
        teams: Vec<String>,
        floor: Vec<usize>,
        simulator: Vec<usize>,
    ) -> Self {
        let favourite = (0..simulator.len()).rev().max_by_key(|it| simulator[*it]).unwrap_or(0);
        Self { game, teams, floor, simulator, favourite, differs: false, notes: Vec::new() }
    }

    /// Returns the number of matches on the floor.
    pub fn floor_matches(&self) -> usize {
        self.floor.iter().sum()
    }

    /// Returns the number of matches in the simulator.
    pub fn simulated_matches(&self) -> usize {
        self.simulator.iter().sum()
    }

    /// Returns how much the favourite's chance may be overrated. In a close race the favourite is
    /// whichever outcome was lucky in the simulator, by up to a standard error.
    fn selection_bias(&self) -> f64 {
        let wins = self.simulator[self.favourite] as f64;
        let others = self.simulator.iter().enumerate().filter(|(it, _)| *it != self.favourite);
        let runner_up = others.map(|(_, count)| *count).max().unwrap_or(0) as f64;
        let is_close = wins - runner_up <= CLOSE_RACE_DEVIATIONS * (wins + runner_up).sqrt();
        if is_close { 0.5 / (self.simulated_matches().max(1) as f64).sqrt() } else { 0.0 }
    }

    /// Returns how often the floor would give `outcome`, if its chance were the simulator's plus
    /// `shift`.
    fn expected_count(&self, outcome: usize, shift: f64) -> CountDistribution {
        let weight = self.simulated_matches() as f64 + PRIOR_COUNT * self.simulator.len() as f64;
        let simulated = (self.simulator[outcome] as f64 + PRIOR_COUNT) / weight;
        let chance = (simulated + shift).clamp(MIN_CHANCE, 1.0 - MIN_CHANCE);
        // A chance that is shifted toward a half is known as well as before, which takes more weight.
        let variance_ratio = chance * (1.0 - chance) / (simulated * (1.0 - simulated));
        let weight = (weight + 1.0) * variance_ratio.max(1.0) - 1.0;
        CountDistribution::beta_binomial(self.floor_matches(), chance, weight)
    }
}

/// The results of all pairings together.
#[derive(Debug, Clone, Serialize)]
pub struct ResultAgreement {
    /// What the results say of the simulator.
    pub verdict: Agreement,
    /// The number of floor matches whose results count.
    pub matches: usize,
    /// In how many of them the simulator's favourite came about.
    pub favourite_won: usize,
    /// The mean of that number, if the simulator is right.
    pub expected: f64,
    /// The range that holds that number at least 19 times in 20, if the simulator is right.
    pub expected_range: [usize; 2],
    /// The pairings that could be simulated.
    pub pairings: Vec<PairingResult>,
}

impl ResultAgreement {
    pub(super) fn new(mut pairings: Vec<PairingResult>) -> Self {
        // Errors in opposite directions cancel in the sum, and a favourite can also win too often.
        // So every outcome is tested too, and the level is shared between them (Bonferroni).
        let outcome_count: usize = pairings.iter().map(|pairing| pairing.floor.len()).sum();
        for pairing in &mut pairings {
            pairing.differs = pairing.floor.iter().enumerate().any(|(outcome, count)| {
                let probability = pairing.expected_count(outcome, TOLERANCE).at_least(*count);
                probability < DISAGREEMENT_LEVEL / outcome_count as f64
            });
        }
        let expected_wins = |shift: fn(&PairingResult) -> f64| {
            let counts = pairings.iter().map(|it| it.expected_count(it.favourite, shift(it)));
            counts.fold(CountDistribution::zero(), CountDistribution::plus)
        };
        let favourite_won = pairings.iter().map(|pairing| pairing.floor[pairing.favourite]).sum();
        let matches = pairings.iter().map(PairingResult::floor_matches).sum();
        let least_allowed = expected_wins(|pairing| -TOLERANCE - pairing.selection_bias());
        let verdict = if least_allowed.at_most(favourite_won) < DISAGREEMENT_LEVEL
            || pairings.iter().any(|pairing| pairing.differs)
        {
            Agreement::Disagree
        } else if matches >= MIN_MATCHES
            && expected_wins(|_| -RULED_OUT_ERROR).at_least(favourite_won) < AGREEMENT_LEVEL
            && !may_be_underrated(&pairings, matches)
        {
            Agreement::Agree
        } else {
            Agreement::TooFew
        };
        let expected = expected_wins(|_| 0.0);
        Self {
            verdict,
            matches,
            favourite_won,
            expected: to_tenths(expected.mean()),
            expected_range: [RANGE_TAIL, 1.0 - RANGE_TAIL].map(|it| expected.quantile(it)),
            pairings,
        }
    }
}

/// Returns whether most of the `matches` were close races in the simulator, and the floor leaves open
/// that their favourites are far stronger than simulated.
fn may_be_underrated(pairings: &[PairingResult], matches: usize) -> bool {
    let close = || {
        pairings.iter().filter(|pairing| {
            let wins = pairing.simulator[pairing.favourite] as f64;
            wins < (1.0 - RULED_OUT_ERROR) * pairing.simulated_matches() as f64
        })
    };
    let won = close().map(|pairing| pairing.floor[pairing.favourite]).sum();
    let if_stronger = close()
        .map(|pairing| pairing.expected_count(pairing.favourite, RULED_OUT_ERROR))
        .fold(CountDistribution::zero(), CountDistribution::plus);
    2 * close().map(PairingResult::floor_matches).sum::<usize>() > matches
        && if_stronger.at_most(won) >= AGREEMENT_LEVEL
}

#[cfg(test)]
mod tests {
    use botfield_core::Random;

    use super::*;

    const CONTESTS: usize = 300;

    /// Pairings that are all alike. The chances are those of the first team's win and of a draw.
    struct Contest {
        pairings: usize,
        floor_matches: usize,
        simulated_matches: usize,
        floor: [f64; 2],
        simulator: [f64; 2],
    }

    impl Contest {
        /// Returns the share of drawn contests that get this verdict.
        fn share_with(&self, verdict: Agreement) -> f64 {
            let mut random = Random::new(1, "contests");
            let mut draw = |matches, [win, tie]: [f64; 2]| {
                let mut counts = vec![0; 3];
                for _ in 0..matches {
                    let luck = random.between(0.0, 1.0);
                    counts[if luck < win { 0 } else { 1 + usize::from(luck < win + tie) }] += 1;
                }
                counts
            };
            let verdicts = (0..CONTESTS).map(|_| {
                let pairings = (0..self.pairings).map(|_| {
                    let floor = draw(self.floor_matches, self.floor);
                    let simulator = draw(self.simulated_matches, self.simulator);
                    PairingResult::new(String::new(), Vec::new(), floor, simulator)
                });
                ResultAgreement::new(pairings.collect()).verdict
            });
            verdicts.filter(|found| *found == verdict).count() as f64 / CONTESTS as f64
        }
    }

    fn contest(pairings: usize, floor_matches: usize, floor: f64, simulator: f64) -> Contest {
        let [floor, simulator] = [floor, simulator].map(|win| [win, 0.0]);
        Contest { pairings, floor_matches, simulated_matches: 40, floor, simulator }
    }

    #[test]
    fn a_right_simulator_is_accused_in_under_5_percent_of_contests() {
        for chances in [[0.5, 0.0], [0.34, 0.33], [0.8, 0.05], [0.97, 0.0]] {
            for (pairings, floor_matches) in [(1, 3), (1, 30), (6, 4), (30, 1)] {
                for simulated_matches in [2, 10, 40] {
                    let [floor, simulator] = [chances; 2];
                    let contest =
                        Contest { pairings, floor_matches, simulated_matches, floor, simulator };
                    let accused = contest.share_with(Agreement::Disagree);
                    assert!(accused < 0.05, "{accused}: {chances:?} {pairings} {floor_matches}");
                }
            }
        }
    }

    #[test]
    fn a_wrong_simulator_is_found_and_seldom_passed() {
        let found = |contest: Contest| contest.share_with(Agreement::Disagree);
        assert!(found(contest(1, 4, 0.1, 0.98)) > 0.9, "the wrong favourite");
        assert!(found(contest(10, 2, 0.5, 0.98)) > 0.9, "too sure");
        assert!(found(contest(1, 30, 1.0, 0.5)) > 0.9, "not sure enough");
        assert!(contest(5, 2, 0.6, 0.95).share_with(Agreement::Agree) < 0.05);
    }

    #[test]
    fn agreement_takes_enough_matches() {
        assert_eq!(contest(1, 3, 1.0, 1.0).share_with(Agreement::TooFew), 1.0);
        assert_eq!(contest(1, 1, 0.0, 1.0).share_with(Agreement::TooFew), 1.0);
        assert_eq!(contest(1, 2, 1.0, 0.5).share_with(Agreement::TooFew), 1.0);
        assert!(contest(1, 10, 1.0, 0.5).share_with(Agreement::Agree) < 0.05, "a far stronger one");
        assert_eq!(contest(0, 0, 0.0, 0.0).share_with(Agreement::TooFew), 1.0);
        assert!(contest(1, 60, 0.5, 0.5).share_with(Agreement::Agree) > 0.6);
        assert!(contest(6, 4, 0.85, 0.85).share_with(Agreement::Agree) > 0.85);
    }
}
