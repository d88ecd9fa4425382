//! The `dodger` strategy drives back and forth across the enemy's line of fire, and turns to the
//! enemy only for its own shot. If the rules have a zone, it drives there instead, but never looks
//! where the zone goes next.
//!
//! It is a tactic: the behaviour of one unit (robot) in the duel.

use std::f64::consts::{FRAC_PI_2, PI};

use botfield_core::{Random, wrap_angle};

use super::hunter::Hunter;
use super::tactic::Tactic;
use super::unit_controller::UnitController;
use crate::duel::UnitAction;

/// The charge, from 0 to 1, at which the unit stops dodging and takes aim.
const AIM_CHARGE: f64 = 0.6;
/// The fraction of the full damage from which the unit fires.
const FIRE_STRENGTH: f64 = 0.82;
/// The charge, from 0 to 1, at which a unit on its way to the zone stops to aim.
const ZONE_AIM_CHARGE: f64 = 0.6;
/// The fraction of the full damage from which the unit fires while it plays for the zone.
const ZONE_FIRE_STRENGTH: f64 = 0.68;

#[derive(Default)]
pub(super) struct Dodger {
    /// The `hunter` strategy, which drives the unit while it is not dodging.
    hunter: Hunter,
    is_reversing: bool,
    next_reversal_time: f64,
}

impl Dodger {
    /// Takes the zone if it is free, and otherwise dodges between its shots.
    fn play_for_zone(
        &mut self,
        controller: &UnitController<'_>,
        random: &mut Random,
    ) -> UnitAction {
        let zone = controller.view.zone;
        let needs_charge = controller.charge_fraction(controller.me) < ZONE_AIM_CHARGE;
        let is_open = zone.holder.is_none_or(|team| team == controller.me.team);
        if is_open && controller.is_in_zone_at(zone.position()) {
            controller.face_enemy(0.0)
        } else if is_open && needs_charge {
            controller.move_to(zone.position())
        } else if controller.me.charge < 0 && controller.sees_enemy() {
            self.dodge(controller, random)
        } else {
            self.hunter.chase(controller, random)
        }
    }

    /// Keeps the unit side-on to the enemy, and reverses at random times or at the field's edge.
    fn dodge(&mut self, controller: &UnitController<'_>, random: &mut Random) -> UnitAction {
        let now = controller.view.time;
        let body = &controller.me.body;
        let travel_step =
            body.pose.heading() * body.radius * if self.is_reversing { -1.0 } else { 1.0 };
        let is_cornered = !controller.fits_on_field_at(controller.position + travel_step)
            && controller.fits_on_field_at(controller.position - travel_step);
        if now >= self.next_reversal_time || is_cornered {
            self.is_reversing = !self.is_reversing;
            let seconds_to_reversal = random.between(0.5, 1.4);
            self.next_reversal_time = now + seconds_to_reversal;
        }
        // Either side may face the enemy, so the turn is wrapped to at most a quarter of a turn.
        // Doubling the angle before wrapping, and halving it after, does that.
        let to_enemy = body.pose.turn_toward(controller.enemy.body.position());
        let turn_to_side_on = wrap_angle(2.0 * to_enemy + PI) / 2.0;
        let power =
            (1.0 - turn_to_side_on.abs() / FRAC_PI_2) * if self.is_reversing { -1.0 } else { 1.0 };
        controller.drive(power, controller.turn_power_for(turn_to_side_on))
    }
}

impl Tactic for Dodger {
    fn play(&mut self, controller: &UnitController<'_>, random: &mut Random) -> UnitAction {
        if controller.rules.has_zone() {
            let action = self.play_for_zone(controller, random);
            return controller.add_gun_commands(action, ZONE_FIRE_STRENGTH);
        }
        let needs_charge = controller.charge_fraction(controller.me) < AIM_CHARGE;
        // The enemy's charge is 0 only while its gun is idle, and then there is nothing to dodge.
        let should_dodge = needs_charge && controller.enemy.charge != 0 && controller.sees_enemy();
        controller.add_gun_commands(
            if should_dodge {
                self.dodge(controller, random)
            } else {
                self.hunter.chase(controller, random)
            },
            FIRE_STRENGTH,
        )
    }
}
