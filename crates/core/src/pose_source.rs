//! The trait through which the arena learns where its bodies are.

use crate::{CameraState, Pose};

/// Measures the poses of an arena's robots and obstacles, with cameras, motion capture or any other
/// means.
///
/// Only [`poll`](Self::poll) must be implemented. The arena calls it once a tick, filters the
/// poses, and predicts across their delay, so report them unfiltered. A body whose poses stop
/// coming counts as lost, which pauses the match.
///
/// No method may block: receive on a thread of your own, or from a non-blocking socket. `now` is
/// always in seconds on the arena's [`Clock`](crate::Clock).
///
/// `examples/src/pose_source.rs` is a complete example.
pub trait PoseSource {
    /// Returns the poses that were measured since the last call, oldest first.
    ///
    /// There may be any number for each body. Leave out a body that wasn't seen, and don't repeat
    /// its old pose. A pose is ignored if it has a number that isn't finite, or a time more than
    /// 0.4 s after `now`.
    fn poll(&mut self, now: f64) -> Vec<TrackedPose>;

    /// Returns what is wrong with the source itself. The default reports nothing wrong.
    fn health(&self, _now: f64) -> SourceHealth {
        SourceHealth::default()
    }

    /// Returns why the marker `_id` has no recent pose and what to do, if the source knows.
    ///
    /// The text completes a sentence that begins with the marker. For `None`, the arena names a
    /// wrong timestamp if it has seen one, or else says that the marker "is not in view".
    fn explain_missing(&self, _id: u32, _now: f64) -> Option<&'static str> {
        None
    }

    /// Tells the source the age, in seconds, at which the arena discards a pose as stale. It is
    /// called once, before the first poll.
    fn set_max_age(&mut self, _seconds: f64) {}

    /// Tells the source how hard the robots were driven. It is called before each poll.
    ///
    /// `_effort` is the highest power of any motor, from 0 to 1, times the seconds since the last
    /// poll. A source that sees no change while robots are driven can report that it is frozen.
    fn note_effort(&mut self, _effort: f64) {}

    /// Returns whether the poses are of robots that obey this match's commands. A recording returns
    /// `false`, so that the arena neither compares their motion with the commands nor refuses
    /// times that are ahead of its clock.
    fn is_live(&self) -> bool {
        true
    }

    /// Returns the picture and statistics of each camera, for the operator's web page and for
    /// replays. The default has no cameras.
    fn cameras(&self, _now: f64) -> Vec<CameraState> {
        Vec::new()
    }
}

/// One measurement of one body's pose.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TrackedPose {
    /// The id of the body's marker in the site file, which describes the arena's hardware.
    pub id: u32,
    /// The body's pose in field coordinates. A robot's position is the middle of its axle.
    pub pose: Pose,
    /// The time of capture, not of arrival, in seconds on the arena's clock. For a source with a
    /// clock of its own, subtract the measurement's age from `now`.
    pub time: f64,
}

/// The state of a pose source. The default says that all is well.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct SourceHealth {
    /// One line for each fault, with its fix. The match waits while there is any.
    pub faults: Vec<String>,
    /// What the operator should know, although play goes on.
    pub notices: Vec<String>,
    /// Whether the source can see nothing at all. The arena then doesn't also list each missing
    /// body.
    pub is_blind: bool,
    /// Whether the source has only just come back, so that a missing body may yet be found.
    pub is_recovering: bool,
    /// Why the source will never give another pose, such as the end of a recording. Setting this
    /// ends the match.
    pub ended: Option<String>,
}
