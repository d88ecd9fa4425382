//! A seeded random number generator.
//!
//! A seed must give the same match in every release. The `rand` crates don't promise that, since
//! their output may change from one version to the next.

/// A SplitMix64 generator.
#[derive(Debug, Clone, Default)]
pub struct Random(u64);

impl Random {
    /// A bound on the size of [`noise`](Self::noise), in standard deviations.
    pub const MAX_NOISE: f64 = 3.5;

    /// Creates a generator from `seed`. Each `purpose` gives an independent stream.
    pub fn new(seed: u64, purpose: &str) -> Self {
        Self(xxhash_rust::xxh64::xxh64(purpose.as_bytes(), seed))
    }

    /// Returns 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// Returns a number that is uniformly distributed from `low` to `high`.
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        // The top 53 bits, which is all that an `f64` holds, give a fraction from 0 to 1.
        low + (high - low) * ((self.bits() >> 11) as f64 / (1u64 << 53) as f64)
    }

    /// Returns `true` with this probability.
    pub fn chance(&mut self, probability: f64) -> bool {
        self.between(0.0, 1.0) < probability
    }

    /// Returns nearly Gaussian noise with a mean of zero and this standard deviation. It is a sum
    /// of four uniform draws, which needs no logarithm.
    pub fn noise(&mut self, deviation: f64) -> f64 {
        let bits = self.bits();
        let sum: u64 = [0, 16, 32, 48].iter().map(|shift| (bits >> shift) & 0xffff).sum();
        // The sum of four draws from 0 to 1 has a mean of 2 and a variance of 1/3.
        (sum as f64 / 65535.0 - 2.0) * 3f64.sqrt() * deviation
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_generator_gives_the_published_first_output_of_splitmix64() {
        assert_eq!(Random(0).bits(), 0xe220_a839_7b1d_cdaf);
    }

    #[test]
    fn noise_has_the_deviation_asked_for() {
        let mut random = Random::new(1, "test");
        let draws: Vec<f64> = (0..20_000).map(|_| random.noise(2.0)).collect();
        let mean = draws.iter().sum::<f64>() / 20_000.0;
        let deviation = (draws.iter().map(|d| d * d).sum::<f64>() / 20_000.0).sqrt();
        assert!(mean.abs() < 0.05 && (deviation - 2.0).abs() < 0.05, "{mean} {deviation}");
    }
}
