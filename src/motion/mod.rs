//! What the simulator and the arena share about moving robots.

#[cfg(feature = "vision")]
mod drive;
mod estimator;
mod filter;
#[cfg(feature = "vision")]
mod floorplan;
#[cfg(feature = "vision")]
mod identification;
mod odometry;
mod profile;
mod safety;
mod smoother;
mod speed_gain;
#[cfg(feature = "vision")]
mod trim;

pub(crate) use estimator::{Estimator, Sighting};
pub use profile::Profile;
pub(crate) use profile::{Estimate, MeasuredMotor, MeasuredRobot, MotorProfile, Origin, Quantity};
pub(crate) use safety::make_safe;
pub(crate) use smoother::Smoother;
#[cfg(feature = "vision")]
pub(crate) use {
    drive::{Drive, Progress},
    floorplan::Floorplan,
    identification::{Identification, MotionWindow},
    trim::Trim,
};
