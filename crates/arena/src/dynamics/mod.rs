//! System identification for `botfield calibrate dynamics`: measures how robots respond to their
//! commands, and writes the result into a profile, the file of an arena's delays, noise and motor
//! response.
//!
//! The data comes from driving the robots of a site, which is one physical installation
//! ([`measure_site`]), from a match ([`MotionRecorder`]) or from a CSV log. A differential-drive
//! model is fitted to three quarters of it, and validated on the rest.

mod ball_fit;
mod camera_statistics;
mod drive_log;
mod drive_model;
mod estimates;
mod excitation;
mod experiment;
mod fit_problem;
mod floor_friction;
mod html_report;
mod measurement;
mod model_fit;
mod motion_log;
mod parameters;
mod profile_update;
mod recorder;
mod side_slip;
mod site_measurement;
mod statistics;
mod summary;
#[cfg(test)]
mod tests;
mod validation;

pub use html_report::render_report;
pub use measurement::DynamicsMeasurement;
pub use recorder::MotionRecorder;
pub use site_measurement::{MeasurementOptions, measure_site};
pub use summary::DynamicsSummary;
