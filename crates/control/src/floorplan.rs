//! Ways across the field that touch nothing.

use botfield_core::{Edge, Placement, Pose, Setup, Vec2};
use pathfinding::prelude::astar;

use super::drive::WaypointFollower;

/// Metres that a way keeps from everything where it can.
const COMFORT: f64 = 0.05;
/// Metres by which a place may seem to overlap something, since a start may touch a wall.
const SLACK: f64 = 0.005;
/// Steps of the grid to a robot's radius, and at most along the field.
const STEPS: (f64, f64) = (4.0, 300.0);

/// The field as one robot finds it.
#[derive(Clone, Copy)]
pub struct PathPlanner<'a> {
    pub setup: &'a Setup,
    /// Of every body.
    pub poses: &'a [Pose],
    pub body: usize,
}

impl PathPlanner<'_> {
    pub fn drive_to(self, goal: Pose) -> Option<WaypointFollower> {
        (self.clearance(goal.position()) > -SLACK).then_some(())?;
        let to_go = |place: Vec2| (place.distance(goal.position()) - self.step()).max(0.0);
        let mut way = self.way(to_go, |place| to_go(place) == 0.0)?;
        way.push(goal.position());
        Some(WaypointFollower::new(self.body, self.straightened(&way), Some(goal.angle)))
    }

    /// To the nearest place that leaves the other robots' `places` free, unless it is at one.
    pub fn drive_aside(self, places: &[Placement]) -> Option<WaypointFollower> {
        let is_free = |point: Vec2, room: f64| {
            let mut others = places.iter().filter(|place| place.body != self.body);
            others.all(|place| {
                point.distance(place.pose.position())
                    > self.radius(place.body) + self.radius(self.body) + room
            })
        };
        (!is_free(self.poses[self.body].position(), COMFORT / 2.0)).then_some(())?;
        let way = self.way(
            |_| 0.0,
            |point| is_free(point, 2.0 * COMFORT) && self.clearance(point) > COMFORT / 2.0,
        )?;
        Some(WaypointFollower::new(self.body, self.straightened(&way), None))
    }

    fn radius(self, body: usize) -> f64 {
        self.setup.bodies[body].shape.reach()
    }

    fn step(self) -> f64 {
        (self.radius(self.body) / STEPS.0)
            .max(self.setup.size.width.max(self.setup.size.height) / STEPS.1)
    }

    /// Metres between the robot at `place` and the nearest thing.
    pub fn clearance(self, place: Vec2) -> f64 {
        self.clearance_but_for(self.body, place)
    }

    /// The same, as if one other body weren't there.
    pub fn clearance_but_for(self, ignored: usize, place: Vec2) -> f64 {
        let edges = Edge::ALL.iter().map(|edge| edge.clearance(self.setup.size, place));
        let walls = self.setup.walls.iter().map(|wall| (wall.shape, wall.pose));
        let bodies = self
            .setup
            .bodies
            .iter()
            .zip(self.poses)
            .enumerate()
            .filter(|(other, _)| *other != self.body && *other != ignored);
        let shapes = walls.chain(bodies.map(|(_, (body, pose))| (body.shape, *pose)));
        edges
            .chain(shapes.map(|(shape, pose)| shape.way_from(pose, place).length()))
            .fold(f64::INFINITY, f64::min)
            - self.radius(self.body)
    }

    /// The points of a grid from the robot to a goal. `to_go` must not overestimate.
    fn way(self, to_go: impl Fn(Vec2) -> f64, is_goal: impl Fn(Vec2) -> bool) -> Option<Vec<Vec2>> {
        let point = |&(x, y): &(i32, i32)| {
            self.poses[self.body].position() + Vec2::new(x.into(), y.into()) * self.step()
        };
        let tenths_of_mm = |metres: f64| (metres * 1e4) as u64;
        let neighbours = |&(x, y): &(i32, i32)| {
            let here = self.clearance(point(&(x, y)));
            let steps = (-1..=1).flat_map(|right| (-1..=1).map(move |up| (right, up)));
            let allowed = steps.filter_map(|(right, up)| {
                let (next, length) = (
                    (x + right, y + up),
                    Vec2::new(right.into(), up.into()).length() * self.step(),
                );
                let clearance = self.clearance(point(&next));
                // A robot that begins against something may only get away from it.
                (clearance > here.min(0.0)).then(|| {
                    (
                        next,
                        tenths_of_mm(length * (1.0 + 8.0 * (1.0 - clearance / COMFORT).max(0.0))),
                    )
                })
            });
            allowed.collect::<Vec<_>>()
        };
        let (cells, _) = astar(
            &(0, 0),
            neighbours,
            |cell| tenths_of_mm(to_go(point(cell))),
            |cell| is_goal(point(cell)),
        )?;
        Some(cells.iter().map(point).collect())
    }

    /// As few straight legs as keep the way's own distance from things.
    fn straightened(self, way: &[Vec2]) -> Vec<Vec2> {
        let clearances: Vec<f64> =
            way.iter().map(|point| self.clearance(*point).min(COMFORT)).collect();
        let is_as_clear = |from: usize, to: usize| {
            let along =
                |index: usize| way[from].lerp(way[to], (index - from) as f64 / (to - from) as f64);
            (from + 1..to).all(|index| self.clearance(along(index)) >= clearances[index] - SLACK)
        };
        let next = |from: &usize| (from + 1..way.len()).rev().find(|to| is_as_clear(*from, *to));
        std::iter::successors(Some(0), next).map(|index| way[index]).collect()
    }
}
