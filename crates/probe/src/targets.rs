//! Chooses the targets that the collision probe rams in search of holes: points along each wall
//! that the robot can reach, and in each gap that leads outside.
//!
//! A robot radius is that of the circle around the robot.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use botfield_core::{Shape, Vec2, Wall, direction};
use serde::{Deserialize, Serialize};

use super::free_space::FreeSpace;

pub(super) const MAX_TARGETS: usize = 200_000;
/// How far from a wall, and from a gap, a place to start a ram is sought, in robot radii.
const WALL_SEARCH_RADII: f64 = 1.0;
const GAP_SEARCH_RADII: f64 = 4.0;
const SEARCH_STEPS_PER_RADIUS: f64 = 8.0;
/// Keeps a tested point just off the wall's surface, in metres.
const SURFACE_MARGIN: f64 = 0.001;
/// The width of the grid cells that thin out the targets, as a fraction of their spacing.
const CELL_PER_SPACING: f64 = 0.7;
/// Shifts that grid by this fraction of a cell, so that rounding doesn't decide a point's cell.
const CELL_SHIFT: f64 = 0.001;

/// A point to ram, in the form of the protocol's messages.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Target {
    #[serde(rename = "TarID")]
    pub id: u32,
    /// The point, as `[x, y, 0]` in metres.
    #[serde(rename = "Pos")]
    pub position: [f64; 3],
    /// The direction in which to ram it, as `[x, y, 0]`.
    #[serde(rename = "Dir")]
    pub direction: [f64; 3],
}

impl Target {
    pub fn point(&self) -> Vec2 {
        Vec2::new(self.position[0], self.position[1])
    }

    /// Returns the unit vector into the wall.
    pub fn heading(&self) -> Vec2 {
        Vec2::new(self.direction[0], self.direction[1]).normalize_or(Vec2::X)
    }
}

/// Returns points about `spacing` metres apart on a wall's outline, each with its inward normal.
fn outline(wall: &Wall, spacing: f64) -> Vec<(Vec2, Vec2)> {
    let fractions = |distance: f64| {
        let count = (distance / spacing).round().max(1.0);
        (0..count as u32).map(move |index| (f64::from(index) + 0.5) / count)
    };
    let centre = wall.pose.position();
    let heading = wall.pose.heading();
    match wall.shape {
        Shape::Circle { radius } => fractions(TAU * radius)
            .map(|fraction| direction(TAU * fraction))
            .map(|normal| (centre + normal * radius, -normal))
            .collect(),
        Shape::Rectangle { length, width } => {
            let faces = [
                (heading, length, width),
                (-heading, length, width),
                (heading.perp(), width, length),
                (-heading.perp(), width, length),
            ];
            let face = |(normal, depth, face_length): (Vec2, f64, f64)| {
                fractions(face_length).map(move |fraction| {
                    (
                        centre
                            + normal * depth / 2.0
                            + normal.perp() * face_length * (fraction - 0.5),
                        -normal,
                    )
                })
            };
            faces.into_iter().flat_map(face).collect()
        }
    }
}

/// Returns a map's targets. It stops at one more than [`MAX_TARGETS`], so the caller can tell that
/// there are too many.
pub(super) fn targets(free_space: &FreeSpace, spacing: f64) -> Vec<Target> {
    let world = &free_space.world;
    let mut occupied = BTreeSet::new();
    // Tells whether the robot can stand in front of a point, within `radii`, and see it.
    let can_approach = |point: Vec2, heading: Vec2, radii: f64| {
        let distances = (0..=(SEARCH_STEPS_PER_RADIUS * radii) as u32).map(|step| {
            world.half_width() + world.robot_radius() * f64::from(step) / SEARCH_STEPS_PER_RADIUS
        });
        let mut positions = distances.map(|distance| point - heading * (distance + SURFACE_MARGIN));
        positions.any(|position| {
            free_space.is_reachable(position)
                && free_space
                    .wall_distances
                    .cast_ray(position, point - heading * SURFACE_MARGIN)
                    .is_none()
        })
    };
    // The map's edge is rammed even where it has no wall.
    let open_edges = [];
    let edges = world.setup.size.walls(&open_edges);
    let on_walls = world.setup.walls.iter().chain(&edges).flat_map(|wall| outline(wall, spacing));
    let on_walls = on_walls
        .filter(|(point, heading)| can_approach(*point, *heading, WALL_SEARCH_RADII))
        .filter(|(point, heading)| {
            // A slanted wall in a bitmap has many small steps, so only one target is kept for each
            // cell and direction.
            let [x, y] = (*point / (CELL_PER_SPACING * spacing) + CELL_SHIFT).floor().to_array();
            occupied.insert([x, y, heading.x.round(), heading.y.round()].map(|part| part as i64))
        });
    let exits = free_space
        .gaps
        .iter()
        .flat_map(|gap| [(gap.centre, gap.heading), (gap.centre, -gap.heading)]);
    let exits = exits.filter(|(point, heading)| {
        free_space.distance_to_exit(*point, *heading).is_some()
            && can_approach(*point, *heading, GAP_SEARCH_RADII)
    });
    // This rounds to micrometres. Adding zero turns -0 into 0.
    let to_rounded_xyz =
        |Vec2 { x, y, .. }: Vec2| [x, y, 0.0].map(|value| (value * 1e6).round() / 1e6 + 0.0);
    let all = exits.chain(on_walls).take(MAX_TARGETS + 1).zip(0..);
    all.map(|((point, heading), id)| Target {
        id,
        position: to_rounded_xyz(point),
        direction: to_rounded_xyz(heading),
    })
    .collect()
}
