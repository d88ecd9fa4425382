//! What a batch is asked to be. The Python package's `Options` explains each.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use botfield_control::Profile;
use botfield_core::files::Document;
use botfield_core::{
    Error, GameDefinition, Learnable, Playable, Result, SettingsSources, require_within,
};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BatchOptions {
    pub game: String,
    pub count: usize,
    pub threads: Option<usize>,
    pub observation: serde_json::Value,
    config: Option<PathBuf>,
    /// Laid over `config`.
    settings: serde_json::Map<String, serde_json::Value>,
    map: Option<PathBuf>,
    duration: Option<f64>,
    teams: Option<usize>,
    /// Files or names, or the text of a profile.
    profiles: Vec<String>,
    pub vary: f64,
    /// With one, only the first team learns.
    pub opponent: Option<String>,
    /// With one, only this agent does.
    pub agent: Option<String>,
    pub teammates: String,
    pub swap_sides: bool,
    pub repeat: u32,
    /// Without them, the weights are those of training.
    pub rewards: Option<BTreeMap<String, f64>>,
    pub restarts: bool,
}

impl BatchOptions {
    pub fn check(&self) -> Result<()> {
        require_within("count", self.count as f64, 1.0..=100_000.0, "matches")?;
        require_within("threads", self.threads.unwrap_or(1) as f64, 1.0..=1024.0, "")?;
        require_within("repeat", self.repeat, 1.0..=1000.0, "ticks")?;
        Ok(require_within("vary", self.vary, 0.0..=0.9, "parts of 1")?)
    }

    /// Each profile, with the game that its measurements give.
    pub fn games<G: Playable + Learnable>(
        &self,
        definition: &GameDefinition<G>,
    ) -> Result<Vec<(Profile, G)>> {
        let settings = serde_yaml::to_string(&self.settings)
            .map_err(|error| Error::input(error.to_string()))?;
        let mut config = Document::parse("settings", &settings)?;
        config.folder = Some(".".into());
        if let Some(file) = &self.config {
            let read = Document::read(file)?;
            let folder = read.folder.clone();
            config = if self.settings.is_empty() { read } else { config.over(read) };
            config.folder = folder;
        }
        let own = [definition.profile.to_owned()];
        let games =
            if self.profiles.is_empty() { &own[..] } else { &self.profiles }.iter().map(|name| {
                let profile = match name.contains('\n') {
                    true => Profile::from_document(Document::parse("the profile", name)?),
                    false => Profile::named(name.as_ref()),
                }?;
                let choices = SettingsSources {
                    map: self.map.as_deref(),
                    measured: &[profile.physical()],
                    duration: self.duration,
                    ..SettingsSources::default()
                };
                let teams = self.teams.unwrap_or(definition.teams);
                let game = definition.create_from(Some(config.clone()), teams, choices)?;
                Ok((profile, game))
            });
        games.collect()
    }
}

/// What `all` has under `name`. An error calls it a `what`.
pub(super) fn one_of<'a, T>(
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

/// A profile as YAML, for a worker that has none of our files.
pub fn profile_text(name: &Path) -> Result<String> {
    serde_yaml::to_string(&Profile::named(name)?).map_err(|error| Error::failure(error.to_string()))
}
