//! The rules of a contest's matches: which game is played, with which settings and profile.
//!
//! A profile holds the delays, motors and noise that the simulator imitates. The ladder is the
//! contest's ranking, whose matches are all simulated.

use botfield_control::Profile;
use botfield_core::files::Document;
use botfield_core::{ArenaSupport, Error, GameDefinition, Playable, Result, SettingsSources};
use botfield_editor::Starter;
use botfield_games::{GameVisitor, StoredGame, first_release_profile};
use serde::{Deserialize, Serialize};

use crate::smoke_test::try_referee;

/// A contest's match has two sides.
const SEAT_COUNT: usize = 2;
/// The seed for a game that is reset only to learn its length, which no seed changes.
const ANY_SEED: u64 = 1;

/// The game and the settings that every match of a contest is played with. They refer to no file
/// and to none of botfield's defaults, so a later botfield plays them the same.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    /// The game's name. It is never taken for a file's.
    pub game: String,
    /// The game's settings in YAML, as in a file for `--config`. It is empty for the defaults.
    pub config: String,
    /// The simulator's profile as the organiser gave it: YAML, or a built-in profile's name.
    pub profile: String,
    /// The Python source of the game's referee, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub referee: Option<String>,
    /// The game's default settings in YAML, as they were when the game was chosen.
    #[serde(default)]
    pub defaults: String,
    /// Every value of the profile in YAML, as they were when the profile was chosen.
    #[serde(default)]
    pub profile_values: String,
}

/// What the server needs to know of the game, under the contest's rules.
#[derive(Debug, Clone, Default)]
pub(crate) struct GameInfo {
    /// The names of the built-in strategies.
    pub samples: Vec<&'static str>,
    /// The strategies that the editor begins with.
    pub starter: Starter,
    /// The longest that a match lasts, in seconds of game time.
    pub seconds: f64,
    /// The longest that a match lasts, in ticks.
    pub ticks: u32,
    /// The length of a tick, in seconds.
    pub tick_seconds: f64,
    /// Why an arena can't play by these rules, or `None` if it can.
    pub arena_error: Option<Error>,
    /// The error of a referee that can't even lay a match out. The rest is then unknown.
    pub referee_error: Option<Error>,
}

impl GameInfo {
    /// Fails, in words for a team, if the referee can't lay a match out.
    pub fn require_referee(&self) -> Result<()> {
        let refusal = Error::input("the game's referee has failed, which is no fault of yours");
        self.referee_error.as_ref().map_or(Ok(()), |_| Err(refusal.hint("tell the organiser")))
    }
}

/// Finds the name of the profile that a game is simulated with by default.
struct DefaultProfile;

impl GameVisitor for DefaultProfile {
    type Output = &'static str;

    fn run<G: Playable>(self, definition: GameDefinition<G>) -> Result<&'static str> {
        Ok(definition.profile)
    }
}

/// Loads a profile from a built-in one's name, or from YAML.
pub(crate) fn parse_profile(text: &str) -> Result<Profile> {
    Profile::built_in(text.trim())
        .unwrap_or_else(|| Profile::from_document(Document::parse("the profile", text)?))
}

/// Returns every value of `profile` as YAML.
pub(crate) fn profile_values(profile: &Profile) -> Result<String> {
    serde_yaml::to_string(profile).map_err(|error| Error::failure(error.to_string()))
}

impl Rules {
    /// Creates the rules of `game`. `profile` is a built-in profile's name, or YAML.
    pub fn new(game: StoredGame, config: String, profile: String) -> Result<Self> {
        let StoredGame { name, defaults, referee } = game;
        let profile_values = profile_values(&parse_profile(&profile)?)?;
        Ok(Self { game: name, config, profile, referee, defaults, profile_values })
    }

    /// Returns the game, with its defaults and its referee.
    pub fn stored_game(&self) -> StoredGame {
        let Self { game, defaults, referee, .. } = self.clone();
        StoredGame { name: game, defaults, referee }
    }

    /// Completes rules that were stored without their defaults with those of botfield's first
    /// release. Other rules are returned as they are.
    pub fn migrated(self) -> Result<Self> {
        if !self.defaults.is_empty() || self.referee.is_some() {
            return Ok(self);
        }
        let values = first_release_profile(&self.profile)?;
        let rules = Self::new(StoredGame::of_first_release(&self.game)?, self.config, values)?;
        Ok(Self { profile: self.profile, ..rules })
    }

    /// Returns the rules that the organiser asks for in `requested`, complete and checked. A game
    /// or a profile that stays the same keeps the values that it was stored with.
    pub(super) fn changed_to(&self, requested: Self, is_confined: bool) -> Result<Self> {
        let Self { game: name, config, profile, referee, .. } = requested;
        let game = match referee.filter(|source| Some(source) != self.referee.as_ref()) {
            Some(source) => {
                let game = StoredGame::of_referee(&source, is_confined)?;
                let is_replacement = self.referee.is_some() && game.name == self.game;
                let defaults = if is_replacement { self.defaults.clone() } else { game.defaults };
                StoredGame { defaults, ..game }
            }
            None if name.trim().to_lowercase() == self.game => self.stored_game(),
            None => StoredGame::named(name.trim())?,
        };
        let profile = if Profile::built_in(profile.trim()).is_some() {
            profile.trim().to_lowercase()
        } else if Document::parse("the profile", &profile)?.values().is_empty() {
            game.visit(is_confined, DefaultProfile)?.into()
        } else {
            profile
        };
        let mut rules = Self::new(game, config, profile)?;
        if rules.profile == self.profile {
            rules.profile_values.clone_from(&self.profile_values);
        }
        if rules != *self {
            rules.check(is_confined)?;
        }
        Ok(rules)
    }

    /// Fails if the game can't be played by these rules. This runs its referee, if it has one, in
    /// the sandbox if `is_confined`.
    pub fn check(&self, is_confined: bool) -> Result<()> {
        let game = self.describe(is_confined)?;
        self.referee.iter().try_for_each(|_| try_referee(self, &game, is_confined))
    }

    /// Describes the game under these rules. Fails if they aren't valid.
    pub(super) fn describe(&self, is_confined: bool) -> Result<GameInfo> {
        self.stored_game().visit(is_confined, DescribeGame(self))
    }

    /// Returns whether `error`, which a match under these rules ended with, is their referee's
    /// fault. A layout that the simulator refuses is that too.
    pub(super) fn blames_referee(&self, error: &Error) -> bool {
        error.is_in_referee() || (self.referee.is_some() && error.is_bad_input())
    }

    /// Creates the game and the profile. `duration`, in seconds, overrides the match's length.
    pub(super) fn set_up<G: Playable>(
        &self,
        definition: &GameDefinition<G>,
        duration: Option<f64>,
    ) -> Result<(G, Profile)> {
        let profile = parse_profile(&self.profile_values)?;
        let config = (!self.config.trim().is_empty())
            .then(|| Document::parse("the rules", &self.config))
            .transpose()?;
        let game = definition.create_from(
            config,
            SEAT_COUNT,
            SettingsSources {
                measured: &[profile.physical()],
                duration,
                ..SettingsSources::default()
            },
        )?;
        Ok((game, profile))
    }
}

/// Describes the game under some rules.
struct DescribeGame<'a>(&'a Rules);

impl GameVisitor for DescribeGame<'_> {
    type Output = GameInfo;

    fn run<G: Playable>(self, definition: GameDefinition<G>) -> Result<GameInfo> {
        let Self(rules) = self;
        let (mut game, _) = rules.set_up(&definition, None)?;
        let tick_seconds = game.reset(ANY_SEED)?.tick;
        // Some games can be played on an arena only as a variant, which has another name.
        let arena_error = match definition.arena_support {
            ArenaSupport::AsVariant(variant) => Some(
                Error::input(format!(
                    "an arena plays `{variant}`, and the ladder is of `{}`",
                    definition.name
                ))
                .hint(format!("the organiser must make `{variant}` the contest's game")),
            ),
            _ => definition.require_arena_support("play it in the simulator").err(),
        };
        Ok(GameInfo {
            samples: G::built_ins().iter().map(|(name, _)| *name).collect(),
            starter: Starter::new(&definition, Some(&game)),
            seconds: game.seconds_left(),
            ticks: (game.seconds_left() / tick_seconds).round() as u32,
            tick_seconds,
            arena_error,
            referee_error: None,
        })
    }
}
