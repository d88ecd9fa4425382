//! Estimation and control that the simulator and the arena share.
//!
//! - A [`Profile`] holds an arena's delays, noise and motor response.
//! - The [`Estimator`] filters measured poses, and predicts across their delay.
//! - A [`MotionWindow`] identifies a robot's delay and speed during play.
//! - A [`Trim`] corrects each robot's motor commands, so that unequal robots drive alike.
//! - The [`PathPlanner`] and the [`WaypointFollower`] drive robots to their starting poses.

mod ball_filter;
mod ball_path;
mod estimator;
mod identification;
mod kalman;
mod occlusion;
mod odometry;
mod path_planner;
mod profile;
mod smoother;
mod speed_gain;
mod trim;
mod waypoint_follower;

pub use estimator::{Estimator, PoseMeasurement};
pub use identification::{Identification, MotionWindow};
pub use occlusion::is_ball_hidden;
pub use path_planner::PathPlanner;
pub use profile::{
    CameraProfile, CommandProfile, Estimate, MeasuredMotor, MeasuredRobot, MotorProfile, Origin,
    Profile, Quantity, SiteProfile,
};
pub use waypoint_follower::{FollowerStatus, WaypointFollower};

pub use trim::Trim;
