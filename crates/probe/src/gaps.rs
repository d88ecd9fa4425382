//! The narrowest places between walls. A lattice would miss a gap that is barely wider than a robot.

use std::ops::RangeInclusive;

use botfield_core::{Vec2, Wall};
use botfield_sim::physics::WallDistances;

#[derive(Debug, Clone, Copy)]
pub(super) struct Neck {
    pub middle: Vec2,
    /// Through it, one way.
    pub way: Vec2,
    pub width: f64,
}

fn nearest_points(a: &Wall, b: &Wall) -> [Vec2; 2] {
    let onto = |wall: &Wall, point: Vec2| point + wall.shape.way_from(wall.pose, point);
    // Between two parallel faces, the middle of the smaller wall leads to the middle of the gap.
    let smaller = if a.shape.reach() < b.shape.reach() { a } else { b };
    (0..4).fold([smaller.pose.position(); 2], |[_, on_b], _| {
        let on_a = onto(a, on_b);
        [on_a, onto(b, on_a)]
    })
}

/// `roughly` may overstate a point's clearance, and only saves time.
pub(super) fn find(
    walls: &[Wall],
    survey: &WallDistances,
    widths: RangeInclusive<f64>,
    roughly: impl Fn(Vec2) -> f64,
) -> Vec<Neck> {
    let circles: Vec<_> =
        walls.iter().map(|wall| (wall.pose.position(), wall.shape.reach())).collect();
    let pairs = (0..walls.len()).flat_map(|a| (0..a).map(move |b| (a, b))).filter(|(a, b)| {
        let within = circles[*a].1 + circles[*b].1 + widths.end();
        circles[*a].0.distance_squared(circles[*b].0) < within * within
    });
    let necks = pairs.filter_map(|(a, b)| {
        let [from, to] = nearest_points(&walls[a], &walls[b]);
        let (middle, (across, width)) = (from.midpoint(to), (to - from).normalize_and_length());
        let room = width / 2.0 - 1e-6;
        let is_neck = widths.contains(&width)
            && roughly(middle) >= room
            && survey.clearance(middle, room) >= room;
        is_neck.then_some(Neck { middle, way: across.perp(), width })
    });
    necks.collect()
}
