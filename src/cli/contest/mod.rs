//! `botfield contest`

mod init;
mod joined;
mod organiser;
mod team;
mod time;

use std::fmt;
use std::io::Write;
use std::path::Path;

use botfield_control::Profile;
use botfield_core::Result;
use botfield_core::files::{folder_of, read_text, unwritable};
use botfield_runtime::strategy::printable;
pub(super) use joined::Joined;
use serde::Serialize;
use serde_json::Value;

use super::output::Output;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Make a contest's folder, and the teams' cards
    Init(Box<init::Arguments>),
    #[command(flatten)]
    Organiser(organiser::Command),
    #[command(flatten)]
    Team(team::Command),
}

pub(super) fn run(command: Command, output: Output) -> Result<()> {
    match command {
        Command::Init(arguments) => init::run(*arguments, output),
        Command::Organiser(command) => organiser::run(command, output),
        Command::Team(command) => team::run(command, output),
    }
}

/// What `--config` or `--profile` names: a file's text, or a profile's name.
pub(super) fn option_text(named: &Path) -> Result<String> {
    let word = named.to_string_lossy().to_lowercase();
    if Profile::called(&word).is_some() { Ok(word) } else { read_text(named) }
}

/// Writes the whole file or none, for its owner's eyes alone, as a temporary file is.
fn write_secret(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut draft = tempfile::NamedTempFile::new_in(folder_of(path))?;
        draft.write_all(bytes)?;
        Ok(draft.persist(path).map(drop)?)
    };
    write().map_err(|error| unwritable(path, &error))
}

/// A result as JSON, and in words.
#[derive(Serialize)]
#[serde(transparent)]
struct Said {
    json: Value,
    #[serde(skip)]
    words: String,
}

impl fmt::Display for Said {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Some of it may come from a server.
        f.write_str(&self.words.lines().map(printable).collect::<Vec<_>>().join("\n"))
    }
}

fn say(output: Output, json: Value, words: impl Into<String>) -> Result<()> {
    output.print(&Said { json, words: words.into() }).map(drop)
}
