//! The measures by which two tournaments' results are compared.

/// Returns every pair of indices below `count`, each with its lower index first.
pub fn pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).flat_map(move |first| (first + 1..count).map(move |second| [first, second]))
}

/// Returns Kendall's tau-b between two lists of scores: 1 for the same order, and -1 for the reverse.
pub fn kendall_tau(first: &[f64], second: &[f64]) -> f64 {
    let order =
        |scores: &[f64], [a, b]: [usize; 2]| f64::from(scores[a].total_cmp(&scores[b]) as i8);
    let agreement = |one, other| -> f64 {
        pairs(first.len()).map(|pair| order(one, pair) * order(other, pair)).sum()
    };
    agreement(first, second) / (agreement(first, first) * agreement(second, second)).sqrt()
}

/// Returns the mean absolute difference between two samples' win rates, which has one for each pair.
pub fn mean_difference(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| (a - b).abs()).sum::<f64>() / first.len() as f64
}

/// Returns by how much more a simulator's two samples differ from the witness than from each other.
/// All three must be equally large, so that chance adds as much to each difference.
pub fn excess_difference(witness: &[f64], [first, second]: [&[f64]; 2]) -> f64 {
    let from_witness = (mean_difference(witness, first) + mean_difference(witness, second)) / 2.0;
    from_witness - mean_difference(first, second)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tau_counts_swapped_pairs_and_allows_for_ties() {
        let ladder = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
        assert_eq!(kendall_tau(&ladder, &ladder), 1.0);
        assert_eq!(kendall_tau(&ladder, &ladder.map(|score| -score)), -1.0);
        assert_eq!(kendall_tau(&ladder, &[2.0, 1.0, 3.0, 4.0, 5.0, 6.0, 8.0, 7.0]), 24.0 / 28.0);
        // This is the example in the documentation of `scipy.stats.kendalltau`.
        let tau = kendall_tau(&[12.0, 2.0, 1.0, 12.0, 2.0], &[1.0, 4.0, 7.0, 1.0, 0.0]);
        assert!((tau + 0.471_404_520_791).abs() < 1e-9, "{tau}");
        assert!(kendall_tau(&ladder, &[0.5; 8]).is_nan());
    }

    #[test]
    fn the_difference_between_a_simulators_own_samples_is_subtracted() {
        let samples: [&[f64]; 2] = [&[50.0, 80.0], &[60.0, 80.0]];
        assert_eq!(mean_difference(samples[0], samples[1]), 5.0);
        // The witness is 25 points from the first sample and 30 from the second.
        assert_eq!(excess_difference(&[20.0, 100.0], samples), 22.5);
        assert_eq!(excess_difference(&[55.0, 80.0], samples), -2.5);
    }
}
