//! The commands that need the `vision` feature.

mod arena;
mod calibrate;
mod detect;
pub(super) mod devices;
mod doctor;
mod markers;
mod token;
mod track;

use botfield_core::Result;

use super::game_lookup::FindGame;
use super::output::Output;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Play a match on real robots, or on the virtual rig
    Arena(Box<arena::Arguments>),
    /// Measure a site
    #[command(subcommand)]
    Calibrate(calibrate::Command),
    /// Print the poses of a site's robots and obstacles, frame by frame
    Track(track::Arguments),
    /// Print the markers in a picture, a video or a camera's view
    Detect(detect::Arguments),
    /// Write a PDF of a site's markers and a calibration board, to print at true size
    Markers(markers::Arguments),
    /// Check a site and say what to change, or plan where to hang a camera
    Doctor(doctor::Arguments),
}

pub(super) fn run(
    command: Command,
    find: FindGame<'_, dyn HardwareCommands>,
    output: Output,
) -> Result<()> {
    match command {
        Command::Arena(arguments) => arena::run(*arguments, &|name| Ok(find(name)?), output),
        Command::Calibrate(command) => calibrate::run(command, &|name| Ok(find(name)?), output),
        Command::Track(arguments) => track::run(arguments, output),
        Command::Detect(arguments) => detect::run(arguments, output),
        Command::Markers(arguments) => markers::run(arguments, output),
        Command::Doctor(arguments) => doctor::run(arguments, output),
    }
}

/// The parts of these commands that depend on the game's types.
pub(crate) trait HardwareCommands: arena::ArenaCommand + calibrate::RecordedSetup {}

impl<T: arena::ArenaCommand + calibrate::RecordedSetup> HardwareCommands for T {}
