//! Measures botfield against the *witness*: an arena on MuJoCo, in the Python package beside this
//! crate, which shares no code with botfield.
//!
//! The host meets the witness as it would a floor, through the wire format's bytes and a camera's
//! late poses, but on a stepped clock. Only the scoring asks for true poses and values.
//! `docs/contributor/testing.md` describes the figures.

mod calibration;
mod devices;
mod duel;
mod dynamics;
mod free_driving;
mod ghosts;
mod process;
mod ranking;
mod shots;
mod strategies;
mod targets;
#[cfg(test)]
mod tests;
mod tournament;
mod tournament_report;

pub use calibration::{Calibration, create_log_target};
pub use dynamics::{DynamicsReport, dynamics_targets};
pub use process::{Floor, target_folder};
pub use targets::Target;
pub use tournament::Tournament;
pub use tournament_report::TournamentReport;
