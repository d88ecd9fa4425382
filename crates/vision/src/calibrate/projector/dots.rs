//! Structured light: the dot patterns that are projected, and blob detection in pictures of them.
//!
//! A grid of dots is shown whole, and then once for each bit of the dots' numbers.
//!
//! A dot is lit in a bit's pattern if its number has that bit set, so a camera can read each dot's
//! number from the sequence.

use std::sync::Arc;

use botfield_core::paint::{Mesh, ProjectorFrame};
use botfield_core::statistics::median;
use botfield_core::{Colour, Figure, Layer, Mark, Size, Vec2};
use image::GrayImage;

use crate::{Pixel, ProjectorCalibration};

const COLUMNS: u32 = 24;
const ROWS: u32 = 14;
/// The bits in a dot's number. Numbers start at 1, so that a blob that never lights is no dot.
pub(super) const BITS: u32 = (COLUMNS * ROWS).ilog2() + 1;
/// The grey levels that a dot must add to count as seen.
const MIN_BRIGHTENING: u8 = 10;
/// A dot's radius, as a fraction of the distance between rows.
const DOT_RADIUS: f64 = 0.2;
/// The threshold is estimated from one pixel in this many.
const SAMPLE_STRIDE: usize = 7;
/// Regions of fewer pixels are noise.
const MIN_BLOB_PIXELS: usize = 6;
/// The areas that a dot may have, relative to the median blob's.
const PLAUSIBLE_AREAS: std::ops::Range<f64> = 0.3..3.0;

/// Returns a dot's position in the projector's picture, or `None` if no dot has this number.
pub(super) fn picture_position(number: u32) -> Option<Vec2> {
    let index = number.checked_sub(1).filter(|index| *index < COLUMNS * ROWS)?;
    Some(
        (Vec2::new((index % COLUMNS).into(), (index / COLUMNS).into()) + 0.5)
            / Vec2::new(COLUMNS.into(), ROWS.into()),
    )
}

/// Returns the projector's frame that shows the dots whose numbers satisfy `is_lit`.
pub(super) fn dot_frame(is_lit: impl Fn(u32) -> bool) -> ProjectorFrame {
    let size = Vec2::new(ProjectorCalibration::ASPECT, 1.0);
    let dots = (1..=COLUMNS * ROWS)
        .filter(|number| is_lit(*number))
        .filter_map(picture_position)
        .map(|place| Mark {
            layer: Layer::Overlay,
            colour: Colour::rgb(0xffffff),
            figure: Figure::Disc {
                centre: (place * size).to_array(),
                radius: DOT_RADIUS / f64::from(ROWS),
            },
        });
    ProjectorFrame {
        marks: dots.collect(),
        mesh: Arc::new(Mesh::new(Size { width: size.x, height: size.y }, |place| place / size)),
    }
}

/// One projected dot, as one camera sees it.
pub(super) struct Blob {
    pub centre: Pixel,
    /// The indices of the blob's pixels in the picture.
    pixels: Vec<usize>,
    /// The sum of those pixels' grey levels with the dot off.
    dark: f64,
    /// The sum of those pixels' grey levels with the dot on.
    lit: f64,
    /// The dot's number, which is decoded bit by bit.
    pub number: u32,
}

impl Blob {
    /// Returns the blob's brightness in `picture`, from 0 for off to 1 for on.
    pub fn brightness(&self, picture: &GrayImage) -> f64 {
        (total_level(picture, &self.pixels) - self.dark) / (self.lit - self.dark)
    }
}

fn total_level(picture: &GrayImage, pixels: &[usize]) -> f64 {
    pixels.iter().map(|index| f64::from(picture.as_raw().get(*index).copied().unwrap_or(0))).sum()
}

/// Finds the connected regions that are brighter in `lit` than in `dark`, and of a typical size.
pub(super) fn find(dark: &GrayImage, lit: &GrayImage) -> Vec<Blob> {
    let mut brightening: Vec<u8> = lit
        .as_raw()
        .iter()
        .zip(dark.as_raw())
        .map(|(lit, dark)| lit.saturating_sub(*dark))
        .collect();
    let mut sample: Vec<u8> = brightening.iter().step_by(SAMPLE_STRIDE).copied().collect();
    sample.sort_unstable();
    // Dots cover a few hundredths of a picture, so the 99th percentile is a dot's brightening. A
    // third of that separates the dots from the rest.
    let threshold =
        (sample.get(sample.len() * 99 / 100).copied().unwrap_or(0) / 3).max(MIN_BRIGHTENING);
    let width = lit.width() as usize;
    let mut blobs = Vec::new();
    // Flood-fill from each bright pixel, zeroing the pixels that are visited.
    for seed in 0..brightening.len() {
        let mut pixels = Vec::new();
        let mut stack = Vec::new();
        if brightening[seed] >= threshold {
            stack.push(seed);
        }
        while let Some(index) = stack.pop() {
            if brightening
                .get_mut(index)
                .is_some_and(|rise| *rise >= threshold && std::mem::take(rise) > 0)
            {
                pixels.push(index);
                stack.extend([
                    index + 1,
                    index + width,
                    index.wrapping_sub(1),
                    index.wrapping_sub(width),
                ]);
            }
        }
        if pixels.len() >= MIN_BLOB_PIXELS {
            let places = pixels
                .iter()
                .map(|index| Vec2::new((index % width) as f64, (index / width) as f64));
            let centre = Pixel(places.sum::<Vec2>() / pixels.len() as f64);
            blobs.push(Blob {
                centre,
                dark: total_level(dark, &pixels),
                lit: total_level(lit, &pixels),
                pixels,
                number: 0,
            });
        }
    }
    let median_area = median(blobs.iter().map(|blob| blob.pixels.len() as f64));
    blobs.retain(|blob| PLAUSIBLE_AREAS.contains(&(blob.pixels.len() as f64 / median_area)));
    blobs
}
