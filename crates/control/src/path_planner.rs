//! Plans collision-free paths across the field, with A* on a grid.

use botfield_core::{Edge, Placement, Pose, Setup, Vec2};
use pathfinding::prelude::astar;

use super::waypoint_follower::WaypointFollower;

/// The distance that a path keeps from everything where it can, in metres.
const PREFERRED_CLEARANCE: f64 = 0.05;
/// How far a position may seem to overlap something, in metres, since a robot's starting pose may
/// touch a wall.
const OVERLAP_TOLERANCE: f64 = 0.005;
/// The number of grid cells in a robot's radius.
const CELLS_PER_RADIUS: f64 = 4.0;
/// The most grid cells along the field's longer side, which bounds the search.
const MAX_CELLS_PER_SIDE: f64 = 300.0;
/// The extra cost of a step with no clearance, as a multiple of its length. It falls linearly to
/// zero at the preferred clearance.
const PROXIMITY_PENALTY: f64 = 8.0;

/// Plans paths for one robot, among walls and bodies that are assumed to stand still.
#[derive(Clone, Copy)]
pub struct PathPlanner<'a> {
    /// The field and its bodies.
    pub setup: &'a Setup,
    /// The current pose of every body.
    pub poses: &'a [Pose],
    /// The index of the robot to plan for.
    pub body: usize,
}

impl PathPlanner<'_> {
    /// Plans a path to `goal`. Returns `None` if the goal is occupied or can't be reached.
    pub fn drive_to(self, goal: Pose) -> Option<WaypointFollower> {
        let is_goal_free = self.clearance(goal.position()) > -OVERLAP_TOLERANCE;
        if !is_goal_free {
            return None;
        }
        let heuristic =
            |position: Vec2| (position.distance(goal.position()) - self.cell_size()).max(0.0);
        let mut path = self.search(heuristic, |position| heuristic(position) == 0.0)?;
        path.push(goal.position());
        Some(WaypointFollower::new(self.body, self.shortcut(&path), Some(goal.angle)))
    }

    /// Plans a path to the nearest position that leaves the other robots' `targets` free. Returns
    /// `None` if the robot is in nobody's way, or has nowhere to go.
    pub fn drive_aside(self, targets: &[Placement]) -> Option<WaypointFollower> {
        let is_free = |point: Vec2, margin: f64| {
            let mut others = targets.iter().filter(|target| target.body != self.body);
            others.all(|target| {
                point.distance(target.pose.position())
                    > self.radius(target.body) + self.radius(self.body) + margin
            })
        };
        if is_free(self.poses[self.body].position(), PREFERRED_CLEARANCE / 2.0) {
            return None;
        }
        let path = self.search(
            |_| 0.0,
            |point| {
                is_free(point, 2.0 * PREFERRED_CLEARANCE)
                    && self.clearance(point) > PREFERRED_CLEARANCE / 2.0
            },
        )?;
        Some(WaypointFollower::new(self.body, self.shortcut(&path), None))
    }

    fn radius(self, body: usize) -> f64 {
        self.setup.bodies[body].shape.bounding_radius()
    }

    /// Returns the side of a grid cell, in metres.
    fn cell_size(self) -> f64 {
        (self.radius(self.body) / CELLS_PER_RADIUS)
            .max(self.setup.size.width.max(self.setup.size.height) / MAX_CELLS_PER_SIDE)
    }

    /// Returns the gap between the robot at `position` and the nearest edge, wall or body, in
    /// metres. It is negative if they overlap.
    pub fn clearance(self, position: Vec2) -> f64 {
        self.clearance_ignoring(self.body, position)
    }

    /// Returns the [`clearance`](Self::clearance) as if the body `ignored` weren't there.
    pub fn clearance_ignoring(self, ignored: usize, position: Vec2) -> f64 {
        let edges = Edge::ALL.iter().map(|edge| edge.clearance(self.setup.size, position));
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
            .chain(shapes.map(|(shape, pose)| shape.offset_from(pose, position).length()))
            .fold(f64::INFINITY, f64::min)
            - self.radius(self.body)
    }

    /// Returns the grid points of the cheapest path from the robot to a goal. `heuristic` must not
    /// overestimate the remaining distance.
    fn search(
        self,
        heuristic: impl Fn(Vec2) -> f64,
        is_goal: impl Fn(Vec2) -> bool,
    ) -> Option<Vec<Vec2>> {
        let point = |&(x, y): &(i32, i32)| {
            self.poses[self.body].position() + Vec2::new(x.into(), y.into()) * self.cell_size()
        };
        // The A* search needs integer costs.
        let tenths_of_mm = |metres: f64| (metres * 1e4) as u64;
        let neighbours = |&(x, y): &(i32, i32)| {
            let current_clearance = self.clearance(point(&(x, y)));
            let steps = (-1..=1).flat_map(|right| (-1..=1).map(move |up| (right, up)));
            let allowed = steps.filter_map(|(right, up)| {
                let next = (x + right, y + up);
                let length = Vec2::new(right.into(), up.into()).length() * self.cell_size();
                let clearance = self.clearance(point(&next));
                // A robot that starts in contact with something may only move away from it.
                (clearance > current_clearance.min(0.0)).then(|| {
                    let proximity = (1.0 - clearance / PREFERRED_CLEARANCE).max(0.0);
                    (next, tenths_of_mm(length * (1.0 + PROXIMITY_PENALTY * proximity)))
                })
            });
            allowed.collect::<Vec<_>>()
        };
        let (cells, _) = astar(
            &(0, 0),
            neighbours,
            |cell| tenths_of_mm(heuristic(point(cell))),
            |cell| is_goal(point(cell)),
        )?;
        Some(cells.iter().map(point).collect())
    }

    /// Replaces runs of a path with straight segments, wherever they keep the path's clearance.
    fn shortcut(self, path: &[Vec2]) -> Vec<Vec2> {
        let clearances: Vec<f64> =
            path.iter().map(|point| self.clearance(*point).min(PREFERRED_CLEARANCE)).collect();
        let is_as_clear = |from: usize, to: usize| {
            let along = |index: usize| {
                path[from].lerp(path[to], (index - from) as f64 / (to - from) as f64)
            };
            (from + 1..to)
                .all(|index| self.clearance(along(index)) >= clearances[index] - OVERLAP_TOLERANCE)
        };
        let next = |from: &usize| (from + 1..path.len()).rev().find(|to| is_as_clear(*from, *to));
        std::iter::successors(Some(0), next).map(|index| path[index]).collect()
    }
}
