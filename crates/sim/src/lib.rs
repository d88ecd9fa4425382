//! The simulator: top-down physics, behind a model of a real arena's latency, noise and loss.
//!
//! - The [`Simulator`] is the environment in which simulated matches are played.
//! - The [`physics`] module moves the bodies, and answers geometric queries.
//! - A [`Ghost`] is a simulated copy of a recorded match's bodies. It obeys the recorded commands,
//!   to show where the model differs from reality.
//! - [`drag`] lets the operator move a body while a match is paused.

mod command_latency;
mod dragging;
mod ghost;
pub mod physics;
mod sensor_model;
mod simulator;
pub mod swimmer_body;

pub use dragging::{apply_operator_drag, drag};
pub use ghost::{Divergence, Ghost};
pub use simulator::Simulator;
