//! Finds the narrow gaps between walls exactly, since a lattice would miss one that is barely wider
//! than the robot.

use std::ops::RangeInclusive;

use botfield_core::{Vec2, Wall};
use botfield_sim::physics::WallDistances;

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
    let onto = |wall: &Wall, point: Vec2| point + wall.shape.offset_from(wall.pose, point);
    // Between parallel faces, starting from the smaller wall's centre leads to the middle of the
    // gap.
    let smaller = if a.shape.bounding_radius() < b.shape.bounding_radius() { a } else { b };
    (0..4).fold([smaller.pose.position(); 2], |[_, on_b], _| {
        let on_a = onto(a, on_b);
        [on_a, onto(b, on_a)]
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
    let circles: Vec<_> =
        walls.iter().map(|wall| (wall.pose.position(), wall.shape.bounding_radius())).collect();
    let pairs = (0..walls.len()).flat_map(|a| (0..a).map(move |b| (a, b))).filter(|(a, b)| {
        let within = circles[*a].1 + circles[*b].1 + widths.end();
        circles[*a].0.distance_squared(circles[*b].0) < within * within
    });
    let gaps = pairs.filter_map(|(a, b)| {
        let [from, to] = nearest_points(&walls[a], &walls[b]);
        let centre = from.midpoint(to);
        let (across, width) = (to - from).normalize_and_length();
        let room = width / 2.0 - 1e-6;
        let is_gap = widths.contains(&width)
            && clearance_bound(centre) >= room
            && wall_distances.clearance(centre, room) >= room;
        is_gap.then_some(Gap { centre, heading: across.perp(), width })
    });
    gaps.collect()
}
