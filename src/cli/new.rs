//! `botfield new`

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::contest::Joined;
use super::lineup::DEFAULT_GAME;
use super::output::Output;
use crate::files::{folder_of, make_folder, write_whole};
use crate::games::{ForAnyGame, Listing, with_game};
use crate::strategy::Language;
use crate::world::{Error, Playable, Result};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[arg(ignore_case = true)]
    language: Language,
    /// The file to write, with or without its ending
    #[arg(default_value = "mine")]
    name: PathBuf,
    /// The game that it plays [default: duel, or that of the contest that you joined]
    #[arg(long)]
    game: Option<String>,
}

/// Finds a game's name, its family and how many teams play it.
struct Naming;

impl ForAnyGame for Naming {
    type Output = (&'static str, &'static str, usize);

    fn run<G: Playable>(self, listing: Listing<G>) -> Result<Self::Output> {
        Ok((listing.name, G::FAMILY, listing.teams))
    }
}

#[derive(Serialize)]
struct Written {
    file: String,
    /// For an editor. Files that were there already are left alone.
    also: Vec<String>,
    #[serde(skip)]
    game: &'static str,
    #[serde(skip)]
    teams: usize,
}

pub(super) fn run(Arguments { language, name, game }: Arguments, output: Output) -> Result<()> {
    let game = game.or(Joined::load()?.map(|joined| joined.rules.game));
    let (game, family, teams) = with_game(game.as_deref().unwrap_or(DEFAULT_GAME), Naming)?;
    let has_ending =
        name.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(language.extension()));
    let file = if has_ending { name } else { name.with_added_extension(language.extension()) };
    if file.symlink_metadata().is_ok() {
        let error =
            Error::input(format!("{} exists already, and is left as it is", file.display()));
        return Err(error.hint("give another name after the language"));
    }
    write(&file, language.starter(family))?;
    let (mut also, file_name) =
        (Vec::new(), file.file_name().unwrap_or_default().to_string_lossy());
    for (name, text) in language.editor_files() {
        let path = file.with_file_name(name);
        if !path.exists() {
            write(&path, &text.replace("{file}", &file_name))?;
            also.push(path.display().to_string());
        }
    }
    output.print(&Written { file: file.display().to_string(), also, game, teams }).map(drop)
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
        let quote = if self.file.contains(' ') { "\"" } else { "" };
        let game = if self.game == DEFAULT_GAME {
            String::new()
        } else {
            format!(" --game {}", self.game)
        };
        let rivals = " idle".repeat(self.teams - 1);
        write!(f, "Play it: botfield sim {quote}{}{quote}{rivals}{game} --watch", self.file)
    }
}
