//! Works out where on a map the robot can go, and plans routes there. The robot is modelled as a
//! disc of its own width.
//!
//! The collision probe uses this to reach the walls that it rams. The map is sampled on a lattice,
//! which is a square grid of points, or nodes. The *exterior* is the region beyond the map's own
//! outer wall, found by sweeping a large disc in from outside. The *fence* is the walls that a game
//! adds along the field's edge. A *start* is a position from which the robot explores.

use botfield_core::{Body, Edge, JointAngles, Pose, Vec2};
use botfield_sim::physics::WallDistances;

use super::exterior::{DISC_RADII, Exterior};
use super::gaps::{self, Gap};
use super::lattice::Lattice;
use super::world::ProbeWorld;

/// How much wider than the robot a gap must be to count, in metres.
const GAP_MARGIN: f64 = 0.001;
/// The least clearance of a usable node, in lattice steps. It is over half a cell's diagonal, so no
/// wall can lie between two neighbouring nodes that both have it.
const MIN_CLEARANCE_STEPS: f64 = 0.75;
/// A route's cost for one lattice step. Costs are integers, so this sets their precision.
const COST_PER_STEP: f64 = 10.0;
/// A node is near a wall if its clearance is under this many robot radii.
const NEAR_WALL_RADII: f64 = 1.2;
/// How many times more a step costs near a wall.
const NEAR_WALL_COST_FACTOR: u32 = 4;

/// The robot's free space in a world, sampled on a lattice.
pub(super) struct FreeSpace {
    pub world: ProbeWorld,
    pub wall_distances: WallDistances,
    pub gaps: Vec<Gap>,
    lattice: Lattice,
    /// Each node's distance from the nearest wall, in metres, up to the radius of the exterior's
    /// disc.
    clearances: Vec<f64>,
    /// The region beyond the map's own outer wall, if it has one and no fence.
    exterior: Option<Exterior>,
    /// For each node, the index of the first start from which it can be reached.
    regions: Vec<Option<u8>>,
}

impl FreeSpace {
    pub fn new(world: ProbeWorld) -> Self {
        let exterior = if world.has_fence { None } else { Exterior::find(&world) };
        Self::with_exterior(world, exterior)
    }

    /// Like [`Self::new`], for a world whose exterior has been searched for already.
    pub fn with_exterior(world: ProbeWorld, exterior: Option<Exterior>) -> Self {
        let setup = &world.setup;
        let half_width = world.half_width();
        let disc_radius = exterior
            .as_ref()
            .map_or(DISC_RADII[0] * world.robot_radius(), |exterior| exterior.radius);
        let margin = 0.0;
        let lattice = Lattice::new(setup.size, margin, half_width / 4.0);
        let wall_distances = WallDistances::new(
            setup,
            setup.bodies.iter().map(Body::bounding_radius).fold(disc_radius, f64::max),
        );
        let clearances: Vec<f64> = lattice
            .nodes()
            .map(|node| wall_distances.clearance(lattice.point(node), disc_radius))
            .collect();
        let clearance_bound = |point| clearances[lattice.node(point)] + lattice.step;
        // A gap matters if it is wider than the robot, but too narrow for the exterior's disc.
        let gaps = gaps::find(
            &setup.walls,
            &wall_distances,
            2.0 * half_width + GAP_MARGIN..=2.0 * disc_radius,
            clearance_bound,
        );
        let mut free_space = Self {
            world,
            wall_distances,
            gaps,
            lattice,
            clearances,
            exterior,
            regions: Vec::new(),
        };
        free_space.regions = free_space.flood_from_starts();
        free_space
    }

    /// Flood-fills from each start in turn, and returns the value for the field `regions`.
    fn flood_from_starts(&self) -> Vec<Option<u8>> {
        let lattice = &self.lattice;
        let half_width = self.world.half_width();
        let min_clearance = half_width.max(MIN_CLEARANCE_STEPS * lattice.step);
        let mut fits: Vec<bool> =
            self.clearances.iter().map(|clearance| *clearance >= min_clearance).collect();
        // A gap with under two steps to spare on each side may hold no node that fits, and so look
        // closed. The nodes along it are opened, until there are three steps to spare.
        for gap in
            self.gaps.iter().filter(|gap| gap.width < 2.0 * (min_clearance + 2.0 * lattice.step))
        {
            for heading in [gap.heading, -gap.heading] {
                let nodes = self.points_along(gap.centre, heading).map(|point| lattice.node(point));
                let tight = nodes
                    .take_while(|node| self.clearances[*node] < min_clearance + 3.0 * lattice.step);
                tight
                    .filter(|node| self.clearances[*node] > MIN_CLEARANCE_STEPS * lattice.step)
                    .for_each(|node| fits[node] = true);
            }
        }
        let mut regions = vec![None; fits.len()];
        for (start, region) in self.world.starts.iter().zip(0..=u8::MAX) {
            lattice.flood_fill(self.visible_nodes(*start), |node| {
                let is_new = fits[node]
                    && regions[node].is_none()
                    && self.depth_outside(lattice.point(node)) <= 0.0;
                regions[node] = regions[node].or(is_new.then_some(region));
                is_new
            });
        }
        regions
    }

    /// Returns the nodes near a point that no wall hides from it.
    fn visible_nodes(&self, point: Vec2) -> impl Iterator<Item = usize> {
        let near = self.lattice.around(point, self.world.half_width());
        near.filter(move |node| {
            self.wall_distances.cast_ray(point, self.lattice.point(*node)).is_none()
        })
    }

    /// Returns how far into the exterior a point lies, in metres. It is infinite beyond the field.
    fn depth_outside(&self, point: Vec2) -> f64 {
        match Edge::all_clear(self.world.setup.size, point, 0.0) {
            true => self.exterior.as_ref().map_or(0.0, |exterior| exterior.depth(point)),
            false => f64::INFINITY,
        }
    }

    /// Returns points along a straight line, until the robot would hit a wall or has left the map.
    fn points_along(&self, from: Vec2, heading: Vec2) -> impl Iterator<Item = Vec2> {
        let stride = heading * self.lattice.step / 2.0;
        let half_width = self.world.half_width();
        let points = std::iter::successors(Some(from), move |point| {
            (!self.is_outside(*point)).then(|| *point + stride)
        });
        points.take_while(move |point| {
            self.wall_distances.clearance(*point, half_width) >= half_width
        })
    }

    /// Returns whether a body centred here has left the map. The exterior bulges into cracks in the
    /// outer wall, so its outermost robot radius doesn't count.
    pub fn is_outside(&self, point: Vec2) -> bool {
        self.depth_outside(point) > self.world.robot_radius()
    }

    /// Returns how many metres the robot must drive straight on to leave the map, or `None` if a
    /// wall is in the way.
    pub fn distance_to_exit(&self, from: Vec2, heading: Vec2) -> Option<f64> {
        self.points_along(from, heading)
            .last()
            .filter(|end| self.is_outside(*end))
            .map(|end| end.distance(from))
    }

    fn reachable_node(&self, point: Vec2) -> Option<usize> {
        self.lattice
            .around(point, self.lattice.step / 2.0)
            .find(|node| self.regions[*node].is_some())
    }

    pub fn is_reachable(&self, point: Vec2) -> bool {
        let half_width = self.world.half_width();
        self.reachable_node(point).is_some()
            && !self.is_outside(point)
            && self.wall_distances.clearance(point, half_width) >= half_width
    }

    /// Returns whether a body at this pose overlaps no wall.
    pub fn body_fits(&self, body: usize, pose: Pose) -> bool {
        self.wall_distances.penetration_depth(
            &self.world.setup.bodies[body],
            pose,
            JointAngles::default(),
        ) <= 0.0
    }

    /// Returns the region that holds a position, or `None` if no robot can get there.
    pub fn region_of(&self, start: Vec2) -> Option<u8> {
        self.visible_nodes(start).find_map(|node| self.regions[node])
    }

    /// Returns the name and position of each spawn, and each zone (an area that the game's rules
    /// name), that can't be reached from where most robots start.
    pub fn unreachable_places(&self) -> Vec<(String, Vec2)> {
        let regions: Vec<_> =
            self.world.starts.iter().filter_map(|start| self.region_of(*start)).collect();
        let main_region = regions
            .iter()
            .rev()
            .copied()
            .max_by_key(|region| regions.iter().filter(|other| *other == region).count());
        let spawns = self
            .world
            .spawns
            .iter()
            .filter(|(_, position)| self.region_of(*position) != main_region);
        let zones = self.world.zones.iter().filter_map(|(name, parts)| {
            let is_reachable = parts.iter().any(|part| {
                let mut nodes =
                    self.lattice.around(part.pose.position(), part.shape.bounding_radius());
                nodes.any(|node| {
                    self.regions[node] == main_region
                        && part.shape.offset_from(part.pose, self.lattice.point(node)) == Vec2::ZERO
                })
            });
            Some((name.clone(), parts.get(parts.len() / 2)?.pose.position()))
                .filter(|_| !is_reachable)
        });
        spawns
            .map(|(name, position)| (format!("the spawn of {name}"), *position))
            .chain(zones)
            .collect()
    }

    /// Plans a route with A*, keeping away from walls where it can.
    pub fn route(&self, from: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
        let lattice = &self.lattice;
        let start = self.reachable_node(from)?;
        let goal = self.reachable_node(to)?;
        (self.regions[start] == self.regions[goal]).then_some(())?;
        let cost = |a: usize, b: usize| {
            (lattice.point(a).distance(lattice.point(b)) / lattice.step * COST_PER_STEP) as u32
        };
        let successors = |&node: &usize| {
            let open = lattice.neighbours(node).filter(|next| self.regions[*next].is_some());
            open.map(move |next| {
                (
                    next,
                    cost(node, next)
                        * if self.clearances[next] < NEAR_WALL_RADII * self.world.robot_radius() {
                            NEAR_WALL_COST_FACTOR
                        } else {
                            1
                        },
                )
            })
        };
        let (nodes, _) = pathfinding::prelude::astar(
            &start,
            successors,
            |node| cost(*node, goal),
            |node| *node == goal,
        )?;
        Some(nodes.into_iter().map(|node| lattice.point(node)).collect())
    }
}
