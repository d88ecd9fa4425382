//! Counts the time that each unit (robot) spends in cover. It is a statistic, and no rule reads it.
//!
//! A live unit is in cover from an enemy if something that stops a shot lies on its own half of the
//! line between their centres. Without the half, two duellists would always have the same time.

use botfield_core::{Sensed, Vec2, Wall};
use botfield_sim::physics::distance_along_ray;

use super::Duel;

/// Cover is looked for once in this many ticks, which keeps a tick cheap.
const SAMPLE_TICKS: u32 = 5;

impl Duel {
    /// Credits the units that are in cover from every live enemy.
    pub(super) fn count_cover(&mut self, sensed: &Sensed) {
        if !self.tick.is_multiple_of(SAMPLE_TICKS) {
            return;
        }
        for id in 0..self.units.len() {
            let unit = &self.units[id];
            let is_in_cover = unit.is_alive()
                && self.units.iter().enumerate().all(|(other_id, other)| {
                    other.team == unit.team
                        || !other.is_alive()
                        || self.is_covered_from(id, other_id, sensed)
                });
            self.units[id].cover_ticks += SAMPLE_TICKS * u32::from(is_in_cover);
        }
    }

    /// Returns the time in cover of a team's average unit, in whole seconds.
    pub(super) fn cover_seconds(&self, team: usize) -> i64 {
        let units = self.units.iter().filter(|unit| unit.team == team);
        let ticks: f64 = units.map(|unit| f64::from(unit.cover_ticks)).sum();
        (ticks * self.settings.tick / f64::from(self.settings.units_per_team)).round() as i64
    }

    fn is_covered_from(&self, unit: usize, enemy: usize, sensed: &Sensed) -> bool {
        let from = sensed.bodies[unit].pose.position();
        let half_line = (sensed.bodies[enemy].pose.position() - from) / 2.0;
        let length_squared = half_line.length_squared();
        let meets_body = |body: usize| {
            let offset = sensed.bodies[body].pose.position() - from;
            let nearest = half_line * (offset.dot(half_line) / length_squared).clamp(0.0, 1.0);
            let radius = self.setup.bodies[body].shape.bounding_radius();
            nearest.distance_squared(offset) < radius * radius
        };
        let meets_wall = |Wall { shape, pose, .. }| {
            distance_along_ray(from, half_line.normalize_or(Vec2::X), shape, pose)
                .is_some_and(|distance| distance * distance < length_squared)
        };
        (0..self.setup.bodies.len()).filter(|body| ![unit, enemy].contains(body)).any(meets_body)
            || self.settings.walls.iter().map(|wall| wall.grown_by(0.0)).any(meets_wall)
    }
}
