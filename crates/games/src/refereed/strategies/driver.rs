//! Drives one robot from the general view: to a place, around what is in the way, and out of a jam.
//!
//! A power is a fraction of the top speed, from -1 to 1.

use botfield_core::{Briefing, GRAVITY, Vec2, Wall, bearing_of, wrap_angle};

use crate::duel::BodyView;
use crate::refereed::{Refereed, RobotView, View};
use crate::steering::Steering;

/// The forward power for each robot's radius that is left to a goal.
const APPROACH_GAIN: f64 = 0.6;
/// A robot has arrived within this many of its radii of a goal.
const ARRIVAL_DISTANCE: f64 = 0.4;
/// From this heading error, in radians, a robot turns on the spot.
const MAX_ARC_ERROR: f64 = 1.1;
/// The gap that a robot keeps to what it drives around, in its radii.
const DETOUR_GAP: f64 = 0.25;
/// A robot steers around what is within this many of its radii of its rim.
const LOOKAHEAD: f64 = 2.5;
/// It starts to turn along a wall from this many radii away.
const WALL_LOOKAHEAD: f64 = 0.7;
/// The gap that it keeps to a wall, in its radii.
const WALL_GAP: f64 = 0.2;
/// A robot is stalled if it is told to drive, and stays within this many radii of one place. Its
/// velocity can't tell, since that is predicted from its commands.
const STALL_DISTANCE: f64 = 0.25;
/// A stalled robot goes on pushing for as long as it would take to drive this many radii.
const STALL_PATIENCE: f64 = 3.5;
/// The distance that it then backs off, in its radii.
const BACK_OFF_DISTANCE: f64 = 2.0;

/// What the settings say of the robots and the field.
#[derive(Default)]
pub(super) struct Chassis {
    steering: Steering,
    /// The speed at full power, in metres a second.
    pub top_speed: f64,
    /// The rate at which a rolling ball slows, in metres a second squared.
    pub ball_deceleration: f64,
    walls: Vec<Wall>,
}

impl Chassis {
    pub fn new(briefing: &Briefing<'_, Refereed>) -> Self {
        let rules = briefing.rules;
        Self {
            steering: Steering { top_spin: rules.wheels().motion([-1.0, 1.0]).1 },
            top_speed: rules.robot.top_speed,
            ball_deceleration: rules.ball.rolling_resistance * GRAVITY,
            walls: briefing.walls.to_vec(),
        }
    }
}

/// Computes motor commands for one robot in one tick.
pub(super) struct Driver<'a> {
    pub chassis: &'a Chassis,
    pub view: &'a View,
    pub me: &'a RobotView,
    pub position: Vec2,
    pub radius: f64,
}

impl<'a> Driver<'a> {
    /// Returns `None` if the view lacks robot `id`.
    pub fn new(chassis: &'a Chassis, view: &'a View, id: usize) -> Option<Self> {
        let me = view.robots.iter().find(|robot| robot.body.id == id)?;
        Some(Self { chassis, view, me, position: me.body.position(), radius: me.body.radius })
    }

    pub fn nearest(&self, points: impl Iterator<Item = Vec2>) -> Option<Vec2> {
        points.min_by(|a, b| self.position.distance(*a).total_cmp(&self.position.distance(*b)))
    }

    pub fn nearest_rival(&self) -> Option<&'a RobotView> {
        let distance = |robot: &RobotView| robot.body.position().distance(self.position);
        let rivals = self.view.robots.iter().filter(|robot| robot.team != self.me.team);
        rivals.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// Returns the point nearest to `point` at which the robot fits on the field.
    pub fn on_field(&self, point: Vec2) -> Vec2 {
        let corner = Vec2::new(self.view.size.width, self.view.size.height);
        point.min(corner - self.radius).max(Vec2::splat(self.radius))
    }

    /// Turns to `direction`, and drives that way with `power`. A negative power drives that way
    /// backward.
    pub fn steer(&self, direction: Vec2, power: f64) -> [f64; 2] {
        let facing = if power < 0.0 { -direction } else { direction };
        let error = wrap_angle(bearing_of(facing) - self.me.body.pose.angle);
        let steering = self.chassis.steering;
        if error.abs() > MAX_ARC_ERROR || power == 0.0 {
            return steering.turn_and_drive(error, 0.0);
        }
        // A motor that reverses must stay reversed for a while, so smaller turns are arcs.
        let turn = steering.turn_power_for(error).clamp(-power.abs() / 2.0, power.abs() / 2.0);
        steering.drive((power.abs() - turn.abs()).copysign(power), turn, 1.0)
    }

    /// Drives at full power into whatever is at `target`.
    pub fn ram(&self, target: Vec2) -> [f64; 2] {
        let distance = self.position.distance(target);
        self.steer(self.avoiding(target - self.position, distance - 2.0 * self.radius, None), 1.0)
    }

    /// Drives to `goal` and stops there. It shoves whoever stands on it.
    pub fn enter(&self, goal: Vec2) -> [f64; 2] {
        let goal = self.on_field(goal);
        let has_arrived = self.position.distance(goal) < ARRIVAL_DISTANCE * self.radius;
        if has_arrived { [0.0; 2] } else { self.ram(goal) }
    }

    /// Drives to `goal`, without touching `ball`, and there turns to face the ball.
    pub fn take_post(&self, goal: Vec2, ball: &BodyView) -> [f64; 2] {
        let offset = self.on_field(goal) - self.position;
        let radii = offset.length() / self.radius;
        if radii < ARRIVAL_DISTANCE {
            return self.steer(ball.position() - self.position, 0.0);
        }
        self.steer(
            self.avoiding(offset, offset.length(), Some(ball)),
            (radii * APPROACH_GAIN).min(1.0),
        )
    }

    /// Returns `direction`, bent around the nearest robot or obstacle that the robot would meet
    /// within `distance` metres, and along any wall. A ball counts only if it is given.
    pub fn avoiding(&self, direction: Vec2, distance: f64, ball: Option<&BodyView>) -> Vec2 {
        let direction = direction.normalize_or(Vec2::X);
        let offset = |body: &BodyView| body.position() - self.position;
        let gap = |body: &BodyView| offset(body).length() - body.radius - self.radius;
        let clearance = |body: &BodyView| body.radius + self.radius * (1.0 + DETOUR_GAP);
        let robots = self.view.robots.iter().map(|robot| &robot.body);
        let blockers = robots.chain(&self.view.obstacles).chain(ball).filter(|body| {
            body.id != self.me.body.id
                && gap(body) < LOOKAHEAD * self.radius
                && (0.0..distance).contains(&direction.dot(offset(body)))
                && direction.perp_dot(offset(body)).abs() < clearance(body)
        });
        let nearest = blockers.min_by(|a, b| gap(a).total_cmp(&gap(b)));
        self.along_walls(nearest.map_or(direction, |body| {
            let side = offset(body).perp_dot(direction).signum();
            let side = self.open_side(body.position(), clearance(body), side);
            tangent(offset(body), clearance(body), side)
        }))
    }

    /// Returns a unit `direction`, less the part that would soon take the robot into a wall. A
    /// robot that noses into a wall sticks to it.
    fn along_walls(&self, direction: Vec2) -> Vec2 {
        let mut step = direction * WALL_LOOKAHEAD * self.radius;
        for wall in &self.chassis.walls {
            let offset = wall.shape.offset_from(wall.pose, self.position);
            let toward = offset.normalize_or_zero();
            let gap = offset.length() - self.radius * (1.0 + WALL_GAP);
            step -= toward * (step.dot(toward) - gap).max(0.0);
        }
        step.normalize_or(direction)
    }

    /// Returns `side`, or the other side if only that one leaves room to pass `centre` at
    /// `clearance`. A side is 1 for the left and -1 for the right.
    pub fn open_side(&self, centre: Vec2, clearance: f64, side: f64) -> f64 {
        let left = (centre - self.position).normalize_or(Vec2::X).perp();
        let overhang = |side: f64| {
            let beside = centre + left * side * clearance;
            beside.distance(self.on_field(beside))
        };
        let is_shut = overhang(side) > overhang(-side) + DETOUR_GAP * self.radius;
        if is_shut { -side } else { side }
    }
}

/// Returns the direction that passes a point at `offset` by `clearance`, on that `side` of it.
pub(super) fn tangent(offset: Vec2, clearance: f64, side: f64) -> Vec2 {
    let sine = (clearance / offset.length()).min(1.0);
    offset.normalize_or(Vec2::X).rotate(Vec2::new((1.0 - sine * sine).sqrt(), sine * side))
}

/// Backs a robot away when it has pushed for a while with no effect.
#[derive(Default)]
pub(super) struct StallRecovery {
    /// The match time at which the robot last moved, or wasn't meant to.
    free_at: f64,
    /// Where the robot was then.
    free_position: Vec2,
    backing_until: f64,
    /// The number of stalls so far. They alternate the side that the robot backs to.
    stalls: u32,
}

impl StallRecovery {
    /// Returns the commands to send in place of `motors`.
    pub fn apply(&mut self, driver: &Driver<'_>, motors: [f64; 2]) -> [f64; 2] {
        let (now, radius_seconds) = (driver.view.time, driver.radius / driver.chassis.top_speed);
        let is_moving =
            driver.position.distance(self.free_position) > STALL_DISTANCE * driver.radius;
        if is_moving || motors[0] + motors[1] < 0.5 || now < self.backing_until {
            self.free_at = now;
            self.free_position = driver.position;
        } else if now - self.free_at > STALL_PATIENCE * radius_seconds {
            self.backing_until = now + BACK_OFF_DISTANCE * radius_seconds;
            self.stalls += 1;
        }
        match (now < self.backing_until, self.stalls.is_multiple_of(2)) {
            (false, _) => motors,
            (true, true) => [-1.0, -0.5],
            (true, false) => [-0.5, -1.0],
        }
    }
}
