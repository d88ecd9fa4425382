//! What a RoboMaster strategy is given each tick, and what it answers.
//!
//! A seat is one strategy's slot in the match, which commands a team or a single unit (robot).
//! Teams score in the central zone, and refill bullets and health in their own reload zones. A
//! spawn is where a robot starts and respawns.

use botfield_core::{Game, Pose, Seat, Sensed, Vec2};
use serde::{Deserialize, Serialize};

use super::RoboMaster;
use super::label_grid::{CENTRE_LABEL, reload_label};
use super::roster::{RobotClass, UNITS, team_of};
use super::unit::LifeState;

/// The state of the match, as far as a seat's robots can see it.
#[derive(Debug, Clone, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct View {
    /// The seat's team: 0 for red and 1 for blue.
    pub team: usize,
    /// The time played, in seconds.
    pub time: f64,
    /// The time left, in seconds.
    pub time_left: f64,
    /// The scores of red and blue.
    pub scores: [i64; 2],
    /// The points that the seat's team scored in the last tick.
    pub reward: i64,
    /// The seat's own robots, and the robots that its live ones see, ordered by id.
    pub units: Vec<UnitView>,
}

/// One robot, as a seat sees it.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct UnitView {
    /// Red's infantry, hero and sentry are 0 to 2, and blue's 3 to 5.
    pub id: usize,
    /// The robot's team: 0 for red and 1 for blue.
    pub team: usize,
    /// The robot's class.
    pub kind: RobotClass,
    /// The robot's pose. A robot that has left the field is reported at its spawn.
    #[serde(flatten)]
    pub pose: Pose,
    /// The direction of the gun, in radians, which decides the target. While a wheeled robot turns,
    /// the angle of `pose` is ahead of this, because it is predicted further to make up for the
    /// motors' lag.
    pub heading: f64,
    /// Whether the robot can drive and attack.
    pub is_alive: bool,
    /// Whether the robot is in the central zone.
    pub in_centre: bool,
    /// Whether the robot is in its own team's reload zone.
    pub in_reload: bool,
    /// The robot's health, bullets and timers, or `None` if another seat commands it.
    #[serde(flatten)]
    pub gauges: Option<UnitStatus>,
}

/// A robot's health, bullets and timers, which only its own seat knows.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct UnitStatus {
    /// The health left. The robot dies at 0.
    pub health: i32,
    /// The full health of the robot's class.
    pub max_health: i32,
    /// The number of bullets left.
    pub bullets: i32,
    /// The most bullets that the robot's class carries.
    pub max_bullets: i32,
    /// The time until the robot can attack again, in seconds.
    pub cooldown: f64,
    /// The least time until a dead robot respawns, in seconds. It is 0 for a live one.
    pub rebirth: f64,
}

/// One seat's commands for a tick. A robot that gets no command stops.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// The commands. Those for other seats' robots are ignored.
    #[serde(default)]
    pub units: Vec<UnitAction>,
}

/// One robot's command for a tick.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnitAction {
    /// The robot's id.
    pub id: usize,
    /// The forward speed, as a fraction of the maximum, from -1 to 1.
    #[serde(default)]
    pub velocity: f64,
    /// The counter-clockwise turn rate, as a fraction of the maximum, from -1 to 1.
    #[serde(default)]
    pub rotation: f64,
    /// Whether to fire, if the robot is ready and has a target.
    #[serde(default)]
    pub attack: bool,
}

impl UnitAction {
    /// Creates a command from `[velocity, rotation]` and whether to attack.
    pub fn new(id: usize, [velocity, rotation]: [f64; 2], attack: bool) -> Self {
        Self { id, velocity, rotation, attack }
    }
}

impl View {
    pub(super) fn unit(&self, id: usize) -> Option<&UnitView> {
        self.units.iter().find(|unit| unit.id == id)
    }
}

/// Returns whether `other` is within `range` metres of `position` along both axes. A robot's field
/// of view is such a square, and walls don't block it.
#[inline]
pub(super) fn is_in_sight(position: Vec2, other: Vec2, range: f64) -> bool {
    ((other.x - position.x).abs() < range) & ((other.y - position.y).abs() < range)
}

impl RoboMaster {
    /// Fills `view` with what a seat sees. It reuses the view's memory, so a tick allocates
    /// nothing.
    #[inline]
    pub(super) fn write_view(&self, seat: usize, sensed: &Sensed, view: &mut View) {
        let Seat { team, units } = &self.seats[seat];
        let commanded = units[0]..units[0] + units.len();
        let range = self.sight_range();
        view.team = *team;
        view.scores = self.scores;
        view.reward = self.scores[*team] - self.previous_scores[*team];
        view.time = f64::from(self.tick) * self.settings.tick;
        view.time_left = self.seconds_left();
        view.units.clear();
        view.units.reserve(UNITS);
        let poses: [Pose; UNITS] =
            std::array::from_fn(|id| self.shown_pose(id, sensed.bodies[id].pose));
        for (id, unit) in self.units.iter().enumerate() {
            let sees_it = |observer: usize| {
                is_in_sight(poses[observer].position(), poses[id].position(), range)
                    && self.units[observer].is_alive()
            };
            let is_commanded = commanded.contains(&id);
            // A parked robot is a dead one whose body has been moved off the map.
            if !is_commanded && (unit.is_parked || !commanded.clone().any(sees_it)) {
                continue;
            }
            view.units.push(UnitView {
                id,
                team: team_of(id),
                kind: RobotClass::of(id),
                pose: poses[id],
                heading: self.shown_pose(id, sensed.bodies[id].pose_without_lead()).angle,
                is_alive: unit.is_alive(),
                in_centre: unit.zone_label == CENTRE_LABEL,
                in_reload: unit.zone_label == reload_label(team_of(id)),
                gauges: is_commanded.then(|| UnitStatus {
                    health: unit.health,
                    max_health: unit.class.health,
                    bullets: unit.bullets,
                    max_bullets: unit.class.bullets,
                    cooldown: self.seconds_until(unit.ready_at),
                    rebirth: if let LifeState::Dead { until } = unit.life {
                        self.seconds_until(until)
                    } else {
                        0.0
                    },
                }),
            });
        }
    }
}
