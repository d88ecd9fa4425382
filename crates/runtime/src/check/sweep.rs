//! The robustness sweep. It plays a strategy with the same seeds under several conditions: the
//! ideal profile, the measured one, corners of the measurement's uncertainty, and a range of
//! delays.
//!
//! A profile holds an arena's delays, noise and motor response, and the ideal one has no delay or
//! noise. A seat is one strategy's slot in a match.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use botfield_control::Profile;
use botfield_core::{
    Error, GameDefinition, Playable, Random, Report, Result, SettingsSources, TeamReport, Verdict,
};
use botfield_sim::Simulator;
use rayon::prelude::*;

use super::robustness::{ConditionScore, Performance, Robustness};
use crate::replay::{EnvironmentKind, ReplayHeader};
use crate::strategy::StrategySpec;
use crate::{MatchRunner, ProgressCallback};

const SEAT_COUNT: usize = 2;
/// The number of matches under each condition, half from each seat.
const MATCHES_PER_CONDITION: usize = 12;
/// The number of corner conditions, in which every value of the profile is too high or too low.
const CORNER_COUNT: usize = 6;
/// How far each value of a corner is from the measured one, in standard deviations.
const CORNER_DEVIATIONS: f64 = 2.0;
/// The standard deviation assumed for a value that wasn't measured, as a fraction of the value.
const ASSUMED_RELATIVE_DEVIATION: f64 = 0.1;
/// The delays to try, in seconds from a command to the pose that shows its effect.
const DELAYS: [f64; 10] = [0.0, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.45, 0.6];

/// A match of the sweep in which the strategy failed.
pub(super) struct SweepFailure {
    /// The condition's name, such as "with a delay of 50 ms".
    pub condition: String,
    pub team: TeamReport,
}

pub(super) struct RobustnessSweep<G: Playable> {
    game: &'static str,
    settings: G::Settings,
    profile: Profile,
}

/// One condition under which the strategy is played.
struct SweepCondition {
    name: String,
    /// The profile that is simulated.
    truth: Profile,
    /// The profile that the estimator assumes when it predicts poses.
    belief: Profile,
}

impl<G: Playable> RobustnessSweep<G> {
    pub fn new(
        definition: &GameDefinition<G>,
        mut profile: Profile,
        config: Option<&Path>,
    ) -> Result<Self> {
        definition.require_arena_support(
            "leave out --profile; `league --profile` plays it with delays",
        )?;
        let sources = SettingsSources {
            config,
            forced: G::ROBUSTNESS_MATCH.settings,
            measured: &[profile.physical()],
            ..SettingsSources::default()
        };
        let mut game = definition.create(SEAT_COUNT, sources)?;
        // The wheels and the floor friction come from the game's settings. They are copied into the
        // profile, so that the corners vary them too.
        let seed = 1;
        profile.copy_physical_values_from(&game.reset(seed)?);
        Ok(Self { game: definition.name, settings: game.settings().clone(), profile })
    }

    /// Plays the sweep, and returns its report or the strategy's first failure.
    pub fn measure(
        &self,
        tested: &StrategySpec<G>,
        stop: &AtomicBool,
        progress: ProgressCallback<'_>,
    ) -> Result<Result<Robustness, SweepFailure>> {
        let exactly_known = |name: String, profile: Profile| SweepCondition {
            name,
            truth: profile.clone(),
            belief: profile,
        };
        let perfect = Profile { site: self.profile.site.clone(), ..Profile::ideal() };
        let mut conditions = vec![
            exactly_known("in a perfect world".into(), perfect),
            exactly_known("on this arena".into(), self.profile.clone()),
        ];
        conditions.extend(self.corners());
        conditions.extend(DELAYS.map(|delay| {
            let mut profile = self.profile.clone();
            profile.set_delay(delay);
            exactly_known(format!("with a delay of {:.0} ms", delay * 1000.0), profile)
        }));
        let results = match self
            .play_all(&conditions, tested, stop, progress)?
            .into_iter()
            .collect::<Result<Vec<_>, _>>()
        {
            Ok(results) => results,
            Err(failure) => return Ok(Err(failure)),
        };
        let totals: Vec<Performance> =
            results.chunks(MATCHES_PER_CONDITION).map(Performance::total).collect();
        // The totals are in the order of `conditions`.
        let (ideal, measured) = (totals[0], totals[1]);
        let (corners, by_delay) = totals[2..].split_at(CORNER_COUNT);
        let score = |delay: f64, total: &Performance| ConditionScore::new(delay, *total, ideal);
        let worst =
            corners.iter().min_by(|a, b| a.amount.total_cmp(&b.amount)).unwrap_or(&measured);
        Ok(Ok(Robustness::new(
            G::ROBUSTNESS_MATCH.opponent,
            MATCHES_PER_CONDITION,
            score(0.0, &ideal),
            score(self.profile.delay(), &measured),
            score(self.profile.delay(), worst),
            DELAYS.iter().zip(by_delay).map(|(delay, total)| score(*delay, total)).collect(),
        )))
    }

    /// Returns the corner conditions. The first has every value high and the second every value
    /// low. In the rest each value is high or low at random.
    fn corners(&self) -> impl Iterator<Item = SweepCondition> {
        let mut random = Random::new(0, "corners");
        (0..CORNER_COUNT).map(move |corner| {
            let truth = self.profile.perturbed(|value, deviation| {
                let is_high = corner == 0 || (corner > 1 && random.chance(0.5));
                CORNER_DEVIATIONS
                    * deviation.unwrap_or(ASSUMED_RELATIVE_DEVIATION * value)
                    * if is_high { 1.0 } else { -1.0 }
            });
            SweepCondition {
                name: "at the edge of the profile's uncertainty".into(),
                truth,
                belief: self.profile.clone(),
            }
        })
    }

    /// Plays each condition's matches on all cores, and stops at the first failure.
    fn play_all(
        &self,
        conditions: &[SweepCondition],
        tested: &StrategySpec<G>,
        stop: &AtomicBool,
        progress: ProgressCallback<'_>,
    ) -> Result<Vec<Result<Performance, SweepFailure>>> {
        let rival = StrategySpec::find_without_debugging(G::ROBUSTNESS_MATCH.opponent.as_ref())?;
        let count = conditions.len() * MATCHES_PER_CONDITION;
        let done = AtomicUsize::new(0);
        let has_failed = AtomicBool::new(false);
        // Matches begin in order, so the first failure is the same whatever the number of cores.
        let in_order = (0..count).take_while(|_| !has_failed.load(Ordering::Relaxed));
        let played = in_order.par_bridge().map(|index| {
            let result = self.play_one(
                &conditions[index / MATCHES_PER_CONDITION],
                index % MATCHES_PER_CONDITION,
                [tested, &rival],
                stop,
            );
            has_failed.fetch_or(!matches!(result, Ok(Ok(_))), Ordering::Relaxed);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, count);
            (index, result)
        });
        let mut results: Vec<_> = played.collect();
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Plays a condition's match with this `number`. `specs` holds the tested strategy and then its
    /// rival, and they swap seats in every other match.
    fn play_one(
        &self,
        condition: &SweepCondition,
        number: usize,
        mut specs: [&StrategySpec<G>; 2],
        stop: &AtomicBool,
    ) -> Result<Result<Performance, SweepFailure>> {
        let seat = number % SEAT_COUNT;
        let seed = number as u64 + 1;
        specs.rotate_left(seat);
        let simulator =
            Simulator::with_model_mismatch(condition.truth.clone(), condition.belief.clone());
        let game = G::new(self.settings.clone(), SEAT_COUNT)?;
        let header = ReplayHeader::new(
            self.game,
            &game,
            EnvironmentKind::Sim,
            seed,
            condition.truth.clone(),
        )?;
        let mut runner = MatchRunner::new(game, simulator, header)?.stop_on(stop);
        let entrants = specs.iter().map(|spec| spec.entrant(self.game)).collect::<Result<_>>()?;
        let report = runner.run(entrants, &mut [])?;
        let team = runner.state().game().seats()[seat].team;
        if report.reason == Report::INTERRUPTED {
            Err(Error::failure("the check was interrupted"))
        } else if report.teams[team].verdict != Verdict::Ok {
            Ok(Err(SweepFailure {
                condition: condition.name.clone(),
                team: report.teams[team].clone(),
            }))
        } else if G::HAS_REFEREE {
            Ok(Ok(Performance::of_points(report.teams[team].score, report.seconds)))
        } else {
            Ok(Ok(Performance::of_shots(runner.state().game().shot_statistics(team))))
        }
    }
}
