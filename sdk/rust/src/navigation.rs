//! Line of sight, and ways round obstacles, for every game's `World`.

mod geometry;
mod planner;
pub mod steering;

use self::geometry::{distance, turn_toward};
pub use self::geometry::{Point, Shape};
use self::planner::Space;
use crate::{Body, Located, Wall};

/// A way keeps this share of the robot's radius free between its rim and all else.
const MARGIN: f64 = 0.2;
/// A robot that has arrived sets off again only this many times its tolerance from the goal.
const DEPARTURE: f64 = 2.5;
/// A way is planned again when it is this many seconds old, or its goal has moved.
const PLAN_LIFETIME: f64 = 0.25;
/// A way with more corners than this costs more to plan, so lasts and suits a moving goal for longer.
const PLAIN_CORNERS: f64 = 4.0;
/// A search that fails costs most of all, so is repeated this many times less often.
const FAILED_PATIENCE: f64 = 4.0;
/// The seconds by which a turn lags behind a moving target, and so aims ahead of it.
const AIM_LAG: f64 = 0.12;

/// A robot, a fish or a ball.
#[derive(Debug, Clone, Copy)]
pub struct Mover {
    pub id: i32,
    pub disc: Shape,
    pub velocity: (f64, f64),
}

impl Mover {
    pub fn still(id: i32, centre: Point, radius: f64) -> Self {
        Self { id, disc: Shape::disc(centre, radius), velocity: (0.0, 0.0) }
    }

    pub fn of(body: &Body) -> Self {
        Self { velocity: (body.vx, body.vy), ..Self::still(body.id, body.place(), body.radius) }
    }
}

/// What lies on the field in one tick.
pub struct Surroundings {
    pub width: f64,
    pub height: f64,
    pub walls: Vec<Shape>,
    pub obstacles: Vec<Shape>,
    pub movers: Vec<Mover>,
}

impl Surroundings {
    pub fn new(width: f64, height: f64, walls: &[Wall], obstacles: &[Body]) -> Self {
        let walls = walls.iter().map(Shape::of_wall).collect();
        let obstacles = obstacles.iter().map(|body| Mover::of(body).disc).collect();
        Self { width, height, walls, obstacles, movers: Vec::new() }
    }

    pub fn with_movers(mut self, movers: impl Iterator<Item = Mover>) -> Self {
        self.movers.extend(movers);
        self
    }

    fn walls_only(&self) -> Self {
        Self { walls: self.walls.clone(), ..Self::new(self.width, self.height, &[], &[]) }
    }

    /// Returns whether nothing but the bodies at its ends comes within `margin` of a line.
    pub fn line_of_sight(&self, start: Point, end: Point, margin: f64) -> bool {
        let meets = |shape: &Shape| shape.blocks(start, end, margin.max(0.0));
        let hides = |body: &Shape| meets(body) && body.gap(start) > 0.0 && body.gap(end) > 0.0;
        let mut bodies = self.obstacles.iter().chain(self.movers.iter().map(|mover| &mover.disc));
        !bodies.any(hides) && !self.walls.iter().any(meets)
    }

    /// Returns where `me` may go. A mover at the goal is what it wants to reach, so isn't avoided.
    fn space(&self, me: Mover, goal: Point, margin: f64) -> Space {
        let movers = self.movers.iter().filter(|it| it.id != me.id && it.disc.gap(goal) > 0.0);
        let shapes = self.obstacles.iter().chain(movers.map(|it| &it.disc)).chain(&self.walls);
        let clearance = me.disc.radius * (1.0 + margin);
        Space {
            width: self.width,
            height: self.height,
            shapes: shapes.copied().collect(),
            clearance,
        }
    }

    /// Returns the shortest way for `me`, or no points if there is none.
    pub fn path(&self, me: Mover, goal: Point) -> Vec<Point> {
        if !(goal.0 + goal.1).is_finite() {
            return Vec::new();
        }
        self.space(me, goal, MARGIN).path(me.disc.centre, goal)
    }

    /// Returns where to steer so as to keep facing `target`, which may be a mover's centre.
    fn aim_point(&self, me: Mover, target: Point) -> Point {
        let mover = self.movers.iter().find(|it| it.id != me.id && it.disc.centre == target);
        let (x, y) = mover.map_or((0.0, 0.0), |mover| mover.velocity);
        (target.0 + x * AIM_LAG, target.1 + y * AIM_LAG)
    }
}

/// What is next on a way.
#[derive(Clone, Copy)]
pub struct Leg {
    /// The turn toward the next point, in radians.
    pub error: f64,
    /// The metres to the way's end.
    pub remaining: f64,
}

/// Leads one robot along a way that it keeps from tick to tick.
#[derive(Debug, Clone, Default)]
pub struct PathFollower {
    /// The metres within which a point counts as reached.
    tolerance: f64,
    pub has_arrived: bool,
    path: Vec<Point>,
    goal: Point,
    planned_at: f64,
    is_pushing: bool,
}

impl PathFollower {
    pub fn new(tolerance: f64) -> Self {
        Self { tolerance, planned_at: f64::NEG_INFINITY, ..Self::default() }
    }

    /// Returns the next leg, or `None` if the robot has arrived or has no way.
    pub fn follow(
        &mut self,
        around: &Surroundings,
        me: Mover,
        angle: f64,
        goal: Point,
        time: f64,
    ) -> Option<Leg> {
        let here = me.disc.centre;
        let walls_only = around.walls_only();
        let least_patience = if self.is_pushing { FAILED_PATIENCE } else { 1.0 };
        let patience = (self.path.len() as f64 - PLAIN_CORNERS).max(least_patience);
        let is_current = (time - self.planned_at).abs() < PLAN_LIFETIME * patience
            && distance(goal, self.goal) < DEPARTURE * self.tolerance * patience;
        if self.path.len() == 1 || !is_current {
            self.goal = goal;
            self.planned_at = time;
            self.path = around.path(me, goal);
            // Bodies can be pushed, or may move away, so only walls make a goal hopeless.
            self.is_pushing = self.path.is_empty();
            if self.is_pushing {
                self.path = walls_only.path(me, goal);
            }
        }
        let avoided = if self.is_pushing { &walls_only } else { around };
        let tight = avoided.space(me, goal, MARGIN / 2.0);
        while let [next, after, ..] = self.path[..] {
            if distance(here, next) >= self.tolerance && tight.blocker(here, after, true).is_some()
            {
                break;
            }
            self.path.remove(0);
        }
        let had_arrived = std::mem::take(&mut self.has_arrived);
        let (next, end) = (*self.path.first()?, *self.path.last()?);
        let starts = std::iter::once(&here).chain(&self.path);
        let remaining = starts.zip(&self.path).map(|(start, end)| distance(*start, *end)).sum();
        // Beside a blocked goal the way's end may jump about, so any place as near will do.
        let is_as_near = distance(here, goal) < distance(end, goal) + DEPARTURE * self.tolerance;
        self.has_arrived = remaining < self.tolerance || (had_arrived && is_as_near);
        (!self.has_arrived).then(|| Leg { error: turn_toward(here, angle, next), remaining })
    }
}
