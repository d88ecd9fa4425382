//! The arena: the environment on real robots, built from robot drivers and a pose source. It also
//! holds the site file, and measures the robots' dynamics.

mod dispatch;
pub mod dynamics;
mod environment;
mod latest_poses;
pub mod least_squares;
mod load_monitor;
mod model_monitor;
mod placement;
mod readiness;
mod rest;
mod roles;
pub mod site;
mod status_log;

pub use environment::{Arena, Hardware};
pub use latest_poses::LatestPoses;
pub use readiness::battery_complaint;
pub use status_log::StatusLog;
