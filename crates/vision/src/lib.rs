//! Camera capture, fiducial marker detection and tracking, and calibration.
//!
//! A [`FrameSource`] gives frames, a [`TemplateTracker`] finds the markers in them, and a
//! [`PoseTracker`] turns those detections into poses on the field. [`CameraMonitor`] hands the
//! poses to the arena. Balls have no markers, and the `balls` module finds them by their colour.
//!
//! Only the `opencv` module imports OpenCV, and only `video` imports FFmpeg.

mod balls;
pub mod calibrate;
mod camera_model;
mod camera_monitor;
mod camera_movement;
mod coordinates;
mod duplicates;
mod feed;
mod field_calibration;
mod frame_source;
mod fusion;
mod homography;
mod latest_value;
mod lens;
mod lens_file;
mod marker_pattern;
mod opencv;
mod picture;
mod pose_tracker;
mod projector_calibration;
mod reject_reason;
mod site_cameras;
mod size_warnings;
#[cfg(test)]
mod synthetic_images;
mod template_tracker;
mod video;

pub use balls::{BallDetector, SeenBall, TrackedBalls};
pub use camera_model::CameraModel;
pub(crate) use camera_model::{FieldOfView, on_marker};
pub use camera_monitor::CameraMonitor;
pub(crate) use camera_movement::MovementDetector;
pub use camera_movement::camera_moved_error;
pub(crate) use coordinates::Point;
pub use coordinates::{Pixel, Transform, Vec3};
pub use feed::{Feed, FeedEvent, InlineFeed, ThreadedFeed};
pub(crate) use field_calibration::SeenAnchor;
pub use field_calibration::{CalibratedCamera, FieldCalibration};
pub(crate) use frame_source::RealTimePlayback;
pub use frame_source::{Frame, FrameSource};
pub(crate) use homography::{Homography, PROBE_POINTS};
pub use lens::{Lens, LensModel};
pub use marker_pattern::Pattern;
pub(crate) use marker_pattern::Reversal;
pub use picture::ColourMode;
pub(crate) use picture::Picture;
pub(crate) use pose_tracker::SIZE_TOLERANCE;
pub use pose_tracker::{MarkerPose, PoseTracker, TrackedFrame};
pub use projector_calibration::ProjectorCalibration;
pub(crate) use reject_reason::RejectReason;
pub use site_cameras::{OpenCamera, SiteCameras, open_without_site, overlay_mesh};
pub use size_warnings::SizeWarnings;
pub(crate) use template_tracker::MarkerDetector;
pub use template_tracker::{Detection, SearchMode, TemplateTracker};

#[cfg(test)]
pub(crate) use self::opencv::OpenCvFit;
pub(crate) use self::opencv::find_chessboard;
pub use self::opencv::{LiveOptions, OrientationTag, codebook, open_source, refine_corner};
