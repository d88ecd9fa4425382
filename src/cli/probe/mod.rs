//! `botfield probe`: finds holes in a map's walls, by driving a simulated robot into them.
//!
//! `plan` chooses target points along the walls and saves them as a collision file, `serve` hands
//! them out, and clients test them. `run` does all of that on one machine.

mod clients;
mod plan;
mod serve;

use botfield_core::Result;

use super::output::Output;

#[derive(clap::Subcommand)]
pub(super) enum ProbeSubcommand {
    /// Ram every wall of a map on this machine, and report its holes
    Run(serve::RunArguments),
    /// Write a map's targets into a collision file
    Plan(plan::Arguments),
    /// Hand out the targets of collision files to clients, and write the reports
    Serve(serve::Arguments),
    /// Start clients for a server, on this machine or on a Ray cluster
    Launch(clients::LaunchArguments),
    /// Run one client
    Client(clients::Arguments),
}

pub(super) fn run(command: ProbeSubcommand, output: Output) -> Result<()> {
    match command {
        ProbeSubcommand::Run(arguments) => serve::plan_and_serve(&arguments, output),
        ProbeSubcommand::Plan(arguments) => {
            let (summary, _) = arguments.write_plan()?;
            output.print(&summary).map(drop)
        }
        ProbeSubcommand::Serve(arguments) => serve::run(&arguments, output),
        ProbeSubcommand::Launch(arguments) => clients::launch(&arguments, output),
        ProbeSubcommand::Client(arguments) => clients::run(&arguments, output),
    }
}
