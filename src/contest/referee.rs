//! Plays a contest's simulated matches, through the loop that `sim` uses.

use std::sync::atomic::AtomicBool;

use super::Rules;
use crate::files::Document;
use crate::games::{Choices, Floor, ForAnyGame, Listing, with_game};
use crate::motion::Profile;
use crate::play::{Match, Observer, Plan, Recording, play};
use crate::replay::{Header, Mode, Saved, Writer};
use crate::sim::Simulator;
use crate::strategy::{Kind, Program, Recipe};
use crate::world::{Error, Game, Notebook, Playable, Report, Result, Usage};

const MAX_LOG_BYTES: usize = 16 << 10;

pub(super) enum Player {
    Program(String, Program),
    Sample(String),
}

/// One match.
pub(super) struct Bout<'a> {
    pub rules: &'a Rules,
    pub players: [Player; 2],
    pub seed: u32,
    /// In place of the rules' duration.
    pub ticks: Option<u32>,
    pub keeps_replay: bool,
    pub stop: &'a AtomicBool,
}

/// How it went.
pub(super) struct Played {
    pub report: Report,
    pub replay: Option<Vec<u8>>,
    /// The start of what the first seat printed.
    pub log: String,
    /// The first seat's, if it played to the end.
    pub usage: Option<Usage>,
}

/// What a game is like under some rules.
#[derive(Debug, Clone, Default)]
pub(crate) struct Description {
    /// The built-in strategies.
    pub samples: Vec<&'static str>,
    /// Of a match, at most.
    pub seconds: f64,
    pub ticks: u32,
    /// Why an arena can't play it by these rules, if it can't.
    pub unfit_for_arena: Option<Error>,
}

pub(super) fn describe(rules: &Rules) -> Result<Description> {
    with_game(&rules.game, rules)
}

/// Fills in what rules leave to their game.
struct Resolving(Rules);

impl ForAnyGame for Resolving {
    type Output = Rules;

    fn run<G: Playable>(self, listing: Listing<G>) -> Result<Rules> {
        let (Rules { config, profile, .. }, game) = (self.0, listing.name.into());
        let profile = if Profile::called(profile.trim()).is_some() {
            profile.trim().to_lowercase()
        } else if Document::parse("the profile", &profile)?.values().is_empty() {
            listing.profile.into()
        } else {
            profile
        };
        Ok(Rules { game, config, profile })
    }
}

impl Rules {
    /// As they are stored, so that the ladder, a called match and a student's computer have nothing
    /// to fill in, each in its own way.
    pub(super) fn resolved(&self) -> Result<Self> {
        with_game(&self.game, Resolving(self.clone()))
    }

    fn set_up<G: Playable>(
        &self,
        listing: &Listing<G>,
        duration: Option<f64>,
    ) -> Result<(G, Profile)> {
        let profile = Profile::called(self.profile.trim()).unwrap_or_else(|| {
            Profile::from_document(Document::parse("the profile", &self.profile)?)
        })?;
        let config = (!self.config.trim().is_empty())
            .then(|| Document::parse("the rules", &self.config))
            .transpose()?;
        let game = listing.create_from(
            config,
            2,
            Choices { measured: &[profile.physical()], duration, ..Choices::default() },
        )?;
        Ok((game, profile))
    }
}

impl ForAnyGame for &Rules {
    type Output = Description;

    fn run<G: Playable>(self, listing: Listing<G>) -> Result<Description> {
        let mut game = self.set_up(&listing, None)?.0;
        let tick = game.reset(1)?.tick;
        let unfit_for_arena = match listing.floor {
            Floor::Plays(variant) => Some(
                Error::input(format!(
                    "an arena plays `{variant}`, and the ladder is of `{}`",
                    listing.name
                ))
                .hint(format!("the organiser must make `{variant}` the contest's game")),
            ),
            _ => listing.require_a_floor("play it in the simulator").err(),
        };
        Ok(Description {
            samples: G::built_ins().iter().map(|(name, _)| *name).collect(),
            seconds: game.seconds_left(),
            ticks: (game.seconds_left() / tick).round() as u32,
            unfit_for_arena,
        })
    }
}

impl Bout<'_> {
    pub fn play(self) -> Result<Played> {
        with_game(&self.rules.game, self)
    }
}

impl ForAnyGame for Bout<'_> {
    type Output = Played;

    fn run<G: Playable>(self, listing: Listing<G>) -> Result<Self::Output> {
        let ((mut game, profile), seed) = (self.rules.set_up(&listing, None)?, self.seed.into());
        if let Some(ticks) = self.ticks {
            let seconds = f64::from(ticks) * game.reset(seed)?.tick;
            game = self.rules.set_up(&listing, Some(seconds))?.0;
        }
        let entrants = self.players.into_iter().map(|player| {
            let recipe = match player {
                Player::Program(name, program) => Recipe { name, kind: Kind::Program(program) },
                Player::Sample(name) => {
                    let found = G::built_ins().iter().find(|(known, _)| *known == name);
                    let built_in =
                        found.ok_or_else(|| Error::input(format!("this game has no `{name}`")))?;
                    Recipe { name, kind: Kind::BuiltIn(*built_in) }
                }
            };
            recipe.entrant(listing.name)
        });
        let entrants = entrants.collect::<Result<Vec<_>>>()?;
        let seats = entrants.iter().map(|entrant| entrant.name.clone()).collect();
        let header = Header::new(listing.name, &game, Mode::Sim, seed, seats, profile.clone())?;
        let writer = self.keeps_replay.then(|| Writer::in_memory(&header)).transpose()?;
        let (mut recording, mut first) =
            (writer.map(|writer| Recording::new(writer).thrifty()), FirstSeat::default());
        let mut observers: Vec<&mut dyn Observer<G>> = vec![&mut first];
        observers.extend(recording.as_mut().map(|recording| recording as &mut dyn Observer<G>));
        let mut r#match = Match::new(game, Simulator::new(profile), seed)?;
        let report = play(&mut r#match, entrants, &Plan::unpaced(self.stop), &mut observers);
        let replay = recording.map(Recording::finish).transpose()?.and_then(Saved::into_bytes);
        Ok(Played { report: report?, replay, log: first.log, usage: first.usage })
    }
}

#[derive(Default)]
struct FirstSeat {
    log: String,
    usage: Option<Usage>,
}

impl<G: Game> Observer<G> for FirstSeat {
    fn noted(&mut self, seat: usize, _: u64, Notebook { log, .. }: &Notebook) {
        if seat == 0 {
            self.log +=
                &log[..log.floor_char_boundary(MAX_LOG_BYTES.saturating_sub(self.log.len()))];
        }
    }

    fn measured(&mut self, seat: usize, usage: Usage) {
        if seat == 0 {
            self.usage = Some(usage);
        }
    }
}
