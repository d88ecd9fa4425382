//! A small software rasteriser, which draws rotated sprites into the RGB pictures that learning
//! agents observe.

use botfield_core::{Pose, Vec2, fast_direction};

/// A sprite that is drawn fewer pixels wide than this is supersampled, so that its details blend
/// in.
const SUPERSAMPLE_BELOW: f64 = 24.0;
/// The most samples that a pixel gets along each axis.
const MAX_SAMPLES: f64 = 4.0;
/// Positions in a sprite are fixed-point numbers, with this many bits after the point.
const FRACTION_BITS: u32 = 24;

/// A small image of a body, whose front is to the right.
pub(crate) struct Sprite {
    /// The number of columns, and the number of rows.
    pub dimensions: [usize; 2],
    /// The RGB pixels, row by row from the top. `None` is transparent.
    pub pixels: Vec<Option<[u8; 3]>>,
}

/// A square RGB picture of part of the field, which sprites are drawn into.
pub(crate) struct SpriteCanvas<'a> {
    /// Three bytes for each pixel, row by row from the top.
    pub pixels: &'a mut [u8],
    /// The picture's width and height, in pixels.
    pub side: usize,
    /// The position of the picture's upper left corner on the field, in metres.
    pub top_left: Vec2,
    /// The width of one pixel on the field, in metres.
    pub metres_per_pixel: f64,
}

impl Sprite {
    /// Creates a disc of `colour`, whose front quarter has the colour `front`.
    pub fn disc(colour: [u8; 3], front: [u8; 3]) -> Self {
        const SIDE: usize = 64;
        let pixels = (0..SIDE * SIDE).map(|index| {
            // The point's coordinates run from -0.5 to 0.5 across the sprite.
            let point =
                (Vec2::new((index % SIDE) as f64, (index / SIDE) as f64) + 0.5) / SIDE as f64 - 0.5;
            (point.length() <= 0.5).then_some(if point.x > 0.25 { front } else { colour })
        });
        Self { dimensions: [SIDE; 2], pixels: pixels.collect() }
    }

    /// Returns the colour at a fixed-point position, or `None` if it is transparent or outside.
    #[inline]
    fn colour_at(&self, position: [i64; 2]) -> Option<[u8; 3]> {
        let [column, row] = position.map(|fixed| (fixed >> FRACTION_BITS) as usize);
        (column < self.dimensions[0] && row < self.dimensions[1])
            .then(|| self.pixels[row * self.dimensions[0] + column])?
    }
}

impl<'a> SpriteCanvas<'a> {
    /// Clears `pixels` to a picture of a whole field that measures `extent` metres. The field is
    /// white, and centred on a black background.
    pub fn of_whole_field(extent: Vec2, side: usize, pixels: &'a mut [u8]) -> Self {
        let metres_per_pixel = extent.max_element() / side as f64;
        let half_side = extent.max_element() / 2.0;
        let [margin_x, margin_y] = ((half_side - extent / 2.0) / metres_per_pixel)
            .round()
            .to_array()
            .map(|count| count as usize);
        pixels.fill(0);
        for row in pixels.chunks_exact_mut(3 * side).take(side - margin_y).skip(margin_y) {
            row[3 * margin_x..3 * (side - margin_x).max(margin_x)].fill(255);
        }
        Self {
            pixels,
            side,
            top_left: extent / 2.0 + Vec2::new(-half_side, half_side),
            metres_per_pixel,
        }
    }

    /// Draws a sprite at `pose`, stretched to a length and a width of `size` metres.
    pub fn draw_sprite(&mut self, sprite: &Sprite, size: Vec2, pose: Pose) {
        let heading = fast_direction(pose.angle);
        let size_in_pixels = size / self.metres_per_pixel;
        let samples_per_axis =
            (SUPERSAMPLE_BELOW / size_in_pixels.max_element()).ceil().min(MAX_SAMPLES) as i64;
        // Find the pixels of the sprite's bounding box. The picture's y axis points down.
        let centre =
            (pose.position() - self.top_left) / self.metres_per_pixel * Vec2::new(1.0, -1.0);
        let half_box =
            (heading.abs() * size_in_pixels.x + heading.perp().abs() * size_in_pixels.y) / 2.0;
        let [columns, rows] = [0, 1].map(|axis| {
            let end = ((centre[axis] + half_box[axis]).ceil() as usize).min(self.side);
            ((centre[axis] - half_box[axis]) as usize).min(end)..end
        });
        // `right` and `down` are the steps through the sprite for one pixel of the picture.
        let sprite_size = Vec2::from(sprite.dimensions.map(|count| count as f64));
        let [right, down] =
            [heading, heading.perp()].map(|vector| vector * sprite_size / size_in_pixels);
        let sample_inset = 0.5 / samples_per_axis as f64;
        let first_sample = sprite_size / 2.0
            + right * (columns.start as f64 + sample_inset - centre.x)
            + down * (rows.start as f64 + sample_inset - centre.y);
        let [first_sample, right, down] = [first_sample, right, down].map(|vector| {
            (vector * f64::from(1 << FRACTION_BITS)).to_array().map(|value| value as i64)
        });
        let advance = |position: [i64; 2], vector: [i64; 2], times: i64| {
            [position[0] + vector[0] * times, position[1] + vector[1] * times]
        };
        let [sample_right, sample_down] =
            [right, down].map(|vector| vector.map(|value| value / samples_per_axis));
        for (row, rows_down) in rows.zip(0..) {
            let (rgb_pixels, _) = self.pixels.as_chunks_mut::<3>();
            let line = &mut rgb_pixels[row * self.side..][columns.clone()];
            let positions = (0..).map(|columns_across| {
                advance(advance(first_sample, down, rows_down), right, columns_across)
            });
            if samples_per_axis == 1 {
                line.iter_mut().zip(positions).for_each(|(pixel, position)| {
                    sprite.colour_at(position).into_iter().for_each(|colour| *pixel = colour)
                });
                continue;
            }
            for (pixel, position) in line.iter_mut().zip(positions) {
                let mut sums = [0; 3];
                for (sample_x, sample_y) in
                    (0..samples_per_axis).flat_map(|a| (0..samples_per_axis).map(move |b| (a, b)))
                {
                    let colour = sprite
                        .colour_at(advance(
                            advance(position, sample_right, sample_x),
                            sample_down,
                            sample_y,
                        ))
                        .unwrap_or(*pixel);
                    (0..3).for_each(|channel| sums[channel] += u32::from(colour[channel]));
                }
                *pixel = sums.map(|sum| (sum / (samples_per_axis * samples_per_axis) as u32) as u8);
            }
        }
    }
}
