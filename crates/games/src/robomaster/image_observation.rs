//! Renders a RoboMaster learner's image observation: a top-down square of the map, centred on the
//! robot.
//!
//! The map is rendered once. Each observation copies a part of it, and draws the robots on top.

use std::sync::Arc;

use botfield_core::Vec2;

use super::battlefield::Battlefield;
use super::label_grid::{ARMOUR, CENTRE_LABEL, FREE, MARK, SOLID};
use super::roster::{TEAM_SIZE, UNITS, team_of};
use super::{Settings, UnitView};
use crate::rasteriser::{Sprite, SpriteCanvas};

/// The largest side of an image in pixels, unless a size is asked for.
const MAX_SIDE: usize = 2048;
const BLACK: [u8; 3] = [0; 3];
const GREEN: [u8; 3] = [0, 255, 0];
/// The colour of each team's armour, which is the part of a robot's sprite that shows its team.
const ARMOUR_COLOURS: [[u8; 3]; 2] = [[255, 0, 0], [0, 0, 255]];
/// The colour of the mark on a sprite that shows the robot's class: infantry, hero or sentry.
const MARK_COLOURS: [[u8; 3]; 3] = [BLACK, GREEN, [255, 0, 255]];

/// Renders the image observations of one battlefield at one size.
pub(super) struct ImageRenderer {
    /// The image's width and height, in pixels.
    pub side: usize,
    field: Arc<Battlefield>,
    /// The side of a pixel, in metres.
    pixel_size: f64,
    /// The width and height of `map`, in pixels.
    map_size: [usize; 2],
    /// The whole map in RGB, row by row from the top.
    map: Vec<u8>,
    /// Each robot's sprite, followed by the one for dead robots.
    sprites: [Sprite; UNITS + 1],
}

impl ImageRenderer {
    /// Renders the map for images of `side` pixels, or fewer if the map's resolution is lower.
    pub fn new(settings: &Settings, field: Arc<Battlefield>, side: Option<usize>) -> Self {
        // This is the side of the robot's square field of view, in the map's own pixels.
        let full_side =
            ((2.0 * settings.robot_vision * settings.resolution).round() as usize).max(1);
        let side = side.unwrap_or(MAX_SIDE).min(full_side);
        let grid = &field.occupancy.grid;
        let map_size @ [map_width, map_height] =
            [grid.width, grid.height].map(|pixels| (pixels * side).div_ceil(full_side));
        // Each pixel is the mean of the cells that it covers. Floor is white, the central (scoring)
        // zone is green and all else is black, so the red and blue channels can share one sum.
        let mut sums = vec![[0_u64; 2]; map_width * map_height];
        for (row, cells) in grid.rows().enumerate() {
            let sums = &mut sums[row * side / full_side * map_width..];
            for (column, cell) in cells.iter().enumerate().filter(|(_, cell)| **cell != SOLID) {
                let [red_and_blue, green] = &mut sums[column * side / full_side];
                *red_and_blue += u64::from(*cell != CENTRE_LABEL);
                *green += 1;
            }
        }
        let cells_covered = |index: usize| {
            (((index + 1) * full_side).div_ceil(side) - (index * full_side).div_ceil(side)) as u64
        };
        let map = sums.iter().enumerate().flat_map(|(index, [red_and_blue, green])| {
            [red_and_blue, green, red_and_blue].map(|sum| {
                (sum * 255 / (cells_covered(index % map_width) * cells_covered(index / map_width)))
                    as u8
            })
        });
        let sprites = std::array::from_fn(|id| {
            let colour = |cell: &u8| match *cell {
                ARMOUR if id < UNITS => Some(ARMOUR_COLOURS[team_of(id)]),
                MARK if id < UNITS => Some(MARK_COLOURS[id % TEAM_SIZE]),
                cell => (cell != FREE).then_some(BLACK),
            };
            Sprite {
                dimensions: [field.sprite.width, field.sprite.height],
                pixels: field.sprite.cells.iter().map(colour).collect(),
            }
        });
        Self {
            sprites,
            side,
            pixel_size: full_side as f64 / side as f64 / settings.resolution,
            map_size,
            map: map.collect(),
            field,
        }
    }

    /// Writes the RGB image around `position` into `pixels`, with the robots in `units` drawn on
    /// it.
    pub fn render<'a>(
        &self,
        position: Vec2,
        units: impl Iterator<Item = &'a UnitView>,
        pixels: &mut [u8],
    ) {
        let side = self.side as isize;
        let [width, height] = self.map_size.map(|count| count as isize);
        let top_edge = self.field.occupancy.grid.height as f64 / self.field.occupancy.resolution;
        let [left, top] = [position.x, top_edge - position.y].map(|metres| {
            ((metres / self.pixel_size - side as f64 / 2.0).round() as isize)
                .clamp(-side, width.max(height))
        });
        // These are the image's columns that lie on the map.
        let first = (-left).clamp(0, side);
        let end = (width - left).clamp(0, side);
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
        let top_left =
            Vec2::new(left as f64 * self.pixel_size, top_edge - top as f64 * self.pixel_size);
        let mut canvas =
            SpriteCanvas { pixels, side: self.side, top_left, metres_per_pixel: self.pixel_size };
        for unit in units {
            let sprite = &self.sprites[if unit.is_alive { unit.id } else { UNITS }];
            canvas.draw_sprite(sprite, self.field.sprite_size, unit.pose);
        }
    }
}
