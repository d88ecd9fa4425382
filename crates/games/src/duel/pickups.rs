//! Spawns pickups (power-ups on the floor), and gives their effects to the units (robots) that
//! drive over them.

use botfield_core::{Sensed, Vec2};
use serde::Serialize;

use super::Duel;

/// How many random positions are tried for a pair of pickups before that pair is skipped.
const SPAWN_ATTEMPTS: usize = 30;
/// The distance, in robot radii, that a new pickup keeps from every live robot, so that none gets
/// it without driving.
const ROBOT_CLEARANCE: f64 = 3.0;
/// The distance, in robot radii, that a pickup keeps from the field's edges.
const EDGE_MARGIN: f64 = 1.5;
/// The distance, in pickup radii, that a new pickup keeps from older ones.
const PICKUP_SPACING: f64 = 2.5;

/// What a pickup gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PickupKind {
    /// Restores health, up to the full amount.
    Health = 1,
    /// Shortens the reload time for a while.
    Reload = 2,
    /// Stops one shot, if that comes before the shield expires.
    Shield = 3,
}

impl PickupKind {
    pub(super) const ALL: [Self; 3] = [Self::Health, Self::Reload, Self::Shield];
}

/// A pickup that lies on the field.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pickup {
    pub kind: PickupKind,
    pub position: Vec2,
    /// The tick in which the pickup disappears.
    pub expiry_tick: u32,
}

impl Duel {
    /// Returns an upper bound on the pickups that lie on the field at once.
    pub(super) fn max_pickups(&self) -> usize {
        let rules = self.settings.pickups;
        // A period of 0 turns pickups off. Otherwise a pair spawns each period, and two spare pairs
        // allow for rounding.
        if rules.period == 0.0 { 0 } else { 2 * ((rules.lifetime / rules.period) as usize + 2) }
    }

    /// Removes the pickups that are collected or have expired, and spawns a pair when one is due.
    pub(super) fn update_pickups(&mut self, sensed: &Sensed) {
        let period = self.settings.pickups.period;
        if period == 0.0 {
            return;
        }
        for index in (0..self.pickups.len()).rev() {
            let pickup = self.pickups[index];
            let collector = self.collector_of(pickup, sensed);
            collector.into_iter().for_each(|unit| self.apply_pickup(unit, pickup.kind));
            if collector.is_some() || self.tick >= pickup.expiry_tick {
                self.pickups.remove(index);
            }
        }
        if self.tick.is_multiple_of(self.settings.ticks(period)) {
            self.spawn_pair(sensed);
        }
    }

    /// Returns the nearest live unit that touches the pickup. In a tie, no unit gets it.
    fn collector_of(&self, pickup: Pickup, sensed: &Sensed) -> Option<usize> {
        let distance = |unit: usize| sensed.bodies[unit].pose.position().distance(pickup.position);
        let reach = self.settings.robot.radius + self.settings.pickups.radius;
        let touching = || {
            (0..self.units.len())
                .filter(|unit| self.units[*unit].is_alive() && distance(*unit) < reach)
        };
        touching().find(|unit| {
            touching().all(|other| other == *unit || distance(other) > distance(*unit))
        })
    }

    fn apply_pickup(&mut self, unit: usize, kind: PickupKind) {
        let rules = &self.settings;
        let unit = &mut self.units[unit];
        let expiry_tick = self.tick + rules.ticks(rules.pickups.effect);
        match kind {
            PickupKind::Health => {
                unit.health = (unit.health + rules.pickups.health).min(rules.robot.health)
            }
            PickupKind::Reload => unit.fast_reload_until = expiry_tick,
            // A shield that is still up is extended, and keeps its starting tick.
            PickupKind::Shield if unit.shield_until > self.tick => unit.shield_until = expiry_tick,
            PickupKind::Shield => {
                unit.shield_from = self.tick;
                unit.shield_until = expiry_tick;
            }
        }
        unit.pickups_taken += 1;
    }

    /// Spawns two pickups of one kind, opposite each other through the field's centre, so that no
    /// team is favoured.
    fn spawn_pair(&mut self, sensed: &Sensed) {
        let rules = self.settings.pickups;
        let robot_radius = self.settings.robot.radius;
        let extent = self.settings.extent();
        let kind = PickupKind::ALL[self.pickup_random.bits() as usize % PickupKind::ALL.len()];
        for _ in 0..SPAWN_ATTEMPTS {
            let fractions = Vec2::new(
                self.pickup_random.between(0.0, 1.0),
                self.pickup_random.between(0.0, 1.0),
            );
            let position = (extent - 2.0 * EDGE_MARGIN * robot_radius) * fractions
                + EDGE_MARGIN * robot_radius;
            let is_free = |position: Vec2| {
                let mut bodies = self.setup.bodies.iter().zip(&sensed.bodies).enumerate();
                bodies.all(|(index, (body, state))| {
                    let is_live_robot = self.units.get(index).is_some_and(|unit| unit.is_alive());
                    let clearance = if is_live_robot {
                        ROBOT_CLEARANCE * robot_radius
                    } else {
                        body.shape.bounding_radius() + rules.radius
                    };
                    state.pose.position().distance(position) > clearance
                }) && self
                    .pickups
                    .iter()
                    .all(|other| other.position.distance(position) > PICKUP_SPACING * rules.radius)
            };
            let pair = [position, extent - position];
            // The two must be so far apart that no robot can touch both at once.
            if pair.into_iter().all(is_free)
                && pair.iter().all(|place| self.settings.is_clear_of_walls(*place, robot_radius))
                && pair[0].distance(pair[1]) > 2.0 * (robot_radius + rules.radius)
            {
                let expiry_tick = self.tick + self.settings.ticks(rules.lifetime);
                return self.pickups.extend(pair.map(|position| Pickup {
                    kind,
                    position,
                    expiry_tick,
                }));
            }
        }
    }
}
