//! Finds the best candidate by successive halving: all play the same seeds, the worse half is
//! dropped, and the rest play more.
//!
//! If there are too many candidates to try, the search has stages. Each tries an even sample, and
//! the next one looks more closely around its winner.

use botfield_core::{Error, Random, Result};
use serde::Serialize;

use super::SweepBudget;
use super::axis::Axis;
use super::outcome::{MatchSource, Outcome, Summary, merits};
use super::sampling::{Point, Region};
use crate::parameters::ParameterValues;

const MAX_STAGES: usize = 3;
/// A trial is one candidate's matches on one seed. A stage isn't worth having with fewer than this.
const MIN_TRIALS_PER_STAGE: usize = 16;
/// How many seeds each candidate of a sample plays before any is dropped. More drops fewer good
/// ones by bad luck, but tries fewer.
const FIRST_SEEDS: usize = 2;
const MIN_CANDIDATES: usize = 2;
const MAX_CANDIDATES: usize = 512;

/// What a search found.
pub(super) struct Search {
    pub best: ParameterValues,
    /// The parameters whose best value is at an end of their range.
    pub at_edge: Vec<String>,
    /// Every candidate: the best, and then the others from the last to be dropped to the first.
    pub candidates: Vec<TriedCandidate>,
}

/// A candidate's results in the last stage that it took part in.
#[derive(Serialize)]
pub(super) struct TriedCandidate {
    pub values: ParameterValues,
    #[serde(flatten)]
    pub summary: Summary,
}

/// A candidate within one stage.
struct Contender {
    point: Point,
    outcomes: Vec<Outcome>,
}

pub(super) fn search(
    axes: &[Axis],
    budget: SweepBudget,
    source: &mut dyn MatchSource,
) -> Result<Search> {
    let trials = budget.search / source.matches_per_seed();
    if trials < MIN_CANDIDATES {
        let least = MIN_CANDIDATES * source.matches_per_seed();
        return Err(Error::input(format!("{} matches can't compare two values", budget.search))
            .hint(format!("give --matches {least} at the very least, and hundreds if you can")));
    }
    let mut region = Region::whole(axes);
    // A short list is tried whole, even if each candidate then begins with only one seed.
    let (stages, count) = if region.size() <= affordable_candidates(trials) {
        (1, region.size())
    } else {
        let stages = (trials / MIN_TRIALS_PER_STAGE).clamp(1, MAX_STAGES);
        (stages, affordable_candidates(trials / stages / FIRST_SEEDS))
    };
    let mut random = Random::new(budget.first_seed, "sweep");
    let mut next_seed = budget.first_seed;
    let mut ranking: Vec<Contender> = Vec::new();
    for _ in 0..stages {
        let incumbent = ranking.first().map(|best| best.point.clone());
        let is_exhausted = region.size() <= count;
        let room = if is_exhausted { count } else { count - usize::from(incumbent.is_some()) };
        let mut points = region.sample(room, &mut random);
        points.retain(|point| Some(point) != incumbent.as_ref());
        // The last winner comes first, so that it wins a tie.
        points.splice(..0, incumbent);
        ranking.retain(|earlier| !points.contains(&earlier.point));
        let ranked = halve(axes, points, trials / stages, &mut next_seed, source)?;
        let is_flat = ranked.iter().all(|it| ranked[0].outcomes.starts_with(&it.outcomes));
        region = region.narrowed(axes, &ranked[0].point, count);
        ranking.splice(..0, ranked);
        if is_exhausted || is_flat {
            break;
        }
    }
    let best = &ranking[0].point;
    let is_at_edge = |(axis, index): &(&Axis, &usize)| {
        axis.is_numeric() && axis.values.len() > 2 && [0, axis.values.len() - 1].contains(index)
    };
    let tried = |Contender { point, outcomes }: &Contender| TriedCandidate {
        values: values_at(axes, point),
        summary: Summary::of(outcomes),
    };
    Ok(Search {
        best: values_at(axes, best),
        at_edge: axes.iter().zip(best).filter(is_at_edge).map(|it| it.0.name.clone()).collect(),
        candidates: ranking.iter().map(tried).collect(),
    })
}

/// Returns how many halvings leave one of `count` candidates.
fn rounds_for(count: usize) -> usize {
    count.next_power_of_two().ilog2() as usize
}

/// Returns the most candidates that this many trials can halve, with an equal share for each round.
fn affordable_candidates(trials: usize) -> usize {
    let fits = |count: &usize| count * rounds_for(*count) <= trials;
    (MIN_CANDIDATES..=MAX_CANDIDATES).take_while(fits).last().unwrap_or(MIN_CANDIDATES)
}

/// Plays at most `trials` trials from `next_seed` on, and returns the candidates with the best
/// first.
fn halve(
    axes: &[Axis],
    points: Vec<Point>,
    mut trials: usize,
    next_seed: &mut u64,
    source: &mut dyn MatchSource,
) -> Result<Vec<Contender>> {
    let mut alive: Vec<_> =
        points.into_iter().map(|point| Contender { point, outcomes: Vec::new() }).collect();
    let mut dropped = Vec::new();
    while alive.len() > 1 {
        let seeds = (trials / rounds_for(alive.len()) / alive.len()).max(1);
        let values: Vec<_> = alive.iter().map(|it| values_at(axes, &it.point)).collect();
        let played = source.play(&values, *next_seed, seeds)?;
        alive.iter_mut().zip(played).for_each(|(it, outcomes)| it.outcomes.extend(outcomes));
        *next_seed = next_seed.wrapping_add(seeds as u64);
        trials = trials.saturating_sub(seeds * alive.len());

        let merits = merits(&alive.iter().map(|it| &it.outcomes[..]).collect::<Vec<_>>());
        let mut ranked: Vec<_> = merits.into_iter().zip(alive).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        alive = ranked.into_iter().map(|(_, contender)| contender).collect();
        dropped.splice(..0, alive.split_off(alive.len().div_ceil(2)));
    }
    alive.extend(dropped);
    Ok(alive)
}

fn values_at(axes: &[Axis], point: &Point) -> ParameterValues {
    let value = |(axis, index): (&Axis, &usize)| (axis.name.clone(), axis.values[*index].clone());
    ParameterValues(axes.iter().zip(point).map(value).collect())
}
