//! The `botfield` command line.
//!
//! Each command has a module that declares its flags, calls the library crates and prints the
//! result. The other modules hold what several commands share.
//!
//! In the help, a site file describes one installation, and a seat is a strategy's slot in a match.

mod check;
mod check_game;
mod compare;
mod completions;
mod contest;
mod contest_reporting;
#[cfg(feature = "vision")]
mod devices;
mod edit;
mod emergency_stop;
mod game_lookup;
mod games;
mod hardware;
mod interrupt;
mod join;
mod joined_contest;
mod league;
pub(crate) mod logging;
mod match_arguments;
mod new;
#[cfg(not(feature = "vision"))]
mod no_vision;
pub(crate) mod operator_token;
mod output;
mod probe;
mod python_sdk;
mod replay;
mod robots;
mod rules_arguments;
mod secret_file;
mod sim;
mod starter;
mod sweep;
mod value_parsers;

use std::ffi::OsString;

use clap::{CommandFactory, Parser, Subcommand};
pub use games::Games;
use output::Output;
use tracing::error;

/// A robot arena: one strategy file plays in the simulator and on the floor.
#[derive(Parser)]
#[command(name = "botfield", version, after_help = "Begin with: botfield new python")]
struct Arguments {
    #[command(subcommand)]
    command: CliCommand,
    /// Print JSON alone on standard output
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Write a first strategy, a game, a site file or a driver, to start from
    New(new::Arguments),
    /// Write and run a strategy in the browser
    Edit(edit::Arguments),
    /// Play a match in the simulator
    Sim(sim::Arguments),
    /// Play many matches, and rank the strategies
    League(league::Arguments),
    /// Find good values for a strategy's parameters, and test whether the gain is more than chance
    Sweep(sweep::Arguments),
    /// Play one match of a league, on a cluster's node
    #[command(hide = true)]
    Fixture,
    /// Print the folder from which plain Python can import the SDK
    #[command(hide = true)]
    PythonSdk,
    /// Try a strategy or a game in short matches, and explain what it does wrong
    Check(check::Arguments),
    /// Play a `remote` seat of a match on another computer
    Join(join::Arguments),
    /// Run a contest, or take part in one
    #[command(subcommand)]
    Contest(contest::ContestSubcommand),
    /// Find the holes in a map, by ramming its walls in the simulator
    #[command(subcommand)]
    Probe(probe::ProbeSubcommand),
    #[command(flatten)]
    Hardware(hardware::HardwareSubcommand),
    /// Find, flash, configure and try robots
    #[command(subcommand)]
    Robots(robots::RobotsSubcommand),
    /// Show a replay's result, step through it, check it, or feed it to a strategy
    Replay(replay::Arguments),
    /// Say how well matches on a floor agree with the simulator, and what to measure again
    Compare(compare::Arguments),
    /// Print a script that lets your shell complete commands and flags
    Completions(completions::Arguments),
}

impl Games {
    /// Runs the command that `arguments` name. The first argument is the program's name.
    ///
    /// Returns the exit status: 0 for success, 2 for bad input, and 1 for any other failure.
    pub fn run_command_line(&self, arguments: impl IntoIterator<Item = OsString>) -> u8 {
        let words: Vec<OsString> = arguments.into_iter().collect();
        let Arguments { command, json } = Arguments::parse_from(&words);
        let output = Output { json };
        logging::print_to_stderr();
        // Each closure below narrows the game that it finds to the trait that its command needs.
        let result = match command {
            CliCommand::New(arguments) => new::run(arguments, &|name| Ok(self.find(name)?), output),
            CliCommand::Edit(arguments) => {
                edit::run(arguments, &|name| Ok(self.find(name)?), output)
            }
            CliCommand::League(arguments) => league::run(
                arguments,
                &words,
                &|name| Ok(self.find(name)?),
                self.build_id(),
                output,
            ),
            CliCommand::Sweep(arguments) => {
                sweep::run(arguments, &|name| Ok(self.find(name)?), self.build_id(), output)
            }
            CliCommand::Fixture => {
                league::run_fixture(&|name| Ok(self.find_by_name(name)?), self.build_id())
            }
            CliCommand::PythonSdk => python_sdk::run(),
            CliCommand::Check(arguments) => {
                check::run(arguments, &|name| Ok(self.find(name)?), output)
            }
            CliCommand::Join(arguments) => join::run(arguments),
            CliCommand::Contest(command) => contest::run(command, output),
            CliCommand::Probe(command) => probe::run(command, output),
            CliCommand::Sim(arguments) => sim::run(arguments, &|name| Ok(self.find(name)?), output),
            CliCommand::Hardware(command) => {
                hardware::run(command, &|name| Ok(self.find(name)?), output)
            }
            CliCommand::Robots(command) => robots::run(command, output),
            CliCommand::Replay(arguments) => {
                replay::run(arguments, &|name| Ok(self.find_by_name(name)?), output)
            }
            CliCommand::Compare(arguments) => compare::run(arguments, self, output),
            CliCommand::Completions(arguments) => {
                completions::run(arguments, Arguments::command(), output)
            }
        };
        let Err(error) = result else { return 0 };
        error!("{error}");
        if error.is_bad_input() { 2 } else { 1 }
    }
}
