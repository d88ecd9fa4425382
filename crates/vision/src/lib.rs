//! From pictures to poses. Only `opencv` imports OpenCV, and only `video` FFmpeg.

pub mod calibrate;
mod calibration;
mod camera_model;
mod camera_monitor;
mod duplicates;
mod feed;
mod follow;
mod frames;
mod fusion;
mod latest;
mod lens;
mod lens_file;
mod opencv;
mod pattern;
mod projector;
#[cfg(test)]
pub mod samples;
mod site_cameras;
mod size_warnings;
mod source;
mod steadiness;
mod tracker;
mod video;
mod warp;

pub(crate) use calibration::SeenAnchor;
pub use calibration::{CalibratedCamera, Calibration};
pub use camera_model::{CameraModel, View, on_marker};
pub use camera_monitor::CameraMonitor;
pub use feed::{Feed, FeedEvent, InlineFeed, ThreadedFeed};
pub(crate) use follow::Reject;
pub use follow::{Detection, Follower, Search, Searching};
pub(crate) use frames::Point;
pub use frames::{Pixel, Transform, Vec3};
pub use lens::{Lens, LensModel};
pub use pattern::Pattern;
pub(crate) use pattern::Reversal;
pub use projector::ProjectorCalibration;
pub use site_cameras::{OpenCamera, SiteCameras, open_alone, overlay_mesh};
pub use size_warnings::SizeWarnings;
pub(crate) use source::InRealTime;
pub use source::{Frame, FrameSource};
pub(crate) use steadiness::Steadiness;
pub use steadiness::moved_camera;
pub use tracker::{Located, TrackedFrame, Tracker};
pub(crate) use tracker::{RejectReason, SIZE_TOLERANCE};
pub(crate) use warp::{PROBES, Warp};

#[cfg(test)]
pub(crate) use self::opencv::OpenCvFit;
pub(crate) use self::opencv::find_chessboard;
pub use self::opencv::{LiveOptions, OrientationTag, codebook, open_source, refine_corner};
