//! Plays a strategy on many arenas: a perfect one, the measured one, those that the measurement
//! leaves possible, and ever slower ones. All get the same seeds.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::robustness::{Robustness, Rung};
use crate::cli::output::{note, progress_bar};
use crate::games::{Choices, Listing};
use crate::motion::Profile;
use crate::play::{Match, Plan, cores, play};
use crate::sim::Simulator;
use crate::strategy::Recipe;
use crate::world::{Error, Playable, Random, Report, Result, Shooting, TeamReport, Verdict};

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

pub(super) struct Sparring<G: Playable> {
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

impl<G: Playable> Sparring<G> {
    pub fn new(listing: &Listing<G>, mut profile: Profile, config: Option<&Path>) -> Result<Self> {
        listing.require_a_floor("leave out --profile; `league --profile` plays it with delays")?;
        let choices = Choices {
            config,
            forced: G::SPARRING.1,
            measured: &[profile.physical()],
            ..Choices::default()
        };
        let mut game = listing.create(2, choices)?;
        // What the profile leaves to the game is as uncertain as anything else that wasn't measured.
        profile.take_values_of(&game.reset(1)?);
        Ok(Self { game: listing.name, settings: game.settings().clone(), profile })
    }

    pub fn measure(
        &self,
        tested: &Recipe<G>,
        stop: &AtomicBool,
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
            .play_all(&arenas, tested, stop)?
            .into_iter()
            .collect::<Result<Vec<_>, _>>()
        {
            Ok(results) => results,
            Err(failure) => return Ok(Err(failure)),
        };
        let totals: Vec<Shooting> =
            results.chunks(MATCHES).map(|matches| matches.iter().copied().sum()).collect();
        let (corners, ladder) = totals[2..].split_at(CORNERS.0);
        let rung = |delay: f64, shooting: &Shooting| Rung::new(delay, *shooting, totals[0]);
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
        tested: &Recipe<G>,
        stop: &AtomicBool,
    ) -> Result<Vec<Result<Shooting, Failure>>> {
        let rival = Recipe::find(G::SPARRING.0.as_ref(), false, &|text| note(text))?;
        let (count, next) = (arenas.len() * MATCHES, AtomicUsize::new(0));
        let bar = progress_bar(count, "matches");
        let work = || {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                .take_while(|index| *index < count);
            let played = indices.map(|index| {
                let result = self.play_one(
                    &arenas[index / MATCHES],
                    index % MATCHES,
                    [tested, &rival],
                    stop,
                );
                if !matches!(result, Ok(Ok(_))) {
                    next.store(count, Ordering::Relaxed);
                }
                bar.inc(1);
                (index, result)
            });
            played.collect::<Vec<_>>()
        };
        let mut results: Vec<_> = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..cores()).map(|_| scope.spawn(work)).collect();
            threads
                .into_iter()
                .flat_map(|thread| {
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect()
        });
        bar.finish_and_clear();
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    fn play_one(
        &self,
        arena: &Arena,
        number: usize,
        mut recipes: [&Recipe<G>; 2],
        stop: &AtomicBool,
    ) -> Result<Result<Shooting, Failure>> {
        let (seat, seed) = (number % 2, number as u64 + 1);
        recipes.rotate_left(seat);
        let simulator = Simulator::mistaken(arena.truth.clone(), arena.belief.clone());
        let mut r#match = Match::new(G::new(self.settings.clone(), 2)?, simulator, seed)?;
        let entrants =
            recipes.iter().map(|recipe| recipe.entrant(self.game)).collect::<Result<_>>()?;
        let report = play(&mut r#match, entrants, &Plan::unpaced(stop), &mut [])?;
        let team = r#match.game().seats()[seat].team;
        if report.reason == Report::INTERRUPTED {
            Err(Error::failure("the check was interrupted"))
        } else if report.teams[team].verdict != Verdict::Ok {
            Ok(Err((arena.name.clone(), report.teams[team].clone())))
        } else {
            Ok(Ok(r#match.game().shooting(team)))
        }
    }
}
