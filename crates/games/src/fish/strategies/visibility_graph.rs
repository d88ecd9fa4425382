//! Plans shortest paths for robot fish and balls through a pool, on a visibility graph of waypoints
//! just outside its walls' corners.

use botfield_core::{Edge, Shape, Size, Vec2, Wall};

/// The distance from a wall's corner to its waypoint along each of the wall's axes, in metres.
const CORNER_OFFSET: f64 = 0.12;
/// A waypoint is only used if it is more than this many metres from every wall.
const WAYPOINT_CLEARANCE: f64 = 0.1;
/// The distance that a path between waypoints keeps from walls, in metres.
pub(super) const WALL_MARGIN: f64 = 0.02;
/// A waypoint that is within this many metres has been reached.
const ARRIVAL_DISTANCE: f64 = 0.04;
/// The most waypoints. It allows for the four corners of 48 walls, which is more than the settings
/// can give.
const MAX_WAYPOINTS: usize = 192;
/// A path counts as at most this many metres longer than the straight line, even if it is blocked.
const MAX_DETOUR: f64 = 20.0;
/// A line's margin from a wall is at most this fraction of its nearer end's clearance from it.
const MAX_MARGIN_FRACTION: f64 = 0.7;
/// That limit is lowered by this many metres, so that a line may start on a wall's face.
const MARGIN_SLACK: f64 = 0.001;

/// The oriented rectangle around a wall.
#[derive(Clone, Copy)]
struct WallBounds {
    centre: Vec2,
    /// The unit vector along the wall's length.
    heading: Vec2,
    half_extent: Vec2,
}

impl WallBounds {
    fn of(wall: &Wall) -> Self {
        let extent = match wall.shape {
            Shape::Circle { radius } => Vec2::splat(2.0 * radius),
            Shape::Rectangle { length, width } => Vec2::new(length, width),
        };
        Self {
            centre: wall.pose.position(),
            heading: wall.pose.heading(),
            half_extent: extent / 2.0,
        }
    }

    /// Converts a point from the pool's frame to the rectangle's.
    fn to_local(self, point: Vec2) -> Vec2 {
        let offset = point - self.centre;
        Vec2::new(self.heading.dot(offset), self.heading.perp_dot(offset))
    }

    /// Returns how far a point in the rectangle's frame lies outside it, on the farther axis.
    fn clearance(self, local: Vec2) -> f64 {
        (local.abs() - self.half_extent).max_element()
    }
}

/// The start of a shortest path.
#[derive(Clone, Copy)]
pub(super) struct PathStart {
    /// The point to head for now: a waypoint, or the goal itself.
    pub next_point: Vec2,
    /// The length of the whole path, in metres.
    pub length: f64,
}

#[derive(Default)]
pub(super) struct VisibilityGraph {
    size: Size,
    /// The walls and fixed obstacles whose centres are inside the pool.
    walls: Vec<WallBounds>,
    waypoints: Vec<Vec2>,
    /// The length of the shortest path from each waypoint to each other, in metres.
    distances: Vec<Vec<f64>>,
}

impl VisibilityGraph {
    pub fn new(size: Size, walls: &[Wall]) -> Self {
        let inside = walls.iter().filter(|wall| Edge::all_clear(size, wall.pose.position(), 0.0));
        let mut graph =
            Self { size, walls: inside.map(WallBounds::of).collect(), ..Self::default() };
        let corners =
            graph.walls.iter().flat_map(|&WallBounds { centre, heading, half_extent }| {
                [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)].map(|signs| {
                    centre + heading.rotate((half_extent + CORNER_OFFSET) * Vec2::from(signs))
                })
            });
        graph.waypoints =
            corners.filter(|point| graph.clearance(*point) > WAYPOINT_CLEARANCE).collect();
        let edge_length = |from: Vec2, to: Vec2| {
            if graph.is_line_clear(from, to, WALL_MARGIN) {
                from.distance(to)
            } else {
                f64::INFINITY
            }
        };
        let edges_from =
            |from: &Vec2| graph.waypoints.iter().map(|to| edge_length(*from, *to)).collect();
        let mut distances: Vec<Vec<f64>> = graph.waypoints.iter().map(edges_from).collect();
        // The Floyd-Warshall algorithm turns the edges into the shortest paths between all pairs.
        for via in 0..distances.len() {
            let from_via = distances[via].clone();
            for row in &mut distances {
                let to_via = row[via];
                for (distance, onward) in row.iter_mut().zip(&from_via) {
                    *distance = distance.min(to_via + onward);
                }
            }
        }
        Self { distances, ..graph }
    }

    /// Returns the distance to the nearest wall in metres, which is negative inside one. Beside a
    /// corner it is an underestimate.
    pub fn clearance(&self, point: Vec2) -> f64 {
        let to_edge = point.min(Vec2::new(self.size.width, self.size.height) - point).min_element();
        self.walls.iter().map(|wall| wall.clearance(wall.to_local(point))).fold(to_edge, f64::min)
    }

    /// Returns whether the straight line keeps `margin` metres from every wall.
    fn is_line_clear(&self, from: Vec2, to: Vec2, margin: f64) -> bool {
        self.walls.iter().all(|wall| {
            let [from, to] = [from, to].map(|point| wall.to_local(point));
            // The margin shrinks for a wall that an end is close to, or no path could leave it.
            let end_clearance = wall.clearance(from).min(wall.clearance(to));
            let padded =
                wall.half_extent + margin.min(MAX_MARGIN_FRACTION * end_clearance - MARGIN_SLACK);
            // This is the separating axis test, on the wall's two axes and the line's normal.
            let middle = from.midpoint(to);
            let half_line = (to - from) / 2.0;
            (middle.abs() - padded - half_line.abs()).max_element() > 0.0
                || half_line.perp_dot(middle).abs() > padded.dot(half_line.perp().abs())
        })
    }

    /// Finds the shortest path whose first and last legs keep `margin` metres from the walls. If
    /// there is none, it heads straight for `to`.
    pub fn shortest_path(&self, from: Vec2, to: Vec2, margin: f64) -> PathStart {
        if self.is_line_clear(from, to, margin) {
            return PathStart { next_point: to, length: from.distance(to) };
        }
        // A fixed array avoids allocating during a tick.
        let mut last_legs = [f64::INFINITY; MAX_WAYPOINTS];
        for (last_leg, waypoint) in last_legs.iter_mut().zip(&self.waypoints) {
            if self.is_line_clear(*waypoint, to, margin) {
                *last_leg = waypoint.distance(to);
            }
        }
        let mut best = PathStart { next_point: to, length: f64::INFINITY };
        for (waypoint, onward) in self.waypoints.iter().zip(&self.distances) {
            let rest =
                onward.iter().zip(&last_legs).map(|(a, b)| a + b).fold(f64::INFINITY, f64::min);
            let length = from.distance(*waypoint) + rest;
            if length < best.length
                && from.distance(*waypoint) > ARRIVAL_DISTANCE
                && self.is_line_clear(from, *waypoint, margin)
            {
                best = PathStart { next_point: *waypoint, length };
            }
        }
        PathStart { length: best.length.min(from.distance(to) + MAX_DETOUR), ..best }
    }
}
