//! Checks a saved calibration against the site file, which may have been edited since.
//!
//! The site file describes the arena's setup, including its anchors: markers fixed to the floor at
//! measured positions.

use botfield_arena::site::Site;
use botfield_core::Result;

use super::bundle_adjustment::{BundleAdjustment, ObservingCamera};
use super::checks::{check_coverage, check_scale};
use crate::{CalibratedCamera, SeenAnchor};

/// The metres by which a camera with no lens file may be off its stated height. Its fit rests on
/// that height, so more means that the height has changed or is wrong.
const MAX_HEIGHT_DIFFERENCE: f64 = 0.05;

/// Makes those checks of `calibrate field` that need no new picture, and returns their warnings.
pub(crate) fn check_calibration(site: &Site, cameras: &[CalibratedCamera]) -> Result<Vec<String>> {
    let mut anchors = site.anchors.clone();
    anchors.retain(|anchor| {
        cameras.iter().flat_map(|camera| &camera.anchors).any(|seen| seen.id == anchor.id)
    });
    let observation = |seen: &SeenAnchor| {
        Some((anchors.iter().position(|anchor| anchor.id == seen.id)?, seen.homography()))
    };
    let observers = cameras.iter().zip(&site.cameras).map(|(calibrated, camera)| ObservingCamera {
        lens: calibrated.lens,
        lens_is_free: calibrated.lens_is_estimated,
        height: camera.height,
        observations: calibrated.anchors.iter().filter_map(observation).collect(),
    });
    let observers: Vec<ObservingCamera> = observers.collect();
    let adjustment = BundleAdjustment::with_default_noise(&anchors, &observers);
    let fit = adjustment.restore(cameras);
    check_scale(site, adjustment, &fit)?;
    let mut warnings = Vec::from_iter(check_coverage(site, adjustment, &fit)?);
    for (calibrated, camera) in cameras.iter().zip(&site.cameras) {
        let [_, _, fitted_height] = calibrated.position;
        if let Some(height) = camera.height
            && calibrated.lens_is_estimated
            && (fitted_height - height).abs() > MAX_HEIGHT_DIFFERENCE
        {
            warnings.push(format!(
                "camera \"{}\": its calibration puts it {fitted_height:.2} m above the floor, and the site file says {height}\n  measure that again, and then run `botfield calibrate field`",
                camera.name
            ));
        }
    }
    Ok(warnings)
}
