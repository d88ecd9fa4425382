//! Encodes the general view as the observation of one unit (robot) for reinforcement learning: a
//! vector, or a picture with a short vector. `docs/reference/learning.md` gives the layout.
//!
//! One network plays every seat, so nothing is ordered by its id, which differs between seats. What
//! isn't in the unit's own frame is turned so that each team seems to start where the first does.

mod order;
mod picture;
#[cfg(test)]
mod tests;

use std::f64::consts::{FRAC_PI_4, PI};

use botfield_core::{ObservationEncoder, ObservationKind, Pose, Vec2, direction};
use botfield_sim::physics::distance_along_ray;
use order::{count_names, robot_order, value_order};
use picture::Sprites;

use super::declaration::Roster;
use super::{Refereed, RobotView, Settings, View, ZoneView};
use crate::duel::BodyView;
use crate::observation_helpers::{ahead_and_left, picture_side, vector_writer};

// How many values each part of the vector has. With a picture, the vector has only the first part
// and the published values.
const OBSERVER_VALUES: usize = 7;
const POSITION_VALUES: usize = 2;
const WALL_RAYS: usize = 8;
const ROBOT_VALUES: usize = 8;
const BALL_VALUES: usize = 5;
const OBSTACLE_VALUES: usize = 4;
const ZONE_VALUES: usize = 6;
/// The speed of a ball that is observed as 1, as a multiple of a robot's top speed.
const BALL_SPEED_SCALE: f64 = 2.0;

/// Encodes the observations of any unit in one game.
pub(super) struct GeneralEncoder {
    roster: Roster,
    /// Each distinct name of a zone, with the number of zones that have it.
    zone_names: Vec<(String, usize)>,
    /// For each robot, the names of the values that `setup` publishes, in the order that it sees.
    value_names: Vec<Vec<String>>,
    top_speed: f64,
    /// The fastest that a robot turns, in radians a second.
    top_spin: f64,
    duration: f64,
    /// The picture's side in pixels, or 0 if observations are vectors.
    picture_side: usize,
    sprites: Sprites,
}

/// Maps any number into the range from -1 to 1.
fn squash(value: f64) -> f64 {
    value / (1.0 + value.abs())
}

/// Returns the pose as the view's team sees it. For odd teams the field is given half a turn.
fn from_own_side(view: &View, pose: Pose) -> Pose {
    if view.team.is_multiple_of(2) {
        return pose;
    }
    Pose::new(view.size.width - pose.x, view.size.height - pose.y, pose.angle + PI)
}

/// Returns 0 for a zone of the view's team, 1 for a rival's, and 2 for one of no team.
fn ownership(view: &View, zone: &ZoneView) -> usize {
    zone.team.map_or(2, |team| usize::from(team != view.team))
}

/// Returns the bodies in the order of their distance from `origin`.
fn nearest_first(bodies: &[BodyView], origin: Vec2) -> Vec<&BodyView> {
    let mut sorted = Vec::from_iter(bodies);
    sorted.sort_by(|a, b| a.position().distance(origin).total_cmp(&b.position().distance(origin)));
    sorted
}

impl GeneralEncoder {
    pub fn new(settings: &Settings, kind: ObservationKind) -> Self {
        let roster = settings.declaration.roster.clone();
        Self {
            zone_names: count_names(&roster.zones),
            value_names: (0..roster.robots.len()).map(|id| value_order(&roster, id)).collect(),
            roster,
            top_speed: settings.robot.top_speed,
            top_spin: 2.0 * settings.robot.top_speed / settings.robot.wheelbase,
            duration: settings.duration,
            picture_side: picture_side(kind),
            sprites: Sprites::new(),
        }
    }

    fn speed_of(&self, robot: &RobotView) -> f64 {
        robot.body.velocity().dot(robot.body.pose.heading()) / self.top_speed
    }

    /// Appends what no picture shows: the unit's own state, the scores and the published values.
    fn append_state(&self, view: &View, observer: &RobotView, append: &mut impl FnMut(&[f64])) {
        let rivals = view.scores.iter().enumerate().filter(|(team, _)| *team != view.team);
        let lead = view.scores[view.team] - rivals.map(|(_, score)| *score).max().unwrap_or(0);
        append(&from_own_side(view, observer.body.pose).heading().to_array());
        append(&[self.speed_of(observer), observer.body.spin / self.top_spin, observer.limit]);
        append(&[view.time_left / self.duration, squash(lead as f64)]);
        for name in &self.value_names[observer.body.id] {
            let published = view.values.iter().rfind(|published| published.name == *name);
            append(&[published.map_or(0.0, |published| squash(published.value))]);
        }
    }

    /// Appends where everything is. Each thing's first value says whether it is seen, and all the
    /// values of a hidden one are 0.
    fn append_field(&self, view: &View, observer: &RobotView, append: &mut impl FnMut(&[f64])) {
        let pose = observer.body.pose;
        let extent = Vec2::new(view.size.width, view.size.height);
        // Lengths are fractions of the field's diagonal, which keeps them between -1 and 1.
        let diagonal = extent.length();
        let in_own_frame = |vector: Vec2| ahead_and_left(pose.heading(), vector);
        let offset_to = |point: Vec2| in_own_frame((point - pose.position()) / diagonal);

        append(&(from_own_side(view, pose).position() / extent * 2.0 - 1.0).to_array());
        for ray in (0..WALL_RAYS).map(|index| direction(pose.angle + FRAC_PI_4 * index as f64)) {
            let hits = (view.walls.iter())
                .filter_map(|wall| distance_along_ray(pose.position(), ray, wall.shape, wall.pose));
            append(&[hits.fold(diagonal, f64::min) / diagonal]);
        }
        for id in robot_order(&self.roster, observer.body.id).skip(1) {
            let Some(robot) = view.robots.iter().find(|robot| robot.body.id == id) else {
                append(&[0.0; ROBOT_VALUES]);
                continue;
            };
            append(&[1.0, f64::from(robot.team == view.team)]);
            append(&offset_to(robot.body.position()));
            append(&in_own_frame(robot.body.pose.heading()));
            append(&[self.speed_of(robot), robot.limit]);
        }
        for ball in nearest_first(&view.balls, pose.position()) {
            append(&[1.0]);
            append(&offset_to(ball.position()));
            append(&in_own_frame(ball.velocity() / (BALL_SPEED_SCALE * self.top_speed)));
        }
        (view.balls.len()..self.roster.balls).for_each(|_| append(&[0.0; BALL_VALUES]));
        for obstacle in nearest_first(&view.obstacles, pose.position()) {
            append(&[1.0]);
            append(&offset_to(obstacle.position()));
            append(&[2.0 * obstacle.radius / diagonal]);
        }
        (view.obstacles.len()..self.roster.obstacles).for_each(|_| append(&[0.0; OBSTACLE_VALUES]));
        for (name, count) in &self.zone_names {
            let centre = |zone: &ZoneView| Vec2::new(zone.x, zone.y);
            let distance = |zone: &ZoneView| centre(zone).distance(pose.position());
            let mut zones = Vec::from_iter(view.zones.iter().filter(|zone| zone.name == *name));
            zones.sort_by(|a, b| {
                ownership(view, a)
                    .cmp(&ownership(view, b))
                    .then(distance(a).total_cmp(&distance(b)))
            });
            for zone in zones.iter().take(*count) {
                append(&[1.0, [1.0, -1.0, 0.0][ownership(view, zone)]]);
                append(&offset_to(centre(zone)));
                append(&[zone.width / diagonal, zone.height / diagonal]);
            }
            (zones.len()..*count).for_each(|_| append(&[0.0; ZONE_VALUES]));
        }
    }
}

impl ObservationEncoder<Refereed> for GeneralEncoder {
    fn shape(&self) -> (usize, usize) {
        let state = OBSERVER_VALUES + self.value_names[0].len();
        let field = POSITION_VALUES
            + WALL_RAYS
            + ROBOT_VALUES * (self.roster.robots.len() - 1)
            + BALL_VALUES * self.roster.balls
            + OBSTACLE_VALUES * self.roster.obstacles
            + ZONE_VALUES * self.roster.zones.len();
        (if self.picture_side > 0 { state } else { state + field }, self.picture_side)
    }

    fn observe(&self, view: &View, id: usize, numbers: &mut [f32], picture: &mut [u8]) {
        let mut append = vector_writer(numbers);
        // A team always sees its own robots.
        let Some(observer) = view.robots.iter().find(|robot| robot.body.id == id) else { return };
        self.append_state(view, observer, &mut append);
        if self.picture_side > 0 {
            self.sprites.draw(view, id, self.picture_side, picture);
        } else {
            self.append_field(view, observer, &mut append);
        }
    }
}
