//! The `dodger` strategy drives back and forth across the enemy's line of fire, and turns to the
//! enemy only for its own shot.

use std::f64::consts::{FRAC_PI_2, PI};

use botfield_core::{Random, wrap_angle};

use super::hunter::Hunter;
use super::tactic::Tactic;
use super::unit_controller::UnitController;
use crate::duel::UnitAction;

/// The charge, from 0 to 1, at which the unit stops dodging and takes aim.
const AIM_CHARGE: f64 = 0.6;
/// The charge, from 0 to 1, from which the unit fires.
const FIRE_CHARGE: f64 = 0.82;

#[derive(Default)]
pub(super) struct Dodger {
    hunter: Hunter,
    is_reversing: bool,
    next_reversal_time: f64,
}

impl Dodger {
    /// Keeps the unit side-on to the enemy, and reverses at random times or at the field's edge.
    fn dodge(&mut self, controller: &UnitController<'_>, random: &mut Random) -> UnitAction {
        let now = controller.view.time;
        let body = &controller.me.body;
        let ahead = body.pose.heading() * body.radius * if self.is_reversing { -1.0 } else { 1.0 };
        let is_cornered = !controller.has_room_at(controller.position + ahead)
            && controller.has_room_at(controller.position - ahead);
        if now >= self.next_reversal_time || is_cornered {
            self.is_reversing = !self.is_reversing;
            self.next_reversal_time = now + random.between(0.5, 1.4);
        }
        // Either side may face the enemy, so this is at most a quarter of a turn.
        let to_enemy = body.pose.turn_toward(controller.enemy.body.position());
        let turn_to_side_on = wrap_angle(2.0 * to_enemy + PI) / 2.0;
        let power =
            (1.0 - turn_to_side_on.abs() / FRAC_PI_2) * if self.is_reversing { -1.0 } else { 1.0 };
        controller.drive(power, controller.turn_by(turn_to_side_on))
    }
}

impl Tactic for Dodger {
    fn play(&mut self, controller: &UnitController<'_>, random: &mut Random) -> UnitAction {
        let needs_charge = controller.charge_of(controller.me) < AIM_CHARGE;
        let dodges = needs_charge && controller.enemy.charge != 0 && controller.sees_enemy();
        controller.shoot(
            if dodges {
                self.dodge(controller, random)
            } else {
                self.hunter.chase(controller, random)
            },
            FIRE_CHARGE,
        )
    }
}
