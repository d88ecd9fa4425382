//! The arena: the environment on real robots, built from robot drivers and a pose source.
//!
//! [`Arena`] runs matches on [`Hardware`]. [`site`] reads the site file, which describes one
//! physical installation. [`dynamics`] identifies how its robots respond to commands.

mod dispatcher;
pub mod dynamics;
mod environment;
mod latest_poses;
pub mod least_squares;
mod load_monitor;
mod model_monitor;
mod placement;
mod readiness;
pub mod report_page;
mod rest_detector;
mod roles;
pub mod site;
mod site_limits;
mod status_log;
mod wall_monitor;

pub use environment::{Arena, Hardware};
pub use latest_poses::LatestPoses;
pub use readiness::battery_warning;
pub use status_log::StatusLog;
