//! Plays a contest's simulated matches, through the loop that `sim` uses.

use std::sync::atomic::AtomicBool;

use botfield_control::Profile;
use botfield_core::files::Document;
use botfield_core::{
    ArenaSupport, Error, Game, GameDefinition, Notebook, Observer, Playable, Report, Result,
    SettingsSources, Usage,
};
use botfield_games::{GameVisitor, with_game};
use botfield_runtime::replay::SavedReplay;
use botfield_runtime::strategy::{Program, StrategySource, StrategySpec};
use botfield_runtime::{MatchRunner, ReplayTarget};

use super::Rules;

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
pub struct Description {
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

impl GameVisitor for Resolving {
    type Output = Rules;

    fn run<G: Playable>(self, definition: GameDefinition<G>) -> Result<Rules> {
        let (Rules { config, profile, .. }, game) = (self.0, definition.name.into());
        let profile = if Profile::called(profile.trim()).is_some() {
            profile.trim().to_lowercase()
        } else if Document::parse("the profile", &profile)?.values().is_empty() {
            definition.profile.into()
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
        definition: &GameDefinition<G>,
        duration: Option<f64>,
    ) -> Result<(G, Profile)> {
        let profile = Profile::called(self.profile.trim()).unwrap_or_else(|| {
            Profile::from_document(Document::parse("the profile", &self.profile)?)
        })?;
        let config = (!self.config.trim().is_empty())
            .then(|| Document::parse("the rules", &self.config))
            .transpose()?;
        let game = definition.create_from(
            config,
            2,
            SettingsSources {
                measured: &[profile.physical()],
                duration,
                ..SettingsSources::default()
            },
        )?;
        Ok((game, profile))
    }
}

impl GameVisitor for &Rules {
    type Output = Description;

    fn run<G: Playable>(self, definition: GameDefinition<G>) -> Result<Description> {
        let mut game = self.set_up(&definition, None)?.0;
        let tick = game.reset(1)?.tick;
        let unfit_for_arena = match definition.floor {
            ArenaSupport::Plays(variant) => Some(
                Error::input(format!(
                    "an arena plays `{variant}`, and the ladder is of `{}`",
                    definition.name
                ))
                .hint(format!("the organiser must make `{variant}` the contest's game")),
            ),
            _ => definition.require_arena_support("play it in the simulator").err(),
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

impl GameVisitor for Bout<'_> {
    type Output = Played;

    fn run<G: Playable>(self, definition: GameDefinition<G>) -> Result<Self::Output> {
        let ((mut game, profile), seed) = (self.rules.set_up(&definition, None)?, self.seed.into());
        if let Some(ticks) = self.ticks {
            let seconds = f64::from(ticks) * game.reset(seed)?.tick;
            game = self.rules.set_up(&definition, Some(seconds))?.0;
        }
        let entrants = self.players.into_iter().map(|player| {
            let spec = match player {
                Player::Program(name, program) => {
                    StrategySpec { name, kind: StrategySource::Program(program) }
                }
                Player::Sample(name) => {
                    let found = G::built_ins().iter().find(|(known, _)| *known == name);
                    let built_in =
                        found.ok_or_else(|| Error::input(format!("this game has no `{name}`")))?;
                    StrategySpec { name, kind: StrategySource::BuiltIn(*built_in) }
                }
            };
            spec.entrant(definition.name)
        });
        let entrants = entrants.collect::<Result<Vec<_>>>()?;
        let mut runner = MatchRunner::simulated(definition.name, game, profile, seed)?
            .stop_on(self.stop)
            .limiting_notes(true);
        let target = if self.keeps_replay { ReplayTarget::Memory } else { ReplayTarget::Nowhere };
        let mut first = FirstSeat::default();
        let (report, saved) = runner.record(target, entrants, &mut [&mut first])?.both()?;
        Ok(Played {
            report,
            replay: saved.and_then(SavedReplay::into_bytes),
            log: first.log,
            usage: first.usage,
        })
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
