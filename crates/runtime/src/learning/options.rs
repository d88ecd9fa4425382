//! The options of a batch, which is many matches that are stepped together for reinforcement
//! learning. The Python package's `Options` describes them for users.
//!
//! A profile holds an arena's delays, noise and motor response.

use std::collections::BTreeMap;
use std::path::PathBuf;

use botfield_control::Profile;
use botfield_core::files::Document;
use botfield_core::{
    Error, GameDefinition, Learnable, Physical, Playable, Result, SettingsSources, require_within,
};
use serde::{Deserialize, Serialize};

/// The options of a batch, as the Python package sends them in JSON.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BatchOptions {
    /// The game's name, or the path of its referee.
    pub game: String,
    /// The number of matches.
    pub(crate) count: usize,
    /// The number of threads. By default there is one for each core.
    pub(crate) threads: Option<usize>,
    /// `"vector"`, `"picture"`, or an image's width in pixels.
    pub(crate) observation: serde_json::Value,
    /// A YAML file of game settings.
    config: Option<PathBuf>,
    /// Settings that are laid over the file `config`.
    settings: serde_json::Map<String, serde_json::Value>,
    map: Option<PathBuf>,
    /// The longest that a match may last, in seconds.
    duration: Option<f64>,
    teams: Option<usize>,
    /// The profiles of which each episode picks one at random. Each is a file, a built-in profile's
    /// name or YAML text.
    pub profiles: Vec<String>,
    /// The largest random error in each of a profile's values, as a fraction of the value.
    pub(crate) vary: f64,
    /// The built-in strategy that plays the other teams. If given, only the first team learns.
    pub(crate) opponent: Option<String>,
    /// The only agent that learns, if given. An empty name means the first.
    pub(crate) agent: Option<String>,
    /// The built-in strategy that plays a learner's teammates.
    pub(crate) teammates: String,
    /// Whether the learners change sides from one episode to the next.
    pub(crate) swap_sides: bool,
    /// The number of ticks for which an action is held.
    pub(crate) repeat: u32,
    /// The weight of each term of the reward. By default the game's shaped reward is used.
    pub(crate) rewards: Option<BTreeMap<String, f64>>,
    /// Whether a match that ends is reset automatically.
    pub(crate) restarts: bool,
    /// The site file of the real arena to play on, in place of the simulator.
    #[serde(default)]
    pub site: Option<PathBuf>,
    /// Whether to play on the virtual rig, in place of the simulator.
    #[serde(default)]
    pub r#virtual: bool,
    /// Settings in YAML that take the place of the file `config`.
    #[serde(skip)]
    config_text: String,
}

/// The options of a batch that can name files or built-in values, with their contents in place.
#[derive(Serialize, Deserialize)]
pub struct StandaloneOptions {
    /// The settings that differ from the game's defaults, in YAML.
    pub config: String,
    /// Every value of each profile, in YAML.
    pub profiles: Vec<String>,
}

impl BatchOptions {
    /// Fails if a number is out of range.
    pub(crate) fn check(&self) -> Result<()> {
        require_within("count", self.count as f64, 1.0..=100_000.0, "matches")?;
        require_within("threads", self.threads.unwrap_or(1) as f64, 1.0..=1024.0, "")?;
        require_within("repeat", self.repeat, 1.0..=1000.0, "ticks")?;
        Ok(require_within("vary", self.vary, 0.0..=0.9, "parts of 1")?)
    }

    /// Reads `config`, `map` and the profiles into values that need no file.
    pub fn to_standalone<G: Playable>(
        &self,
        definition: &GameDefinition<G>,
    ) -> Result<StandaloneOptions> {
        let as_yaml = |profile| {
            serde_yaml::to_string(profile).map_err(|error| Error::failure(error.to_string()))
        };
        Ok(StandaloneOptions {
            config: definition.standalone_config(self.config.as_deref(), self.map.as_deref())?,
            profiles: self.load_profiles(definition)?.iter().map(as_yaml).collect::<Result<_>>()?,
        })
    }

    /// Uses `standalone` in place of `config`, `map` and the profiles.
    pub fn use_standalone(&mut self, standalone: StandaloneOptions) {
        self.config = None;
        self.map = None;
        self.profiles = standalone.profiles;
        self.config_text = standalone.config;
    }

    /// Loads each profile, and creates the game with that profile's physical values.
    pub(crate) fn games<G: Playable + Learnable>(
        &self,
        definition: &GameDefinition<G>,
        site: &Physical,
    ) -> Result<Vec<(Profile, G)>> {
        let with_game = |profile: Profile| {
            let game = self.game_with(definition, &profile, site)?;
            Ok((profile, game))
        };
        self.load_profiles(definition)?.into_iter().map(with_game).collect()
    }

    /// Loads the profiles, or else the game's default one. There is always at least one.
    pub fn load_profiles<G: Playable>(
        &self,
        definition: &GameDefinition<G>,
    ) -> Result<Vec<Profile>> {
        let default_profiles = [definition.profile.to_owned()];
        let names = if self.profiles.is_empty() { &default_profiles[..] } else { &self.profiles };
        let load = |name: &String| {
            let is_yaml_text = name.contains('\n');
            if is_yaml_text {
                Profile::from_document(Document::parse("the profile", name)?)
            } else {
                Profile::built_in_or_load(name.as_ref())
            }
        };
        let mut profiles = names.iter().map(load).collect::<Result<Vec<_>>>()?;
        // A list varies the delays and the motors, and a policy is for one field's obstacles.
        let site = profiles.iter().find_map(|profile| profile.site.clone());
        for profile in profiles.iter_mut().filter(|profile| profile.site.is_none()) {
            profile.site.clone_from(&site);
        }
        Ok(profiles)
    }

    /// Creates the game with the physical values of a profile and a site.
    pub fn game_with<G: Playable>(
        &self,
        definition: &GameDefinition<G>,
        profile: &Profile,
        site: &Physical,
    ) -> Result<G> {
        let settings = serde_yaml::to_string(&self.settings)
            .map_err(|error| Error::input(error.to_string()))?;
        let mut config = Document::parse("settings", &settings)?
            .with_defaults(Document::parse("the run's settings", &self.config_text)?);
        // File names in the settings are relative to this folder.
        config.folder = Some(".".into());
        if let Some(file) = &self.config {
            let from_file = Document::read(file)?;
            let folder = from_file.folder.clone();
            config =
                if self.settings.is_empty() { from_file } else { config.with_defaults(from_file) };
            config.folder = folder;
        }
        let sources = SettingsSources {
            map: self.map.as_deref(),
            measured: &[profile.clone().at_site(site).physical()],
            duration: self.duration,
            ..SettingsSources::default()
        };
        definition.create_from(Some(config), self.teams.unwrap_or(definition.teams), sources)
    }
}

/// Finds the item called `name` in `all`, ignoring case. `what` names the kind of item in the
/// error.
pub(super) fn find_named<'a, T>(
    what: &str,
    name: &str,
    all: impl Iterator<Item = (&'a str, T)> + Clone,
) -> Result<T> {
    let found =
        all.clone().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, item)| item);
    found.ok_or_else(|| {
        let names: Vec<&str> = all.map(|(name, _)| name).collect();
        Error::input(format!("there is no {what} called `{name}`"))
            .hint(format!("use one of: {}", names.join(", ")))
    })
}
