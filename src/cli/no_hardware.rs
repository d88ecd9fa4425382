//! Replaces the `hardware` module in a build without the `vision` feature.
//!
//! Its commands accept any arguments, and explain how to get that feature.
//!
//! In the help, a site is one real installation, and the rig is the virtual hardware.

use std::ffi::OsString;

use botfield_core::{Error, Result};

use super::game_lookup::FindGame;
use super::output::Output;

#[derive(clap::Subcommand)]
pub(super) enum HardwareSubcommand {
    /// Play a match on real robots, or on the virtual rig (needs the `vision` feature)
    Arena(IgnoredArguments),
    /// Measure a site (needs the `vision` feature)
    Calibrate(IgnoredArguments),
    /// Print the poses of a site's robots and obstacles (needs the `vision` feature)
    Track(IgnoredArguments),
    /// Print the markers in a picture, a video or a camera's view (needs the `vision` feature)
    Detect(IgnoredArguments),
    /// Write a PDF of a site's markers (needs the `vision` feature)
    Markers(IgnoredArguments),
    /// Check a site, or plan where to hang a camera (needs the `vision` feature)
    Doctor(IgnoredArguments),
}

// This accepts any arguments, even `--help`, so that the user always learns what is missing.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(super) struct IgnoredArguments {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    _arguments: Vec<OsString>,
}

pub(super) fn run(
    _: HardwareSubcommand,
    _: FindGame<'_, dyn HardwareCommands>,
    _: Output,
) -> Result<()> {
    Err(missing_feature())
}

/// Returns the error that explains how to get the `vision` feature.
pub(super) fn missing_feature() -> Error {
    Error::failure("this botfield was built without the `vision` feature, which cameras need")
        .hint("install the organisers' .deb, which has it")
        .hint("or build it: sudo apt install libopencv-dev libavformat-dev libswscale-dev clang libclang-dev pkg-config g++")
        .hint("then, in botfield's folder: cargo install --locked --path . --features vision")
}

/// The parts of these commands that depend on the game's types. Here there are none.
pub(crate) trait HardwareCommands {}

impl<T> HardwareCommands for T {}
