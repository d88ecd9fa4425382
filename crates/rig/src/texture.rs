//! Textures of flat objects such as markers, pre-blurred by the camera's lens.

use botfield_core::Vec2;
use botfield_vision::Pattern;
use image::{ImageBuffer, LumaA, imageops};

/// The side of a texel in metres, which is about half a pixel.
const TEXEL_SIZE: f64 = 0.001;
/// The blur of the lens and a pixel's width together, as a standard deviation in texels.
const BLUR_SIGMA: f32 = 1.3;
/// The texels that are added on each side, for the blur to spread into.
const BLUR_PADDING: u32 = 5;
const INK_BRIGHTNESS: f32 = 0.1;
const PAPER_BRIGHTNESS: f32 = 0.88;

/// A square texture around a centre, with x ahead and y to the left.
pub(super) struct Texture {
    /// Each texel's premultiplied brightness and its alpha.
    texels: Vec<[f32; 2]>,
    /// The number of texels from the centre to each side.
    half_texels: usize,
}

impl Texture {
    /// Rasterises `shade`, which gives the brightness at a point within `half_side` metres of the
    /// centre, or `None` where the texture is transparent.
    pub fn new(half_side: f64, shade: impl Fn(Vec2) -> Option<f32>) -> Self {
        // Each texel is the mean of 4 × 4 = 16 samples.
        const SUBTEXEL_OFFSETS: [f64; 4] = [-0.375, -0.125, 0.125, 0.375];
        let half_texels = (half_side / TEXEL_SIZE) as u32 + BLUR_PADDING;
        let sharp =
            ImageBuffer::from_fn(2 * half_texels + 1, 2 * half_texels + 1, |column, row| {
                let centre = Vec2::new(f64::from(column), f64::from(row)) - f64::from(half_texels);
                let points = SUBTEXEL_OFFSETS.iter().flat_map(|x| {
                    SUBTEXEL_OFFSETS.map(|y| (centre + Vec2::new(*x, y)) * TEXEL_SIZE)
                });
                let add = |[light, alpha]: [f32; 2], shade: f32| {
                    [light + shade / 16.0, alpha + 1.0 / 16.0]
                };
                LumaA(points.filter_map(&shade).fold([0.0; 2], add))
            });
        let texels = imageops::blur(&sharp, BLUR_SIGMA).pixels().map(|texel| texel.0).collect();
        Self { texels, half_texels: half_texels as usize }
    }

    pub fn disc(radius: f64, brightness: f32) -> Self {
        Self::new(radius, |point| (point.length() < radius).then_some(brightness))
    }

    /// Returns the distance from the centre to a side, in metres.
    pub fn half_side(&self) -> f64 {
        self.half_texels as f64 * TEXEL_SIZE
    }

    /// Returns the premultiplied brightness and the alpha at `point`, interpolated bilinearly.
    #[inline]
    pub fn sample(&self, point: Vec2) -> [f32; 2] {
        let texel = point / TEXEL_SIZE + self.half_texels as f64;
        let side = 2 * self.half_texels + 1;
        if texel.x < 0.0 || texel.y < 0.0 || texel.x.max(texel.y) >= (side - 1) as f64 {
            return [0.0; 2];
        }
        let column = texel.x as usize;
        let row = texel.y as usize;
        let across = (texel.x - column as f64) as f32;
        let up = (texel.y - row as f64) as f32;
        let mix = |a: [f32; 2], b: [f32; 2], fraction| {
            [a[0] + (b[0] - a[0]) * fraction, a[1] + (b[1] - a[1]) * fraction]
        };
        let mix_along_row = |index: usize| mix(self.texels[index], self.texels[index + 1], across);
        mix(mix_along_row(row * side + column), mix_along_row((row + 1) * side + column), up)
    }
}

/// Returns the brightness at `point` of a printed marker, or `None` off the paper. Its black square
/// has the side `size`, with a white margin of `margin` cells. A cell is one square of its pattern.
pub(super) fn marker_brightness(
    pattern: Pattern,
    size: f64,
    margin: f64,
    point: Vec2,
) -> Option<f32> {
    let cells_per_side = pattern.cells as f64;
    // The pattern's columns run to the right (-y), and its rows run backward (-x).
    let cell = Vec2::new(-point.y, -point.x) / size * cells_per_side;
    let [column, row] =
        (cell + cells_per_side / 2.0).floor().to_array().map(|index| index as isize);
    (cell.abs().max_element() < cells_per_side / 2.0 + margin)
        .then(|| if pattern.is_white(column, row) { PAPER_BRIGHTNESS } else { INK_BRIGHTNESS })
}
