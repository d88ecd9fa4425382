//! Moves a guess until a marker's pattern lies on the picture, and confirms its cells there.

use std::collections::BTreeMap;
use std::sync::Arc;

use botfield_core::Vec2;
use fearless_simd::Level;
use image::GrayImage;
use parry2d_f64::math::Mat3;

use super::kernels::{self, LANES, Lanes};
use super::plausibility::is_plausible;
use super::template::{
    BLACK, BLUR, COLUMNS, CONTRAST, MOTION, POINTS_A_CELL, SURROUND, Softness, Surround, Template,
};
use crate::pattern::{Codebook, Pattern, Reversal};
use crate::warp::{SQUARE, Warp};

const MAX_STEPS: usize = 14;
/// A step of this share of the blur is the last.
const SETTLED: f64 = 0.15;
/// The pixels of blur that a perfect lens still shows, from the pixels' own width.
pub(super) const SHARPEST: f64 = 0.55;
/// Pixels to a cell. Less can't be read.
const MIN_CELL: f64 = 1.0;
/// Grey levels between black and white.
const MIN_CONTRAST: f32 = 10.0;
/// The share of the pattern that the picture must show, with noise and dirt as the rest.
const MIN_FIT: f64 = 0.72;
/// By what factor one side may be longer than its opposite.
const MAX_TAPER: f64 = 1.8;
/// About 30 MiB.
const MAX_TEMPLATES: usize = 1000;

/// A marker whose pattern was confirmed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Detection {
    pub id: u32,
    pub warp: Warp,
    /// From 0 to 1: the share of the pattern that the picture shows, less for an unclear cell.
    pub confidence: f64,
    /// The edges' softness along the marker's x and y, as a standard deviation in cells.
    pub blur: Vec2,
    /// Grey levels at its centre.
    pub black: f64,
    pub white: f64,
    /// The shade just outside its border, where its black is 0 and its white 1.
    pub surround: f64,
}

/// Where a marker may be.
#[derive(Debug, Clone, Copy)]
pub(super) struct Guess {
    pub id: u32,
    pub warp: Warp,
    /// As in [`Detection`].
    pub blur: Vec2,
    /// As in [`Detection`], if the marker has been seen before.
    pub surround: Option<f64>,
    /// Whether it is an outline of OpenCV's, whose shape may be well off.
    pub is_outline: bool,
    /// A mirrored one's warp is mirrored too.
    pub reversal: Option<Reversal>,
    /// Whether something else vouches for the id, so that a few cells may read wrong.
    pub is_expected: bool,
}

impl Guess {
    /// For an outline that may be some pixels off.
    pub fn rough(id: u32, warp: Warp) -> Self {
        let blur = (18.0 / warp.extent()).min(Vec2::splat(0.15));
        Self {
            id,
            warp,
            blur,
            surround: None,
            is_outline: false,
            reversal: None,
            is_expected: false,
        }
    }
}

pub(super) struct Aligner {
    pub codebook: Arc<Codebook>,
    pub level: Level,
    templates: BTreeMap<(u32, [Softness; 2], Surround), Template>,
    levels: Vec<Lanes>,
}

impl Aligner {
    pub fn new(codebook: Arc<Codebook>, level: Level) -> Self {
        Self { codebook, level, templates: BTreeMap::new(), levels: Vec::new() }
    }

    pub fn align(&mut self, picture: &GrayImage, guess: Guess) -> Option<Detection> {
        let usual = Surround::nearest(guess.surround.unwrap_or(1.0));
        self.align_from(picture, guess, usual).or_else(|| {
            let pattern = self.codebook.pattern(guess.id);
            let measured = Surround::nearest(pattern.surround(picture, guess.warp)?);
            (measured != usual).then(|| self.align_from(picture, guess, measured))?
        })
    }

    fn align_from(
        &mut self,
        picture: &GrayImage,
        guess: Guess,
        mut surround: Surround,
    ) -> Option<Detection> {
        if self.templates.len() > MAX_TEMPLATES {
            self.templates.clear();
        }
        let (pattern, level, extent) =
            (self.codebook.pattern(guess.id), self.level, guess.warp.extent());
        let cells = pattern.cells as f64;
        if !extent.is_finite() || extent.min_element() < MIN_CELL * cells {
            return None;
        }
        let softness_for =
            |blur: Vec2| blur.max(SHARPEST * cells / extent).to_array().map(Softness::nearest);
        let (mut warp, mut softness) = (guess.warp, softness_for(guess.blur));
        let mut stride = Stride::default();
        for steps_left in (0..MAX_STEPS).rev() {
            let template = (self.templates.entry((guess.id, softness, surround)))
                .or_insert_with(|| Template::new(level, pattern, softness, surround));
            kernels::sample(level, picture, warp, &template.points, &mut self.levels);
            if guess.reversal == Some(Reversal::Inverted) {
                self.levels.as_flattened_mut().iter_mut().for_each(|level| *level = 255.0 - *level);
            }
            let (weights, misfit) = template.solve(level, &self.levels);
            let contrast = weights[CONTRAST.start];
            let fit = 1.0 - f64::from(misfit / (template.spread * contrast)).powi(2);
            if contrast < MIN_CONTRAST || (fit < 0.0 && steps_left + 3 < MAX_STEPS) {
                return None;
            }
            let relative = |column: usize| f64::from(weights[column] / contrast);
            let (correction, step) = stride.correct(MOTION.map(relative), 0.5 / cells);
            warp = warp.after(correction);

            let assumed = Vec2::from(softness.map(Softness::cells));
            // An edge that is much sharper than the template looks only a little sharper.
            let excess = Vec2::new(relative(BLUR.start), relative(BLUR.start + 1));
            let excess = excess.min(excess * 1.7);
            let blur = assumed * excess.clamp(Vec2::splat(-0.7), Vec2::splat(0.7)).exp();
            // A blur near the middle of two templates is not worth another step.
            let is_refocused = excess.abs().max_element() > 0.3 && softness_for(blur) != softness;
            let shade = surround.shade() + relative(SURROUND);
            let step = step * cells / assumed.max_element();
            if (step > SETTLED || is_refocused) && (steps_left > 0 || step > 4.0 * SETTLED) {
                softness = if is_refocused { softness_for(blur) } else { softness };
                surround = Surround::nearest(shade);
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
            let (confidence, white) = (fit * (0.5 + clarity / 2.0), black + f64::from(contrast));
            let found =
                Detection { id: guess.id, warp, confidence, blur, black, white, surround: shade };
            return is_plausible(guess, found, clarity, cells).then_some(found);
        }
        None
    }

    /// The agreement of the least clear cell, if the cells spell this marker and no other.
    fn confirm(&self, pattern: Pattern, agreement: &[f32], guess: Guess) -> Option<f64> {
        let wrong = agreement.iter().filter(|cell| **cell < 0.5).count() as u32;
        let reading = || {
            Pattern::new(pattern.cells, |column, row| {
                let is_right = agreement[row * pattern.cells + column] >= 0.5;
                pattern.is_white(column as isize, row as isize) == is_right
            })
        };
        // OpenCV corrects a cell or two, which can turn one marker's mirror image into another marker.
        let is_another = |reading| {
            self.codebook.holds(reading)
                || (guess.is_outline && self.codebook.holds_mirror_image(reading))
        };
        let is_forgiven = || {
            guess.is_expected
                && wrong <= pattern.tolerance()
                && (reading() == pattern || !is_another(reading()))
        };
        (wrong == 0 || is_forgiven())
            .then(|| agreement.iter().copied().fold(1.0, f32::min).max(0.0).into())
    }
}

/// How the corners were last moved.
#[derive(Default)]
struct Stride([Vec2; 4]);

impl Stride {
    /// What undoes a small `motion`, with no corner moved more than `limit`; and how far the
    /// farthest corner was off.
    fn correct(&mut self, motion: impl Iterator<Item = f64>, limit: f64) -> (Mat3, f64) {
        let mut rows = [0.0; 9];
        rows.iter_mut().zip(motion).for_each(|(to, from)| *to = from);
        let motion = Mat3::from_cols_array(&rows).transpose();
        let travels = SQUARE.map(|corner| {
            let moved = motion * corner.extend(1.0);
            moved.truncate() - corner * moved.z
        });
        // Edges that are sharper than the template's make a step overshoot, and the next turn back.
        let along =
            |other: [Vec2; 4]| (0..4).map(|corner| self.0[corner].dot(other[corner])).sum::<f64>();
        let reversal = (-along(travels) / (along(self.0) + 1e-12)).clamp(0.0, 2.0);
        let step = travels.iter().map(|travel| travel.length()).fold(0.0, f64::max);
        let share = (limit / step).min(1.0 / (1.0 + reversal));
        self.0 = travels.map(|travel| travel * share);
        ((Mat3::IDENTITY + motion * share).inverse(), step)
    }
}

/// For each cell, row by row: 1 if it has its own colour, and 0 if it has the other.
fn agreement(
    level: Level,
    template: &Template,
    pattern: Pattern,
    weights: &[f32; COLUMNS],
    levels: &mut [Lanes],
) -> Vec<f32> {
    let count = pattern.cells * pattern.cells;
    let levels = &mut levels[..(count * POINTS_A_CELL).div_ceil(LANES)];
    kernels::subtract(level, &template.columns, weights, levels);
    let of_cell = |(index, misses): (usize, &[f32])| {
        let (column, row) = (index % pattern.cells, index / pattern.cells);
        let (centre, light) = (pattern.centre(column, row), &weights[CONTRAST]);
        let contrast = light[0] + light[1] * centre.x as f32 + light[2] * centre.y as f32;
        let miss = misses.iter().sum::<f32>() / POINTS_A_CELL as f32;
        let astray = if pattern.is_white(column as isize, row as isize) { -miss } else { miss };
        1.0 - astray / (contrast.max(light[0] / 4.0) * template.purity)
    };
    levels.as_flattened().chunks(POINTS_A_CELL).take(count).enumerate().map(of_cell).collect()
}

#[cfg(test)]
impl Detection {
    pub fn sample(id: u32, warp: Warp) -> Self {
        Self {
            id,
            warp,
            confidence: 1.0,
            blur: Vec2::splat(0.1),
            black: 30.0,
            white: 200.0,
            surround: 1.0,
        }
    }
}
