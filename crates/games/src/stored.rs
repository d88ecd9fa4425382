//! A game as a contest or a training run stores it, so that no later botfield changes its rules.

use botfield_core::files::Document;
use botfield_core::{Error, GameDefinition, Learnable, Playable, RefereeFile, Result};
use serde::{Deserialize, Serialize};

use crate::duel::{CLASSIC_RULES, Duel};
use crate::refereed::{self, intern};
use crate::{GameVisitor, with_game};

/// The first release's `typical` profile. A profile that describes a motor gets none of the flaws
/// that `typical` has gained since.
const FIRST_TYPICAL_PROFILE: &str = "motor: { dead_band: 0 }";

/// A game's name, default settings and referee.
///
/// The defaults are kept apart from the user's own settings, since only defaults are scaled to suit
/// small or slow robots.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredGame {
    /// The game's name. It is never taken for a file's.
    pub name: String,
    /// The default settings in YAML. For a game with a referee they are the standard ones, which
    /// the referee's own override.
    pub defaults: String,
    /// The referee's Python source, if the game has one.
    pub referee: Option<String>,
}

impl StoredGame {
    /// Records a game as this botfield defines it.
    pub fn of<G: Playable>(definition: &GameDefinition<G>) -> Result<Self> {
        let changes = if definition.referee.is_some() { "" } else { definition.changes };
        Ok(Self {
            name: definition.name.into(),
            defaults: merge(&[changes, definition.defaults])?,
            referee: definition.referee.map(|referee| referee.source.clone()),
        })
    }

    /// Records the built-in or stock game called `name`.
    pub fn named(name: &str) -> Result<Self> {
        with_game(name, Record)
    }

    /// Records a built-in game as botfield's first release defined it, which stored only a name.
    pub fn of_first_release(name: &str) -> Result<Self> {
        let is_confined = false;
        Self { name: name.into(), defaults: String::new(), referee: None }
            .visit(is_confined, Record)
    }

    /// Runs a referee's source to learn its game's name, and records that game.
    pub fn of_referee(source: &str, is_confined: bool) -> Result<Self> {
        let referee = RefereeFile { is_confined, ..RefereeFile::new("game.py", source) };
        Self::of(&refereed::definition(referee)?)
    }

    /// Returns the referee's source, unless there is none or it is exactly a stock game's.
    pub fn custom_referee(&self) -> Option<&str> {
        let mut stock = refereed::stock_names().filter_map(refereed::stock);
        self.referee.as_deref().filter(|source| !stock.any(|stock| stock.source == *source))
    }

    /// Returns a settings file with which `sim` plays this game as `config` has it, whatever its
    /// own defaults are. `actual` are the settings with the robots that it is played with.
    pub fn complete_config<G: Playable>(
        definition: &GameDefinition<G>,
        config: &str,
        actual: &G::Settings,
    ) -> Result<String> {
        let defaults = merge(&[definition.changes, definition.defaults])?;
        let scaled = G::scaled_defaults(&Document::parse("", &defaults)?.decode()?, actual);
        merge(&[config, &scaled.unwrap_or_default(), &defaults])
    }

    /// Runs `visitor` on the game. This runs its referee, in the sandbox if `is_confined`.
    pub fn visit<V: GameVisitor>(&self, is_confined: bool, visitor: V) -> Result<V::Output> {
        let Some(source) = &self.referee else {
            return with_game(&self.name, WithDefaults { defaults: &self.defaults, visitor });
        };
        let referee = RefereeFile::new(format!("{}.py", self.name), source);
        let definition = refereed::definition(RefereeFile { is_confined, ..referee })?;
        let defaults = intern(&merge(&[&self.defaults, definition.defaults])?);
        visitor.run(GameDefinition { defaults, ..definition })
    }
}

/// Returns a profile that botfield's first release stored, with that release's typical values
/// wherever it gives none. `profile` is YAML, or a built-in profile's name.
pub fn first_release_profile(profile: &str) -> Result<String> {
    match profile.trim().to_lowercase().as_str() {
        "" | "typical" => merge(&[FIRST_TYPICAL_PROFILE]),
        name if name.chars().all(char::is_alphanumeric) => Ok(name.into()),
        _ => merge(&[profile, FIRST_TYPICAL_PROFILE]),
    }
}

/// Fails, with the reason, unless a referee can run in this computer's sandbox.
pub fn check_referee_sandbox() -> Result<()> {
    let mut trusted = refereed::stock_names().take(1).filter_map(refereed::stock);
    trusted.try_for_each(|referee| {
        refereed::definition(RefereeFile { is_confined: true, ..referee }).map(drop)
    })
}

/// Merges settings in YAML, of which each overrides those after it.
fn merge(layers: &[&str]) -> Result<String> {
    let mut merged = Document::parse("the defaults", "")?;
    for layer in layers {
        merged = merged.with_defaults(Document::parse("the defaults", layer)?);
    }
    serde_yaml::to_string(merged.values()).map_err(|error| Error::failure(error.to_string()))
}

struct Record;

impl GameVisitor for Record {
    type Output = StoredGame;

    fn run<G: Playable>(self, definition: GameDefinition<G>) -> Result<StoredGame> {
        StoredGame::of(&definition)
    }
}

/// Gives a built-in game its stored defaults, and passes it on to `visitor`.
struct WithDefaults<'a, V> {
    defaults: &'a str,
    visitor: V,
}

impl<V: GameVisitor> GameVisitor for WithDefaults<'_, V> {
    type Output = V::Output;

    fn run<G: Playable + Learnable>(self, definition: GameDefinition<G>) -> Result<V::Output> {
        // A rule that was added after the game was stored must be off, as it is in the first
        // release's rules.
        let first_release = if G::FAMILY == Duel::FAMILY { CLASSIC_RULES } else { "" };
        let changes = intern(&merge(&[self.defaults, first_release, definition.changes])?);
        self.visitor.run(GameDefinition { changes, ..definition })
    }
}

#[cfg(test)]
mod tests {
    use botfield_control::Profile;
    use botfield_core::SettingsSources;
    use serde_json::{Value, json};

    use super::*;

    /// Gives a game's final settings, for a user's settings and a built-in profile.
    struct FinalSettings(&'static str, &'static str);

    impl GameVisitor for FinalSettings {
        type Output = Value;

        fn run<G: Playable>(self, definition: GameDefinition<G>) -> Result<Value> {
            let Self(config, profile) = self;
            let measured = &[Profile::built_in(profile).unwrap()?.physical()];
            let sources = SettingsSources { measured, ..SettingsSources::default() };
            let game = definition.create_from(Some(Document::parse("", config)?), 2, sources)?;
            Ok(json!(game.settings()))
        }
    }

    #[test]
    fn storing_a_game_changes_none_of_its_settings() {
        for name in crate::names() {
            let stored = StoredGame::named(name).unwrap().visit(false, FinalSettings("", "thymio"));
            assert_eq!(stored, with_game(name, FinalSettings("", "thymio")), "{name}");
        }
    }

    #[test]
    fn stored_defaults_hold_against_newer_ones_and_are_still_scaled_for_slow_robots() {
        let mut game = StoredGame::named("duel").unwrap();
        game.defaults = merge(&["duration: 7\ngun: { reload: 3 }", &game.defaults]).unwrap();
        let settings = |config, profile| game.visit(false, FinalSettings(config, profile)).unwrap();
        assert_eq!(settings("", "typical")["duration"], 7.0);
        let slow = settings("gun: { reload: 5 }\nrobot: { top_speed: 0.25 }", "typical");
        assert_eq!([&slow["duration"], &slow["gun"]["reload"]], [14.0, 5.0]);
        assert_eq!(settings("", "thymio")["robot"]["wheelbase"], 0.094);
    }

    #[test]
    fn a_referees_own_settings_beat_the_standard_ones_that_were_stored() {
        let mut game = StoredGame::named("sumo").unwrap();
        assert_eq!(game.custom_referee(), None);
        game.referee = Some(include_str!("../../../tests/fixtures/games/beacon.py").into());
        game.defaults = "duration: 7\nfield: { width: 3 }".into();
        assert!(game.custom_referee().is_some());
        let settings = game.visit(false, FinalSettings("", "ideal")).unwrap();
        assert_eq!([&settings["duration"], &settings["field"]["width"]], [1.0, 3.0]);
    }
}
