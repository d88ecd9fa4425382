//! Goes round whatever hides the enemy, closes in, and fires.

use botfield_core::Random;

use super::{Pilot, Tactic, UnitAction};

/// How near it goes, between centres, in its own radii.
const RANGE: f64 = 5.0;
/// Seconds of getting nowhere after which it backs off.
const STALL: f64 = 1.0;
/// Seconds spent on another tactic, after which a stall is counted afresh.
const BREAK: f64 = 0.2;

#[derive(Default)]
pub(super) struct Hunter {
    wanted_charge: f64,
    last_chased: f64,
    last_progress: f64,
    /// When backing off ends, and the turning power meanwhile.
    retreat: (f64, f64),
}

impl Hunter {
    /// The hunter's driving, without its gun.
    pub fn chase(&mut self, pilot: &Pilot<'_>, random: &mut Random) -> UnitAction {
        let now = pilot.view.time;
        if now > std::mem::replace(&mut self.last_chased, now) + BREAK {
            self.last_progress = now;
        }
        if pilot.sees_enemy() {
            self.last_progress = now;
            return pilot
                .face_enemy((pilot.to_enemy.length() / pilot.me.body.radius - RANGE) * 0.4);
        }
        if pilot.pace() > 0.15 {
            self.last_progress = now;
        } else if now > self.last_progress + STALL {
            self.last_progress = now;
            self.retreat = (now + random.between(0.3, 0.9), random.between(-0.3, 0.3));
        }
        match self.retreat {
            (until, turn) if now < until => pilot.drive(-1.0, turn),
            _ => pilot.travel_to(pilot.enemy.body.position()),
        }
    }
}

impl Tactic for Hunter {
    fn play(&mut self, pilot: &Pilot<'_>, random: &mut Random) -> UnitAction {
        if pilot.me.charge == 0 {
            // An uneven rhythm is harder to dodge.
            self.wanted_charge = random.between(0.65, 1.0);
        }
        pilot.shoot(self.chase(pilot, random), self.wanted_charge)
    }
}
