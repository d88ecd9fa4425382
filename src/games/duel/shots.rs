//! Beams, flying shots, and what they do where they end.

use super::Duel;
use crate::physics::distance_along_ray;
use crate::world::{Pose, Sensed, Vec2};

/// A shot that has ended.
#[derive(Debug, Clone, Copy)]
pub(super) struct Shot {
    pub tick: u32,
    /// From 0 to 1.
    pub power: f64,
    /// The body that stopped it.
    pub target: Option<usize>,
    /// From the target's centre, or on the field if there is none.
    pub end: Vec2,
}

/// A shot on its way.
#[derive(Debug, Clone, Copy)]
pub(super) struct Flying {
    pub shooter: usize,
    pub power: f64,
    pub place: Vec2,
    pub direction: Vec2,
    /// Metres so far.
    pub flown: f64,
}

impl Duel {
    pub(super) fn fire(&mut self, shooter: usize, power: f64, sensed: &Sensed) {
        let pose = sensed.bodies[shooter].pose;
        let muzzle = if self.has_beams() { 0.0 } else { self.settings.robot.radius };
        let (place, direction) = (pose.position() + pose.heading() * muzzle, pose.heading());
        self.flying.push(Flying { shooter, power, place, direction, flown: 0.0 });
        self.units[shooter].shooting.shots += 1;
    }

    pub(super) fn has_beams(&self) -> bool {
        self.settings.gun.shot_speed == 0.0
    }

    /// Moves every shot on by a tick, in which a beam goes all the way.
    pub(super) fn move_shots(&mut self, sensed: &Sensed) {
        let out_of_sight = self.setup.size.width + self.setup.size.height;
        let stride = if self.has_beams() {
            out_of_sight
        } else {
            self.settings.gun.shot_speed * self.settings.tick
        };
        let mut flying = std::mem::take(&mut self.flying);
        flying.retain_mut(|shot| {
            let met = self.fly(shot, stride, sensed.bodies.iter().map(|body| body.pose));
            let (target, has_ended) = (met.flatten(), met.is_some() || shot.flown >= out_of_sight);
            if has_ended {
                let end = target
                    .map_or(shot.place, |body| shot.place - sensed.bodies[body].pose.position());
                self.land(shot.shooter, Shot { tick: self.tick, power: shot.power, target, end });
            }
            !has_ended
        });
        self.flying = flying;
    }

    /// Moves a shot on by up to `stride`, and returns what stops it: a body's index, or none for a wall.
    pub(super) fn fly(
        &self,
        shot: &mut Flying,
        stride: f64,
        poses: impl Iterator<Item = Pose>,
    ) -> Option<Option<usize>> {
        let bodies = self.setup.bodies.iter().zip(poses).enumerate();
        let bodies = bodies
            .filter(|(index, _)| *index != shot.shooter)
            .map(|(index, (body, pose))| (Some(index), body.shape, pose));
        let walls = self.setup.walls.iter().map(|wall| (None, wall.shape, wall.pose));
        let hits = bodies.chain(walls).filter_map(|(body, shape, pose)| {
            Some((distance_along_ray(shot.place, shot.direction, shape, pose)?, body))
        });
        let met =
            hits.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|(distance, _)| *distance <= stride);
        let distance = met.map_or(stride, |(distance, _)| distance);
        (shot.place, shot.flown) = (shot.place + shot.direction * distance, shot.flown + distance);
        met.map(|(_, body)| body)
    }

    fn land(&mut self, shooter: usize, shot: Shot) {
        let team = self.units[shooter].team;
        self.units[shooter].last_shot = Some(shot);
        if let Some(victim) = shot.target.and_then(|body| self.units.get_mut(body))
            && victim.is_alive()
            && (victim.team != team || self.settings.gun.friendly_fire)
        {
            // A shield stops one shot, and is then gone.
            let is_shielded = std::mem::take(&mut victim.shield_until) > self.tick;
            let damage =
                if is_shielded { 0.0 } else { (self.settings.gun.damage * shot.power).round() };
            victim.hurt(damage as i32, self.tick);
            self.last_fall_was_forfeit &= victim.is_alive();
            self.units[shooter].shooting.hits += 1;
            self.units[shooter].shooting.damage += damage as u64;
        }
    }
}
