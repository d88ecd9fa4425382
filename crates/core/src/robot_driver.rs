//! The trait through which the arena drives a robot of any make.

use crate::Actuation;

/// The host's end of the link to one robot with two driven wheels.
///
/// Each tick the arena calls [`send`](Self::send), lets the tick pass, and calls
/// [`receive`](Self::receive). It does so while a match waits too, with stopped wheels. No method may
/// block, so a driver that has to wait does that on a thread of its own. `now` is in seconds on the
/// arena's [`Clock`](crate::Clock).
pub trait RobotDriver {
    /// The robot's name in the site.
    fn name(&self) -> &str;

    /// What the arena must know of the robot to drive it safely.
    fn spec(&self) -> RobotSpec;

    /// Sends a command in place of any earlier one. Its controls are the left and the right wheel,
    /// from -1 to 1.
    fn send(&mut self, command: Actuation, now: f64);

    /// Takes in whatever the robot has reported since the last call.
    fn receive(&mut self, _now: f64) {}

    /// The state of the link and the battery.
    fn status(&self, now: f64) -> DriverStatus;
}

/// The fixed properties of a robot that decide how it is driven.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct RobotSpec {
    /// What a wheel's command means to it.
    pub input: MotorInput,
    /// Seconds after its last command at which it stops by itself, or infinity if it never does. The
    /// arena refuses a robot with more than [`LONGEST_COMMAND_TIMEOUT`](crate::LONGEST_COMMAND_TIMEOUT).
    pub command_timeout: f64,
}

impl RobotSpec {
    /// A robot that takes `input`, and stops `command_timeout` seconds after its last command.
    pub const fn new(input: MotorInput, command_timeout: f64) -> Self {
        Self { input, command_timeout }
    }
}

/// What a robot does with a wheel's command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MotorInput {
    /// It gives the motor that share of the battery's voltage. The arena makes up for a sagging battery.
    Power,
    /// It holds the wheel at that share of its top speed, whatever the battery's voltage.
    Speed,
}

/// A robot's link and battery at one moment.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct DriverStatus {
    /// Why the robot doesn't obey and what to do about it, or `None` if it obeys. A match waits while
    /// this is set. Name the robot, and leave out numbers that change, since each new text is printed.
    pub fault: Option<String>,
    /// The battery's voltage, or `None` if the robot doesn't report it.
    pub volts: Option<f64>,
    /// The median time from a command to its answer, in seconds.
    pub round_trip: Option<f64>,
    /// The standard deviation of a command's delay, in seconds.
    pub jitter: Option<f64>,
    /// The share of recent commands that got no answer.
    pub loss: Option<f64>,
}
