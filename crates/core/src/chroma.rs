//! The colour of a camera's picture, which is kept apart from its brightness (its luma).
//!
//! Markers need only the luma, so a JPEG's colour is decoded only for a site that has balls.
//! Together they are the full-range YCbCr 4:2:0 of JPEG.

use image::GrayImage;

/// The colour of a picture, with one sample for each square of 2 × 2 pixels.
#[derive(Debug, Clone, PartialEq)]
pub struct Chroma {
    /// The blue difference, Cb.
    pub blue: GrayImage,
    /// The red difference, Cr. It has the same size as `blue`.
    pub red: GrayImage,
}

impl Chroma {
    /// The level of both planes where the picture is grey.
    pub const NEUTRAL: u8 = 128;

    /// Returns the chroma of a grey picture that has this many pixels.
    pub fn neutral(width: u32, height: u32) -> Self {
        let plane =
            GrayImage::from_pixel(width.div_ceil(2), height.div_ceil(2), [Self::NEUTRAL].into());
        Self { blue: plane.clone(), red: plane }
    }

    /// Returns the luma of a colour, and its blue and red differences, which are 0 for grey.
    pub fn from_rgb([red, green, blue]: [f64; 3]) -> [f64; 3] {
        let luma = 0.299 * red + 0.587 * green + 0.114 * blue;
        [luma, (blue - luma) / 1.772, (red - luma) / 1.402]
    }

    /// Returns the red, green and blue of what [`Self::from_rgb`] returns, each from 0 to 255.
    pub fn to_rgb([luma, blue_difference, red_difference]: [f64; 3]) -> [f64; 3] {
        let red = luma + 1.402 * red_difference;
        let blue = luma + 1.772 * blue_difference;
        let green = (luma - 0.299 * red - 0.114 * blue) / 0.587;
        [red, green, blue].map(|level| level.clamp(0.0, 255.0))
    }
}
