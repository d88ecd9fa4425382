//! `botfield new`: writes a starter strategy, game, site file or driver. It overwrites no file.
//!
//! A site file describes an arena's field, cameras and robots.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use botfield_core::files::{folder_of, make_folder, write_atomically};
use botfield_core::{Error, Result};
use botfield_games::refereed;
use botfield_runtime::strategy::Language;
use serde::Serialize;

use super::game_lookup::FindGame;
use super::joined_contest::game_or_default;
use super::output::Output;
use super::python_sdk;
use super::starter::NewCommand;

const DRIVER: &str = include_str!("../../resources/driver.py");
const GAME: &str = include_str!("../../resources/games/starter.py");

#[derive(Clone, Copy, clap::ValueEnum)]
enum RobotKind {
    /// Robots with botfield's firmware or its Arduino library
    #[value(alias = "arduino")]
    Botfield,
    /// The Thymio II
    Thymio,
    /// The XRP
    Xrp,
    /// ROS 2 robots, with the sizes of a TurtleBot3 Burger
    #[value(alias = "ros")]
    Ros2,
    /// Robots with a Python driver that reports their poses
    Python,
}

impl RobotKind {
    /// Returns the text of a site file for two such robots.
    fn site(self) -> &'static str {
        match self {
            Self::Botfield => include_str!("../../calibration/site.yaml"),
            Self::Thymio => include_str!("../../calibration/robots/thymio-site.yaml"),
            Self::Xrp => include_str!("../../calibration/robots/xrp-site.yaml"),
            Self::Ros2 => include_str!("../../calibration/robots/ros2-site.yaml"),
            Self::Python => include_str!("../../calibration/robots/python-site.yaml"),
        }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum NewFileKind {
    /// A strategy in C++
    #[value(alias = "c++")]
    Cpp,
    /// A strategy in Python
    #[value(alias = "py")]
    Python,
    /// A strategy in Rust
    #[value(alias = "rs")]
    Rust,
    /// A game of your own, whose rules are one Python file
    Game,
    /// An arena's site file
    Site,
    /// A Python driver for robots of any make
    Driver,
}

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[arg(ignore_case = true)]
    kind: NewFileKind,
    /// The file to write, with or without its ending [default: mine, game, site or driver]
    name: Option<PathBuf>,
    /// The game that a strategy plays: a name, or a game's file [default: that of the contest that you joined, or duel].
    /// For a game: football or sumo, to start from a copy
    #[arg(long, value_name = "NAME|FILE.py")]
    game: Option<String>,
    /// For a site: the kind of robot, whose size, speed and battery are filled in [default: botfield]
    #[arg(long, value_name = "KIND", ignore_case = true)]
    robots: Option<RobotKind>,
}

#[derive(Serialize)]
struct WrittenFiles {
    file: String,
    /// The files that were written to help an editor. Any that existed already are not listed.
    #[serde(rename = "also")]
    editor_files: Vec<String>,
    /// The command to suggest next.
    #[serde(skip)]
    next_step: String,
}

pub(super) fn run(
    Arguments { kind, name, game, robots }: Arguments,
    find_game: FindGame<'_, dyn NewCommand>,
    output: Output,
) -> Result<()> {
    if robots.is_some() && !matches!(kind, NewFileKind::Site) {
        let error = Error::input("--robots is for a site file");
        return Err(error.hint("leave it out, or run: botfield new site --robots KIND"));
    }
    let written = match kind {
        NewFileKind::Cpp => write_strategy(Language::Cpp, name, game, find_game),
        NewFileKind::Python => write_strategy(Language::Python, name, game, find_game),
        NewFileKind::Rust => write_strategy(Language::Rust, name, game, find_game),
        NewFileKind::Game => write_game(name, game.as_deref()),
        NewFileKind::Site => write_site(name, robots.unwrap_or(RobotKind::Botfield)),
        NewFileKind::Driver => write_driver(name),
    };
    output.print(&written?).map(drop)
}

/// Adds the extension if the name lacks it, and fails if that file exists.
fn new_file_path(name: PathBuf, extension: &str) -> Result<PathBuf> {
    let has_ending = name.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(extension));
    let file = if has_ending { name } else { name.with_added_extension(extension) };
    if file.symlink_metadata().is_ok() {
        let error =
            Error::input(format!("{} exists already, and is left as it is", file.display()));
        return Err(error.hint("end the command with another name"));
    }
    Ok(file)
}

/// Quotes a path unless it is plain, so that the suggested command can be pasted.
fn quote_for_shell(file: &Path) -> String {
    let file = file.display().to_string();
    botfield_runtime::strategy::quote_for_shell(&if file.starts_with('-') {
        format!("./{file}")
    } else {
        file
    })
}

fn write_site(name: Option<PathBuf>, robots: RobotKind) -> Result<WrittenFiles> {
    let file = new_file_path(name.unwrap_or_else(|| "site".into()), "yaml")?;
    write(&file, robots.site())?;
    let site = quote_for_shell(&file);
    let next_step = match robots {
        RobotKind::Python => {
            format!("With driver.py beside it: botfield robots check --site {site}")
        }
        _ => format!("Enter your own measurements, then: botfield markers --site {site}"),
    };
    Ok(WrittenFiles { file: file.display().to_string(), editor_files: Vec::new(), next_step })
}

fn write_driver(name: Option<PathBuf>) -> Result<WrittenFiles> {
    let file = new_file_path(name.unwrap_or_else(|| "driver".into()), "py")?;
    write(&file, DRIVER)?;
    let next_step = format!(
        "Give a site's robots `link: python:{}`. For such a site: botfield new site --robots python",
        file.display()
    );
    Ok(WrittenFiles { file: file.display().to_string(), editor_files: Vec::new(), next_step })
}

fn write_game(name: Option<PathBuf>, stock: Option<&str>) -> Result<WrittenFiles> {
    let source = match stock {
        None => GAME.into(),
        Some(stock) => refereed::stock(stock).map(|referee| referee.source).ok_or_else(|| {
            let names: Vec<&str> = refereed::stock_names().collect();
            Error::input(format!("`{stock}` is not a game that can be copied"))
                .hint(format!("leave --game out, or give one of: {}", names.join(", ")))
        })?,
    };
    let file = new_file_path(name.unwrap_or_else(|| "game".into()), "py")?;
    write(&file, &source)?;
    let game = quote_for_shell(&file);
    let next_step = format!(
        "Watch it: botfield sim random random --game {game} --watch\n\
         Check it after each change: botfield check {game}\n\
         Write a strategy for it: botfield new python --game {game}"
    );
    let editor_files = write_editor_files(Language::Python, &file)?;
    Ok(WrittenFiles { file: file.display().to_string(), editor_files, next_step })
}

fn write_strategy(
    language: Language,
    name: Option<PathBuf>,
    game: Option<String>,
    find_game: FindGame<'_, dyn NewCommand>,
) -> Result<WrittenFiles> {
    let game = game_or_default(game)?;
    let starter = find_game(&game)?.starter()?;
    let file = new_file_path(name.unwrap_or_else(|| "mine".into()), language.extension())?;
    starter.write(language, &game, &file)?;
    let editor_files = write_editor_files(language, &file)?;
    let rivals = " idle".repeat(starter.teams.saturating_sub(1));
    let next_step = format!("Play it: botfield sim {}{rivals} --watch", quote_for_shell(&file));
    Ok(WrittenFiles { file: file.display().to_string(), editor_files, next_step })
}

/// Writes the files that give an editor completion in `file`, and returns those that are new.
fn write_editor_files(language: Language, file: &Path) -> Result<Vec<String>> {
    let name = serde_json::Value::from(file.file_name().unwrap_or_default().to_string_lossy());
    let mut written = Vec::new();
    for (editor_file, text) in language.editor_files() {
        let path = file.with_file_name(editor_file);
        // The program itself may lie here, under the name of the editor's folder.
        if !path.exists() && !path.ancestors().skip(1).any(Path::is_file) {
            // A JSON string is a TOML one too.
            write(&path, &text.replace("\"{file}\"", &name.to_string()))?;
            written.push(path.display().to_string());
        }
    }
    let (loader, text) = python_sdk::loader_beside(file);
    if language == Language::Python && !loader.exists() {
        write(&loader, &text)?;
        written.push(loader.display().to_string());
    }
    Ok(written)
}

fn write(path: &Path, text: &str) -> Result<()> {
    make_folder(folder_of(path))?;
    write_atomically(path, text.as_bytes())
}

impl WrittenFiles {
    /// Returns the editor's files and folders that lie beside the file, without what is in them.
    fn editor_entries(&self) -> BTreeSet<String> {
        let folder = Path::new(&self.file).parent();
        let entry = |file: &String| {
            let entry = Path::new(file).ancestors().find(|path| path.parent() == folder)?;
            let ending = if entry == Path::new(file) { "" } else { MAIN_SEPARATOR_STR };
            Some(format!("{}{ending}", entry.display()))
        };
        self.editor_files.iter().filter_map(entry).collect()
    }
}

impl fmt::Display for WrittenFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Wrote {}", self.file)?;
        if !self.editor_files.is_empty() {
            writeln!(
                f,
                "  and for your editor: {}",
                Vec::from_iter(self.editor_entries()).join(", ")
            )?;
        }
        f.write_str(&self.next_step)
    }
}
