//! Computes estimates with standard errors from samples, and combines estimates.

use botfield_control::Estimate;
use botfield_core::statistics::{median, rms};

/// Returns the mean, with its standard error.
pub(super) fn mean(values: &[f64]) -> Estimate {
    let count = values.len().max(1) as f64;
    let value = values.iter().sum::<f64>() / count;
    Estimate::new(value, rms(values.iter().map(|one| one - value)) / (count - 1.0).max(1.0).sqrt())
}

/// Returns the standard deviation, with its standard error.
pub(super) fn standard_deviation(values: &[f64]) -> Estimate {
    let centre = mean(values).value;
    let value = rms(values.iter().map(|one| one - centre));
    Estimate::new(value, value / (2.0 * values.len().max(1) as f64).sqrt())
}

/// Returns the standard deviation around 0 from the median absolute value, which ignores outliers.
pub(super) fn robust_deviation(values: &[f64]) -> Estimate {
    let value = 1.4826 * median(values.iter().map(|one| one.abs()));
    Estimate::new(value, 1.5 * value / (values.len().max(1) as f64).sqrt())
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
    let [variance_a, variance_b] = [a, b].map(|estimate| estimate.deviation.powi(2).max(1e-14));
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
        let both =
            |new| combined(Some(Estimate::new(10.0, 3.0)), Some(Estimate::new(new, 4.0))).unwrap();
        assert_near(both(15.0).value, 11.8, 1e-9);
        assert_near(both(15.0).deviation, 2.4, 1e-9);
        assert_near(both(25.0).deviation, 7.2, 1e-9);
    }
}
