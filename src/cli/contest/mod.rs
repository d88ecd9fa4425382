//! `botfield contest`: the subcommands with which an organiser runs a contest and a team enters it.

mod consent;
mod init;
mod join;
mod matches;
mod message;
mod organiser;
mod team;
mod time;

use botfield_core::Result;

use super::output::Output;

#[derive(clap::Subcommand)]
pub(super) enum ContestSubcommand {
    /// Make a contest's folder, and the teams' cards
    Init(Box<init::Arguments>),
    #[command(flatten)]
    Organiser(organiser::OrganiserSubcommand),
    #[command(flatten)]
    Team(team::TeamSubcommand),
}

pub(super) fn run(command: ContestSubcommand, output: Output) -> Result<()> {
    match command {
        ContestSubcommand::Init(arguments) => init::run(*arguments, output),
        ContestSubcommand::Organiser(command) => organiser::run(command, output),
        ContestSubcommand::Team(command) => team::run(command, output),
    }
}
