//! A first strategy. It drives at the enemy and fires, which is enough to beat `idle`.
//! The editor's Reference lists all that it can see and do, as does botfield_strategy/src/duel.rs.
// GAME = "duel"

use botfield_strategy::{Located, Strategy, World, DEFAULT_COLOUR};

/// To remember something between ticks, add a field here.
#[derive(Default)]
pub struct Player {}

impl Strategy for Player {
    /// Called 50 times a second.
    fn play(&mut self, world: &mut World) {
        let (me, enemy) = (world.me(), world.enemy());
        let error = me.angle_to(enemy);

        // Turn toward the enemy. Its pose is a prediction, so the camera's delay does no harm.
        // A motor needs over 0.1 to move at all. These never reverse, which spares their gears.
        let turn = if error.abs() > 0.04 { error + 0.15_f64.copysign(error) } else { 0.0 };
        let forward = if error.abs() < 0.5 && me.distance_to(enemy) > 0.25 { 0.6 } else { 0.0 };
        world.drive(me, f64::max(forward - turn, 0.0), f64::max(forward + turn, 0.0));

        // Damage grows with the square of the charge. This fires too early, and even into obstacles.
        world.start_charging(me);
        let is_charged = me.charge as f64 > 0.8 * world.rules.full_charge as f64;
        if me.aim_error(enemy).abs() < 0.05 && is_charged {
            world.fire(me);
        }

        // Only you see these. Whatever you print goes to the log.
        world.draw_line(me, enemy, DEFAULT_COLOUR);
        world.plot("aim error", me.aim_error(enemy));
    }
}
