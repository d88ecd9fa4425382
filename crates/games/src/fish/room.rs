//! Refuses a pool in which a fish or a ball would begin in something, and names the setting at fault.

use botfield_core::{Edge, Invalid, JointAngles, Pose, Setup, Touched};
use botfield_sim::physics::Occupancy;

use super::Settings;
use super::layout::{Layout, bench};

impl Layout {
    pub fn check_room(
        &self,
        setup: &Setup,
        settings: &Settings,
        teams: usize,
    ) -> Result<(), Invalid> {
        let (fish, balls) = (teams * self.fish.len(), self.balls.len());
        // Its name, and the setting that put it there, if one did.
        let body = |body: usize| {
            let (what, list, index, listed) = match body {
                _ if body < self.fish.len() => {
                    ("fish", "fish", body, settings.fish.as_ref().map_or(0, Vec::len))
                }
                _ if body < fish => (
                    "the other team's fish",
                    "fish",
                    body - self.fish.len(),
                    settings.fish.as_ref().map_or(0, Vec::len),
                ),
                _ if body < fish + balls => {
                    ("ball", "balls", body - fish, settings.balls.as_ref().map_or(0, Vec::len))
                }
                _ => ("moving obstacle", "moving", body - fish - balls, settings.moving.len()),
            };
            let Pose { x, y, .. } = setup.bodies[body].start;
            (
                format!("{what} {index} at ({x:.3}, {y:.3})"),
                (index < listed).then(|| format!("{list}.{index}")),
            )
        };
        let own_walls = setup.walls.len() - self.obstacles.len();
        let standing =
            Occupancy { setup, pose_of: |body: usize| Some(setup.bodies[body].start), tails: &[] };
        let in_the_pool =
            (0..fish + balls).filter(|body| setup.bodies[*body].start != bench(*body));
        for id in in_the_pool {
            let ((name, key), pose) = (body(id), setup.bodies[id].start);
            let (cause, other_key) = match standing.deepest(id, pose, JointAngles::default()) {
                _ if !Edge::all_clear(self.size, pose.position(), 0.0) => {
                    (format!("{name} is outside the pool"), None)
                }
                None => continue,
                Some((with, metres)) => {
                    let (other, key) = match with {
                        Touched::Body(other) => body(other),
                        Touched::Wall(wall) if wall < own_walls => ("the pool's wall".into(), None),
                        Touched::Wall(wall) => {
                            let (index, Pose { x, y, .. }) =
                                (wall - own_walls, setup.walls[wall].pose);
                            (
                                format!("obstacle {index} at ({x:.3}, {y:.3})"),
                                (index < settings.obstacles.len())
                                    .then(|| format!("obstacles.{index}")),
                            )
                        }
                    };
                    (format!("{name} overlaps {other} by {:.1} mm", metres * 1000.0), key)
                }
            };
            let key = key.or(other_key).or(settings.pool.map(|_| "pool".into()));
            let fix = match id < fish {
                true => {
                    "give it room: a fish reaches 0.11 m ahead of its centre and 0.344 m behind"
                }
                false => "move them apart, inside the pool",
            };
            return Err(Invalid::new(key.unwrap_or_else(|| "ball_radius".into()), cause, fix));
        }
        Ok(())
    }
}
