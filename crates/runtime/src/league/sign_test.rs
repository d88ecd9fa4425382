//! Decides which of two strategies is better, by a sequential sign test on pairs of matches. The
//! matches of a pair have the same seed, and the strategies swap sides between them.
//!
//! The evidence is a Bayes factor: the likelihood of the results under a uniform prior on the
//! chance of winning a pair, over their likelihood under an even chance. Between equal strategies
//! it reaches 20 with a probability of at most 5%, however long the test runs (Ville's inequality).
//! So it may be checked after every pair.

use serde::Serialize;

/// The Bayes factor at which the test is decided.
const DECISIVE_BAYES_FACTOR: f64 = 20.0;

/// The state of the test between the two entries, or strategies, of a league.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub(crate) struct SignTest {
    /// The better entry, once the test is decided.
    pub better: Option<usize>,
    /// The number of matches counted. Counting stops when the test is decided.
    pub matches: usize,
    /// How many pairs of those matches each entry won.
    pub pairs_won: [u32; 2],
    #[serde(skip)]
    log_bayes_factor: f64,
}

impl SignTest {
    /// Counts the two matches of one seed, given the entry that won each, or `None` for a draw.
    pub(super) fn add_pair(&mut self, winners: [Option<usize>; 2]) {
        self.matches += 2;
        let wins = |entry| winners.iter().filter(|winner| **winner == Some(entry)).count();
        let Some(winner) = (0..2).find(|entry| wins(*entry) > wins(1 - entry)) else { return };
        // This is the chance that the uniform prior and the earlier pairs gave this winner, by
        // Laplace's rule of succession. An even chance gives it 0.5.
        let predicted_chance = f64::from(self.pairs_won[winner] + 1)
            / f64::from(self.pairs_won[0] + self.pairs_won[1] + 2);
        self.log_bayes_factor += libm::log(predicted_chance / 0.5);
        self.pairs_won[winner] += 1;
        if self.log_bayes_factor >= libm::log(DECISIVE_BAYES_FACTOR) {
            self.better = Some(winner);
        }
    }
}

#[cfg(test)]
mod tests {
    use botfield_core::Random;

    use super::*;

    /// Returns how often each entry is found better, in 1,000 leagues of 2,000 matches. The first
    /// entry wins each match with the probability `first_win_chance`.
    fn times_found_better(first_win_chance: f64) -> [usize; 2] {
        let mut random = Random::new(1, "leagues");
        let better_entries: Vec<_> = (0..1000)
            .map(|_| {
                let mut comparison = SignTest::default();
                while comparison.better.is_none() && comparison.matches < 2000 {
                    comparison.add_pair(
                        [(); 2].map(|()| Some(usize::from(!random.chance(first_win_chance)))),
                    );
                }
                comparison.better
            })
            .collect();
        [0, 1].map(|entry| better_entries.iter().filter(|better| **better == Some(entry)).count())
    }

    #[test]
    fn equals_are_told_apart_in_under_5_percent_of_leagues_and_a_real_edge_is_found() {
        let [first, second] = times_found_better(0.5);
        assert!((10..50).contains(&(first + second)), "{first} and {second}");
        assert!(times_found_better(0.56)[0] > 950);
    }

    #[test]
    fn eight_pairs_in_a_row_decide_and_split_pairs_say_nothing() {
        let mut comparison = SignTest::default();
        (0..50).for_each(|_| comparison.add_pair([Some(0), Some(1)]));
        (0..7).for_each(|_| comparison.add_pair([Some(1), None]));
        // After n wins in a row, the Bayes factor is 2^n / (n + 1).
        assert_eq!(comparison.better, None, "2^7 / 8 is only 16");
        comparison.add_pair([Some(1), Some(1)]);
        assert_eq!((comparison.better, comparison.matches), (Some(1), 116));
    }
}
