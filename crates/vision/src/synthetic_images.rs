//! Synthetic camera images for tests.

use botfield_core::{Random, Vec2};
use image::{GrayImage, Luma, imageops};

use super::{Pattern, Pixel};

/// The lens's blur, in pixels.
const BLUR_SIGMA: f32 = 0.7;
/// The sensor's noise, in grey levels.
const NOISE_LEVELS: f64 = 2.0;
/// The label that selects the random stream of that noise.
const NOISE_STREAM: &str = "grain";

/// Renders the scene `level`, a grey level for each position, with slight blur and sensor noise.
pub fn photograph(
    (width, height): (u32, u32),
    seed: u64,
    level: impl Fn(Pixel) -> f64,
) -> GrayImage {
    // Each pixel is the mean of five samples within it. No two share a row or a column, so that
    // even an axis-aligned edge gets five grey steps.
    let samples = [0, 1, 2, 3, 4].map(|i| Vec2::new(i.into(), (2 * i % 5).into()) / 5.0 - 0.4);
    let sharp = GrayImage::from_fn(width, height, |x, y| {
        let levels = samples.map(|offset| level(Pixel(Vec2::new(x.into(), y.into()) + offset)));
        Luma([(levels.iter().sum::<f64>() / 5.0).round() as u8])
    });
    let mut picture = imageops::blur(&sharp, BLUR_SIGMA);
    let mut random = Random::new(seed, NOISE_STREAM);
    picture
        .iter_mut()
        .for_each(|pixel| *pixel = (f64::from(*pixel) + random.noise(NOISE_LEVELS)).round() as u8);
    picture
}

/// Whether a marker is white at a point of its unit square. Returns `None` beyond its white margin,
/// whose width is `margin` cells (the squares of the marker's grid).
pub(crate) fn is_white_at(pattern: Pattern, point: Vec2, margin: f64) -> Option<bool> {
    let cell = ((point + 0.5) * pattern.cells as f64).floor();
    (point.abs().max_element() < 0.5 + margin / pattern.cells as f64)
        .then(|| pattern.is_white(cell.x as isize, cell.y as isize))
}
