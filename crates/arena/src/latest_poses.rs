//! Keeps the newest pose of each robot's or obstacle's marker from a pose source, such as the
//! cameras, and gives it up once it is too old.

use std::collections::BTreeMap;

use botfield_core::{Pose, PoseSource, TrackedPose};

/// The seconds without a pose after which a body is lost. Shorter pauses a match for every hand
/// over the field, and longer lets a robot drive blind for longer.
const LOST_AFTER: f64 = 0.4;

/// A pose source, and the newest pose that it gave for each body.
pub struct LatestPoses {
    source: Box<dyn PoseSource>,
    max_age: f64,
    by_id: BTreeMap<u32, TrackedPose>,
}

impl LatestPoses {
    /// Wraps `source`, whose poses are usually `delay` seconds old when they arrive.
    pub fn new(mut source: Box<dyn PoseSource>, delay: f64) -> Self {
        let max_age = delay + LOST_AFTER;
        source.set_max_age(max_age);
        Self { source, max_age, by_id: BTreeMap::new() }
    }

    /// Returns the source, for its health and its camera states.
    pub fn source(&self) -> &dyn PoseSource {
        self.source.as_ref()
    }

    /// Polls the source, and returns the new poses.
    ///
    /// `effort` is the highest motor power, from 0 to 1, times the seconds since the last poll.
    /// With it, a source that sees no change while robots are driven can tell that it is frozen.
    pub fn poll(&mut self, effort: f64, now: f64) -> Vec<TrackedPose> {
        self.source.note_effort(effort);
        let mut poses = self.source.poll(now);
        // One NaN would spoil the estimator for the rest of the match.
        poses.retain(|TrackedPose { pose, time, .. }| {
            [pose.x, pose.y, pose.angle, *time].iter().all(|value| value.is_finite())
        });
        self.by_id.extend(poses.iter().map(|tracked| (tracked.id, *tracked)));
        poses
    }

    /// Returns the newest pose of marker `id`, or else the reason that it has none and the fix.
    pub fn find(&self, id: u32, now: f64) -> Result<Pose, &'static str> {
        let fresh = self.by_id.get(&id).filter(|tracked| now - tracked.time <= self.max_age);
        fresh.map(|tracked| tracked.pose).ok_or_else(|| {
            let unseen = "is not in view: put it on the field, uncovered";
            self.source.explain_missing(id, now).unwrap_or(unseen)
        })
    }
}
