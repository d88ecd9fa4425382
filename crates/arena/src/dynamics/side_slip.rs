//! Estimates how fast a robot's tyres creep outward in a curve.

use std::ops::Range;

use botfield_control::{Estimate, Quantity};
use botfield_core::{direction, wrap_angle};
use nalgebra::{Matrix2, Vector2};

use super::motion_log::MotionLog;

/// A value counts only if it is this many standard deviations above 0.
const MIN_DEVIATIONS: f64 = 4.0;
/// The fewest windows from which the regression's own error can be judged.
const MIN_WINDOWS: usize = 10;

/// Regresses each window's sideways travel on its centripetal acceleration. Returns `None` unless
/// the log clearly shows a slip.
pub(super) fn estimate(log: &MotionLog, windows: &[Range<usize>]) -> Option<Estimate> {
    let sums = |window: &Range<usize>| {
        let steps = log.samples[window.clone()].windows(2);
        steps.fold((Vector2::zeros(), 0.0), |(causes, sideways), pair| {
            let turn = wrap_angle(pair[1].pose.angle - pair[0].pose.angle);
            let heading = direction(pair[0].pose.angle + turn / 2.0);
            let moved = pair[1].pose.position() - pair[0].pose.position();
            let speed = heading.dot(moved) / (pair[1].time - pair[0].time);
            // A marker that is off the axle also moves sideways, in proportion to the turn alone.
            (causes + Vector2::new(-speed * turn, turn), sideways + heading.perp_dot(moved))
        })
    };
    let rows: Vec<(Vector2<f64>, f64)> = windows.iter().map(sums).collect();
    let normal: Matrix2<f64> = rows.iter().map(|(causes, _)| causes * causes.transpose()).sum();
    let inverse = normal.try_inverse().filter(|_| rows.len() >= MIN_WINDOWS)?;
    let fitted: Vector2<f64> =
        inverse * rows.iter().map(|(causes, sideways)| causes * *sideways).sum::<Vector2<f64>>();
    let squared_error: f64 =
        rows.iter().map(|(causes, sideways)| (sideways - causes.dot(&fitted)).powi(2)).sum();
    let deviation = (squared_error / (rows.len() - 2) as f64 * inverse[(0, 0)]).sqrt();
    (fitted.x > MIN_DEVIATIONS * deviation && Quantity::SideSlip.range().contains(&fitted.x))
        .then(|| Estimate::new(fitted.x, deviation))
}
