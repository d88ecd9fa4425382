//! What a RoboMaster strategy is given each tick, and what it answers.

use botfield_core::{Game, Pose, Seat, Sensed, Vec2};
use serde::{Deserialize, Serialize};

use super::grid::ZONES;
use super::unit::Life;
use super::{RoboMaster, UNITS, team_of};

/// What a seat's robots see between them.
#[derive(Debug, Clone, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct View {
    /// 0 for red and 1 for blue.
    pub team: usize,
    /// Seconds played.
    pub time: f64,
    /// Seconds until time is up.
    pub time_left: f64,
    /// Red's and blue's.
    pub scores: [i64; 2],
    /// What its team scored in the last tick.
    pub reward: i64,
    /// Its own robots, and those in the square around any of them, in the order of their ids.
    pub units: Vec<UnitView>,
}

/// A robot's class.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A light gun.
    #[default]
    Infantry,
    /// A slow, heavy gun.
    Hero,
    /// A fast gun and much health, but no second life within a match.
    Sentry,
}

/// A robot.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct UnitView {
    /// Red's infantry, hero and sentry are 0 to 2, and blue's 3 to 5.
    pub id: usize,
    /// Its team.
    pub team: usize,
    /// Its class.
    pub kind: Kind,
    /// Where it is. One that has left the field is at its spawn.
    #[serde(flatten)]
    pub pose: Pose,
    /// Where its gun points, which picks its target. The angle of its pose is ahead of this while a
    /// robot with wheels turns.
    pub heading: f64,
    /// Whether it can drive and attack.
    pub is_alive: bool,
    /// Whether it is in the central zone.
    pub in_centre: bool,
    /// Whether it is in its own team's reload zone.
    pub in_reload: bool,
    /// What only its own seat knows.
    #[serde(flatten)]
    pub gauges: Option<Gauges>,
}

/// The inner state of a robot.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct Gauges {
    /// It is dead at 0.
    pub health: i32,
    /// Its class's.
    pub max_health: i32,
    /// Those left.
    pub bullets: i32,
    /// Its class's.
    pub max_bullets: i32,
    /// Seconds until it can attack again.
    pub cooldown: f64,
    /// Seconds until it is reborn, at the earliest.
    pub rebirth: f64,
}

/// One seat's move. A robot that isn't named stops.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// Entries for other seats' robots are ignored.
    #[serde(default)]
    pub units: Vec<UnitAction>,
}

/// One robot's move.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnitAction {
    /// The robot.
    pub id: usize,
    /// Forward, from -1 to 1.
    #[serde(default)]
    pub velocity: f64,
    /// Counter-clockwise, from -1 to 1.
    #[serde(default)]
    pub rotation: f64,
    /// Whether it fires, if it can.
    #[serde(default)]
    pub attack: bool,
}

impl UnitAction {
    /// A move from its velocity and rotation, and whether it attacks.
    pub fn new(id: usize, [velocity, rotation]: [f64; 2], attack: bool) -> Self {
        Self { id, velocity, rotation, attack }
    }
}

impl Kind {
    pub(super) const ALL: [Self; 3] = [Self::Infantry, Self::Hero, Self::Sentry];

    pub(super) fn of(unit: usize) -> Self {
        Self::ALL[unit % 3]
    }

    pub(super) fn letter(self) -> String {
        self.name()[..1].to_uppercase()
    }

    pub(super) fn name(self) -> &'static str {
        ["infantry", "hero", "sentry"][self as usize]
    }
}

impl View {
    pub(super) fn unit(&self, id: usize) -> Option<&UnitView> {
        self.units.iter().find(|unit| unit.id == id)
    }
}

/// Whether some of a robot at `other` may show in the square around `place`. `range` is its half side plus a robot's reach.
#[inline]
pub(super) fn is_in_sight(place: Vec2, other: Vec2, range: f64) -> bool {
    ((other.x - place.x).abs() < range) & ((other.y - place.y).abs() < range)
}

impl RoboMaster {
    #[inline]
    pub(super) fn write_view(&self, seat: usize, sensed: &Sensed, view: &mut View) {
        let Seat { team, units } = &self.seats[seat];
        let (own, range) = (units[0]..units[0] + units.len(), self.sight_range());
        (view.team, view.scores, view.reward) =
            (*team, self.scores, self.scores[*team] - self.scores_before[*team]);
        (view.time, view.time_left) =
            (f64::from(self.tick) * self.settings.tick, self.seconds_left());
        view.units.clear();
        view.units.reserve(UNITS);
        let poses: [Pose; UNITS] =
            std::array::from_fn(|id| self.shown_pose(id, sensed.bodies[id].pose));
        for (id, unit) in self.units.iter().enumerate() {
            let sees_it = |eye: usize| {
                is_in_sight(poses[eye].position(), poses[id].position(), range)
                    && self.units[eye].is_alive()
            };
            let is_own = own.contains(&id);
            if !is_own && (unit.is_benched || !own.clone().any(sees_it)) {
                continue;
            }
            view.units.push(UnitView {
                id,
                team: team_of(id),
                kind: Kind::of(id),
                pose: poses[id],
                heading: self.shown_pose(id, sensed.bodies[id].actual_pose()).angle,
                is_alive: unit.is_alive(),
                in_centre: unit.ground == ZONES[0],
                in_reload: unit.ground == ZONES[1 + team_of(id)],
                gauges: is_own.then(|| Gauges {
                    health: unit.health,
                    max_health: unit.class.health,
                    bullets: unit.bullets,
                    max_bullets: unit.class.bullets,
                    cooldown: self.seconds_until(unit.ready_at),
                    rebirth: if let Life::Dead { until } = unit.life {
                        self.seconds_until(until)
                    } else {
                        0.0
                    },
                }),
            });
        }
    }
}
