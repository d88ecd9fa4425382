//! Steers, aims and fires for one unit (robot) in the duel. The built-in tactics, each of which is
//! the behaviour of one unit, are written in terms of it.
//!
//! A power is a fraction of the top speed or of the top rate of turn, from -1 to 1.

use botfield_core::{Edge, Vec2, Wall, direction};
use botfield_sim::physics::distance_along_ray;

use crate::duel::{BodyView, Settings, UnitAction, UnitView, View};
use crate::steering::Steering;

/// The metres by which a shot must clear an obstacle, since the aim is only a prediction.
const SHOT_CLEARANCE: f64 = 0.01;
/// The metres by which the line of sight must clear an obstacle for the enemy to count as visible.
const SIGHT_CLEARANCE: f64 = 0.015;
/// The forward power for each metre that is left to a goal.
const APPROACH_GAIN: f64 = 6.0;
/// How far from a blocking body's rim the unit's centre passes, in the unit's radii.
const DETOUR_GAP: f64 = 1.4;
/// The seconds by which the heading lags behind a moving target.
pub(super) const AIM_LAG_SECONDS: f64 = 0.12;
/// The fraction of a shot's flight time for which the enemy is assumed to keep its velocity.
const LEAD_FRACTION: f64 = 0.7;
/// The unit fires only if the shot would pass within this many enemy radii of the enemy's centre.
const AIM_TOLERANCE: f64 = 0.8;

/// The part of the zone's radius within which a unit is well inside.
const ZONE_INTERIOR: f64 = 0.7;
/// The seconds in which the standard robot drives its own radius.
const STANDARD_RADIUS_SECONDS: f64 = 0.18;

/// Computes actions for one live unit in one tick, against its nearest live enemy.
pub(super) struct UnitController<'a> {
    pub rules: &'a Settings,
    pub view: &'a View,
    /// The unit that is controlled.
    pub me: &'a UnitView,
    pub enemy: &'a UnitView,
    pub position: Vec2,
    /// The unit vector along the heading that is predicted for steering.
    pub heading: Vec2,
    /// The vector from the unit's centre to the enemy's.
    pub to_enemy: Vec2,
}

impl<'a> UnitController<'a> {
    /// Returns `None` if unit `id` is dead, or has no enemy left.
    pub fn new(rules: &'a Settings, view: &'a View, id: usize) -> Option<Self> {
        let me = view.units.get(id).filter(|unit| unit.health > 0)?;
        let position = me.body.position();
        let distance = |unit: &UnitView| unit.body.position().distance_squared(position);
        let enemies = view.units.iter().filter(|unit| unit.team != me.team && unit.health > 0);
        let enemy = enemies.min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        Some(Self {
            rules,
            heading: me.body.pose.heading(),
            view,
            me,
            enemy,
            position,
            to_enemy: enemy.body.position() - position,
        })
    }

    /// Returns a unit's charge from 0 to 1, or a negative value while its gun reloads.
    pub fn charge_fraction(&self, unit: &UnitView) -> f64 {
        f64::from(unit.charge) / f64::from(self.rules.ticks(self.rules.gun.full_charge))
    }

    /// Returns the fraction of its full damage that the unit's gun holds.
    pub fn shot_strength(&self) -> f64 {
        self.rules.gun.strength(self.charge_fraction(self.me).max(0.0))
    }

    /// Returns whether the unit is well inside a zone at `centre`, or the rules have no zone.
    pub fn is_in_zone_at(&self, centre: Vec2) -> bool {
        !self.rules.has_zone()
            || self.position.distance(centre) < self.view.zone.radius * ZONE_INTERIOR
    }

    /// Returns how many times as long as the standard robot the unit takes to drive its radius.
    pub fn pace(&self) -> f64 {
        self.rules.robot.radius / self.rules.robot.top_speed / STANDARD_RADIUS_SECONDS
    }

    /// Mixes a forward and a turning power into motor commands. If the motors can't give both,
    /// turning has priority.
    pub fn drive(&self, forward: f64, turn: f64) -> UnitAction {
        self.drive_finely(forward, turn, 1.0)
    }

    /// Drives like [`drive`](Self::drive), with the least wheel speed multiplied by `fineness`.
    pub fn drive_finely(&self, forward: f64, turn: f64, fineness: f64) -> UnitAction {
        UnitAction::drive(self.me.body.id, self.steering().drive(forward, turn, fineness))
    }

    fn steering(&self) -> Steering {
        Steering { top_spin: self.rules.top_spin() }
    }

    /// Returns the turning power that corrects a heading error of `angle` radians. Proportional
    /// control is enough, because the heading in the view is predicted ahead by the motors' lag.
    pub fn turn_power_for(&self, angle: f64) -> f64 {
        self.steering().turn_power_for(angle)
    }

    /// Turns to the enemy, and drives with the power `forward` once it is roughly ahead.
    pub fn face_enemy(&self, forward: f64) -> UnitAction {
        // Aiming ahead by the controller's own lag keeps a moving enemy in the sights.
        let aim_ahead = (self.enemy.body.velocity() - self.me.body.velocity()) * AIM_LAG_SECONDS;
        self.head_for(
            self.enemy.body.position() + self.enemy_travel_during_shot() + aim_ahead,
            forward,
        )
    }

    /// Drives to `goal`, around the first body that is in the way.
    pub fn travel_to(&self, goal: Vec2) -> UnitAction {
        let my_radius = self.me.body.radius;
        // A glance at the first body in the way is enough only on an open field.
        if !self.rules.walls.is_empty() {
            return self.move_to(goal);
        }
        let Some(blocker) = self.first_blocker(self.position, goal, my_radius) else {
            return self.head_for(goal, (self.position.distance(goal) * APPROACH_GAIN).min(1.0));
        };
        let centre = blocker.position();
        let detour = (centre - self.position).normalize_or(Vec2::X).perp()
            * (blocker.radius + my_radius * DETOUR_GAP);
        let nearer = if detour.dot(goal - self.position) >= 0.0 { detour } else { -detour };
        self.head_for(
            if self.fits_on_field_at(centre + nearer) { centre + nearer } else { centre - nearer },
            1.0,
        )
    }

    fn head_for(&self, point: Vec2, forward: f64) -> UnitAction {
        let angle = self.me.body.pose.turn_toward(point);
        UnitAction::drive(self.me.body.id, self.steering().turn_and_drive(angle, forward))
    }

    /// Returns whether the unit fits on the field, clear of walls, with its centre at `point`.
    pub fn fits_on_field_at(&self, point: Vec2) -> bool {
        Edge::all_clear(self.rules.size(), point, self.me.body.radius)
            && self.rules.is_clear_of_walls(point, self.me.body.radius)
    }

    /// Returns the unit's speed as a fraction of its top speed.
    pub fn speed_fraction(&self) -> f64 {
        self.me.body.velocity().length() / self.rules.robot.top_speed
    }

    /// Returns the nearest body within `clearance` metres of the segment between two points. The
    /// unit itself and its enemy don't count.
    fn first_blocker(&self, from: Vec2, to: Vec2, clearance: f64) -> Option<&'a BodyView> {
        // `along` and `across` are distances times the segment's length, which saves a square root.
        let segment = to - from;
        let length_squared = segment.length_squared();
        let mut nearest = None;
        let mut nearest_along = length_squared;
        let mut consider = |body: &'a BodyView| {
            let offset = body.position() - from;
            let min_distance = body.radius + clearance;
            let (along, across) = (segment.dot(offset), segment.perp_dot(offset));
            if across * across < min_distance * min_distance * length_squared
                && (0.0..nearest_along).contains(&along)
            {
                nearest = Some(body);
                nearest_along = along;
            }
        };
        self.view.obstacles.iter().for_each(&mut consider);
        let is_bystander =
            |body: &&BodyView| body.id != self.me.body.id && body.id != self.enemy.body.id;
        self.view.units.iter().map(|unit| &unit.body).filter(is_bystander).for_each(consider);
        nearest
    }

    /// Returns every obstacle, and every unit but this one.
    pub fn other_bodies(&self) -> impl Iterator<Item = &'a BodyView> + use<'a> {
        let id = self.me.body.id;
        let units = self.view.units.iter().map(|unit| &unit.body);
        self.view.obstacles.iter().chain(units.filter(move |body| body.id != id))
    }

    /// Returns whether the segment between two points meets `wall`.
    pub fn crosses(wall: Wall, from: Vec2, to: Vec2) -> bool {
        distance_along_ray(from, (to - from).normalize_or(Vec2::X), wall.shape, wall.pose)
            .is_some_and(|distance| distance < from.distance(to))
    }

    fn is_wall_between(&self, from: Vec2, to: Vec2, clearance: f64) -> bool {
        self.rules.walls.iter().any(|wall| Self::crosses(wall.grown_by(clearance), from, to))
    }

    /// Returns whether a shot between two points would pass all cover by `clearance` metres.
    pub fn has_free_line(&self, from: Vec2, to: Vec2, clearance: f64) -> bool {
        self.first_blocker(from, to, clearance).is_none()
            && !self.is_wall_between(from, to, clearance)
    }

    pub fn sees_enemy(&self) -> bool {
        self.has_free_line(self.position, self.enemy.body.position(), SIGHT_CLEARANCE)
    }

    /// Returns whether the gun holds enough to kill with a hit that does the fraction `hit` of a
    /// square one's damage.
    pub fn can_kill(&self, hit: f64) -> bool {
        let gun = &self.rules.gun;
        let facing = -direction(self.enemy.heading).dot(self.to_enemy.normalize_or_zero());
        self.shot_strength() * gun.damage * hit * gun.armour_fraction(facing)
            >= f64::from(self.enemy.health)
    }

    /// Adds gun commands to `action`. The gun charges whenever it can. It fires when it would hit,
    /// and holds either the fraction `wanted_strength` of its full damage or enough to kill.
    pub fn add_gun_commands(&self, action: UnitAction, wanted_strength: f64) -> UnitAction {
        let is_enough = self.shot_strength() >= wanted_strength || self.can_kill(1.0);
        UnitAction { start_charging: true, fire: is_enough && self.would_hit(), ..action }
    }

    /// Returns how far the enemy is expected to move while a shot flies to it.
    pub fn enemy_travel_during_shot(&self) -> Vec2 {
        // A shot speed of 0 means a beam, which hits at once.
        if self.rules.gun.shot_speed == 0.0 {
            return Vec2::ZERO;
        }
        let flight_seconds = (self.to_enemy.length() - 2.0 * self.me.body.radius).max(0.0)
            / self.rules.gun.shot_speed;
        self.enemy.body.velocity() * flight_seconds * LEAD_FRACTION
    }

    fn would_hit(&self) -> bool {
        // This is where the gun really points, and not the heading that is predicted for steering.
        let heading = direction(self.me.heading);
        let to_intercept = self.to_enemy + self.enemy_travel_during_shot();
        let range = heading.dot(to_intercept);
        range > 0.0
            && heading.perp_dot(to_intercept).abs() < self.enemy.body.radius * AIM_TOLERANCE
            && self.has_free_line(self.position, self.position + heading * range, SHOT_CLEARANCE)
    }
}
