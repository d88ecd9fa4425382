//! Remembers the contest that this computer has joined, whose rules become its defaults.
//!
//! The rules include a profile, which holds the delays and noise to simulate.

use std::path::{Path, PathBuf};

use botfield_contest::Rules;
use botfield_control::Profile;
use botfield_core::files::{Cache, make_folder, read_text, unwritable, write_atomically};
use botfield_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::game_lookup::DEFAULT_GAME;
use super::secret_file::write_secret;

/// What `botfield contest join` saves. The server supplies the name, the version and the rules.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct JoinedContest {
    /// The contest's name.
    pub name: String,
    /// The version of botfield that the server runs.
    pub version: String,
    /// The game, its settings and the simulator's profile.
    pub rules: Rules,
    /// The server's address.
    #[serde(default)]
    pub url: String,
    /// The team's token, which is empty if none was given.
    #[serde(default)]
    pub token: String,
}

/// Returns the file in which the joined contest is saved.
fn saved_path() -> PathBuf {
    Cache::home().join("contest.json")
}

impl JoinedContest {
    /// Loads the joined contest, or returns `None` if there is none.
    pub fn load() -> Result<Option<Self>> {
        let Ok(bytes) = std::fs::read(saved_path()) else { return Ok(None) };
        serde_json::from_slice(&bytes).map(Some).map_err(|_| {
            Error::input(format!("{} is damaged", saved_path().display()))
                .hint("run `botfield contest join` again, or `botfield contest leave`")
        })
    }

    /// Saves this as the joined contest.
    pub fn save(&self) -> Result<()> {
        make_folder(&Cache::home())?;
        write_secret(&saved_path(), &serde_json::to_vec_pretty(self).unwrap_or_default())
    }

    /// Forgets the joined contest, and returns whether there was one.
    pub fn leave() -> Result<bool> {
        match std::fs::remove_file(saved_path()) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                Err(unwritable(&saved_path(), &error))
            }
            removed => Ok(removed.is_ok()),
        }
    }

    /// Turns the contest's settings or profile into a value for `--config` or `--profile`.
    ///
    /// A built-in profile's name is used as it is, and other text is written to a file. Returns
    /// `None` if the text is blank.
    pub fn option_value(flag: &str, text: &str) -> Result<Option<PathBuf>> {
        if text.trim().is_empty() || Profile::built_in(text.trim()).is_some() {
            return Ok(Some(text.trim()).filter(|name| !name.is_empty()).map(PathBuf::from));
        }
        let file = Cache::home().join(format!("contest-{flag}.yaml"));
        write_atomically(&file, text.as_bytes()).map(|()| Some(file))
    }
}

/// Returns the text that a `--config` or `--profile` value stands for: a built-in profile's name,
/// or else the file's contents.
pub(super) fn option_text(value: &Path) -> Result<String> {
    let name = value.to_string_lossy().to_lowercase();
    if Profile::built_in(&name).is_some() { Ok(name) } else { read_text(value) }
}

/// Returns the game that the user named, or else the joined contest's, or else the default.
pub(super) fn game_or_default(named: Option<String>) -> Result<String> {
    let joined = JoinedContest::load()?.map(|joined| joined.rules.game);
    Ok(named.or(joined).unwrap_or_else(|| DEFAULT_GAME.into()))
}
