//! Turns the layout of the fish game's pool into the walls and bodies that the simulator is set up
//! with. A bar is a moving obstacle, and its script is its fixed motion back and forth.

use botfield_core::{Body, Drive, Pool, Pose, Script, Setup, Shape};
use botfield_sim::swimmer_body;

use super::layout::{PoolLayout, parking_pose};
use super::periods::MatchFormat;
use super::settings::{Bar, Settings};

/// A ball's mass, in kilograms.
const BALL_MASS: f64 = 0.49;

/// Builds the setup. Its bodies are each team's fish, then the balls, and then the moving
/// obstacles.
pub(super) fn build(layout: &PoolLayout, settings: &Settings, teams: usize) -> Setup {
    let team_size = layout.fish.len();
    let fish = (0..teams * team_size).map(|id| {
        let team = id / team_size;
        let start = match layout.format {
            // The second team waits outside the pool for its turn.
            MatchFormat::Turns if team > 0 => parking_pose(id),
            _ => layout.fish_start(team, id % team_size),
        };
        let shape = Shape::Rectangle { length: swimmer_body::LENGTH, width: swimmer_body::WIDTH };
        Body::new(
            shape,
            swimmer_body::MASS,
            Drive::Swimming { reach: swimmer_body::BOUNDING_RADIUS },
            start,
        )
    });
    let balls = layout.balls.iter().map(|ball| {
        let shape = Shape::Circle { radius: settings.ball_radius };
        Body::new(shape, BALL_MASS, Drive::Afloat, Pose::new(ball.x, ball.y, 0.0))
    });
    // A bar that is joined to the one before it shares that one's script. Bars with the same
    // `group` stall together.
    let bars = layout.moving.iter().enumerate().scan(Script::default(), |script, (group, bar)| {
        if !bar.joined {
            let Bar { vx, vy, spin, reverse_every: period, .. } = *bar;
            *script = Script { velocity: [vx, vy], spin, period, group };
        }
        let shape = Shape::Rectangle { length: bar.length, width: bar.width };
        Some(Body::new(shape, f64::INFINITY, Drive::Scripted(*script), bar.pose()))
    });
    let boundary = layout.boundary_walls();
    Setup {
        tick: settings.tick,
        size: layout.size,
        walls: [&boundary[..], &layout.obstacles].concat(),
        bodies: fish.chain(balls).chain(bars).collect(),
        // The gears are the tables of a fish's speeds and turn rates. `side_wall_count` counts the
        // pool's sides, which come before the obstacles in `walls`.
        pool: Some(Pool { gears: settings.gears.clone(), side_wall_count: boundary.len() }),
        ..Setup::default()
    }
}
