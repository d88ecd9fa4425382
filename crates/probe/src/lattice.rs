//! A lattice: a square grid of points, or nodes, that covers a field and a margin around it. The
//! collision probe samples a map on it.

use botfield_core::{Size, Vec2, clamped_index};

/// On a field that would need more nodes along a side than about this, the step is made larger.
const MAX_NODES_PER_SIDE: f64 = 1200.0;

/// A lattice whose nodes are numbered row by row, from the lower left corner.
pub(super) struct Lattice {
    /// The distance between neighbouring nodes, in metres.
    pub step: f64,
    /// The position of node 0.
    corner: Vec2,
    /// The number of nodes along x and along y.
    counts: [usize; 2],
}

impl Lattice {
    /// Covers a field of `size`. `margin` and `step` are in metres.
    pub fn new(size: Size, margin: f64, step: f64) -> Self {
        let extent = Vec2::new(size.width, size.height) + 2.0 * margin;
        let step = step.max(extent.max_element() / MAX_NODES_PER_SIDE);
        let counts = (extent / step).to_array().map(|steps| steps.ceil() as usize + 1);
        Self { step, corner: Vec2::splat(-margin), counts }
    }

    pub fn nodes(&self) -> std::ops::Range<usize> {
        0..self.counts[0] * self.counts[1]
    }

    pub fn point(&self, node: usize) -> Vec2 {
        self.corner
            + Vec2::new((node % self.counts[0]) as f64, (node / self.counts[0]) as f64) * self.step
    }

    /// Returns the node nearest to a point.
    pub fn node(&self, point: Vec2) -> usize {
        let [column, row] = self.column_and_row(point);
        row * self.counts[0] + column
    }

    /// Returns the column and the row of the node nearest to a point.
    fn column_and_row(&self, point: Vec2) -> [usize; 2] {
        [0, 1].map(|axis| {
            clamped_index((point - self.corner)[axis] / self.step + 0.5, self.counts[axis])
        })
    }

    /// Returns the nodes within `distance` metres of a point along both axes, give or take half a
    /// step.
    pub fn around(&self, point: Vec2, distance: f64) -> impl Iterator<Item = usize> + use<> {
        let [low, high] = [-distance, distance].map(|offset| self.column_and_row(point + offset));
        let columns = self.counts[0];
        (low[1]..=high[1]).flat_map(move |row| row * columns + low[0]..=row * columns + high[0])
    }

    /// Returns the eight nodes around a node, and the node itself.
    pub fn neighbours(&self, node: usize) -> impl Iterator<Item = usize> + use<> {
        self.around(self.point(node), self.step)
    }

    /// Spreads from `seeds` to every connected node for which `try_enter` returns true. That
    /// function must return true at most once for each node, or the fill never ends.
    pub fn flood_fill(
        &self,
        seeds: impl Iterator<Item = usize>,
        mut try_enter: impl FnMut(usize) -> bool,
    ) {
        let mut open: Vec<usize> = seeds.filter(|node| try_enter(*node)).collect();
        while let Some(node) = open.pop() {
            open.extend(self.neighbours(node).filter(|next| try_enter(*next)));
        }
    }
}
