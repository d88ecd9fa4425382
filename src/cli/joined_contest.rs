//! Remembers the contest that this computer has joined, whose rules become its defaults.
//!
//! The rules include a profile, which holds the delays and noise to simulate.

use std::path::{Path, PathBuf};

use botfield_contest::{CALLED_GAME, Rules};
use botfield_control::Profile;
use botfield_core::files::{Cache, make_folder, read_text, unwritable, write_atomically};
use botfield_core::{Error, Result};
use botfield_games::{StoredGame, check_referee_sandbox};
use botfield_runtime::strategy::UNCONFINED;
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
    /// The referee that the student has agreed to run, which may be older than that of the rules.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted: Option<AcceptedReferee>,
}

/// A student's consent to run a referee.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct AcceptedReferee {
    pub source: String,
    /// Whether the student was told that it would be confined. It then never runs otherwise.
    pub is_confined: bool,
}

/// Returns the file in which the joined contest is saved.
fn saved_path() -> PathBuf {
    Cache::home().join("contest.json")
}

impl JoinedContest {
    /// Loads the joined contest, or returns `None` if there is none.
    pub fn load() -> Result<Option<Self>> {
        let Ok(bytes) = std::fs::read(saved_path()) else { return Ok(None) };
        Self::from_json(&bytes).map(Some).map_err(|_| {
            Error::input(format!("{} is damaged", saved_path().display()))
                .hint("run `botfield contest join` again, or `botfield contest leave`")
        })
    }

    /// Parses what a server has sent or `save` has written, and migrates older rules.
    pub fn from_json(bytes: &[u8]) -> Result<Self, String> {
        let mut joined: Self = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
        let game = &joined.rules.game;
        // The name takes the place of `--game`, which would run the file that a path names.
        if game.is_empty() || !game.chars().all(|letter| letter.is_alphanumeric() || letter == '-')
        {
            return Err(format!("{game:.50?} is not a game's name"));
        }
        // Rules that this botfield can't play are reported by the command that tries to.
        joined.rules = joined.rules.clone().migrated().unwrap_or(joined.rules);
        Ok(joined)
    }

    /// Fails if the rules have a referee that the student hasn't agreed to run.
    pub fn check_consent(&self) -> Result<()> {
        let accepted = self.accepted.as_ref().map(|accepted| accepted.source.as_str());
        if self.rules.stored_game().custom_referee().is_none_or(|source| Some(source) == accepted) {
            return Ok(());
        }
        let cause = format!("the contest \"{}\" has a new referee, which is code", self.name);
        Err(Error::input(cause).hint(
            "before it plays here, run `botfield contest join` again, to read it and accept it",
        ))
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

    /// Writes the contest's settings or its profile to a file, for the flag `config` or `profile`.
    /// Returns `None` if the contest has only the default settings.
    pub fn option_value(&self, flag: &str) -> Result<Option<PathBuf>> {
        let text = if flag == "profile" { &self.rules.profile_values } else { &self.rules.config };
        if text.trim().is_empty() {
            return Ok(None);
        }
        let file = Cache::home().join(format!("contest-{flag}.yaml"));
        write_atomically(&file, text.as_bytes()).map(|()| Some(file))
    }
}

/// Returns the contest's own game if it is the one called `name`, and whether its referee must be
/// confined. The contest is the one whose server started this process, or else the joined one.
pub(super) fn contest_game(name: &str) -> Result<Option<(StoredGame, bool)>> {
    if let Some(file) = std::env::var_os(CALLED_GAME) {
        let game = serde_json::from_str(&read_text(file.as_ref())?)
            .map_err(|error| Error::failure(format!("{CALLED_GAME} names no game: {error}")))?;
        return Ok(Some((game, std::env::var_os(UNCONFINED).is_none_or(|value| value != "1"))));
    }
    let joined = JoinedContest::load()?;
    let Some(joined) = joined.filter(|joined| joined.rules.game.eq_ignore_ascii_case(name)) else {
        return Ok(None);
    };
    joined.check_consent()?;
    let game = joined.rules.stored_game();
    let accepted = joined.accepted.filter(|_| game.custom_referee().is_some());
    let is_confined =
        accepted.is_some_and(|accepted| accepted.is_confined || check_referee_sandbox().is_ok());
    Ok(Some((game, is_confined)))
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
