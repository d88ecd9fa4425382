//! Decides when `veteran` starts to charge, and so when its gun is full beside the enemy's.
//!
//! Against an enemy that stands in the open, the best moment is halfway between that enemy's shots:
//! the unit can then hide or turn away from each, and still come out in time. An enemy that hides could do the
//! same in return, so against that one the unit keeps both guns in step.

use botfield_core::Random;

use super::gunnery::{best_line, seconds_to_full};
use crate::duel::strategies::unit_controller::UnitController;

/// The seconds that the unit wants between the enemy's shot and its own, to leave cover and aim.
const PEEK_SECONDS: f64 = 1.4;
/// The most seconds for which the unit leaves its gun idle, to get its rhythm.
const MAX_GUN_WAIT: f64 = 2.5;
/// The weight of the latest shot in the running share of shots that the enemy hid from.
const LEARNING_RATE: f64 = 0.35;
/// The enemy counts as hiding if that share is over this.
const HIDING_SHARE: f64 = 0.5;
/// Guns that are full within this many seconds of each other are in step.
const STEP_TOLERANCE: f64 = 0.3;
/// The enemy has a habit of firing early if it does so by this many seconds on average.
const EARLY_HABIT: f64 = 0.25;

#[derive(Default)]
pub(super) struct Rhythm {
    /// The enemy's charge in the last tick.
    enemy_charge: i32,
    /// The running mean of the seconds by which the enemy fired before its gun was full.
    enemy_earliness: f64,
    /// The match time until which the gun may stay idle.
    wait_until: f64,
    /// The match time at which the enemy's gun was last in use.
    enemy_armed_time: f64,
    /// The running share of the unit's shots for which the enemy was in cover.
    hidden_share: f64,
    was_charging: bool,
}

impl Rhythm {
    /// Returns the seconds until the enemy is expected to fire.
    pub fn seconds_to_their_shot(&self, controller: &UnitController<'_>) -> f64 {
        let has_habit = self.enemy_earliness > EARLY_HABIT * controller.pace();
        let early = if has_habit { self.enemy_earliness } else { 0.0 };
        (seconds_to_full(controller, controller.enemy) - early).max(0.0)
    }

    /// Returns whether to start charging. Call it in every tick.
    pub fn wants_to_charge(
        &mut self,
        controller: &UnitController<'_>,
        random: &mut Random,
    ) -> bool {
        self.observe(controller, random);
        let UnitController { me, enemy, rules, .. } = *controller;
        let now = controller.view.time;
        let is_enemy_armed = now <= self.enemy_armed_time + rules.gun.reload;
        let is_near_the_end = f64::from(me.health.min(enemy.health)) <= rules.gun.damage;
        if !is_enemy_armed || is_near_the_end {
            return true;
        }
        // If the unit began now, its gun would be full this many seconds before the enemy's.
        let lead = self.seconds_to_their_shot(controller) - rules.gun.full_charge;
        if self.hidden_share > HIDING_SHARE {
            return lead.abs() < STEP_TOLERANCE * controller.pace() || now >= self.wait_until;
        }
        let wait = lead + PEEK_SECONDS * controller.pace();
        wait <= 0.0 || now + wait > self.wait_until
    }

    fn observe(&mut self, controller: &UnitController<'_>, random: &mut Random) {
        let now = controller.view.time;
        let charge = controller.me.charge;
        if controller.enemy.charge != 0 {
            self.enemy_armed_time = now;
        }
        let last_charge = std::mem::replace(&mut self.enemy_charge, controller.enemy.charge);
        if last_charge > 0 && controller.enemy.charge < 0 {
            let early =
                controller.rules.gun.full_charge - f64::from(last_charge) * controller.rules.tick;
            self.enemy_earliness += LEARNING_RATE * (early - self.enemy_earliness);
        }
        if std::mem::replace(&mut self.was_charging, charge > 0) && charge < 0 {
            let was_hidden = best_line(controller, controller.position).hit == 0.0;
            self.hidden_share += LEARNING_RATE * (f64::from(was_hidden) - self.hidden_share);
        }
        if charge < 0 {
            // The wait varies, or two such units would wait for each other in step.
            self.wait_until = now + random.between(0.8, 1.0) * MAX_GUN_WAIT * controller.pace();
        }
    }
}
