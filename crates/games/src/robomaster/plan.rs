//! A map's pixels, laid on the field.

use std::ops::Range;

use botfield_core::{Invalid, Vec2, Wall, index_within};

use super::grid::{FREE, Grid, SOLID};
use super::settings::Area;

/// Of the obstacles, and of each zone. Every scene lists them all.
const MAX_BOXES: usize = 8000;

#[derive(Debug)]
pub(super) struct Plan {
    pub grid: Grid,
    pub resolution: f64,
}

impl Plan {
    /// Beyond the map it is the nearest.
    #[inline]
    pub fn pixel(&self, point: Vec2) -> [usize; 2] {
        let ([x, y], Grid { width, height, .. }) =
            ((point * self.resolution).to_array(), &self.grid);
        [index_within(x, *width), height - 1 - index_within(y, *height)]
    }

    #[inline]
    pub fn at(&self, point: Vec2) -> u8 {
        self.grid.at(self.pixel(point))
    }

    /// They cover the pixels with this letter, which an error calls `what`.
    pub fn boxes(&self, letter: u8, what: &str) -> Result<Vec<Wall>, Invalid> {
        let boxes = self.grid.boxes(letter);
        if boxes.len() > MAX_BOXES {
            let cause = format!("{what} take {} boxes, and the limit is {MAX_BOXES}", boxes.len());
            let fix = "clean stray pixels out of it, or lower `resolution`";
            return Err(Invalid::new("", cause, fix));
        }
        let wall = |[columns, rows]: [Range<usize>; 2]| {
            let corner = |column: usize, row: usize| {
                Vec2::new(column as f64, (self.grid.height - row) as f64)
            };
            let (low, high) = (corner(columns.start, rows.end), corner(columns.end, rows.start));
            Wall::boxed(low.midpoint(high) / self.resolution, (high - low) / self.resolution)
        };
        Ok(boxes.into_iter().map(wall).collect())
    }

    /// In place of any that the map has. It leaves obstacles alone.
    pub fn set_zone(&mut self, letter: u8, Area { x, y, width, height }: Area) {
        let half = (Vec2::new(width, height) - 1.0 / self.resolution).max(Vec2::ZERO) / 2.0;
        let ([left, bottom], [right, top]) =
            (self.pixel(Vec2::new(x, y) - half), self.pixel(Vec2::new(x, y) + half));
        self.grid.cells.iter_mut().filter(|cell| **cell == letter).for_each(|cell| *cell = FREE);
        for row in self.grid.cells.chunks_exact_mut(self.grid.width).take(bottom + 1).skip(top) {
            row[left..=right]
                .iter_mut()
                .filter(|cell| **cell != SOLID)
                .for_each(|cell| *cell = letter);
        }
    }
}
