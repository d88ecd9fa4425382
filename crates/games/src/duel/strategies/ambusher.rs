//! Reloads and charges behind an obstacle, and comes out to fire.

use botfield_core::{Random, Vec2};

use super::hunter::Hunter;
use super::{Pilot, Tactic, UnitAction};

/// The charge at which it leaves its cover.
const SALLY_AT: f64 = 0.55;
/// Cover that is farther than this many of its own radii isn't worth the drive.
const REACH: f64 = 6.0;

#[derive(Default)]
pub(super) struct Ambusher {
    hunter: Hunter,
}

fn nearest_cover(pilot: &Pilot<'_>) -> Option<Vec2> {
    let radius = pilot.me.body.radius;
    let shadows = pilot.view.obstacles.iter().map(|obstacle| {
        let away = (obstacle.position() - pilot.enemy.body.position()).normalize_or(Vec2::X);
        obstacle.position() + away * (obstacle.radius + radius * 1.8)
    });
    let distance = |spot: &Vec2| spot.distance(pilot.position);
    let usable = shadows.filter(|spot| pilot.has_room_at(*spot) && distance(spot) < REACH * radius);
    usable.min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

impl Tactic for Ambusher {
    fn play(&mut self, pilot: &Pilot<'_>, random: &mut Random) -> UnitAction {
        let hides = pilot.enemy.charge != 0 && pilot.charge_of(pilot.me) < SALLY_AT;
        let action = match hides.then(|| nearest_cover(pilot)).flatten() {
            Some(_) if !pilot.sees_enemy() => pilot.face_enemy(0.0),
            Some(cover) => pilot.travel_to(cover),
            None => self.hunter.chase(pilot, random),
        };
        pilot.shoot(action, SALLY_AT)
    }
}
