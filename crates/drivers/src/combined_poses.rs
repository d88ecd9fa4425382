//! Joins the cameras and a site's other sources of poses into one.

use botfield_arena::site::{Offset, Site};
use botfield_core::{CameraState, PoseSource, SourceHealth, TrackedPose};

/// Passes new poses on to other programs. It also gets the present time on the poses' clock.
pub type PosePublisher = Box<dyn FnMut(&[TrackedPose], f64)>;

/// A [`PoseSource`] that reports the poses of several others.
pub struct CombinedPoses {
    sources: Vec<Box<dyn PoseSource>>,
    /// The id and the offset of each body that the cameras don't track. The cameras allow for their
    /// markers' offsets themselves.
    offsets: Vec<(u32, Offset)>,
    /// The ids of the balls, which have no heading, whatever their source says.
    balls: Vec<u32>,
    /// Gets every pose that is reported.
    pub publisher: Option<PosePublisher>,
}

impl CombinedPoses {
    /// Joins `sources`, which between them track the bodies of `site`.
    pub fn new(site: &Site, sources: Vec<Box<dyn PoseSource>>) -> Self {
        let unmarked = site.bodies().filter(|body| body.pose.is_some());
        let offsets = unmarked.map(|body| (body.marker.id, body.marker.offset)).collect();
        let balls = site.balls.iter().map(|ball| ball.id).collect();
        Self { sources, offsets, balls, publisher: None }
    }
}

impl PoseSource for CombinedPoses {
    fn poll(&mut self, now: f64) -> Vec<TrackedPose> {
        let mut poses: Vec<_> =
            self.sources.iter_mut().flat_map(|source| source.poll(now)).collect();
        for tracked in &mut poses {
            if let Some((_, offset)) = self.offsets.iter().find(|(id, _)| *id == tracked.id) {
                tracked.pose = offset.body_at(tracked.pose);
            }
            if self.balls.contains(&tracked.id) {
                tracked.pose.angle = 0.0;
            }
        }
        if self.sources.len() > 1 {
            poses.sort_by(|a, b| a.time.total_cmp(&b.time));
        }
        self.publisher.iter_mut().for_each(|publish| publish(&poses, now));
        poses
    }

    fn health(&self, now: f64) -> SourceHealth {
        let mut all = SourceHealth { is_blind: true, ..SourceHealth::default() };
        for health in self.sources.iter().map(|source| source.health(now)) {
            // Sources that share a process or a network report its fault alike.
            for (lines, new) in
                [(&mut all.faults, health.faults), (&mut all.notices, health.notices)]
            {
                for line in new {
                    if !lines.contains(&line) {
                        lines.push(line);
                    }
                }
            }
            all.is_blind &= health.is_blind;
            all.is_recovering |= health.is_recovering;
            all.ended = all.ended.or(health.ended);
        }
        all
    }

    fn explain_missing(&self, id: u32, now: f64) -> Option<&'static str> {
        self.sources.iter().find_map(|source| source.explain_missing(id, now))
    }

    fn set_max_age(&mut self, seconds: f64) {
        self.sources.iter_mut().for_each(|source| source.set_max_age(seconds));
    }

    fn note_effort(&mut self, effort: f64) {
        self.sources.iter_mut().for_each(|source| source.note_effort(effort));
    }

    fn is_live(&self) -> bool {
        self.sources.iter().all(|source| source.is_live())
    }

    fn cameras(&self, now: f64) -> Vec<CameraState> {
        self.sources.iter().flat_map(|source| source.cameras(now)).collect()
    }
}
