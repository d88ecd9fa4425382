//! Estimation and control that the simulator and the arena share: the profile of an arena, the state
//! estimator, the trim of each robot, and path planning.

mod drive;
mod estimator;
mod filter;
mod floorplan;
mod identification;
mod odometry;
mod profile;
mod smoother;
mod speed_gain;
mod trim;

pub use drive::{FollowerStatus, WaypointFollower};
pub use estimator::{Estimator, PoseMeasurement};
pub use floorplan::PathPlanner;
pub use identification::{Identification, MotionWindow};
pub use profile::{
    Estimate, MeasuredMotor, MeasuredRobot, MotorProfile, Origin, Profile, Quantity,
};
pub(crate) use smoother::Smoother;
pub use trim::Trim;
