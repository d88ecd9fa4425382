//! Rejects false positives: alignments whose cells all match a marker by chance.
//!
//! The smaller, fainter or more blurred a marker is, the better it must fit.

use super::detection::{Detection, InitialGuess, MIN_BLUR_SIGMA};

/// How many sides a corner may end from a rigid motion of the guess. Deformed far enough, one
/// pattern looks like another.
const MAX_STRAIN: f64 = 0.13;
/// The cell agreement that nearly all true markers reach in synthetic pictures, and few false ones.
const CLEAR: f64 = 0.7;
const GOOD_CONFIDENCE: f64 = 0.85;
const HIGH_CONFIDENCE: f64 = 0.92;
/// The blur sigma that counts as heavy, in cells, beyond the blur of the pixels' own width.
const HEAVY_BLUR: f64 = 0.42;
/// A cell size in pixels below which an ambiguous cell is more likely misread than dirty.
const TINY_CELL: f64 = 2.5;
/// A surround whose shade is within this of the ink's hides the border. Then any bright shape on a
/// plain floor looks like a marker's white cells.
const FAINT_BORDER: f64 = 0.15;
/// The grey levels by which even a faint border must differ from its surround.
const MIN_BORDER_CONTRAST: f64 = 5.5;
/// How much the shade around a tracked marker may change from frame to frame.
const SURROUND_DRIFT: f64 = 0.3;

/// Whether a detection is likely to be a real marker. `clarity` is the lowest agreement of any
/// cell, and `cells` is the number along a side.
pub(super) fn is_plausible(
    guess: InitialGuess,
    found: Detection,
    clarity: f64,
    cells: f64,
) -> bool {
    let Detection { warp, blur, confidence, surround, black, white, .. } = found;
    let cell = warp.extent().min_element() / cells;
    let is_clear = clarity >= CLEAR;
    let is_strained = guess.warp.strain_to(warp) > MAX_STRAIN;
    let is_blurred = blur.max_element() > HEAVY_BLUR.hypot(MIN_BLUR_SIGMA / cell);
    // OpenCV's threshold shaves the edges and corners of a small or faint marker's outline.
    if (is_strained && !(guess.is_detected_quad && is_clear))
        || (is_blurred && confidence < GOOD_CONFIDENCE)
    {
        return false;
    }
    if guess.surround.is_some_and(|before| (before - surround).abs() < SURROUND_DRIFT) {
        return true;
    }
    if surround.abs() < FAINT_BORDER {
        let border_contrast = surround.abs() * (white - black);
        guess.is_expected && confidence >= HIGH_CONFIDENCE && border_contrast >= MIN_BORDER_CONTRAST
    } else if surround < 0.0 {
        is_clear && (guess.is_expected || confidence >= HIGH_CONFIDENCE)
    } else {
        is_clear || cell >= TINY_CELL
    }
}
