//! Places the spawns and zones that a map lacks, so that both teams have as far to the centre.

use botfield_core::{Invalid, Vec2};

use super::grid::ZONES;
use super::plan::Plan;
use super::settings::Area;
use super::ways::Ways;

/// In robots' reaches: the clearance of a spawn, and the distance between two.
const ROOM: (f64, f64) = (1.1, 2.4);
/// The bases are tried at these shares of the longest way from the centre.
const DEPTHS: [f64; 6] = [0.85, 0.75, 0.65, 0.55, 0.45, 0.35];
/// Places that are tried for a base at each depth. Every pair of them is measured.
const MOST_CANDIDATES: usize = 3000;

/// Returns every spawn. With `adds_zones` the plan gets each zone that it doesn't have.
pub(super) fn complete(
    plan: &mut Plan,
    ways: &Ways,
    mut spawns: [Option<Vec2>; 6],
    adds_zones: bool,
) -> Result<[Vec2; 6], Invalid> {
    let no_room = || {
        let fix = "give `spawns` in the settings, or a smaller `robot: { real_width: … }`";
        Invalid::new("", "the map has no room for six robots", fix)
    };
    let add_zone = |plan: &mut Plan, zone: usize, Vec2 { x, y, .. }: Vec2, side: f64| {
        if adds_zones && !plan.grid.cells.contains(&ZONES[zone]) {
            plan.set_zone(ZONES[zone], Area { x, y, width: side, height: side });
        }
    };
    if adds_zones || spawns.contains(&None) {
        let open = largest_region(ways);
        let middle = open.iter().map(|node| ways.point(*node)).sum::<Vec2>() / open.len() as f64;
        let area = open.len() as f64 * ways.step * ways.step;
        let nearest = least(open.iter().copied(), |node| ways.point(node).distance(middle))
            .ok_or_else(no_room)?;
        let side = (area.sqrt() / 4.0).max(4.0 * ways.reach);
        let is_near = ways.point(nearest).distance(middle) < side / 2.0;
        add_zone(plan, 0, if is_near { middle } else { ways.point(nearest) }, side);
        let central = open.iter().copied().filter(|node| plan.at(ways.point(*node)) == ZONES[0]);
        let has_centre = central.clone().next().is_some();
        let depths = ways.distances(central.chain((!has_centre).then_some(nearest)), ways.reach);
        place_teams(ways, &open, &depths, &mut spawns).ok_or_else(no_room)?;
    }
    let spawns = spawns.map(Option::unwrap_or_default);
    for team in 0..2 {
        add_zone(plan, 1 + team, spawns[3 * team], 3.0 * ways.reach);
    }
    Ok(spawns)
}

fn least<T: Copy>(items: impl Iterator<Item = T>, measure: impl Fn(T) -> f64) -> Option<T> {
    items.map(|item| (item, measure(item))).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(item, _)| item)
}

/// The nodes of the largest part of the map in which a robot can go anywhere.
fn largest_region(ways: &Ways) -> Vec<usize> {
    let mut left: Vec<usize> =
        ways.nodes().filter(|node| ways.clearances[*node] > ways.reach).collect();
    let mut largest = Vec::new();
    while left.len() > largest.len() {
        let distances = ways.distances(left.first().copied().into_iter(), ways.reach);
        let region: Vec<usize>;
        (region, left) = left.into_iter().partition(|node| distances[*node].is_finite());
        if region.len() > largest.len() {
            largest = region;
        }
    }
    largest
}

/// The infantry stand far apart and as deep as each other, and each other robot near its own and as deep as its rival.
fn place_teams(
    ways: &Ways,
    open: &[usize],
    depths: &[f64],
    spawns: &mut [Option<Vec2>; 6],
) -> Option<()> {
    let roomy = open.iter().filter(|node| {
        ways.clearances[**node] >= ROOM.0 * ways.reach && depths[**node].is_finite()
    });
    let places: Vec<(Vec2, f64)> = roomy.map(|node| (ways.point(*node), depths[*node])).collect();
    let deepest = places.iter().map(|(_, depth)| *depth).fold(0.0, f64::max);
    let farthest =
        |ring: &[Vec2], from: Vec2| least(ring.iter().copied(), |point| -point.distance(from));
    let pairs = DEPTHS.iter().filter_map(|share| {
        let ring =
            places.iter().filter(|(_, depth)| (depth - share * deepest).abs() < ways.step / 2.0);
        let stride = 1 + ring.clone().count() / MOST_CANDIDATES;
        let ring: Vec<Vec2> = ring.step_by(stride).map(|(point, _)| *point).collect();
        least(ring.iter().filter_map(|point| Some([*point, farthest(&ring, *point)?])), |[a, b]| {
            -a.distance(b)
        })
    });
    let mut bases = least(pairs, |[a, b]| -a.distance(b))?;
    bases.sort_by(|a, b| a.x.total_cmp(&b.x));
    for unit in [0, 3, 1, 4, 2, 5] {
        let (base, rival) =
            (spawns[unit / 3 * 3].unwrap_or(bases[unit / 3]), spawns[(unit + 3) % 6]);
        let wanted = rival.map(|rival| depths[ways.node(rival)]).filter(|depth| depth.is_finite());
        let is_free = |(point, _): &(Vec2, f64)| {
            spawns.iter().flatten().all(|taken| taken.distance(*point) >= ROOM.1 * ways.reach)
        };
        let unfairness = |depth: f64| wanted.map_or(0.0, |wanted| (depth - wanted).abs());
        let best = least(places.iter().copied().filter(is_free), |(point, depth)| {
            point.distance(base) + 10.0 * unfairness(depth)
        });
        spawns[unit] = Some(spawns[unit].or(best.map(|(point, _)| point))?);
    }
    Some(())
}
