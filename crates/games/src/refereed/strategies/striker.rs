//! The robot that goes for the ball in football. It swings around behind the ball, and drives
//! through it. Lengths are in the robot's radii, unless stated.

use botfield_core::{Vec2, bearing_of, direction, wrap_angle};

use super::driver::{Chassis, Driver, tangent};
use crate::duel::BodyView;
use crate::refereed::RobotView;

/// The gap by which the ball should pass another robot. The striker must get past it too.
const PASSING_GAP: f64 = 0.45;
/// The ball is steered around the robots that are this near to it.
const PASSING_RANGE: f64 = 5.0;
/// The ball passes a robot on the side that has this much room, since it is hard to get off a wall.
const PASSING_ROOM: f64 = 5.5;
/// A rival may be about to push the ball if it is at most this much farther from it than the robot.
const THREAT_MARGIN: f64 = 1.5;
/// Such a rival must also face the ball, to within this many radians.
const THREAT_ANGLE: f64 = 1.0;
/// The robot swings out by this many radians for each radian that it is off the line of its shot.
const SWING_GAIN: f64 = 1.6;
/// The gap that the robot keeps to the ball while it goes around it.
const ORBIT_GAP: f64 = 0.5;
/// From this many radians off the line of its shot, the robot may go around either side.
const FAR_OFF_LINE: f64 = 2.6;
/// The farthest ahead that the ball's roll is predicted, in seconds.
const MAX_LEAD_SECONDS: f64 = 1.0;

/// One robot's attack in one tick.
pub(super) struct Striker<'a> {
    pub driver: &'a Driver<'a>,
    pub ball: &'a BodyView,
    /// The centre of the goal to score in.
    pub target: Vec2,
    /// Whether no team-mate is left to stop a ball that gets past the robot.
    pub is_last_defender: bool,
}

impl Striker<'_> {
    /// Returns the robot's motor commands.
    pub fn play(&self) -> [f64; 2] {
        let driver = self.driver;
        let ball = self.meeting_point();
        let to_ball = ball - driver.position;
        // Beside a wall the robot can't get right behind the ball, and shoots as well as it can.
        let stance = driver.on_field(ball - self.aim(ball) * self.reach());
        let off_line = wrap_angle(bearing_of(to_ball) - bearing_of(ball - stance));
        let clearance = self.reach() + ORBIT_GAP * driver.radius;
        let widest = libm::asin((clearance / to_ball.length()).min(1.0));
        let swing = (SWING_GAIN * off_line.abs()).min(widest);
        let side = if off_line.abs() > FAR_OFF_LINE {
            driver.open_side(ball, clearance, off_line.signum())
        } else {
            off_line.signum()
        };
        let course = direction(bearing_of(to_ball) + swing * side);
        // Only what stands before the ball is in the way.
        let distance = to_ball.length() - if swing < widest { self.reach() } else { 0.0 };
        driver.steer(driver.avoiding(course, distance, None), 1.0)
    }

    /// Returns the metres between the robot's and the ball's centres when they touch.
    fn reach(&self) -> f64 {
        self.driver.radius + self.ball.radius
    }

    /// Returns the direction in which to send a ball that is at `ball`: at the goal, or past the
    /// nearest robot that is in the way.
    fn aim(&self, ball: Vec2) -> Vec2 {
        let driver = self.driver;
        let ahead = (self.target - ball).normalize_or(Vec2::X);
        let clearance = driver.radius * (1.0 + PASSING_GAP) + self.ball.radius;
        // Stepping aside to aim past a rival that is about to push the ball would let it through.
        let is_threat = |robot: &RobotView| {
            let lead = robot.body.position().distance(ball) - driver.position.distance(ball);
            self.is_last_defender
                && robot.team != driver.me.team
                && robot.limit > 0.0
                && lead < THREAT_MARGIN * driver.radius
                && robot.body.pose.turn_toward(ball).abs() < THREAT_ANGLE
        };
        let robots = driver.view.robots.iter();
        let others = robots.filter(|robot| robot.body.id != driver.me.body.id && !is_threat(robot));
        let in_the_way = others.map(|robot| robot.body.position() - ball).filter(|offset| {
            (0.0..PASSING_RANGE * driver.radius).contains(&ahead.dot(*offset))
                && ahead.perp_dot(*offset).abs() < clearance
        });
        let Some(blocker) = in_the_way.min_by(|a, b| a.length().total_cmp(&b.length())) else {
            return ahead;
        };
        let side = blocker.perp_dot(ahead).signum();
        tangent(
            blocker,
            clearance,
            driver.open_side(ball + blocker, PASSING_ROOM * driver.radius, side),
        )
    }

    /// Returns where the ball will be by the time that the robot gets to it.
    fn meeting_point(&self) -> Vec2 {
        let Chassis { top_speed, ball_deceleration, .. } = *self.driver.chassis;
        let (position, velocity) = (self.ball.position(), self.ball.velocity());
        let gap = self.driver.position.distance(position) - self.reach();
        let until_rest = velocity.length() / ball_deceleration.max(f64::EPSILON);
        let seconds = (gap / top_speed).clamp(0.0, MAX_LEAD_SECONDS).min(until_rest);
        let slowing = velocity.normalize_or_zero() * ball_deceleration * seconds / 2.0;
        let point = position + (velocity - slowing) * seconds;
        let size = self.driver.view.size;
        let corner = Vec2::new(size.width, size.height);
        point.min(corner - self.ball.radius).max(Vec2::splat(self.ball.radius))
    }
}
