//! A mapping from the field to a picture, sampled on a grid, so that drawing needs no lens model.

use serde::{Deserialize, Serialize};

use crate::{Size, Vec2};

/// The number of grid cells along the field's longer side.
const CELLS_PER_SIDE: f64 = 32.0;

/// A grid of picture positions over the field, which is interpolated bilinearly.
///
/// A picture position runs from (0, 0) at the top left to (1, 1) at the bottom right.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    /// The grid's spacing, in metres. The grid begins one step outside the field's origin.
    step: f64,
    /// The picture position of each grid point, row by row from the bottom.
    rows: Vec<Vec<[f32; 2]>>,
}

impl Mesh {
    /// Samples `picture_from_field` over a field of this size.
    pub fn new(field: Size, picture_from_field: impl Fn(Vec2) -> Vec2) -> Self {
        let step = field.width.max(field.height) / CELLS_PER_SIDE;
        let steps =
            |length: f64| (-1..=(length / step).ceil() as i32 + 1).map(|i| f64::from(i) * step);
        let row = |y| {
            steps(field.width)
                .map(|x| picture_from_field(Vec2::new(x, y)).to_array().map(|value| value as f32))
                .collect()
        };
        Self { step, rows: steps(field.height).map(row).collect() }
    }

    /// Returns the picture position of a point on the field. Outside the grid, it extrapolates
    /// linearly.
    pub fn picture_from_field(&self, position: Vec2) -> Vec2 {
        // This gives a cell's index along one axis, and the fraction of the way through it. The 1
        // is added because the grid begins one step outside the field.
        let cell = |metres: f64, count: usize| {
            let index = ((metres / self.step + 1.0) as usize).min(count.saturating_sub(2));
            (index, metres / self.step + 1.0 - index as f64)
        };
        let (row, up) = cell(position.y, self.rows.len());
        let along_row = |row: usize| {
            let points = self.rows.get(row).map_or(&[][..], Vec::as_slice);
            let (column, across) = cell(position.x, points.len());
            let point = |column: usize| {
                points.get(column).map_or(Vec2::ZERO, |point| point.map(f64::from).into())
            };
            point(column).lerp(point(column + 1), across)
        };
        along_row(row).lerp(along_row(row + 1), up)
    }
}
