//! A first fish strategy. It pushes the nearest ball at its target, and knows nothing of walls.
//! The editor's Reference lists all that it can see and do, as does botfield_strategy/src/fish.rs.
// GAME = "fish"

use std::f64::consts::TAU;

use botfield_strategy::fish::{Strategy, World};
use botfield_strategy::{Located, DEFAULT_COLOUR};

/// To remember something between ticks, add a field here.
#[derive(Default)]
pub struct Player {}

impl Strategy for Player {
    /// Called 10 times a second, for the whole team.
    fn play(&mut self, world: &mut World) {
        for fish in world.mine() {
            // All chase a ball, even one that is home already: mend that!
            let mut ball = world.balls[0];
            for other in &world.balls {
                if fish.distance_to(*other) < fish.distance_to(ball) {
                    ball = *other;
                }
            }

            // To send the ball to the left, aim a little to the right of it.
            let detour = fish.angle_to(world.target) - fish.angle_to(ball);
            let detour = detour - TAU * (detour / TAU).round();
            let turn = fish.angle_to(ball) - (0.4 * detour).clamp(-0.5, 0.5);

            // A fish turns slowly, so it turns most tightly in a low gear.
            let cruise = if fish.distance_to(ball) < 0.4 { 3 } else { 10 };
            let speed = if turn.abs() > 0.8 { 1 } else { cruise };
            world.swim(fish, speed, world.turn_gear(1.5 * turn));
            world.draw_line(fish, ball, DEFAULT_COLOUR);
        }
    }
}
