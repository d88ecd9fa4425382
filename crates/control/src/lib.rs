//! Estimation and control that the simulator and the arena share.
//!
//! - A [`Profile`] holds an arena's delays, noise and motor response.
//! - [`DriveDynamics`] has a two-wheeled robot's equations of motion.
//! - The [`Estimator`] filters measured poses, and predicts across their delay.
//! - A [`MotionWindow`] identifies a robot's delay and speed during play.
//! - A [`Trim`] corrects each robot's motor commands, so that unequal robots drive alike.
//! - The [`PathPlanner`] and the [`WaypointFollower`] drive robots to their starting poses.

mod ball_filter;
mod ball_path;
mod drive_dynamics;
mod estimator;
mod identification;
mod kalman;
mod occlusion;
mod odometry;
mod path_planner;
mod profile;
mod smoother;
mod speed_gain;
mod trajectory_tracker;
mod trim;
mod waypoint_follower;

pub use drive_dynamics::{DriveDynamics, DriveState, NO_SLIP_TRACTION};
pub use estimator::{Estimator, PoseMeasurement};
pub use identification::{Identification, MotionWindow};
pub use occlusion::is_ball_hidden;
pub use path_planner::PathPlanner;
pub use profile::{
    CameraProfile, CommandProfile, Estimate, HandlingProfile, MeasuredMotor, MeasuredRobot,
    MotorEffort, MotorProfile, Origin, Profile, Quantity, SiteProfile,
};
pub use waypoint_follower::{FollowerStatus, WaypointFollower};

pub use trajectory_tracker::MotionFeedback;
pub use trim::{Trim, TrimInputs};
