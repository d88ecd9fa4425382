//! Finds *holes*: places where a simulated body left the map or passed through a wall. It follows
//! the body's poses to do so.
//!
//! It also casts rays around the robot to find *suspicious* points, where there may be a hole
//! although no body got through.

use std::f64::consts::TAU;

use botfield_core::{JointAngles, Pose, Vec2, direction};
use serde::{Deserialize, Serialize};

use super::free_space::FreeSpace;
use super::message::{Location, ProbeRay, RAY_COUNT};

/// How far a body may sink into a wall that it presses on before it counts as overlapping, in
/// metres.
const MAX_PENETRATION: f64 = 0.005;
/// The length of the rays that look for a way out of the map, as a multiple of the robot's bounding
/// radius.
const RAY_LENGTH: f64 = 3.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum HoleKind {
    /// The body left the map through a gap.
    Leaving,
    /// The body passed through a wall.
    Crossing,
}

/// A place where a body got through.
#[derive(Debug, Clone, Copy)]
pub(super) struct Hole {
    pub kind: HoleKind,
    pub position: Vec2,
    /// The body's index in the simulator.
    pub body: usize,
}

/// Follows one body from tick to tick.
pub(super) struct HoleDetector {
    body: usize,
    /// The body's position at the previous tick.
    last_position: Vec2,
    /// The last position at which the body overlapped no wall.
    clear_at: Vec2,
    /// Where the body's centre has entered a wall since then, if it has.
    entered_at: Option<Vec2>,
    /// Whether the body is now deeper in a wall than [`MAX_PENETRATION`].
    pub overlaps: bool,
}

impl HoleDetector {
    pub fn new(body: usize, start: Pose) -> Self {
        Self {
            body,
            last_position: start.position(),
            clear_at: start.position(),
            entered_at: None,
            overlaps: false,
        }
    }

    /// Takes the body's pose after a tick, and returns a hole if it has just got through. `tail`
    /// has a robot fish's joint angles, and is unused for other bodies.
    pub fn update(
        &mut self,
        free_space: &FreeSpace,
        pose: Pose,
        tail: JointAngles,
    ) -> Option<Hole> {
        let wall_distances = &free_space.wall_distances;
        let body = self.body;
        let position = pose.position();
        let last_position = std::mem::replace(&mut self.last_position, position);
        if self.entered_at.is_none() && last_position != position {
            self.entered_at = wall_distances
                .cast_ray(last_position, position)
                .map(|distance| last_position.move_towards(position, distance));
        }
        if free_space.is_outside(position) {
            let kind = self.entered_at.map_or(HoleKind::Leaving, |_| HoleKind::Crossing);
            return Some(Hole { kind, position: self.entered_at.unwrap_or(last_position), body });
        }
        self.overlaps =
            wall_distances.penetration_depth(&free_space.world.setup.bodies[body], pose, tail)
                > MAX_PENETRATION;
        if self.overlaps {
            return None;
        }
        // A body that backs out the way it came has crossed nothing.
        let before = std::mem::replace(&mut self.clear_at, position);
        let crossed_at =
            self.entered_at.take().filter(|_| wall_distances.cast_ray(before, position).is_some());
        crossed_at.map(|position| Hole { kind: HoleKind::Crossing, position, body })
    }
}

/// Casts rays around a position, and returns them if one leaves the map or if the robot `overlaps`
/// a wall.
pub(super) fn suspicious_rays(
    free_space: &FreeSpace,
    position: Vec2,
    overlaps: bool,
) -> Option<Vec<ProbeRay>> {
    // The last of the `RAY_COUNT` entries is no real ray: it tells whether the robot overlaps.
    let ring_of_rays = (0..RAY_COUNT - 1).map(|index| {
        let end = position
            + direction(TAU * index as f64 / (RAY_COUNT - 1) as f64)
                * RAY_LENGTH
                * free_space.world.robot_radius();
        let wall = free_space
            .wall_distances
            .cast_ray(position, end)
            .map(|distance| position.move_towards(end, distance));
        ProbeRay {
            is_suspicious: wall.is_none() && free_space.is_outside(end),
            location: Location::from(wall.unwrap_or(end)),
        }
    });
    let rays: Vec<ProbeRay> = ring_of_rays
        .chain([ProbeRay { is_suspicious: overlaps, location: position.into() }])
        .collect();
    rays.iter().any(|ray| ray.is_suspicious).then_some(rays)
}
