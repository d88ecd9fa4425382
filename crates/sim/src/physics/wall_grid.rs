//! A uniform grid over the field, which quickly lists the walls near a point.

use botfield_core::{Size, Vec2, clamped_index};

use super::collider::Collider;

/// The grid has at most about this many cells along the longer side of the field.
const MAX_CELLS_PER_SIDE: f64 = 128.0;
/// The number of cells that span the query range. Finer cells list fewer walls that are out of
/// range, but take longer to build.
const CELLS_PER_RANGE: f64 = 3.0;

/// A spatial index of walls. Its cells are square, and are stored row by row.
#[derive(Debug, Clone)]
pub(super) struct WallGrid {
    /// Where each cell's list begins in `wall_indices`. A final entry marks the end of the last.
    cell_starts: Vec<u32>,
    /// The lists of all the cells, one after another.
    wall_indices: Vec<u32>,
    /// The number of cells along x and along y.
    cell_counts: [usize; 2],
    cells_per_metre: f64,
}

impl WallGrid {
    /// Builds a grid in which each cell lists the walls within `range` metres of it.
    pub fn new(size: Size, walls: &[Collider], range: f64) -> Self {
        let extent = Vec2::new(size.width, size.height);
        let cells_per_metre =
            (CELLS_PER_RANGE / range).min(MAX_CELLS_PER_SIDE / extent.max_element());
        let cell_counts = (extent * cells_per_metre).to_array().map(|count| count as usize + 1);
        let [columns, rows] = cell_counts;
        let mut grid = Self {
            cell_starts: Vec::new(),
            wall_indices: Vec::new(),
            cell_counts,
            cells_per_metre,
        };
        let mut entries = Vec::new();
        for (wall, wall_index) in walls.iter().zip(0..) {
            let [[min_column, min_row], [max_column, max_row]] = [-1.0, 1.0]
                .map(|sign| grid.cell_at(wall.centre + (wall.aabb_half_extents + range) * sign));
            let cells = (min_row..=max_row)
                .flat_map(|row| row * columns + min_column..=row * columns + max_column);
            entries.extend(cells.map(|cell| (cell, wall_index)));
        }
        // Each wall's entries are already in order, and the stable sort merges such runs quickly.
        entries.sort();
        for ((cell, _), start) in entries.iter().zip(0..) {
            grid.cell_starts.resize(cell + 1, start);
        }
        grid.cell_starts.resize(columns * rows + 1, entries.len() as u32);
        grid.wall_indices = entries.into_iter().map(|(_, wall_index)| wall_index).collect();
        grid
    }

    /// Returns the column and the row of the cell that holds `point`, or else of the nearest cell.
    #[inline]
    fn cell_at(&self, point: Vec2) -> [usize; 2] {
        [0, 1].map(|axis| clamped_index(point[axis] * self.cells_per_metre, self.cell_counts[axis]))
    }

    /// Returns the index of every wall whose bounding box is within the range of `point` along both
    /// axes, and perhaps of others.
    #[inline]
    pub fn walls_near(&self, point: Vec2) -> impl Iterator<Item = usize> {
        let [column, row] = self.cell_at(point);
        let [columns, _] = self.cell_counts;
        // A cell's list ends where the next cell's begins.
        let bounds = &self.cell_starts[row * columns + column..][..2];
        self.wall_indices[bounds[0] as usize..bounds[1] as usize].iter().map(|wall| *wall as usize)
    }
}
