//! Fires the duel's beams and flying shots, moves them, and applies their damage. A unit is one
//! robot.
//!
//! Under a camera, the current poses are provisional: they are predicted from frames that arrive
//! late, and aren't accurate enough to award a hit. Each tick of a shot's flight is then judged a
//! few ticks later, on smoothed poses: estimates for that tick which later frames have confirmed.

use botfield_core::{BodyState, Game, Pose, Sensed, Vec2};
use botfield_sim::physics::distance_along_ray;

use super::Duel;

/// A shot is hidden from the tick in which it is predicted to hit. If judging finds it still flying
/// this many ticks later, the prediction was wrong, and it is shown again.
const END_SLACK_TICKS: u32 = 3;

/// Where and when a shot ended.
#[derive(Debug, Clone, Copy)]
pub(super) struct ShotImpact {
    /// The tick from which the impact glows.
    pub tick: u32,
    /// The gun's charge when it fired, from 0 to 1.
    pub power: f64,
    /// The body that stopped the shot, if any did.
    pub target: Option<usize>,
    /// The point of impact, as an offset from the target's centre. Without a target it is a
    /// position on the field.
    pub end: Vec2,
    /// The cosine of the angle between the target's heading and the direction back along the shot.
    pub facing: f64,
}

/// A shot in flight, as of the last tick that has been judged. A beam is a shot that flies its
/// whole range in one tick.
#[derive(Debug, Clone, Copy)]
pub(super) struct FlyingShot {
    pub shooter: usize,
    /// The gun's charge when it fired, from 0 to 1.
    pub power: f64,
    pub position: Vec2,
    /// The direction of flight, as a unit vector.
    pub direction: Vec2,
    /// The metres flown so far.
    pub distance_flown: f64,
    pub fired_tick: u32,
    /// The first tick of the flight that has not been judged.
    pub next_unjudged_tick: u32,
    /// The tick in which the shot hit something, according to the provisional poses.
    pub predicted_end_tick: Option<u32>,
}

impl FlyingShot {
    fn move_by(&mut self, distance: f64) {
        self.position += self.direction * distance;
        self.distance_flown += distance;
    }
}

/// What stops a shot.
#[derive(Debug, Clone, Copy)]
pub(super) enum Obstruction {
    /// The unit or obstacle with this index.
    Body(usize),
    Wall,
}

impl Duel {
    /// Adds a shot from unit `shooter`, whose gun had the charge `power`, from 0 to 1.
    pub(super) fn fire(&mut self, shooter: usize, power: f64, sensed: &Sensed) {
        // The gun points along the heading estimated for now, without the look-ahead for steering.
        let (position, direction) = self.muzzle(sensed.bodies[shooter].pose_without_lead());
        self.flying_shots.push(FlyingShot {
            shooter,
            power,
            position,
            direction,
            distance_flown: 0.0,
            fired_tick: self.tick,
            next_unjudged_tick: self.tick,
            predicted_end_tick: None,
        });
        self.units[shooter].shooting.shots += 1;
    }

    /// Returns whether shots arrive at once instead of flying.
    pub(super) fn has_beams(&self) -> bool {
        self.settings.gun.shot_speed == 0.0
    }

    /// Returns a new shot's position and direction.
    fn muzzle(&self, shooter: Pose) -> (Vec2, Vec2) {
        let offset = if self.has_beams() { 0.0 } else { self.settings.robot.radius };
        (shooter.position() + shooter.heading() * offset, shooter.heading())
    }

    /// Returns the metres after which a shot has surely left the field.
    fn max_range(&self) -> f64 {
        self.setup.size.width + self.setup.size.height
    }

    /// Returns the metres that a shot flies in a tick. A beam covers its whole range.
    fn distance_per_tick(&self) -> f64 {
        let speed = self.settings.gun.shot_speed;
        if self.has_beams() { self.max_range() } else { speed * self.settings.tick }
    }

    /// Moves every shot by one tick. Returns whether judging them needs this tick's smoothed poses.
    pub(super) fn move_shots(&mut self, sensed: &Sensed) -> bool {
        let poses = |body: usize| sensed.bodies[body].pose_without_lead();
        // Poses that are already final let the shots be judged at once.
        if !sensed.poses_are_predicted {
            self.judge_shots(self.tick, poses);
            return false;
        }
        // A beam lasts only for the tick in which it is fired, so older ones need no poses of this
        // tick.
        if self.has_beams() && self.flying_shots.iter().all(|shot| shot.fired_tick < self.tick) {
            return false;
        }
        for index in 0..self.flying_shots.len() {
            let Some(mut shot) = self.extrapolate(self.flying_shots[index]) else { continue };
            let obstruction = self.advance_shot(
                &mut shot,
                self.distance_per_tick(),
                sensed.bodies.iter().map(BodyState::pose_without_lead),
            );
            self.flying_shots[index].predicted_end_tick = obstruction.map(|_| self.tick);
            // A beam is drawn at once, and corrected when it is judged.
            if self.has_beams() {
                let shown = impact_of(&shot, obstruction, self.tick, poses);
                self.units[shot.shooter].last_impact = Some(shown);
                self.flying_shots[index].predicted_end_tick = Some(self.tick);
            }
        }
        self.unjudged_ticks.push_back(self.tick);
        true
    }

    /// Judges the ticks whose smoothed poses have arrived.
    pub(super) fn judge_smoothed(&mut self, sensed: &Sensed) {
        for poses in sensed.smoothed.chunks_exact(sensed.bodies.len()) {
            // Several ticks may come at once, and none counts after the one that ends the match.
            let (Some(tick), None) = (self.unjudged_ticks.pop_front(), self.outcome()) else {
                continue;
            };
            if poses.contains(&None) {
                // A robot wasn't measured in this tick, so the shots in flight then are void.
                self.flying_shots.retain(|shot| shot.fired_tick > tick);
            } else {
                self.judge_shots(tick, |body| poses[body].unwrap_or_default());
            }
        }
    }

    /// Returns the shots where players and spectators see them now.
    pub(super) fn visible_shots(&self) -> impl Iterator<Item = FlyingShot> {
        self.flying_shots.iter().filter_map(|shot| self.extrapolate(*shot))
    }

    /// Moves a shot ahead to the current tick. Returns `None` if it is predicted to have ended.
    fn extrapolate(&self, mut shot: FlyingShot) -> Option<FlyingShot> {
        let distance =
            f64::from(self.tick.saturating_sub(shot.next_unjudged_tick)) * self.distance_per_tick();
        shot.move_by(distance);
        shot.predicted_end_tick
            .is_none_or(|end| shot.next_unjudged_tick > end + END_SLACK_TICKS)
            .then_some(shot)
    }

    /// Judges `tick` for every shot that had been fired by then. `poses` gives each body's pose in
    /// that tick.
    fn judge_shots(&mut self, tick: u32, poses: impl Fn(usize) -> Pose) {
        let mut flying_shots = std::mem::take(&mut self.flying_shots);
        // A robot can fire while the shot that killed it waits to be judged. Such a shot is void.
        flying_shots.retain(|shot| shot.fired_tick != tick || self.units[shot.shooter].is_alive());
        flying_shots.retain_mut(|shot| {
            if shot.fired_tick > tick {
                return true;
            } else if shot.fired_tick == tick {
                (shot.position, shot.direction) = self.muzzle(poses(shot.shooter));
            }
            let obstruction = self.advance_shot(
                shot,
                self.distance_per_tick(),
                (0..self.setup.bodies.len()).map(&poses),
            );
            shot.next_unjudged_tick = tick + 1;
            let has_ended = obstruction.is_some() || shot.distance_flown >= self.max_range();
            if has_ended {
                let glow_start_tick = if self.has_beams() { tick } else { self.tick };
                self.apply_impact(
                    shot,
                    impact_of(shot, obstruction, glow_start_tick, &poses),
                    tick,
                );
            }
            !has_ended
        });
        self.flying_shots = flying_shots;
    }

    /// Moves a shot by up to `max_distance` metres, and returns what stopped it, if anything did.
    pub(super) fn advance_shot(
        &self,
        shot: &mut FlyingShot,
        max_distance: f64,
        poses: impl Iterator<Item = Pose>,
    ) -> Option<Obstruction> {
        let bodies = self.setup.bodies.iter().zip(poses).enumerate();
        let bodies = bodies
            .filter(|(index, _)| *index != shot.shooter)
            .map(|(index, (body, pose))| (Obstruction::Body(index), body.shape, pose));
        let walls = self.setup.walls.iter().map(|wall| (Obstruction::Wall, wall.shape, wall.pose));
        let hits = bodies.chain(walls).filter_map(|(obstruction, shape, pose)| {
            Some((distance_along_ray(shot.position, shot.direction, shape, pose)?, obstruction))
        });
        let nearest = hits
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|(distance, _)| *distance <= max_distance);
        shot.move_by(nearest.map_or(max_distance, |(distance, _)| distance));
        nearest.map(|(_, obstruction)| obstruction)
    }

    /// Records the impact of a shot that ended in `tick`, and damages the unit that it hit.
    fn apply_impact(&mut self, shot: &FlyingShot, impact: ShotImpact, tick: u32) {
        let shooter = shot.shooter;
        let team = self.units[shooter].team;
        self.units[shooter].last_impact = Some(impact);
        if let Some(victim) = impact.target.and_then(|body| self.units.get_mut(body))
            && victim.is_alive()
            && (victim.team != team || self.settings.gun.friendly_fire)
        {
            // A shield stops one shot and is then gone. One that was picked up after the impact,
            // while the shot waited to be judged, doesn't stop it.
            let is_shielded =
                victim.shield_from <= tick && std::mem::take(&mut victim.shield_until) > tick;
            let offset = shot.direction.perp_dot(impact.end) / self.settings.robot.radius;
            let damage = if is_shielded {
                0.0
            } else {
                self.settings.gun.damage_of(impact.power, offset, impact.facing)
            };
            victim.take_damage(damage, self.tick);
            // If this shot killed the victim, the latest death is no longer a forfeit.
            self.last_death_was_forfeit &= victim.is_alive();
            let to_enemy = if victim.team == team { 0.0 } else { damage };
            let shooter = &mut self.units[shooter];
            shooter.damage_to_enemies += to_enemy;
            shooter.damage_dealt += damage;
            shooter.shooting.hits += 1;
            shooter.shooting.damage = shooter.damage_dealt.round() as u64;
        }
    }
}

/// Returns the impact of a shot that ends at its current position.
fn impact_of(
    shot: &FlyingShot,
    obstruction: Option<Obstruction>,
    tick: u32,
    poses: impl Fn(usize) -> Pose,
) -> ShotImpact {
    let target = match obstruction {
        Some(Obstruction::Body(body)) => Some(body),
        Some(Obstruction::Wall) | None => None,
    };
    let end = target.map_or(shot.position, |body| shot.position - poses(body).position());
    let facing = target.map_or(0.0, |body| -shot.direction.dot(poses(body).heading()));
    ShotImpact { tick, power: shot.power, target, end, facing }
}
