//! `botfield probe`

mod clients;
mod plan;
mod serve;

use botfield_core::Result;

use super::output::Output;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Ram every wall of a map on this machine, and report its holes
    Run(serve::RunArguments),
    /// Write a map's targets into a collision file
    Plan(plan::Arguments),
    /// Deal the targets of collision files to clients, and write the reports
    Serve(serve::Arguments),
    /// Start clients for a server, on this machine or on a Ray cluster
    Launch(clients::LaunchArguments),
    /// Be one client
    Client(clients::Arguments),
}

pub(super) fn run(command: Command, output: Output) -> Result<()> {
    match command {
        Command::Run(arguments) => serve::run_all(&arguments, output),
        Command::Plan(arguments) => output.print(&arguments.write()?.0).map(drop),
        Command::Serve(arguments) => serve::run(&arguments, output),
        Command::Launch(arguments) => clients::launch(&arguments, output),
        Command::Client(arguments) => clients::run(&arguments, output),
    }
}
