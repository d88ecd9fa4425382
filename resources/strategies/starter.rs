//! A first strategy. It drives at the enemy and fires, which is enough to beat `idle`.
//! botfield_strategy/src/duel.rs lists all that it can see and do.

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
        let turn = 1.2 * error;
        let forward = if error.abs() < 0.5 && me.distance_to(enemy) > 0.25 { 0.6 } else { 0.0 };
        world.drive(me, forward - turn, forward + turn);

        // Damage grows with the charge. This fires even when an obstacle is in the way: mend that!
        world.start_charging(me);
        if error.abs() < 0.05 && me.charge as f64 > 0.8 * world.rules.full_charge as f64 {
            world.fire(me);
        }

        // Only you see these. Whatever you print goes to the log.
        world.draw_line(me, enemy, DEFAULT_COLOUR);
        world.plot("aim error", error);
    }
}
