//! Scans a picture on a coarse grid for seeds, the places from which a ball's outline is sought.

use botfield_core::{Chroma, Vec2};
use image::GrayImage;

use super::colour_model::{ColourMatch, ColourModel};

/// The grid's spacing, in radii of the ball. A sliver of a ball that is this thick gets a seed.
const SPACING: f64 = 0.5;
/// How far from grey a seed must be toward the ball's colour, in levels.
const MIN_STRENGTH: i32 = 14;
/// The degrees by which one sample's hue may be further off than a whole ball's.
const HUE_SLACK: f64 = 6.0;
/// The distances of the two rings of samples around a seed, in radii: in the ball, and outside it.
const RINGS: [f64; 2] = [0.6, 1.7];
/// The directions of a ring's samples, in tenths.
const RING: [(i32, i32); 8] =
    [(10, 0), (7, 7), (0, 10), (-7, 7), (-10, 0), (-7, -7), (0, -10), (7, -7)];
/// How many of the outer ring's samples must be weaker in colour than the seed.
const MIN_WEAKER: usize = 4;
/// The fixed-point numbers of the scan have this many bits after the point.
const FRACTION_BITS: u32 = 8;
/// A picture whose chroma is nowhere further from neutral than this has no colour.
const MAX_GREY_LEVELS: u8 = 1;
/// That test looks at one sample in this many. It is a prime, so that the samples form no columns.
const GREY_TEST_STRIDE: usize = 53;

/// A place that has a ball's colour.
#[derive(Debug, Clone, Copy)]
pub(super) struct Seed {
    /// The position, in pixels.
    pub at: Vec2,
    /// How many samples around it are as they would be around a ball's centre, out of 16.
    pub score: usize,
    /// Whether it has the ball's own hue, and not just one that too much light could give it.
    pub has_true_hue: bool,
}

/// Returns the seeds for a ball of about `radius` pixels.
pub(super) fn find(
    luma: &GrayImage,
    chroma: &Chroma,
    model: &ColourModel,
    radius: f64,
) -> Vec<Seed> {
    let (width, height) = (chroma.blue.width() as usize, chroma.blue.height() as usize);
    let (blue, red): (&[u8], &[u8]) = (&chroma.blue, &chroma.red);
    let [blue_weight, red_weight] =
        (model.direction * f64::from(1 << FRACTION_BITS)).to_array().map(|weight| weight as i32);
    let centred = |level: u8| i32::from(level) - i32::from(Chroma::NEUTRAL);
    let strength_of = |blue: u8, red: u8| centred(blue) * blue_weight + centred(red) * red_weight;
    // The chroma has half the picture's resolution.
    let step = ((radius / 2.0 * SPACING).round() as usize).max(1);
    let [inner, outer] = RINGS.map(|distance| {
        let scaled = |tenths: i32| (f64::from(tenths) * distance * radius / 20.0).round() as isize;
        RING.map(|(x, y)| (scaled(x), scaled(y)))
    });
    let left_and_right = [outer[RING.len() / 2], outer[0]];
    let count_weaker = |column: usize, row: usize, ring: &[(isize, isize)], limit: i32| {
        let is_weaker = |&&(x, y): &&(isize, isize)| {
            let (x, y) = (column.wrapping_add_signed(x), row.wrapping_add_signed(y));
            x >= width
                || y >= height
                || strength_of(blue[y * width + x], red[y * width + x]) < limit
        };
        ring.iter().filter(is_weaker).count()
    };
    let mut seeds = Vec::new();
    for row in (step / 2..height).step_by(step) {
        let samples = blue[row * width..][..width].iter().zip(&red[row * width..][..width]);
        for (column, (&blue, &red)) in samples.enumerate().step_by(step) {
            let strength = strength_of(blue, red);
            if strength < MIN_STRENGTH << FRACTION_BITS {
                continue;
            }
            // Half of the ring includes its left or its right sample. Those two come first, because
            // they quickly rule out a whole floor of the colour.
            let limit = strength * 2 / 3;
            if count_weaker(column, row, &left_and_right, limit) == 0 {
                continue;
            }
            let outside = count_weaker(column, row, &outer, limit);
            if outside < MIN_WEAKER {
                continue;
            }
            let Some(luma) = luma.get_pixel_checked(2 * column as u32, 2 * row as u32) else {
                continue;
            };
            let rgb = Chroma::to_rgb([luma[0].into(), centred(blue).into(), centred(red).into()]);
            let agreement = model.compare(rgb, HUE_SLACK);
            if agreement != ColourMatch::Different {
                let inside = RING.len() - count_weaker(column, row, &inner, limit);
                let at = Vec2::new(column as f64, row as f64) * 2.0 + 0.5;
                seeds.push(Seed {
                    at,
                    score: inside + outside,
                    has_true_hue: agreement == ColourMatch::Same,
                });
            }
        }
    }
    seeds
}

/// Whether a picture shows no colour at all. An all black one doesn't count, since it stands for a
/// damaged frame.
pub(crate) fn is_grey(luma: &GrayImage, chroma: Option<&Chroma>) -> bool {
    let is_neutral = |plane: &GrayImage| {
        let mut levels = plane.iter().step_by(GREY_TEST_STRIDE);
        levels.all(|level| level.abs_diff(Chroma::NEUTRAL) <= MAX_GREY_LEVELS)
    };
    chroma.is_none_or(|chroma| is_neutral(&chroma.blue) && is_neutral(&chroma.red))
        && luma.iter().any(|level| *level > 0)
}
