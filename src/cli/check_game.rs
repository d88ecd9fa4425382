//! `botfield check GAME.py`: tries a game's referee, and says whether it repeats and is fair.

use std::path::Path;

use botfield_core::{Error, RefereeFile, Result};
use botfield_games::refereed;
use botfield_runtime::check::GameCheck;

use super::interrupt;
use super::output::{Output, with_progress_bar};

/// Returns the referee that `named` is, if it is a stock game or a game's file. Unless the user has
/// said that it `is_game`, a file counts as one only if it imports the referee's SDK.
pub(super) fn referee_named(named: &Path, is_game: bool) -> Result<Option<RefereeFile>> {
    let text = named.to_string_lossy();
    if !RefereeFile::is_path(&text) {
        return Ok(refereed::stock(&text).filter(|_| is_game || !named.exists()));
    }
    let is_import = |line: &str| {
        let is_statement = line.starts_with("from botfield") || line.starts_with("import botfield");
        is_statement && line.split('#').next().is_some_and(|code| code.contains("referee"))
    };
    let file = RefereeFile::read(named)?;
    Ok((is_game || file.source.lines().any(is_import)).then_some(file))
}

/// `strategy` is one that knows the rules, to play besides the built-in ones.
pub(super) fn run(
    referee: RefereeFile,
    config: Option<&Path>,
    duration: Option<f64>,
    strategy: Option<&Path>,
    output: Output,
) -> Result<()> {
    let definition = &refereed::definition(referee)?;
    let check =
        GameCheck { definition, config, duration, strategy, stop: interrupt::install_handler()? };
    let findings = with_progress_bar("matches", |progress| check.run(progress))?;
    output.print(&findings)?;
    if findings.has_failed() { Err(Error::failure("the game needs mending")) } else { Ok(()) }
}
