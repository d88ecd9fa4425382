//! Tests the search and its confirmation on a cheap model of matches, whose truth is known.

use std::collections::BTreeSet;

use botfield_core::Random;

use super::confirmation::Measure;
use super::outcome::Outcome;
use super::*;

const BUDGET: SweepBudget = SweepBudget { search: 600, confirmation: 200, first_seed: 0 };
/// The defaults of the parameters `x` and `y`, which both range from 0 to 1.
const DEFAULT: f64 = 0.2;

/// A match's lead is a candidate's strength, plus luck that all candidates share on a seed, plus
/// luck of its own.
struct Model<F> {
    /// Gives the outcome from `x`, `y` and the luck, which has a deviation of 1.
    outcome: F,
    /// The seeds of each batch.
    batches: Vec<BTreeSet<u64>>,
    matches: usize,
}

impl<F: Fn(f64, f64, f64) -> Outcome> MatchSource for Model<F> {
    fn matches_per_seed(&self) -> usize {
        2
    }

    fn play(
        &mut self,
        all: &[ParameterValues],
        first: u64,
        seeds: usize,
    ) -> Result<Vec<Vec<Outcome>>> {
        let seeds = first..first + seeds as u64;
        self.batches.push(seeds.clone().collect());
        self.matches += 2 * all.len() * seeds.clone().count();
        let play = |values: &ParameterValues| {
            let [x, y] = ["x", "y"]
                .map(|name| values.0.get(name).map_or(DEFAULT, |it| it.as_number().unwrap()));
            let mut own = Random::new(first, &values.to_string());
            let play_seed = |seed| {
                let shared = Random::new(seed, "").noise(0.6);
                [(); 2].map(|()| (self.outcome)(x, y, shared + own.noise(0.8)))
            };
            seeds.clone().flat_map(play_seed).collect()
        };
        Ok(all.iter().map(play).collect())
    }
}

fn by_lead(lead: f64) -> Outcome {
    let points = f64::from(lead > 0.0);
    Outcome { points, lead, seconds: 30.0, has_failed: false, digest: lead.to_bits() }
}

/// Runs `count` sweeps over the first `dimensions` parameters, each on seeds of its own.
fn sweeps(
    count: u64,
    dimensions: usize,
    outcome: impl Fn(f64, f64, f64) -> Outcome,
) -> Vec<(Search, Option<Confirmation>)> {
    let axis = |name: &&str| Axis {
        name: name.to_string(),
        values: (0..=100).map(|step| (f64::from(step) / 100.0).into()).collect(),
        baseline: Some(DEFAULT.into()),
    };
    let axes: Vec<Axis> = ["x", "y"][..dimensions].iter().map(axis).collect();
    let run = |number: u64| {
        let mut model = Model { outcome: &outcome, batches: Vec::new(), matches: 0 };
        let budget = SweepBudget { first_seed: 1000 * number, ..BUDGET };
        let result = tune(&axes, budget, &mut model).unwrap();
        assert!(model.matches <= BUDGET.search + 2 * BUDGET.confirmation);
        let distinct: BTreeSet<_> = model.batches.iter().flatten().collect();
        assert_eq!(distinct.len(), model.batches.iter().map(BTreeSet::len).sum::<usize>());
        result
    };
    (0..count).map(run).collect()
}

fn gains(results: &[(Search, Option<Confirmation>)], measure: Option<Measure>) -> usize {
    let tests = results.iter().filter_map(|(_, test)| test.as_ref());
    let gains = tests.filter(|test| test.verdict == SweepVerdict::Gain);
    gains.filter(|test| measure.is_none() || test.decided_by == measure).count()
}

/// Counts the sweeps whose best values are all within `reach` of `optimum`.
fn near(results: &[(Search, Option<Confirmation>)], optimum: f64, reach: f64) -> usize {
    let is_near = |best: &ParameterValues| {
        best.0.values().all(|value| (value.as_number().unwrap() - optimum).abs() <= reach)
    };
    results.iter().filter(|(search, _)| is_near(&search.best)).count()
}

#[test]
fn a_planted_optimum_is_found_through_the_noise_in_one_dimension_and_in_two() {
    let line = sweeps(50, 1, |x, _, luck| by_lead(1.0 - 4.0 * (x - 0.7).abs() + luck));
    let plane = sweeps(50, 2, |x, y, luck| by_lead(1.0 - 4.0 * (x - 0.7).hypot(y - 0.7) + luck));
    let found = [near(&line, 0.7, 0.08), near(&plane, 0.7, 0.15)];
    println!("found in {found:?} of 50");
    assert!(found[0] >= 45 && found[1] >= 45, "{found:?}");
    assert_eq!([&line, &plane].map(|it| gains(it, Some(Measure::WinShare))), [50, 50]);
}

#[test]
fn a_parameter_that_only_adds_noise_gives_a_false_gain_in_under_5_percent_of_sweeps() {
    const SWEEPS: u64 = 1000;
    let reshuffling = sweeps(SWEEPS, 1, |_, _, luck| by_lead(luck));
    let widening = sweeps(SWEEPS, 1, |x, _, luck| by_lead((0.5 + 3.0 * x) * luck));
    let always_won = sweeps(SWEEPS, 1, |_, _, luck| Outcome {
        seconds: 30.0 + (1000.0 * luck).sin(),
        ..by_lead(10.0 + luck)
    });
    let false_gains = [&reshuffling, &widening, &always_won].map(|it| gains(it, None));
    // The search's own figure is what a sweep with no confirmation would have believed.
    let flattered = reshuffling.iter().map(|it| it.0.candidates[0].summary.win_share);
    let flattered = flattered.sum::<f64>() / SWEEPS as f64;
    println!("false gains in {SWEEPS}: {false_gains:?}; the best won {flattered:.3} in its search");
    assert!(false_gains.iter().all(|count| (5..50).contains(count)), "{false_gains:?}");
    assert!(flattered > 0.53, "{flattered}");
}

#[test]
fn the_lead_or_the_time_decides_when_every_match_is_won_or_every_match_is_lost() {
    let miss = |x: f64| 4.0 * (x - 0.7).abs();
    for lead in [-20.0, 20.0] {
        let scored = sweeps(20, 1, |x, _, luck| by_lead(lead - miss(x) + luck));
        // The optimum wins soonest, or loses latest.
        let timed = sweeps(20, 1, |x, _, luck| Outcome {
            seconds: 30.0 + lead.signum() * miss(x) + luck,
            ..by_lead(lead)
        });
        assert!(near(&scored, 0.7, 0.1) >= 18 && near(&timed, 0.7, 0.1) >= 18);
        assert_eq!(gains(&scored, Some(Measure::Lead)), 20);
        assert_eq!(gains(&timed, Some(Measure::Seconds)), 20);
    }
}

#[test]
fn values_that_crash_never_win_by_losing_less() {
    let crashed = Outcome { has_failed: true, ..by_lead(0.0) };
    let results = sweeps(10, 1, |x, _, luck| if x > 0.5 { crashed } else { by_lead(luck - 9.0) });
    assert_eq!(near(&results, 0.25, 0.25), 10);
    let test = Confirmation::judge(&[by_lead(-9.0); 40], &[crashed; 40], 0, 20);
    assert_eq!(test.verdict, SweepVerdict::NoGain);
}

#[test]
fn a_parameter_that_does_nothing_ends_the_search_early_with_no_effect() {
    let (search, test) = sweeps(1, 1, |_, _, _| by_lead(1.0)).remove(0);
    assert_eq!(test.unwrap().verdict, SweepVerdict::NoEffect);
    let searched: usize = search.candidates.iter().map(|it| it.summary.matches).sum();
    assert!(searched <= BUDGET.search / 3, "{searched}");
}
