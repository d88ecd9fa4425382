//! The general view: what a strategy gets each tick, in any game that has a referee.

use botfield_core::{Game, Sensed, Size, Wall};
use serde::Serialize;

use super::Refereed;
use super::ruling::is_hidden_from;
use crate::duel::BodyView;

/// What one team may know. Whatever the referee hides from it is left out of the lists.
#[derive(Debug, Clone, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct View {
    /// The team that this view is for.
    pub team: usize,
    /// The field's size.
    #[serde(flatten)]
    pub size: Size,
    /// The seconds played so far.
    pub time: f64,
    /// The seconds until time is up.
    pub time_left: f64,
    /// Each team's score.
    pub scores: Vec<i64>,
    /// Every team's robots. A team always sees its own.
    pub robots: Vec<RobotView>,
    /// The obstacles, which robots can push.
    pub obstacles: Vec<BodyView>,
    /// The balls.
    pub balls: Vec<BodyView>,
    /// The named areas of the floor.
    pub zones: Vec<ZoneView>,
    /// The numbers that the referee publishes.
    pub values: Vec<ValueView>,
    /// The walls, for a learner's observations. Other strategies get them once, at the start.
    #[serde(skip)]
    pub(super) walls: Vec<Wall>,
}

/// A robot.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RobotView {
    /// The robot's pose and motion.
    #[serde(flatten)]
    pub body: BodyView,
    /// The direction in radians that the referee judges. While the robot turns, the angle of its
    /// pose is ahead of this, to make up for the motors' lag.
    pub heading: f64,
    /// The team that the robot belongs to.
    pub team: usize,
    /// The largest motor command that the robot obeys, from 0 to 1. At 0 it is disabled.
    pub limit: f64,
}

/// A named disc, or a rectangle along the axes, on the floor.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ZoneView {
    /// The zone's name, which several zones may share.
    pub name: String,
    /// The centre's distance from the field's left edge, in metres.
    pub x: f64,
    /// The centre's distance from the field's bottom edge, in metres.
    pub y: f64,
    /// The size along x, in metres. For a disc it is the diameter.
    pub width: f64,
    /// The size along y, in metres. For a disc it is the diameter.
    pub height: f64,
    /// Whether the zone is a disc.
    pub is_round: bool,
    /// The team that the zone belongs to, if any.
    pub team: Option<usize>,
}

/// A number that the referee publishes.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ValueView {
    /// The number's name.
    pub name: String,
    /// The number. A flag is 0 or 1.
    pub value: f64,
}

impl Refereed {
    /// Returns whether `team` sees `body`.
    pub(super) fn sees(&self, team: usize, body: usize) -> bool {
        self.roster().robots.get(body) == Some(&team)
            || !is_hidden_from(self.state.hidden_bits(body), team)
    }

    /// Overwrites `view` with what `team` sees.
    pub(super) fn write_view(&self, team: usize, sensed: &Sensed, view: &mut View) {
        let roster = self.roster();
        let seen = |ids: std::ops::Range<usize>| {
            ids.filter(move |id| self.sees(team, *id)).map(|id| {
                BodyView::new(id, self.setup.bodies[id].bounding_radius(), &sensed.bodies[id])
            })
        };
        let first_obstacle = roster.robots.len();
        let first_ball = first_obstacle + roster.obstacles;
        view.team = team;
        view.size = self.setup.size;
        view.time = f64::from(self.tick) * self.settings.tick;
        view.time_left = self.seconds_left();
        view.scores.clone_from(&self.state.scores);
        view.walls.clone_from(&self.setup.walls);
        view.robots.clear();
        view.robots.extend(seen(0..first_obstacle).map(|body| RobotView {
            body,
            heading: sensed.bodies[body.id].pose_without_lead().angle,
            team: roster.robots[body.id],
            limit: self.limit_of(body.id),
        }));
        view.obstacles.clear();
        view.obstacles.extend(seen(first_obstacle..first_ball));
        view.balls.clear();
        view.balls.extend(seen(first_ball..roster.bodies()));
        let zones = self.state.zones.iter().filter(|zone| !is_hidden_from(zone.hidden, team));
        view.zones.clear();
        view.zones.extend(zones.map(|zone| ZoneView {
            name: zone.name.clone(),
            x: zone.x,
            y: zone.y,
            width: zone.width,
            height: zone.height,
            is_round: zone.is_round,
            team: zone.team,
        }));
        // A value for this team alone takes the place of a public one of the same name.
        let all = &self.state.values;
        let has_own = |name| all.iter().any(|it| it.only_for == Some(team) && it.name == name);
        let values = all.iter().filter(|it| {
            it.only_for.map_or_else(|| !has_own(it.name.as_str()), |only| only == team)
        });
        view.values.clear();
        view.values.extend(values.map(|it| ValueView { name: it.name.clone(), value: it.value }));
    }
}
