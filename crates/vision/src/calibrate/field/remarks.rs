//! What is worth a warning about a calibration that was accepted.

use botfield_arena::site::{Camera, Site};

use super::CameraObservations;
use super::marker_sizes::{NOTABLE_SCALE, anchors_scale, misfitting_markers};
use crate::calibrate::listed;
use crate::{CalibratedCamera, SeenAnchor};

/// Millimetres by which an anchor is seen off its place before it is worth measuring again.
const NOTABLE_MISS: f64 = 7.0;

pub(super) fn remarks(
    site: &Site,
    sights: &[CameraObservations],
    cameras: &[CalibratedCamera],
) -> Vec<String> {
    let seen =
        |id: u32| cameras.iter().flat_map(|camera| &camera.anchors).find(|anchor| anchor.id == id);
    let mut remarks = Vec::new();
    let missing =
        listed(site.anchors.iter().map(|anchor| anchor.id).filter(|id| seen(*id).is_none()));
    if !missing.is_empty() {
        remarks.push(format!(
            "no camera sees anchor {missing}\n  uncover it, and calibrate again for a better result"
        ));
    }
    let mut anchors: Vec<&SeenAnchor> =
        site.anchors.iter().filter_map(|anchor| seen(anchor.id)).collect();
    anchors.sort_by(|a, b| b.error_mm.total_cmp(&a.error_mm));
    match anchors[..] {
        [SeenAnchor { id, error_mm, .. }, next, ..] if *error_mm > NOTABLE_MISS => remarks.push(if next.error_mm < 0.7 * error_mm {
            format!("anchor {id} is seen {error_mm:.0} mm from its place\n  measure it again for a better result")
        } else {
            format!("several anchors are seen up to {error_mm:.0} mm from their places\n  measure them all again, and check that the lens file is this camera's")
        }),
        _ => {}
    }
    for ((camera, sight), calibrated) in site.cameras.iter().zip(sights).zip(cameras) {
        let mut own = Vec::from_iter(about_the_lens(camera, sight, calibrated));
        let scale = anchors_scale(site, calibrated);
        if (scale - 1.0).abs() > NOTABLE_SCALE {
            own.push(format!(
                "the anchors look {:.1}% of their stated size\n  if the print is true to size, their x and y are off by as much: measure to their centres",
                scale * 100.0
            ));
        }
        own.extend(
            misfitting_markers(site, &sight.survey, calibrated)
                .map(|(_, text)| text.replace('\n', "\n  ")),
        );
        let mut others = cameras
            .iter()
            .filter(|other| other.name != camera.name)
            .flat_map(|other| &other.anchors);
        if cameras.len() > 1
            && !others.any(|other| calibrated.anchors.iter().any(|own| own.id == other.id))
        {
            own.push("it shares no anchor with another\n  put two where their views overlap, so that they agree there".into());
        }
        remarks
            .extend(own.into_iter().map(|remark| format!("camera \"{}\": {remark}", camera.name)));
    }
    remarks
}

fn about_the_lens(
    camera: &Camera,
    sight: &CameraObservations,
    calibrated: &CalibratedCamera,
) -> Option<String> {
    let Some(lens) = sight.lens else {
        let or_height =
            if camera.height.is_none() { ", or give the camera's `height:`" } else { "" };
        return Some(format!(
            "it has no lens file, so its lens is estimated, and poses may be {:.0} mm off\n  run `botfield calibrate lens`{or_height}",
            calibrated.worst_place_mm
        ));
    };
    let (width, height) = (calibrated.lens.width, calibrated.lens.height);
    lens.size().is_none().then(|| {
        format!("its lens file names no resolution\n  check that it was made at {width}×{height}")
    })
}
