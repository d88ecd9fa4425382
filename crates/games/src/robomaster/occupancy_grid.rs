//! RoboMaster's map as an occupancy grid, whose cells are looked up by position on the field. Each
//! cell has a label: free, solid, or a zone (an area for scoring or reloading).

use std::ops::Range;

use botfield_core::{Invalid, Vec2, Wall, clamped_index};
use serde::{Deserialize, Serialize};

use super::label_grid::{FREE, LabelGrid, SOLID};

/// The most rectangles into which the obstacles, or one zone, may be split. Every drawn frame lists
/// them all, so more would make drawing slow and replays large.
const MAX_BOXES: usize = 8000;

/// An axis-aligned rectangle that is centred on `x` and `y`. All values are in metres.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
// `expecting` gives the name by which error messages call this type.
#[serde(deny_unknown_fields, expecting = "struct Area")]
pub(super) struct ZoneRectangle {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// A label grid with a scale, whose lower left corner is the field's origin.
#[derive(Debug)]
pub(super) struct OccupancyGrid {
    pub grid: LabelGrid,
    /// The number of pixels in a metre.
    pub resolution: f64,
}

impl OccupancyGrid {
    /// Returns the `[column, row]` of the pixel at a point, or the nearest if it is off the map.
    #[inline]
    pub fn pixel(&self, point: Vec2) -> [usize; 2] {
        let [x, y] = (point * self.resolution).to_array();
        let LabelGrid { width, height, .. } = &self.grid;
        [clamped_index(x, *width), height - 1 - clamped_index(y, *height)]
    }

    /// Returns the label at a point.
    #[inline]
    pub fn at(&self, point: Vec2) -> u8 {
        self.grid.at(self.pixel(point))
    }

    /// Returns boxes, in metres, that cover the pixels with this label. If there are too many, the
    /// error calls those pixels `what`.
    pub fn boxes(&self, label: u8, what: &str) -> Result<Vec<Wall>, Invalid> {
        let boxes = self.grid.boxes(label);
        if boxes.len() > MAX_BOXES {
            let cause = format!("{what} take {} boxes, and the limit is {MAX_BOXES}", boxes.len());
            let fix = "clean stray pixels out of it, or lower `resolution`";
            return Err(Invalid::new("", cause, fix));
        }
        let wall = |[columns, rows]: [Range<usize>; 2]| {
            let corner = |column: usize, row: usize| {
                Vec2::new(column as f64, (self.grid.height - row) as f64)
            };
            let low = corner(columns.start, rows.end);
            let high = corner(columns.end, rows.start);
            Wall::boxed(low.midpoint(high) / self.resolution, (high - low) / self.resolution)
        };
        Ok(boxes.into_iter().map(wall).collect())
    }

    /// Replaces the zone that has this label with a rectangle. Obstacles inside it remain.
    pub fn set_zone(&mut self, label: u8, ZoneRectangle { x, y, width, height }: ZoneRectangle) {
        // Taking off one pixel puts the corners at the centres of the outermost pixels.
        let half = (Vec2::new(width, height) - 1.0 / self.resolution).max(Vec2::ZERO) / 2.0;
        let [left, bottom] = self.pixel(Vec2::new(x, y) - half);
        let [right, top] = self.pixel(Vec2::new(x, y) + half);
        self.grid.cells.iter_mut().filter(|cell| **cell == label).for_each(|cell| *cell = FREE);
        for row in self.grid.cells.chunks_exact_mut(self.grid.width).take(bottom + 1).skip(top) {
            row[left..=right]
                .iter_mut()
                .filter(|cell| **cell != SOLID)
                .for_each(|cell| *cell = label);
        }
    }
}
