//! Shortest ways through a pool, by way of buoys off the corners of its walls.

use botfield_core::{Edge, Shape, Size, Vec2, Wall};

/// Metres from a wall's corner to its buoy, along each axis.
const OFFING: f64 = 0.12;
/// Metres that a way between buoys keeps from walls.
pub(super) const MARGIN: f64 = 0.02;
/// A buoy that is this many metres away has been reached.
const REACHED: f64 = 0.04;

/// A wall as a box: its centre, its heading and half its extent.
type Block = (Vec2, Vec2, Vec2);

#[derive(Default)]
pub(super) struct Chart {
    size: Size,
    blocks: Vec<Block>,
    buoys: Vec<Vec2>,
    /// From each buoy to each.
    distances: Vec<Vec<f64>>,
}

fn local((centre, heading, _): Block, point: Vec2) -> Vec2 {
    Vec2::new(heading.dot(point - centre), heading.perp_dot(point - centre))
}

impl Chart {
    pub fn new(size: Size, walls: &[Wall]) -> Self {
        let inside = walls.iter().filter(|wall| Edge::all_clear(size, wall.pose.position(), 0.0));
        let blocks = inside.map(|wall| {
            let extent = match wall.shape {
                Shape::Circle { radius } => Vec2::splat(2.0 * radius),
                Shape::Rectangle { length, width } => Vec2::new(length, width),
            };
            (wall.pose.position(), wall.pose.heading(), extent / 2.0)
        });
        let mut chart = Self { size, blocks: blocks.collect(), ..Self::default() };
        let corners = chart.blocks.iter().flat_map(|&(centre, heading, half)| {
            [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)]
                .map(|signs| centre + heading.rotate((half + OFFING) * Vec2::from(signs)))
        });
        chart.buoys = corners.filter(|buoy| chart.clearance(*buoy) > 0.1).collect();
        let leg = |a: Vec2, b: Vec2| {
            if chart.is_open(a, b, MARGIN) { a.distance(b) } else { f64::INFINITY }
        };
        let mut distances: Vec<Vec<f64>> =
            chart.buoys.iter().map(|a| chart.buoys.iter().map(|b| leg(*a, *b)).collect()).collect();
        for by in 0..distances.len() {
            let onward = distances[by].clone();
            for row in &mut distances {
                let there = row[by];
                row.iter_mut()
                    .zip(&onward)
                    .for_each(|(metres, rest)| *metres = metres.min(there + rest));
            }
        }
        Self { distances, ..chart }
    }

    /// Metres to the nearest wall, or a little less beside a corner. Negative inside one.
    pub fn clearance(&self, point: Vec2) -> f64 {
        let edges = point.min(Vec2::new(self.size.width, self.size.height) - point).min_element();
        self.blocks
            .iter()
            .map(|block| (local(*block, point).abs() - block.2).max_element())
            .fold(edges, f64::min)
    }

    /// Whether the straight way keeps `margin` from every wall, or as much as its ends do.
    pub fn is_open(&self, from: Vec2, to: Vec2, margin: f64) -> bool {
        self.blocks.iter().all(|block| {
            let [from, to] = [from, to].map(|point| local(*block, point));
            let room = (from.abs() - block.2).max_element().min((to.abs() - block.2).max_element());
            let (half, middle, way) =
                (block.2 + margin.min(0.7 * room - 0.001), from.midpoint(to), (to - from) / 2.0);
            (middle.abs() - half - way.abs()).max_element() > 0.0
                || way.perp_dot(middle).abs() > half.dot(way.perp().abs())
        })
    }

    /// The place to head for, and the length of the whole way.
    pub fn way(&self, from: Vec2, to: Vec2, margin: f64) -> (Vec2, f64) {
        if self.is_open(from, to, margin) {
            return (to, from.distance(to));
        }
        let mut best = (to, f64::INFINITY);
        let mut lasts = [f64::INFINITY; 192];
        for (last, buoy) in
            lasts.iter_mut().zip(&self.buoys).filter(|(_, buoy)| self.is_open(**buoy, to, margin))
        {
            *last = buoy.distance(to);
        }
        for (buoy, onward) in self.buoys.iter().zip(&self.distances) {
            let rest = onward.iter().zip(&lasts).map(|(a, b)| a + b).fold(f64::INFINITY, f64::min);
            let metres = from.distance(*buoy) + rest;
            if metres < best.1
                && from.distance(*buoy) > REACHED
                && self.is_open(from, *buoy, margin)
            {
                best = (*buoy, metres);
            }
        }
        (best.0, best.1.min(from.distance(to) + 20.0))
    }
}
