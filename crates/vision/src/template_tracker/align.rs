//! Template alignment: refines a marker's homography by Gauss-Newton steps until its pattern
//! matches the picture, and then verifies its cells.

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

/// Aligns markers' templates to pictures, and caches the templates.
pub(super) struct TemplateAligner {
    pub codebook: Arc<Codebook>,
    pub level: Level,
    templates: BTreeMap<(u32, [BlurLevel; 2], SurroundLevel), Template>,
    /// A reused buffer for the sampled grey levels.
    levels: Vec<Lanes>,
}

impl TemplateAligner {
    pub fn new(codebook: Arc<Codebook>, level: Level) -> Self {
        Self { codebook, level, templates: BTreeMap::new(), levels: Vec::new() }
    }

    /// Returns the marker near `guess`, if it is there. If the expected surround fails, the one
    /// that is measured in the picture is tried.
    pub fn align(&mut self, picture: &GrayImage, guess: InitialGuess) -> Option<Detection> {
        let usual = SurroundLevel::nearest(guess.surround.unwrap_or(1.0));
        self.align_from(picture, guess, usual).or_else(|| {
            let pattern = self.codebook.pattern(guess.id);
            let measured = SurroundLevel::nearest(pattern.surround(picture, guess.warp)?);
            (measured != usual).then(|| self.align_from(picture, guess, measured))?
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
        let level = self.level;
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
                .or_insert_with(|| Template::new(level, pattern, blur_level, surround));
            kernels::sample(level, picture, warp, &template.points, &mut self.levels);
            if guess.reversal == Some(Reversal::Inverted) {
                self.levels.as_flattened_mut().iter_mut().for_each(|level| *level = 255.0 - *level);
            }
            let (weights, rms_residual) = template.solve(level, &self.levels);
            let contrast = weights[CONTRAST.start];
            let fit = 1.0 - f64::from(rms_residual / (template.spread * contrast)).powi(2);
            if contrast < MIN_CONTRAST || (fit < 0.0 && steps_left + 3 < MAX_STEPS) {
                return None;
            }
            let relative = |column: usize| f64::from(weights[column] / contrast);
            let (correction, step) = damping.correct(MOTION.map(relative), 0.5 / cells);
            warp = warp.after(correction);

            let assumed = Vec2::from(blur_level.map(BlurLevel::cells));
            // An edge that is much sharper than the template looks only a little sharper.
            let excess = Vec2::new(relative(BLUR.start), relative(BLUR.start + 1));
            let excess = excess.min(excess * 1.7);
            let blur = assumed * excess.clamp(Vec2::splat(-0.7), Vec2::splat(0.7)).exp();
            // A blur that is midway between two templates' is not worth another step.
            let is_blur_changed =
                excess.abs().max_element() > 0.3 && blur_level_for(blur) != blur_level;
            let shade = surround.shade() + relative(SURROUND);
            let step = step * cells / assumed.max_element();
            if (step > CONVERGED_STEP || is_blur_changed)
                && (steps_left > 0 || step > 4.0 * CONVERGED_STEP)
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
            let agreement = agreement(level, template, pattern, &weights, &mut self.levels);
            let clarity = self.confirm(pattern, &agreement, guess)?;
            let black = f64::from(weights[BLACK.start]);
            let confidence = fit * (0.5 + clarity / 2.0);
            let white = black + f64::from(contrast);
            let found =
                Detection { id: guess.id, warp, confidence, blur, black, white, surround: shade };
            return is_plausible(guess, found, clarity, cells).then_some(found);
        }
        None
    }

    /// Verifies that the cells decode to this marker and no other, and returns the lowest agreement
    /// of any cell.
    fn confirm(&self, pattern: Pattern, agreement: &[f32], guess: InitialGuess) -> Option<f64> {
        let wrong = agreement.iter().filter(|cell| **cell < 0.5).count() as u32;
        let reading = || {
            Pattern::new(pattern.cells, |column, row| {
                let is_right = agreement[row * pattern.cells + column] >= 0.5;
                pattern.is_white(column as isize, row as isize) == is_right
            })
        };
        // OpenCV corrects a cell or two, which can turn one marker's mirror image into another
        // marker.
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
struct StepDamping([Vec2; 4]);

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
        let along =
            |other: [Vec2; 4]| (0..4).map(|corner| self.0[corner].dot(other[corner])).sum::<f64>();
        let overshoot = (-along(displacements) / (along(self.0) + 1e-12)).clamp(0.0, 2.0);
        let step =
            displacements.iter().map(|displacement| displacement.length()).fold(0.0, f64::max);
        let share = (limit / step).min(1.0 / (1.0 + overshoot));
        self.0 = displacements.map(|displacement| displacement * share);
        ((Mat3::IDENTITY + motion * share).inverse(), step)
    }
}

/// Returns each cell's agreement with the pattern, row by row: 1 if it has the expected colour, and
/// 0 if it has the opposite one.
fn agreement(
    level: Level,
    template: &Template,
    pattern: Pattern,
    weights: &[f32; COLUMNS],
    levels: &mut [Lanes],
) -> Vec<f32> {
    let count = pattern.cells * pattern.cells;
    let levels = &mut levels[..(count * POINTS_PER_CELL).div_ceil(LANES)];
    kernels::subtract(level, &template.columns, weights, levels);
    let of_cell = |(index, residuals): (usize, &[f32])| {
        let column = index % pattern.cells;
        let row = index / pattern.cells;
        let centre = pattern.centre(column, row);
        let light = &weights[CONTRAST];
        let contrast = light[0] + light[1] * centre.x as f32 + light[2] * centre.y as f32;
        let residual = residuals.iter().sum::<f32>() / POINTS_PER_CELL as f32;
        let deviation =
            if pattern.is_white(column as isize, row as isize) { -residual } else { residual };
        1.0 - deviation / (contrast.max(light[0] / 4.0) * template.purity)
    };
    levels.as_flattened().chunks(POINTS_PER_CELL).take(count).enumerate().map(of_cell).collect()
}
