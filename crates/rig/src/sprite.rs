//! Flat things as the camera sees them, already softened by its lens.

use botfield_core::Vec2;
use botfield_vision::Pattern;
use image::{ImageBuffer, LumaA, imageops};

/// Metres. About half a pixel.
const TEXEL: f64 = 0.001;
/// The lens's softness and a pixel's own width together, as a standard deviation in texels.
const SOFTNESS: f32 = 1.3;
const INK: f32 = 0.1;
const PAPER: f32 = 0.88;

/// Brightness times cover, and cover, around a centre. x is ahead, and y to the left.
pub(super) struct Sprite {
    texels: Vec<[f32; 2]>,
    /// Texels from the centre to each side.
    half: usize,
}

impl Sprite {
    /// `shade` gives the brightness at a point within `reach`, or none where it is see-through.
    pub fn new(reach: f64, shade: impl Fn(Vec2) -> Option<f32>) -> Self {
        const SAMPLES: [f64; 4] = [-0.375, -0.125, 0.125, 0.375];
        let half = (reach / TEXEL) as u32 + 5;
        let sharp = ImageBuffer::from_fn(2 * half + 1, 2 * half + 1, |column, row| {
            let centre = Vec2::new(f64::from(column), f64::from(row)) - f64::from(half);
            let points =
                SAMPLES.iter().flat_map(|x| SAMPLES.map(|y| (centre + Vec2::new(*x, y)) * TEXEL));
            let add =
                |[light, cover]: [f32; 2], shade: f32| [light + shade / 16.0, cover + 1.0 / 16.0];
            LumaA(points.filter_map(&shade).fold([0.0; 2], add))
        });
        let texels = imageops::blur(&sharp, SOFTNESS).pixels().map(|texel| texel.0).collect();
        Self { texels, half: half as usize }
    }

    pub fn disc(radius: f64, brightness: f32) -> Self {
        Self::new(radius, |point| (point.length() < radius).then_some(brightness))
    }

    /// Metres from the centre to a side.
    pub fn reach(&self) -> f64 {
        self.half as f64 * TEXEL
    }

    #[inline]
    pub fn sample(&self, point: Vec2) -> [f32; 2] {
        let (place, side) = (point / TEXEL + self.half as f64, 2 * self.half + 1);
        if place.x < 0.0 || place.y < 0.0 || place.x.max(place.y) >= (side - 1) as f64 {
            return [0.0; 2];
        }
        let (column, row) = (place.x as usize, place.y as usize);
        let (across, up) = ((place.x - column as f64) as f32, (place.y - row as f64) as f32);
        let mix = |a: [f32; 2], b: [f32; 2], share| {
            [a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share]
        };
        let along = |index: usize| mix(self.texels[index], self.texels[index + 1], across);
        mix(along(row * side + column), along((row + 1) * side + column), up)
    }
}

/// A printed marker whose black square has the side `size`, with a white margin of `margin` cells.
pub(super) fn printed(pattern: Pattern, size: f64, margin: f64, point: Vec2) -> Option<f32> {
    let count = pattern.cells as f64;
    let cell = Vec2::new(-point.y, -point.x) / size * count;
    let [column, row] = (cell + count / 2.0).floor().to_array().map(|index| index as isize);
    (cell.abs().max_element() < count / 2.0 + margin)
        .then(|| if pattern.is_white(column, row) { PAPER } else { INK })
}
