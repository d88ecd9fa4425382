//! The `ambusher` strategy reloads and charges behind an obstacle, and comes out to fire. If the
//! rules have a zone, it lies in wait where the zone will be, unless it holds it already.
//!
//! It is a tactic: the behaviour of one unit (robot) in the duel.

use botfield_core::{Random, Vec2};

use super::hunter::Hunter;
use super::tactic::Tactic;
use super::unit_controller::UnitController;
use crate::duel::UnitAction;

/// The charge, from 0 to 1, at which the unit leaves its cover and may fire.
const ATTACK_CHARGE: f64 = 0.55;
/// The fraction of the full damage at which a unit on its way to the zone stops to aim.
const AIM_STRENGTH: f64 = 0.5;
/// The fraction of the full damage from which a unit that lies in wait fires.
const AMBUSH_STRENGTH: f64 = 0.85;
/// Cover that is farther away than this many of the unit's radii isn't worth the drive.
const MAX_COVER_DISTANCE: f64 = 6.0;
/// How far behind an obstacle's rim the unit puts its centre, in its own radii.
const COVER_GAP: f64 = 1.8;

#[derive(Default)]
pub(super) struct Ambusher {
    /// The `hunter` strategy, which drives the unit while it is not hiding.
    hunter: Hunter,
}

/// Returns the nearest position that has an obstacle between it and the enemy.
fn nearest_cover(controller: &UnitController<'_>) -> Option<Vec2> {
    let radius = controller.me.body.radius;
    let hiding_spots = controller.view.obstacles.iter().map(|obstacle| {
        let away = (obstacle.position() - controller.enemy.body.position()).normalize_or(Vec2::X);
        obstacle.position() + away * (obstacle.radius + radius * COVER_GAP)
    });
    let distance = |spot: &Vec2| spot.distance(controller.position);
    let usable = hiding_spots.filter(|spot| {
        controller.fits_on_field_at(*spot) && distance(spot) < MAX_COVER_DISTANCE * radius
    });
    usable.min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

/// Stays in the zone while the team has it, and otherwise waits at its next place.
fn lie_in_wait(controller: &UnitController<'_>) -> UnitAction {
    let zone = controller.view.zone;
    let is_ours = zone
        .holder
        .map_or(controller.is_in_zone_at(zone.position()), |holder| holder == controller.me.team);
    let goal = if is_ours { zone.position() } else { zone.next.position() };
    let can_shoot = controller.shot_strength() >= AIM_STRENGTH && controller.sees_enemy();
    let action = if can_shoot || controller.is_in_zone_at(goal) {
        controller.face_enemy(0.0)
    } else {
        controller.travel_to(goal)
    };
    controller.add_gun_commands(action, AMBUSH_STRENGTH)
}

impl Tactic for Ambusher {
    fn play(&mut self, controller: &UnitController<'_>, random: &mut Random) -> UnitAction {
        if controller.rules.has_zone() {
            return lie_in_wait(controller);
        }
        // The enemy's charge is 0 only while its gun is idle, and then there is no need to hide.
        let should_hide = controller.enemy.charge != 0
            && controller.charge_fraction(controller.me) < ATTACK_CHARGE;
        let action = match should_hide.then(|| nearest_cover(controller)).flatten() {
            // The unit is hidden already, so it turns on the spot.
            Some(_) if !controller.sees_enemy() => controller.face_enemy(0.0),
            Some(cover) => controller.travel_to(cover),
            None => self.hunter.chase(controller, random),
        };
        controller.add_gun_commands(action, ATTACK_CHARGE)
    }
}
