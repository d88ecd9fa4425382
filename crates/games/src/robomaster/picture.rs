//! The picture that a robot sees: a crop of a map that is painted once, with the robots stamped on it.

use std::sync::Arc;

use botfield_core::Vec2;

use super::field::Field;
use super::grid::{ARMOUR, FREE, MARK, SOLID, ZONES};
use super::{Settings, UNITS, UnitView};
use crate::stamp::{Sprite, Window};

/// A full-size picture is scaled down to this.
const MAX_SIDE: usize = 2048;
const BLACK: [u8; 3] = [0; 3];
const GREEN: [u8; 3] = [0, 255, 0];
/// By team, and by class.
const ARMOURS: [[u8; 3]; 2] = [[255, 0, 0], [0, 0, 255]];
const MARKS: [[u8; 3]; 3] = [BLACK, GREEN, [255, 0, 255]];

pub(super) struct Camera {
    pub side: usize,
    field: Arc<Field>,
    /// Metres.
    pixel: f64,
    /// The map's size in such pixels, and its colours.
    size: [usize; 2],
    map: Vec<u8>,
    /// By unit, and then that of the dead.
    sprites: [Sprite; UNITS + 1],
}

impl Camera {
    pub fn new(rules: &Settings, field: Arc<Field>, side: Option<usize>) -> Self {
        let full = ((2.0 * rules.robot_vision * rules.resolution).round() as usize).max(1);
        let (side, grid) = (side.unwrap_or(MAX_SIDE).min(full), &field.plan.grid);
        let size = [grid.width, grid.height].map(|pixels| (pixels * side).div_ceil(full));
        // Each pixel is the mean of those under it. Beyond the map all is black.
        let mut sums = vec![[0_u64; 2]; size[0] * size[1]];
        for (row, cells) in grid.rows().enumerate() {
            let sums = &mut sums[row * side / full * size[0]..];
            for (column, cell) in cells.iter().enumerate().filter(|(_, cell)| **cell != SOLID) {
                let [white, green] = &mut sums[column * side / full];
                (*white, *green) = (*white + u64::from(*cell != ZONES[0]), *green + 1);
            }
        }
        let under = |index: usize| {
            (((index + 1) * full).div_ceil(side) - (index * full).div_ceil(side)) as u64
        };
        let map = sums.iter().enumerate().flat_map(|(index, [white, green])| {
            [white, green, white]
                .map(|sum| (sum * 255 / (under(index % size[0]) * under(index / size[0]))) as u8)
        });
        let sprites = std::array::from_fn(|id| {
            let colour = |cell: &u8| match *cell {
                ARMOUR if id < UNITS => Some(ARMOURS[id / 3]),
                MARK if id < UNITS => Some(MARKS[id % 3]),
                cell => (cell != FREE).then_some(BLACK),
            };
            Sprite {
                counts: [field.sprite.width, field.sprite.height],
                pixels: field.sprite.cells.iter().map(colour).collect(),
            }
        });
        Self {
            sprites,
            side,
            pixel: full as f64 / side as f64 / rules.resolution,
            size,
            map: map.collect(),
            field,
        }
    }

    pub fn photograph<'a>(
        &self,
        place: Vec2,
        units: impl Iterator<Item = &'a UnitView>,
        pixels: &mut [u8],
    ) {
        let (side, [width, height]) = (self.side as isize, self.size.map(|count| count as isize));
        let top_edge = self.field.plan.grid.height as f64 / self.field.plan.resolution;
        let [left, top] = [place.x, top_edge - place.y].map(|metres| {
            ((metres / self.pixel - side as f64 / 2.0).round() as isize)
                .clamp(-side, width.max(height))
        });
        let (first, end) = ((-left).clamp(0, side), (width - left).clamp(0, side));
        for (line, row) in pixels.chunks_exact_mut(3 * self.side).zip(top..) {
            if !(0..height).contains(&row) || first >= end {
                line.fill(0);
                continue;
            }
            let (before, rest) = line.split_at_mut(3 * first as usize);
            let (shown, after) = rest.split_at_mut(3 * (end - first) as usize);
            before.fill(0);
            shown.copy_from_slice(
                &self.map[3 * (row * width + left + first) as usize..][..shown.len()],
            );
            after.fill(0);
        }
        let corner = Vec2::new(left as f64 * self.pixel, top_edge - top as f64 * self.pixel);
        let mut window = Window { pixels, side: self.side, corner, pixel: self.pixel };
        for unit in units {
            let sprite = &self.sprites[if unit.is_alive { unit.id } else { UNITS }];
            window.stamp(sprite, self.field.sprite_size, unit.pose);
        }
    }
}
