//! `botfield join`: runs a strategy here, in a `remote` seat of a match on another computer.
//!
//! A seat is one strategy's slot in a match.

use std::path::PathBuf;

use botfield_core::{Error, Result};
use botfield_games::duel::Duel;
use botfield_runtime::strategy::{StrategySource, StrategySpec};
use tracing::info;

use super::value_parsers::parse_address;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A .py, .cpp or .rs file, a folder of them, or an executable
    #[arg(value_name = "STRATEGY")]
    strategy: PathBuf,
    /// The address at which the match waits for this seat
    #[arg(long, value_name = "HOST:PORT", value_parser = parse_address)]
    address: String,
    /// The seat's token
    #[arg(long)]
    token: String,
}

pub(super) fn run(Arguments { strategy, address, token }: Arguments) -> Result<()> {
    let debug = false;
    // A program is built the same way for every game, so any game will do here.
    let spec = StrategySpec::<Duel>::find(&strategy, debug)?;
    let program = match spec.kind {
        StrategySource::Program(program) => program,
        StrategySource::Broken(fault) => {
            return Err(Error::input(fault.detail).with_subject(strategy.display()));
        }
        _ => {
            return Err(
                Error::input(format!("`{}` can't join a match", spec.name)).hint("name a file")
            );
        }
    };
    // A .bot file is a strategy that was downloaded from a contest, and runs only in a sandbox.
    let sandboxed_error = || {
        Error::input("a .bot file is confined, so it can't reach a match elsewhere")
            .hint("name a source file")
    };
    match program
        .command(&address, &token)
        .ok_or_else(sandboxed_error)?
        .stdout(std::io::stderr())
        .status()
    {
        Ok(status) if status.success() => {
            info!("The match is over. Its host has the result.");
            Ok(())
        }
        Ok(status) => Err(Error::failure(format!("{} ended ({status})", spec.name))),
        Err(error) => Err(Error::failure(format!("{} can't be run: {error}", spec.name))),
    }
}
