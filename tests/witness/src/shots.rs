//! Judges a duel's shots by true poses, with none of the referee's geometry.

use botfield_core::{MatchSnapshot, Observer, Playable, Pose, Setup};
use botfield_games::duel::Duel;
use serde::{Deserialize, Serialize};

/// Every body's true pose at each of some rising times. It is never empty.
#[derive(Default)]
pub struct Track(pub Vec<(f64, Vec<Pose>)>);

impl Track {
    /// Returns the poses at `time`, or at the nearer end of the track.
    pub fn at(&self, time: f64) -> Vec<Pose> {
        let Self(samples) = self;
        let next = samples.partition_point(|(sampled, _)| *sampled < time);
        let (start, before) = &samples[next.saturating_sub(1)];
        let (end, after) = &samples[next.min(samples.len() - 1)];
        let fraction = if end > start { (time - start) / (end - start) } else { 0.0 };
        before.iter().zip(after).map(|(from, to)| from.interpolate(*to, fraction)).collect()
    }
}

/// The shots that one robot fired, and those that truly hit.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct Shooting {
    pub shots: u32,
    pub hits: u32,
}

/// Notes when each of a duel's two robots fires.
#[derive(Default)]
pub struct ShotLog {
    /// For each robot, the times at which the commands of its shots were sent.
    fired_at: [Vec<f64>; 2],
    last_step_ended: f64,
}

impl Observer<Duel> for ShotLog {
    fn stepped(&mut self, snapshot: &MatchSnapshot<'_, Duel>) {
        for (team, times) in self.fired_at.iter_mut().enumerate() {
            times.resize(snapshot.game.shot_statistics(team).shots as usize, self.last_step_ended);
        }
        self.last_step_ended = snapshot.sensed.time;
    }
}

impl ShotLog {
    /// Judges each shot at the moment when its tick's commands take effect, `delay` seconds later.
    pub fn judge(&self, setup: &Setup, track: &Track, delay: f64) -> [Shooting; 2] {
        let radii: Vec<_> = setup.bodies.iter().map(|body| body.shape.bounding_radius()).collect();
        [0, 1].map(|shooter| {
            let times = &self.fired_at[shooter];
            let is_hit = |time: &&f64| {
                first_in_line(shooter, &track.at(**time + delay), &radii) == Some(1 - shooter)
            };
            Shooting { shots: times.len() as u32, hits: times.iter().filter(is_hit).count() as u32 }
        })
    }
}

/// Returns the nearest round body straight ahead of `shooter`.
fn first_in_line(shooter: usize, poses: &[Pose], radii: &[f64]) -> Option<usize> {
    let from = poses[shooter];
    let entry = |body: usize| {
        let offset = poses[body].position() - from.position();
        let (ahead, aside) = (from.heading().dot(offset), from.heading().perp_dot(offset));
        let is_in_line = body != shooter && ahead > 0.0 && aside.abs() < radii[body];
        is_in_line.then(|| (body, ahead - (radii[body].powi(2) - aside.powi(2)).sqrt()))
    };
    (0..poses.len()).filter_map(entry).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(body, _)| body)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shot_hits_the_nearest_body_that_it_grazes_and_none_behind() {
        let first = |enemy_y, obstacle_x| {
            let poses = [[0.0, 0.0], [1.0, enemy_y], [obstacle_x, 0.05]];
            first_in_line(0, &poses.map(|[x, y]| Pose::new(x, y, 0.0)), &[0.09, 0.09, 0.06])
        };
        assert_eq!([first(0.089, -0.5), first(0.091, -0.5)], [Some(1), None]);
        assert_eq!([first(0.0, 0.5), first(0.0, 1.5)], [Some(2), Some(1)]);
    }
}
