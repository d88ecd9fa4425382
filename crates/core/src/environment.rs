//! The interface between a match and the place where it is played: the simulator or an arena.

use serde::{Deserialize, Serialize};

use super::{Pose, Result, Sensed, Setup};

/// Moves a match's bodies and reports where they are. An environment knows no rules.
///
/// Implement this to play in another physics engine. To use your own robots or tracking system,
/// implement [`RobotDriver`](crate::RobotDriver) or [`PoseSource`](crate::PoseSource) instead, and
/// the arena does the rest.
///
/// A [`Match`](crate::Match) calls [`initialize`](Self::initialize) at each reset, and then
/// [`step`](Self::step) once a tick. The game advances only while [`Sensed::status`] is
/// [`Ready`](crate::Status::Ready). Until then the match keeps stepping with every control at zero,
/// so an environment can take many ticks to get ready and need not block.
///
/// A body is identified by its index in [`Setup::bodies`].
pub trait IEnvironment {
    /// Adds the environment's own safety limits to a game's setup, or fails if the game doesn't fit
    /// in it. A match calls this before [`initialize`](Self::initialize). The default adds none.
    fn restrict(&self, _setup: &mut Setup) -> Result<()> {
        Ok(())
    }

    /// Prepares a new match, forgets any earlier one, and starts to bring each body to its starting
    /// pose.
    ///
    /// # Errors
    ///
    /// Fails if the environment can't provide the setup, for example because it has too few robots.
    fn initialize(&mut self, setup: &Setup) -> Result<()>;

    /// Moves bodies to new poses, for a respawn or a kick-off.
    ///
    /// A simulator moves them at once. An arena reports a status other than `Ready` until the
    /// robots have driven there.
    ///
    /// # Panics
    ///
    /// May panic if the setup has no such body.
    fn place(&mut self, placements: &[Placement]);

    /// Applies one command to each body, lets [`Setup::tick`] seconds pass, and updates `sensed`.
    ///
    /// The commands have already been made safe by [`limit_commands`](crate::limit_commands).
    /// `sensed` still holds the last report, so that its memory can be reused: overwrite its
    /// status, time, bodies and contacts. Whatever the status, it must end up with exactly one
    /// state for each body.
    ///
    /// # Errors
    ///
    /// An error ends the match. Report a fault that may clear, such as a lost robot, as
    /// [`Status::Paused`](crate::Status::Paused) instead.
    fn step(&mut self, commands: &[Actuation], sensed: &mut Sensed) -> Result<()>;

    /// Asks for a better estimate of the poses that the last step predicted: the smoothed poses.
    ///
    /// A smoothed pose also uses measurements from after its time, so it is more accurate than the
    /// prediction and arrives some ticks later. Only an environment whose poses are
    /// [predictions](Sensed::poses_are_predicted) needs to implement this.
    fn request_smoothed(&mut self) {}

    /// Appends the answers to [`request_smoothed`](Self::request_smoothed) that are ready, oldest
    /// first. Each answer is one entry for every body, which is `None` if it wasn't measured in
    /// time.
    fn take_smoothed(&mut self, _poses: &mut Vec<Option<Pose>>) {}

    /// Returns whether bodies go on moving between steps, as real robots do. The default says no.
    fn is_real_time(&self) -> bool {
        false
    }

    /// Signals that the match is over. From now on the environment must start no movement of its
    /// own, such as driving robots to their starts. A few more steps follow, to stop the robots.
    fn halt(&mut self) {}
}

/// One tick's command to one body. The default stops the body and turns its LEDs off.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct Actuation {
    /// The two control inputs, whose meaning depends on the body's [`Drive`](crate::Drive). For a
    /// wheeled robot they are the left and the right motor, from -1 to 1.
    pub controls: [f64; 2],
    /// The LEDs that are on, with one bit for each.
    pub leds: u8,
}

impl Actuation {
    /// Creates a command with these controls and LEDs.
    pub const fn new(controls: [f64; 2], leds: u8) -> Self {
        Self { controls, leds }
    }
}

/// A request to move a body to a pose.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    /// The body's index in the setup.
    pub body: usize,
    /// The pose to move the body to.
    pub pose: Pose,
}
