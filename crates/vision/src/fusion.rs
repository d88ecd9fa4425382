//! Fuses the poses that several unsynchronised cameras measure of one marker.
//!
//! Two cameras never quite agree. So the fused pose is a weighted mean in which a camera counts for
//! less toward the edge of its view, and a marker crosses between views without a jump.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use botfield_core::{Pose, wrap_angle};

/// How many seconds an observation may be extrapolated by. This must exceed the difference between
/// two cameras' latencies.
pub(super) const MAX_EXTRAPOLATION: f64 = 0.12;

/// The recent observations of all cameras. Clones share the same state.
#[derive(Clone, Default)]
pub(super) struct PoseFusion(Arc<Mutex<Histories>>);

/// Histories by marker id, then by camera index.
type Histories = BTreeMap<u32, BTreeMap<usize, History>>;

/// One camera's latest observations of one marker, oldest first. It is never empty.
#[derive(Default)]
struct History(VecDeque<Observation>);

#[derive(Clone, Copy)]
struct Observation {
    pose: Pose,
    time: f64,
    /// The distance from the edge of the camera's field of view, in pixels.
    margin: f64,
}

impl History {
    fn add(&mut self, observation: Observation) {
        self.0.retain(|old| {
            old.time < observation.time && observation.time - old.time < 2.0 * MAX_EXTRAPOLATION
        });
        self.0.push_back(observation);
    }

    fn nearest(&self, time: f64) -> Option<Observation> {
        let gap = |observation: &Observation| (observation.time - time).abs();
        self.0
            .iter()
            .copied()
            .filter(|observation| gap(observation) < MAX_EXTRAPOLATION)
            .min_by(|a, b| gap(a).total_cmp(&gap(b)))
    }

    /// Interpolates between the two observations around `time`, or extrapolates from the nearer
    /// end.
    fn at(&self, time: f64) -> Observation {
        let later = self
            .0
            .partition_point(|observation| observation.time < time)
            .max(1)
            .min(self.0.len() - 1);
        let from = self.0[later.saturating_sub(1)];
        let to = self.0[later];
        let fraction = if later == 0 { 0.0 } else { (time - from.time) / (to.time - from.time) };
        let margin = (from.margin + (to.margin - from.margin) * fraction).max(0.0);
        Observation { pose: from.pose.interpolate(to.pose, fraction), time, margin }
    }
}

impl PoseFusion {
    fn lock(&self) -> MutexGuard<'_, Histories> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the pose that a camera other than `camera` predicts for a marker at `time`.
    pub fn seen_elsewhere(&self, camera: usize, id: u32, time: f64) -> Option<Pose> {
        let markers = self.lock();
        let mut others = markers.get(&id)?.iter().filter(|(other, _)| **other != camera);
        others.find_map(|(_, history)| history.nearest(time).map(|_| history.at(time).pose))
    }

    /// Adds one camera's measurement, taken `margin` pixels inside its view, and returns the fused
    /// pose at `time`.
    pub fn merge(&self, camera: usize, id: u32, pose: Pose, margin: f64, time: f64) -> Pose {
        let mut markers = self.lock();
        // A camera's weight is the square of its margin.
        let mut total_weight = margin * margin;
        let histories = markers.entry(id).or_default();
        histories.entry(camera).or_default().add(Observation { pose, time, margin });
        let this_history = &histories[&camera];
        let mut mean = pose;
        for (_, history) in histories.iter().filter(|(other, _)| **other != camera) {
            let Some(other) = history.nearest(time) else { continue };
            // Move the other camera's pose forward to `time`, by the marker's motion since. This
            // camera's history is the newer, so it gives that motion unless it has only one entry.
            let motion = if this_history.0.len() > 1 { this_history } else { history };
            let then = motion.at(other.time).pose;
            let now = motion.at(time).pose;
            let place = other.pose.position() + now.position() - then.position();
            let weight = history.at(time).margin.powi(2);
            total_weight += weight;
            mean = mean.interpolate(
                Pose::at(place, wrap_angle(other.pose.angle + now.angle - then.angle)),
                weight / total_weight,
            );
        }
        mean
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MARKER_ID: u32 = 10;

    #[test]
    fn a_robot_crosses_between_two_cameras_that_disagree_and_are_out_of_step_without_a_jump() {
        // At 1 m/s, through an overlap from x = 1 to 1.5. The second camera sees it 6 mm too far,
        // shoots 13 ms later, and delivers 70 ms later still.
        let fusion = PoseFusion::default();
        let mut errors = Vec::new();
        for frame in 0..75 {
            let times = [f64::from(frame) / 30.0, f64::from(frame - 2) / 30.0 + 0.013];
            for (camera, (time, bias)) in times.into_iter().zip([0.0, 0.006]).enumerate() {
                let pixels_per_metre = 500.0;
                let margin = pixels_per_metre * if camera == 0 { 1.5 - time } else { time - 1.0 };
                if margin > 0.0 {
                    let fused = fusion.merge(
                        camera,
                        MARKER_ID,
                        Pose::new(time + bias, 0.5, 3.1),
                        margin,
                        time,
                    );
                    errors.push((time, fused.x - time));
                }
            }
        }
        errors.sort_by(|a, b| a.0.total_cmp(&b.0));
        assert_eq!(errors[0].1, 0.0);
        assert!((errors[errors.len() - 1].1 - 0.006).abs() < 1e-9);
        assert!(errors.windows(2).all(|pair| (pair[1].1 - pair[0].1).abs() < 0.0006), "{errors:?}");
    }

    #[test]
    fn one_camera_tells_another_where_to_look() {
        let fusion = PoseFusion::default();
        // Camera 0 sees the marker move at 1 m/s, 50 pixels inside its view. Camera 1 gets a
        // prediction from that, but camera 0 doesn't, and nor does either once it is stale.
        for time in [0.0, 0.04] {
            fusion.merge(0, MARKER_ID, Pose::new(1.0 + time, 0.5, 0.0), 50.0, time);
        }
        assert!((fusion.seen_elsewhere(1, MARKER_ID, 0.1).unwrap().x - 1.1).abs() < 1e-9);
        assert_eq!(
            (fusion.seen_elsewhere(0, MARKER_ID, 0.1), fusion.seen_elsewhere(1, MARKER_ID, 0.3)),
            (None, None)
        );
    }
}
