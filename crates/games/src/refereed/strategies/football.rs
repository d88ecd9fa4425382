//! How `scripted` plays football. The robot that is best placed goes for the ball, the one nearest
//! to its own goal guards that, and any other waits behind the ball for a rebound.

use botfield_core::{Vec2, bearing_of, direction, wrap_angle};

use super::driver::{Chassis, Driver, tangent};
use crate::duel::BodyView;
use crate::refereed::{RobotView, View, ZoneView};

/// The striker swings out by this many radians for each radian that it is off the line of its shot.
const SWING_GAIN: f64 = 1.6;
/// The gap that the striker keeps to the ball while it goes around it, in its radii.
const ORBIT_GAP: f64 = 0.35;
/// The gap by which the ball should pass another robot, in that robot's radii.
const PASSING_GAP: f64 = 0.2;
/// The ball is steered around robots within this many radii of it.
const PASSING_RANGE: f64 = 5.0;
/// The farthest ahead that the ball's roll is predicted, in seconds.
const MAX_LEAD_SECONDS: f64 = 1.0;
/// Another robot takes over as striker if its way is shorter by this many radii.
const HANDOVER_MARGIN: f64 = 1.0;
/// The guard stands this many radii in front of its goal's centre, or else outside its `area`.
const GUARD_DISTANCE: f64 = 2.5;
/// The guard moves across by this fraction of the ball's distance from the field's axis.
const GUARD_TRACKING: f64 = 0.5;
/// The other robots keep this many radii from the ball.
const STRIKER_ROOM: f64 = 3.5;
/// From this many radians off the line of its shot, the striker may go around either side.
const FAR_OFF_LINE: f64 = 2.0;
/// The supporter stays this many radii behind the ball.
const SUPPORT_DISTANCE: f64 = 4.5;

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
            return self.strike(driver);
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

    /// Swings around behind the ball, and drives through it toward the goal.
    fn strike(&self, driver: &Driver<'_>) -> [f64; 2] {
        let ball = self.meeting_point(driver);
        let reach = driver.radius + self.ball.radius;
        // Beside a wall the robot can't get right behind the ball, so it shoots as nearly as it can.
        let stance = driver.on_field(ball - self.aim(driver, ball) * reach);
        let to_ball = ball - driver.position;
        let off_line = wrap_angle(bearing_of(to_ball) - bearing_of(ball - stance));
        let clearance = reach + ORBIT_GAP * driver.radius;
        let widest = libm::asin((clearance / to_ball.length()).min(1.0));
        let swing = (SWING_GAIN * off_line.abs()).min(widest);
        let side = if off_line.abs() > FAR_OFF_LINE {
            driver.open_side(ball, clearance, off_line.signum())
        } else {
            off_line.signum()
        };
        let course = direction(bearing_of(to_ball) + swing * side);
        // Only what stands before the ball is in the way.
        let distance = to_ball.length() - if swing < widest { self.ball.radius * 2.0 } else { 0.0 };
        driver.steer(driver.avoiding(course, distance, None), 1.0)
    }

    /// Returns the direction in which to send a ball that is at `ball`: at the goal, or past the
    /// nearest robot that is in the way.
    fn aim(&self, driver: &Driver<'_>, ball: Vec2) -> Vec2 {
        let ahead = (self.target - ball).normalize_or(Vec2::X);
        let clearance = driver.radius * (1.0 + PASSING_GAP) + self.ball.radius;
        let others = driver.view.robots.iter().filter(|robot| robot.body.id != self.striker);
        let in_the_way = others.map(|robot| robot.body.position() - ball).filter(|offset| {
            (0.0..PASSING_RANGE * driver.radius).contains(&ahead.dot(*offset))
                && ahead.perp_dot(*offset).abs() < clearance
        });
        let Some(blocker) = in_the_way.min_by(|a, b| a.length().total_cmp(&b.length())) else {
            return ahead;
        };
        let side =
            driver.open_side(ball + blocker, 2.0 * clearance, blocker.perp_dot(ahead).signum());
        tangent(blocker, clearance, side)
    }

    /// Returns where the ball will be by the time that the robot gets to it.
    fn meeting_point(&self, driver: &Driver<'_>) -> Vec2 {
        let Chassis { top_speed, ball_deceleration, .. } = *driver.chassis;
        let (position, velocity) = (self.ball.position(), self.ball.velocity());
        let gap = driver.position.distance(position) - driver.radius - self.ball.radius;
        let until_rest = velocity.length() / ball_deceleration.max(f64::EPSILON);
        let seconds = (gap / top_speed).clamp(0.0, MAX_LEAD_SECONDS).min(until_rest);
        let slowing = velocity.normalize_or_zero() * ball_deceleration * seconds / 2.0;
        let corner = Vec2::new(driver.view.size.width, driver.view.size.height);
        let ahead = position + (velocity - slowing) * seconds;
        ahead.min(corner - self.ball.radius).max(Vec2::splat(self.ball.radius))
    }
}
