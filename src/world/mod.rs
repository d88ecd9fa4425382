//! The vocabulary that every other module speaks. Units are metres, seconds and radians.
//!
//! The field's origin is its lower left corner seen from above: x to the right, y up, angles
//! counter-clockwise from +x.

mod camera;
mod clock;
mod desk;
mod digest;
mod environment;
mod error;
mod findings;
mod fish;
mod game;
mod geometry;
mod learnable;
mod motor_response;
mod notes;
mod physical;
mod playable;
mod random;
mod record;
mod report;
#[cfg(test)]
pub(crate) mod samples;
mod scene;
mod sensed;
mod setup;
mod strategy;

pub(crate) use camera::{CameraState, Knobs, Outline, Tuning};
pub(crate) use clock::{Clock, Metronome, WallClock};
pub(crate) use desk::Desk;
pub use digest::Digest;
pub use environment::{Actuation, IEnvironment, Placement};
pub use error::{Error, Invalid, Result};
pub(crate) use error::{closest, require_within};
pub(crate) use findings::{Findings, Grade};
pub use fish::{Gears, Tail};
pub(crate) use fish::{build as fish_build, spine};
pub use game::{BuiltIn, Game, Orders, Outcome, Seat};
pub(crate) use game::{scores_by_body, unit_label};
pub use geometry::{Pose, Shape, Size};
pub(crate) use geometry::{Vec2, bearing_of, direction, index_within, quick_direction, wrap_angle};
pub(crate) use learnable::{Learnable, Senses, Sight};
pub(crate) use motor_response::MotorResponse;
pub(crate) use notes::Note;
pub use notes::Notebook;
pub(crate) use physical::MASS;
pub use physical::{ObstacleValues, Physical, RobotValues};
pub(crate) use playable::{Keys, PROTOCOL, Playable, Shooting, keep_own_orders, tidy_orders};
pub(crate) use random::Random;
pub(crate) use record::{Record, put_integers, put_reals, put_walls};
pub(crate) use report::{Report, TeamReport};
pub use scene::{Colour, Figure, Layer, Mark, Scene};
pub(crate) use scene::{clock_text, team_letter};
pub(crate) use sensed::RobotState;
pub use sensed::{BodyState, Contact, Sensed, Status, Touched};
pub use setup::{Body, Collision, DifferentialDrive, Drive, Edge, Pool, Script, Setup, Wall};
pub(crate) use strategy::Overrun;
pub use strategy::{Briefing, Fault, Limits, Strategy, Usage, Verdict};

/// Metres a second squared.
pub(crate) const GRAVITY: f64 = 9.81;
