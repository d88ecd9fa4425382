//! A game as the product offers it, and how its settings are put together.

use std::marker::PhantomData;
use std::path::Path;

use crate::files::{Document, read_text};
use crate::{Error, Invalid, Physical, Playable, Result};

/// What an arena does with a game.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArenaSupport {
    PlaysIt,
    /// It plays this variant in its place.
    Plays(&'static str),
    Never,
}

/// A game as the product offers it: a name, and default settings in YAML.
pub struct GameDefinition<G> {
    pub name: &'static str,
    /// Whether it needs a projector to be followed on a floor.
    pub is_projected: bool,
    /// The name of the profile that it is simulated with, unless another is given.
    pub profile: &'static str,
    pub floor: ArenaSupport,
    /// How many usually play. Every game also takes two.
    pub teams: usize,
    /// The setting that repeats its name, if one does.
    pub name_key: Option<&'static str>,
    /// The default settings, in YAML.
    pub defaults: &'static str,
    /// What this variant of a game changes in them.
    pub changes: &'static str,
    #[doc(hidden)]
    pub game: PhantomData<fn() -> G>,
}

/// Everything that goes into a game's settings. Each is laid over the one before.
#[derive(Debug, Clone, Copy, Default)]
pub struct SettingsSources<'a> {
    pub config: Option<&'a Path>,
    pub map: Option<&'a Path>,
    /// YAML of the product's own.
    pub forced: &'a str,
    /// The profile's values, then the site's.
    pub measured: &'a [Physical],
    pub duration: Option<f64>,
}

impl<G: Playable> GameDefinition<G> {
    /// A game of two teams with these default settings in YAML. It is simulated with the `typical`
    /// profile, and an arena can play it.
    pub const fn new(name: &'static str, defaults: &'static str) -> Self {
        Self {
            name,
            defaults,
            profile: "typical",
            floor: ArenaSupport::PlaysIt,
            teams: 2,
            is_projected: false,
            name_key: None,
            changes: "",
            game: PhantomData,
        }
    }

    pub const fn projected(&self, name: &'static str, changes: &'static str) -> Self {
        Self { is_projected: true, changes, ..Self::new(name, self.defaults) }
    }

    /// For what is about robots on a floor.
    pub fn require_arena_support(&self, fix: &str) -> Result<()> {
        let error =
            || Error::input(format!("`{}` is only simulated: no arena plays it", self.name));
        if self.floor == ArenaSupport::Never { Err(error().hint(fix)) } else { Ok(()) }
    }

    pub fn create(&self, seats: usize, choices: SettingsSources<'_>) -> Result<G> {
        self.create_from(choices.config.map(Document::read).transpose()?, seats, choices)
    }

    pub fn create_from(
        &self,
        config: Option<Document>,
        seats: usize,
        choices: SettingsSources<'_>,
    ) -> Result<G> {
        let defaults = Document::parse(self.name, self.changes)?
            .over(Document::parse(self.name, self.defaults)?);
        let config = config.map(|config| config.over(defaults.clone()));
        let chosen = config.as_ref().unwrap_or(&defaults);
        if let Some(key) = self.name_key
            && chosen.values().get(key) != defaults.values().get(key)
        {
            let cause = format!("the game is `{}`, and settings can't change that", self.name);
            return Err(chosen.blame(Invalid::new(key, cause, "leave it out, and give --game")));
        }
        let mut settings = chosen.decode()?;
        if !choices.forced.is_empty() {
            settings = Document::parse(self.name, choices.forced)?.over(chosen.clone()).decode()?;
        }
        G::load_files(&mut settings, chosen.folder.as_deref(), choices.map)?;
        for physical in choices.measured {
            G::adapt(&mut settings, physical);
        }
        if let Some(seconds) = choices.duration {
            G::set_duration(&mut settings, seconds);
        }
        G::new(settings, seats).map_err(|invalid| match &config {
            Some(config) if !invalid.key.is_empty() => config.blame(invalid),
            _ => invalid.into(),
        })
    }

    /// The text of `config`, with the content of `map` and of each file that it names, for those who don't have them.
    pub fn standalone_config(&self, config: Option<&Path>, map: Option<&Path>) -> Result<String> {
        let as_yaml = |choices| {
            let game = self.create(2, choices)?;
            serde_yaml::to_value(game.settings()).map_err(|error| Error::failure(error.to_string()))
        };
        let (chosen, stock) = (
            as_yaml(SettingsSources { config, map, ..SettingsSources::default() })?,
            as_yaml(SettingsSources::default())?,
        );
        let text = config.map(read_text).transpose()?.unwrap_or_default();
        let mut keys = Document::parse(self.name, &text)?.values().clone();
        let loaded: Vec<_> = G::FILE_KEYS
            .iter()
            .filter(|key| chosen[key] != stock[key] || keys.contains_key(key))
            .collect();
        if loaded.is_empty() {
            return Ok(text);
        }
        keys.extend(loaded.into_iter().map(|key| ((*key).into(), chosen[key].clone())));
        serde_yaml::to_string(&keys).map_err(|error| Error::failure(error.to_string()))
    }

    /// The game with these settings over its defaults.
    pub fn with_settings(&self, seats: usize, yaml: &str) -> Result<G> {
        self.create_from(
            Some(Document::parse("settings.yaml", yaml)?),
            seats,
            SettingsSources::default(),
        )
    }
}
