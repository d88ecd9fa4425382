//! Turns the files and names that a user gave into a game, a profile and built strategies.
//!
//! A profile holds an arena's delays, noise and motor response. A site is one physical installation
//! of an arena. A seat is one strategy's slot in a match.

use std::path::PathBuf;

use botfield_control::Profile;
use botfield_core::files::Document;
use botfield_core::{
    Error, Fault, GameDefinition, Physical, Playable, RefereeFile, Result, SettingsSources, Verdict,
};
use tracing::info;

use crate::overridden_settings::overridden_keys;
use crate::replay::{EnvironmentKind, ReplayHeader};
use crate::strategy::{StrategySource, StrategySpec};

/// The files and values that a user gives for a match. Each `None` means the game's default.
#[derive(Debug, Clone, Default)]
pub struct MatchInputs {
    /// The strategies, each a file or the name of a built-in strategy. Values for a file's
    /// parameters may follow it, as in `mine.py:gain=0.5`.
    pub strategies: Vec<PathBuf>,
    /// A YAML file with the settings that differ from the defaults.
    pub config: Option<PathBuf>,
    /// A map file, for a game that uses one.
    pub map: Option<PathBuf>,
    /// The longest that a match may last, in seconds.
    pub duration: Option<f64>,
    /// A profile file, or the name `ideal` or `typical`.
    pub profile: Option<PathBuf>,
    /// Whether strategies run with no limits and share the terminal, for breakpoints.
    pub debug: bool,
}

impl MatchInputs {
    /// Creates the game with these settings. The `measured` physical values, such as the robots'
    /// top speed, override them.
    pub fn create<G: Playable>(
        &self,
        definition: &GameDefinition<G>,
        seats: usize,
        measured: &[Physical],
    ) -> Result<G> {
        let config = self.config.as_deref();
        let map = self.map.as_deref();
        definition.create(
            seats,
            SettingsSources {
                config,
                map,
                measured,
                duration: self.duration,
                ..SettingsSources::default()
            },
        )
    }

    /// Loads the profile, or else the game's default one.
    pub fn load_profile<G>(&self, definition: &GameDefinition<G>) -> Result<Profile> {
        Profile::built_in_or_load(self.profile.as_deref().unwrap_or(definition.profile.as_ref()))
    }

    /// Creates the game with the values of `profile`, and tells the user where its site is why the
    /// game can't be played, or isn't played as their settings say.
    fn create_for<G: Playable>(
        &self,
        definition: &GameDefinition<G>,
        seats: usize,
        profile: &Profile,
    ) -> Result<G> {
        let game = self.create(definition, seats, &[profile.physical()]);
        let Some(site) = &profile.site else { return game };
        let game = game.map_err(|error| {
            let elsewhere = Profile { site: None, ..profile.clone() };
            match self.create(definition, seats, &[elsewhere.physical()]) {
                Ok(_) => error.hint(format!("the site sets these, and overrides --config: {site}")),
                Err(_) => error,
            }
        })?;
        if let Some(config) = &self.config {
            let mut wanted = Document::read(config)?.values().clone();
            // Only sections describe the field and the bodies, and `--duration` isn't the site's.
            wanted.retain(|_, value| value.is_mapping());
            let actual = serde_yaml::to_value(game.settings()).unwrap_or_default();
            let keys = overridden_keys(&wanted, &actual).join(", ");
            if !keys.is_empty() {
                info!("The arena's own values take the place of these settings: {keys}.");
            }
        }
        Ok(game)
    }

    /// Builds each strategy from its file as it is now.
    fn build<G: Playable>(&self) -> impl Iterator<Item = Result<StrategySpec<G>>> {
        self.strategies.iter().map(|path| StrategySpec::find(path, self.debug))
    }
}

/// Everything that a match needs, checked and built: the game, the profile and the strategies.
pub struct Lineup<G> {
    /// The name of the game, as commands and replays give it.
    pub game_name: &'static str,
    /// The game's referee, if it has one.
    pub referee: Option<&'static RefereeFile>,
    /// The game, with its final settings.
    pub game: G,
    /// The arena's delays, noise and motor response.
    pub profile: Profile,
    /// The built strategies, in the order in which they were named.
    pub specs: Vec<StrategySpec<G>>,
    /// The inputs that the lineup was made from.
    pub inputs: MatchInputs,
}

impl<G: Playable> Lineup<G> {
    /// Reads the files and builds the strategies. `site` holds the site's physical values, and is
    /// empty for a match in the simulator.
    pub fn prepare(
        inputs: MatchInputs,
        definition: &GameDefinition<G>,
        seats: usize,
        site: Physical,
    ) -> Result<Self> {
        let profile = inputs.load_profile(definition)?.at_site(&site);
        let game = inputs.create_for(definition, seats, &profile)?;
        let specs = inputs.build().collect::<Result<_>>()?;
        Ok(Self {
            game_name: definition.name,
            referee: definition.referee,
            game,
            profile,
            specs,
            inputs,
        })
    }

    /// Whether a person plays a seat from the keyboard.
    pub fn has_keyboard(&self) -> bool {
        self.specs.iter().any(|spec| matches!(spec.kind, StrategySource::Keyboard))
    }

    /// Whether a keyboard player or a remote client has a seat.
    pub fn has_keyboard_or_remote(&self) -> bool {
        self.has_keyboard() || self.has_remote()
    }

    /// Whether a remote client has a seat.
    pub fn has_remote(&self) -> bool {
        self.specs.iter().any(|spec| matches!(spec.kind, StrategySource::Remote))
    }

    /// Builds the strategies again from their files. A strategy whose file can't be read any more
    /// forfeits, like one that doesn't compile.
    pub fn rebuild(&mut self) {
        for (spec, built) in self.specs.iter_mut().zip(self.inputs.build()) {
            let broken = |error: Error| {
                StrategySource::Broken(Fault::new(Verdict::CompileError, error.lines().join(": ")))
            };
            spec.kind = built.map_or_else(broken, |built| built.kind);
        }
    }

    /// Returns the header for a replay of this match.
    pub fn header(&self, mode: EnvironmentKind, seed: u64) -> Result<ReplayHeader> {
        ReplayHeader::new(self.game_name, &self.game, mode, seed, self.profile.clone())
    }
}
