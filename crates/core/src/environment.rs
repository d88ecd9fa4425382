//! The seam between the game loop and the simulator or the arena.

use serde::{Deserialize, Serialize};

use super::{Pose, Result, Sensed, Setup};

/// Where bodies move: a simulation, or robots on a floor.
pub trait IEnvironment {
    /// Takes the walls and bodies of a match, and starts bringing each to its place.
    fn initialize(&mut self, setup: &Setup) -> Result<()>;

    /// Moves bodies for a respawn or a kick-off: at once in software, and on a floor by holding
    /// the match while the robots drive there. It may panic if the setup has no such body.
    fn place(&mut self, placements: &[Placement]);

    /// Applies one tick's commands, one for each body, lets the tick pass, and reports poses,
    /// contacts and the status. Whatever the status, `sensed` must then have a state for each body.
    fn step(&mut self, commands: &[Actuation], sensed: &mut Sensed) -> Result<()>;

    /// Asks where the bodies really are at the moment that the last step predicted for. Only an
    /// environment whose poses are [provisional](Sensed::is_provisional) is asked.
    fn request_smoothed(&mut self) {}

    /// Appends a pose for each body, for each request whose pictures have come, oldest first.
    fn take_smoothed(&mut self, _poses: &mut Vec<Option<Pose>>) {}

    /// Says that the match is over: from now on it moves nothing of its own accord.
    fn halt(&mut self) {}
}

/// One tick's command to one body. The default is stopped and dark.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct Actuation {
    /// What they mean depends on the body's [`WaypointFollower`](super::Drive).
    pub controls: [f64; 2],
    /// One bit for each LED.
    pub leds: u8,
}

impl Actuation {
    /// A command with these controls and LEDs.
    pub const fn new(controls: [f64; 2], leds: u8) -> Self {
        Self { controls, leds }
    }
}

/// Where a body should be.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    /// The body's index in the setup.
    pub body: usize,
    /// Its new pose.
    pub pose: Pose,
}
