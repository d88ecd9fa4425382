//! Conversions between OpenCV's `Mat` and the `image` crate's pictures.

use botfield_core::{Chroma, Error};
use image::GrayImage;
use opencv::boxed_ref::BoxedRef;
use opencv::core::{self, Mat, Size};
use opencv::imgproc;
use opencv::prelude::*;

use super::error::Result;
use crate::{ColourMode, Picture};

/// Copies an 8-bit greyscale matrix into a picture.
pub(super) fn grey_image(grey: &Mat) -> Result<GrayImage> {
    GrayImage::from_raw(grey.cols() as u32, grey.rows() as u32, grey.data_bytes()?.to_vec())
        .ok_or_else(|| Error::failure("OpenCV gave a picture that isn't 8-bit grey").into())
}

/// Converts an 8-bit matrix, which is grey or else blue, green and red, into a picture.
pub(super) fn picture(pixels: &Mat, mode: ColourMode) -> Result<Picture> {
    if pixels.channels() == 1 {
        return Ok(Picture::grey(grey_image(pixels)?));
    }
    let mut grey = Mat::default();
    imgproc::cvt_color_def(pixels, &mut grey, imgproc::COLOR_BGR2GRAY)?;
    let chroma = (mode != ColourMode::Grey).then(|| chroma(pixels)).transpose()?;
    Ok(Picture::new(grey_image(&grey)?, chroma))
}

/// Returns the chroma of an 8-bit matrix of blue, green and red.
pub(super) fn chroma(pixels: &Mat) -> Result<Chroma> {
    // An odd side is made even first, or halving it would stretch the colour against the luma.
    let (below, right) = (pixels.rows() % 2, pixels.cols() % 2);
    if below + right > 0 {
        let mut even = Mat::default();
        core::copy_make_border_def(pixels, &mut even, 0, below, 0, right, core::BORDER_REPLICATE)?;
        return chroma(&even);
    }
    let mut halved = Mat::default();
    imgproc::resize(pixels, &mut halved, Size::default(), 0.5, 0.5, imgproc::INTER_AREA)?;
    let mut converted = Mat::default();
    imgproc::cvt_color_def(&halved, &mut converted, imgproc::COLOR_BGR2YCrCb)?;
    let plane = |channel| {
        let mut plane = Mat::default();
        core::extract_channel(&converted, &mut plane, channel)?;
        grey_image(&plane)
    };
    Ok(Chroma { red: plane(1)?, blue: plane(2)? })
}

/// Borrows a picture's pixels as a matrix.
pub(super) fn as_mat(picture: &GrayImage) -> opencv::Result<BoxedRef<'_, Mat>> {
    Mat::new_rows_cols_with_data(picture.height() as i32, picture.width() as i32, picture.as_raw())
}
