//! What an environment, which is the simulator or an arena, reports after a step.

use serde::{Deserialize, Serialize};

use super::{MotorResponse, Pose, wrap_angle};

/// The state of the field, as well as it is known.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Sensed {
    /// Whether play can go on.
    pub status: Status,
    /// The time on the environment's clock, in seconds. It runs on while a match waits.
    pub time: f64,
    /// The state of each body, in the order of the setup.
    pub bodies: Vec<BodyState>,
    /// Whether the poses are predictions, which later measurements improve on. A game can then ask
    /// for those better estimates, the smoothed poses, with
    /// [`Orders::wants_smoothed`](crate::Orders::wants_smoothed).
    #[serde(rename = "is_provisional", default, skip_serializing_if = "is_default")]
    pub poses_are_predicted: bool,
    /// The smoothed poses that have arrived since the last tick, oldest request first. Each request
    /// gets one entry for every body, which is `None` for a robot that wasn't measured in time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub smoothed: Vec<Option<Pose>>,
    /// The joint angles of each body, up to the last that has joints. Only a robot fish's tail has
    /// any.
    #[serde(rename = "tails", default, skip_serializing_if = "Vec::is_empty")]
    pub joints: Vec<JointAngles>,
    /// The bodies that touch a wall or each other.
    pub contacts: Vec<Contact>,
    /// What the operator should know, although play goes on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
    /// The whole seconds until robots move, while a countdown runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub countdown: Option<u32>,
    /// Whether every fault has cleared and play is about to go on. The lines of the status then
    /// tell only what is still awaited, such as a countdown.
    #[serde(skip)]
    pub is_resuming: bool,
    /// Where bodies must stand before play can begin or go on. It is empty in the simulator.
    #[serde(skip)]
    pub places: Vec<Place>,
    /// The state of the real robot behind each driven body. It is empty in the simulator.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub robots: Vec<RobotState>,
}

/// Where one body must stand before play can begin or go on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Place {
    /// The body's index in the setup.
    pub body: usize,
    /// The pose that it must have.
    pub pose: Pose,
    /// Whether a person is asked to put it there now. No robot moves until they have.
    pub needs_hand: bool,
}

/// The angles of a body's chain of joints, in radians from the line of the body. A positive angle
/// swings the chain's far end to the right.
pub type JointAngles = [f64; 3];

impl Sensed {
    /// The number of pending requests for smoothed poses that memory is reserved for.
    pub const SMOOTHED_CAPACITY: usize = 128;

    /// Whether any real robot's motors were driven in this step. While a match waits, that means
    /// that a robot is on its way to its place.
    pub fn is_driving(&self) -> bool {
        self.robots.iter().any(|robot| robot.powers != [0.0; 2])
    }
}

/// The state of a real robot and its link. A value that isn't known yet is `None`.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct RobotState {
    /// The index of the body that the robot stands for in the match.
    pub body: usize,
    /// The robot's name in the site file, which describes the arena's hardware.
    pub name: String,
    /// The commands that the left and the right motor were sent in this step, after the correction
    /// for this robot's motors and battery.
    pub powers: [f64; 2],
    /// The battery's voltage.
    pub volts: Option<f64>,
    /// Whether the robot holds its wheels' speeds itself, whatever that voltage.
    #[serde(default, skip_serializing_if = "is_default")]
    pub takes_speed: bool,
    /// Whether the robot has recently obeyed a command.
    #[serde(default)]
    pub obeys: bool,
    /// The median time from a command to its answer, in seconds.
    pub round_trip: Option<f64>,
    /// The standard deviation of a command's delay, in seconds.
    pub jitter: Option<f64>,
    /// The fraction of recent commands that got no answer.
    pub loss: Option<f64>,
}

impl RobotState {
    /// Returns the battery's voltage if the robot's speed depends on it.
    pub fn motor_volts(&self) -> Option<f64> {
        self.volts.filter(|_| !self.takes_speed)
    }
}

/// Whether an environment is ready for play.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// Play hasn't begun. Each line names one thing that is missing, and its fix.
    Waiting(Vec<String>),
    /// Play can go on.
    Ready,
    /// Play had begun, and then something was lost. Each line names one fault, and its fix.
    Paused(Vec<String>),
    /// The environment can't go on, for this reason.
    CloseRequested(String),
}

impl Default for Status {
    fn default() -> Self {
        Self::Waiting(Vec::new())
    }
}

/// One body's estimated pose and velocity.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct BodyState {
    /// The pose predicted for the time when the next command takes effect.
    ///
    /// A robot's heading is the one at which it would come to rest if that command were a stop, so
    /// a controller can steer as if the motors had no lag.
    pub pose: Pose,
    /// The part of that heading which the robot has yet to turn through, in radians.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lead: f64,
    /// The predicted velocity along x and y, in metres a second.
    pub velocity: [f64; 2],
    /// The predicted rate of turn, in radians a second counter-clockwise.
    pub spin: f64,
    /// The last measured pose, unfiltered.
    pub raw: Pose,
    /// The time since the last measurement was captured, in seconds.
    pub raw_age: f64,
    /// How the body's motors respond to a command, as far as that is known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub motors: MotorResponse,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl BodyState {
    /// Returns the state of a body that is known to stand still at `pose`.
    pub fn at_rest(pose: Pose) -> Self {
        Self { pose, raw: pose, ..Self::default() }
    }

    /// Returns the predicted pose without the heading's [`lead`](Self::lead). Rules judge this
    /// pose, and pictures show it.
    pub fn pose_without_lead(&self) -> Pose {
        Pose { angle: wrap_angle(self.pose.angle - self.lead), ..self.pose }
    }
}

/// A contact between a body and a wall or another body.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contact {
    /// The body's index.
    pub body: usize,
    /// What the body touches. A pair of bodies is reported once, under the lower index.
    pub with: Touched,
}

impl Contact {
    /// Creates a contact of `body` with something else.
    pub fn new(body: usize, with: Touched) -> Self {
        Self { body, with }
    }
}

/// The other side of a contact.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Touched {
    /// A body, by its index in the setup.
    Body(usize),
    /// A wall, by its index in the setup.
    Wall(usize),
}
