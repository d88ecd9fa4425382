//! What `veteran` knows about guns: when they go off, and what a shot from or at a point would do.

use botfield_core::{Vec2, direction};

use crate::duel::UnitView;
use crate::duel::strategies::unit_controller::UnitController;

/// The lines of fire that are tried, as offsets from the target's centre in its radii, best first.
const AIM_OFFSETS: [f64; 11] = [0.0, 0.2, -0.2, 0.4, -0.4, 0.6, -0.6, 0.75, -0.75, 0.9, -0.9];
/// The gap that a planned shot keeps from cover, in the unit's radii.
const AIM_CLEARANCE: f64 = 0.05;
/// The seconds ahead for which the enemy's position is predicted, to choose a spot.
const ENEMY_LOOK_AHEAD: f64 = 0.2;
/// The fraction of its top rate of turn that the unit averages in a turn.
const TURN_EFFICIENCY: f64 = 0.85;
/// The seconds that the aim takes to settle after a turn.
const SETTLING_SECONDS: f64 = 0.25;
/// The unit fires before its gun is full if the shot would do this fraction of the most damage.
const GOOD_SHOT: f64 = 0.95;
/// The unit fires at an enemy that is about to vanish if the shot would do this fraction.
const PARTING_SHOT: f64 = 0.3;
/// The seconds ahead for which the unit looks whether the enemy vanishes.
const VANISH_SECONDS: f64 = 0.15;

/// A line of fire.
#[derive(Clone, Copy)]
pub(super) struct Line {
    /// The point to aim at.
    pub target: Vec2,
    /// The fraction of a square hit's damage that the line gives. It is 0 if none is free.
    pub hit: f64,
}

/// Returns the seconds until a unit's gun goes off by itself, if it charges whenever it can.
pub(super) fn seconds_to_full(controller: &UnitController<'_>, unit: &UnitView) -> f64 {
    controller.rules.gun.full_charge - f64::from(unit.charge) * controller.rules.tick
}

/// Returns the seconds that a turn between two unit vectors takes.
pub(super) fn seconds_to_turn(controller: &UnitController<'_>, from: Vec2, to: Vec2) -> f64 {
    // This is within 0.2 of the angle in radians, and needs no trigonometry.
    let cosine = from.dot(to);
    let chord = |cosine: f64| (2.0 - 2.0 * cosine).max(0.0).sqrt() * 1.11;
    let angle = if cosine >= 0.0 { chord(cosine) } else { std::f64::consts::PI - chord(-cosine) };
    angle / (controller.rules.top_spin() * TURN_EFFICIENCY)
}

/// Returns the seconds that the unit needs to aim, if it is at `position` and faces `heading`.
pub(super) fn seconds_to_aim(
    controller: &UnitController<'_>,
    position: Vec2,
    heading: Vec2,
) -> f64 {
    let to_enemy = (controller.enemy.body.position() - position).normalize_or(heading);
    seconds_to_turn(controller, heading, to_enemy) + SETTLING_SECONDS * controller.pace()
}

fn line_between(controller: &UnitController<'_>, from: Vec2, to: Vec2, clearance: f64) -> Line {
    let radius = controller.me.body.radius;
    let across = (to - from).normalize_or_zero().perp() * radius;
    let offset = AIM_OFFSETS
        .into_iter()
        .find(|offset| controller.has_free_line(from, to + across * *offset, clearance * radius));
    Line {
        target: to + across * offset.unwrap_or(0.0),
        hit: offset.map_or(0.0, |offset| controller.rules.gun.hit_fraction(offset)),
    }
}

fn enemy_ahead(controller: &UnitController<'_>, seconds: f64) -> Vec2 {
    let enemy = &controller.enemy.body;
    enemy.position() + enemy.velocity() * seconds * controller.pace()
}

/// Returns the best line of fire from `position` at the enemy, as it stands now.
pub(super) fn best_line(controller: &UnitController<'_>, position: Vec2) -> Line {
    line_between(controller, position, controller.enemy.body.position(), AIM_CLEARANCE)
}

/// Returns how squarely the unit could soon hit the enemy from `position`, from 0 to 1.
pub(super) fn opening(controller: &UnitController<'_>, position: Vec2) -> f64 {
    line_between(controller, position, enemy_ahead(controller, ENEMY_LOOK_AHEAD), AIM_CLEARANCE).hit
}

/// Returns how squarely the enemy could soon hit a unit at `position`, from 0 to 1.
pub(super) fn threat(controller: &UnitController<'_>, position: Vec2) -> f64 {
    line_between(controller, enemy_ahead(controller, ENEMY_LOOK_AHEAD), position, 0.0).hit
}

/// Returns whether a shot now is better than waiting for the gun to fill.
pub(super) fn wants_to_fire(controller: &UnitController<'_>) -> bool {
    if controller.me.charge <= 0 {
        return false;
    }
    let gun = &controller.rules.gun;
    let barrel = direction(controller.me.heading);
    let to_target = controller.to_enemy + controller.enemy_travel_during_shot();
    let range = barrel.dot(to_target);
    let offset = barrel.perp_dot(to_target) / controller.enemy.body.radius;
    let end = controller.position + barrel * range;
    if range <= 0.0
        || offset.abs() > 0.9
        || !controller.has_free_line(controller.position, end, 0.0)
    {
        return false;
    }
    let hit = gun.hit_fraction(offset);
    let worth = hit * controller.shot_strength();
    let is_vanishing = || {
        let soon = enemy_ahead(controller, VANISH_SECONDS);
        line_between(controller, controller.position, soon, 0.0).hit < worth
    };
    controller.can_kill(hit) || worth >= GOOD_SHOT || (worth >= PARTING_SHOT && is_vanishing())
}
