//! The dimensions of a swimmer, which is a robot fish: a rigid torso, two pectoral fins, and a tail
//! with three joints.
//!
//! Lengths are in metres. A point is `[x, y]` from the torso's centre, with x ahead and y to the
//! left.

use botfield_core::{JointAngles, Pose, Vec2, fast_direction};

/// The length of the torso, without the nose and the tail.
pub const LENGTH: f64 = 0.160;
/// The width of the torso, without the fins.
pub const WIDTH: f64 = 0.045;
/// The left corner of the nose's blunt tip, as a point.
pub const NOSE: [f64; 2] = [0.110, 0.008];
/// The tail's segments from front to back. The last is the tail fin, which is fixed to the third.
pub const TAIL_SEGMENTS: [TailSegment; 4] = [
    TailSegment { length: 0.088, front_half_width: 0.0234, back_half_width: 0.0193 },
    TailSegment { length: 0.066, front_half_width: 0.0153, back_half_width: 0.0099 },
    TailSegment { length: 0.055, front_half_width: 0.0064, back_half_width: 0.0049 },
    TailSegment { length: 0.055, front_half_width: 0.0049, back_half_width: 0.015 },
];
/// The corners of the left pectoral fin, counter-clockwise: its front, its tip and its back.
pub const PECTORAL_FIN: [[f64; 2]; 3] = [[0.05, 0.0225], [-0.005, 0.06], [0.01, 0.0225]];
/// The radius of a circle about the torso's centre that holds the whole swimmer, however it bends.
pub const BOUNDING_RADIUS: f64 = 0.345;
/// The mass, in kilograms.
pub const MASS: f64 = 0.8;
/// The moment of inertia, in kg·m². It is that of a uniform rod 0.3 m long.
pub(crate) const INERTIA: f64 = MASS * 0.3 * 0.3 / 12.0;

/// One rigid, tapered part of the tail.
#[derive(Debug, Clone, Copy)]
pub struct TailSegment {
    /// The distance from its front end to its back end, in metres.
    pub length: f64,
    /// Half the width of its front end, in metres.
    pub front_half_width: f64,
    /// Half the width of its back end, in metres.
    pub back_half_width: f64,
}

/// Computes the tail's forward kinematics. For each segment it returns the position of the front
/// end, and the unit vector from there toward the back end, in the field's frame.
pub fn tail_kinematics(pose: Pose, tail: JointAngles) -> [(Vec2, Vec2); 4] {
    let backward = -fast_direction(pose.angle);
    let directions = tail.map(|angle| backward.rotate(fast_direction(angle)));
    let mut next_hinge = pose.position() + backward * LENGTH / 2.0;
    std::array::from_fn(|segment| {
        let length = TAIL_SEGMENTS[segment].length;
        let hinge = next_hinge;
        // The tail fin has no joint, so it points the same way as the segment before it.
        let direction = directions[segment.min(directions.len() - 1)];
        next_hinge += direction * length;
        (hinge, direction)
    })
}
