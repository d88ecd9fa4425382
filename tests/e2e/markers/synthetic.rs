//! Draws seeded pictures of markers in every combination of size, ink, margin and background.
//! OpenCV supplies the bit patterns, and nothing here shares code with botfield's detector.

use std::ops::Range;

use image::{GrayImage, Luma, imageops};
use opencv::core::RNG;
use opencv::prelude::*;
use parry2d_f64::math::Vec2;

use crate::stock_opencv::OpenCvDetector;

/// A named range from which one property of a marker is sampled.
pub struct Band {
    /// The name by which results are grouped.
    pub name: &'static str,
    range: Range<f64>,
}

impl Band {
    const fn new(name: &'static str, range: Range<f64>) -> Self {
        Self { name, range }
    }
}

/// The size of a marker's cell, in pixels.
pub const SIZES: [Band; 4] = [
    Band::new("tiny", 1.5..2.5),
    Band::new("small", 2.5..4.0),
    Band::new("medium", 4.0..8.0),
    Band::new("large", 8.0..13.0),
];
/// The ink's grey level. The paper's is 200 to 235.
const INKS: [Band; 3] = [
    Band::new("black ink", 15.0..50.0),
    Band::new("grey ink", 70.0..120.0),
    Band::new("faint ink", 140.0..170.0),
];
/// The width of the paper around the marker's border, in cells.
const MARGINS: [Band; 3] = [
    Band::new("no margin", 0.0..0.0),
    Band::new("thin margin", 0.15..0.6),
    Band::new("full margin", 1.0..1.3),
];
/// The background's grey level. Clutter adds strokes of every shade.
const BACKGROUNDS: [Band; 4] = [
    Band::new("on black", 10.0..40.0),
    Band::new("on grey", 80.0..170.0),
    Band::new("on white", 200.0..245.0),
    Band::new("on clutter", 40.0..200.0),
];
/// The grey levels by which `detect` requires a border to differ from what is around it.
const MIN_VISIBLE_CONTRAST: f64 = 5.5;
/// The largest picture, in pixels.
const MAX_WIDTH: u32 = 1280;
const MAX_HEIGHT: u32 = 1100;

/// A dictionary of markers.
pub struct Family {
    /// The name that `--dictionary` takes.
    pub name: &'static str,
    /// The value of OpenCV's `DICT_` constant.
    pub opencv_constant: i32,
    /// A marker's width in cells, including its border.
    pub cells: i32,
    /// The number of markers in the dictionary.
    pub markers: i32,
}

/// The ground truth of one marker in a picture.
pub struct DrawnMarker {
    /// The names of its size, ink, margin and background.
    pub class: [&'static str; 4],
    /// Its id in the dictionary.
    pub id: i32,
    /// Its corners in pixels, with OpenCV's order and origin.
    pub corners: [Vec2; 4],
    /// Whether it has a margin, or ink that differs from its background.
    pub has_visible_border: bool,
}

struct Sampler(RNG);

impl Sampler {
    fn within(&mut self, range: &Range<f64>) -> f64 {
        range.start + (range.end - range.start) * self.0.uniform_f64(0.0, 1.0).unwrap()
    }

    fn point(&mut self, range: &Range<f64>) -> Vec2 {
        Vec2::new(self.within(range), self.within(range))
    }
}

/// Draws a grid of markers of one size, each on its own background. Returns it with the ground
/// truth.
pub fn picture(
    family: &Family,
    Band { name: size, range: cell }: &Band,
    seed: u64,
) -> (GrayImage, Vec<DrawnMarker>) {
    let mut sampler = Sampler(RNG::new(xxhash_rust::xxh64::xxh64(size.as_bytes(), seed)).unwrap());
    let stock = OpenCvDetector::stock_for(family.opencv_constant);
    let side = (1.4 * f64::from(family.cells + 2) * cell.end) as u32 + 12;
    let columns = (MAX_WIDTH / side).min(18);
    let rows = (MAX_HEIGHT / side).min(12);
    let mut picture = GrayImage::new(columns * side, rows * side);
    let mut drawn = Vec::new();
    for index in 0..columns * rows {
        let combination = index as usize + 7 * seed as usize;
        let ink = &INKS[combination % 3];
        let margin = &MARGINS[combination / 3 % 3];
        let background = &BACKGROUNDS[combination / 9 % 4];
        let id = sampler.0.uniform(0, family.markers).unwrap();
        let marker = PrintedMarker {
            cells: stock.draw_marker(id, family.cells).to_vec_2d().unwrap(),
            centre: Vec2::splat(f64::from(side) / 2.0) + sampler.point(&(-1.0..1.0)),
            right: Vec2::from_angle(sampler.within(&(0.0..6.3))) * sampler.within(cell),
            foreshortening: sampler.within(&(0.8..1.0)),
            ink: sampler.within(&ink.range),
            paper: sampler.within(&(200.0..235.0)),
            margin: sampler.within(&margin.range),
        };
        let left = index % columns * side;
        let top = index / columns * side;
        let tile = draw_background(side, background, &mut sampler);
        let has_visible_border = marker.margin > 0.0
            || tile
                .iter()
                .any(|level| (f64::from(*level) - marker.ink).abs() >= MIN_VISIBLE_CONTRAST);
        let tile = photograph(&marker, tile, &mut sampler);
        imageops::replace(&mut picture, &tile, left.into(), top.into());
        let corners = marker.corners().map(|corner| corner + Vec2::new(left.into(), top.into()));
        drawn.push(DrawnMarker {
            class: [size, ink.name, margin.name, background.name],
            id,
            corners,
            has_visible_border,
        });
    }
    (picture, drawn)
}

/// A printed marker, as it lies in its tile of the picture.
struct PrintedMarker {
    /// The cells, row by row, with 0 for black.
    cells: Vec<Vec<u8>>,
    centre: Vec2,
    /// The step of one cell toward the marker's right, in pixels, before foreshortening.
    right: Vec2,
    /// The factor by which the camera's angle shortens the picture's y.
    foreshortening: f64,
    /// The ink's grey level.
    ink: f64,
    /// The paper's grey level.
    paper: f64,
    /// The width of the paper around the border, in cells.
    margin: f64,
}

impl PrintedMarker {
    fn corners(&self) -> [Vec2; 4] {
        [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(|corner| {
            let offset = self.right.rotate(Vec2::from(corner) * self.cells.len() as f64);
            self.centre + offset * Vec2::new(1.0, self.foreshortening)
        })
    }

    /// Returns the grey level at a point, or `None` if the paper doesn't cover it.
    fn level(&self, pixel: Vec2) -> Option<f64> {
        let offset = (pixel - self.centre) / Vec2::new(1.0, self.foreshortening);
        let position = Vec2::new(self.right.dot(offset), self.right.perp_dot(offset))
            / self.right.length_squared();
        let half = self.cells.len() as f64 / 2.0;
        let beyond = position.abs().max_element() - half;
        let is_ink = beyond < 0.0
            && self.cells[(position.y + half) as usize][(position.x + half) as usize] == 0;
        (beyond < self.margin).then_some(if is_ink { self.ink } else { self.paper })
    }
}

/// Draws the background of one tile.
fn draw_background(
    side: u32,
    Band { name, range: levels }: &Band,
    sampler: &mut Sampler,
) -> GrayImage {
    let mut tile = GrayImage::from_pixel(side, side, Luma([sampler.within(levels) as u8]));
    for _ in 0..if *name == "on clutter" { 14 } else { 0 } {
        let [from, to] = [(); 2].map(|()| sampler.point(&(0.0..side.into())));
        let width = sampler.within(&(1.0..f64::from(side) / 10.0)) as u32;
        let brush =
            GrayImage::from_pixel(width, width, Luma([sampler.within(&(0.0..255.0)) as u8]));
        for step in 0..side {
            let position = from.lerp(to, f64::from(step) / f64::from(side));
            imageops::replace(&mut tile, &brush, position.x as i64, position.y as i64);
        }
    }
    tile
}

/// Draws the marker on its background, and adds a camera's blur and noise.
fn photograph(marker: &PrintedMarker, mut tile: GrayImage, sampler: &mut Sampler) -> GrayImage {
    // Eight samples per pixel, each in its own row and column, smooth the edges.
    let samples =
        [0, 1, 2, 3, 4, 5, 6, 7].map(|i| Vec2::new(i.into(), (3 * i % 8).into()) / 8.0 - 0.4375);
    for (x, y, Luma([level])) in tile.enumerate_pixels_mut() {
        let levels = samples.map(|offset| {
            marker.level(Vec2::new(x.into(), y.into()) + offset).unwrap_or((*level).into())
        });
        *level = (levels.iter().sum::<f64>() / 8.0).round() as u8;
    }
    let mut tile = imageops::blur(&tile, sampler.within(&(0.3..1.0)) as f32);
    let noise = sampler.within(&(0.5..4.0));
    for level in tile.iter_mut() {
        *level = (f64::from(*level) + sampler.0.gaussian(noise).unwrap()).round() as u8;
    }
    tile
}
