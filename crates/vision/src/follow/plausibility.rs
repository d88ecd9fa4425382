//! Whether an alignment whose cells all read right is a marker, or a chance likeness.
//!
//! The less a picture can show of a marker, the better it must fit what it does show.

use super::align::{Detection, Guess, SHARPEST};

/// Bent far enough, one pattern looks like another. So a corner may end only this many sides from a
/// rigid copy of the guess.
const MAX_STRAIN: f64 = 0.13;
/// In drawn pictures, nearly every true marker's cells all agree this well, and few likenesses' do.
const CLEAR: f64 = 0.7;
const GOOD_CONFIDENCE: f64 = 0.85;
const HIGH_CONFIDENCE: f64 = 0.92;
/// In cells, beyond the blur of the pixels' own width.
const HEAVY_BLUR: f64 = 0.42;
/// Pixels to a cell. Below this, a cell that is unclear is more likely misread than dirty.
const TINY_CELL: f64 = 2.5;
/// A surround whose shade is within this of the ink's hides the border. Then any bright shape on a
/// plain floor looks like a marker's white cells.
const FAINT_BORDER: f64 = 0.15;
/// The grey levels by which even a faint border must differ from its surround.
const MIN_BORDER_CONTRAST: f64 = 5.5;
/// How much the shade around a marker that is being followed may change from frame to frame.
const SURROUND_DRIFT: f64 = 0.3;

/// `clarity` is the agreement of the least clear cell, and `cells` are along a side.
pub(super) fn is_plausible(guess: Guess, found: Detection, clarity: f64, cells: f64) -> bool {
    let Detection { warp, blur, confidence, surround, black, white, .. } = found;
    let (cell, is_clear) = (warp.extent().min_element() / cells, clarity >= CLEAR);
    let is_strained = guess.warp.strain_to(warp) > MAX_STRAIN;
    let is_blurred = blur.max_element() > HEAVY_BLUR.hypot(SHARPEST / cell);
    // OpenCV's threshold shaves the edges and corners of a small or faint marker's outline.
    if (is_strained && !(guess.is_outline && is_clear))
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
