//! Finds the narrow gaps between a map's walls, through which a robot might escape.
//!
//! They are computed from the walls' shapes, since sampling the map on a grid would miss a gap that
//! is barely wider than the robot.

use std::ops::RangeInclusive;

use botfield_core::{Vec2, Wall};
use botfield_sim::physics::WallDistances;

/// How often a point is projected onto one wall and then the other.
const PROJECTION_ROUNDS: usize = 4;
/// Allows for rounding, so that a gap's own two walls don't seem to obstruct it. In metres.
const TOLERANCE: f64 = 1e-6;

/// The narrowest place between two walls.
#[derive(Debug, Clone, Copy)]
pub(super) struct Gap {
    pub centre: Vec2,
    /// A unit vector through the gap, in either of its two directions.
    pub heading: Vec2,
    /// The distance between the walls, in metres.
    pub width: f64,
}

/// Returns the closest points of two walls, found by alternating projection.
fn nearest_points(a: &Wall, b: &Wall) -> [Vec2; 2] {
    let nearest_point_on =
        |wall: &Wall, point: Vec2| point + wall.shape.offset_from(wall.pose, point);
    // Between parallel faces, starting from the smaller wall's centre leads to the middle of the
    // gap.
    let smaller = if a.shape.bounding_radius() < b.shape.bounding_radius() { a } else { b };
    (0..PROJECTION_ROUNDS).fold([smaller.pose.position(); 2], |[_, on_b], _| {
        let on_a = nearest_point_on(a, on_b);
        [on_a, nearest_point_on(b, on_a)]
    })
}

/// Finds the unobstructed gaps whose width is in `widths`. `clearance_bound` is a quick upper bound
/// on a point's distance from the walls, and only saves time.
pub(super) fn find(
    walls: &[Wall],
    wall_distances: &WallDistances,
    widths: RangeInclusive<f64>,
    clearance_bound: impl Fn(Vec2) -> f64,
) -> Vec<Gap> {
    let bounding_circles: Vec<_> =
        walls.iter().map(|wall| (wall.pose.position(), wall.shape.bounding_radius())).collect();
    // Only walls whose bounding circles come close enough can form such a gap.
    let pairs = (0..walls.len()).flat_map(|a| (0..a).map(move |b| (a, b))).filter(|(a, b)| {
        let (centre_a, radius_a) = bounding_circles[*a];
        let (centre_b, radius_b) = bounding_circles[*b];
        let max_distance = radius_a + radius_b + widths.end();
        centre_a.distance_squared(centre_b) < max_distance * max_distance
    });
    let gaps = pairs.filter_map(|(a, b)| {
        let [from, to] = nearest_points(&walls[a], &walls[b]);
        let centre = from.midpoint(to);
        let (across, width) = (to - from).normalize_and_length();
        // The gap is unobstructed if no third wall is nearer to its centre than these two.
        let needed_clearance = width / 2.0 - TOLERANCE;
        let is_gap = widths.contains(&width)
            && clearance_bound(centre) >= needed_clearance
            && wall_distances.clearance(centre, needed_clearance) >= needed_clearance;
        is_gap.then_some(Gap { centre, heading: across.perp(), width })
    });
    gaps.collect()
}
