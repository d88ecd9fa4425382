//! The commands that need the `vision` feature.

mod announcer;
mod arena;
mod calibrate;
mod cameras;
mod detect;
mod doctor;
mod markers;
mod number;
mod projector;
mod robots;
mod size_warnings;
#[cfg(test)]
mod tests;
mod token;
mod track;
mod wiring;

use super::output::Output;
use crate::world::Result;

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
    /// Find, flash, configure and try robots
    #[command(subcommand)]
    Robots(robots::Command),
}

pub(super) fn run(command: Command, output: Output) -> Result<()> {
    match command {
        Command::Arena(arguments) => arena::run(*arguments, output),
        Command::Calibrate(command) => calibrate::run(command, output),
        Command::Track(arguments) => track::run(arguments, output),
        Command::Detect(arguments) => detect::run(arguments, output),
        Command::Markers(arguments) => markers::run(arguments, output),
        Command::Doctor(arguments) => doctor::run(arguments, output),
        Command::Robots(command) => robots::run(command, output),
    }
}
