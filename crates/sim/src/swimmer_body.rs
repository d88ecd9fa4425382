//! The body of a swimming robot: a head, two fins, and a tail of three joints. Lengths are in metres,
//! ahead of the body's centre and to its left.

use botfield_core::{JointAngles, Pose, Vec2, quick_direction};

pub const LENGTH: f64 = 0.160;
pub const WIDTH: f64 = 0.045;
/// Where the nose ends, and its half-width there.
pub const NOSE: [f64; 2] = [0.110, 0.008];
/// The three joints and the fin: each one's length, and its half-widths at the front and the back.
pub const TAIL: [[f64; 3]; 4] = [
    [0.088, 0.0234, 0.0193],
    [0.066, 0.0153, 0.0099],
    [0.055, 0.0064, 0.0049],
    [0.055, 0.0049, 0.015],
];
/// The left one, counter-clockwise.
pub const PECTORAL: [[f64; 2]; 3] = [[0.05, 0.0225], [-0.005, 0.06], [0.01, 0.0225]];
/// The radius of the circle around all of it, however it bends.
pub const REACH: f64 = 0.345;
pub const MASS: f64 = 0.8;
pub const INERTIA: f64 = MASS * 0.3 * 0.3 / 12.0;

/// Where each joint and the fin begin, and the direction in which each runs backward.
pub fn spine(pose: Pose, tail: JointAngles) -> [(Vec2, Vec2); 4] {
    let backward = -quick_direction(pose.angle);
    let ways = tail.map(|angle| backward.rotate(quick_direction(angle)));
    let mut hinge = pose.position() + backward * LENGTH / 2.0;
    std::array::from_fn(|part| {
        let (begins, way) = (hinge, ways[part.min(2)]);
        hinge += way * TAIL[part][0];
        (begins, way)
    })
}
