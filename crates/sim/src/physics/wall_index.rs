//! The walls near any place, from a grid of squares.

use botfield_core::{Size, Vec2, index_within};

use super::query::Placed;

/// Along a side of the field.
const MAX_CELLS: f64 = 128.0;

#[derive(Debug, Clone)]
pub(super) struct WallIndex {
    /// Where each square's walls begin in `walls`.
    starts: Vec<u32>,
    walls: Vec<u32>,
    cells: [usize; 2],
    cells_a_metre: f64,
}

impl WallIndex {
    pub fn new(size: Size, walls: &[Placed], range: f64) -> Self {
        let extent = Vec2::new(size.width, size.height);
        // Finer squares list fewer walls that are out of range, but take longer to build.
        let cells_a_metre = (3.0 / range).min(MAX_CELLS / extent.max_element());
        let cells = (extent * cells_a_metre).to_array().map(|count| count as usize + 1);
        let mut this = Self { starts: Vec::new(), walls: Vec::new(), cells, cells_a_metre };
        let mut entries = Vec::new();
        for (wall, index) in walls.iter().zip(0..) {
            let [low, high] =
                [-1.0, 1.0].map(|sign| this.cell(wall.centre + (wall.half_box + range) * sign));
            let rows = (low[1]..=high[1]).map(|row| row * cells[0]);
            entries.extend(
                rows.flat_map(|start| start + low[0]..=start + high[0]).map(|cell| (cell, index)),
            );
        }
        // A stable sort merges the walls' runs, which are each in order already.
        entries.sort();
        for ((cell, _), start) in entries.iter().zip(0..) {
            this.starts.resize(cell + 1, start);
        }
        this.starts.resize(cells[0] * cells[1] + 1, entries.len() as u32);
        this.walls = entries.into_iter().map(|(_, wall)| wall).collect();
        this
    }

    /// Beyond the field it is the nearest.
    #[inline]
    fn cell(&self, point: Vec2) -> [usize; 2] {
        [0, 1].map(|axis| index_within(point[axis] * self.cells_a_metre, self.cells[axis]))
    }

    /// At least those whose boxes are within the range of `point`, along both axes.
    #[inline]
    pub fn near(&self, point: Vec2) -> impl Iterator<Item = usize> {
        let [column, row] = self.cell(point);
        let starts = &self.starts[row * self.cells[0] + column..][..2];
        self.walls[starts[0] as usize..starts[1] as usize].iter().map(|wall| *wall as usize)
    }
}
