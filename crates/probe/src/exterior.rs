//! Finds the region outside a map's own outer wall, so that the collision probe can tell when a
//! robot has escaped.
//!
//! The exterior is everything that a large disc can sweep when it comes in from beyond the map's
//! edge. A map has an outer wall if the disc can't reach most of the robot's starting positions.
//!
//! The map is sampled on a lattice, which is a square grid of points, or nodes. A robot radius is
//! that of the circle around the robot.

use std::f64::consts::TAU;

use botfield_core::{Setup, Vec2, Wall, direction};
use botfield_sim::physics::WallDistances;

use super::lattice::Lattice;
use super::world::ProbeWorld;

/// The disc radii to try, in robot radii. The larger ones are for a wall with a wide gap.
pub(super) const DISC_RADII: [f64; 3] = [3.0, 6.0, 10.0];
/// The starting positions look enclosed if this fraction of the rays from them hits a wall.
const ENCLOSED_FRACTION: f64 = 0.75;
/// The number of rays from each starting position.
const RAY_COUNT: u32 = 72;
/// How far the lattice extends beyond the map, in disc radii, so that the disc can go all round.
const MARGIN_IN_DISC_RADII: f64 = 1.1;

pub(super) struct Exterior {
    /// The radius of the disc that swept it, in metres.
    pub radius: f64,
    lattice: Lattice,
    /// How far inside the exterior each lattice node lies, in metres.
    depths: Vec<f64>,
}

impl Exterior {
    /// Finds the exterior of a world that lacks the walls which the game adds along the field's
    /// edge, or returns `None` if it has no outer wall.
    pub fn find(world: &ProbeWorld) -> Option<Self> {
        Self::find_with(world, if looks_enclosed(world) { &DISC_RADII } else { &DISC_RADII[..1] })
    }

    /// Like [`Self::find`], but returns `None` unless the starting positions look enclosed. It is
    /// for starting positions that are only a guess.
    pub fn find_if_enclosed(world: &ProbeWorld) -> Option<Self> {
        looks_enclosed(world).then(|| Self::find_with(world, &DISC_RADII))?
    }

    /// Tries each disc in turn, and returns the first exterior that holds under half of the starts.
    fn find_with(world: &ProbeWorld, radii: &[f64]) -> Option<Self> {
        let without_islands = Setup { walls: main_walls(world), ..world.setup.clone() };
        // Small islands outside would keep the disc from the outer wall, so it is tried without
        // them first. It is then tried with them, since the wall itself may be made of short
        // pieces.
        let has_small_islands = without_islands.walls.len() < world.setup.walls.len();
        let setups = &[&without_islands, &world.setup][..1 + usize::from(has_small_islands)];
        let mut sweeps = radii.iter().flat_map(|multiple| {
            setups
                .iter()
                .map(move |setup| Self::sweep(world, setup, multiple * world.robot_radius()))
        });
        sweeps.find(|exterior| {
            let swept = world.starts.iter().filter(|start| exterior.depth(**start) > 0.0);
            2 * swept.count() < world.starts.len()
        })
    }

    /// Returns the region that a disc of `radius` metres can cover, coming from outside the map.
    fn sweep(world: &ProbeWorld, setup: &Setup, radius: f64) -> Self {
        let lattice =
            Lattice::new(setup.size, MARGIN_IN_DISC_RADII * radius, world.half_width() / 2.0);
        let wall_distances = WallDistances::new(setup, radius);
        let fits: Vec<bool> = lattice
            .nodes()
            .map(|node| wall_distances.clearance(lattice.point(node), radius) >= radius)
            .collect();
        let mut depths = vec![0.0; fits.len()];
        // Node 0 is a corner of the margin. Each node that the disc's centre reaches is `radius`
        // deep.
        lattice.flood_fill([0].into_iter(), |node| {
            fits[node] && std::mem::replace(&mut depths[node], radius) == 0.0
        });
        // Where the centre can go no further, the disc still covers the nodes around it.
        let rim: Vec<_> = lattice
            .nodes()
            .filter(|node| depths[*node] > 0.0 && !lattice.neighbours(*node).all(|next| fits[next]))
            .collect();
        for centre in rim.into_iter().map(|node| lattice.point(node)) {
            for node in lattice.around(centre, radius) {
                depths[node] = depths[node].max(radius - lattice.point(node).distance(centre));
            }
        }
        Self { radius, lattice, depths }
    }

    /// Returns how far inside the exterior a point lies, in metres, or 0 if it is not in it.
    pub fn depth(&self, point: Vec2) -> f64 {
        self.depths[self.lattice.node(point)]
    }
}

fn looks_enclosed(world: &ProbeWorld) -> bool {
    let setup = &world.setup;
    let starts = &world.starts;
    let wall_distances = WallDistances::new(setup, world.robot_radius());
    let ray_length = setup.size.width + setup.size.height;
    let headings = (0..RAY_COUNT).map(|ray| direction(TAU * f64::from(ray) / f64::from(RAY_COUNT)));
    let rays = headings.flat_map(|heading| {
        starts.iter().map(move |start| (*start, *start + heading * ray_length))
    });
    let stopped = rays.filter(|(from, to)| wall_distances.cast_ray(*from, *to).is_some());
    stopped.count() as f64 >= ENCLOSED_FRACTION * f64::from(RAY_COUNT) * starts.len() as f64
}

/// Returns the walls without the small islands. An island is a group of walls that the robot can
/// drive around, and is small if it spans under a third of the largest.
fn main_walls(world: &ProbeWorld) -> Vec<Wall> {
    let setup = &world.setup;
    let half_width = world.half_width();
    let margin = 0.0;
    let lattice = Lattice::new(setup.size, margin, half_width / 2.0);
    let wall_distances = WallDistances::new(setup, half_width);
    // Nodes nearer than this to a wall are blocked, and each connected patch of them is an island.
    let blocked_distance = half_width.max(lattice.step);
    let mut islands = vec![None; lattice.nodes().len()];
    let mut spans = Vec::new();
    for wall in &setup.walls {
        let mut low = wall.pose.position();
        let mut high = wall.pose.position();
        lattice.flood_fill([lattice.node(low)].into_iter(), |node| {
            let point = lattice.point(node);
            let is_new = islands[node].is_none()
                && wall_distances.clearance(point, blocked_distance) < blocked_distance;
            if is_new {
                islands[node] = Some(spans.len());
                low = low.min(point);
                high = high.max(point);
            }
            is_new
        });
        spans.push(low.distance(high));
    }
    let min_span = spans.iter().copied().fold(0.0, f64::max) / 3.0;
    let is_main = |wall: &&Wall| {
        islands[lattice.node(wall.pose.position())].is_none_or(|island| spans[island] >= min_span)
    };
    setup.walls.iter().filter(is_main).copied().collect()
}
