//! The report of `check --profile`: how much of its damage a strategy keeps under an arena's delays
//! and noise, as text and as JSON.
//!
//! A profile holds an arena's delays, noise and motor response, and the ideal profile has no delay
//! or noise. The damage that is meant is what the strategy deals to its rival. A game that has a
//! referee has no shots, so there the pace at which the strategy scores stands in for it.

use std::fmt;

use botfield_core::ShotStatistics;
use serde::Serialize;

/// A strategy survives if it deals at least this fraction of its damage under the ideal profile.
const MIN_FRACTION_TO_SURVIVE: f64 = 0.7;
/// A strategy is broken if it deals less than this fraction.
const BROKEN_BELOW_FRACTION: f64 = 0.5;
/// With fewer hits or points than this under the ideal profile, chance would decide the outlook.
const MIN_HITS: i64 = 15;
/// The length of the printed bar for the same damage as under the ideal profile, in characters.
const FULL_BAR_LENGTH: f64 = 20.0;
/// A bar grows no further beyond this fraction of that damage.
const MAX_BAR_FRACTION: f64 = 1.5;

/// What the strategy achieved in one match, or in several together.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Performance {
    shots: u64,
    hits: u64,
    /// The score, in a game that has no shots.
    points: Option<i64>,
    /// The damage dealt, or else the points scored in a second.
    pub amount: f64,
}

impl Performance {
    pub fn of_shots(ShotStatistics { shots, hits, damage }: ShotStatistics) -> Self {
        Self { shots, hits, points: None, amount: damage as f64 }
    }

    /// The pace counts, since a match that ends at a certain score caps the points themselves.
    pub fn of_points(points: i64, seconds: f64) -> Self {
        Self { points: Some(points), amount: points.max(0) as f64 / seconds, ..Self::default() }
    }

    pub fn total(matches: &[Self]) -> Self {
        Self {
            shots: matches.iter().map(|played| played.shots).sum(),
            hits: matches.iter().map(|played| played.hits).sum(),
            points: matches.iter().map(|played| played.points).sum(),
            amount: matches.iter().map(|played| played.amount).sum(),
        }
    }
}

/// How well the strategy played under one profile.
#[derive(Debug, Clone, Copy, Serialize)]
pub(super) struct ConditionScore {
    /// The time from a command to the pose that shows its effect.
    delay_s: f64,
    shots: u64,
    hits: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    points: Option<i64>,
    /// The damage dealt, as a fraction of that under the ideal profile.
    kept: f64,
}

/// How the strategy is expected to do on the real field.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Outlook {
    Survives,
    Weakens,
    Breaks,
    Unknown,
}

/// The strategy's scores under every profile that was tried, and the outlook that follows.
#[derive(Debug, Serialize)]
pub(super) struct Robustness {
    outlook: Outlook,
    /// The shortest delay at which the strategy is broken, and stays so at every longer one. `None`
    /// if it isn't broken at the longest, or if the outlook is unknown.
    breaks_at_delay_s: Option<f64>,
    /// The name of the built-in strategy that it played against.
    rival: &'static str,
    /// The number of matches under each condition.
    matches: usize,
    ideal: ConditionScore,
    /// The score under the arena's profile, as it was measured.
    measured: ConditionScore,
    /// The lowest score among profiles that differ from that by its measurement error.
    worst_within_uncertainty: ConditionScore,
    /// The scores under the arena's profile with other delays, from the shortest to the longest.
    delays: Vec<ConditionScore>,
}

impl ConditionScore {
    /// Compares a total with that under the `ideal` profile. The numbers are rounded for JSON.
    pub fn new(delay_s: f64, total: Performance, ideal: Performance) -> Self {
        let Performance { shots, hits, points, amount } = total;
        let kept =
            if ideal.amount > 0.0 { (amount / ideal.amount * 100.0).round() / 100.0 } else { 0.0 };
        Self { delay_s: (delay_s * 1e4).round() / 1e4, shots, hits, points, kept }
    }
}

impl Robustness {
    pub fn new(
        rival: &'static str,
        matches: usize,
        ideal: ConditionScore,
        measured: ConditionScore,
        worst: ConditionScore,
        delays: Vec<ConditionScore>,
    ) -> Self {
        let outlook = match () {
            () if ideal.points.unwrap_or(ideal.hits as i64) < MIN_HITS => Outlook::Unknown,
            () if measured.kept < BROKEN_BELOW_FRACTION => Outlook::Breaks,
            () if measured.kept.min(worst.kept) < MIN_FRACTION_TO_SURVIVE => Outlook::Weakens,
            () => Outlook::Survives,
        };
        let broken =
            delays.iter().rev().take_while(|score| score.kept < BROKEN_BELOW_FRACTION).last();
        let breaks_at_delay_s =
            broken.filter(|_| outlook != Outlook::Unknown).map(|score| score.delay_s);
        Self {
            outlook,
            breaks_at_delay_s,
            rival,
            matches,
            ideal,
            measured,
            worst_within_uncertainty: worst,
            delays,
        }
    }
}

fn format_milliseconds(seconds: f64) -> String {
    format!("{:.0} ms", seconds * 1000.0)
}

impl fmt::Display for Robustness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            rival, matches, ideal, measured, worst_within_uncertainty: worst, delays, ..
        } = self;
        if self.outlook == Outlook::Unknown {
            let feat = match ideal.points {
                Some(points) => format!("scores only {points} against `{rival}`"),
                None => format!("hits `{rival}` only {} times", ideal.hits),
            };
            return write!(
                f,
                "It can't be judged yet: even in a perfect world it {feat} in {matches} matches."
            );
        }
        let [count, amount] =
            if ideal.points.is_some() { ["points", "pace"] } else { ["hits", "damage"] };
        let title = format!("Against `{rival}`, {matches} matches each");
        writeln!(f, "{title:36}{count:>12}{amount:>8}")?;
        let named = [
            ("a perfect world".into(), ideal),
            ("this arena".into(), measured),
            ("the worst that it may be".into(), worst),
        ];
        let by_delay = delays.iter().map(|score| {
            (format!("with a delay of {}", format_milliseconds(score.delay_s)), score)
        });
        for (name, ConditionScore { shots, hits, points, kept, .. }) in
            named.into_iter().chain(by_delay)
        {
            let bar = "#".repeat((kept.min(MAX_BAR_FRACTION) * FULL_BAR_LENGTH).round() as usize);
            writeln!(
                f,
                "  {name:34}{:>12}{:>7.0}%  {bar}",
                points.map_or_else(|| format!("{hits} of {shots}"), |points| points.to_string()),
                kept * 100.0
            )?;
        }
        let verdict = match self.outlook {
            Outlook::Survives => "It will survive the real field",
            Outlook::Weakens => "It will play on the real field, but clearly worse",
            _ => "It will not survive the real field",
        };
        let [kept, least] = [measured.kept, measured.kept.min(worst.kept)].map(|kept| kept * 100.0);
        writeln!(f, "\n{verdict}: it keeps {kept:.0}% of its {amount}, and {least:.0}% at worst.")?;
        let arena_delay = format_milliseconds(measured.delay_s);
        let longest = delays.last().map_or(0.0, |score| score.delay_s);
        match self.breaks_at_delay_s {
            None => write!(
                f,
                "No delay up to {} breaks it. This arena has {arena_delay}.",
                format_milliseconds(longest)
            )?,
            Some(0.0) => write!(
                f,
                "It breaks even with no delay, from the motors' lag and the camera's rate. This arena has {arena_delay}."
            )?,
            Some(delay) => write!(
                f,
                "It breaks at a delay of {}. This arena has {arena_delay}.",
                format_milliseconds(delay)
            )?,
        }
        if self.outlook != Outlook::Survives {
            write!(
                f,
                "\nAim by the predicted pose and not the raw one, or turn more gently. `sim --watch` with this profile shows what goes wrong."
            )?;
        }
        Ok(())
    }
}
