//! The trait through which the arena learns where its bodies are.

use crate::{CameraState, Pose};

/// Measures the poses of a site's robots and obstacles: with cameras, motion capture or anything else.
///
/// The arena polls it once a tick. A body whose poses stop coming counts as lost, which pauses the
/// match, so only [`poll`](Self::poll) must be written. No method may block. `now` is in seconds on the
/// arena's [`Clock`](crate::Clock).
pub trait PoseSource {
    /// The poses that were measured since the last call, oldest first.
    fn poll(&mut self, now: f64) -> Vec<TrackedPose>;

    /// What is wrong with the source itself.
    fn health(&self, _now: f64) -> SourceHealth {
        SourceHealth::default()
    }

    /// Why a body has no recent pose and what to do, in words that follow "marker 10, on robot "red",".
    fn explain_missing(&self, _id: u32, _now: f64) -> Option<&'static str> {
        None
    }

    /// Called once before the first poll, with the age in seconds at which the arena gives a pose up.
    fn set_max_age(&mut self, _seconds: f64) {}

    /// Called before each poll with the highest power of any motor, times the seconds since the last
    /// poll. A source that sees no change although robots are driven can then report that it is frozen.
    fn note_effort(&mut self, _effort: f64) {}

    /// False for a recording, whose robots don't obey this match's commands.
    fn is_live(&self) -> bool {
        true
    }

    /// The pictures and statistics of its cameras, if it has any, for pages and replays.
    fn cameras(&self, _now: f64) -> Vec<CameraState> {
        Vec::new()
    }
}

/// One measurement of one body.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TrackedPose {
    /// The id of the body's marker in the site.
    pub id: u32,
    /// The body's pose in field coordinates. For a robot, that is the middle of its axle.
    pub pose: Pose,
    /// When it was captured, which is earlier than when it arrived.
    pub time: f64,
}

/// The state of a pose source. The default says that all is well.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct SourceHealth {
    /// Each line names a fault and its fix. A match waits while there is one.
    pub faults: Vec<String>,
    /// What the operator should know, although play goes on.
    pub notices: Vec<String>,
    /// Whether it can see nothing at all. The arena then doesn't list each missing body as well.
    pub is_blind: bool,
    /// Whether it has only just come back, so that a missing body may yet be found.
    pub is_recovering: bool,
    /// Why it will never give another pose, such as the end of a recording. That ends the match.
    pub ended: Option<String>,
}
