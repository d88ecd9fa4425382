//! Where a robot fits on the map, and how far it is from there to anywhere, on a coarse lattice.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::{FRAC_PI_4, SQRT_2};
use std::sync::OnceLock;

use botfield_core::{Edge, Shape, Size, Vec2, Wall, direction, index_within};

/// Nodes to a robot's reach, and at most along the map.
const NODES: (f64, f64) = (5.0, 500.0);

#[derive(Debug)]
pub(super) struct Ways {
    pub step: f64,
    nodes_a_metre: f64,
    pub reach: f64,
    /// Half a robot's width.
    slimness: f64,
    counts: [usize; 2],
    /// The lattice is centred, so that a map's symmetry is its own too.
    corner: Vec2,
    /// Metres to the nearest wall, up to twice the reach.
    pub clearances: Vec<f64>,
}

/// Ways to a goal that keep from walls where they can.
#[derive(Debug)]
pub(super) struct Flow {
    /// The goal's nodes, and what it costs to end at each.
    ends: Vec<(usize, f64)>,
    /// They take longer than all the rest of a field, and only those who drive need them.
    costs: OnceLock<Vec<f64>>,
    /// The middle of the goal.
    pub goal: Vec2,
}

impl Flow {
    /// Of the way from each node. It is infinite where there is none.
    pub fn costs(&self, ways: &Ways) -> &[f64] {
        let onward = |cost: f64, metres: f64, node: usize| {
            let clearance = ways.clearances[node];
            let toll = match clearance {
                // The next node may lie beyond a thin wall.
                _ if clearance < 0.75 * ways.step => f64::INFINITY,
                _ if clearance < ways.slimness => 200.0,
                _ => 1.0 + 8.0 * (1.5 - clearance / ways.reach).max(0.0),
            };
            cost + metres * toll
        };
        self.costs.get_or_init(|| ways.search(self.ends.iter().copied(), onward))
    }
}

impl Ways {
    pub fn new(size: Size, walls: &[Wall], robot: Shape) -> Self {
        let (reach, extent) = (robot.reach(), Vec2::new(size.width, size.height));
        let slimness = match robot {
            Shape::Circle { radius } => radius,
            Shape::Rectangle { length, width } => length.min(width) / 2.0,
        };
        let step = (reach / NODES.0).max(extent.max_element() / NODES.1);
        let counts = extent.to_array().map(|metres| ((metres / step) as usize).max(1));
        let corner = (extent - Vec2::from(counts.map(|count| count as f64)) * step) / 2.0;
        let mut ways = Self {
            step,
            nodes_a_metre: 1.0 / step,
            reach,
            slimness,
            counts,
            corner,
            clearances: Vec::new(),
        };
        let to_edges = |node| {
            Edge::ALL
                .iter()
                .map(|edge| edge.clearance(size, ways.point(node)))
                .fold(2.0 * reach, f64::min)
        };
        ways.clearances = (0..counts[0] * counts[1]).map(to_edges).collect();
        for wall in walls {
            let Shape::Rectangle { length, width } = wall.shape else { continue };
            let around = Vec2::new(length, width) / 2.0 + 2.0 * reach;
            let [low, high] =
                [-around, around].map(|offset| ways.cell(wall.pose.position() + offset));
            for node in (low[1]..=high[1])
                .flat_map(|row| row * counts[0] + low[0]..=row * counts[0] + high[0])
            {
                let distance = wall.shape.way_from(wall.pose, ways.point(node)).length();
                ways.clearances[node] = ways.clearances[node].min(distance);
            }
        }
        ways
    }

    pub fn nodes(&self) -> std::ops::Range<usize> {
        0..self.clearances.len()
    }

    pub fn point(&self, node: usize) -> Vec2 {
        (Vec2::new((node % self.counts[0]) as f64, (node / self.counts[0]) as f64) + 0.5)
            * self.step
            + self.corner
    }

    #[inline]
    fn cell(&self, point: Vec2) -> [usize; 2] {
        [0, 1].map(|axis| {
            index_within(((point - self.corner) * self.nodes_a_metre)[axis], self.counts[axis])
        })
    }

    #[inline]
    pub fn node(&self, point: Vec2) -> usize {
        let [column, row] = self.cell(point);
        row * self.counts[0] + column
    }

    pub fn clearance(&self, point: Vec2) -> f64 {
        self.clearances[self.node(point)]
    }

    /// With the metres to each.
    fn neighbours(&self, node: usize) -> impl Iterator<Item = (usize, f64)> {
        let ([columns, rows], step) = (self.counts, self.step);
        let around = |index: usize, count: usize| index.saturating_sub(1)..(index + 2).min(count);
        let (column, row) = (node % columns, node / columns);
        around(row, rows).flat_map(move |y| {
            around(column, columns).map(move |x| {
                (y * columns + x, if x != column && y != row { step * SQRT_2 } else { step })
            })
        })
    }

    /// Dijkstra's search from nodes with their costs. `onward` gives the cost after a step of some metres to a node.
    fn search(
        &self,
        starts: impl Iterator<Item = (usize, f64)>,
        onward: impl Fn(f64, f64, usize) -> f64,
    ) -> Vec<f64> {
        let mut costs = vec![f64::INFINITY; self.clearances.len()];
        // Costs aren't negative, so their bits sort as they do.
        let mut open: BinaryHeap<_> = starts
            .inspect(|(node, cost)| costs[*node] = *cost)
            .map(|(node, cost)| Reverse((cost.to_bits(), node)))
            .collect();
        while let Some(Reverse((bits, node))) = open.pop() {
            if bits != costs[node].to_bits() {
                continue;
            }
            for (next, metres) in self.neighbours(node) {
                let cost = onward(costs[node], metres, next);
                if cost < costs[next] {
                    costs[next] = cost;
                    open.push(Reverse((cost.to_bits(), next)));
                }
            }
        }
        costs
    }

    /// Metres from the nearest of `starts`, through nodes with more than this clearance.
    pub fn distances(&self, starts: impl Iterator<Item = usize>, clearance: f64) -> Vec<f64> {
        let onward = |cost, metres, node: usize| {
            if self.clearances[node] > clearance { cost + metres } else { f64::INFINITY }
        };
        self.search(starts.map(|node| (node, 0.0)), onward)
    }

    /// From each node, how far a wall is to the east, the north-east and so on, in 255ths of `range`.
    pub fn rays(&self, range: f64) -> Vec<[u8; 8]> {
        let ray = |node: usize, way: Vec2| {
            let (start, mut gone) = (self.point(node), 0.0);
            while let (true, room) = (gone < range, self.clearance(start + way * gone))
                && room > self.step
            {
                gone += room;
            }
            (gone / range * 255.0) as u8
        };
        let ways: [Vec2; 8] = std::array::from_fn(|index| direction(index as f64 * FRAC_PI_4));
        self.nodes().map(|node| ways.map(|way| ray(node, way))).collect()
    }

    /// The nearest place on this side of any wall where a robot can turn, if there is one close by.
    pub fn nearest_room(&self, point: Vec2) -> Option<Vec2> {
        let distances = self.distances([self.node(point)].into_iter(), 0.75 * self.step);
        let roomy = self.nodes().filter(|node| {
            self.clearances[*node] > self.reach && distances[*node] < 3.0 * self.reach
        });
        roomy.min_by(|a, b| distances[*a].total_cmp(&distances[*b])).map(|node| self.point(node))
    }

    /// A clearance that every place has where a robot can stand.
    pub fn least_clearance(&self) -> f64 {
        self.slimness - 0.75 * self.step
    }

    /// To the middle of a zone, or to `fallback` if there is none.
    pub fn to_zone(&self, holds: impl Fn(Vec2) -> bool, fallback: Vec2) -> Flow {
        let fits = |node: &usize| self.clearances[*node] >= self.slimness;
        let mut inside: Vec<usize> =
            self.nodes().filter(|node| fits(node) && holds(self.point(*node))).collect();
        let sum: Vec2 = inside.iter().map(|node| self.point(*node)).sum();
        let middle = if inside.is_empty() { fallback } else { sum / inside.len() as f64 };
        let from_middle = |node: &usize| self.point(*node).distance(middle);
        let by_distance = |a: &usize, b: &usize| from_middle(a).total_cmp(&from_middle(b));
        if inside.is_empty() {
            inside.extend(self.nodes().filter(fits).min_by(by_distance));
        }
        let goal =
            inside.iter().copied().min_by(by_distance).map_or(middle, |node| self.point(node));
        let ends = inside.iter().map(|node| (*node, 0.5 * from_middle(node))).collect();
        Flow { ends, costs: OnceLock::new(), goal }
    }

    /// The tightest place on the widest way into a zone, and its clearance. None if there is no such zone.
    pub fn narrowest(&self, from: Vec2, holds: impl Fn(Vec2) -> bool) -> Option<(Vec2, f64)> {
        let tightness = |node: usize| 2.0 * self.reach - self.clearances[node];
        let start = self.node(from);
        let worst = self.search([(start, tightness(start))].into_iter(), |cost, _, node| {
            cost.max(tightness(node))
        });
        let inside = self.nodes().filter(|node| holds(self.point(*node)));
        let tightest = inside.clone().map(|node| worst[node]).min_by(f64::total_cmp)?;
        // It is where what the robot reaches with less trouble comes nearest to what the zone does.
        let back = self.search(inside.map(|node| (node, tightness(node))), |cost, metres, node| {
            if tightness(node) <= tightest { cost + metres } else { f64::INFINITY }
        });
        let at_the_neck = self.nodes().filter(|node| {
            tightness(*node) == tightest
                && (*node == start
                    || self.neighbours(*node).any(|(next, _)| worst[next] < tightest))
        });
        let neck = at_the_neck.min_by(|a, b| back[*a].total_cmp(&back[*b])).unwrap_or(start);
        Some((self.point(neck), self.clearances[neck]))
    }
}
