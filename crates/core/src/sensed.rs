//! What an environment reports after a step.

use serde::{Deserialize, Serialize};

use super::{MotorResponse, Pose, wrap_angle};

/// The state of the field, as well as it is known.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Sensed {
    /// Whether play can go on.
    pub status: Status,
    /// Seconds on the environment's clock, which runs on while a match waits.
    pub time: f64,
    /// One for each body of the setup, in its order.
    pub bodies: Vec<BodyState>,
    /// Whether the poses are predictions, which later pictures improve on. The environment then
    /// answers [`Orders::wants_smoothed`](super::Orders::wants_smoothed).
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_provisional: bool,
    /// The answers that have come since the last tick, oldest first. Each is a pose for every body,
    /// but none for a robot whose picture never came.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub smoothed: Vec<Option<Pose>>,
    /// The joints of each body, up to the last body that has any.
    #[serde(rename = "tails", default, skip_serializing_if = "Vec::is_empty")]
    pub joints: Vec<JointAngles>,
    /// What touches what.
    pub contacts: Vec<Contact>,
    /// What the operator should know, although it holds nothing up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
    /// Whole seconds until robots move, while that is being counted down.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub countdown: Option<u32>,
    /// Whether nothing is wrong any more, and the status only tells how play is taken up again.
    #[serde(skip)]
    pub is_resuming: bool,
    /// The robots behind the driven bodies. A simulator has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub robots: Vec<RobotState>,
}

/// The angles of a body's chain of joints, in radians from the line of the body. A positive angle
/// swings the chain's far end to the right.
pub type JointAngles = [f64; 3];

impl Sensed {
    /// How many requests for smoothed poses can wait at once before more memory is needed.
    pub const USUAL_SMOOTHED: usize = 128;
}

/// A physical robot and its link. What isn't known yet is absent.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct RobotState {
    /// The body that it plays.
    pub body: usize,
    /// Its name on the site.
    pub name: String,
    /// What its left and right motor were sent in this step, after the trim.
    pub powers: [f64; 2],
    /// Its battery's.
    pub volts: Option<f64>,
    /// Whether it has lately obeyed a command.
    #[serde(default)]
    pub obeys: bool,
    /// Seconds from a command to its answer, as a median.
    pub round_trip: Option<f64>,
    /// Seconds by which a command's delay has varied lately, as a standard deviation.
    pub jitter: Option<f64>,
    /// The share of the recent commands that got no answer.
    pub loss: Option<f64>,
}

/// Whether an environment can be played in.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// Play hasn't begun. Each line names one thing that is missing, and its fix.
    Waiting(Vec<String>),
    /// Play.
    Ready,
    /// Play had begun and something was lost. Each line names one thing, and its fix.
    Paused(Vec<String>),
    /// The environment can't go on, for this reason.
    CloseRequested(String),
}

impl Default for Status {
    fn default() -> Self {
        Self::Waiting(Vec::new())
    }
}

/// One body's motion.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct BodyState {
    /// Where it is predicted to be when the next command takes effect. A robot's heading is the one
    /// that it would come to rest at, if that command were a stop.
    pub pose: Pose,
    /// The radians of that heading which the robot has yet to turn.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lead: f64,
    /// Its velocity then, along x and y, in metres a second.
    pub velocity: [f64; 2],
    /// Its rate of turn then, in radians a second.
    pub spin: f64,
    /// Where a camera last saw it.
    pub raw: Pose,
    /// Seconds since that picture was taken.
    pub raw_age: f64,
    /// How its motors answer a command, as far as that is known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub motors: MotorResponse,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl BodyState {
    /// A body that is known to stand at `pose`.
    pub fn at_rest(pose: Pose) -> Self {
        Self { pose, raw: pose, ..Self::default() }
    }

    /// Where it really is and points when the next command takes effect. Rules judge this pose, and
    /// pictures show it.
    pub fn actual_pose(&self) -> Pose {
        Pose { angle: wrap_angle(self.pose.angle - self.lead), ..self.pose }
    }
}

/// A body that touches something.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contact {
    /// The body's index.
    pub body: usize,
    /// What it touches. A pair of bodies is reported once, under the lower index.
    pub with: Touched,
}

impl Contact {
    /// The contact of `body` with something else.
    pub fn new(body: usize, with: Touched) -> Self {
        Self { body, with }
    }
}

/// A body or a wall, by its index in the setup.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Touched {
    /// A body.
    Body(usize),
    /// A wall.
    Wall(usize),
}
