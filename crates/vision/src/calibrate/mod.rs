//! Calibration of lenses, of the cameras over a field and of a projector, and the checks of `doctor`.

mod board;
mod doctor;
mod field;
mod lens;
mod mounting;
mod projector;
mod sheets;
mod survey;

pub use board::CalibrationBoard;
pub use doctor::CameraCheck;
pub use field::{CameraObservations, calibrate_field, illustrate};
pub(crate) use field::{SizeMonitor, check_calibration};
pub use lens::{CalibrationViews, FittedLens, fit_lens};
pub use mounting::Mounting;
pub use projector::{FittedProjector, ProjectorSurvey};
pub use sheets::{Paper, board_sheet, marker_sheets};
pub use survey::MarkerSurvey;

fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
