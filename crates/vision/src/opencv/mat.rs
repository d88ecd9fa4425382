//! Conversions between OpenCV's `Mat` and the `image` crate's greyscale pictures.

use botfield_core::Error;
use image::GrayImage;
use opencv::boxed_ref::BoxedRef;
use opencv::core::Mat;
use opencv::prelude::*;

use super::error::Result;

/// Copies an 8-bit greyscale matrix into a picture.
pub(super) fn grey_image(grey: &Mat) -> Result<GrayImage> {
    GrayImage::from_raw(grey.cols() as u32, grey.rows() as u32, grey.data_bytes()?.to_vec())
        .ok_or_else(|| Error::failure("OpenCV gave a picture that isn't 8-bit grey").into())
}

/// Borrows a picture's pixels as a matrix.
pub(super) fn as_mat(picture: &GrayImage) -> opencv::Result<BoxedRef<'_, Mat>> {
    Mat::new_rows_cols_with_data(picture.height() as i32, picture.width() as i32, picture.as_raw())
}
