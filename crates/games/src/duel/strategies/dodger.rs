//! Darts to and fro across the enemy's aim, and turns only for the moment of its own shot.

use std::f64::consts::{FRAC_PI_2, PI};

use botfield_core::{Random, wrap_angle};

use super::hunter::Hunter;
use super::{Pilot, Tactic, UnitAction};

/// The charge at which it stops dodging and takes aim.
const TURN_AT: f64 = 0.6;

#[derive(Default)]
pub(super) struct Dodger {
    hunter: Hunter,
    is_reversing: bool,
    next_swerve: f64,
}

impl Dodger {
    fn dart(&mut self, pilot: &Pilot<'_>, random: &mut Random) -> UnitAction {
        let (now, body) = (pilot.view.time, &pilot.me.body);
        let ahead = body.pose.heading() * body.radius * if self.is_reversing { -1.0 } else { 1.0 };
        let is_cornered =
            !pilot.has_room_at(pilot.position + ahead) && pilot.has_room_at(pilot.position - ahead);
        if now >= self.next_swerve || is_cornered {
            self.is_reversing = !self.is_reversing;
            self.next_swerve = now + random.between(0.5, 1.4);
        }
        // Either side may face the enemy, so the turn is at most a quarter.
        let to_enemy = body.pose.turn_toward(pilot.enemy.body.position());
        let broadside = wrap_angle(2.0 * to_enemy + PI) / 2.0;
        let power =
            (1.0 - broadside.abs() / FRAC_PI_2) * if self.is_reversing { -1.0 } else { 1.0 };
        pilot.drive(power, pilot.turn_by(broadside))
    }
}

impl Tactic for Dodger {
    fn play(&mut self, pilot: &Pilot<'_>, random: &mut Random) -> UnitAction {
        let is_unready = pilot.charge_of(pilot.me) < TURN_AT;
        let dodges = is_unready && pilot.enemy.charge != 0 && pilot.sees_enemy();
        pilot.shoot(
            if dodges { self.dart(pilot, random) } else { self.hunter.chase(pilot, random) },
            0.82,
        )
    }
}
