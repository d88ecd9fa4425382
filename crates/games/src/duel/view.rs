//! What a duel's strategy is given each tick, and what it answers.

use botfield_core::{BodyState, Game, Pose, Sensed, Size, Vec2};
use serde::{Deserialize, Serialize};

use super::{Duel, Pickup};

/// The whole field: the duel hides nothing.
#[derive(Debug, Clone, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct View {
    /// The team that this view is for.
    pub team: usize,
    /// How many teams there are.
    pub teams: usize,
    /// The field.
    #[serde(flatten)]
    pub size: Size,
    /// Seconds played.
    pub time: f64,
    /// Seconds until time is up.
    pub time_left: f64,
    /// Every team's units, dead ones too. A unit's id is its index here.
    pub units: Vec<UnitView>,
    /// What can be pushed and hidden behind.
    pub obstacles: Vec<BodyView>,
    /// Those in flight. A beam never is.
    pub shots: Vec<ShotView>,
    /// Those that lie on the floor.
    pub pickups: Vec<PickupView>,
}

/// A shot in flight.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ShotView {
    /// Metres to the right.
    pub x: f64,
    /// Metres up.
    pub y: f64,
    /// Metres a second along x.
    pub vx: f64,
    /// Metres a second along y.
    pub vy: f64,
    /// The team that fired it.
    pub team: usize,
    /// What a hit takes.
    pub damage: i32,
}

/// A disc on the floor that goes to the first robot to touch it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PickupView {
    /// What it gives.
    pub kind: PickupKind,
    /// Metres to the right.
    pub x: f64,
    /// Metres up.
    pub y: f64,
    /// Metres.
    pub radius: f64,
    /// Seconds until it is gone.
    pub time_left: f64,
}

/// What a pickup gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PickupKind {
    /// Health, up to the full.
    Health = 1,
    /// A faster reload, for a while.
    Reload = 2,
    /// A shield that stops one shot, for a while.
    Shield = 3,
}

impl PickupKind {
    pub(super) const ALL: [Self; 3] = [Self::Health, Self::Reload, Self::Shield];
}

/// A robot.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct UnitView {
    /// Its place and motion.
    #[serde(flatten)]
    pub body: BodyView,
    /// Where its gun points when this tick's commands take effect, which is what the referee judges.
    /// The angle of its pose is ahead of this while it turns.
    pub heading: f64,
    /// Its team.
    pub team: usize,
    /// It is dead at 0.
    pub health: i32,
    /// Minus the ticks of reload left, 0 when idle, or the ticks charged so far.
    pub charge: i32,
    /// Seconds left of its shield.
    pub shield: f64,
    /// Seconds left of its faster reload.
    pub fast_reload: f64,
}

/// A round body.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BodyView {
    /// Unique among units and obstacles.
    pub id: usize,
    /// Where it is predicted to be when this tick's commands take effect.
    #[serde(flatten)]
    pub pose: Pose,
    /// Metres.
    pub radius: f64,
    /// Metres a second along x.
    pub vx: f64,
    /// Metres a second along y.
    pub vy: f64,
    /// Radians a second, counter-clockwise.
    pub spin: f64,
    /// Where a camera last saw it.
    pub raw: Pose,
    /// Seconds since that picture was taken.
    pub raw_age: f64,
}

impl BodyView {
    pub(super) fn new(id: usize, radius: f64, state: &BodyState) -> Self {
        let BodyState { pose, velocity: [vx, vy], spin, raw, raw_age, .. } = *state;
        Self { id, pose, radius, vx, vy, spin, raw, raw_age }
    }

    pub(super) fn position(&self) -> Vec2 {
        self.pose.position()
    }

    pub(super) fn velocity(&self) -> Vec2 {
        Vec2::new(self.vx, self.vy)
    }
}

/// One team's move. A unit that isn't named stops.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// Entries for other teams' units are ignored.
    #[serde(default)]
    pub units: Vec<UnitAction>,
}

/// One unit's move.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnitAction {
    /// The unit.
    pub id: usize,
    /// The left motor, from -1 to 1.
    #[serde(default)]
    pub left: f64,
    /// The right motor, from -1 to 1.
    #[serde(default)]
    pub right: f64,
    /// Only an idle gun obeys.
    #[serde(default)]
    pub start_charging: bool,
    /// Only a charging gun obeys.
    #[serde(default)]
    pub fire: bool,
}

impl UnitAction {
    /// Sets a unit's motors, and leaves its gun alone.
    pub fn drive(id: usize, [left, right]: [f64; 2]) -> Self {
        Self { id, left, right, ..Self::default() }
    }
}

impl Duel {
    #[inline]
    pub(super) fn write_view(&self, seat: usize, sensed: &Sensed, view: &mut View) {
        let body =
            |id: usize| BodyView::new(id, self.setup.bodies[id].shape.reach(), &sensed.bodies[id]);
        (view.team, view.teams, view.size) =
            (self.seats[seat].team, self.seats.len(), self.setup.size);
        view.time = f64::from(self.tick) * self.settings.tick;
        view.time_left = self.seconds_left();
        view.units.clear();
        view.units.extend(self.units.iter().enumerate().map(|(id, unit)| UnitView {
            body: body(id),
            heading: sensed.bodies[id].actual_pose().angle,
            team: unit.team,
            health: unit.health,
            charge: unit.gun.charge(),
            shield: self.seconds_until(unit.shield_until),
            fast_reload: self.seconds_until(unit.fast_reload_until),
        }));
        view.obstacles.clear();
        view.obstacles.extend((self.units.len()..self.setup.bodies.len()).map(body));
        view.shots.clear();
        view.pickups.clear();
        if self.has_beams() && self.settings.pickups.period == 0.0 {
            return;
        }
        view.shots.reserve(self.flying.capacity());
        view.shots.extend(self.shots_in_sight().map(|shot| {
            let ([x, y], [vx, vy]) =
                (shot.place.to_array(), (shot.direction * self.settings.gun.shot_speed).to_array());
            ShotView {
                x,
                y,
                vx,
                vy,
                team: self.units[shot.shooter].team,
                damage: (self.settings.gun.damage * shot.power).round() as i32,
            }
        }));
        view.pickups.reserve(self.pickups.capacity());
        view.pickups.extend(self.pickups.iter().map(|&Pickup { kind, place, until }| PickupView {
            kind,
            x: place.x,
            y: place.y,
            radius: self.settings.pickups.radius,
            time_left: self.seconds_until(until),
        }));
    }
}
