//! A first RoboMaster strategy. It feels its way to the centre, and gets lost in a maze.
//! The editor's Reference lists all that it can see and do, as does botfield_strategy/src/robomaster.rs.
// GAME = "robomaster"

use botfield_strategy::robomaster::{Strategy, World};
use botfield_strategy::{Located, DEFAULT_COLOUR};

/// To remember something between ticks, add a field here.
#[derive(Default)]
pub struct Player {}

impl Strategy for Player {
    /// Called 20 times a second, for one robot or for a whole team.
    fn play(&mut self, world: &mut World) {
        for robot in world.mine() {
            // This wastes bullets on enemies that are far away: mend that!
            world.attack(robot);
            if robot.in_centre && robot.bullets > 0 {
                continue;
            }
            let goal = if robot.bullets > 0 { world.rules.centre } else { world.rules.reload };

            // Of the ways that are open for a few steps, take the one nearest to the goal's.
            let (wanted, reach) = (robot.angle_to(goal), 2.0 * world.rules.radius);
            let mut ahead = goal;
            for step in 0..24 {
                let aside = f64::from((step + 1) / 2) * if step % 2 == 1 { 0.26 } else { -0.26 };
                let angle = robot.angle + (wanted + aside);
                ahead = (robot.x + reach * angle.cos(), robot.y + reach * angle.sin());
                let is_crowded =
                    world.units.iter().any(|other| other.distance_to(ahead) < 0.95 * reach);
                if !is_crowded && world.is_clear(robot, ahead, world.rules.radius * 0.8) {
                    break;
                }
            }
            let turn = robot.angle_to(ahead);
            world.drive(robot, if turn.abs() < 0.4 { 1.0 } else { 0.0 }, 2.0 * turn);
            world.draw_line(robot, ahead, DEFAULT_COLOUR);
        }
    }
}
