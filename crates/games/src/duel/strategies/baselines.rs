//! The baseline strategies `idle`, `random` and `naive`, which others are measured against.
//!
//! Each is a tactic: the behaviour of one unit (robot) in the duel.

use botfield_core::Random;

use super::tactic::Tactic;
use super::unit_controller::UnitController;
use crate::duel::UnitAction;

/// Does nothing.
#[derive(Default)]
pub(super) struct Idle;

impl Tactic for Idle {
    fn play(&mut self, controller: &UnitController<'_>, _: &mut Random) -> UnitAction {
        controller.drive(0.0, 0.0)
    }
}

/// Changes its motors and its trigger at random, about twice a second.
#[derive(Default)]
pub(super) struct RandomMoves {
    action: UnitAction,
    next_change_time: f64,
}

impl Tactic for RandomMoves {
    fn play(&mut self, controller: &UnitController<'_>, random: &mut Random) -> UnitAction {
        if controller.view.time >= self.next_change_time {
            let hold_seconds = random.between(0.2, 0.8);
            self.next_change_time = controller.view.time + hold_seconds;
            let motors = [random.between(-1.0, 1.0), random.between(-1.0, 1.0)];
            self.action = UnitAction {
                start_charging: random.chance(0.5),
                fire: random.chance(0.3),
                ..UnitAction::drive(controller.me.body.id, motors)
            };
        }
        self.action
    }
}

/// Turns toward the enemy with a high gain, as beginners do. It uses the raw poses, which are the
/// camera's last measurements with no prediction. That works in a perfect world, and swings from
/// side to side as soon as poses come late.
#[derive(Default)]
pub(super) struct Naive;

impl Tactic for Naive {
    /// Other tactics spare their gearboxes by limiting how often a motor reverses. A beginner's
    /// doesn't.
    const LIMITS_REVERSALS: bool = false;

    fn play(&mut self, controller: &UnitController<'_>, _: &mut Random) -> UnitAction {
        /// The turning power for each radian of heading error.
        const GAIN: f64 = 2.0;
        /// The heading error, in radians, below which the unit fires.
        const AIM_TOLERANCE: f64 = 0.05;
        /// The charge, from 0 to 1, above which the unit fires.
        const FIRE_CHARGE: f64 = 0.5;

        let error = controller.me.body.raw.turn_toward(controller.enemy.body.raw.position());
        let fire =
            error.abs() < AIM_TOLERANCE && controller.charge_fraction(controller.me) > FIRE_CHARGE;
        let turn = (GAIN * error).clamp(-1.0, 1.0);
        UnitAction {
            start_charging: true,
            fire,
            ..UnitAction::drive(controller.me.body.id, [-turn, turn])
        }
    }
}
