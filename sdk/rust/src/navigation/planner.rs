//! Finds the shortest way for a disc among shapes, by A* on a lazy visibility graph. A shape's
//! corners join the graph only once it has blocked an edge, so far shapes cost little.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::FRAC_1_SQRT_2;

use super::geometry::{distance, Point, Shape};

/// A grown shape is drawn as a polygon whose sides turn by 30 degrees at each corner.
const COS_15: f64 = 0.965_925_826_289_068_3;
const SIN_15: f64 = 0.258_819_045_102_520_74;
/// The metres by which a corner or a moved goal clears its shape, so that rounding can't block it.
const SLACK: f64 = 1e-6;
/// A search gives up after testing this many edges, which bounds its time on an intricate map.
const MAX_EDGE_TESTS: u32 = 3000;
/// A goal that isn't free moves in steps of this share of the clearance.
const GOAL_STEP: f64 = 0.25;
const MAX_GOAL_STEPS: u32 = 64;
const MAX_GOAL_PUSHES: u32 = 4;
const START: usize = 0;
const GOAL: usize = 1;

/// Returns the outward directions of a polygon's corners.
fn normals() -> impl Iterator<Item = Point> {
    let quarter_turn = [(COS_15, SIN_15), (FRAC_1_SQRT_2, FRAC_1_SQRT_2), (SIN_15, COS_15)];
    let quarters = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
    quarters.into_iter().flat_map(move |(x, y)| quarter_turn.map(|(a, b)| (x * a, y * b)))
}

fn moved(start: Point, toward: Point, metres: f64) -> Point {
    let share = metres / distance(start, toward).max(SLACK);
    (start.0 + (toward.0 - start.0) * share, start.1 + (toward.1 - start.1) * share)
}

/// Where a disc's centre may be: `clearance` from every shape and from the field's edges.
pub struct Space {
    pub width: f64,
    pub height: f64,
    pub shapes: Vec<Shape>,
    pub clearance: f64,
}

impl Space {
    /// Returns the nearest point that keeps clear of the field's edges.
    fn clamped(&self, (x, y): Point) -> Point {
        let edge = self.clearance + SLACK;
        (x.min(self.width - edge).max(edge), y.min(self.height - edge).max(edge))
    }

    fn shape_at(&self, point: Point) -> Option<&Shape> {
        self.shapes.iter().find(|shape| shape.blocks(point, point, self.clearance))
    }

    /// Returns the index of a shape in the way. A line that `is_leaving` may begin too near.
    pub fn blocker(&self, start: Point, end: Point, is_leaving: bool) -> Option<usize> {
        self.shapes.iter().position(|shape| {
            // A side of the polygon dips this far below its corners.
            let allowed = || (shape.gap(start) + shape.radius) * COS_15 - shape.radius;
            shape.blocks(start, end, self.clearance)
                && (!is_leaving || shape.blocks(start, end, self.clearance.min(allowed())))
        })
    }

    /// Returns `goal` if the disc fits there, or else a place close by where it does.
    fn free_point_near(&self, goal: Point, start: Point) -> Option<Point> {
        let goal = self.clamped(goal);
        let step = GOAL_STEP * self.clearance;
        let mut point = goal;
        for _ in 0..MAX_GOAL_PUSHES {
            let Some(shape) = self.shape_at(point) else { return Some(point) };
            // Deep inside a shape no side is clearly the nearest, so the one toward `start` is used.
            for _ in 0..MAX_GOAL_STEPS {
                if shape.gap(point) > SLACK - shape.radius / 2.0 {
                    break;
                }
                point = moved(point, start, step);
            }
            let reach = shape.radius + self.clearance + SLACK;
            point = self.clamped(moved(shape.nearest_in_core(point), point, reach));
        }
        // The goal is wedged between shapes, so ever wider rings around it are tried.
        (1..MAX_GOAL_STEPS).map(f64::from).find_map(|ring| {
            normals()
                .map(|(x, y)| self.clamped((goal.0 + x * ring * step, goal.1 + y * ring * step)))
                .filter(|point| self.shape_at(*point).is_none())
                .min_by(|a, b| distance(start, *a).total_cmp(&distance(start, *b)))
        })
    }

    /// Returns the points after `start` on the shortest way, or none if there is no way.
    pub fn path(&self, start: Point, goal: Point) -> Vec<Point> {
        let Some(end) = self.free_point_near(goal, start) else { return Vec::new() };
        let node = |at, state| Node { at, normal: (0.0, 0.0), state };
        let origin = node(start, State::Reached { length: 0.0, previous: START });
        let search = Search {
            space: self,
            nodes: vec![origin, node(end, State::Waiting)],
            is_expanded: vec![false; self.shapes.len()],
            edges: BinaryHeap::new(),
        };
        search.run()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Waiting,
    Reached {
        length: f64,
        previous: usize,
    },
    /// The node lies too near to another shape.
    Buried,
}

#[derive(Clone, Copy)]
struct Node {
    at: Point,
    normal: Point,
    state: State,
}

struct Search<'a> {
    space: &'a Space,
    nodes: Vec<Node>,
    is_expanded: Vec<bool>,
    /// Each edge's estimate of the whole way, the node that it reaches, and the one that it leaves.
    /// The bits of positive floats sort as the floats do.
    edges: BinaryHeap<Reverse<(u64, usize, usize)>>,
}

impl Search<'_> {
    fn run(mut self) -> Vec<Point> {
        self.offer(START, GOAL);
        let mut tests = 0;
        while self.nodes[GOAL].state == State::Waiting && tests < MAX_EDGE_TESTS {
            let Some(Reverse((_, node, previous))) = self.edges.pop() else { break };
            if self.nodes[node].state == State::Waiting {
                tests += 1;
                self.test_edge(previous, node);
            }
        }
        let mut path = Vec::new();
        let mut node = GOAL;
        while let (State::Reached { previous, .. }, true) = (self.nodes[node].state, node != START)
        {
            path.insert(0, self.nodes[node].at);
            node = previous;
        }
        path
    }

    fn test_edge(&mut self, previous: usize, node: usize) {
        let Node { at: start, state: State::Reached { length, .. }, .. } = self.nodes[previous]
        else {
            return;
        };
        let end = self.nodes[node].at;
        let Some(blocker) = self.space.blocker(start, end, previous == START) else {
            let length = length + distance(start, end);
            self.nodes[node].state = State::Reached { length, previous };
            return (0..self.nodes.len()).for_each(|other| self.offer(node, other));
        };
        let shape = self.space.shapes[blocker];
        if node != GOAL && shape.gap(end) < self.space.clearance {
            self.nodes[node].state = State::Buried;
        }
        if !std::mem::replace(&mut self.is_expanded[blocker], true) {
            self.add_corners(&shape);
        }
    }

    fn add_corners(&mut self, shape: &Shape) {
        let reach = (shape.radius + self.space.clearance + SLACK) / COS_15;
        for (x, y) in normals() {
            let along = shape.half_length.copysign(x) + reach * x;
            let at = shape.at(along, shape.half_width.copysign(y) + reach * y);
            if self.space.clamped(at) == at {
                let normal = (x * shape.cos - y * shape.sin, x * shape.sin + y * shape.cos);
                let node = self.nodes.len();
                self.nodes.push(Node { at, normal, state: State::Waiting });
                (0..node).for_each(|previous| self.offer(previous, node));
            }
        }
    }

    /// Queues an edge, unless it meets its corner too steeply to be part of a shortest way.
    fn offer(&mut self, previous: usize, node: usize) {
        let (from, to) = (self.nodes[previous], self.nodes[node]);
        let (State::Reached { length: so_far, .. }, State::Waiting) = (from.state, to.state) else {
            return;
        };
        let length = distance(from.at, to.at);
        let inward = (to.at.0 - from.at.0) * to.normal.0 + (to.at.1 - from.at.1) * to.normal.1;
        if previous == START || inward.abs() <= SIN_15 * length + SLACK {
            let estimate = so_far + length + distance(to.at, self.nodes[GOAL].at);
            self.edges.push(Reverse((estimate.to_bits(), node, previous)));
        }
    }
}
