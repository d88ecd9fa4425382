//! The adapter to OpenCV: capture, image decoding, and marker and chessboard detection.

#[cfg_attr(opencv_before_4_7, path = "aruco_before_4_7.rs")]
mod aruco;
mod aruco_parameters;
mod chessboard;
mod decode;
mod device;
mod device_reader;
mod error;
mod image_file;
mod jpeg;
mod live;
mod mat;
mod quad_detector;
mod recording;
#[cfg(test)]
mod reference_fit;
mod setup;
mod stderr_filter;

use botfield_arena::site::CameraSource;
use botfield_core::Result;
pub(crate) use chessboard::find_chessboard;
pub use chessboard::refine_corner;
pub use live::LiveOptions;
pub use quad_detector::codebook;
pub(super) use quad_detector::{CandidateQuad, QuadDetector, SearchPass};
pub use recording::OrientationTag;
#[cfg(test)]
pub(crate) use reference_fit::OpenCvFit;

use super::{ColourMode, FrameSource};

/// Opens a file, a device or a stream. A live source gives only its newest frame.
pub fn open_source(
    source: &CameraSource,
    tag: OrientationTag,
    mode: ColourMode,
    live: LiveOptions,
) -> Result<Box<dyn FrameSource>> {
    setup::configure();
    match source {
        CameraSource::File(path) => recording::open(path, tag, mode),
        _ => live::open(source, mode, live),
    }
}
