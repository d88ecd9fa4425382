//! Recovers a marker that isn't where it was predicted, as after a collision, by correlating its
//! pattern at every half cell and a few angles nearby. That costs a hundredth of a full search.
//!
//! A cell is one square of a marker's black and white grid. A `warp` is the homography from a
//! marker's unit square to the picture.

use botfield_core::Vec2;
use image::GrayImage;

use super::align::TemplateAligner;
use super::detection::{Detection, InitialGuess};
use super::kernels::{self, LANES, Lanes};
use crate::marker_pattern::Pattern;

/// How many half-cell shifts are tried along each axis, around the prediction.
const SHIFTS: usize = 32;
/// The rotations that are tried, in radians.
const ANGLES: [f64; 5] = [0.0, -0.26, 0.26, -0.52, 0.52];
const MIN_CORRELATION: f32 = 0.55;
/// How many of the best correlation peaks are aligned.
const TRIES: usize = 3;

/// A correlation search around a predicted position.
pub(super) struct LocalSearch {
    /// The sample points, at every half cell, row by row.
    sample_grid: Vec<[Lanes; 2]>,
    /// The number of points in a row of the sample grid.
    width: usize,
    grey_levels: Vec<Lanes>,
}

impl LocalSearch {
    /// Prepares a search for markers with this many `cells` along a side.
    pub fn new(cells: usize) -> Self {
        let height = SHIFTS + 2 * (cells - 1);
        let width = height.next_multiple_of(LANES);
        // At zero shift, a sample lies on the centre of the marker's first cell.
        let place = |step: usize| (shift_at(step, cells) + 0.5 / cells as f64 - 0.5) as f32;
        let lanes = |start: usize| {
            [std::array::from_fn(|lane| place(start % width + lane)), [place(start / width); LANES]]
        };
        let sample_grid = (0..width * height).step_by(LANES).map(lanes).collect();
        Self { sample_grid, width, grey_levels: Vec::new() }
    }

    /// Returns the marker if it is found near `guess`.
    pub fn find_near(
        &mut self,
        aligner: &mut TemplateAligner,
        picture: &GrayImage,
        guess: InitialGuess,
    ) -> Option<Detection> {
        let pattern = aligner.codebook.pattern(guess.id);
        let simd_level = aligner.simd_level;
        let taps = self.taps(pattern);
        let mut peaks = ANGLES.map(|turn| {
            let turned = guess.warp.moved(Vec2::ZERO, turn);
            kernels::sample(simd_level, picture, turned, &self.sample_grid, &mut self.grey_levels);
            let mut best_score = 0.0;
            let mut best_column = 0;
            let mut best_row = 0;
            for (row, column) in
                (0..SHIFTS).flat_map(|y| (0..SHIFTS).step_by(LANES).map(move |x| (y, x)))
            {
                let grey_levels = &self.grey_levels.as_flattened()[row * self.width + column..];
                for (lane, score) in
                    kernels::correlate(simd_level, grey_levels, &taps).into_iter().enumerate()
                {
                    (best_score, best_column, best_row) = if score > best_score {
                        (score, column + lane, row)
                    } else {
                        (best_score, best_column, best_row)
                    };
                }
            }
            let offset =
                Vec2::new(shift_at(best_column, pattern.cells), shift_at(best_row, pattern.cells));
            (best_score, turned.moved(offset, 0.0))
        });
        peaks.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        let promising = peaks.into_iter().take(TRIES).filter(|(score, _)| *score > MIN_CORRELATION);
        promising.into_iter().find_map(|(_, warp)| {
            aligner.align(
                picture,
                InitialGuess { surround: guess.surround, ..InitialGuess::rough(guess.id, warp) },
            )
        })
    }

    /// Returns the correlation's taps: each cell's offset in the sample grid, and its weight. The
    /// weights sum to 0, and their squares to 1.
    fn taps(&self, pattern: Pattern) -> Vec<(usize, f32)> {
        let cells =
            (0..pattern.cells).flat_map(|row| (0..pattern.cells).map(move |column| (column, row)));
        let shades = cells.map(|(column, row)| {
            let shade = f32::from(pattern.is_white(column as isize, row as isize));
            (2 * (row * self.width + column), shade)
        });
        let count = (pattern.cells * pattern.cells) as f32;
        let mean = shades.clone().map(|(_, shade)| shade).sum::<f32>() / count;
        let norm = (count * mean * (1.0 - mean)).sqrt();
        shades.map(|(offset, shade)| (offset, (shade - mean) / norm)).collect()
    }
}

/// Returns the shift at `step`, in marker sides.
fn shift_at(step: usize, cells: usize) -> f64 {
    (step as f64 - (SHIFTS / 2) as f64) / (2 * cells) as f64
}
