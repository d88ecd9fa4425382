//! Rejects false positives: alignments whose cells all match a marker by chance.
//!
//! The smaller, fainter or more blurred a marker is, the better it must fit.
//!
//! A cell is one square of a marker's black and white grid. Its agreement is 1 if it has the
//! expected colour, and 0 if it has the opposite one. A marker's surround is the shade just outside
//! its border, where its black is 0 and its white 1. A `warp` is the homography from a marker's
//! unit square to the picture.

use super::detection::{Detection, InitialGuess, MIN_BLUR_SIGMA};

/// How far alignment may deform the guess: a corner's distance from where a rigid motion would put
/// it, in marker sides. Deformed far enough, one pattern looks like another.
const MAX_STRAIN: f64 = 0.13;
/// The cell agreement that nearly all true markers reach in synthetic pictures, and few false ones.
const CLEAR_AGREEMENT: f64 = 0.7;
/// The confidence that a heavily blurred marker needs.
const GOOD_CONFIDENCE: f64 = 0.85;
/// The confidence that a marker on a dark background needs.
const HIGH_CONFIDENCE: f64 = 0.92;
/// The blur sigma that counts as heavy, in cells, beyond the blur of the pixels' own width.
const HEAVY_BLUR: f64 = 0.42;
/// A cell size in pixels below which an ambiguous cell is more likely misread than dirty.
const TINY_CELL_PIXELS: f64 = 2.5;
/// A surround within this of 0 is as dark as the marker's border, and hides it. Then any bright
/// shape on a plain floor looks like a marker's white cells.
const FAINT_BORDER: f64 = 0.15;
/// The grey levels by which even a faint border must differ from its surround.
const MIN_BORDER_CONTRAST: f64 = 5.5;
/// How much the shade around a tracked marker may change from frame to frame.
const SURROUND_DRIFT: f64 = 0.3;

/// Whether a detection is likely to be a real marker. `lowest_agreement` is that of its worst cell,
/// and `cells` is the number along a side.
pub(super) fn is_plausible(
    guess: InitialGuess,
    found: Detection,
    lowest_agreement: f64,
    cells: f64,
) -> bool {
    let Detection { warp, blur, confidence, surround, black, white, .. } = found;
    let cell_pixels = warp.extent().min_element() / cells;
    let is_clear = lowest_agreement >= CLEAR_AGREEMENT;
    let is_strained = guess.warp.strain_to(warp) > MAX_STRAIN;
    let is_blurred = blur.max_element() > HEAVY_BLUR.hypot(MIN_BLUR_SIGMA / cell_pixels);
    // A quad from OpenCV may be deformed if its cells are clear, since OpenCV's threshold shaves
    // the edges and corners of a small or faint marker's outline.
    if (is_strained && !(guess.is_detected_quad && is_clear))
        || (is_blurred && confidence < GOOD_CONFIDENCE)
    {
        return false;
    }
    // A tracked marker whose surround hasn't changed has passed the checks below already.
    if guess.surround.is_some_and(|before| (before - surround).abs() < SURROUND_DRIFT) {
        return true;
    }
    // `is_expected` means that OpenCV decoded this id, or that it was here in the last frame.
    if surround.abs() < FAINT_BORDER {
        let border_contrast = surround.abs() * (white - black);
        guess.is_expected && confidence >= HIGH_CONFIDENCE && border_contrast >= MIN_BORDER_CONTRAST
    } else if surround < 0.0 {
        is_clear && (guess.is_expected || confidence >= HIGH_CONFIDENCE)
    } else {
        is_clear || cell_pixels >= TINY_CELL_PIXELS
    }
}
