//! Strategies to measure others against.

use botfield_core::Random;

use super::{Pilot, Tactic, UnitAction};

/// Does nothing.
#[derive(Default)]
pub(super) struct Idle;

impl Tactic for Idle {
    fn play(&mut self, pilot: &Pilot<'_>, _: &mut Random) -> UnitAction {
        pilot.drive(0.0, 0.0)
    }
}

/// Changes its motors and its trigger at random, about twice a second.
#[derive(Default)]
pub(super) struct Wanderer {
    action: UnitAction,
    until: f64,
}

impl Tactic for Wanderer {
    fn play(&mut self, pilot: &Pilot<'_>, random: &mut Random) -> UnitAction {
        if pilot.view.time >= self.until {
            self.until = pilot.view.time + random.between(0.2, 0.8);
            let motors = [random.between(-1.0, 1.0), random.between(-1.0, 1.0)];
            self.action = UnitAction {
                start_charging: random.chance(0.5),
                fire: random.chance(0.3),
                ..UnitAction::drive(pilot.me.body.id, motors)
            };
        }
        self.action
    }
}

/// Turns toward the newest raw pose with a high gain, as beginners do. That works in a perfect
/// world, and swings from side to side as soon as poses come late.
#[derive(Default)]
pub(super) struct Naive;

impl Tactic for Naive {
    const SPARES_GEARS: bool = false;

    fn play(&mut self, pilot: &Pilot<'_>, _: &mut Random) -> UnitAction {
        const GAIN: f64 = 2.0;
        let error = pilot.me.body.raw.turn_toward(pilot.enemy.body.raw.position());
        let fire = error.abs() < 0.05 && pilot.charge_of(pilot.me) > 0.5;
        let turn = (GAIN * error).clamp(-1.0, 1.0);
        UnitAction {
            start_charging: true,
            fire,
            ..UnitAction::drive(pilot.me.body.id, [-turn, turn])
        }
    }
}
