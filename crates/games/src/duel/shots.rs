//! Beams, flying shots, and what they do where they end.
//!
//! A prediction isn't good enough to award a hit by. So where poses are provisional, the referee
//! follows each shot a few ticks behind the play, on the poses that pictures have confirmed.

use botfield_core::{BodyState, Game, Pose, Sensed, Vec2};
use botfield_sim::physics::distance_along_ray;

use super::Duel;

/// The ticks by which a shot may end later than it seemed to, before it is shown flying on.
const ENDING_SLACK: u32 = 3;

/// A shot that has ended.
#[derive(Debug, Clone, Copy)]
pub(super) struct Shot {
    /// The tick from which its end glows.
    pub tick: u32,
    /// From 0 to 1.
    pub power: f64,
    /// The body that stopped it.
    pub target: Option<usize>,
    /// From the target's centre, or on the field if there is none.
    pub end: Vec2,
}

/// A shot on its way, as far as the referee has followed it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Flying {
    pub shooter: usize,
    pub power: f64,
    pub place: Vec2,
    pub direction: Vec2,
    /// Metres so far.
    pub flown: f64,
    /// The tick in which it was fired, and the first tick of its flight that is yet to be judged.
    pub fired: u32,
    pub unjudged: u32,
    /// The tick in which it met something, by the provisional poses.
    pub seems_to_end: Option<u32>,
}

impl Duel {
    pub(super) fn fire(&mut self, shooter: usize, power: f64, sensed: &Sensed) {
        let (place, direction) = self.muzzle(sensed.bodies[shooter].actual_pose());
        self.flying.push(Flying {
            shooter,
            power,
            place,
            direction,
            flown: 0.0,
            fired: self.tick,
            unjudged: self.tick,
            seems_to_end: None,
        });
        self.units[shooter].shooting.shots += 1;
    }

    pub(super) fn has_beams(&self) -> bool {
        self.settings.gun.shot_speed == 0.0
    }

    /// Where a shot begins, and its direction.
    fn muzzle(&self, shooter: Pose) -> (Vec2, Vec2) {
        let reach = if self.has_beams() { 0.0 } else { self.settings.robot.radius };
        (shooter.position() + shooter.heading() * reach, shooter.heading())
    }

    fn range(&self) -> f64 {
        self.setup.size.width + self.setup.size.height
    }

    /// The metres that a shot goes in a tick, in which a beam goes all the way.
    fn stride(&self) -> f64 {
        let speed = self.settings.gun.shot_speed;
        if self.has_beams() { self.range() } else { speed * self.settings.tick }
    }

    /// Moves every shot on by this tick. Returns whether the referee needs its smoothed poses.
    pub(super) fn move_shots(&mut self, sensed: &Sensed) -> bool {
        let poses = |body: usize| sensed.bodies[body].actual_pose();
        if !sensed.is_provisional {
            self.judge_shots(self.tick, poses);
            return false;
        }
        // A beam is over in the tick in which it is fired.
        if self.has_beams() && self.flying.iter().all(|shot| shot.fired < self.tick) {
            return false;
        }
        for index in 0..self.flying.len() {
            let Some(mut shot) = self.carried_on(self.flying[index]) else { continue };
            let met = self.fly(
                &mut shot,
                self.stride(),
                sensed.bodies.iter().map(BodyState::actual_pose),
            );
            self.flying[index].seems_to_end = met.map(|_| self.tick);
            // A beam is drawn at once, and put right when it is judged.
            if self.has_beams() {
                let shown = ending(&shot, met.flatten(), self.tick, poses);
                self.units[shot.shooter].last_shot = Some(shown);
                self.flying[index].seems_to_end = Some(self.tick);
            }
        }
        self.awaited.push_back(self.tick);
        true
    }

    /// Judges the ticks whose pictures have come.
    pub(super) fn judge_smoothed(&mut self, sensed: &Sensed) {
        for poses in sensed.smoothed.chunks_exact(sensed.bodies.len()) {
            // Several ticks may come at once, and none counts after the one that ends the match.
            let (Some(tick), None) = (self.awaited.pop_front(), self.outcome()) else { continue };
            if poses.contains(&None) {
                // No picture shows where these shots went, so they do nothing.
                self.flying.retain(|shot| shot.fired > tick);
            } else {
                self.judge_shots(tick, |body| poses[body].unwrap_or_default());
            }
        }
    }

    /// The shots where players and spectators see them now.
    pub(super) fn shots_in_sight(&self) -> impl Iterator<Item = Flying> {
        self.flying.iter().filter_map(|shot| self.carried_on(*shot))
    }

    /// A shot where it is by now, unless it seems to have ended on the way.
    fn carried_on(&self, mut shot: Flying) -> Option<Flying> {
        let distance = f64::from(self.tick.saturating_sub(shot.unjudged)) * self.stride();
        (shot.place, shot.flown) = (shot.place + shot.direction * distance, shot.flown + distance);
        shot.seems_to_end.is_none_or(|end| shot.unjudged > end + ENDING_SLACK).then_some(shot)
    }

    /// Plays `tick` for every shot that had been fired by then, with each body at its pose then.
    fn judge_shots(&mut self, tick: u32, poses: impl Fn(usize) -> Pose) {
        let mut flying = std::mem::take(&mut self.flying);
        // A robot can fire while the shot that killed it waits to be judged, and that doesn't count.
        flying.retain(|shot| shot.fired != tick || self.units[shot.shooter].is_alive());
        flying.retain_mut(|shot| {
            if shot.fired > tick {
                return true;
            } else if shot.fired == tick {
                (shot.place, shot.direction) = self.muzzle(poses(shot.shooter));
            }
            let met = self.fly(shot, self.stride(), (0..self.setup.bodies.len()).map(&poses));
            shot.unjudged = tick + 1;
            let has_ended = met.is_some() || shot.flown >= self.range();
            if has_ended {
                let glows_from = if self.has_beams() { tick } else { self.tick };
                self.land(shot.shooter, ending(shot, met.flatten(), glows_from, &poses), tick);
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

    /// Does what a shot does that ended in `tick`.
    fn land(&mut self, shooter: usize, shot: Shot, tick: u32) {
        let team = self.units[shooter].team;
        self.units[shooter].last_shot = Some(shot);
        if let Some(victim) = shot.target.and_then(|body| self.units.get_mut(body))
            && victim.is_alive()
            && (victim.team != team || self.settings.gun.friendly_fire)
        {
            // A shield stops one shot, and is then gone. It may have been gathered since this one ended.
            let is_shielded =
                victim.shield_from <= tick && std::mem::take(&mut victim.shield_until) > tick;
            let damage =
                if is_shielded { 0.0 } else { (self.settings.gun.damage * shot.power).round() };
            victim.hurt(damage as i32, self.tick);
            self.last_fall_was_forfeit &= victim.is_alive();
            self.units[shooter].shooting.hits += 1;
            self.units[shooter].shooting.damage += damage as u64;
        }
    }
}

/// A shot that `target` or a wall has stopped where it is.
fn ending(shot: &Flying, target: Option<usize>, tick: u32, poses: impl Fn(usize) -> Pose) -> Shot {
    let end = target.map_or(shot.place, |body| shot.place - poses(body).position());
    Shot { tick, power: shot.power, target, end }
}
