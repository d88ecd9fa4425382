//! Extrinsic calibration from the anchors on the floor, for `botfield calibrate field`.
//!
//! Anchors are markers fixed to the floor at measured positions. An anchor's held-out error is the
//! distance from its measured position to where a fit without that measurement puts it. The site is
//! the arena's setup, as its site file describes it.

mod bundle_adjustment;
mod checks;
mod coverage;
mod marker_sizes;
mod misread_lens;
mod observations;
mod outliers;
mod overlay;
mod revalidation;
#[cfg(test)]
mod tests;
mod warnings;

use botfield_arena::least_squares::Solution;
use botfield_arena::site::Site;
use botfield_core::Result;
use botfield_core::statistics::rms;
use bundle_adjustment::{BundleAdjustment, PIXEL_SIGMA};
use checks::{check_coverage, check_scale, fields_of_view, highest_marker_height};
pub(crate) use marker_sizes::SizeMonitor;
pub(super) use marker_sizes::wrongly_sized_markers;
pub use observations::CameraObservations;
pub(super) use observations::MIN_ANCHORS;
pub use overlay::draw_overlay;
pub(crate) use revalidation::check_calibration;

use crate::{CalibratedCamera, SeenAnchor};

/// The lower bound on the estimated standard deviation of the anchors' positions, in metres.
const MIN_TAPE_SIGMA: f64 = 0.0002;
/// The lower bound on the estimated standard deviation of a point on a marker, in pixels.
const MIN_PIXEL_SIGMA: f64 = 0.04;
/// How often the detections' noise is estimated again and the fit repeated.
const NOISE_ROUNDS: usize = 3;
/// A fit absorbs part of the detections' noise, so the noise is taken to exceed its residuals.
const SIGMA_PER_REPROJECTION_ERROR: f64 = 2.0;
/// A held-out error combines two axes and the error of the refit, so it exceeds one axis's sigma.
const HELD_OUT_ERROR_PER_SIGMA: f64 = 2.0;

/// The result of field calibration.
pub struct CalibratedField {
    /// Each of the site's cameras, in the site's order.
    pub cameras: Vec<CalibratedCamera>,
    /// What the user could do for a better result.
    pub warnings: Vec<String>,
}

/// Calibrates all of a site's cameras together, from one set of observations for each. Fails with
/// the likely cause if the result can't be trusted.
pub fn calibrate_field(site: &Site, observed: &[CameraObservations]) -> Result<CalibratedField> {
    let (anchors, observers) = observations::select_anchors(site, observed)?;
    let initial = BundleAdjustment::with_default_noise(&anchors, &observers);
    misread_lens::check(site, initial)?;
    let fit =
        outliers::validated_fit(initial).map_err(|failure| outliers::explain(initial, failure))?;
    check_scale(site, initial, &fit)?;
    check_coverage(site, initial, &fit)?;

    // Estimate the noise of the detections and of the tape measurements from their residuals.
    let hold_out_each = |adjustment, fit: &Solution| {
        (0..anchors.len())
            .map(|anchor| Ok(outliers::hold_out(adjustment, fit, anchor)?.error))
            .collect::<Result<Vec<_>>>()
    };
    let mut adjustment = initial;
    let mut fit = fit;
    for _ in 0..NOISE_ROUNDS {
        let reprojection_error =
            rms((0..observers.len())
                .map(|camera| adjustment.reprojection_error(&fit.values, camera)));
        adjustment.pixel_sigma =
            (SIGMA_PER_REPROJECTION_ERROR * reprojection_error).clamp(MIN_PIXEL_SIGMA, PIXEL_SIGMA);
        fit = adjustment.refit(&fit.values);
    }
    adjustment.tape_sigma =
        (rms(hold_out_each(adjustment, &fit)?) / HELD_OUT_ERROR_PER_SIGMA).max(MIN_TAPE_SIGMA);
    let fit = outliers::require_converged(adjustment.refit(&fit.values))?;
    let held_out_errors = hold_out_each(adjustment, &fit)?;
    let fields_of_view = fields_of_view(adjustment, &fit);
    let calibrated = |(index, observer): (usize, &bundle_adjustment::ObservingCamera)| {
        let millimetres = |metres: f64| (metres * 1e6).round() / 1000.0;
        let (position, rotation_vector) = adjustment.extrinsics(&fit.values, index);
        let seen = observer.observations.iter().map(|(anchor, warp)| SeenAnchor {
            id: anchors[*anchor].id,
            error_mm: millimetres(held_out_errors[*anchor]),
            corners: warp.corners().map(|corner| corner.rounded()),
        });
        let worst_position_error = coverage::worst_error(
            adjustment,
            &fit,
            (&fields_of_view, index),
            &coverage::grid_points(site),
            highest_marker_height(site),
        );
        CalibratedCamera {
            name: site.cameras[index].name.clone(),
            error_mm: millimetres(rms(observer
                .observations
                .iter()
                .map(|(anchor, _)| held_out_errors[*anchor]))),
            worst_position_error_mm: millimetres(worst_position_error),
            anchors: seen.collect(),
            position: position.to_array(),
            rotation_vector: rotation_vector.to_array(),
            lens_is_estimated: observer.lens_is_free,
            lens: fields_of_view[index].camera.lens,
        }
    };
    let cameras: Vec<CalibratedCamera> = observers.iter().enumerate().map(calibrated).collect();
    let mut warnings = check_calibration(site, &cameras)?;
    warnings.extend(warnings::collect(site, observed, &cameras));
    Ok(CalibratedField { cameras, warnings })
}
