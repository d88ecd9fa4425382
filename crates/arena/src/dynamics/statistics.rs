//! Computes estimates with standard errors from samples, and combines estimates.

use botfield_control::Estimate;
use botfield_core::statistics::{median, rms};

/// The standard deviation of Gaussian noise, divided by its median absolute value.
const DEVIATIONS_PER_MEDIAN: f64 = 1.4826;
/// A generous factor for the standard error of a deviation that is estimated from a median.
const ROBUST_ERROR_FACTOR: f64 = 1.5;
/// Keeps two exact estimates from causing a division by 0.
const MIN_VARIANCE: f64 = 1e-14;

/// Returns the mean, with its standard error.
pub(super) fn mean(values: &[f64]) -> Estimate {
    let count = values.len().max(1) as f64;
    let value = values.iter().sum::<f64>() / count;
    Estimate::new(
        value,
        rms(values.iter().map(|sample| sample - value)) / (count - 1.0).max(1.0).sqrt(),
    )
}

/// Returns the standard deviation, with its standard error.
pub(super) fn standard_deviation(values: &[f64]) -> Estimate {
    let centre = mean(values).value;
    let value = rms(values.iter().map(|sample| sample - centre));
    Estimate::new(value, value / (2.0 * values.len().max(1) as f64).sqrt())
}

/// Returns the standard deviation around 0 from the median absolute value, which ignores outliers.
pub(super) fn robust_deviation(values: &[f64]) -> Estimate {
    let value = DEVIATIONS_PER_MEDIAN * median(values.iter().map(|sample| sample.abs()));
    Estimate::new(value, ROBUST_ERROR_FACTOR * value / (values.len().max(1) as f64).sqrt())
}

/// Averages estimates of similar things. Their errors are correlated, so the deviation isn't
/// reduced.
pub(super) fn average(estimates: impl IntoIterator<Item = Option<Estimate>>) -> Option<Estimate> {
    let known: Vec<Estimate> = estimates.into_iter().flatten().collect();
    let values: Vec<f64> = known.iter().map(|estimate| estimate.value).collect();
    let deviation = rms(known.iter().map(|estimate| estimate.deviation));
    (!known.is_empty()).then(|| Estimate::new(mean(&values).value, deviation))
}

/// Fuses two estimates of one quantity by inverse-variance weighting. If they disagree, the
/// quantity may have changed, so the variance is scaled by the normalised squared difference.
pub(super) fn combined(earlier: Option<Estimate>, new: Option<Estimate>) -> Option<Estimate> {
    let Some((a, b)) = earlier.zip(new) else { return new.or(earlier) };
    let [variance_a, variance_b] =
        [a, b].map(|estimate| estimate.deviation.powi(2).max(MIN_VARIANCE));
    let sum = variance_a + variance_b;
    let difference = b.value - a.value;
    let inflation = (difference.powi(2) / sum).max(1.0);
    Some(Estimate::new(
        a.value + difference * variance_a / sum,
        (variance_a * variance_b / sum * inflation).sqrt(),
    ))
}

#[cfg(test)]
mod tests {
    use botfield_core::samples::assert_near;

    use super::*;

    #[test]
    fn the_surer_measurement_counts_more_and_a_disagreement_shows() {
        let fused_with =
            |new| combined(Some(Estimate::new(10.0, 3.0)), Some(Estimate::new(new, 4.0))).unwrap();
        assert_near(fused_with(15.0).value, 11.8, 1e-9);
        assert_near(fused_with(15.0).deviation, 2.4, 1e-9);
        assert_near(fused_with(25.0).deviation, 7.2, 1e-9);
    }
}
