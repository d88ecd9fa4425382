//! Tours the field with the helpers, and prints their answers. Its twins must print the same.

use botfield_strategy::duel::{Strategy, World};

/// The strategy, which keeps no state.
#[derive(Default)]
pub struct Player;

/// Returns a place on the field, or a little off it.
fn place(world: &World, number: i32) -> (f64, f64) {
    let x = f64::from(number * 7 % 23) / 20.0 - 0.05;
    (x * world.width, f64::from(number * 5 % 13) / 12.0 * world.height)
}

impl Strategy for Player {
    fn play(&mut self, world: &mut World) {
        let (me, leg) = (world.me(), world.tick / 100 + 1);
        let mut is_done = world.drive_to(me, place(world, leg));
        if world.tick % 100 >= 75 {
            is_done = world.turn_to(me, place(world, leg + 3));
        }
        let probe = place(world, world.tick);
        if world.tick % 7 == 0 {
            let path = world.path(me, probe);
            let sees = |margin| u8::from(world.line_of_sight(me, probe, margin));
            let sight = 2 * sees(0.0) + sees(0.05);
            let checksum = (1e9 * path.iter().map(|(x, y)| x + 2.0 * y).sum::<f64>()) as i64;
            println!("answer {} {sight} {} {checksum}", u8::from(is_done), path.len());
        }
    }
}
