//! What every part of botfield shares: geometry, the description of a match, the traits that games,
//! robots and pose sources implement, and reading and writing files. It knows no game.
//!
//! Units are metres, seconds and radians.
//!
//! The field's origin is its lower left corner seen from above: x to the right, y up, angles
//! counter-clockwise from +x.

mod camera;
mod clock;
mod definition;
mod digest;
mod environment;
mod error;
pub mod files;
mod findings;
mod game;
mod gears;
mod geometry;
mod learnable;
mod r#match;
mod motor_response;
mod notes;
mod observer;
mod operator_controls;
pub mod paint;
mod physical;
mod playable;
mod pose_source;
mod random;
mod record;
mod report;
mod robot_driver;
mod safety;
#[cfg(any(test, feature = "testing"))]
pub mod samples;
mod scene;
mod sensed;
mod setup;
pub mod statistics;
mod strategy;

pub use camera::{CameraOverrides, CameraState, DetectedQuad, SharedCameraOverrides};
pub use clock::{Clock, LoopRate, WallClock};
pub use definition::{ArenaSupport, GameDefinition, SettingsSources};
pub use digest::Digest;
pub use environment::{Actuation, IEnvironment, Placement};
pub use error::{Error, Invalid, Result, closest, require_within};
pub use findings::{Findings, Severity};
pub use game::{BuiltIn, Game, Orders, Outcome, Seat, scores_by_body, unit_label};
pub use gears::Gears;
pub use geometry::{
    Pose, Shape, Size, Vec2, bearing_of, direction, index_within, quick_direction, wrap_angle,
};
pub use learnable::{Learnable, ObservationEncoder, ObservationKind};
pub use r#match::Match;
pub use motor_response::MotorResponse;
pub use notes::{Note, Notebook};
pub use observer::{MatchSnapshot, Observer};
pub use operator_controls::OperatorControls;
pub use physical::{MASS, ObstacleValues, Physical, RobotValues};
pub use playable::{Keys, PROTOCOL, Playable, ShotStatistics, keep_own_orders, tidy_orders};
pub use pose_source::{PoseSource, SourceHealth, TrackedPose};
pub use random::Random;
pub use record::{Record, put_integers, put_reals, put_walls};
pub use report::{Report, TeamReport};
pub use robot_driver::{DriverStatus, MotorInput, RobotDriver, RobotSpec};
pub use safety::{LONGEST_COMMAND_TIMEOUT, make_safe};
pub use scene::{Colour, Figure, Layer, Mark, Scene, clock_text, team_letter};
pub use sensed::{BodyState, Contact, JointAngles, RobotState, Sensed, Status, Touched};
pub use setup::{Body, Collision, DifferentialDrive, Drive, Edge, Pool, Script, Setup, Wall};
pub use strategy::{Briefing, Fault, Limits, Overrun, Strategy, Usage, Verdict};

/// Metres a second squared.
pub const GRAVITY: f64 = 9.81;
