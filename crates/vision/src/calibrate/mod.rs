//! Calibration of intrinsics, extrinsics and a projector, the camera checks of `botfield doctor`,
//! and printable markers and boards.

mod ball_check;
mod board;
mod camera_check;
mod field;
mod lens;
mod mounting;
mod projector;
mod sheets;
mod survey;

pub use ball_check::{BallView, check_balls};
pub use board::CalibrationBoard;
pub use camera_check::CameraCheck;
pub use field::{CameraObservations, calibrate_field, draw_overlay};
pub(crate) use field::{SizeMonitor, check_calibration};
pub use lens::{CalibrationViews, FittedLens, fit_lens};
pub use mounting::Mounting;
pub use projector::{FittedProjector, ProjectorCalibrator};
pub use sheets::{Paper, board_sheet, marker_sheets};
pub use survey::MarkerSurvey;

/// Joins items with commas, for a message.
fn comma_separated(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
