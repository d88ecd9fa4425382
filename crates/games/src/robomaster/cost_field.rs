//! RoboMaster's global path planner: a field that gives the cost of driving from anywhere to one
//! goal.
//!
//! A robot reaches the goal by descending the field. Nodes near walls cost more, so paths keep away
//! from walls where they can.
//!
//! A node is a cell of the navigation grid, and its clearance is its distance to the nearest wall.
//! A zone is an area of the map that robots drive to.

use std::sync::OnceLock;

use botfield_core::Vec2;

use super::nav_grid::{MAX_NODE_OFFSET, NavGrid};

/// The cost of a metre where the robot doesn't fit. It is finite so that a robot which was pushed
/// against a wall still finds a way out.
const TOO_NARROW_COST: f64 = 200.0;
/// The clearance, in robot radii, below which a metre costs more than 1.
const PREFERRED_CLEARANCE: f64 = 1.5;
/// The extra cost of a metre for each robot radius by which the clearance falls short of that.
const WALL_PENALTY: f64 = 8.0;
/// The cost of stopping in the goal zone, per metre from its centroid. It draws robots inward.
const OFF_CENTRE_COST: f64 = 0.5;

/// The cost-to-go from every node of a [`NavGrid`] to one goal.
#[derive(Debug)]
pub(super) struct CostField {
    /// The nodes at which a path may end, each with the cost of ending there.
    goal_nodes: Vec<(usize, f64)>,
    /// The costs are computed on first use, because that is slow and many matches never need them.
    costs: OnceLock<Vec<f64>>,
    /// The position of the goal node that is nearest to the zone's centroid.
    pub goal: Vec2,
}

impl CostField {
    /// Creates the field that leads into a zone. If the robot fits nowhere in the zone, the field
    /// leads to the node nearest to `fallback` at which it does fit.
    pub fn to_zone(nav_grid: &NavGrid, is_in_zone: impl Fn(Vec2) -> bool, fallback: Vec2) -> Self {
        let fits = |node: &usize| nav_grid.clearances[*node] >= nav_grid.robot_half_width;
        let mut inside: Vec<usize> = nav_grid
            .nodes()
            .filter(|node| fits(node) && is_in_zone(nav_grid.point(*node)))
            .collect();
        let sum: Vec2 = inside.iter().map(|node| nav_grid.point(*node)).sum();
        let centroid = if inside.is_empty() { fallback } else { sum / inside.len() as f64 };
        let from_centroid = |node: &usize| nav_grid.point(*node).distance(centroid);
        let by_distance = |a: &usize, b: &usize| from_centroid(a).total_cmp(&from_centroid(b));
        if inside.is_empty() {
            inside.extend(nav_grid.nodes().filter(fits).min_by(by_distance));
        }
        let goal = inside
            .iter()
            .copied()
            .min_by(by_distance)
            .map_or(centroid, |node| nav_grid.point(node));
        let goal_nodes =
            inside.iter().map(|node| (*node, OFF_CENTRE_COST * from_centroid(node))).collect();
        Self { goal_nodes, costs: OnceLock::new(), goal }
    }

    /// Creates the field that leads to the node nearest to `point` at which the robot fits.
    pub fn to_point(nav_grid: &NavGrid, point: Vec2) -> Self {
        // A zone that contains nothing makes `to_zone` use its fallback.
        Self::to_zone(nav_grid, |_| false, point)
    }

    /// Returns each node's cost of reaching the goal. It is infinite where there is no path.
    pub fn costs(&self, nav_grid: &NavGrid) -> &[f64] {
        let cost_after_step = |cost: f64, metres: f64, node: usize| {
            let clearance = nav_grid.clearances[node];
            let cost_per_metre = match clearance {
                // A step to a node this close to a thin wall might cross the wall.
                _ if clearance < MAX_NODE_OFFSET * nav_grid.cell_size => f64::INFINITY,
                _ if clearance < nav_grid.robot_half_width => TOO_NARROW_COST,
                _ => {
                    1.0 + WALL_PENALTY
                        * (PREFERRED_CLEARANCE - clearance / nav_grid.robot_radius).max(0.0)
                }
            };
            cost + metres * cost_per_metre
        };
        self.costs.get_or_init(|| nav_grid.search(self.goal_nodes.iter().copied(), cost_after_step))
    }
}
