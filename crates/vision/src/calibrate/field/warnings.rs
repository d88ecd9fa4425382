//! Warnings about a field calibration that was accepted but could be better.
//!
//! Anchors are markers fixed to the floor at measured positions. An anchor's held-out error is the
//! distance from its measured position to where a fit without that measurement puts it. A survey
//! holds one camera's marker detections over several frames. The site is the arena's setup, as its
//! site file describes it.

use botfield_arena::site::{Camera, Site};

use super::marker_sizes::{NOTABLE_SCALE_ERROR, anchors_scale, wrongly_sized_markers};
use super::observations::CameraObservations;
use crate::calibrate::comma_separated;
use crate::{CalibratedCamera, SeenAnchor};

/// The held-out error, in millimetres, above which an anchor is worth measuring again.
const NOTABLE_ERROR_MM: f64 = 7.0;
/// The worst anchor is blamed alone if the next worst error is below this fraction of its error.
const SINGLE_OUTLIER_RATIO: f64 = 0.7;

/// Returns the warnings about the anchors, and then those about each camera.
pub(super) fn collect(
    site: &Site,
    observed: &[CameraObservations],
    cameras: &[CalibratedCamera],
) -> Vec<String> {
    let seen =
        |id: u32| cameras.iter().flat_map(|camera| &camera.anchors).find(|anchor| anchor.id == id);
    let mut warnings = Vec::new();
    let missing = comma_separated(
        site.anchors.iter().map(|anchor| anchor.id).filter(|id| seen(*id).is_none()),
    );
    if !missing.is_empty() {
        warnings.push(format!(
            "no camera sees anchor {missing}\n  uncover it, and calibrate again for a better result"
        ));
    }
    let mut anchors: Vec<&SeenAnchor> =
        site.anchors.iter().filter_map(|anchor| seen(anchor.id)).collect();
    anchors.sort_by(|a, b| b.error_mm.total_cmp(&a.error_mm));
    match anchors[..] {
        [SeenAnchor { id, error_mm, .. }, next_worst, ..] if *error_mm > NOTABLE_ERROR_MM => warnings.push(if next_worst.error_mm < SINGLE_OUTLIER_RATIO * error_mm {
            format!("anchor {id} is seen {error_mm:.0} mm from its place\n  measure it again for a better result")
        } else {
            format!("several anchors are seen up to {error_mm:.0} mm from their places\n  measure them all again, and check that the lens file is this camera's")
        }),
        _ => {}
    }
    for ((camera, seen_by_camera), calibrated) in site.cameras.iter().zip(observed).zip(cameras) {
        let mut camera_warnings = Vec::from_iter(lens_warning(camera, seen_by_camera, calibrated));
        let scale = anchors_scale(site, calibrated);
        if (scale - 1.0).abs() > NOTABLE_SCALE_ERROR {
            camera_warnings.push(format!(
                "the anchors look {:.1}% of their stated size\n  if the print is true to size, their x and y are off by as much: measure to their centres",
                scale * 100.0
            ));
        }
        camera_warnings.extend(
            wrongly_sized_markers(site, &seen_by_camera.survey, calibrated)
                .map(|(_, text)| text.replace('\n', "\n  ")),
        );
        let mut other_cameras_anchors = cameras
            .iter()
            .filter(|other| other.name != camera.name)
            .flat_map(|other| &other.anchors);
        if cameras.len() > 1
            && !other_cameras_anchors
                .any(|other| calibrated.anchors.iter().any(|anchor| anchor.id == other.id))
        {
            camera_warnings.push("it shares no anchor with another\n  put two where their views overlap, so that they agree there".into());
        }
        warnings.extend(
            camera_warnings
                .into_iter()
                .map(|warning| format!("camera \"{}\": {warning}", camera.name)),
        );
    }
    warnings
}

fn lens_warning(
    camera: &Camera,
    seen_by_camera: &CameraObservations,
    calibrated: &CalibratedCamera,
) -> Option<String> {
    let Some(lens) = seen_by_camera.lens else {
        let or_height =
            if camera.height.is_none() { ", or give the camera's `height:`" } else { "" };
        return Some(format!(
            "it has no lens file, so its lens is estimated, and poses may be {:.0} mm off\n  run `botfield calibrate lens`{or_height}",
            calibrated.worst_position_error_mm
        ));
    };
    let width = calibrated.lens.width;
    let height = calibrated.lens.height;
    lens.size().is_none().then(|| {
        format!("its lens file names no resolution\n  check that it was made at {width}×{height}")
    })
}
