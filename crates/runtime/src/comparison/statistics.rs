//! The distributions and tests by which few matches are judged.

use botfield_control::Estimate;

/// The standard normal quantile of a two-sided 95% interval.
const Z_95: f64 = 1.96;
/// The fewest pairs of values that are judged.
const MIN_PAIRS: usize = 5;

/// The probabilities of 0, 1, 2 and more successes.
#[derive(Debug, Clone)]
pub(super) struct CountDistribution(Vec<f64>);

impl CountDistribution {
    /// Returns the distribution of no trials.
    pub fn zero() -> Self {
        Self(vec![1.0])
    }

    /// Returns the beta-binomial distribution of `trials` trials, whose chance of success is known
    /// as well as from `weight` earlier trials with a mean of `chance`.
    pub fn beta_binomial(trials: usize, chance: f64, weight: f64) -> Self {
        let mut probabilities = vec![1.0];
        // This is Pólya's urn: each success makes the next a little likelier.
        for trial in 0..trials {
            let mut next = vec![0.0; trial + 2];
            for (successes, probability) in probabilities.iter().enumerate() {
                let success = (chance * weight + successes as f64) / (weight + trial as f64);
                next[successes] += probability * (1.0 - success);
                next[successes + 1] += probability * success;
            }
            probabilities = next;
        }
        Self(probabilities)
    }

    /// Returns the distribution of the sum of two independent counts.
    pub fn plus(self, Self(other): Self) -> Self {
        let mut sum = vec![0.0; self.0.len() + other.len() - 1];
        for (count, probability) in self.0.iter().enumerate() {
            sum[count..]
                .iter_mut()
                .zip(&other)
                .for_each(|(sum, other)| *sum += probability * other);
        }
        Self(sum)
    }

    pub fn at_most(&self, count: usize) -> f64 {
        self.0.iter().take(count + 1).sum()
    }

    pub fn at_least(&self, count: usize) -> f64 {
        self.0.iter().skip(count).sum()
    }

    pub fn mean(&self) -> f64 {
        self.0.iter().enumerate().map(|(count, probability)| count as f64 * probability).sum()
    }

    /// Returns the least count that is not exceeded with this probability.
    pub fn quantile(&self, probability: f64) -> usize {
        let most = self.0.len() - 1;
        (0..most).find(|count| self.at_most(*count) >= probability).unwrap_or(most)
    }
}

/// Returns Wilson's 95% interval for the share of `successes` in `trials`.
pub fn share_interval(successes: usize, trials: usize) -> [f64; 2] {
    let successes = successes as f64;
    let trials = trials as f64;
    let z_squared = Z_95 * Z_95;
    let spread =
        Z_95 * (successes * (trials - successes) / trials.max(1.0) + z_squared / 4.0).sqrt();
    [-spread, spread].map(|side| (successes + z_squared / 2.0 + side) / (trials + z_squared))
}

/// A value that was measured, and the simulator's for the same event.
#[derive(Debug, Clone, Copy)]
pub(super) struct ValuePair {
    pub measured: f64,
    pub simulated: f64,
}

/// Measured values, each beside the simulator's.
#[derive(Debug, Clone, Default)]
pub(super) struct PairedValues(Vec<ValuePair>);

impl PairedValues {
    pub fn add(&mut self, measured: f64, simulated: f64) {
        self.0.push(ValuePair { measured, simulated });
    }

    pub fn pooled<'a>(all: impl Iterator<Item = &'a Self>) -> Self {
        Self(all.flat_map(|values| &values.0).copied().collect())
    }

    /// Returns both means, or `None` if there are too few values.
    pub fn means(&self) -> Option<ValuePair> {
        let mean = |value: fn(&ValuePair) -> f64| {
            self.0.iter().map(value).sum::<f64>() / self.0.len() as f64
        };
        (self.0.len() >= MIN_PAIRS).then(|| ValuePair {
            measured: mean(|it| it.measured),
            simulated: mean(|it| it.simulated),
        })
    }

    /// Returns the difference of the means as a share of the larger one, with its standard error.
    pub fn relative_difference(&self) -> Option<Estimate> {
        let ValuePair { measured, simulated } = self.means()?;
        let mean = measured - simulated;
        let squares: f64 =
            self.0.iter().map(|it| (it.measured - it.simulated - mean).powi(2)).sum();
        let count = self.0.len() as f64;
        let scale = measured.abs().max(simulated.abs());
        (scale > 0.0)
            .then(|| Estimate::new(mean / scale, (squares / (count - 1.0) / count).sqrt() / scale))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uniform_prior_makes_every_count_equally_likely_and_a_sure_one_gives_the_binomial() {
        let uniform = CountDistribution::beta_binomial(4, 0.5, 2.0);
        assert!(uniform.0.iter().all(|probability| (probability - 0.2).abs() < 1e-12));
        let coins = |count| CountDistribution::beta_binomial(count, 0.5, 1e12);
        let ten = coins(4).plus(coins(6));
        assert!((ten.at_most(2) - 56.0 / 1024.0).abs() < 1e-9);
        assert!((ten.at_least(9) - 11.0 / 1024.0).abs() < 1e-9);
        assert_eq!([ten.quantile(0.025), ten.quantile(0.975)], [2, 8]);
    }

    #[test]
    fn the_interval_of_a_share_is_wilsons() {
        let rounded =
            |successes, trials| share_interval(successes, trials).map(|it| (it * 1e3).round());
        assert_eq!([rounded(8, 10), rounded(0, 10)], [[490.0, 943.0], [0.0, 278.0]]);
    }
}
