//! Builds a match's physical setup from the layout that its referee gave.

use botfield_core::{Body, Drive, Rolling, Setup, Shape};

use super::ruling::Layout;
use super::settings::Settings;

/// Returns the setup, whose bodies are the robots, then the obstacles, and then the balls.
pub(super) fn build_setup(settings: &Settings, layout: &Layout, seed: u64) -> Setup {
    let Settings { field, robot, ball, obstacles, .. } = settings;
    let round =
        |radius, mass, drive, start| Body::new(Shape::Circle { radius }, mass, drive, start);
    let wheels = Drive::Differential(settings.wheels());
    let sliding = Drive::Passive { floor_friction: obstacles.floor_friction };
    let rolling = Drive::Rolling(Rolling {
        rolling_resistance: ball.rolling_resistance,
        restitution: ball.restitution,
    });
    let robots =
        layout.robots.iter().map(|start| round(robot.radius, robot.mass, wheels, start.pose));
    let obstacles = layout
        .obstacles
        .iter()
        .map(|start| round(start.radius, obstacles.mass, sliding, start.pose));
    let balls = layout.balls.iter().map(|start| round(ball.radius, ball.mass, rolling, *start));
    Setup {
        seed,
        tick: settings.tick,
        size: settings.size(),
        walls: [settings.size().walls(&field.open_edges), layout.walls.clone()].concat(),
        open_edges: field.open_edges.clone(),
        speed_cap: robot.speed_cap,
        bump_speed: robot.bump_speed,
        placements_stop_play: true,
        uses_raw_poses: !settings.prediction,
        bodies: robots.chain(obstacles).chain(balls).collect(),
        ..Setup::default()
    }
}
