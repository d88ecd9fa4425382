//! Plays a strategy on many arenas: a perfect one, the measured one, those that the measurement
//! leaves possible, and ever slower ones. All get the same seeds.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use botfield_control::Profile;
use botfield_core::{
    Error, GameDefinition, Playable, Random, Report, Result, SettingsSources, ShotStatistics,
    TeamReport, Verdict,
};
use botfield_sim::Simulator;
use rayon::prelude::*;

use super::robustness::{Robustness, Rung};
use crate::replay::{EnvironmentKind, ReplayHeader};
use crate::strategy::StrategySpec;
use crate::{MatchRunner, ProgressCallback};

/// On each arena, half from each seat.
const MATCHES: usize = 12;
/// Arenas whose every value is off, one way or the other, by this many standard deviations.
const CORNERS: (usize, f64) = (6, 2.0);
/// A value that wasn't measured is taken to be uncertain by this share of itself.
const GUESSED: f64 = 0.1;
/// Seconds from a command to the pose that shows it.
const DELAYS: [f64; 10] = [0.0, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.45, 0.6];

/// Where a strategy failed, and how.
pub(super) type Failure = (String, TeamReport);

pub(super) struct RobustnessSweep<G: Playable> {
    game: &'static str,
    settings: G::Settings,
    profile: Profile,
}

struct Arena {
    name: String,
    truth: Profile,
    /// What poses are predicted with.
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
        let choices = SettingsSources {
            config,
            forced: G::SPARRING.1,
            measured: &[profile.physical()],
            ..SettingsSources::default()
        };
        let mut game = definition.create(2, choices)?;
        // What the profile leaves to the game is as uncertain as anything else that wasn't measured.
        profile.take_values_of(&game.reset(1)?);
        Ok(Self { game: definition.name, settings: game.settings().clone(), profile })
    }

    pub fn measure(
        &self,
        tested: &StrategySpec<G>,
        stop: &AtomicBool,
        progress: ProgressCallback<'_>,
    ) -> Result<Result<Robustness, Failure>> {
        let known = |name: String, profile: Profile| Arena {
            name,
            truth: profile.clone(),
            belief: profile,
        };
        let mut arenas = vec![
            known("in a perfect world".into(), Profile::ideal()),
            known("on this arena".into(), self.profile.clone()),
        ];
        arenas.extend(self.corners());
        arenas.extend(DELAYS.map(|delay| {
            let mut profile = self.profile.clone();
            profile.set_delay(delay);
            known(format!("with a delay of {:.0} ms", delay * 1000.0), profile)
        }));
        let results = match self
            .play_all(&arenas, tested, stop, progress)?
            .into_iter()
            .collect::<Result<Vec<_>, _>>()
        {
            Ok(results) => results,
            Err(failure) => return Ok(Err(failure)),
        };
        let totals: Vec<ShotStatistics> =
            results.chunks(MATCHES).map(|matches| matches.iter().copied().sum()).collect();
        let (corners, ladder) = totals[2..].split_at(CORNERS.0);
        let rung = |delay: f64, shooting: &ShotStatistics| Rung::new(delay, *shooting, totals[0]);
        let worst = corners.iter().min_by_key(|shooting| shooting.damage).unwrap_or(&totals[1]);
        Ok(Ok(Robustness::new(
            (G::SPARRING.0, MATCHES),
            [
                rung(0.0, &totals[0]),
                rung(self.profile.delay(), &totals[1]),
                rung(self.profile.delay(), worst),
            ],
            DELAYS.iter().zip(ladder).map(|(delay, shooting)| rung(*delay, shooting)).collect(),
        )))
    }

    /// The first has every value high and the second low, and chance picks for the rest.
    fn corners(&self) -> impl Iterator<Item = Arena> {
        let mut random = Random::new(0, "corners");
        (0..CORNERS.0).map(move |corner| {
            let truth = self.profile.off_by(|value, deviation| {
                let is_high = corner == 0 || (corner > 1 && random.chance(0.5));
                CORNERS.1 * deviation.unwrap_or(GUESSED * value) * if is_high { 1.0 } else { -1.0 }
            });
            Arena {
                name: "at the edge of the profile's uncertainty".into(),
                truth,
                belief: self.profile.clone(),
            }
        })
    }

    /// Arena by arena, on all cores. It ends at a failure.
    fn play_all(
        &self,
        arenas: &[Arena],
        tested: &StrategySpec<G>,
        stop: &AtomicBool,
        progress: ProgressCallback<'_>,
    ) -> Result<Vec<Result<ShotStatistics, Failure>>> {
        let rival = StrategySpec::find(G::SPARRING.0.as_ref(), false)?;
        let count = arenas.len() * MATCHES;
        let (done, has_failed) = (AtomicUsize::new(0), AtomicBool::new(false));
        // Matches begin in order, so the first failure is the same whatever the number of cores.
        let in_order = (0..count).take_while(|_| !has_failed.load(Ordering::Relaxed));
        let played = in_order.par_bridge().map(|index| {
            let result =
                self.play_one(&arenas[index / MATCHES], index % MATCHES, [tested, &rival], stop);
            has_failed.fetch_or(!matches!(result, Ok(Ok(_))), Ordering::Relaxed);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, count);
            (index, result)
        });
        let mut results: Vec<_> = played.collect();
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    fn play_one(
        &self,
        arena: &Arena,
        number: usize,
        mut specs: [&StrategySpec<G>; 2],
        stop: &AtomicBool,
    ) -> Result<Result<ShotStatistics, Failure>> {
        let (seat, seed) = (number % 2, number as u64 + 1);
        specs.rotate_left(seat);
        let simulator = Simulator::mistaken(arena.truth.clone(), arena.belief.clone());
        let game = G::new(self.settings.clone(), 2)?;
        let header =
            ReplayHeader::new(self.game, &game, EnvironmentKind::Sim, seed, arena.truth.clone())?;
        let mut runner = MatchRunner::new(game, simulator, header)?.stop_on(stop);
        let entrants = specs.iter().map(|spec| spec.entrant(self.game)).collect::<Result<_>>()?;
        let report = runner.run(entrants, &mut [])?;
        let team = runner.state().game().seats()[seat].team;
        if report.reason == Report::INTERRUPTED {
            Err(Error::failure("the check was interrupted"))
        } else if report.teams[team].verdict != Verdict::Ok {
            Ok(Err((arena.name.clone(), report.teams[team].clone())))
        } else {
            Ok(Ok(runner.state().game().shooting(team)))
        }
    }
}
