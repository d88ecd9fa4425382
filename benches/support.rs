//! What the benchmarks share.

const ROUNDS: usize = 7;

/// Prints a figure beside its peer's, and returns whether their ratio meets the target.
pub fn show(
    what: &str,
    ours: f64,
    peer: &str,
    theirs: f64,
    unit: impl Fn(f64) -> String,
    target: std::ops::RangeInclusive<f64>,
) -> bool {
    let (ratio, is_ceiling) = (ours / theirs, target.end().is_finite());
    let wanted = if is_ceiling && *target.start() > 0.0 {
        format!("from {} to {}", target.start(), target.end())
    } else if is_ceiling {
        format!("at most {}", target.end())
    } else {
        format!("at least {}", target.start())
    };
    let verdict = if target.contains(&ratio) { "met" } else { "MISSED" };
    println!(
        "{what}: {}, {peer}: {}. Ratio {ratio:.2}, {wanted}: {verdict}",
        unit(ours),
        unit(theirs)
    );
    target.contains(&ratio)
}

/// The two take turns, so that a change in the machine's load meets both.
pub fn medians(ours: impl Fn() -> f64, theirs: impl Fn() -> f64) -> (f64, f64) {
    let (mut ours, mut theirs): (Vec<f64>, Vec<f64>) =
        (0..ROUNDS).map(|_| (ours(), theirs())).unzip();
    ours.sort_by(f64::total_cmp);
    theirs.sort_by(f64::total_cmp);
    (ours[ROUNDS / 2], theirs[ROUNDS / 2])
}
