//! The patterns, and how a camera's pictures of them are read.
//!
//! A grid of dots is shown whole, and then once for each bit of the dots' numbers.

use std::sync::Arc;

use botfield_core::paint::{Mesh, ProjectorFrame};
use botfield_core::statistics::median;
use botfield_core::{Colour, Figure, Layer, Mark, Size, Vec2};
use image::GrayImage;

use crate::{Pixel, ProjectorCalibration};

const COLUMNS: u32 = 24;
const ROWS: u32 = 14;
/// Dots count from 1, so that one that never shows is none.
pub(super) const BITS: u32 = (COLUMNS * ROWS).ilog2() + 1;
/// Grey levels that a dot must add to count as seen.
const FAINTEST: u8 = 10;

/// In the projector's picture.
pub(super) fn place_of(number: u32) -> Option<Vec2> {
    let index = number.checked_sub(1).filter(|index| *index < COLUMNS * ROWS)?;
    Some(
        (Vec2::new((index % COLUMNS).into(), (index / COLUMNS).into()) + 0.5)
            / Vec2::new(COLUMNS.into(), ROWS.into()),
    )
}

pub(super) fn slide(is_lit: impl Fn(u32) -> bool) -> ProjectorFrame {
    let size = Vec2::new(ProjectorCalibration::ASPECT, 1.0);
    let dots =
        (1..=COLUMNS * ROWS).filter(|number| is_lit(*number)).filter_map(place_of).map(|place| {
            Mark {
                layer: Layer::Overlay,
                colour: Colour::rgb(0xffffff),
                figure: Figure::Disc {
                    centre: (place * size).to_array(),
                    radius: 0.2 / f64::from(ROWS),
                },
            }
        });
    ProjectorFrame {
        marks: dots.collect(),
        mesh: Arc::new(Mesh::new(Size { width: size.x, height: size.y }, |place| place / size)),
    }
}

/// One dot in one camera.
pub(super) struct Spot {
    pub centre: Pixel,
    pixels: Vec<usize>,
    /// The sums of those pixels.
    dark: f64,
    lit: f64,
    pub number: u32,
}

impl Spot {
    /// From 0 in the dark to 1.
    pub fn light(&self, picture: &GrayImage) -> f64 {
        (sum(picture, &self.pixels) - self.dark) / (self.lit - self.dark)
    }
}

fn sum(picture: &GrayImage, pixels: &[usize]) -> f64 {
    pixels.iter().map(|index| f64::from(picture.as_raw().get(*index).copied().unwrap_or(0))).sum()
}

/// The patches that are brighter in `lit`, and of about the usual size.
pub(super) fn find(dark: &GrayImage, lit: &GrayImage) -> Vec<Spot> {
    let mut gains: Vec<u8> = lit
        .as_raw()
        .iter()
        .zip(dark.as_raw())
        .map(|(lit, dark)| lit.saturating_sub(*dark))
        .collect();
    let mut sample: Vec<u8> = gains.iter().step_by(7).copied().collect();
    sample.sort_unstable();
    // Dots cover a few hundredths of a picture.
    let least = (sample.get(sample.len() * 99 / 100).copied().unwrap_or(0) / 3).max(FAINTEST);
    let (width, mut spots) = (lit.width() as usize, Vec::new());
    for seed in 0..gains.len() {
        let (mut pixels, mut ahead) = (Vec::new(), Vec::new());
        if gains[seed] >= least {
            ahead.push(seed);
        }
        while let Some(index) = ahead.pop() {
            if gains.get_mut(index).is_some_and(|gain| *gain >= least && std::mem::take(gain) > 0) {
                pixels.push(index);
                ahead.extend([
                    index + 1,
                    index + width,
                    index.wrapping_sub(1),
                    index.wrapping_sub(width),
                ]);
            }
        }
        if pixels.len() >= 6 {
            let places = pixels
                .iter()
                .map(|index| Vec2::new((index % width) as f64, (index / width) as f64));
            let centre = Pixel(places.sum::<Vec2>() / pixels.len() as f64);
            spots.push(Spot {
                centre,
                dark: sum(dark, &pixels),
                lit: sum(lit, &pixels),
                pixels,
                number: 0,
            });
        }
    }
    let usual = median(spots.iter().map(|spot| spot.pixels.len() as f64));
    spots.retain(|spot| (0.3..3.0).contains(&(spot.pixels.len() as f64 / usual)));
    spots
}
