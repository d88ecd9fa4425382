//! From pictures to poses. Only `opencv` imports OpenCV.

mod calibration;
mod camera_model;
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
pub(crate) mod samples;
mod source;
mod steadiness;
mod tracker;
mod warp;

pub(crate) use self::opencv::{LiveOptions, codebook, find_chessboard, open_source, refine_corner};
pub(crate) use calibration::{CalibratedCamera, Calibration, SeenAnchor};
pub(crate) use camera_model::{CameraModel, View, on_marker};
pub(crate) use feed::{Feed, InlineFeed, News, ThreadedFeed};
pub(crate) use follow::{Follower, Found, Search, Searching};
pub(crate) use frames::{Pixel, Point, Transform, Vec3};
pub(crate) use lens::{Lens, LensModel};
pub(crate) use pattern::Pattern;
pub(crate) use projector::ProjectorCalibration;
pub(crate) use source::{Frame, FrameSource, InRealTime};
pub(crate) use steadiness::{Steadiness, moved_camera};
pub(crate) use tracker::{Doubt, Located, Look, SIZE_TOLERANCE, Tracker};
pub(crate) use warp::{PROBES, Warp};
