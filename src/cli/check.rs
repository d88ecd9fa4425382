//! `botfield check`: tries a strategy in short matches, and explains what it does wrong.
//!
//! A profile is a file of an arena's measured delays, noise and motor response.

use std::path::{Path, PathBuf};

use botfield_core::{Error, GameDefinition, Playable, Result, Verdict};
use botfield_runtime::check::{CheckReport, StrategyCheck};
use botfield_runtime::parameters::{CONTEST_PLAYS_DEFAULTS, strategy_path};

use super::check_game;
use super::game_lookup::{FindGame, GAME_HELP, game_of};
use super::interrupt;
use super::output::{Output, with_progress_bar};
use super::value_parsers::parse_seconds;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A .py, .cpp or .rs file, a folder of them, an executable, or a built-in name. A game's file is checked as a game
    #[arg(value_name = "STRATEGY|GAME.py", required_unless_present = "game")]
    strategy: Option<PathBuf>,
    #[arg(long, value_name = "NAME|FILE.py", help = GAME_HELP)]
    game: Option<String>,
    /// Also say whether it will survive the arena of this profile, and at what delay it breaks
    #[arg(long, value_name = "FILE|typical")]
    profile: Option<PathBuf>,
    /// The game's settings on that arena, or those to check a game with
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// For a game: a strategy that knows its rules, to play itself in the test of the seats
    #[arg(long, value_name = "STRATEGY", conflicts_with = "profile")]
    with: Option<PathBuf>,
    /// For a game: the longest that a match may last, in seconds
    #[arg(long, value_name = "S", value_parser = parse_seconds, allow_negative_numbers = true)]
    duration: Option<f64>,
}

pub(super) fn run(
    arguments: Arguments,
    find_game: FindGame<'_, dyn CheckCommand>,
    output: Output,
) -> Result<()> {
    let Arguments { strategy, game, profile, config, with, duration } = &arguments;
    let subject = strategy.clone().or(game.clone().map(PathBuf::from)).unwrap_or_default();
    let refuse = |cause: &str, fix: &str| Err(Error::input(cause).hint(fix));
    match (check_game::referee_named(strategy_path(&subject), strategy.is_none())?, profile) {
        (Some(referee), None) => {
            return check_game::run(referee, config.as_deref(), *duration, with.as_deref(), output);
        }
        (Some(_), Some(_)) => {
            return refuse(
                "--profile is for a strategy",
                "name one, and give the game with --game",
            );
        }
        _ if strategy.is_none() => {
            return refuse("there is nothing to check", "name a strategy, or a game's .py file");
        }
        _ if with.is_some() || duration.is_some() => {
            return refuse(
                "--with and --duration are for a game",
                "leave them out, or name a game's .py file",
            );
        }
        (None, None) if config.is_some() => {
            return refuse("for a strategy, --config needs --profile", "add --profile typical");
        }
        _ => {}
    }
    let game = game.clone().map_or_else(|| game_of(std::slice::from_ref(&subject)), Ok)?;
    let report = find_game(&game)?.check(&subject, &arguments)?;
    output.print(&report)?;
    if strategy_path(&subject) != subject {
        tracing::info!("{CONTEST_PLAYS_DEFAULTS}");
    }
    match report.verdict {
        Verdict::Ok => Ok(()),
        verdict => {
            Err(Error::failure(format!("it would lose a match, with the verdict `{verdict}`")))
        }
    }
}

/// The part of `check` that depends on the game's types.
pub(crate) trait CheckCommand {
    /// Builds the strategy, and plays the trial matches.
    fn check(&self, strategy: &Path, arguments: &Arguments) -> Result<CheckReport>;
}

impl<G: Playable> CheckCommand for GameDefinition<G> {
    fn check(&self, strategy: &Path, arguments: &Arguments) -> Result<CheckReport> {
        let Arguments { profile, config, .. } = arguments;
        let check = StrategyCheck::prepare(self, strategy, profile.as_deref(), config.as_deref())?;
        let stop = interrupt::install_handler()?;
        with_progress_bar("matches", |progress| check.run(stop, progress))
    }
}
