//! A [`PoseSource`] for the fake robots. A real one reads from motion capture or a tracker instead.

use botfield::{PoseSource, TrackedPose};

use crate::fake_world::FakeWorld;

/// Reports each visible robot, with its index as its id.
pub struct FakePoseSource(pub FakeWorld);

impl PoseSource for FakePoseSource {
    fn poll(&mut self, now: f64) -> Vec<TrackedPose> {
        let robots = self.0.robots.borrow();
        let visible = robots.iter().zip(0..).filter(|(robot, _)| robot.is_visible);
        // A real source gives the time of capture, so that the arena can make up for its delay.
        visible.map(|(robot, id)| TrackedPose { id, pose: robot.pose, time: now }).collect()
    }
}
