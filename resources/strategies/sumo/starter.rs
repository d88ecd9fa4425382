//! A first sumo strategy. It charges at its rival, and turns back from the edge of the ring.
//! The editor's Reference lists all that it can see and do, as does botfield_strategy/src/general.rs.
// GAME = "sumo"

use botfield_strategy::general::{Strategy, World};
use botfield_strategy::Located;

/// To remember something between ticks, add a field here.
#[derive(Default)]
pub struct Player {}

impl Strategy for Player {
    /// Called 50 times a second.
    fn play(&mut self, world: &mut World) {
        let me = world.me();
        let (Some(enemy), Some(ring)) = (world.enemy(), world.zone("ring", None)) else { return };
        let is_near_edge = me.distance_to(ring) > 0.85 * ring.radius;
        let turn = if is_near_edge { me.angle_to(ring) } else { me.angle_to(enemy) };
        let forward = if turn.abs() < 0.6 { 0.7 } else { 0.0 };
        world.drive(me, forward - 0.5 * turn, forward + 0.5 * turn);
    }
}

// What to try next:
// - Pushing tires you. Compare world.value("stamina_0") and "stamina_1" before you push.
// - Standing in the zone "centre" wins control, and so does touching your rival's side or back.
// - Nobody can push you sideways. When me.limit falls, turn across the push, and rest.
