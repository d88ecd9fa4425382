//! The command line: a file for each command, which parses, calls and prints.

mod called;
mod check;
mod completions;
mod contest;
mod game_lookup;
mod games;
#[cfg_attr(not(feature = "vision"), path = "no_hardware.rs")]
mod hardware;
mod interrupt;
mod join;
mod league;
mod logging;
mod match_arguments;
mod new;
mod number;
mod output;
mod probe;
mod replay;
mod robots;
mod rules;
mod sim;
mod terminal;

use std::ffi::OsString;

use clap::{Parser, Subcommand};
pub use games::Games;
use output::Output;
use tracing::error;

/// A robot arena: one strategy file plays in the simulator and on the floor.
#[derive(Parser)]
#[command(name = "botfield", version, after_help = "Begin with: botfield new python")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print JSON alone on standard output
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Write a first strategy, or a site file, to start from
    New(new::Arguments),
    /// Play a match in the simulator
    Sim(sim::Arguments),
    /// Play many matches, and rank the strategies
    League(league::Arguments),
    /// Play one match of a league, on a cluster's node
    #[command(hide = true)]
    Fixture,
    /// Try a strategy in short matches, and explain what it does wrong
    Check(check::Arguments),
    /// Play a `remote` seat of a match on another computer
    Join(join::Arguments),
    /// Run a contest, or take part in one
    #[command(subcommand)]
    Contest(contest::Command),
    /// Find the holes in a map, by ramming its walls in the simulator
    #[command(subcommand)]
    Probe(probe::Command),
    #[command(flatten)]
    Hardware(hardware::Command),
    /// Find, flash, configure and try robots
    #[command(subcommand)]
    Robots(robots::Command),
    /// Show a replay's result, step through it, check it, or feed it to a strategy
    Replay(replay::Arguments),
    /// Print a script that lets your shell complete commands and flags
    Completions(completions::Arguments),
}

impl Games {
    /// Runs the command that these arguments name, the program's own first, and returns the exit status.
    pub fn run_command_line(&self, arguments: impl IntoIterator<Item = OsString>) -> u8 {
        let Arguments { command, json } = Arguments::parse_from(arguments);
        let output = Output { json };
        logging::print_to_stderr();
        let result = match command {
            Command::New(arguments) => new::run(arguments, &|name| Ok(self.find(name)?), output),
            Command::League(arguments) => {
                league::run(arguments, &|name| Ok(self.find(name)?), self.build(), output)
            }
            Command::Fixture => league::run_fixture(&|name| Ok(self.find(name)?), self.build()),
            Command::Check(arguments) => {
                check::run(arguments, &|name| Ok(self.find(name)?), output)
            }
            Command::Join(arguments) => join::run(arguments),
            Command::Contest(command) => contest::run(command, output),
            Command::Probe(command) => probe::run(command, output),
            Command::Sim(arguments) => sim::run(arguments, &|name| Ok(self.find(name)?), output),
            Command::Hardware(command) => {
                hardware::run(command, &|name| Ok(self.find(name)?), output)
            }
            Command::Robots(command) => robots::run(command, output),
            Command::Replay(arguments) => {
                replay::run(arguments, &|name| Ok(self.find(name)?), output)
            }
            Command::Completions(arguments) => completions::run(arguments, output),
        };
        let Err(error) = result else { return 0 };
        error!("{error}");
        if error.is_bad_input() { 2 } else { 1 }
    }
}
