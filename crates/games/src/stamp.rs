//! A learner's picture: a square of the field in RGB, onto which bodies are stamped.

use botfield_core::{Pose, Vec2, quick_direction};

/// A sprite that is fewer pixels wide than this is sampled more finely, so that its details blend in.
const SMOOTHED_BELOW: f64 = 24.0;
/// Places in a sprite are whole numbers, with this many bits after the point.
const FRACTION: u32 = 24;

pub struct Sprite {
    /// Columns and rows. Its front is to the right.
    pub counts: [usize; 2],
    /// From the top row. What is None is transparent.
    pub pixels: Vec<Option<[u8; 3]>>,
}

pub(crate) struct Window<'a> {
    /// From the top row.
    pub pixels: &'a mut [u8],
    pub side: usize,
    /// Where on the field the picture's upper left corner is.
    pub corner: Vec2,
    /// Metres.
    pub pixel: f64,
}

impl Sprite {
    pub fn disc(colour: [u8; 3], front: [u8; 3]) -> Self {
        const SIDE: usize = 64;
        let pixels = (0..SIDE * SIDE).map(|index| {
            let point =
                (Vec2::new((index % SIDE) as f64, (index / SIDE) as f64) + 0.5) / SIDE as f64 - 0.5;
            (point.length() <= 0.5).then_some(if point.x > 0.25 { front } else { colour })
        });
        Self { counts: [SIDE; 2], pixels: pixels.collect() }
    }

    #[inline]
    fn at(&self, place: [i64; 2]) -> Option<[u8; 3]> {
        let [column, row] = place.map(|fixed| (fixed >> FRACTION) as usize);
        (column < self.counts[0] && row < self.counts[1])
            .then(|| self.pixels[row * self.counts[0] + column])?
    }
}

impl<'a> Window<'a> {
    /// A whole field of this extent, white on black, in the middle of the square.
    pub fn around(extent: Vec2, side: usize, pixels: &'a mut [u8]) -> Self {
        let (pixel, half) = (extent.max_element() / side as f64, extent.max_element() / 2.0);
        let margins =
            ((half - extent / 2.0) / pixel).round().to_array().map(|count| count as usize);
        pixels.fill(0);
        for row in pixels.chunks_exact_mut(3 * side).take(side - margins[1]).skip(margins[1]) {
            row[3 * margins[0]..3 * (side - margins[0]).max(margins[0])].fill(255);
        }
        Self { pixels, side, corner: extent / 2.0 + Vec2::new(-half, half), pixel }
    }

    /// `size` is in metres.
    pub fn stamp(&mut self, sprite: &Sprite, size: Vec2, pose: Pose) {
        let (heading, span) = (quick_direction(pose.angle), size / self.pixel);
        let samples = (SMOOTHED_BELOW / span.max_element()).ceil().min(4.0) as i64;
        let centre = (pose.position() - self.corner) / self.pixel * Vec2::new(1.0, -1.0);
        let half = (heading.abs() * span.x + heading.perp().abs() * span.y) / 2.0;
        let [columns, rows] = [0, 1].map(|axis| {
            let end = ((centre[axis] + half[axis]).ceil() as usize).min(self.side);
            ((centre[axis] - half[axis]) as usize).min(end)..end
        });
        // How far through the sprite a pixel to the right leads, and one down.
        let counts = Vec2::from(sprite.counts.map(|count| count as f64));
        let [right, down] = [heading, heading.perp()].map(|way| way * counts / span);
        let inside = 0.5 / samples as f64;
        let first = counts / 2.0
            + right * (columns.start as f64 + inside - centre.x)
            + down * (rows.start as f64 + inside - centre.y);
        let [first, right, down] = [first, right, down]
            .map(|way| (way * f64::from(1 << FRACTION)).to_array().map(|value| value as i64));
        let moved = |place: [i64; 2], way: [i64; 2], times: i64| {
            [place[0] + way[0] * times, place[1] + way[1] * times]
        };
        let [fine_right, fine_down] = [right, down].map(|way| way.map(|value| value / samples));
        for (row, below) in rows.zip(0..) {
            let line = &mut self.pixels.as_chunks_mut::<3>().0[row * self.side..][columns.clone()];
            let places = (0..).map(|across| moved(moved(first, down, below), right, across));
            if samples == 1 {
                line.iter_mut().zip(places).for_each(|(pixel, place)| {
                    sprite.at(place).into_iter().for_each(|colour| *pixel = colour)
                });
                continue;
            }
            for (pixel, place) in line.iter_mut().zip(places) {
                let mut sums = [0; 3];
                for (across, along) in (0..samples).flat_map(|a| (0..samples).map(move |b| (a, b)))
                {
                    let colour = sprite
                        .at(moved(moved(place, fine_right, across), fine_down, along))
                        .unwrap_or(*pixel);
                    (0..3).for_each(|channel| sums[channel] += u32::from(colour[channel]));
                }
                *pixel = sums.map(|sum| (sum / (samples * samples) as u32) as u8);
            }
        }
    }
}
