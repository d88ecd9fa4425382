//! The adapter to OpenCV: capture, and the searches for markers and chessboards.

#[cfg_attr(opencv_before_4_7, path = "aruco_before_4_7.rs")]
mod aruco;
mod chessboard;
mod device;
mod jpeg;
mod live;
mod outliner;
#[cfg(test)]
mod peer;
mod picture;
mod quiet;
mod reader;
mod recording;

use std::sync::Once;

use botfield_arena::site::CameraSource;
use botfield_core::{Error, Result};
pub(crate) use chessboard::find_chessboard;
pub use chessboard::refine_corner;
use image::GrayImage;
pub use live::LiveOptions;
use opencv::boxed_ref::BoxedRef;
use opencv::core::{self, Mat};
use opencv::prelude::*;
pub use outliner::codebook;
pub(super) use outliner::{Outline, Outliner, Pass};
#[cfg(test)]
pub(crate) use peer::OpenCvFit;

use super::FrameSource;
use super::video::Shot;

/// What becomes of the tag in which a phone notes how it was held.
#[derive(Clone, Copy, PartialEq)]
pub enum OrientationTag {
    /// The picture is turned as a viewer shows it.
    Obeyed,
    /// The picture stays as its sensor took it. A lens is fixed to the sensor, and a phone that
    /// looks at the floor can't tell which way up it is.
    Ignored,
}

/// Opens a source. A live one gives only its newest frame.
pub fn open_source(
    source: &CameraSource,
    tag: OrientationTag,
    live: LiveOptions,
) -> Result<Box<dyn FrameSource>> {
    configure();
    match source {
        CameraSource::File(path) => recording::open(path, tag),
        _ => live::open(source, live),
    }
}

/// Turns an error of OpenCV into one of ours.
fn failure(error: opencv::Error) -> Error {
    Error::failure(format!("OpenCV failed: {}", error.message.trim()))
}

fn configure() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // Our own messages name the fix, and OpenCV's thread pool would starve the game loop.
        let _ = core::set_log_level(core::LogLevel::LOG_LEVEL_SILENT);
        let _ = core::set_num_threads(1);
    });
}

/// None if it is damaged.
fn decode(shot: Shot) -> Option<GrayImage> {
    match shot {
        Shot::Jpeg(bytes) => jpeg::decode(&bytes),
        Shot::Grey(picture) => Some(picture),
        Shot::Damaged => None,
    }
}

fn grey_image(grey: &Mat) -> Result<GrayImage> {
    GrayImage::from_raw(
        grey.cols() as u32,
        grey.rows() as u32,
        grey.data_bytes().map_err(failure)?.to_vec(),
    )
    .ok_or_else(|| Error::failure("OpenCV gave a picture that isn't 8-bit grey"))
}

fn as_mat(picture: &GrayImage) -> Result<BoxedRef<'_, Mat>> {
    Ok(Mat::new_rows_cols_with_data(
        picture.height() as i32,
        picture.width() as i32,
        picture.as_raw(),
    )
    .map_err(failure)?)
}
