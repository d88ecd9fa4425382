//! Things on the floor that a robot gets by driving over them.

use botfield_core::{Sensed, Vec2};

use super::{Duel, PickupKind};

const ATTEMPTS: usize = 30;
/// Radii of a robot that a new pickup keeps from every live one, so that none is a gift.
const FAIR_DISTANCE: f64 = 3.0;

#[derive(Debug, Clone, Copy)]
pub(super) struct Pickup {
    pub kind: PickupKind,
    pub place: Vec2,
    /// The tick in which it is gone.
    pub until: u32,
}

impl Duel {
    /// The most that can lie on the field at once.
    pub(super) fn most_pickups(&self) -> usize {
        let rules = self.settings.pickups;
        if rules.period == 0.0 { 0 } else { 2 * ((rules.lifetime / rules.period) as usize + 2) }
    }

    pub(super) fn tend_pickups(&mut self, sensed: &Sensed) {
        let period = self.settings.pickups.period;
        if period == 0.0 {
            return;
        }
        for index in (0..self.pickups.len()).rev() {
            let pickup = self.pickups[index];
            let taker = self.taker_of(pickup, sensed);
            taker.into_iter().for_each(|unit| self.give(unit, pickup.kind));
            if taker.is_some() || self.tick >= pickup.until {
                self.pickups.remove(index);
            }
        }
        if self.tick.is_multiple_of(self.settings.ticks(period)) {
            self.lay_a_pair(sensed);
        }
    }

    /// The nearest live unit that touches it. A dead heat leaves it lying.
    fn taker_of(&self, pickup: Pickup, sensed: &Sensed) -> Option<usize> {
        let distance = |unit: usize| sensed.bodies[unit].pose.position().distance(pickup.place);
        let reach = self.settings.robot.radius + self.settings.pickups.radius;
        let touching = || {
            (0..self.units.len())
                .filter(|unit| self.units[*unit].is_alive() && distance(*unit) < reach)
        };
        touching().find(|unit| {
            touching().all(|other| other == *unit || distance(other) > distance(*unit))
        })
    }

    fn give(&mut self, unit: usize, kind: PickupKind) {
        let (rules, unit) = (&self.settings, &mut self.units[unit]);
        let until = self.tick + rules.ticks(rules.pickups.effect);
        match kind {
            PickupKind::Health => {
                unit.health = (unit.health + rules.pickups.health).min(rules.robot.health)
            }
            PickupKind::Reload => unit.fast_reload_until = until,
            PickupKind::Shield if unit.shield_until > self.tick => unit.shield_until = until,
            PickupKind::Shield => (unit.shield_from, unit.shield_until) = (self.tick, until),
        }
        unit.pickups += 1;
    }

    /// Two of a kind, opposite each other through the field's centre, as the starts are.
    fn lay_a_pair(&mut self, sensed: &Sensed) {
        let (rules, robot) = (self.settings.pickups, self.settings.robot.radius);
        let extent = Vec2::new(self.setup.size.width, self.setup.size.height);
        let kind = PickupKind::ALL[self.random.bits() as usize % PickupKind::ALL.len()];
        for _ in 0..ATTEMPTS {
            let share = Vec2::new(self.random.between(0.0, 1.0), self.random.between(0.0, 1.0));
            let place = (extent - 3.0 * robot) * share + 1.5 * robot;
            let is_free = |place: Vec2| {
                let mut bodies = self.setup.bodies.iter().zip(&sensed.bodies).enumerate();
                bodies.all(|(index, (body, state))| {
                    let is_player = self.units.get(index).is_some_and(|unit| unit.is_alive());
                    let room = if is_player {
                        FAIR_DISTANCE * robot
                    } else {
                        body.shape.reach() + rules.radius
                    };
                    state.pose.position().distance(place) > room
                }) && self
                    .pickups
                    .iter()
                    .all(|other| other.place.distance(place) > 2.5 * rules.radius)
            };
            let pair = [place, extent - place];
            if pair.into_iter().all(is_free)
                && pair[0].distance(pair[1]) > 2.0 * (robot + rules.radius)
            {
                let until = self.tick + self.settings.ticks(rules.lifetime);
                return self.pickups.extend(pair.map(|place| Pickup { kind, place, until }));
            }
        }
    }
}
