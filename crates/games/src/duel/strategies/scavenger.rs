//! The `scavenger` strategy steps out of the way of flying shots, and collects pickups while its
//! gun charges. Otherwise it takes every zone that it can reach first, or with no zone plays like
//! `dodger`.
//!
//! It is a tactic: the behaviour of one unit (robot) in the duel. A pickup is a power-up on the
//! floor.

use botfield_core::{Random, Vec2};

use super::dodger::Dodger;
use super::tactic::Tactic;
use super::unit_controller::UnitController;
use super::zone_plan::ZonePlan;
use crate::duel::UnitAction;

/// The most turning power during a sidestep, which leaves some power for driving.
const SIDESTEP_TURN_POWER: f64 = 0.6;
/// The charge, from 0 to 1, at which the unit leaves distant pickups alone and fights.
const FIGHT_CHARGE: f64 = 0.7;
/// The fraction of the full damage from which the unit fires while it sidesteps or collects.
const FIRE_STRENGTH: f64 = 0.5;
/// The fraction of the full damage at which a unit on its way to the zone stops to aim.
const AIM_STRENGTH: f64 = 0.45;
/// The fraction of the full damage from which the unit fires while it plays for the zone.
const ZONE_FIRE_STRENGTH: f64 = 0.95;
/// The unit sidesteps a shot that would pass within this many of its radii from its centre.
const SHOT_CLEARANCE: f64 = 1.35;
/// A pickup within this many of the unit's radii is collected at any charge.
const CLOSE_PICKUP_DISTANCE: f64 = 3.0;
/// The unit goes for a pickup only if it is less than this many times as far from it as the enemy.
const MAX_DISTANCE_RATIO: f64 = 1.2;
/// The seconds for which the unit is assumed to keep its velocity before a sidestep takes effect.
const COAST_SECONDS: f64 = 0.1;

#[derive(Default)]
pub(super) struct Scavenger {
    dodger: Dodger,
}

/// Returns the action that takes the unit out of the line of the first shot that would hit it.
pub(super) fn sidestep(controller: &UnitController<'_>) -> Option<UnitAction> {
    let body = &controller.me.body;
    let enemy_shots = controller.view.shots.iter().filter(|shot| shot.team != controller.me.team);
    let threats = enemy_shots.filter_map(|shot| {
        let velocity = Vec2::new(shot.vx, shot.vy);
        let offset = controller.position - Vec2::new(shot.x, shot.y);
        let seconds_to_pass = offset.dot(velocity) / velocity.length_squared();
        let across = velocity.normalize().perp();
        let miss_distance = across.dot(offset + body.velocity() * COAST_SECONDS);
        (seconds_to_pass > 0.0 && miss_distance.abs() < SHOT_CLEARANCE * body.radius)
            .then(|| (seconds_to_pass, across * miss_distance.signum()))
    });
    let (_, nearer_side) = threats.min_by(|(a, _), (b, _)| a.total_cmp(b))?;
    let stays_on_field =
        controller.fits_on_field_at(controller.position + nearer_side * body.radius);
    let escape_direction = if stays_on_field { nearer_side } else { -nearer_side };
    // The unit drives forward or backward, whichever needs the smaller turn.
    let forward_power = body.pose.heading().dot(escape_direction).signum();
    let turn = body.pose.turn_toward(controller.position + escape_direction * forward_power);
    Some(controller.drive(
        forward_power,
        SIDESTEP_TURN_POWER * controller.turn_power_for(turn).clamp(-1.0, 1.0),
    ))
}

/// Returns the position of the nearest pickup that the enemy isn't much nearer to.
fn target_pickup(controller: &UnitController<'_>) -> Option<Vec2> {
    let distance = |pickup: &Vec2| pickup.distance(controller.position);
    let pickups = controller.view.pickups.iter().map(|pickup| Vec2::new(pickup.x, pickup.y));
    let winnable = pickups.filter(|pickup| {
        distance(pickup) < MAX_DISTANCE_RATIO * pickup.distance(controller.enemy.body.position())
    });
    winnable.min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

/// Drives to the zone or to its next place, and stops for each shot.
fn play_for_zone(controller: &UnitController<'_>) -> UnitAction {
    let plan = ZonePlan::new(controller);
    let can_shoot = controller.shot_strength() >= AIM_STRENGTH && controller.sees_enemy();
    let action = if can_shoot || controller.position.distance(plan.centre) < plan.radius {
        controller.aim_at(controller.enemy.body.position(), 0.0)
    } else {
        controller.move_to(plan.centre)
    };
    controller.add_gun_commands(action, ZONE_FIRE_STRENGTH)
}

impl Tactic for Scavenger {
    fn play(&mut self, controller: &UnitController<'_>, random: &mut Random) -> UnitAction {
        let is_worth_it = |pickup: &Vec2| {
            controller.charge_fraction(controller.me) < FIGHT_CHARGE
                || pickup.distance(controller.position)
                    < CLOSE_PICKUP_DISTANCE * controller.me.body.radius
        };
        match sidestep(controller).or_else(|| {
            target_pickup(controller).filter(is_worth_it).map(|pickup| controller.travel_to(pickup))
        }) {
            Some(action) => controller.add_gun_commands(action, FIRE_STRENGTH),
            None if controller.rules.has_zone() => play_for_zone(controller),
            None => self.dodger.play(controller, random),
        }
    }
}
