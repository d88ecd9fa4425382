//! The queue of requests for smoothed poses, each waiting for measurements from after its time.
//!
//! A smoothed pose is a past pose that is interpolated between the measurements before and after
//! it. The estimator computes it, and this queue only stores it.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use botfield_core::{Pose, Sensed};

/// The pending requests, and the poses that are known for them so far.
#[derive(Debug, Clone, Default)]
pub(super) struct Smoother {
    body_count: usize,
    /// The time of each request, oldest first.
    times: VecDeque<f64>,
    /// For each request, one slot for each body.
    poses: VecDeque<Option<Pose>>,
}

impl Smoother {
    pub(super) fn new(body_count: usize) -> Self {
        Self {
            body_count,
            times: VecDeque::with_capacity(Sensed::SMOOTHED_CAPACITY),
            poses: VecDeque::with_capacity(Sensed::SMOOTHED_CAPACITY * body_count),
        }
    }

    /// Returns the time of the oldest request.
    pub(super) fn oldest(&self) -> Option<f64> {
        self.times.front().copied()
    }

    pub(super) fn request(&mut self, time: f64) {
        self.times.push_back(time);
        self.poses.resize(self.times.len() * self.body_count, None);
    }

    /// Fills a body's empty slot in each request whose time is within `span`.
    pub(super) fn fill(
        &mut self,
        body: usize,
        span: RangeInclusive<f64>,
        pose_at: impl Fn(f64) -> Pose,
    ) {
        let slots = self.poses.iter_mut().skip(body).step_by(self.body_count);
        for (slot, time) in slots.zip(&self.times).filter(|(_, time)| span.contains(*time)) {
            slot.get_or_insert_with(|| pose_at(*time));
        }
    }

    /// Returns whether the oldest request has this body's pose. Panics if there is no request.
    pub(super) fn has(&self, body: usize) -> bool {
        self.poses[body].is_some()
    }

    /// Removes the oldest request, and returns its slots. Panics if there is no request.
    pub(super) fn pop(&mut self) -> impl Iterator<Item = Option<Pose>> {
        self.times.pop_front();
        self.poses.drain(..self.body_count)
    }
}
