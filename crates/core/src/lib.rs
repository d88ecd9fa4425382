//! What every part of botfield shares: geometry, the description of a match, the traits that extend
//! botfield, and reading and writing files. This crate knows no particular game.
//!
//! Implement one of five traits to extend botfield:
//!
//! - [`Game`] is a set of rules.
//! - [`Strategy`] is one player of a game.
//! - [`RobotDriver`] sends commands to one make of robot.
//! - [`PoseSource`] measures where the bodies are.
//! - [`IEnvironment`] moves bodies and reports them. The simulator and the arena implement it.
//!
//! A [`Match`] steps a game in an environment.
//!
//! Units are metres, seconds and radians. The field's origin is its lower left corner seen from
//! above, with x to the right, y up, and angles counter-clockwise from +x.

mod camera_state;
mod chroma;
mod clock;
mod digest;
mod environment;
mod error;
mod event;
pub mod files;
mod findings;
mod game;
mod game_definition;
mod gears;
mod geometry;
mod leads;
mod learnable;
mod limits;
mod r#match;
mod motor_response;
mod notebook;
mod observer;
mod operator_controls;
pub mod paint;
mod physical;
mod playable;
mod pose_source;
mod random;
pub mod record;
mod referee_file;
mod report;
mod robot_driver;
mod safety;
#[cfg(any(test, feature = "testing"))]
pub mod samples;
mod scene;
mod sensed;
mod setup;
pub mod statistics;
mod statistics_table;
mod strategy;
mod teams;
mod verdict;

pub use camera_state::{
    BallOutline, CameraOverrides, CameraState, DetectedQuad, PickedBall, SharedCameraOverrides,
};
pub use chroma::Chroma;
pub use clock::{Clock, LoopRate, WallClock};
pub use digest::Digest;
pub use environment::{Actuation, IEnvironment, Placement};
pub use error::{Error, Invalid, Result, closest_choice, require_within};
pub use event::{Event, EventKind};
pub use findings::{Finding, Findings, Severity};
pub use game::{BuiltIn, Game, Orders, Outcome, Seat, scores_by_body, unit_label};
pub use game_definition::{ArenaSupport, GameDefinition, SettingsSources};
pub use gears::Gears;
pub use geometry::{
    Pose, Shape, Size, Vec2, bearing_of, clamped_index, direction, fast_direction, wrap_angle,
};
pub use learnable::{Learnable, ObservationEncoder, ObservationKind};
pub use limits::{Limits, Overrun, Usage};
pub use r#match::Match;
pub use motor_response::MotorResponse;
pub use notebook::{Note, Notebook};
pub use observer::{MatchSnapshot, Observer};
pub use operator_controls::{DragRefusal, OperatorControls, SharedValue, Switch};
pub use physical::{BallValues, MASS_RANGE, ObstacleValues, Physical, RobotValues};
pub use playable::{
    CheckScenario, Keys, PROTOCOL, Playable, RobustnessMatch, ShotStatistics, keep_own_orders,
    messages, sanitise_orders,
};
pub use pose_source::{PoseSource, SourceHealth, TrackedPose};
pub use random::Random;
pub use referee_file::RefereeFile;
pub use report::{Report, Stats, TeamReport, distinct_names};
pub use robot_driver::{DriverStatus, MotorInput, RobotDriver, RobotSpec};
pub use safety::{CRAWL_SPEED, DEFAULT_COMMAND_TIMEOUT, limit_commands};
pub use scene::{Colour, Figure, Layer, Mark, Scene, clock_text, team_letter};
pub use sensed::{BodyState, Contact, JointAngles, Place, RobotState, Sensed, Status, Touched};
pub use setup::{
    Body, Collision, DifferentialDrive, Drive, Edge, Pool, Rolling, Script, Setup, Wall,
};
pub use statistics_table::{COVER_SECONDS, StatisticsRow, StatisticsTable};
pub use strategy::{Briefing, Strategy};
pub use teams::{
    MAX_FIELD_NAME_CHARS, TEAM_COLOURS, TeamNames, team_colour, team_label, unit_caption,
};
pub use verdict::{Fault, Verdict};

/// The acceleration of gravity, in metres a second squared.
pub const GRAVITY: f64 = 9.81;
