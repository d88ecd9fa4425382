//! `botfield check`: tries a strategy in short matches, and explains what it does wrong.
//!
//! A profile is a file of an arena's measured delays, noise and motor response.

use std::path::PathBuf;

use botfield_core::{Error, GameDefinition, Playable, Result, Verdict};
use botfield_runtime::check::{CheckReport, StrategyCheck};

use super::game_lookup::FindGame;
use super::interrupt;
use super::joined_contest::game_or_default;
use super::output::{Output, with_progress_bar};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A .py, .cpp or .rs file, an executable, or a built-in name
    #[arg(value_name = "STRATEGY")]
    strategy: PathBuf,
    /// The game that it plays [default: duel, or that of the contest that you joined]
    #[arg(long)]
    game: Option<String>,
    /// Also say whether it will survive the arena of this profile, and at what delay it breaks
    #[arg(long, value_name = "FILE|typical")]
    profile: Option<PathBuf>,
    /// The game's settings on that arena
    #[arg(long, value_name = "FILE", requires = "profile")]
    config: Option<PathBuf>,
}

pub(super) fn run(
    arguments: Arguments,
    find_game: FindGame<'_, dyn CheckCommand>,
    output: Output,
) -> Result<()> {
    let report = find_game(&game_or_default(arguments.game.clone())?)?.check(&arguments)?;
    output.print(&report)?;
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
    fn check(&self, arguments: &Arguments) -> Result<CheckReport>;
}

impl<G: Playable> CheckCommand for GameDefinition<G> {
    fn check(&self, arguments: &Arguments) -> Result<CheckReport> {
        let Arguments { strategy, profile, config, .. } = arguments;
        let check = StrategyCheck::prepare(self, strategy, profile.as_deref(), config.as_deref())?;
        let stop = interrupt::install_handler()?;
        with_progress_bar("matches", |progress| check.run(stop, progress))
    }
}
