//! Turns a frame as its source delivered it into a greyscale picture.
//!
//! Cameras and videos pass their JPEG frames on undecoded. This is part of the OpenCV adapter
//! because OpenCV decodes those.

use image::GrayImage;

use super::jpeg;
use crate::video::RawFrame;

/// Returns the frame's picture, or `None` if it is damaged.
pub(super) fn decode(raw_frame: RawFrame) -> Option<GrayImage> {
    match raw_frame {
        RawFrame::Jpeg(bytes) => jpeg::decode(&bytes),
        RawFrame::Grey(picture) => Some(picture),
        RawFrame::Damaged => None,
    }
}
