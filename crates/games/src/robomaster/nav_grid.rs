//! RoboMaster's navigation grid: a coarse distance field over the map, and shortest-path searches
//! on it.
//!
//! A node is the centre of a cell, and is identified by its index, row by row from the lower left.
//!
//! A node's clearance is its distance to the nearest wall. A zone is an area of the map that robots
//! drive to.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::{FRAC_PI_4, SQRT_2};

use botfield_core::{Edge, Shape, Size, Vec2, Wall, clamped_index, direction};

/// The number of cells that span a robot's radius, unless the map is too large for that.
const CELLS_PER_RADIUS: f64 = 5.0;
/// The most cells along the map's longer side.
const MAX_CELLS_PER_SIDE: f64 = 500.0;
/// A bound on the distance from any point to its node, in cells. It is just over half a diagonal.
pub(super) const MAX_NODE_OFFSET: f64 = 0.75;
/// The cap on clearances, in robot radii. Walls that are farther away don't affect any path.
const MAX_CLEARANCE: f64 = 2.0;
/// The longest path to a free position that is accepted, in robot radii.
const MAX_FREE_POSITION_DISTANCE: f64 = 3.0;

/// A grid that stores how far each node is from the nearest wall.
#[derive(Debug)]
pub(super) struct NavGrid {
    /// The side of a cell, in metres.
    pub cell_size: f64,
    cells_per_metre: f64,
    /// The radius of the circle around a robot, in metres.
    pub robot_radius: f64,
    /// Half of a robot's narrowest width, in metres.
    pub robot_half_width: f64,
    /// The numbers of columns and rows.
    dimensions: [usize; 2],
    /// The grid's lower left corner. The grid is centred on the map, so that a symmetric map gives
    /// a symmetric grid.
    origin: Vec2,
    /// Each node's distance to the nearest wall or edge, in metres, capped at two robot radii.
    pub clearances: Vec<f64>,
}

impl NavGrid {
    pub fn new(size: Size, walls: &[Wall], robot: Shape) -> Self {
        let robot_radius = robot.bounding_radius();
        let extent = Vec2::new(size.width, size.height);
        let robot_half_width = match robot {
            Shape::Circle { radius } => radius,
            Shape::Rectangle { length, width } => length.min(width) / 2.0,
        };
        let cell_size =
            (robot_radius / CELLS_PER_RADIUS).max(extent.max_element() / MAX_CELLS_PER_SIDE);
        let dimensions = extent.to_array().map(|metres| ((metres / cell_size) as usize).max(1));
        let origin = (extent - Vec2::from(dimensions.map(|count| count as f64)) * cell_size) / 2.0;
        let mut nav_grid = Self {
            cell_size,
            cells_per_metre: 1.0 / cell_size,
            robot_radius,
            robot_half_width,
            dimensions,
            origin,
            clearances: Vec::new(),
        };
        let edge_clearance = |node| {
            Edge::ALL
                .iter()
                .map(|edge| edge.clearance(size, nav_grid.point(node)))
                .fold(MAX_CLEARANCE * robot_radius, f64::min)
        };
        nav_grid.clearances = (0..dimensions[0] * dimensions[1]).map(edge_clearance).collect();
        for wall in walls {
            let Shape::Rectangle { length, width } = wall.shape else { continue };
            let affected_half_extent =
                Vec2::new(length, width) / 2.0 + MAX_CLEARANCE * robot_radius;
            let [low, high] = [-affected_half_extent, affected_half_extent]
                .map(|offset| nav_grid.cell(wall.pose.position() + offset));
            for node in (low[1]..=high[1])
                .flat_map(|row| row * dimensions[0] + low[0]..=row * dimensions[0] + high[0])
            {
                let distance = wall.shape.offset_from(wall.pose, nav_grid.point(node)).length();
                nav_grid.clearances[node] = nav_grid.clearances[node].min(distance);
            }
        }
        nav_grid
    }

    pub fn nodes(&self) -> std::ops::Range<usize> {
        0..self.clearances.len()
    }

    /// Returns a node's position on the field.
    pub fn point(&self, node: usize) -> Vec2 {
        (Vec2::new((node % self.dimensions[0]) as f64, (node / self.dimensions[0]) as f64) + 0.5)
            * self.cell_size
            + self.origin
    }

    /// Returns the column and row of the cell nearest to a point.
    #[inline]
    fn cell(&self, point: Vec2) -> [usize; 2] {
        [0, 1].map(|axis| {
            clamped_index(
                ((point - self.origin) * self.cells_per_metre)[axis],
                self.dimensions[axis],
            )
        })
    }

    /// Returns the node nearest to a point.
    #[inline]
    pub fn node(&self, point: Vec2) -> usize {
        let [column, row] = self.cell(point);
        row * self.dimensions[0] + column
    }

    /// Returns the clearance of the node nearest to a point, in metres.
    pub fn clearance(&self, point: Vec2) -> f64 {
        self.clearances[self.node(point)]
    }

    /// Returns the nodes of the 3 × 3 block around a node, with the length of a step to each.
    fn neighbours(&self, node: usize) -> impl Iterator<Item = (usize, f64)> {
        let [columns, rows] = self.dimensions;
        let cell_size = self.cell_size;
        let around = |index: usize, count: usize| index.saturating_sub(1)..(index + 2).min(count);
        let (column, row) = (node % columns, node / columns);
        around(row, rows).flat_map(move |y| {
            around(column, columns).map(move |x| {
                (
                    y * columns + x,
                    if x != column && y != row { cell_size * SQRT_2 } else { cell_size },
                )
            })
        })
    }

    /// Runs Dijkstra's algorithm from `starts`, which are nodes with their initial costs, and
    /// returns every node's cost. `cost_after_step` takes the cost so far, the step's length in
    /// metres, and the node that the step leads to.
    pub fn search(
        &self,
        starts: impl Iterator<Item = (usize, f64)>,
        cost_after_step: impl Fn(f64, f64, usize) -> f64,
    ) -> Vec<f64> {
        let mut costs = vec![f64::INFINITY; self.clearances.len()];
        // Costs are never negative, so their bit patterns sort in the same order as they do.
        let mut open: BinaryHeap<_> = starts
            .inspect(|(node, cost)| costs[*node] = *cost)
            .map(|(node, cost)| Reverse((cost.to_bits(), node)))
            .collect();
        while let Some(Reverse((bits, node))) = open.pop() {
            if bits != costs[node].to_bits() {
                continue;
            }
            for (next, metres) in self.neighbours(node) {
                let cost = cost_after_step(costs[node], metres, next);
                if cost < costs[next] {
                    costs[next] = cost;
                    open.push(Reverse((cost.to_bits(), next)));
                }
            }
        }
        costs
    }

    /// Returns each node's path length from the nearest of `starts`, in metres. Paths use only
    /// nodes with more than `clearance`, and the length is infinite where there is no path.
    pub fn distances(&self, starts: impl Iterator<Item = usize>, clearance: f64) -> Vec<f64> {
        let cost_after_step = |cost, metres, node: usize| {
            if self.clearances[node] > clearance { cost + metres } else { f64::INFINITY }
        };
        self.search(starts.map(|node| (node, 0.0)), cost_after_step)
    }

    /// Returns, for each node, the distances to the walls in eight directions, counter-clockwise
    /// from the east. They are in 255ths of `range`.
    pub fn wall_distances(&self, range: f64) -> Vec<[u8; 8]> {
        let ray = |node: usize, heading: Vec2| {
            let start = self.point(node);
            let mut travelled = 0.0;
            while travelled < range
                && let clearance = self.clearance(start + heading * travelled)
                && clearance > self.cell_size
            {
                travelled += clearance;
            }
            (travelled / range * 255.0) as u8
        };
        let directions: [Vec2; 8] =
            std::array::from_fn(|index| direction(index as f64 * FRAC_PI_4));
        self.nodes().map(|node| directions.map(|heading| ray(node, heading))).collect()
    }

    /// Returns the nearest position at which a robot has room to turn, if one lies within three
    /// robot radii along a path that crosses no wall.
    pub fn nearest_free_position(&self, point: Vec2) -> Option<Vec2> {
        let distances =
            self.distances([self.node(point)].into_iter(), MAX_NODE_OFFSET * self.cell_size);
        let candidates = self.nodes().filter(|node| {
            self.clearances[*node] > self.robot_radius
                && distances[*node] < MAX_FREE_POSITION_DISTANCE * self.robot_radius
        });
        candidates
            .min_by(|a, b| distances[*a].total_cmp(&distances[*b]))
            .map(|node| self.point(node))
    }

    /// Returns a lower bound on a node's clearance, in metres, if a robot can stand in its cell.
    pub fn min_standing_clearance(&self) -> f64 {
        self.robot_half_width - MAX_NODE_OFFSET * self.cell_size
    }

    /// Finds the widest path from a point into a zone, and returns its narrowest point with the
    /// clearance there. Returns `None` if no node lies in the zone.
    pub fn find_bottleneck(
        &self,
        from: Vec2,
        is_in_zone: impl Fn(Vec2) -> bool,
    ) -> Option<(Vec2, f64)> {
        // Tightness grows as clearance shrinks, and is never negative.
        let tightness = |node: usize| MAX_CLEARANCE * self.robot_radius - self.clearances[node];
        let start = self.node(from);
        // A path's cost here is that of its tightest node, which makes this a minimax search.
        let worst = self.search([(start, tightness(start))].into_iter(), |cost, _, node| {
            cost.max(tightness(node))
        });
        let inside = self.nodes().filter(|node| is_in_zone(self.point(*node)));
        let tightest = inside.clone().map(|node| worst[node]).min_by(f64::total_cmp)?;
        // Many nodes may be equally tight. The bottleneck is the one nearest to the zone, among
        // those that border the region which the robot reaches through wider gaps.
        let distances_to_zone =
            self.search(inside.map(|node| (node, tightness(node))), |cost, metres, node| {
                if tightness(node) <= tightest { cost + metres } else { f64::INFINITY }
            });
        let candidates = self.nodes().filter(|node| {
            tightness(*node) == tightest
                && (*node == start
                    || self.neighbours(*node).any(|(next, _)| worst[next] < tightest))
        });
        let bottleneck = candidates
            .min_by(|a, b| distances_to_zone[*a].total_cmp(&distances_to_zone[*b]))
            .unwrap_or(start);
        Some((self.point(bottleneck), self.clearances[bottleneck]))
    }
}
