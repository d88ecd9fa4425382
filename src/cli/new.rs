//! `botfield new`

use std::fmt;
use std::path::{Path, PathBuf};

use botfield_core::files::{folder_of, make_folder, write_whole};
use botfield_core::{Error, GameDefinition, Playable, Result};
use botfield_runtime::strategy::Language;
use serde::Serialize;

use super::output::Output;
use super::rules::{DEFAULT_GAME, game_or_default};
use crate::cli::game_lookup::FindGame;

const SAMPLE_SITE: &str = include_str!("../../calibration/site.yaml");

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// A strategy in C++
    #[value(alias = "c++")]
    Cpp,
    /// A strategy in Python
    #[value(alias = "py")]
    Python,
    /// A strategy in Rust
    #[value(alias = "rs")]
    Rust,
    /// An arena's site file
    Site,
}

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[arg(ignore_case = true)]
    kind: Kind,
    /// The file to write, with or without its ending [default: mine, or site]
    name: Option<PathBuf>,
    /// The game that it plays [default: duel, or that of the contest that you joined]
    #[arg(long)]
    game: Option<String>,
}

/// What `new` needs to know of a game.
pub(crate) struct GameFacts {
    name: &'static str,
    family: &'static str,
    teams: usize,
}

/// The part of `new` that depends on the game's types.
pub(crate) trait NewCommand {
    fn facts(&self) -> GameFacts;
}

impl<G: Playable> NewCommand for GameDefinition<G> {
    fn facts(&self) -> GameFacts {
        GameFacts { name: self.name, family: G::FAMILY, teams: self.teams }
    }
}

#[derive(Serialize)]
struct Written {
    file: String,
    /// For an editor. Files that were there already are left alone.
    also: Vec<String>,
    #[serde(skip)]
    next_step: String,
}

pub(super) fn run(
    Arguments { kind, name, game }: Arguments,
    find: FindGame<'_, dyn NewCommand>,
    output: Output,
) -> Result<()> {
    let written = match kind {
        Kind::Cpp => write_strategy(Language::Cpp, name, game, find),
        Kind::Python => write_strategy(Language::Python, name, game, find),
        Kind::Rust => write_strategy(Language::Rust, name, game, find),
        Kind::Site => write_site(name),
    };
    output.print(&written?).map(drop)
}

fn unused_file(name: PathBuf, extension: &str) -> Result<PathBuf> {
    let has_ending = name.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(extension));
    let file = if has_ending { name } else { name.with_added_extension(extension) };
    if file.symlink_metadata().is_ok() {
        let error =
            Error::input(format!("{} exists already, and is left as it is", file.display()));
        return Err(error.hint("end the command with another name"));
    }
    Ok(file)
}

fn as_typed(file: &Path) -> String {
    let file = file.display().to_string();
    if file.contains(' ') { format!("\"{file}\"") } else { file }
}

fn write_site(name: Option<PathBuf>) -> Result<Written> {
    let file = unused_file(name.unwrap_or_else(|| "site".into()), "yaml")?;
    write(&file, SAMPLE_SITE)?;
    let next_step =
        format!("Enter your own measurements, then: botfield markers --site {}", as_typed(&file));
    Ok(Written { file: file.display().to_string(), also: Vec::new(), next_step })
}

fn write_strategy(
    language: Language,
    name: Option<PathBuf>,
    game: Option<String>,
    find: FindGame<'_, dyn NewCommand>,
) -> Result<Written> {
    let GameFacts { name: game, family, teams } = find(&game_or_default(game)?)?.facts();
    let starter = language.starter(family).ok_or_else(|| {
        Error::input(format!("the game `{game}` has no starter"))
            .hint("write a program that speaks the protocol's JSON")
    })?;
    let file = unused_file(name.unwrap_or_else(|| "mine".into()), language.extension())?;
    write(&file, starter)?;
    let (mut also, file_name) =
        (Vec::new(), file.file_name().unwrap_or_default().to_string_lossy());
    for (name, text) in language.editor_files() {
        let path = file.with_file_name(name);
        if !path.exists() {
            write(&path, &text.replace("{file}", &file_name))?;
            also.push(path.display().to_string());
        }
    }
    let game = if game == DEFAULT_GAME { String::new() } else { format!(" --game {game}") };
    let rivals = " idle".repeat(teams - 1);
    let next_step = format!("Play it: botfield sim {}{rivals}{game} --watch", as_typed(&file));
    Ok(Written { file: file.display().to_string(), also, next_step })
}

fn write(path: &Path, text: &str) -> Result<()> {
    make_folder(folder_of(path))?;
    write_whole(path, text.as_bytes())
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Wrote {}", self.file)?;
        if !self.also.is_empty() {
            writeln!(f, "  and for your editor: {}", self.also.join(", "))?;
        }
        f.write_str(&self.next_step)
    }
}
