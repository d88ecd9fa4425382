//! A game's entry in the list of games, and how its settings are merged from their sources.
//!
//! A seat is one strategy's slot in a match. A profile holds an arena's measured delays, noise and
//! motor response, and a site file describes its hardware.

use std::marker::PhantomData;
use std::path::Path;

use crate::files::{Document, read_text};
use crate::{Error, Invalid, Physical, Playable, RefereeFile, Result};

/// A number of players that every game accepts.
const TWO_SEATS: usize = 2;

/// Whether a game can be played with real robots.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArenaSupport {
    /// An arena plays the game as it is.
    Supported,
    /// An arena plays the variant of this name instead.
    AsVariant(&'static str),
    /// The game is only simulated.
    Unsupported,
}

/// What botfield's commands know of a game before they create it: its name and its default
/// settings.
pub struct GameDefinition<G> {
    /// The name that `--game` takes.
    pub name: &'static str,
    /// Whether the game needs a projector to be played in an arena.
    pub is_projected: bool,
    /// The name of the profile that the game is simulated with, unless another is given.
    pub profile: &'static str,
    /// Whether an arena can play the game.
    pub arena_support: ArenaSupport,
    /// The usual number of teams. Every game must also accept two.
    pub teams: usize,
    /// The key of a setting that holds the game's name, if there is one. Users can't change it.
    pub name_key: Option<&'static str>,
    /// The default settings, in YAML.
    pub defaults: &'static str,
    /// The settings, in YAML, in which this variant of a game differs from the defaults.
    pub changes: &'static str,
    /// The Python file that holds the rules, if the game is written as one.
    pub referee: Option<&'static RefereeFile>,
    /// Ties the definition to the game's type.
    #[doc(hidden)]
    pub game: PhantomData<fn() -> G>,
}

/// The sources of a game's settings, other than its defaults. Each overrides those before it.
#[derive(Debug, Clone, Copy, Default)]
pub struct SettingsSources<'a> {
    /// The user's settings file.
    pub config: Option<&'a Path>,
    /// The user's map file.
    pub map: Option<&'a Path>,
    /// Settings in YAML that the command itself imposes.
    pub forced: &'a str,
    /// Measured physical values: the profile's, then the site file's.
    pub measured: &'a [Physical],
    /// The length of a match, in seconds.
    pub duration: Option<f64>,
}

impl<G: Playable> GameDefinition<G> {
    /// Defines a game of two teams with these default settings in YAML. It is simulated with the
    /// `typical` profile, and an arena can play it.
    pub const fn new(name: &'static str, defaults: &'static str) -> Self {
        Self {
            name,
            defaults,
            profile: "typical",
            arena_support: ArenaSupport::Supported,
            teams: 2,
            is_projected: false,
            name_key: None,
            changes: "",
            referee: None,
            game: PhantomData,
        }
    }

    /// Defines a variant of this game that needs a projector. `changes` overrides its defaults.
    pub const fn projected(&self, name: &'static str, changes: &'static str) -> Self {
        Self { is_projected: true, changes, ..Self::new(name, self.defaults) }
    }

    /// Fails, with `fix` as the hint, if the game can only be simulated.
    pub fn require_arena_support(&self, fix: &str) -> Result<()> {
        let error =
            || Error::input(format!("`{}` is only simulated: no arena plays it", self.name));
        if self.arena_support == ArenaSupport::Unsupported {
            Err(error().hint(fix))
        } else {
            Ok(())
        }
    }

    /// Creates the game for `seats` players, with `sources` merged over its default settings.
    pub fn create(&self, seats: usize, sources: SettingsSources<'_>) -> Result<G> {
        self.create_from(sources.config.map(Document::read).transpose()?, seats, sources)
    }

    /// Creates the game like [`create`](Self::create), from a settings file that is already parsed.
    /// `sources.config` is ignored.
    pub fn create_from(
        &self,
        config: Option<Document>,
        seats: usize,
        sources: SettingsSources<'_>,
    ) -> Result<G> {
        let mut defaults = Document::parse(self.name, self.changes)?
            .with_defaults(Document::parse(self.name, self.defaults)?);
        if let Some(changes) = config.as_ref().and_then(G::defaults_for) {
            defaults = Document::parse(self.name, changes)?.with_defaults(defaults);
        }
        let mut settings = self.resolve(config.clone(), &defaults, sources)?;
        if let Ok(standard) = defaults.decode()
            && let Some(scaled) = G::scaled_defaults(&standard, &settings)
        {
            let defaults = Document::parse(self.name, &scaled)?.with_defaults(defaults);
            settings = self.resolve(config.clone(), &defaults, sources)?;
        }
        self.attach_referee(&mut settings, seats)?;
        G::new(settings, seats).map_err(|invalid| match (&config, self.referee) {
            (Some(config), _) if !invalid.key.is_empty() => config.error_for(invalid),
            (None, Some(referee)) => Error::from(invalid).with_subject(&referee.name),
            _ => invalid.into(),
        })
    }

    /// Ties `settings` to the game's referee, if it has one. Stored settings never name any code.
    pub fn attach_referee(&self, settings: &mut G::Settings, seats: usize) -> Result<()> {
        self.referee.map_or(Ok(()), |referee| G::attach_referee(settings, referee, seats))
    }

    /// Merges `config` over `defaults`, and `sources` over both.
    fn resolve(
        &self,
        config: Option<Document>,
        defaults: &Document,
        sources: SettingsSources<'_>,
    ) -> Result<G::Settings> {
        let config = config.map(|config| config.with_defaults(defaults.clone()));
        let chosen = config.as_ref().unwrap_or(defaults);
        if let Some(key) = self.name_key
            && chosen.values().get(key) != defaults.values().get(key)
        {
            let cause = format!("the game is `{}`, and settings can't change that", self.name);
            return Err(chosen.error_for(Invalid::new(
                key,
                cause,
                "leave it out, and give --game",
            )));
        }
        let mut settings = chosen.decode()?;
        if !sources.forced.is_empty() {
            settings = Document::parse(self.name, sources.forced)?
                .with_defaults(chosen.clone())
                .decode()?;
        }
        G::load_files(&mut settings, chosen.folder.as_deref(), sources.map)?;
        for physical in sources.measured {
            G::adapt(&mut settings, physical);
        }
        if let Some(seconds) = sources.duration {
            G::set_duration(&mut settings, seconds);
        }
        Ok(settings)
    }

    /// Returns the text of `config` with the contents of `map`, and of each file that it names,
    /// written into it. The result can be used on a computer that lacks those files.
    pub fn standalone_config(&self, config: Option<&Path>, map: Option<&Path>) -> Result<String> {
        let as_yaml = |sources| {
            let game = self.create(TWO_SEATS, sources)?;
            serde_yaml::to_value(game.settings()).map_err(|error| Error::failure(error.to_string()))
        };
        let chosen = as_yaml(SettingsSources { config, map, ..SettingsSources::default() })?;
        let default_settings = as_yaml(SettingsSources::default())?;
        let text = config.map(read_text).transpose()?.unwrap_or_default();
        let mut keys = Document::parse(self.name, &text)?.values().clone();
        let keys_to_inline: Vec<_> = G::FILE_KEYS
            .iter()
            .filter(|key| chosen[key] != default_settings[key] || keys.contains_key(key))
            .collect();
        if keys_to_inline.is_empty() {
            return Ok(text);
        }
        keys.extend(keys_to_inline.into_iter().map(|key| ((*key).into(), chosen[key].clone())));
        serde_yaml::to_string(&keys).map_err(|error| Error::failure(error.to_string()))
    }

    /// Creates the game with the settings in `yaml` merged over its defaults.
    pub fn with_settings(&self, seats: usize, yaml: &str) -> Result<G> {
        self.create_from(
            Some(Document::parse("settings.yaml", yaml)?),
            seats,
            SettingsSources::default(),
        )
    }
}
