//! A fine square lattice over a field and a margin around it.

use botfield_core::{Size, Vec2, index_within};

/// Along a side.
const MOST_NODES: f64 = 1200.0;

pub(super) struct Lattice {
    pub step: f64,
    corner: Vec2,
    counts: [usize; 2],
}

impl Lattice {
    pub fn new(size: Size, margin: f64, step: f64) -> Self {
        let extent = Vec2::new(size.width, size.height) + 2.0 * margin;
        let step = step.max(extent.max_element() / MOST_NODES);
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

    /// The nearest.
    pub fn node(&self, point: Vec2) -> usize {
        let [column, row] = self.cell(point);
        row * self.counts[0] + column
    }

    fn cell(&self, point: Vec2) -> [usize; 2] {
        [0, 1].map(|axis| {
            index_within((point - self.corner)[axis] / self.step + 0.5, self.counts[axis])
        })
    }

    /// Those within `metres` along both axes, give or take half a step.
    pub fn around(&self, point: Vec2, metres: f64) -> impl Iterator<Item = usize> + use<> {
        let ([low, high], columns) =
            ([-metres, metres].map(|offset| self.cell(point + offset)), self.counts[0]);
        (low[1]..=high[1]).flat_map(move |row| row * columns + low[0]..=row * columns + high[0])
    }

    pub fn neighbours(&self, node: usize) -> impl Iterator<Item = usize> + use<> {
        self.around(self.point(node), self.step)
    }

    /// Visits all nodes that `enters` lets it into, from `seeds` on. It must let it into each only once.
    pub fn flood(&self, seeds: impl Iterator<Item = usize>, mut enters: impl FnMut(usize) -> bool) {
        let mut open: Vec<usize> = seeds.filter(|node| enters(*node)).collect();
        while let Some(node) = open.pop() {
            open.extend(self.neighbours(node).filter(|next| enters(*next)));
        }
    }
}
