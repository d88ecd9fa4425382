//! RoboMaster's rules of combat: choosing a target, dealing damage, and removing and respawning the
//! dead.
//!
//! A unit is one robot, and its spawn is where it starts. A dead robot without wheels is parked,
//! which means that its body is moved far off the map.

use botfield_core::{Orders, Placement, Pose, Sensed, fast_direction};
use botfield_sim::physics::shapes_overlap;

use super::RoboMaster;
use super::roster::{TEAM_SIZE, UNITS, team_of};
use super::unit::{LastShot, LifeState, UnitState};

/// A wheeled robot has reached its spawn when it is this close to it, in robot radii.
const SPAWN_TOLERANCE: f64 = 0.6;
/// The distance of parked bodies from the map and from each other, in metres.
const PARKING_DISTANCE: f64 = 10.0;

impl RoboMaster {
    /// Returns the live enemy in line of sight that is closest in angle to the attacker's heading.
    fn choose_target(&mut self, attacker: usize, sensed: &Sensed) -> Option<usize> {
        // This pose has the gun's real heading, and not the one predicted for steering.
        let pose = sensed.bodies[attacker].pose_without_lead();
        let field = &*self.field;
        let first_enemy = TEAM_SIZE - TEAM_SIZE * team_of(attacker);
        let pixel = field.occupancy.pixel(pose.position());
        let mut best = None;
        for enemy in
            (first_enemy..first_enemy + TEAM_SIZE).filter(|enemy| self.units[*enemy].is_alive())
        {
            let enemy_position = sensed.bodies[enemy].pose.position();
            // The hint caches where this line was last blocked. It is indexed by the red robot,
            // whose id is the lower, and then by the blue one.
            let blocked_hint =
                &mut self.blocked_hints[attacker.min(enemy)][attacker.max(enemy) - TEAM_SIZE];
            if field.line_of_sight.is_clear(
                pixel,
                field.occupancy.pixel(enemy_position),
                blocked_hint,
            ) {
                let alignment = fast_direction(pose.angle)
                    .dot((enemy_position - pose.position()).normalize_or_zero());
                best = best
                    .filter(|(_, best_alignment)| *best_alignment >= alignment)
                    .or(Some((enemy, alignment)));
            }
        }
        best.map(|(enemy, _)| enemy)
    }

    /// Fires one shot, if the attacker is ready and has a target. A robot that this kills stays
    /// alive until [`Self::update_dead_units`], so it can still fire in the same tick.
    pub(super) fn attack(&mut self, attacker: usize, sensed: &Sensed) {
        let UnitState { bullets, ready_at, class, .. } = self.units[attacker];
        let is_ready = bullets > 0 && ready_at <= self.tick;
        let Some(target) = is_ready.then(|| self.choose_target(attacker, sensed)).flatten() else {
            return;
        };
        let [position, target_position] =
            [attacker, target].map(|id| sensed.bodies[id].pose.position());
        let is_hit = self.random.chance(self.settings.accuracy(position.distance(target_position)));
        let damage = if is_hit { class.damage.min(self.units[target].health) } else { 0 };
        self.units[target].health -= damage;
        let unit = &mut self.units[attacker];
        unit.fire(self.tick);
        unit.last_shot = Some(LastShot { tick: self.tick, target_position, is_hit });
        unit.shooting.shots += 1;
        unit.shooting.hits += u64::from(is_hit);
        unit.shooting.damage += damage as u64;
    }

    /// Counts this tick's kills, and respawns robots that are due. Until then, a dead robot drives
    /// to its spawn if it has wheels, and is parked off the field if it has none.
    pub(super) fn update_dead_units(&mut self, sensed: &Sensed, orders: &mut Orders) {
        for id in 0..UNITS {
            let unit = &mut self.units[id];
            if unit.is_alive() && unit.health == 0 {
                unit.life = LifeState::Dead { until: self.tick + 1 + unit.class.respawn_ticks };
                unit.killed_at = sensed.bodies[id].pose.position();
                self.kills[1 - team_of(id)] += 1;
            }
            let is_due = match unit.life {
                LifeState::Alive | LifeState::Respawning => continue,
                LifeState::Dead { until } => until <= self.tick + 1,
                LifeState::Forfeited => false,
            };
            orders.commands[id].controls = [0.0; 2];
            let is_at_spawn = match self.settings.wheels {
                Some(_) => self.drive_to_spawn(id, sensed, orders),
                None => self.park_or_respawn(id, is_due, sensed, orders),
            };
            if is_due && is_at_spawn {
                self.units[id].life = LifeState::Respawning;
            }
        }
    }

    /// Steers a dead robot toward its spawn, and returns whether it has arrived.
    fn drive_to_spawn(&mut self, id: usize, sensed: &Sensed, orders: &mut Orders) -> bool {
        let pose = sensed.bodies[id].pose;
        let field = &*self.field;
        if pose.position().distance(field.spawns[id].position())
            < SPAWN_TOLERANCE * field.nav_grid.robot_radius
        {
            return true;
        }
        let others = (0..UNITS)
            .filter(|other| *other != id)
            .map(|other| sensed.bodies[other].pose.position());
        let motion = self.spawn_planners[id].steer(
            &self.settings,
            field,
            pose,
            &field.to_spawns[id],
            others,
            &mut self.random,
        );
        orders.commands[id].controls = self.controls(motion);
        false
    }

    /// Parks a dead robot far outside the map until it is due and its spawn is free. Returns
    /// whether it was moved to its spawn in this tick.
    fn park_or_respawn(
        &mut self,
        id: usize,
        is_due: bool,
        sensed: &Sensed,
        orders: &mut Orders,
    ) -> bool {
        let shape = self.field.shape;
        let spawn = self.field.spawns[id];
        let is_taken = || {
            (0..UNITS).any(|other| {
                self.units[other].is_alive()
                    && shapes_overlap((shape, spawn), (shape, sensed.bodies[other].pose))
            })
        };
        let respawns = is_due && !is_taken();
        if respawns || !self.units[id].is_parked {
            let pose = if respawns {
                spawn
            } else {
                Pose::new(-PARKING_DISTANCE * (id + 1) as f64, -PARKING_DISTANCE, 0.0)
            };
            orders.placements.push(Placement { body: id, pose });
        }
        self.units[id].is_parked = !respawns;
        respawns
    }
}
