//! Keeps the newest pose of each robot's or obstacle's marker from a pose source, such as the
//! cameras, and gives it up once it is too old.

use std::collections::BTreeMap;

use botfield_core::{Pose, PoseSource, TrackedPose};

/// The seconds without a pose after which a body is lost. Shorter pauses a match for every hand
/// over the field, and longer lets a robot drive blind for longer.
const LOST_AFTER: f64 = 0.4;
/// How far ahead of the arena's clock a pose may be stamped, in seconds. A little is normal, since
/// a pose may be captured after the clock was read.
const MAX_LEAD: f64 = 0.4;

const UNSEEN: &str = "is not in view: put it on the field, uncovered";
const FROM_THE_FUTURE: &str =
    "has poses from the future: the pose source must stamp them with the arena's clock";
const TOO_OLD: &str = "has poses that arrive too old: check the pose source's clock, \
    and the profile's camera delay";

/// A pose source, and the newest pose that it gave for each body.
pub struct LatestPoses {
    source: Box<dyn PoseSource>,
    max_age: f64,
    by_id: BTreeMap<u32, TrackedPose>,
    /// For each id, what was last wrong with a pose's timestamp, and when that pose arrived.
    timestamp_faults: BTreeMap<u32, (&'static str, f64)>,
}

impl LatestPoses {
    /// Wraps `source`, whose poses are usually `delay` seconds old when they arrive.
    pub fn new(mut source: Box<dyn PoseSource>, delay: f64) -> Self {
        let max_age = delay + LOST_AFTER;
        source.set_max_age(max_age);
        Self { source, max_age, by_id: BTreeMap::new(), timestamp_faults: BTreeMap::new() }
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
        // A video file's poses keep the times of its frames, which may run ahead of the clock.
        let latest_time = if self.source.is_live() { now + MAX_LEAD } else { f64::INFINITY };
        for &TrackedPose { id, time, .. } in &poses {
            if time > latest_time {
                self.timestamp_faults.insert(id, (FROM_THE_FUTURE, now));
            } else if now - time > self.max_age {
                self.timestamp_faults.insert(id, (TOO_OLD, now));
            } else {
                self.timestamp_faults.remove(&id);
            }
        }
        // A pose from the future would never grow old, so its robot could drive on unseen.
        poses.retain(|tracked| tracked.time <= latest_time);
        self.by_id.extend(poses.iter().map(|tracked| (tracked.id, *tracked)));
        poses
    }

    /// Returns the newest pose of marker `id`, or else the reason that it has none and the fix.
    pub fn find(&self, id: u32, now: f64) -> Result<Pose, &'static str> {
        let fresh = self.by_id.get(&id).filter(|tracked| now - tracked.time <= self.max_age);
        fresh.map(|tracked| tracked.pose).ok_or_else(|| {
            let recent_fault =
                self.timestamp_faults.get(&id).filter(|(_, arrival)| now - arrival <= LOST_AFTER);
            let otherwise = recent_fault.map_or(UNSEEN, |(fault, _)| fault);
            self.source.explain_missing(id, now).unwrap_or(otherwise)
        })
    }
}
