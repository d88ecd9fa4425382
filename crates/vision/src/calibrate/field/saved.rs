//! Whether a calibration suits the site file as it is now, which may have been edited since.

use botfield_arena::site::Site;
use botfield_core::Result;

use super::adjustment::{Adjustment, Station};
use super::{check_coverage, check_scale};
use crate::{CalibratedCamera, SeenAnchor};

/// Metres by which a camera with no lens file may be off its stated height. Its fit rests on that
/// height, so more means that the height has changed or is wrong.
const NOTABLE_HEIGHT: f64 = 0.05;

/// Makes those checks of `calibrate field` that need no new picture, and returns their warnings.
pub(crate) fn check_calibration(site: &Site, cameras: &[CalibratedCamera]) -> Result<Vec<String>> {
    let mut anchors = site.anchors.clone();
    anchors.retain(|anchor| {
        cameras.iter().flat_map(|camera| &camera.anchors).any(|seen| seen.id == anchor.id)
    });
    let sighting = |seen: &SeenAnchor| {
        Some((anchors.iter().position(|anchor| anchor.id == seen.id)?, seen.warp()))
    };
    let stations = cameras.iter().zip(&site.cameras).map(|(calibrated, camera)| Station {
        lens: calibrated.lens,
        lens_is_free: calibrated.lens_is_estimated,
        height: camera.height,
        sightings: calibrated.anchors.iter().filter_map(sighting).collect(),
    });
    let stations: Vec<Station> = stations.collect();
    let adjustment = Adjustment::by_tape(&anchors, &stations);
    let fit = adjustment.restore(cameras);
    check_scale(site, adjustment, &fit)?;
    let mut warnings = Vec::from_iter(check_coverage(site, adjustment, &fit)?);
    for (calibrated, camera) in cameras.iter().zip(&site.cameras) {
        let [_, _, fitted] = calibrated.position;
        if let Some(height) = camera.height
            && calibrated.lens_is_estimated
            && (fitted - height).abs() > NOTABLE_HEIGHT
        {
            warnings.push(format!(
                "camera \"{}\": its calibration puts it {fitted:.2} m above the floor, and the site file says {height}\n  measure that again, and then run `botfield calibrate field`",
                camera.name
            ));
        }
    }
    Ok(warnings)
}
