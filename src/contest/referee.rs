//! Plays a contest's simulated matches, through the loop that `sim` uses.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use super::Rules;
use crate::files::Document;
use crate::games::{Choices, ForAnyGame, Listing, with_game};
use crate::motion::Profile;
use crate::play::{Match, Observer, Plan, Recording, play};
use crate::replay::{Header, Mode, Writer};
use crate::sim::Simulator;
use crate::strategy::{Kind, Program, Recipe};
use crate::world::{Error, Game, Notebook, Playable, Report, Result};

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
    pub replay: Option<&'a Path>,
    pub stop: &'a AtomicBool,
}

/// What a game is like under some rules.
#[derive(Debug, Clone, Default)]
pub(crate) struct Description {
    /// The built-in strategies.
    pub samples: Vec<&'static str>,
    /// Of a match, at most.
    pub seconds: f64,
}

pub(super) fn describe(rules: &Rules) -> Result<Description> {
    with_game(&rules.game, rules)
}

impl Rules {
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
        game.reset(1)?;
        Ok(Description {
            samples: G::built_ins().iter().map(|(name, _)| *name).collect(),
            seconds: game.seconds_left(),
        })
    }
}

impl Bout<'_> {
    /// Returns the start of what the first seat printed too.
    pub fn play(self) -> Result<(Report, String)> {
        with_game(&self.rules.game, self)
    }
}

impl ForAnyGame for Bout<'_> {
    type Output = (Report, String);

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
        let writer = self.replay.map(|path| Writer::create(path, &header)).transpose()?;
        let (mut recording, mut log) =
            (writer.map(|writer| Recording::new(writer).thrifty()), FirstLog::default());
        let mut observers: Vec<&mut dyn Observer<G>> = vec![&mut log];
        observers.extend(recording.as_mut().map(|recording| recording as &mut dyn Observer<G>));
        let mut r#match = Match::new(game, Simulator::new(profile), seed)?;
        let report = play(&mut r#match, entrants, &Plan::unpaced(self.stop), &mut observers);
        recording.map(Recording::finish).transpose()?;
        Ok((report?, log.0))
    }
}

#[derive(Default)]
struct FirstLog(String);

impl<G: Game> Observer<G> for FirstLog {
    fn noted(&mut self, seat: usize, _: u64, Notebook { log, .. }: &Notebook) {
        if seat == 0 {
            self.0 += &log[..log.floor_char_boundary(MAX_LOG_BYTES.saturating_sub(self.0.len()))];
        }
    }
}
