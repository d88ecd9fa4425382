//! The contest that this computer has joined.

use std::path::PathBuf;

use botfield_contest::Rules;
use botfield_control::Profile;
use botfield_core::files::{Cache, make_folder, unwritable, write_whole};
use botfield_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::write_secret;

#[derive(Debug, Serialize, Deserialize)]
pub(in crate::cli) struct Joined {
    pub name: String,
    /// Of the server's botfield.
    pub version: String,
    pub rules: Rules,
    #[serde(default)]
    pub url: String,
    #[serde(default)]
    pub token: String,
}

fn path() -> PathBuf {
    Cache::home().join("contest.json")
}

impl Joined {
    pub fn load() -> Result<Option<Self>> {
        let Ok(bytes) = std::fs::read(path()) else { return Ok(None) };
        serde_json::from_slice(&bytes).map(Some).map_err(|_| {
            Error::input(format!("{} is damaged", path().display()))
                .hint("run `botfield contest join` again, or `botfield contest leave`")
        })
    }

    pub fn save(&self) -> Result<()> {
        make_folder(&Cache::home())?;
        write_secret(&path(), &serde_json::to_vec_pretty(self).unwrap_or_default())
    }

    /// Returns whether a contest had been joined.
    pub fn leave() -> Result<bool> {
        match std::fs::remove_file(path()) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                Err(unwritable(&path(), &error))
            }
            removed => Ok(removed.is_ok()),
        }
    }

    /// What to give `--config` or `--profile` for this text of the contest's.
    pub fn as_option(flag: &str, text: &str) -> Result<Option<PathBuf>> {
        if text.trim().is_empty() || Profile::called(text.trim()).is_some() {
            return Ok(Some(text.trim()).filter(|name| !name.is_empty()).map(PathBuf::from));
        }
        let file = Cache::home().join(format!("contest-{flag}.yaml"));
        write_whole(&file, text.as_bytes()).map(|()| Some(file))
    }
}
