//! Attacks, deaths and rebirths.

use botfield_core::{Orders, Placement, Pose, Sensed, quick_direction};
use botfield_sim::physics::overlap;

use super::unit::{Life, Shot, Unit};
use super::{RoboMaster, UNITS, team_of};

/// A robot with wheels is home within this share of its radius from its spawn.
const HOME: f64 = 0.6;

impl RoboMaster {
    /// Among the enemies in the clear, the one most nearly ahead.
    fn target_of(&mut self, attacker: usize, sensed: &Sensed) -> Option<usize> {
        let (pose, field, first) =
            (sensed.bodies[attacker].actual_pose(), &*self.field, 3 - 3 * team_of(attacker));
        let (pixel, mut best) = (field.plan.pixel(pose.position()), None);
        for enemy in (first..first + 3).filter(|enemy| self.units[*enemy].is_alive()) {
            let there = sensed.bodies[enemy].pose.position();
            let hunch = &mut self.hunches[attacker.min(enemy)][attacker.max(enemy) - 3];
            if field.sight.is_clear(pixel, field.plan.pixel(there), hunch) {
                let aim =
                    quick_direction(pose.angle).dot((there - pose.position()).normalize_or_zero());
                best = best.filter(|(_, other)| *other >= aim).or(Some((enemy, aim)));
            }
        }
        best.map(|(enemy, _)| enemy)
    }

    /// A robot that this kills is alive until [`Self::tend_the_dead`], so it still fires in this tick.
    pub(super) fn attack(&mut self, attacker: usize, sensed: &Sensed) {
        let Unit { bullets, ready_at, class, .. } = self.units[attacker];
        let is_ready = bullets > 0 && ready_at <= self.tick;
        let Some(target) = is_ready.then(|| self.target_of(attacker, sensed)).flatten() else {
            return;
        };
        let [from, at] = [attacker, target].map(|id| sensed.bodies[id].pose.position());
        let is_hit = self.random.chance(self.settings.accuracy(from.distance(at)));
        let damage = if is_hit { class.damage.min(self.units[target].health) } else { 0 };
        self.units[target].health -= damage;
        let unit = &mut self.units[attacker];
        unit.fire(self.tick);
        unit.last_shot = Some(Shot { tick: self.tick, at, is_hit });
        unit.shooting.shots += 1;
        unit.shooting.hits += u64::from(is_hit);
        unit.shooting.damage += damage as u64;
    }

    /// The dead leave the field, or drive home if they have wheels, and come back when it is time.
    pub(super) fn tend_the_dead(&mut self, sensed: &Sensed, orders: &mut Orders) {
        for id in 0..UNITS {
            let unit = &mut self.units[id];
            if unit.is_alive() && unit.health == 0 {
                unit.life = Life::Dead { until: self.tick + 1 + unit.class.rebirth };
                self.kills[1 - team_of(id)] += 1;
            }
            let is_due = match unit.life {
                Life::Alive | Life::Returning => continue,
                Life::Dead { until } => until <= self.tick + 1,
                Life::Forfeited => false,
            };
            orders.commands[id].controls = [0.0; 2];
            let can_return = match self.settings.wheels {
                Some(_) => self.drive_home(id, sensed, orders),
                None => self.bench(id, is_due, sensed, orders),
            };
            if is_due && can_return {
                self.units[id].life = Life::Returning;
            }
        }
    }

    /// Returns whether it is there.
    fn drive_home(&mut self, id: usize, sensed: &Sensed, orders: &mut Orders) -> bool {
        let (pose, field) = (sensed.bodies[id].pose, &*self.field);
        if pose.position().distance(field.spawns[id].position()) < HOME * field.ways.reach {
            return true;
        }
        let others = (0..UNITS)
            .filter(|other| *other != id)
            .map(|other| sensed.bodies[other].pose.position());
        let motion = self.homing[id].steer(
            (&self.settings, field),
            pose,
            &field.to_spawns[id],
            others,
            &mut self.random,
        );
        orders.commands[id].controls = self.controls(motion);
        false
    }

    /// Keeps it far outside the field until it is due and its spawn is free. Returns whether it was put there.
    fn bench(&mut self, id: usize, is_due: bool, sensed: &Sensed, orders: &mut Orders) -> bool {
        let (shape, spawn) = (self.field.shape, self.field.spawns[id]);
        let is_taken = || {
            (0..UNITS).any(|other| {
                self.units[other].is_alive()
                    && overlap((shape, spawn), (shape, sensed.bodies[other].pose))
            })
        };
        let returns = is_due && !is_taken();
        if returns || !self.units[id].is_benched {
            let pose = if returns { spawn } else { Pose::new(-10.0 * (id + 1) as f64, -10.0, 0.0) };
            orders.placements.push(Placement { body: id, pose });
        }
        self.units[id].is_benched = !returns;
        returns
    }
}
