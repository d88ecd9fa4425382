//! The `hunter` strategy drives around whatever hides the enemy, closes in, and fires. It
//! ignores the zone.
//!
//! It is a tactic: the behaviour of one unit (robot) in the duel.

use botfield_core::Random;

use super::tactic::Tactic;
use super::unit_controller::UnitController;
use crate::duel::UnitAction;

/// The forward power while backing off.
const FULL_REVERSE: f64 = -1.0;
/// The distance that the unit keeps from the enemy, between centres, in its own radii.
const ATTACK_RANGE: f64 = 5.0;
/// The forward power for each radius by which the enemy is beyond [`ATTACK_RANGE`].
const APPROACH_GAIN: f64 = 0.4;
/// The unit counts as stalled up to this fraction of its top speed.
const STALL_SPEED: f64 = 0.15;
/// The seconds for which the unit may be stalled before it backs off.
const STALL_SECONDS: f64 = 1.0;
/// Other tactics chase only now and then. A pause of more than this many seconds restarts the stall
/// timer.
const PAUSE_SECONDS: f64 = 0.2;

#[derive(Default)]
pub(super) struct Hunter {
    /// The fraction of the full damage from which the next shot is fired.
    wanted_strength: f64,
    last_chase_time: f64,
    last_progress_time: f64,
    /// The match time at which backing off ends.
    back_off_until: f64,
    /// The turning power while backing off.
    back_off_turn: f64,
}

impl Hunter {
    /// Drives toward the enemy, and backs off when stuck. It leaves the gun alone, so that other
    /// tactics can use it.
    pub fn chase(&mut self, controller: &UnitController<'_>, random: &mut Random) -> UnitAction {
        let now = controller.view.time;
        if now > std::mem::replace(&mut self.last_chase_time, now) + PAUSE_SECONDS {
            self.last_progress_time = now;
        }
        if controller.sees_enemy() {
            self.last_progress_time = now;
            return controller.face_enemy(
                (controller.to_enemy.length() / controller.me.body.radius - ATTACK_RANGE)
                    * APPROACH_GAIN,
            );
        }
        if controller.speed_fraction() > STALL_SPEED {
            self.last_progress_time = now;
        } else if now > self.last_progress_time + STALL_SECONDS {
            self.last_progress_time = now;
            let back_off_seconds = random.between(0.3, 0.9);
            self.back_off_until = now + back_off_seconds;
            self.back_off_turn = random.between(-0.3, 0.3);
        }
        if now < self.back_off_until {
            controller.drive(FULL_REVERSE, self.back_off_turn)
        } else {
            controller.travel_to(controller.enemy.body.position())
        }
    }
}

impl Tactic for Hunter {
    fn play(&mut self, controller: &UnitController<'_>, random: &mut Random) -> UnitAction {
        if controller.me.charge == 0 {
            // The gun is idle, so choose the next shot's charge. An uneven rhythm is harder to
            // dodge.
            self.wanted_strength = random.between(0.65, 1.0);
        }
        controller.add_gun_commands(self.chase(controller, random), self.wanted_strength)
    }
}
