//! The static world of a RoboMaster match: its map, zones and spawns, and the search structures for
//! them.
//!
//! Teams score in the central zone, and refill bullets and health in their own reload zones. A
//! spawn is where a robot starts and respawns. A cost field gives the cost of driving to one goal
//! from every node (cell) of the navigation grid.

use std::sync::OnceLock;

use botfield_core::{Pose, Shape, Size, Vec2, Wall};

use super::cost_field::CostField;
use super::label_grid::{CENTRE_LABEL, CENTRE_ZONE, LabelGrid, ZONES};
use super::line_of_sight::LineOfSight;
use super::nav_grid::NavGrid;
use super::occupancy_grid::OccupancyGrid;
use super::roster::UNITS;

/// Everything that stays fixed during a match. It is slow to build, so matches share it.
#[derive(Debug)]
pub(super) struct Battlefield {
    pub size: Size,
    /// The map at the match's resolution.
    pub occupancy: OccupancyGrid,
    pub line_of_sight: LineOfSight,
    pub nav_grid: NavGrid,
    /// The map's obstacles as boxes, without the outer walls.
    pub walls: Vec<Wall>,
    /// The boxes that cover each zone, in the order of [`ZONES`].
    pub zones: [Vec<Wall>; 3],
    /// The lower left and upper right corners of a box around each zone.
    pub zone_bounds: [[Vec2; 2]; 3],
    /// The cost field that leads to each zone. If the map lacks a reload zone, its field leads to
    /// the spawn of that team's first robot. If it lacks the centre, to midway between those two
    /// spawns.
    pub to_zones: [CostField; 3],
    /// Each node's path length to the central zone, in metres. Only learning rewards need it.
    pub centre_distances: OnceLock<Vec<f64>>,
    pub spawns: [Pose; UNITS],
    /// For each spawn and then each zone, whether it was placed automatically.
    pub is_auto_placed: [bool; UNITS + ZONES.len()],
    /// The cost field that leads to each robot's spawn. Empty unless the robots have wheels.
    pub to_spawns: Vec<CostField>,
    /// The collision shape of every robot.
    pub shape: Shape,
    /// The robot's bitmap, for image observations.
    pub sprite: LabelGrid,
    /// The sprite's length and width, in metres.
    pub sprite_size: Vec2,
}

impl Battlefield {
    /// Computes these fields' costs now, so that no tick of a match is slowed by it.
    pub fn precompute(&self, cost_fields: &[CostField]) {
        cost_fields.iter().for_each(|cost_field| _ = cost_field.costs(&self.nav_grid));
    }

    /// Returns the map's label (the kind of cell) at a point, or `None` if the point is outside
    /// every zone's bounding box. Most points are, which saves a look-up in the large map.
    #[inline]
    pub fn zone_at(&self, point: Vec2) -> Option<u8> {
        let is_near =
            |[low, high]: &[Vec2; 2]| (point - *low).min(*high - point).min_element() >= 0.0;
        self.zone_bounds.iter().any(is_near).then(|| self.occupancy.at(point))
    }

    /// Returns whether there is a line of sight between two points.
    pub fn has_line_of_sight(&self, a: Vec2, b: Vec2) -> bool {
        // No hint is kept of where this line was last blocked.
        let mut blocked_hint = 0.0;
        self.line_of_sight.is_clear(
            self.occupancy.pixel(a),
            self.occupancy.pixel(b),
            &mut blocked_hint,
        )
    }

    /// Returns the path length to the central zone, or the straight distance if there is no path.
    pub fn metres_to_centre(&self, position: Vec2) -> f64 {
        let nav_grid = &self.nav_grid;
        let goal = self.to_zones[CENTRE_ZONE].goal;
        let distances = self.centre_distances.get_or_init(|| {
            let inside = nav_grid
                .nodes()
                .filter(|node| self.occupancy.at(nav_grid.point(*node)) == CENTRE_LABEL);
            nav_grid
                .distances(inside.chain([nav_grid.node(goal)]), nav_grid.min_standing_clearance())
        });
        Some(distances[nav_grid.node(position)])
            .filter(|metres| metres.is_finite())
            .unwrap_or_else(|| position.distance(goal))
    }
}
