//! What `check --profile` found, in plain words and as JSON.

use std::fmt;

use botfield_core::ShotStatistics;
use serde::Serialize;

/// Shares of the damage that it does in a perfect world. It survives with the first, and is broken under the second.
const SURVIVES: f64 = 0.7;
const BROKEN: f64 = 0.5;
/// With fewer hits than this in a perfect world, chance would decide the verdict.
const ENOUGH_HITS: u64 = 15;

#[derive(Debug, Clone, Copy, Serialize)]
pub(super) struct Rung {
    delay_s: f64,
    shots: u64,
    hits: u64,
    /// Its damage, as a share of that in a perfect world.
    kept: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Outlook {
    Survives,
    Weakens,
    Breaks,
    Unknown,
}

#[derive(Debug, Serialize)]
pub(super) struct Robustness {
    outlook: Outlook,
    /// The least delay from which on it is broken. None if it isn't at the longest.
    breaks_at_delay_s: Option<f64>,
    rival: &'static str,
    /// On each arena.
    matches: usize,
    ideal: Rung,
    measured: Rung,
    worst_within_uncertainty: Rung,
    delays: Vec<Rung>,
}

impl Rung {
    pub fn new(
        delay_s: f64,
        ShotStatistics { shots, hits, damage }: ShotStatistics,
        ideal: ShotStatistics,
    ) -> Self {
        let kept = (damage as f64 / ideal.damage.max(1) as f64 * 100.0).round() / 100.0;
        Self { delay_s: (delay_s * 1e4).round() / 1e4, shots, hits, kept }
    }
}

impl Robustness {
    pub fn new(
        (rival, matches): (&'static str, usize),
        [ideal, measured, worst]: [Rung; 3],
        delays: Vec<Rung>,
    ) -> Self {
        let outlook = match () {
            () if ideal.hits < ENOUGH_HITS => Outlook::Unknown,
            () if measured.kept < BROKEN => Outlook::Breaks,
            () if measured.kept.min(worst.kept) < SURVIVES => Outlook::Weakens,
            () => Outlook::Survives,
        };
        let broken = delays.iter().rev().take_while(|rung| rung.kept < BROKEN).last();
        let breaks_at_delay_s =
            broken.filter(|_| outlook != Outlook::Unknown).map(|rung| rung.delay_s);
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

fn milliseconds(seconds: f64) -> String {
    format!("{:.0} ms", seconds * 1000.0)
}

impl fmt::Display for Robustness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            rival, matches, ideal, measured, worst_within_uncertainty: worst, delays, ..
        } = self;
        if self.outlook == Outlook::Unknown {
            return write!(
                f,
                "It can't be judged yet: even in a perfect world it hits `{rival}` only {} times in {matches} matches.",
                ideal.hits
            );
        }
        writeln!(
            f,
            "{:36}{:>12}{:>8}",
            format!("Against `{rival}`, {matches} matches each"),
            "hits",
            "damage"
        )?;
        let named = [
            ("a perfect world".into(), ideal),
            ("this arena".into(), measured),
            ("the worst that it may be".into(), worst),
        ];
        let ladder = delays
            .iter()
            .map(|rung| (format!("with a delay of {}", milliseconds(rung.delay_s)), rung));
        for (name, Rung { shots, hits, kept, .. }) in named.into_iter().chain(ladder) {
            let bar = "#".repeat((kept.min(1.5) * 20.0).round() as usize);
            writeln!(
                f,
                "  {name:34}{:>12}{:>7.0}%  {bar}",
                format!("{hits} of {shots}"),
                kept * 100.0
            )?;
        }
        let verdict = match self.outlook {
            Outlook::Survives => "It will survive the real field",
            Outlook::Weakens => "It will play on the real field, but clearly worse",
            _ => "It will not survive the real field",
        };
        let [kept, least] = [measured.kept, measured.kept.min(worst.kept)].map(|kept| kept * 100.0);
        writeln!(f, "\n{verdict}: it keeps {kept:.0}% of its damage, and {least:.0}% at worst.")?;
        let (own, longest) =
            (milliseconds(measured.delay_s), delays.last().map_or(0.0, |rung| rung.delay_s));
        match self.breaks_at_delay_s {
            None => write!(
                f,
                "No delay up to {} breaks it. This arena has {own}.",
                milliseconds(longest)
            )?,
            Some(0.0) => write!(
                f,
                "It breaks even with no delay, from the motors' lag and the camera's rate. This arena has {own}."
            )?,
            Some(delay) => {
                write!(f, "It breaks at a delay of {}. This arena has {own}.", milliseconds(delay))?
            }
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
