//! Places the spawns (starting positions) and zones that a RoboMaster map lacks, so that both teams
//! are equally far from the centre.
//!
//! Teams score in the central zone, and refill bullets and health in their own reload zones. A
//! position's depth is its path length from the central zone. A team's base is the point around
//! which its spawns are placed. A node is a cell of the navigation grid, and a unit is one robot.

use botfield_core::{Invalid, Vec2};

use super::label_grid::{CENTRE_LABEL, CENTRE_ZONE, ZONES, reload_zone};
use super::nav_grid::NavGrid;
use super::occupancy_grid::{OccupancyGrid, ZoneRectangle};
use super::roster::{TEAM_SIZE, UNITS, team_of};

/// The least distance from a spawn to a wall, in robot radii.
const SPAWN_CLEARANCE: f64 = 1.1;
/// The least distance between two spawns, in robot radii.
const SPAWN_SPACING: f64 = 2.4;
/// The weight of fairness in placing a spawn. A metre's difference from its opponent's depth costs
/// as much as this many metres of distance from its base.
const FAIRNESS_WEIGHT: f64 = 10.0;
/// The depths at which the teams' bases are tried, as fractions of the greatest depth.
const BASE_DEPTHS: [f64; 6] = [0.85, 0.75, 0.65, 0.55, 0.45, 0.35];
/// The most positions that are tried for a base at one depth. The search is quadratic in this.
const MAX_CANDIDATES: usize = 3000;
/// The central zone's side is that of a square with the drivable area, divided by this.
const CENTRE_SIDE_DIVISOR: f64 = 4.0;
/// The least side of the central zone, in robot radii.
const MIN_CENTRE_SIDE: f64 = 4.0;
/// The side of a reload zone, in robot radii.
const RELOAD_SIDE: f64 = 3.0;

/// Fills in the missing spawns, and returns all six. If `adds_zones` is set, it also adds each zone
/// that the map lacks.
pub(super) fn place_missing(
    occupancy: &mut OccupancyGrid,
    nav_grid: &NavGrid,
    mut spawns: [Option<Vec2>; UNITS],
    adds_zones: bool,
) -> Result<[Vec2; UNITS], Invalid> {
    let no_room = || {
        let fix = "give `spawns` in the settings, or a smaller `robot: { real_width: … }`";
        Invalid::new("", "the map has no room for six robots", fix)
    };
    let add_zone =
        |occupancy: &mut OccupancyGrid, zone: usize, Vec2 { x, y, .. }: Vec2, side: f64| {
            if adds_zones && !occupancy.grid.cells.contains(&ZONES[zone]) {
                occupancy.set_zone(ZONES[zone], ZoneRectangle { x, y, width: side, height: side });
            }
        };
    if adds_zones || spawns.contains(&None) {
        let region = largest_region(nav_grid);
        let centroid =
            region.iter().map(|node| nav_grid.point(*node)).sum::<Vec2>() / region.len() as f64;
        let area = region.len() as f64 * nav_grid.cell_size * nav_grid.cell_size;
        let nearest =
            arg_min(region.iter().copied(), |node| nav_grid.point(node).distance(centroid))
                .ok_or_else(no_room)?;
        let side = (area.sqrt() / CENTRE_SIDE_DIVISOR).max(MIN_CENTRE_SIDE * nav_grid.robot_radius);
        // The centroid may lie in an obstacle, far from any drivable node.
        let is_near = nav_grid.point(nearest).distance(centroid) < side / 2.0;
        add_zone(
            occupancy,
            CENTRE_ZONE,
            if is_near { centroid } else { nav_grid.point(nearest) },
            side,
        );
        let central = region
            .iter()
            .copied()
            .filter(|node| occupancy.at(nav_grid.point(*node)) == CENTRE_LABEL);
        let has_centre = central.clone().next().is_some();
        let depths = nav_grid
            .distances(central.chain((!has_centre).then_some(nearest)), nav_grid.robot_radius);
        place_teams(nav_grid, &region, &depths, &mut spawns).ok_or_else(no_room)?;
    }
    let spawns = spawns.map(Option::unwrap_or_default);
    for team in 0..2 {
        add_zone(
            occupancy,
            reload_zone(team),
            spawns[TEAM_SIZE * team],
            RELOAD_SIDE * nav_grid.robot_radius,
        );
    }
    Ok(spawns)
}

/// Returns the item with the smallest `measure`.
fn arg_min<T: Copy>(items: impl Iterator<Item = T>, measure: impl Fn(T) -> f64) -> Option<T> {
    items
        .map(|item| (item, measure(item)))
        .min_by(|(_, a), (_, b)| a.total_cmp(b))
        .map(|(item, _)| item)
}

/// Returns the nodes of the largest connected region in which a robot has room to turn.
fn largest_region(nav_grid: &NavGrid) -> Vec<usize> {
    let mut unvisited: Vec<usize> = nav_grid
        .nodes()
        .filter(|node| nav_grid.clearances[*node] > nav_grid.robot_radius)
        .collect();
    let mut largest = Vec::new();
    while unvisited.len() > largest.len() {
        let distances =
            nav_grid.distances(unvisited.first().copied().into_iter(), nav_grid.robot_radius);
        let region: Vec<usize>;
        (region, unvisited) = unvisited.into_iter().partition(|node| distances[*node].is_finite());
        if region.len() > largest.len() {
            largest = region;
        }
    }
    largest
}

/// Fills in the missing spawns, or returns `None` if there is no room. The two bases are equally
/// deep and as far apart as possible. Each robot goes near its base, and about as deep as the enemy
/// of its class.
fn place_teams(
    nav_grid: &NavGrid,
    region: &[usize],
    depths: &[f64],
    spawns: &mut [Option<Vec2>; UNITS],
) -> Option<()> {
    let spawnable = region.iter().filter(|node| {
        nav_grid.clearances[**node] >= SPAWN_CLEARANCE * nav_grid.robot_radius
            && depths[**node].is_finite()
    });
    let candidates: Vec<(Vec2, f64)> =
        spawnable.map(|node| (nav_grid.point(*node), depths[*node])).collect();
    let deepest = candidates.iter().map(|(_, depth)| *depth).fold(0.0, f64::max);
    let farthest =
        |ring: &[Vec2], from: Vec2| arg_min(ring.iter().copied(), |point| -point.distance(from));
    let pairs = BASE_DEPTHS.iter().filter_map(|fraction| {
        // A ring is the set of positions at one depth.
        let ring = candidates
            .iter()
            .filter(|(_, depth)| (depth - fraction * deepest).abs() < nav_grid.cell_size / 2.0);
        let stride = 1 + ring.clone().count() / MAX_CANDIDATES;
        let ring: Vec<Vec2> = ring.step_by(stride).map(|(point, _)| *point).collect();
        arg_min(
            ring.iter().filter_map(|point| Some([*point, farthest(&ring, *point)?])),
            |[a, b]| -a.distance(b),
        )
    });
    let mut bases = arg_min(pairs, |[a, b]| -a.distance(b))?;
    bases.sort_by(|a, b| a.x.total_cmp(&b.x));
    // Units 0 and 3, the infantry, go first, because each one's spawn then serves as its team's
    // base. The heroes and the sentries follow.
    for unit in [0, 3, 1, 4, 2, 5] {
        let team = team_of(unit);
        let base = spawns[TEAM_SIZE * team].unwrap_or(bases[team]);
        let opponent = spawns[(unit + TEAM_SIZE) % UNITS];
        let wanted_depth = opponent
            .map(|opponent| depths[nav_grid.node(opponent)])
            .filter(|depth| depth.is_finite());
        let is_free = |(point, _): &(Vec2, f64)| {
            spawns
                .iter()
                .flatten()
                .all(|taken| taken.distance(*point) >= SPAWN_SPACING * nav_grid.robot_radius)
        };
        let unfairness =
            |depth: f64| wanted_depth.map_or(0.0, |wanted_depth| (depth - wanted_depth).abs());
        let best = arg_min(candidates.iter().copied().filter(is_free), |(point, depth)| {
            point.distance(base) + FAIRNESS_WEIGHT * unfairness(depth)
        });
        spawns[unit] = Some(spawns[unit].or(best.map(|(point, _)| point))?);
    }
    Some(())
}
