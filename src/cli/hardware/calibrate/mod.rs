//! `botfield calibrate`: the subcommands that measure lenses, cameras, a projector and robots.
//!
//! A site file describes one installation. Its anchors are markers at measured places, and a
//! profile holds its delays, noise and motor response.

mod dynamics;
#[cfg(feature = "vision")]
mod field;
#[cfg(feature = "vision")]
mod lens;
mod profile;
#[cfg(feature = "vision")]
mod projector;

use botfield_core::Result;
pub(crate) use dynamics::RecordedSetup;

use crate::cli::game_lookup::FindGame;
use crate::cli::output::Output;
#[cfg(not(feature = "vision"))]
use crate::cli::{no_vision as field, no_vision as lens, no_vision as projector};

#[derive(clap::Subcommand)]
pub(in crate::cli) enum CalibrateSubcommand {
    /// Measure a lens from pictures of a board, or convert another tool's lens file
    Lens(Box<lens::Arguments>),
    /// Find where each camera is from the anchors, and save that beside the site file
    Field(field::Arguments),
    /// Find where and when a projector's picture lands on the field
    Projector(projector::Arguments),
    /// Measure how the robots respond to their commands, and write a profile for the simulator
    Dynamics(Box<dynamics::Arguments>),
    /// Copy a site's field, obstacles and limits into a profile, without driving
    Profile(profile::Arguments),
}

pub(super) fn run(
    command: CalibrateSubcommand,
    find_game: FindGame<'_, dyn RecordedSetup>,
    output: Output,
) -> Result<()> {
    match command {
        CalibrateSubcommand::Lens(arguments) => lens::run(*arguments, output),
        CalibrateSubcommand::Dynamics(arguments) => dynamics::run(*arguments, find_game, output),
        CalibrateSubcommand::Profile(arguments) => profile::run(arguments, output),
        CalibrateSubcommand::Projector(arguments) => projector::run(arguments, output),
        CalibrateSubcommand::Field(arguments) => field::run(arguments, output),
    }
}
