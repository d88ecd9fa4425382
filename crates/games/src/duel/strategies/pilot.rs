//! Aiming and steering, for any tactic to use.

use botfield_core::{Edge, MotorResponse, Size, Vec2, direction};

use crate::duel::{BodyView, Settings, UnitAction, UnitView, View};

/// Hobby motors need this command before they turn at all.
pub(super) const MOTORS: MotorResponse = MotorResponse { gain: 1.0, dead_band: 0.1 };
/// A wheel that should go slower than this share of its top speed is stopped. Less aims more
/// finely, and lets the camera's noise rock the robot.
const SLOWEST: f64 = 0.06;
/// Metres by which a shot should clear an obstacle, since the aim is only a prediction.
const CLEARANCE: f64 = 0.01;

/// What a pilot needs of the rules.
#[derive(Debug, Clone, Copy)]
pub(super) struct Handbook {
    size: Size,
    top_speed: f64,
    top_spin: f64,
    full_charge: f64,
    damage: f64,
    shot_speed: f64,
}

impl Handbook {
    pub fn new(rules: &Settings) -> Self {
        Self {
            size: rules.size(),
            top_speed: rules.robot.top_speed,
            top_spin: rules.wheels().motion([-1.0, 1.0]).1,
            full_charge: f64::from(rules.ticks(rules.gun.full_charge)),
            damage: rules.gun.damage,
            shot_speed: rules.gun.shot_speed,
        }
    }
}

/// One live unit, and its nearest live enemy, in one tick.
pub(super) struct Pilot<'a> {
    handbook: &'a Handbook,
    pub view: &'a View,
    pub me: &'a UnitView,
    pub enemy: &'a UnitView,
    pub position: Vec2,
    pub to_enemy: Vec2,
}

impl<'a> Pilot<'a> {
    pub fn new(handbook: &'a Handbook, view: &'a View, id: usize) -> Option<Self> {
        let me = view.units.get(id).filter(|unit| unit.health > 0)?;
        let position = me.body.position();
        let distance = |unit: &UnitView| unit.body.position().distance_squared(position);
        let enemies = view.units.iter().filter(|unit| unit.team != me.team && unit.health > 0);
        let enemy = enemies.min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        Some(Self {
            handbook,
            view,
            me,
            enemy,
            position,
            to_enemy: enemy.body.position() - position,
        })
    }

    /// A unit's charge from 0 to 1. It is negative while the gun reloads.
    pub fn charge_of(&self, unit: &UnitView) -> f64 {
        f64::from(unit.charge) / self.handbook.full_charge
    }

    /// The motors for a forward power and a turning power. Turning comes first.
    pub fn drive(&self, forward: f64, turn: f64) -> UnitAction {
        let turn = turn.clamp(-1.0, 1.0);
        let forward = forward.clamp(turn.abs() - 1.0, 1.0 - turn.abs());
        let command =
            |speed: f64| if speed.abs() < SLOWEST { 0.0 } else { MOTORS.command_for(speed) };
        UnitAction::drive(self.me.body.id, [forward - turn, forward + turn].map(command))
    }

    /// The turning power that closes an angle. A predicted heading allows for the motors' lag.
    pub fn turn_by(&self, angle: f64) -> f64 {
        10.0 * angle / self.handbook.top_spin
    }

    /// Turns to the enemy, and drives with the power `forward` once it is roughly ahead.
    pub fn face_enemy(&self, forward: f64) -> UnitAction {
        // Aiming ahead by the controller's own lag keeps a moving enemy in the sights.
        let lead = (self.enemy.body.velocity() - self.me.body.velocity()) * 0.12;
        self.head_for(self.enemy.body.position() + self.enemys_way() + lead, forward)
    }

    /// Drives to `goal`, round whatever is in the way.
    pub fn travel_to(&self, goal: Vec2) -> UnitAction {
        let width = self.me.body.radius;
        let Some(blocker) = self.first_between(self.position, goal, width) else {
            return self.head_for(goal, (self.position.distance(goal) * 6.0).min(1.0));
        };
        let centre = blocker.position();
        let aside =
            (centre - self.position).normalize_or(Vec2::X).perp() * (blocker.radius + width * 1.4);
        let nearer = if aside.dot(goal - self.position) >= 0.0 { aside } else { -aside };
        self.head_for(
            if self.has_room_at(centre + nearer) { centre + nearer } else { centre - nearer },
            1.0,
        )
    }

    fn head_for(&self, point: Vec2, forward: f64) -> UnitAction {
        let angle = self.me.body.pose.turn_toward(point);
        self.drive(forward * (1.0 - angle.abs() / 0.9).max(0.0), self.turn_by(angle))
    }

    /// Whether the unit fits on the field with its centre at `point`.
    pub fn has_room_at(&self, point: Vec2) -> bool {
        Edge::all_clear(self.handbook.size, point, self.me.body.radius)
    }

    /// The unit's speed, in parts of its top speed.
    pub fn pace(&self) -> f64 {
        self.me.body.velocity().length() / self.handbook.top_speed
    }

    /// The nearest third body within `clearance` of the way between two points.
    fn first_between(&self, from: Vec2, to: Vec2, clearance: f64) -> Option<&'a BodyView> {
        // Distances here are times the way's length, which spares a square root.
        let (way, mut nearest) = (to - from, None);
        let (length_squared, mut nearest_along) = (way.length_squared(), way.length_squared());
        let mut consider = |body: &'a BodyView| {
            let (offset, width) = (body.position() - from, body.radius + clearance);
            let (along, across) = (way.dot(offset), way.perp_dot(offset));
            if across * across < width * width * length_squared
                && (0.0..nearest_along).contains(&along)
            {
                (nearest, nearest_along) = (Some(body), along);
            }
        };
        self.view.obstacles.iter().for_each(&mut consider);
        let is_third =
            |body: &&BodyView| body.id != self.me.body.id && body.id != self.enemy.body.id;
        self.view.units.iter().map(|unit| &unit.body).filter(is_third).for_each(consider);
        nearest
    }

    pub fn sees_enemy(&self) -> bool {
        self.first_between(self.position, self.enemy.body.position(), 0.015).is_none()
    }

    /// Adds the gun to a move: it charges whenever it can, and fires at the enemy once it holds
    /// the charge `wanted`, or enough to kill.
    pub fn shoot(&self, action: UnitAction, wanted: f64) -> UnitAction {
        let charge = self.charge_of(self.me);
        let is_enough =
            charge >= wanted || charge * self.handbook.damage >= f64::from(self.enemy.health);
        UnitAction { start_charging: true, fire: is_enough && self.would_hit(), ..action }
    }

    /// How far the enemy gets while a shot flies. It seldom drives on for all of that time.
    fn enemys_way(&self) -> Vec2 {
        if self.handbook.shot_speed == 0.0 {
            return Vec2::ZERO;
        }
        let flight = (self.to_enemy.length() - 2.0 * self.me.body.radius).max(0.0)
            / self.handbook.shot_speed;
        self.enemy.body.velocity() * flight * 0.7
    }

    fn would_hit(&self) -> bool {
        let heading = direction(self.me.heading);
        let to_meeting = self.to_enemy + self.enemys_way();
        let range = heading.dot(to_meeting);
        range > 0.0
            && heading.perp_dot(to_meeting).abs() < self.enemy.body.radius * 0.8
            && self
                .first_between(self.position, self.position + heading * range, CLEARANCE)
                .is_none()
    }
}
