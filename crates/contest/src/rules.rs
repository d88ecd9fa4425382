//! The rules of a contest's matches: which game is played, with which settings and profile.
//!
//! A profile holds the delays, motors and noise that the simulator imitates. The ladder is the
//! contest's ranking, whose matches are all simulated.

use botfield_control::Profile;
use botfield_core::files::Document;
use botfield_core::{ArenaSupport, Error, GameDefinition, Playable, Result, SettingsSources};
use botfield_games::{GameVisitor, with_game};
use serde::{Deserialize, Serialize};

/// A contest's match has two sides.
const SEAT_COUNT: usize = 2;
/// The seed for a game that is reset only to learn its length, which no seed changes.
const ANY_SEED: u64 = 1;

/// The game and the settings that every match of a contest is played with.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    /// The game's name, as `--game` takes it.
    pub game: String,
    /// The game's settings in YAML, as in a file for `--config`. It is empty for the defaults.
    pub config: String,
    /// The simulator's profile: either YAML, or a built-in profile's name.
    pub profile: String,
}

/// What the server needs to know of the game, under the contest's rules.
#[derive(Debug, Clone, Default)]
pub(crate) struct GameInfo {
    /// The names of the built-in strategies.
    pub samples: Vec<&'static str>,
    /// The longest that a match lasts, in seconds of game time.
    pub seconds: f64,
    /// The longest that a match lasts, in ticks.
    pub ticks: u32,
    /// Why an arena can't play by these rules, or `None` if it can.
    pub arena_error: Option<Error>,
}

/// Fills in the parts of the rules that default to the game's own.
struct ResolveDefaults(Rules);

impl GameVisitor for ResolveDefaults {
    type Output = Rules;

    fn run<G: Playable>(self, definition: GameDefinition<G>) -> Result<Rules> {
        let Rules { config, profile, .. } = self.0;
        let game = definition.name.into();
        let profile = if Profile::built_in(profile.trim()).is_some() {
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
    /// Describes the game under these rules. Fails if they aren't valid.
    pub(super) fn describe(&self) -> Result<GameInfo> {
        with_game(&self.game, DescribeGame(self))
    }

    /// Returns the rules with their defaults filled in, as they are stored. The ladder, a live
    /// match and a student's computer then can't fill them in differently.
    pub(super) fn resolved(&self) -> Result<Self> {
        with_game(&self.game, ResolveDefaults(self.clone()))
    }

    /// Creates the game and the profile. `duration`, in seconds, overrides the match's length.
    pub(super) fn set_up<G: Playable>(
        &self,
        definition: &GameDefinition<G>,
        duration: Option<f64>,
    ) -> Result<(G, Profile)> {
        let profile = Profile::built_in(self.profile.trim()).unwrap_or_else(|| {
            Profile::from_document(Document::parse("the profile", &self.profile)?)
        })?;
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
            seconds: game.seconds_left(),
            ticks: (game.seconds_left() / tick_seconds).round() as u32,
            arena_error,
        })
    }
}
