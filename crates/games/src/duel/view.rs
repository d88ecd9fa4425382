//! The view of the match that a duel's strategy gets each tick.
//!
//! A unit is one robot, and a pickup is a power-up on the floor.

use botfield_core::{BodyState, Game, Pose, Sensed, Size, Vec2};
use serde::Serialize;

use super::Duel;
use super::pickups::{Pickup, PickupKind};
use super::terrain::Place;

/// The state of the whole match. The duel hides nothing from a strategy.
#[derive(Debug, Clone, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct View {
    /// The team that this view is for.
    pub team: usize,
    /// The number of teams.
    pub teams: usize,
    /// The field's size.
    #[serde(flatten)]
    pub size: Size,
    /// The seconds played so far.
    pub time: f64,
    /// The seconds until time is up.
    pub time_left: f64,
    /// Every team's units, dead ones too. A unit's id is its index here.
    pub units: Vec<UnitView>,
    /// The obstacles, which robots can push and hide behind.
    pub obstacles: Vec<BodyView>,
    /// The shots in flight. Beams are never listed, because they hit at once.
    pub shots: Vec<ShotView>,
    /// The pickups that lie on the field.
    pub pickups: Vec<PickupView>,
    /// The zone. If the rules have none, it lies at the field's centre with a radius of 0.
    pub zone: ZoneView,
}

/// The disc that drains the enemies of the team that holds it.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct ZoneView {
    /// The distance from the field's left edge, in metres.
    pub x: f64,
    /// The distance from the field's bottom edge, in metres.
    pub y: f64,
    /// The radius, in metres. A robot is inside if its centre is.
    pub radius: f64,
    /// The team that holds the zone.
    pub holder: Option<usize>,
    /// The seconds until the zone moves.
    pub time_left: f64,
    /// Where it moves to.
    pub next: Place,
}

impl ZoneView {
    pub(super) fn position(&self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }
}

/// A shot in flight.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ShotView {
    /// The distance from the field's left edge, in metres.
    pub x: f64,
    /// The distance from the field's bottom edge, in metres.
    pub y: f64,
    /// The velocity along x, in metres a second.
    pub vx: f64,
    /// The velocity along y, in metres a second.
    pub vy: f64,
    /// The team that fired the shot.
    pub team: usize,
    /// The health that a square hit on the front takes away, rounded.
    pub damage: i32,
}

/// A disc on the floor that goes to the first robot to touch it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PickupView {
    /// What the pickup gives.
    pub kind: PickupKind,
    /// The distance from the field's left edge, in metres.
    pub x: f64,
    /// The distance from the field's bottom edge, in metres.
    pub y: f64,
    /// The radius, in metres.
    pub radius: f64,
    /// The seconds until the pickup disappears.
    pub time_left: f64,
}

/// A robot, alive or dead.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct UnitView {
    /// The robot's pose and motion.
    #[serde(flatten)]
    pub body: BodyView,
    /// The gun's direction in radians when this tick's commands take effect. Shots are judged by
    /// it. While the robot turns, the angle of its pose is ahead of this, because that angle is
    /// predicted further to make up for the motors' lag.
    pub heading: f64,
    /// The team that the robot belongs to.
    pub team: usize,
    /// The health that is left. At 0 the robot is dead.
    pub health: i32,
    /// The ticks charged so far, 0 when the gun is idle, or minus the ticks of reload left.
    pub charge: i32,
    /// The seconds of shield that are left.
    pub shield: f64,
    /// The seconds of faster reload that are left.
    pub fast_reload: f64,
}

/// The pose and motion of a round body, which is a robot or an obstacle.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BodyView {
    /// The body's id, which is unique among units and obstacles.
    pub id: usize,
    /// The pose predicted for when this tick's commands take effect.
    #[serde(flatten)]
    pub pose: Pose,
    /// The radius, in metres.
    pub radius: f64,
    /// The velocity along x, in metres a second.
    pub vx: f64,
    /// The velocity along y, in metres a second.
    pub vy: f64,
    /// The rate of turn, in radians a second counter-clockwise.
    pub spin: f64,
    /// The pose that a camera last measured.
    pub raw: Pose,
    /// The seconds since `raw` was measured.
    pub raw_age: f64,
}

impl BodyView {
    pub(crate) fn new(id: usize, radius: f64, state: &BodyState) -> Self {
        let BodyState { pose, velocity: [vx, vy], spin, raw, raw_age, .. } = *state;
        Self { id, pose, radius, vx, vy, spin, raw, raw_age }
    }

    pub(crate) fn position(&self) -> Vec2 {
        self.pose.position()
    }

    pub(crate) fn velocity(&self) -> Vec2 {
        Vec2::new(self.vx, self.vy)
    }
}

impl Duel {
    /// Overwrites `view` with what the strategy numbered `seat` sees, and reuses its memory.
    #[inline]
    pub(super) fn write_view(&self, seat: usize, sensed: &Sensed, view: &mut View) {
        let body = |id: usize| {
            BodyView::new(id, self.setup.bodies[id].shape.bounding_radius(), &sensed.bodies[id])
        };
        view.team = self.seats[seat].team;
        view.teams = self.seats.len();
        view.size = self.setup.size;
        view.time = f64::from(self.tick) * self.settings.tick;
        view.time_left = self.seconds_left();
        view.units.clear();
        view.units.extend(self.units.iter().enumerate().map(|(id, unit)| UnitView {
            body: body(id),
            heading: sensed.bodies[id].pose_without_lead().angle,
            team: unit.team,
            health: unit.health,
            charge: unit.gun.signed_charge(),
            shield: self.seconds_until(unit.shield_until),
            fast_reload: self.seconds_until(unit.fast_reload_until),
        }));
        view.obstacles.clear();
        view.obstacles.extend((self.units.len()..self.setup.bodies.len()).map(body));
        view.zone = ZoneView {
            x: self.zone.centre.x,
            y: self.zone.centre.y,
            radius: if self.settings.has_zone() { self.settings.zone.radius } else { 0.0 },
            holder: self.zone.holder,
            time_left: self.seconds_until(self.zone.move_tick),
            next: Place::at(self.zone.next_centre),
        };
        view.shots.clear();
        view.pickups.clear();
        // With beams and with pickups turned off, both lists stay empty.
        if self.has_beams() && self.settings.pickups.period == 0.0 {
            return;
        }
        view.shots.reserve(self.flying_shots.capacity());
        view.shots.extend(self.visible_shots().map(|shot| {
            let velocity = shot.direction * self.settings.gun.shot_speed;
            ShotView {
                x: shot.position.x,
                y: shot.position.y,
                vx: velocity.x,
                vy: velocity.y,
                team: self.units[shot.shooter].team,
                damage: self.settings.gun.damage_of(shot.power, 0.0, 1.0).round() as i32,
            }
        }));
        view.pickups.reserve(self.pickups.capacity());
        view.pickups.extend(self.pickups.iter().map(|&Pickup { kind, position, expiry_tick }| {
            PickupView {
                kind,
                x: position.x,
                y: position.y,
                radius: self.settings.pickups.radius,
                time_left: self.seconds_until(expiry_tick),
            }
        }));
    }
}
