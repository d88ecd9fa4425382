//! Moments whose poses are wanted in hindsight, waiting for the pictures that were taken after them.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use botfield_core::{Pose, Sensed};

#[derive(Debug, Clone, Default)]
pub(crate) struct Smoother {
    bodies: usize,
    /// Oldest first.
    moments: VecDeque<f64>,
    /// For each moment, a slot for each body.
    poses: VecDeque<Option<Pose>>,
}

impl Smoother {
    pub(super) fn new(bodies: usize) -> Self {
        Self {
            bodies,
            moments: VecDeque::with_capacity(Sensed::USUAL_SMOOTHED),
            poses: VecDeque::with_capacity(Sensed::USUAL_SMOOTHED * bodies),
        }
    }

    pub(super) fn oldest(&self) -> Option<f64> {
        self.moments.front().copied()
    }

    pub(super) fn request(&mut self, moment: f64) {
        self.moments.push_back(moment);
        self.poses.resize(self.moments.len() * self.bodies, None);
    }

    /// Gives a body its pose at each moment in `span` that has none yet.
    pub(super) fn fill(
        &mut self,
        body: usize,
        span: RangeInclusive<f64>,
        pose_at: impl Fn(f64) -> Pose,
    ) {
        let slots = self.poses.iter_mut().skip(body).step_by(self.bodies);
        for (slot, moment) in slots.zip(&self.moments).filter(|(_, moment)| span.contains(*moment))
        {
            slot.get_or_insert_with(|| pose_at(*moment));
        }
    }

    /// Whether the oldest moment has this body's pose. Panics if none waits.
    pub(super) fn has(&self, body: usize) -> bool {
        self.poses[body].is_some()
    }

    /// Removes the oldest moment, and returns its slots. Panics if none waits.
    pub(super) fn pop(&mut self) -> impl Iterator<Item = Option<Pose>> {
        self.moments.pop_front();
        self.poses.drain(..self.bodies)
    }
}
