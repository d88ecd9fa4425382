//! Where on a course a robot can get to. It is taken for a disc of its own width.

use botfield_core::{Body, Edge, JointAngles, Pose, Vec2};
use botfield_sim::physics::WallDistances;

use super::course::Course;
use super::lattice::Lattice;
use super::necks::{self, Neck};
use super::outside::{Outside, RADII};

pub(super) struct Chart {
    pub course: Course,
    pub survey: WallDistances,
    pub necks: Vec<Neck>,
    lattice: Lattice,
    clearances: Vec<f64>,
    outside: Option<Outside>,
    /// By node, the number of the first start from which it is reached.
    regions: Vec<Option<u8>>,
}

impl Chart {
    pub fn new(course: Course) -> Self {
        let outside = if course.has_fence { None } else { Outside::find(&course) };
        Self::with_outside(course, outside)
    }

    /// For a course whose outside has been looked for already.
    pub fn with_outside(course: Course, outside: Option<Outside>) -> Self {
        let (setup, half_width) = (&course.setup, course.half_width());
        let large = outside.as_ref().map_or(RADII[0] * course.reach(), |outside| outside.radius);
        let lattice = Lattice::new(setup.size, 0.0, half_width / 4.0);
        let survey =
            WallDistances::new(setup, setup.bodies.iter().map(Body::reach).fold(large, f64::max));
        let clearances: Vec<f64> =
            lattice.nodes().map(|node| survey.clearance(lattice.point(node), large)).collect();
        let roughly = |point| clearances[lattice.node(point)] + lattice.step;
        let necks =
            necks::find(&setup.walls, &survey, 2.0 * half_width + 0.001..=2.0 * large, roughly);
        let mut chart =
            Self { course, survey, necks, lattice, clearances, outside, regions: Vec::new() };
        chart.regions = chart.flood_from_starts();
        chart
    }

    fn flood_from_starts(&self) -> Vec<Option<u8>> {
        let (lattice, half_width) = (&self.lattice, self.course.half_width());
        // With less, the next node could lie beyond a thin wall.
        let least = half_width.max(0.75 * lattice.step);
        let mut fits: Vec<bool> =
            self.clearances.iter().map(|clearance| *clearance >= least).collect();
        for neck in self.necks.iter().filter(|neck| neck.width < 2.0 * (least + 2.0 * lattice.step))
        {
            for way in [neck.way, -neck.way] {
                let nodes = self.straight_on(neck.middle, way).map(|point| lattice.node(point));
                let tight =
                    nodes.take_while(|node| self.clearances[*node] < least + 3.0 * lattice.step);
                tight
                    .filter(|node| self.clearances[*node] > 0.75 * lattice.step)
                    .for_each(|node| fits[node] = true);
            }
        }
        let mut regions = vec![None; fits.len()];
        for (start, region) in self.course.starts.iter().zip(0..=u8::MAX) {
            lattice.flood(self.in_sight_of(*start), |node| {
                let is_new = fits[node]
                    && regions[node].is_none()
                    && self.depth_outside(lattice.point(node)) <= 0.0;
                regions[node] = regions[node].or(is_new.then_some(region));
                is_new
            });
        }
        regions
    }

    fn in_sight_of(&self, point: Vec2) -> impl Iterator<Item = usize> {
        let near = self.lattice.around(point, self.course.half_width());
        near.filter(move |node| self.survey.first_wall(point, self.lattice.point(*node)).is_none())
    }

    fn depth_outside(&self, point: Vec2) -> f64 {
        match Edge::all_clear(self.course.setup.size, point, 0.0) {
            true => self.outside.as_ref().map_or(0.0, |outside| outside.depth(point)),
            false => f64::INFINITY,
        }
    }

    /// The places on a straight way, until there is no room or the first that is outside.
    fn straight_on(&self, from: Vec2, way: Vec2) -> impl Iterator<Item = Vec2> {
        let (stride, room) = (way * self.lattice.step / 2.0, self.course.half_width());
        let points = std::iter::successors(Some(from), move |point| {
            (!self.has_left(*point)).then(|| *point + stride)
        });
        points.take_while(move |point| self.survey.clearance(*point, room) >= room)
    }

    /// Whether a body whose centre is here has left the map. The large disc bulges into cracks, so its rim doesn't count.
    pub fn has_left(&self, point: Vec2) -> bool {
        self.depth_outside(point) > self.course.reach()
    }

    /// The metres after which a robot would have left the map, if nothing is in its way.
    pub fn way_out(&self, from: Vec2, way: Vec2) -> Option<f64> {
        self.straight_on(from, way)
            .last()
            .filter(|end| self.has_left(*end))
            .map(|end| end.distance(from))
    }

    fn reached_node(&self, point: Vec2) -> Option<usize> {
        self.lattice
            .around(point, self.lattice.step / 2.0)
            .find(|node| self.regions[*node].is_some())
    }

    pub fn is_reached(&self, point: Vec2) -> bool {
        let room = self.course.half_width();
        self.reached_node(point).is_some()
            && !self.has_left(point)
            && self.survey.clearance(point, room) >= room
    }

    pub fn has_room(&self, body: usize, pose: Pose) -> bool {
        self.survey.depth(&self.course.setup.bodies[body], pose, JointAngles::default()) <= 0.0
    }

    /// None where no robot can stand.
    pub fn region_of(&self, start: Vec2) -> Option<u8> {
        self.in_sight_of(start).find_map(|node| self.regions[node])
    }

    /// The spawns and zones that can't be reached from where most robots start.
    pub fn unreachable(&self) -> Vec<(String, Vec2)> {
        let regions: Vec<_> =
            self.course.starts.iter().filter_map(|start| self.region_of(*start)).collect();
        let main = regions
            .iter()
            .rev()
            .copied()
            .max_by_key(|region| regions.iter().filter(|other| *other == region).count());
        let spawns = self.course.spawns.iter().filter(|(_, place)| self.region_of(*place) != main);
        let zones = self.course.zones.iter().filter_map(|(name, boxes)| {
            let is_reached = boxes.iter().any(|part| {
                let mut nodes = self.lattice.around(part.pose.position(), part.shape.reach());
                nodes.any(|node| {
                    self.regions[node] == main
                        && part.shape.way_from(part.pose, self.lattice.point(node)) == Vec2::ZERO
                })
            });
            Some((name.clone(), boxes.get(boxes.len() / 2)?.pose.position()))
                .filter(|_| !is_reached)
        });
        spawns.map(|(name, place)| (format!("the spawn of {name}"), *place)).chain(zones).collect()
    }

    /// A way that keeps from walls where it can.
    pub fn route(&self, from: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
        let (lattice, start, goal) =
            (&self.lattice, self.reached_node(from)?, self.reached_node(to)?);
        (self.regions[start] == self.regions[goal]).then_some(())?;
        let cost = |a: usize, b: usize| {
            (lattice.point(a).distance(lattice.point(b)) / lattice.step * 10.0) as u32
        };
        let onward = |&node: &usize| {
            let open = lattice.neighbours(node).filter(|next| self.regions[*next].is_some());
            open.map(move |next| {
                (
                    next,
                    cost(node, next)
                        * if self.clearances[next] < 1.2 * self.course.reach() { 4 } else { 1 },
                )
            })
        };
        let (nodes, _) = pathfinding::prelude::astar(
            &start,
            onward,
            |node| cost(*node, goal),
            |node| *node == goal,
        )?;
        Some(nodes.into_iter().map(|node| lattice.point(node)).collect())
    }
}
