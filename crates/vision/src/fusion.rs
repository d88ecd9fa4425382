//! Makes one track of what several cameras see of a marker, each at its own moments.
//!
//! Two cameras never quite agree. So each pose is a mean over the cameras, in which one counts for
//! less toward the edge of its view, and a marker crosses a seam without a jump.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use botfield_core::{Pose, wrap_angle};

/// Seconds for which a sighting speaks for other moments. It must outlast the difference between
/// two cameras' delays.
pub(super) const FRESH: f64 = 0.12;

/// Copies share what they know.
#[derive(Clone, Default)]
pub(super) struct Fusion(Arc<Mutex<Trails>>);

/// By marker, then by camera.
type Trails = BTreeMap<u32, BTreeMap<usize, Trail>>;

/// The last sightings, oldest first. There is always one.
#[derive(Default)]
struct Trail(VecDeque<Sighting>);

#[derive(Clone, Copy)]
struct Sighting {
    pose: Pose,
    time: f64,
    /// Pixels inside the camera's view.
    margin: f64,
}

impl Trail {
    fn add(&mut self, sighting: Sighting) {
        self.0.retain(|old| old.time < sighting.time && sighting.time - old.time < 2.0 * FRESH);
        self.0.push_back(sighting);
    }

    fn nearest(&self, time: f64) -> Option<Sighting> {
        let gap = |sighting: &Sighting| (sighting.time - time).abs();
        self.0
            .iter()
            .copied()
            .filter(|sighting| gap(sighting) < FRESH)
            .min_by(|a, b| gap(a).total_cmp(&gap(b)))
    }

    /// On the line through the two sightings around `time`, or the two at the nearer end.
    fn at(&self, time: f64) -> Sighting {
        let later =
            self.0.partition_point(|sighting| sighting.time < time).max(1).min(self.0.len() - 1);
        let (from, to) = (self.0[later.saturating_sub(1)], self.0[later]);
        let share = if later == 0 { 0.0 } else { (time - from.time) / (to.time - from.time) };
        let margin = (from.margin + (to.margin - from.margin) * share).max(0.0);
        Sighting { pose: from.pose.blend(to.pose, share), time, margin }
    }
}

impl Fusion {
    fn lock(&self) -> MutexGuard<'_, Trails> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where a camera other than `camera` expects a marker at `time`.
    pub fn seen_elsewhere(&self, camera: usize, id: u32, time: f64) -> Option<Pose> {
        let markers = self.lock();
        let mut others = markers.get(&id)?.iter().filter(|(other, _)| **other != camera);
        others.find_map(|(_, trail)| trail.nearest(time).map(|_| trail.at(time).pose))
    }

    /// Takes one camera's pose, `margin` pixels inside its view, and returns all cameras' at `time`.
    pub fn merge(&self, camera: usize, id: u32, pose: Pose, margin: f64, time: f64) -> Pose {
        let (mut markers, mut total) = (self.lock(), margin * margin);
        let trails = markers.entry(id).or_default();
        trails.entry(camera).or_default().add(Sighting { pose, time, margin });
        let (own, mut mean) = (&trails[&camera], pose);
        for (_, trail) in trails.iter().filter(|(other, _)| **other != camera) {
            let Some(other) = trail.nearest(time) else { continue };
            // This camera's own trail is the newer, so it knows better how the marker has moved since.
            let motion = if own.0.len() > 1 { own } else { trail };
            let (then, now) = (motion.at(other.time).pose, motion.at(time).pose);
            let place = other.pose.position() + now.position() - then.position();
            let weight = trail.at(time).margin.powi(2);
            total += weight;
            mean = mean.blend(
                Pose::at(place, wrap_angle(other.pose.angle + now.angle - then.angle)),
                weight / total,
            );
        }
        mean
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_robot_crosses_the_seam_of_two_cameras_that_disagree_and_are_out_of_step_without_a_jump() {
        // At 1 m/s, through an overlap from x = 1 to 1.5. The second camera sees it 6 mm too far,
        // shoots 13 ms later, and delivers 70 ms later still.
        let (fusion, mut errors) = (Fusion::default(), Vec::new());
        for frame in 0..75 {
            let times = [f64::from(frame) / 30.0, f64::from(frame - 2) / 30.0 + 0.013];
            for (camera, (time, bias)) in times.into_iter().zip([0.0, 0.006]).enumerate() {
                let margin = 500.0 * if camera == 0 { 1.5 - time } else { time - 1.0 };
                if margin > 0.0 {
                    let fused =
                        fusion.merge(camera, 10, Pose::new(time + bias, 0.5, 3.1), margin, time);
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
        let fusion = Fusion::default();
        for time in [0.0, 0.04] {
            fusion.merge(0, 10, Pose::new(1.0 + time, 0.5, 0.0), 50.0, time);
        }
        assert!((fusion.seen_elsewhere(1, 10, 0.1).unwrap().x - 1.1).abs() < 1e-9);
        assert_eq!(
            (fusion.seen_elsewhere(0, 10, 0.1), fusion.seen_elsewhere(1, 10, 0.3)),
            (None, None)
        );
    }
}
