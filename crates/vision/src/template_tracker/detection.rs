//! The input and the output of template alignment: a guess at a marker, and its detection.
//!
//! A cell is one square of a marker's black and white grid.

use botfield_core::Vec2;

use crate::homography::Homography;
use crate::marker_pattern::Reversal;

/// The least blur sigma, in pixels. Even a perfect lens shows this, from the pixels' own width.
pub(super) const MIN_BLUR_SIGMA: f64 = 0.55;
/// A rough guess starts with a blurred template, which converges from farther away. Its sigma in
/// cells is this over the marker's side in pixels.
const ROUGH_BLUR_SCALE: f64 = 18.0;
/// The upper limit on that sigma, in cells.
const MAX_ROUGH_BLUR: f64 = 0.15;

/// A marker that was found in a picture, and whose pattern was verified.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Detection {
    /// The marker's id in its dictionary.
    pub id: u32,
    /// The homography from the marker's unit square to the picture.
    pub warp: Homography,
    /// How well the picture matches the pattern, from 0 to 1. An ambiguous cell lowers it.
    pub confidence: f64,
    /// The sigma of the Gaussian blur along the marker's x and y, in cells.
    pub blur: Vec2,
    /// The grey level of black at the marker's centre.
    pub(crate) black: f64,
    /// The grey level of white at the marker's centre.
    pub(crate) white: f64,
    /// The shade just outside the border, on a scale where the marker's black is 0 and its white 1.
    pub(crate) surround: f64,
}

/// The starting point for aligning a marker.
#[derive(Debug, Clone, Copy)]
pub(super) struct InitialGuess {
    pub id: u32,
    pub warp: Homography,
    /// The expected blur sigma along the marker's x and y, in cells.
    pub blur: Vec2,
    /// The expected [`Detection::surround`], if the marker has been seen before.
    pub surround: Option<f64>,
    /// Whether the guess is a quad from OpenCV's detector, whose shape may be well off.
    pub is_detected_quad: bool,
    /// Whether the marker is mirrored or has black and white exchanged. A mirrored marker's `warp`
    /// is mirrored too.
    pub reversal: Option<Reversal>,
    /// Whether there is other evidence for the id, so that a few cells may be misread.
    pub is_expected: bool,
}

impl InitialGuess {
    /// Returns a guess for a homography that may be several pixels off.
    pub fn rough(id: u32, warp: Homography) -> Self {
        let blur = (ROUGH_BLUR_SCALE / warp.extent()).min(Vec2::splat(MAX_ROUGH_BLUR));
        Self {
            id,
            warp,
            blur,
            surround: None,
            is_detected_quad: false,
            reversal: None,
            is_expected: false,
        }
    }
}

#[cfg(test)]
impl Detection {
    /// Returns a clean, sharp detection for tests.
    pub(crate) fn sample(id: u32, warp: Homography) -> Self {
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
