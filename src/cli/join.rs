//! `botfield join`

use std::path::PathBuf;

use botfield_core::{Error, Result};
use botfield_games::duel::Duel;
use botfield_runtime::strategy::{StrategySource, StrategySpec};
use tracing::info;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A .py, .cpp or .rs file, or an executable
    #[arg(value_name = "STRATEGY")]
    strategy: PathBuf,
    /// Where the match waits
    #[arg(long, value_name = "HOST:PORT", value_parser = address)]
    address: String,
    /// The seat's token
    #[arg(long)]
    token: String,
}

pub(super) fn address(text: &str) -> Result<String, String> {
    let has_port = text
        .rsplit_once(':')
        .is_some_and(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok());
    if has_port {
        Ok(text.into())
    } else {
        Err("give the address as it was printed, such as 192.168.1.20:4000".into())
    }
}

pub(super) fn run(Arguments { strategy, address, token }: Arguments) -> Result<()> {
    // A program is built the same way for every game.
    let spec = StrategySpec::<Duel>::find(&strategy, false)?;
    let program = match spec.kind {
        StrategySource::Program(program) => program,
        StrategySource::Broken(fault) => {
            return Err(Error::input(fault.detail).about(strategy.display()));
        }
        _ => {
            return Err(
                Error::input(format!("`{}` can't join a match", spec.name)).hint("name a file")
            );
        }
    };
    let confined = || {
        Error::input("a .bot file is confined, so it can't reach a match elsewhere")
            .hint("name a source file")
    };
    match program.command(&address, &token).ok_or_else(confined)?.stdout(std::io::stderr()).status()
    {
        Ok(status) if status.success() => {
            info!("The match is over. Its host has the result.");
            Ok(())
        }
        Ok(status) => Err(Error::failure(format!("{} ended ({status})", spec.name))),
        Err(error) => Err(Error::failure(format!("{} can't be run: {error}", spec.name))),
    }
}
