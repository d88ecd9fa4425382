//! What lies outside a map's own outer wall: all that a large disc sweeps, rolled in from beyond
//! the edge. A map has such a wall if the disc can't get to most starts.

use std::f64::consts::TAU;

use botfield_core::{Setup, Vec2, Wall, direction};
use botfield_sim::physics::WallDistances;

use super::course::Course;
use super::lattice::Lattice;

/// The discs' radii, in a robot's reaches. The larger ones are for a wall with a wide gap.
pub(super) const RADII: [f64; 3] = [3.0, 6.0, 10.0];
/// Of the rays from a place that looks walled in, the share that meets a wall.
const WALLED_IN: f64 = 0.75;
const RAYS: u32 = 72;

pub(super) struct Outside {
    /// Of the disc, in metres.
    pub radius: f64,
    lattice: Lattice,
    /// By node, in metres.
    depths: Vec<f64>,
}

impl Outside {
    /// None if the course, which has no fence, has no outer wall either.
    pub fn find(course: &Course) -> Option<Self> {
        Self::find_with(course, if looks_walled_in(course) { &RADII } else { &RADII[..1] })
    }

    /// The same, for starts that are only a guess: they must look walled in too.
    pub fn find_if_walled_in(course: &Course) -> Option<Self> {
        looks_walled_in(course).then(|| Self::find_with(course, &RADII))?
    }

    fn find_with(course: &Course, radii: &[f64]) -> Option<Self> {
        let main = Setup { walls: main_walls(course), ..course.setup.clone() };
        // Specks outside would shelter the wall from the disc, but the wall may be made of short pieces.
        let has_specks = main.walls.len() < course.setup.walls.len();
        let setups = &[&main, &course.setup][..1 + usize::from(has_specks)];
        let mut sweeps = radii.iter().flat_map(|reaches| {
            setups.iter().map(move |setup| Self::sweep(course, setup, reaches * course.reach()))
        });
        sweeps.find(|outside| {
            let swept = course.starts.iter().filter(|start| outside.depth(**start) > 0.0);
            2 * swept.count() < course.starts.len()
        })
    }

    fn sweep(course: &Course, setup: &Setup, radius: f64) -> Self {
        let lattice = Lattice::new(setup.size, 1.1 * radius, course.half_width() / 2.0);
        let survey = WallDistances::new(setup, radius);
        let fits: Vec<bool> = lattice
            .nodes()
            .map(|node| survey.clearance(lattice.point(node), radius) >= radius)
            .collect();
        let mut depths = vec![0.0; fits.len()];
        lattice.flood([0].into_iter(), |node| {
            fits[node] && std::mem::replace(&mut depths[node], radius) == 0.0
        });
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

    /// How many metres deep a point lies in it.
    pub fn depth(&self, point: Vec2) -> f64 {
        self.depths[self.lattice.node(point)]
    }
}

fn looks_walled_in(course: &Course) -> bool {
    let (setup, starts) = (&course.setup, &course.starts);
    let (survey, far) =
        (WallDistances::new(setup, course.reach()), setup.size.width + setup.size.height);
    let ways = (0..RAYS).map(|ray| direction(TAU * f64::from(ray) / f64::from(RAYS)));
    let rays = ways.flat_map(|way| starts.iter().map(move |start| (*start, *start + way * far)));
    let stopped = rays.filter(|(from, to)| survey.first_wall(*from, *to).is_some());
    stopped.count() as f64 >= WALLED_IN * f64::from(RAYS) * starts.len() as f64
}

/// Without the islands, around which a robot can drive, that are much smaller than the largest.
fn main_walls(course: &Course) -> Vec<Wall> {
    let (setup, room) = (&course.setup, course.half_width());
    let (lattice, survey) =
        (Lattice::new(setup.size, 0.0, room / 2.0), WallDistances::new(setup, room));
    let room = room.max(lattice.step);
    let mut islands = vec![None; lattice.nodes().len()];
    let mut spans = Vec::new();
    for wall in &setup.walls {
        let (mut low, mut high) = (wall.pose.position(), wall.pose.position());
        lattice.flood([lattice.node(low)].into_iter(), |node| {
            let point = lattice.point(node);
            let is_new = islands[node].is_none() && survey.clearance(point, room) < room;
            if is_new {
                (islands[node], low, high) = (Some(spans.len()), low.min(point), high.max(point));
            }
            is_new
        });
        spans.push(low.distance(high));
    }
    let least = spans.iter().copied().fold(0.0, f64::max) / 3.0;
    let is_main = |wall: &&Wall| {
        islands[lattice.node(wall.pose.position())].is_none_or(|island| spans[island] >= least)
    };
    setup.walls.iter().filter(is_main).copied().collect()
}
