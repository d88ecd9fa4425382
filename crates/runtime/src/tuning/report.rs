//! The result of a sweep, as text and as JSON.

use std::fmt;

use serde::Serialize;

use super::SweepVerdict;
use super::confirmation::{Confirmation, Difference, Measure};
use super::search::TriedCandidate;
use crate::parameters::{CONTEST_PLAYS_DEFAULTS, ParameterValues};
use crate::strategy::quote_for_shell;

/// How many candidates the text lists.
const MAX_LISTED: usize = 8;

/// What a sweep found, and whether it is more than chance.
#[derive(Serialize)]
pub struct SweepReport {
    /// The baseline's name.
    pub(super) strategy: String,
    pub(super) rivals: Vec<String>,
    pub(super) verdict: SweepVerdict,
    pub(super) best: ParameterValues,
    /// The strategy with the best values, as a command takes it.
    pub(super) argument: String,
    pub(super) at_edge: Vec<String>,
    pub(super) matches: usize,
    pub(super) candidates: Vec<TriedCandidate>,
    pub(super) confirmation: Option<Confirmation>,
    pub(super) notes: Vec<String>,
}

impl fmt::Display for SweepReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_search(f)?;
        self.confirmation.iter().try_for_each(|it| self.write_confirmation(f, it))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}\n"))?;
        self.write_verdict(f)
    }
}

impl SweepReport {
    fn write_search(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { strategy, rivals, candidates, .. } = self;
        if candidates.len() < 2 {
            return Ok(());
        }
        let company = if rivals.is_empty() {
            "alone".into()
        } else {
            format!("against {}", rivals.join(", "))
        };
        let count = candidates.len();
        writeln!(f, "{strategy} tried {count} sets of values {company}. These lasted longest:")?;
        let listed = &candidates[..count.min(MAX_LISTED)];
        let width =
            listed.iter().map(|it| it.values.to_string().chars().count()).max().unwrap_or(0);
        writeln!(f, "  {:width$}  matches   won     lead  seconds", "")?;
        for TriedCandidate { values, summary } in listed {
            let won = 100.0 * summary.win_share;
            let (matches, lead, seconds) = (summary.matches, summary.lead, summary.seconds);
            writeln!(f, "  {values:width$}  {matches:7}  {won:3.0}%  {lead:+7.1}  {seconds:7.1}")?;
        }
        writeln!(f)
    }

    fn write_confirmation(&self, f: &mut fmt::Formatter<'_>, test: &Confirmation) -> fmt::Result {
        let Confirmation { baseline, best, first_seed, .. } = test;
        writeln!(
            f,
            "Luck flatters the best of many, so it and {} each played {} new matches, from seed {first_seed}:",
            self.strategy, best.matches
        )?;
        writeln!(f, "             before     best  difference   chance")?;
        for Difference { measure, difference, chance, .. } in &test.differences {
            let (label, scale, old, new) = match measure {
                Measure::WinShare => ("won, %", 100.0, baseline.win_share, best.win_share),
                Measure::Lead => ("lead", 1.0, baseline.lead, best.lead),
                Measure::Seconds => ("seconds", 1.0, baseline.seconds, best.seconds),
            };
            let [old, new, difference, chance] =
                [old, new, *difference, *chance].map(|it| it * scale);
            let chance = format!("±{chance:.1}");
            writeln!(f, "  {label:8}  {old:7.1}  {new:7.1}  {difference:+10.1}  {chance:>7}")?;
        }
        writeln!(f)
    }

    fn write_verdict(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { best, strategy, .. } = self;
        match self.verdict {
            SweepVerdict::Unchanged => {
                write!(f, "No gain: the best is {best}, which {strategy} has.")
            }
            SweepVerdict::NoEffect => write!(
                f,
                "No gain: {best} played exactly the same matches as {strategy}.\n\
                 Check that the strategy uses these parameters in these matches."
            ),
            SweepVerdict::NoGain => write!(
                f,
                "No gain: {best} isn't clearly better than {strategy}, so keep what you have.\n\
                 More --matches would search harder, and more --confirm would show a smaller gain."
            ),
            SweepVerdict::Loss => write!(
                f,
                "No gain: {best} is worse than {strategy}, so keep what you have or try other ranges."
            ),
            SweepVerdict::Gain => {
                let test = self.confirmation.as_ref();
                let is_winning = test.is_some_and(|test| test.best.wins > 0);
                let how = match test.and_then(|test| test.decided_by) {
                    Some(Measure::Lead) => "ends with a better score",
                    Some(Measure::Seconds) if is_winning => "wins sooner",
                    Some(Measure::Seconds) => "holds out longer",
                    _ => "gets better results",
                };
                writeln!(f, "A real gain: {best} {how}, by more than chance.")?;
                for name in &self.at_edge {
                    writeln!(
                        f,
                        "`{name}` is at an end of its range, so a wider one may gain more."
                    )?;
                }
                let argument = quote_for_shell(&self.argument);
                write!(f, "Play it as {argument}\n{CONTEST_PLAYS_DEFAULTS}")
            }
        }
    }
}
