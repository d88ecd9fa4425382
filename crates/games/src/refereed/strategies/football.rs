//! How `scripted` plays football. The robot that is best placed goes for the ball, the one nearest
//! to its own goal guards that, and any other waits behind the ball for a rebound.

use botfield_core::Vec2;

use super::driver::Driver;
use super::striker::Striker;
use crate::duel::BodyView;
use crate::refereed::{RobotView, View, ZoneView};

/// Another robot takes over as striker if its way is shorter by this many radii.
const HANDOVER_MARGIN: f64 = 1.0;
/// The guard stands this many radii in front of its goal's centre, or else outside its `area`.
const GUARD_DISTANCE: f64 = 2.5;
/// The guard moves across by this fraction of the ball's distance from the field's axis.
const GUARD_TRACKING: f64 = 0.5;
/// The other robots keep this many radii from the ball.
const STRIKER_ROOM: f64 = 5.0;
/// The supporter stays this many radii behind the ball.
const SUPPORT_DISTANCE: f64 = 3.5;

/// What a team remembers from tick to tick.
#[derive(Default)]
pub(super) struct Football {
    striker: Option<usize>,
}

/// A team's reading of one tick.
pub(super) struct Pitch<'a> {
    ball: &'a BodyView,
    own_goal: Vec2,
    /// The centre of the goal to score in.
    target: Vec2,
    /// How far from its goal's centre the guard stands, in metres.
    guard_distance: f64,
    striker: usize,
    guard: Option<usize>,
    /// Whether the team has two robots, so that its guard must also support an attack.
    is_pair: bool,
}

impl Football {
    /// Gives each robot its role, or returns `None` if the view shows no game of football.
    pub fn read_pitch<'a>(&mut self, view: &'a View) -> Option<Pitch<'a>> {
        let centre = |zone: &ZoneView| Vec2::new(zone.x, zone.y);
        let is_own = |zone: &&ZoneView| zone.team == Some(view.team);
        let named = |name: &'static str| view.zones.iter().filter(move |zone| zone.name == name);
        let own_goal = named("goal").find(is_own).map(centre)?;
        let target = named("goal").find(|zone| zone.team.is_some() && !is_own(zone)).map(centre)?;
        let team = || view.robots.iter().filter(|robot| robot.team == view.team);
        let way = |robot: &RobotView, ball: &BodyView| {
            let radius = robot.body.radius;
            let behind =
                ball.position() + (ball.position() - target).normalize_or_zero() * radius * 2.0;
            let bonus = f64::from(self.striker == Some(robot.body.id)) * HANDOVER_MARGIN * radius;
            robot.body.position().distance(behind) - bonus
        };
        let pairs = team().flat_map(|robot| view.balls.iter().map(move |ball| (robot, ball)));
        let (striker, ball) = pairs.min_by(|a, b| way(a.0, a.1).total_cmp(&way(b.0, b.1)))?;
        self.striker = Some(striker.body.id);
        let to_goal = |robot: &RobotView| robot.body.position().distance(own_goal);
        let others = team().filter(|robot| robot.body.id != striker.body.id);
        let guard = others.min_by(|a, b| to_goal(a).total_cmp(&to_goal(b)));
        let radius = striker.body.radius;
        let area_end = |area: &ZoneView| (area.x - own_goal.x).abs() + area.width / 2.0 + radius;
        Some(Pitch {
            ball,
            own_goal,
            target,
            guard_distance: named("area").find(is_own).map_or(GUARD_DISTANCE * radius, area_end),
            striker: striker.body.id,
            guard: guard.map(|robot| robot.body.id),
            is_pair: team().count() == 2,
        })
    }
}

impl Pitch<'_> {
    /// Returns the motor commands for one of the team's robots.
    pub fn play(&self, driver: &Driver<'_>) -> [f64; 2] {
        let id = driver.me.body.id;
        let ball = self.ball.position();
        let upfield = (self.target - self.own_goal).normalize_or(Vec2::X);
        let guard_line = self.own_goal + upfield * self.guard_distance;
        let across = upfield.perp() * upfield.perp_dot(ball - self.own_goal);
        if id == self.striker {
            let is_last_defender = self.guard.is_none();
            return Striker { driver, ball: self.ball, target: self.target, is_last_defender }
                .play();
        }
        let is_attack = ball.distance(self.target) < ball.distance(self.own_goal);
        let post = if Some(id) == self.guard && !(is_attack && self.is_pair) {
            guard_line + across * GUARD_TRACKING
        } else {
            let behind = upfield.dot(ball - guard_line) - SUPPORT_DISTANCE * driver.radius;
            guard_line + upfield * behind.max(GUARD_DISTANCE * driver.radius)
        };
        // A robot that crowds the ball only gets in its own striker's way.
        let room = STRIKER_ROOM * driver.radius;
        let along = upfield.dot(post - ball);
        let aside = (room * room - along * along).max(0.0).sqrt();
        let is_crowding = post.distance(ball) < room;
        let beside_ball = ball + upfield * along - across.normalize_or(upfield.perp()) * aside;
        driver.take_post(if is_crowding { beside_ball } else { post }, self.ball)
    }
}
