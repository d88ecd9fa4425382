//! The simulator: top-down physics, behind a model of a real arena's delays, noise and losses.

mod camera;
mod dragging;
mod ghost;
pub mod physics;
mod radio;
mod simulator;
pub mod swimmer_body;

pub use dragging::drag;
pub use ghost::{Divergence, Ghost};
pub use simulator::Simulator;
