//! Rejects settings in which a fish or a ball would start outside the pool or overlapping
//! something, and names the setting at fault.
//!
//! The mission is the set of rules being played, such as water polo. It places whatever the user's
//! settings don't.

use botfield_core::{Edge, Invalid, JointAngles, Pose, Setup, Touched};
use botfield_sim::physics::Occupancy;

use super::layout::{PoolLayout, parking_pose};
use super::settings::Settings;

/// A body or a wall, as an error message refers to it.
struct Description {
    name: String,
    /// The key of the setting that placed it, or `None` if the mission did.
    key: Option<String>,
}

/// Checks the starting pose of every fish and ball in the pool.
pub(super) fn check_starts(
    layout: &PoolLayout,
    setup: &Setup,
    settings: &Settings,
    teams: usize,
) -> Result<(), Invalid> {
    let fish_count = teams * layout.fish.len();
    let occupancy = Occupancy {
        setup,
        pose_of: |body: usize| Some(setup.bodies[body].start),
        // An empty list means that every tail is straight.
        joint_angles: &[],
    };
    // A team that waits for its turn is parked outside the pool, and isn't checked.
    let in_the_pool = (0..fish_count + layout.balls.len())
        .filter(|body| setup.bodies[*body].start != parking_pose(*body));
    for id in in_the_pool {
        let Description { name, key } = describe_body(layout, setup, settings, fish_count, id);
        let pose = setup.bodies[id].start;
        let (cause, other_key) =
            match occupancy.deepest_penetration(id, pose, JointAngles::default()) {
                _ if !Edge::all_clear(layout.size, pose.position(), 0.0) => {
                    (format!("{name} is outside the pool"), None)
                }
                None => continue,
                Some((touched, depth)) => {
                    let other = match touched {
                        Touched::Body(body) => {
                            describe_body(layout, setup, settings, fish_count, body)
                        }
                        Touched::Wall(wall) => describe_wall(layout, setup, settings, wall),
                    };
                    (
                        format!("{name} overlaps {} by {:.1} mm", other.name, depth * 1000.0),
                        other.key,
                    )
                }
            };
        // If the user placed neither of them, the size of the pool or of the balls is at fault.
        let key = key.or(other_key).or(settings.pool.map(|_| "pool".into()));
        let fix = if id < fish_count {
            "give it room: a fish reaches 0.11 m ahead of its centre and 0.344 m behind"
        } else {
            "move them apart, inside the pool"
        };
        return Err(Invalid::new(key.unwrap_or_else(|| "ball_radius".into()), cause, fix));
    }
    Ok(())
}

fn describe_body(
    layout: &PoolLayout,
    setup: &Setup,
    settings: &Settings,
    fish_count: usize,
    body: usize,
) -> Description {
    let Pose { x, y, .. } = setup.bodies[body].start;
    // The setting called `list` placed the first `listed` bodies of this kind.
    let describe = |kind: &str, index: usize, list: &str, listed: usize| Description {
        name: format!("{kind} {index} at ({x:.3}, {y:.3})"),
        key: (index < listed).then(|| format!("{list}.{index}")),
    };
    let listed_fish = settings.fish.as_ref().map_or(0, Vec::len);
    let listed_balls = settings.balls.as_ref().map_or(0, Vec::len);
    let first_moving_obstacle = fish_count + layout.balls.len();
    if body < layout.fish.len() {
        describe("fish", body, "fish", listed_fish)
    } else if body < fish_count {
        describe("the other team's fish", body - layout.fish.len(), "fish", listed_fish)
    } else if body < first_moving_obstacle {
        describe("ball", body - fish_count, "balls", listed_balls)
    } else {
        describe("moving obstacle", body - first_moving_obstacle, "moving", settings.moving.len())
    }
}

fn describe_wall(
    layout: &PoolLayout,
    setup: &Setup,
    settings: &Settings,
    wall: usize,
) -> Description {
    let first_obstacle = setup.walls.len() - layout.obstacles.len();
    if wall < first_obstacle {
        return Description { name: "the pool's wall".into(), key: None };
    }
    let index = wall - first_obstacle;
    let Pose { x, y, .. } = setup.walls[wall].pose;
    Description {
        name: format!("obstacle {index} at ({x:.3}, {y:.3})"),
        key: (index < settings.obstacles.len()).then(|| format!("obstacles.{index}")),
    }
}
