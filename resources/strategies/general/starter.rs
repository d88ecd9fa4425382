//! A first strategy. It drives at the ball, or else into a zone, or else at the enemy.
//! The editor's Reference lists all that it can see and do, as does botfield_strategy/src/general.rs.
// GAME = "game.py"

use botfield_strategy::general::{Strategy, World};
use botfield_strategy::{Located, DEFAULT_COLOUR};

// Use these names as in zone(name, None), value(name), perform(me, name, 1.0) and setting(name).
// What this game has is listed here.

/// To remember something between ticks, add a field here.
#[derive(Default)]
pub struct Player {}

impl Strategy for Player {
    /// Called every tick, for the whole team.
    fn play(&mut self, world: &mut World) {
        // Whatever is hidden, or isn't in this game, is `None` or is left out of its list.
        let ball = world.ball().map(Located::place);
        let zone = world.zones.first().map(Located::place);
        let enemy = world.enemy().map(Located::place);
        let target = ball.or(zone).or(enemy).unwrap_or((world.width / 2.0, world.height / 2.0));

        for me in world.mine() {
            // All go to one place, and know nothing of walls or of how to score: mend that!
            if me.distance_to(target) < 0.03 {
                continue;
            }
            let error = me.angle_to(target);

            // A motor needs over 0.1 to move at all. These never reverse, which spares their gears.
            let turn = if error.abs() > 0.04 { error + 0.15_f64.copysign(error) } else { 0.0 };
            let forward = if error.abs() < 0.5 { 0.6 } else { 0.0 };
            world.drive(me, (forward - turn).max(0.0), (forward + turn).max(0.0));

            // Only you see this. Whatever you print goes to the log.
            world.draw_line(me, target, DEFAULT_COLOUR);
        }
    }
}
