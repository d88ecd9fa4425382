//! A ruling: what a referee decided at the start of a match, or in one tick.
//!
//! A ruling holds only what has changed. A replay stores each one, so it needs no referee.

use botfield_core::{Edge, EventKind, Placement, Pose, Stats, Wall};
use serde::{Deserialize, Serialize};

use super::declaration::MAX_NAME_BYTES;
use super::settings::{OBSTACLE_RADIUS, Settings};

// The SDK refuses more of each with the referee's line, so these guard against a damaged replay.
const MAX_BODIES: usize = 64;
const MAX_WALLS: usize = 64;
const MAX_NAMED: usize = 32;
const MAX_DRAWINGS: usize = 256;
const MAX_TEXT_BYTES: usize = 80;
/// The largest length or coordinate of a wall, a zone or a drawing, in metres.
const MAX_LENGTH: f64 = 100.0;
const MAX_SCORE: u64 = i32::MAX as u64;

/// What a referee decided. A part that is `None` stays as it was.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Ruling {
    /// Only the first ruling of a match has this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layout: Option<Layout>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scores: Option<Vec<i64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stats: Option<Vec<Stats>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub robots: Option<Vec<RobotRuling>>,
    /// For each body, a bit for each team that can't see it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hidden: Option<Vec<u8>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zones: Option<Vec<Zone>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Vec<PublishedValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drawings: Option<Vec<Drawing>>,
    /// The words that are shown across the field, or none if it is empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub announcement: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub placements: Vec<Placement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<End>,
}

/// The bodies and walls of a match, and the drawings that last throughout it.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub(super) struct Layout {
    pub robots: Vec<RobotStart>,
    pub obstacles: Vec<ObstacleStart>,
    pub balls: Vec<Pose>,
    /// The walls inside the field.
    pub walls: Vec<Wall>,
    pub drawings: Vec<Drawing>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct RobotStart {
    pub team: usize,
    pub pose: Pose,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct ObstacleStart {
    pub radius: f64,
    pub pose: Pose,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct RobotRuling {
    /// The largest motor command that the robot obeys, from 0 to 1.
    pub limit: f64,
    pub leds: u8,
}

/// A named disc, or a rectangle along the axes, on the floor.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Zone {
    pub name: String,
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub is_round: bool,
    pub team: Option<usize>,
    /// The colour as 0xRRGGBB, if it isn't the team's.
    pub colour: Option<u32>,
    /// A bit for each team that can't see the zone.
    pub hidden: u8,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct PublishedValue {
    pub name: String,
    pub value: f64,
    /// The only team that is told the value, if not all are.
    pub only_for: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Drawing {
    pub at: Anchor,
    pub figure: DrawnFigure,
    /// The colour, as 0xRRGGBB.
    pub colour: u32,
    /// The only team whose keyboard player sees the drawing, if not all do.
    pub only_for: Option<usize>,
}

/// Where a drawing is. One that is anchored to a body moves with it, also on a projector.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Anchor {
    Body(usize),
    Point([f64; 2]),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum DrawnFigure {
    Line {
        to: Anchor,
    },
    Circle {
        radius: f64,
        is_filled: bool,
    },
    Rectangle {
        width: f64,
        height: f64,
        is_filled: bool,
    },
    Gauge {
        radius: f64,
        fraction: f64,
    },
    Text {
        text: String,
    },
    /// Not a shape, but an event that pages mark.
    Effect {
        kind: EventKind,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct End {
    pub winner: Option<usize>,
    pub reason: String,
}

/// Returns whether `hidden`, which has a bit for each team, hides something from `team`.
pub(super) fn is_hidden_from(hidden: u8, team: usize) -> bool {
    hidden >> team & 1 == 1
}

fn are_lengths(lengths: &[f64]) -> bool {
    lengths.iter().all(|length| length.abs() <= MAX_LENGTH)
}

fn is_text(text: &str, max_bytes: usize) -> bool {
    text.len() <= max_bytes && !text.contains(char::is_control)
}

impl Drawing {
    fn is_valid(&self, bodies: usize) -> bool {
        let is_valid = |anchor| match anchor {
            Anchor::Body(body) => body < bodies,
            Anchor::Point(point) => are_lengths(&point),
        };
        is_valid(self.at)
            && match self.figure {
                DrawnFigure::Line { to } => is_valid(to),
                DrawnFigure::Circle { radius, .. } => are_lengths(&[radius]),
                DrawnFigure::Rectangle { width, height, .. } => are_lengths(&[width, height]),
                DrawnFigure::Gauge { radius, fraction } => are_lengths(&[radius, fraction]),
                DrawnFigure::Effect { .. } => true,
                DrawnFigure::Text { ref text } => is_text(text, MAX_TEXT_BYTES),
            }
    }
}

impl Ruling {
    /// Returns the name of the first part that doesn't fit the game, if there is one.
    pub fn invalid_part(&self, settings: &Settings) -> Option<&'static str> {
        let roster = &settings.declaration.roster;
        let teams = settings.teams.unwrap_or_default() as usize;
        let bodies = roster.bodies();
        let is_team = |team: Option<usize>| team.is_none_or(|team| team < teams);
        let is_name = |name: &str| is_text(name, MAX_NAME_BYTES);
        let is_on_field = |pose: Pose| {
            Edge::all_clear(settings.size(), pose.position(), 0.0) && are_lengths(&[pose.angle])
        };
        let are_drawings = |all: &Vec<Drawing>| {
            all.len() <= MAX_DRAWINGS && all.iter().all(|drawing| drawing.is_valid(bodies))
        };
        let is_layout = |Layout { robots, obstacles, balls, walls, drawings }: &Layout| {
            let is_wall = |Wall { pose, shape, .. }: &Wall| {
                are_lengths(&[pose.x, pose.y, pose.angle, shape.bounding_radius()])
            };
            bodies <= MAX_BODIES
                && robots.iter().all(|robot| is_on_field(robot.pose))
                && obstacles
                    .iter()
                    .all(|it| is_on_field(it.pose) && OBSTACLE_RADIUS.contains(&it.radius))
                && balls.iter().copied().all(is_on_field)
                && walls.len() <= MAX_WALLS
                && walls.iter().all(is_wall)
                && are_drawings(drawings)
        };
        let are_scores = |all: &Vec<i64>| {
            all.len() == teams && all.iter().all(|score| score.unsigned_abs() <= MAX_SCORE)
        };
        let are_stats = |all: &Vec<Stats>| {
            let is_valid =
                |stats: &Stats| stats.len() <= MAX_NAMED && stats.keys().all(|name| is_name(name));
            all.len() == teams && all.iter().all(is_valid)
        };
        let are_robots = |all: &Vec<RobotRuling>| {
            all.len() == roster.robots.len()
                && all.iter().all(|robot| (0.0..=1.0).contains(&robot.limit))
        };
        let are_zones = |all: &Vec<Zone>| {
            let is_valid = |zone: &Zone| {
                is_name(&zone.name)
                    && is_team(zone.team)
                    && are_lengths(&[zone.x, zone.y, zone.width, zone.height])
            };
            all.len() == roster.zones.len() && all.len() <= MAX_NAMED && all.iter().all(is_valid)
        };
        let are_values = |all: &Vec<PublishedValue>| {
            all.len() <= MAX_NAMED && all.iter().all(|value| is_name(&value.name))
        };
        let is_placement =
            |placement: &Placement| placement.body < bodies && is_on_field(placement.pose);
        let parts = [
            ("layout", self.layout.iter().all(is_layout)),
            ("scores", self.scores.iter().all(are_scores)),
            ("stats", self.stats.iter().all(are_stats)),
            ("robots", self.robots.iter().all(are_robots)),
            ("hidden", self.hidden.iter().all(|all| all.len() == bodies)),
            ("zones", self.zones.iter().all(are_zones)),
            ("values", self.values.iter().all(are_values)),
            ("drawings", self.drawings.iter().all(are_drawings)),
            ("announcement", self.announcement.iter().all(|text| is_text(text, MAX_TEXT_BYTES))),
            ("placements", self.placements.iter().all(is_placement)),
            ("end", self.end.iter().all(|end| is_team(end.winner) && is_name(&end.reason))),
        ];
        parts.into_iter().find(|(_, is_valid)| !is_valid).map(|(name, _)| name)
    }
}
