//! Turns a frame as its source delivered it into a picture.
//!
//! Cameras and videos pass their JPEG frames on undecoded. This is part of the OpenCV adapter
//! because OpenCV decodes those.

use super::jpeg;
use crate::video::RawFrame;
use crate::{ColourMode, Picture};

/// Returns the frame's picture, or `None` if it is damaged.
pub(super) fn decode(raw_frame: RawFrame, mode: ColourMode) -> Option<Picture> {
    match raw_frame {
        RawFrame::Jpeg(bytes) => {
            let picture = jpeg::decode(&bytes, mode)?;
            let shown = (mode != ColourMode::Grey).then(|| jpeg::for_browsers(&bytes)).flatten();
            Some(Picture { jpeg: shown.map(Into::into), ..picture })
        }
        RawFrame::Decoded(picture) => Some(picture),
        RawFrame::Damaged => None,
    }
}
