//! Template alignment: refines a marker's homography by Gauss-Newton steps until its pattern
//! matches the picture, and then verifies its cells.
//!
//! A cell is one square of a marker's black and white grid. A `warp` is the homography from a
//! marker's unit square to the picture. A marker's surround is the shade just outside its border,
//! where its black is 0 and its white 1. A cell's agreement is 1 if it has the expected colour, and
//! 0 if it has the opposite one.

use std::collections::BTreeMap;
use std::sync::Arc;

use botfield_core::Vec2;
use fearless_simd::Level;
use image::GrayImage;
use parry2d_f64::math::Mat3;

use super::detection::{Detection, InitialGuess, MIN_BLUR_SIGMA};
use super::kernels::{self, LANES, Lanes};
use super::plausibility::is_plausible;
use super::template::{
    BLACK, BLUR, BlurLevel, COLUMNS, CONTRAST, MOTION, POINTS_PER_CELL, SURROUND, SurroundLevel,
    Template,
};
use crate::homography::UNIT_SQUARE;
use crate::marker_pattern::{Codebook, Pattern, Reversal};

const MAX_STEPS: usize = 14;
/// Alignment has converged once a step is below this fraction of the blur sigma.
const CONVERGED_STEP: f64 = 0.15;
/// The smallest cell that can be read, in pixels.
const MIN_CELL_PIXELS: f64 = 1.0;
/// The least difference between black and white, in grey levels.
const MIN_CONTRAST: f32 = 10.0;
/// The least fraction of the pattern's variance that the picture must match. Noise and dirt make up
/// the rest.
const MIN_FIT: f64 = 0.72;
/// The largest ratio between the lengths of a marker's opposite sides.
const MAX_TAPER: f64 = 1.8;
/// The size of the template cache, which then takes about 30 MiB.
const MAX_TEMPLATES: usize = 1000;
/// How many steps are taken before a fit that explains nothing is given up.
const GRACE_STEPS: usize = 3;
/// The most that one step may move a corner, in cells.
const MAX_STEP_CELLS: f64 = 0.5;
/// The factor on a step toward less blur, which the linear model underestimates.
const SHARPENING_GAIN: f64 = 1.7;
/// The most that one step may change the logarithm of the blur sigma.
const MAX_LOG_BLUR_STEP: f64 = 0.7;
/// A smaller change in that logarithm isn't worth another step with another template.
const MIN_LOG_BLUR_CHANGE: f64 = 0.3;
/// The looser limit that the last allowed step must meet.
const MAX_FINAL_STEP: f64 = 4.0 * CONVERGED_STEP;
/// A cell with less agreement than this shows the wrong colour.
const MIN_AGREEMENT: f32 = 0.5;
/// The surround of a marker with a white margin.
const WHITE_PAPER: f64 = 1.0;

/// Aligns markers' templates to pictures, and caches the templates.
pub(super) struct TemplateAligner {
    pub codebook: Arc<Codebook>,
    pub simd_level: Level,
    templates: BTreeMap<(u32, [BlurLevel; 2], SurroundLevel), Template>,
    /// A reused buffer for the sampled grey levels.
    grey_levels: Vec<Lanes>,
}

impl TemplateAligner {
    pub fn new(codebook: Arc<Codebook>, simd_level: Level) -> Self {
        Self { codebook, simd_level, templates: BTreeMap::new(), grey_levels: Vec::new() }
    }

    /// Returns the marker near `guess`, if it is there. If the expected surround fails, the one
    /// that is measured in the picture is tried.
    pub fn align(&mut self, picture: &GrayImage, guess: InitialGuess) -> Option<Detection> {
        let expected = SurroundLevel::nearest(guess.surround.unwrap_or(WHITE_PAPER));
        self.align_from(picture, guess, expected).or_else(|| {
            let pattern = self.codebook.pattern(guess.id);
            let measured = SurroundLevel::nearest(pattern.surround(picture, guess.warp)?);
            (measured != expected).then(|| self.align_from(picture, guess, measured))?
        })
    }

    fn align_from(
        &mut self,
        picture: &GrayImage,
        guess: InitialGuess,
        mut surround: SurroundLevel,
    ) -> Option<Detection> {
        if self.templates.len() > MAX_TEMPLATES {
            self.templates.clear();
        }
        let pattern = self.codebook.pattern(guess.id);
        let simd_level = self.simd_level;
        let extent = guess.warp.extent();
        let cells = pattern.cells as f64;
        if !extent.is_finite() || extent.min_element() < MIN_CELL_PIXELS * cells {
            return None;
        }
        let blur_level_for = |blur: Vec2| {
            blur.max(MIN_BLUR_SIGMA * cells / extent).to_array().map(BlurLevel::nearest)
        };
        let mut warp = guess.warp;
        let mut blur_level = blur_level_for(guess.blur);
        let mut damping = StepDamping::default();
        for steps_left in (0..MAX_STEPS).rev() {
            let template = (self.templates.entry((guess.id, blur_level, surround)))
                .or_insert_with(|| Template::new(simd_level, pattern, blur_level, surround));
            kernels::sample(simd_level, picture, warp, &template.points, &mut self.grey_levels);
            if guess.reversal == Some(Reversal::Inverted) {
                self.grey_levels
                    .as_flattened_mut()
                    .iter_mut()
                    .for_each(|grey| *grey = 255.0 - *grey);
            }
            let (weights, rms_residual) = template.solve(simd_level, &self.grey_levels);
            let contrast = weights[CONTRAST.start];
            let fit = 1.0 - f64::from(rms_residual / (template.spread * contrast)).powi(2);
            if contrast < MIN_CONTRAST || (fit < 0.0 && steps_left + GRACE_STEPS < MAX_STEPS) {
                return None;
            }
            // Motion, blur and surround are solved for times the contrast, so divide that out.
            let relative = |column: usize| f64::from(weights[column] / contrast);
            let (correction, step) = damping.correct(MOTION.map(relative), MAX_STEP_CELLS / cells);
            warp = warp.after(correction);

            let template_blur = Vec2::from(blur_level.map(BlurLevel::cells));
            // The solution also says how much more blurred the picture is than the template.
            let log_blur_ratio = Vec2::new(relative(BLUR.start), relative(BLUR.start + 1));
            let log_blur_ratio = log_blur_ratio.min(log_blur_ratio * SHARPENING_GAIN);
            let blur = template_blur
                * log_blur_ratio
                    .clamp(Vec2::splat(-MAX_LOG_BLUR_STEP), Vec2::splat(MAX_LOG_BLUR_STEP))
                    .exp();
            let is_blur_changed = log_blur_ratio.abs().max_element() > MIN_LOG_BLUR_CHANGE
                && blur_level_for(blur) != blur_level;
            let shade = surround.shade() + relative(SURROUND);
            let step = step * cells / template_blur.max_element();
            if (step > CONVERGED_STEP || is_blur_changed)
                && (steps_left > 0 || step > MAX_FINAL_STEP)
            {
                blur_level = if is_blur_changed { blur_level_for(blur) } else { blur_level };
                surround = SurroundLevel::nearest(shade);
                continue;
            }
            let is_mirrored = guess.reversal == Some(Reversal::Mirrored);
            if fit < MIN_FIT
                || warp.taper() > MAX_TAPER
                || !if is_mirrored { warp.mirrored() } else { warp }.is_within(picture.dimensions())
            {
                return None;
            }
            let agreement =
                agreement(simd_level, template, pattern, &weights, &mut self.grey_levels);
            let lowest_agreement = self.confirm(pattern, &agreement, guess)?;
            let black = f64::from(weights[BLACK.start]);
            // A doubtful cell costs up to half of the confidence.
            let confidence = fit * (0.5 + lowest_agreement / 2.0);
            let white = black + f64::from(contrast);
            let found =
                Detection { id: guess.id, warp, confidence, blur, black, white, surround: shade };
            return is_plausible(guess, found, lowest_agreement, cells).then_some(found);
        }
        None
    }

    /// Verifies that the cells decode to this marker and no other, and returns the lowest agreement
    /// of any cell.
    fn confirm(&self, pattern: Pattern, agreement: &[f32], guess: InitialGuess) -> Option<f64> {
        let wrong = agreement.iter().filter(|cell| **cell < MIN_AGREEMENT).count() as u32;
        let reading = || {
            Pattern::new(pattern.cells, |column, row| {
                let is_right = agreement[row * pattern.cells + column] >= MIN_AGREEMENT;
                pattern.is_white(column as isize, row as isize) == is_right
            })
        };
        // A reading that is exactly another marker is never tolerated. Nor is a marker's mirror
        // image, which OpenCV's error correction may have taken for this marker.
        let is_another = |reading| {
            self.codebook.contains(reading)
                || (guess.is_detected_quad && self.codebook.contains_mirror_image(reading))
        };
        let is_tolerated = || {
            guess.is_expected
                && wrong <= pattern.tolerance()
                && (reading() == pattern || !is_another(reading()))
        };
        (wrong == 0 || is_tolerated())
            .then(|| agreement.iter().copied().fold(1.0, f32::min).max(0.0).into())
    }
}

/// Damps oscillating alignment steps. It holds each corner's previous displacement.
#[derive(Default)]
struct StepDamping {
    previous: [Vec2; 4],
}

impl StepDamping {
    /// Returns the transform that undoes a small `motion`, moving no corner by more than `limit`
    /// sides, and the largest undamped displacement of a corner.
    fn correct(&mut self, motion: impl Iterator<Item = f64>, limit: f64) -> (Mat3, f64) {
        let mut rows = [0.0; 9];
        rows.iter_mut().zip(motion).for_each(|(to, from)| *to = from);
        let motion = Mat3::from_cols_array(&rows).transpose();
        let displacements = UNIT_SQUARE.map(|corner| {
            let moved = motion * corner.extend(1.0);
            moved.truncate() - corner * moved.z
        });
        // Edges that are sharper than the template's make a step overshoot, and the next turn back.
        let dot_previous = |other: [Vec2; 4]| {
            (0..4).map(|corner| self.previous[corner].dot(other[corner])).sum::<f64>()
        };
        let overshoot =
            (-dot_previous(displacements) / (dot_previous(self.previous) + 1e-12)).clamp(0.0, 2.0);
        let step =
            displacements.iter().map(|displacement| displacement.length()).fold(0.0, f64::max);
        let step_fraction = (limit / step).min(1.0 / (1.0 + overshoot));
        self.previous = displacements.map(|displacement| displacement * step_fraction);
        ((Mat3::IDENTITY + motion * step_fraction).inverse(), step)
    }
}

/// Returns each cell's agreement with the pattern, row by row: 1 if it has the expected colour, and
/// 0 if it has the opposite one.
fn agreement(
    simd_level: Level,
    template: &Template,
    pattern: Pattern,
    weights: &[f32; COLUMNS],
    grey_levels: &mut [Lanes],
) -> Vec<f32> {
    let count = pattern.cells * pattern.cells;
    let grey_levels = &mut grey_levels[..(count * POINTS_PER_CELL).div_ceil(LANES)];
    kernels::subtract(simd_level, &template.columns, weights, grey_levels);
    let of_cell = |(index, residuals): (usize, &[f32])| {
        let column = index % pattern.cells;
        let row = index / pattern.cells;
        let centre = pattern.centre(column, row);
        let contrast_plane = &weights[CONTRAST];
        let contrast = contrast_plane[0]
            + contrast_plane[1] * centre.x as f32
            + contrast_plane[2] * centre.y as f32;
        let residual = residuals.iter().sum::<f32>() / POINTS_PER_CELL as f32;
        let deviation =
            if pattern.is_white(column as isize, row as isize) { -residual } else { residual };
        // Blur leaves only the fraction `purity` of the contrast within a cell. The lower bound
        // keeps a steep lighting gradient from making the contrast vanish.
        1.0 - deviation / (contrast.max(contrast_plane[0] / 4.0) * template.purity)
    };
    grey_levels
        .as_flattened()
        .chunks(POINTS_PER_CELL)
        .take(count)
        .enumerate()
        .map(of_cell)
        .collect()
}
