//! What the benchmarks share.

const ROUNDS: usize = 7;

/// A limit on a ratio. Only its bad side is limited, so that a faster build never fails.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "each benchmark uses only some")]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
    /// The ratio is only reported.
    None,
}

/// Prints a figure beside its peer's, and returns whether their ratio meets the target.
pub fn show(
    what: &str,
    ours: f64,
    peer: &str,
    theirs: f64,
    unit: impl Fn(f64) -> String,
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
    println!("{what}: {}, {peer}: {}. Ratio {ratio:.2}{verdict}", unit(ours), unit(theirs));
    is_met
}

/// The two take turns, so that a change in the machine's load meets both.
pub fn medians(ours: impl Fn() -> f64, theirs: impl Fn() -> f64) -> (f64, f64) {
    let (mut ours, mut theirs): (Vec<f64>, Vec<f64>) =
        (0..ROUNDS).map(|_| (ours(), theirs())).unzip();
    ours.sort_by(f64::total_cmp);
    theirs.sort_by(f64::total_cmp);
    (ours[ROUNDS / 2], theirs[ROUNDS / 2])
}
