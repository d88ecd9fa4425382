//! Helpers that the benchmarks share: taking medians, and reporting a figure against its target.

/// How many times each figure is measured.
const ROUNDS: usize = 7;

/// A limit on the ratio of a figure to its baseline. It is one-sided, so that a faster build never
/// fails.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "each benchmark uses only some")]
pub enum Target {
    /// The ratio must not exceed this.
    AtMost(f64),
    /// The ratio must reach this.
    AtLeast(f64),
    /// The ratio is only reported.
    None,
}

/// Prints a figure beside its baseline, and returns whether their ratio meets the target.
pub fn report(
    what: &str,
    ours: f64,
    baseline_name: &str,
    theirs: f64,
    format_value: impl Fn(f64) -> String,
    target: Target,
) -> bool {
    let ratio = ours / theirs;
    let judge = |side: &str, limit: f64, is_met: bool| {
        (format!(", at {side} {limit}: {}", if is_met { "met" } else { "MISSED" }), is_met)
    };
    let (verdict, is_met) = match target {
        Target::AtMost(limit) => judge("most", limit, ratio <= limit),
        Target::AtLeast(limit) => judge("least", limit, ratio >= limit),
        Target::None => (String::new(), true),
    };
    println!(
        "{what}: {}, {baseline_name}: {}. Ratio {ratio:.2}{verdict}",
        format_value(ours),
        format_value(theirs)
    );
    is_met
}

/// Returns the median of each measurement. They alternate, so that a change in the machine's load
/// affects both alike.
pub fn medians(ours: impl Fn() -> f64, theirs: impl Fn() -> f64) -> (f64, f64) {
    let (mut ours, mut theirs): (Vec<f64>, Vec<f64>) =
        (0..ROUNDS).map(|_| (ours(), theirs())).unzip();
    ours.sort_by(f64::total_cmp);
    theirs.sort_by(f64::total_cmp);
    (ours[ROUNDS / 2], theirs[ROUNDS / 2])
}
