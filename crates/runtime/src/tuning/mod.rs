//! `botfield sweep`: searches for good values of a strategy's parameters, and tests whether they
//! gain more than chance would. The robustness sweep of `botfield check` is another thing.
//!
//! A candidate is one set of values, and the baseline is the strategy as the user named it. The
//! best of many candidates is partly the luckiest, so it is judged only on seeds that the search
//! didn't use.

mod axis;
mod confirmation;
mod matches;
mod outcome;
mod report;
mod sampling;
mod search;
#[cfg(test)]
mod tests;

use std::sync::atomic::AtomicBool;

use axis::Axis;
use botfield_core::{Error, GameDefinition, Physical, Playable, Result};
use confirmation::Confirmation;
use matches::SweepMatches;
use outcome::MatchSource;
pub use report::SweepReport;
use search::Search;

use crate::parameters::{ParameterValues, split_strategy};
use crate::{Lineup, MatchInputs, ProgressCallback};

/// The most matches that a search, or each side of a confirmation, may be given.
pub const MAX_MATCHES: u32 = 1_000_000;
/// How far the confirmation's seeds are from the search's, which can never use so many.
const CONFIRMATION_SEED_OFFSET: u64 = MAX_MATCHES as u64;
/// With fewer seeds, not even a gain on every one of them would be more than chance.
const MIN_CONFIRMATION_SEEDS: usize = 6;
const MAX_RIVALS: usize = 20;

/// How a parameter sweep is run.
pub struct SweepOptions<'a> {
    /// What to vary, each as `NAME=LOW..HIGH`, `NAME=LOW..HIGH:STEP`, `NAME=A,B,C` or `NAME`.
    pub varied: &'a [String],
    /// How many matches are played, and from which seed.
    pub budget: SweepBudget,
    /// An identifier of this build of botfield. Results from another build are never mixed in.
    pub build: &'a str,
    /// How many matches run at once. By default there is one for each core.
    pub jobs: Option<usize>,
    /// Whether to start over instead of resuming an interrupted run.
    pub reset: bool,
    /// Interrupts the sweep when it becomes true.
    pub stop: &'static AtomicBool,
}

/// The matches that a sweep may play.
#[derive(Debug, Clone, Copy)]
pub struct SweepBudget {
    /// The most matches that the search plays.
    pub search: usize,
    /// How many matches the best candidate and the baseline each play after that, at least.
    pub confirmation: usize,
    /// The search's first seed.
    pub first_seed: u64,
}

/// Tunes the first of the strategies in `inputs` against the others, or alone if there are none.
pub fn run_sweep<G: Playable>(
    definition: &GameDefinition<G>,
    mut inputs: MatchInputs,
    options: &SweepOptions<'_>,
    progress: ProgressCallback<'_>,
) -> Result<SweepReport> {
    let named = inputs.strategies.first().cloned().unwrap_or_default();
    let rival_count = inputs.strategies.len().saturating_sub(1);
    if rival_count > MAX_RIVALS {
        return Err(Error::input(format!("a sweep takes up to {MAX_RIVALS} rivals"))
            .hint("name the few that matter most"));
    }
    let (path, fixed) = split_strategy(&named)?;
    inputs.strategies.iter_mut().take(1).for_each(|tuned| *tuned = path.into());
    let seats = 1 + rival_count.min(1);
    let lineup = Lineup::prepare(inputs, definition, seats, Physical::default())?;
    matches::require_playable(&lineup)?;

    let declarations = lineup.specs[0].declarations(path)?;
    declarations.check(&fixed)?;
    let axes = Axis::parse_all(options.varied, &declarations, &fixed)?;
    let mut matches = SweepMatches::open(&lineup, seats, &fixed, options, progress)?;
    let (search, confirmation) = tune(&axes, options.budget, &mut matches)?;
    Ok(SweepReport {
        strategy: format!("{}{}", lineup.specs[0].name, fixed.suffix()),
        rivals: lineup.specs[1..].iter().map(|spec| spec.name.clone()).collect(),
        argument: format!("{}{}", path.display(), fixed.overridden_by(&search.best).suffix()),
        verdict: confirmation.as_ref().map_or(SweepVerdict::Unchanged, |it| it.verdict),
        matches: matches.played(),
        notes: matches.finish(),
        best: search.best,
        at_edge: search.at_edge,
        candidates: search.candidates,
        confirmation,
    })
}

/// Searches, and confirms the best candidate unless it is the baseline.
fn tune(
    axes: &[Axis],
    budget: SweepBudget,
    source: &mut dyn MatchSource,
) -> Result<(Search, Option<Confirmation>)> {
    let search = search::search(axes, budget, source)?;
    if axes.iter().all(|axis| axis.baseline.as_ref() == search.best.0.get(&axis.name)) {
        return Ok((search, None));
    }
    let first_seed = budget.first_seed.wrapping_add(CONFIRMATION_SEED_OFFSET);
    let seeds = budget.confirmation.div_ceil(source.matches_per_seed()).max(MIN_CONFIRMATION_SEEDS);
    let contenders = [ParameterValues::default(), search.best.clone()];
    let outcomes = source.play(&contenders, first_seed, seeds)?;
    Ok((search, Some(Confirmation::judge(&outcomes[0], &outcomes[1], first_seed, seeds))))
}

/// What a sweep says of its best values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
enum SweepVerdict {
    /// They are better than the baseline by more than chance.
    Gain,
    /// Chance could explain the difference.
    NoGain,
    /// They are worse by more than chance.
    Loss,
    /// They played exactly the baseline's matches.
    NoEffect,
    /// They are the baseline's own values.
    Unchanged,
}
