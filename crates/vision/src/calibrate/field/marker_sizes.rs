//! Checks whether markers look as large as their sizes and heights in the site file would make
//! them.
//!
//! The site file describes the arena's setup. Cameras are calibrated on anchors, which are markers
//! on the floor, so only this check can show that a robot's marker has the wrong height. A survey
//! holds one camera's marker detections over several frames. A `warp` is the homography from a
//! marker's unit square to the picture.

use botfield_arena::site::{Marker, Site};
use botfield_core::Severity;
use botfield_core::statistics::median;

use crate::calibrate::MarkerSurvey;
use crate::{CalibratedCamera, CameraModel, Homography, Pixel, SIZE_TOLERANCE, TrackedFrame};

/// The relative error in a marker's apparent size that earns a warning. Under a camera 1.7 m up, it
/// results from 3 cm of error in the marker's height, which shifts a pose near the field's end by
/// about 15 mm.
pub(super) const NOTABLE_SCALE_ERROR: f64 = 0.02;
/// A tracked marker is judged by its median over this many frames. Fewer would warn sooner, but
/// also of a robot that a hand is putting down.
const FRAMES_PER_CHECK: usize = 60;

/// Returns the median ratio of the anchors' apparent size to their stated size.
pub(super) fn anchors_scale(site: &Site, camera: &CalibratedCamera) -> f64 {
    median(site.anchors.iter().filter_map(|anchor| {
        let seen = camera.anchors.iter().find(|seen| seen.id == anchor.id)?;
        let floor_height = 0.0;
        let (_, side) = camera.model().fit_square(seen.homography(), floor_height)?;
        Some(side / anchor.size)
    }))
}

/// Returns the cause and the fix for each of a survey's markers whose apparent size is wrong.
pub(in crate::calibrate) fn wrongly_sized_markers(
    site: &Site,
    survey: &MarkerSurvey,
    camera: &CalibratedCamera,
) -> impl Iterator<Item = (Severity, String)> {
    let estimator = ScaleEstimator::new(site, camera);
    site.markers().filter_map(move |marker| {
        let scales =
            survey.observations(marker.id).filter_map(|found| estimator.scale(marker, found.warp));
        estimator.size_warning(marker, median(scales))
    })
}

/// Checks each marker's size once during tracking, including one that comes into view late.
pub(crate) struct SizeMonitor {
    estimator: ScaleEstimator,
    /// The markers that aren't checked yet, each with its scale in the frames so far.
    pending: Vec<(Marker, Vec<f64>)>,
}

impl SizeMonitor {
    pub fn new(site: &Site, camera: &CalibratedCamera) -> Self {
        let pending = site.markers().map(|marker| (marker, Vec::new())).collect();
        Self { estimator: ScaleEstimator::new(site, camera), pending }
    }

    /// Adds a frame, and returns the cause and the fix for each marker that it shows to be wrong.
    pub fn observe(&mut self, tracked: &TrackedFrame) -> Vec<String> {
        for (marker, scales) in &mut self.pending {
            // A marker that gives no pose is reported already, and may be in somebody's hand.
            if !tracked.markers.iter().any(|(id, measured)| *id == marker.id && measured.is_ok()) {
                continue;
            }
            let prints = tracked.outlines.iter().filter(|outline| outline.id == Some(marker.id));
            let warps =
                prints.map(|outline| Homography::onto(outline.corners.map(|at| Pixel(at.into()))));
            let print_scales = warps.filter_map(|warp| self.estimator.scale(*marker, warp));
            // If several copies of the marker are in view, take the one nearest to the stated size.
            scales.extend(print_scales.min_by(|a, b| (a - 1.0).abs().total_cmp(&(b - 1.0).abs())));
        }
        self.check_due(FRAMES_PER_CHECK)
    }

    /// Checks the markers that were seen in too few frames so far, and returns the cause and the
    /// fix for each that is wrong.
    pub fn finish(&mut self) -> Vec<String> {
        self.check_due(1)
    }

    /// Checks each pending marker that was seen in at least `min_frames` frames.
    fn check_due(&mut self, min_frames: usize) -> Vec<String> {
        let due = self.pending.extract_if(.., |(_, scales)| scales.len() >= min_frames);
        due.filter_map(|(marker, scales)| {
            let (_, text) = self.estimator.size_warning(marker, median(scales))?;
            Some(text)
        })
        .collect()
    }
}

/// Measures markers' apparent sizes through a calibrated camera.
#[derive(Clone, Copy)]
struct ScaleEstimator {
    camera: CameraModel,
    anchors_scale: f64,
}

impl ScaleEstimator {
    fn new(site: &Site, camera: &CalibratedCamera) -> Self {
        Self { camera: camera.model(), anchors_scale: anchors_scale(site, camera) }
    }

    /// Returns the ratio of a marker's apparent size to its stated size.
    fn scale(self, marker: Marker, warp: Homography) -> Option<f64> {
        let (_, side) = self.camera.fit_square(warp, marker.height)?;
        Some(side / marker.size)
    }

    /// Returns the cause and the fix if `scale` is too far from 1. A `scale` of 0 means not seen.
    fn size_warning(
        self,
        Marker { id, size, height, .. }: Marker,
        scale: f64,
    ) -> Option<(Severity, String)> {
        // A printer may have shrunk the anchors and the markers alike, or only one of them.
        let [error, error_beside_anchors] =
            [scale, scale / self.anchors_scale].map(|scale| (scale - 1.0).abs());
        let severity = if error > SIZE_TOLERANCE { Severity::Failed } else { Severity::Warning };
        let camera_height = self.camera.field_from_camera.position().z;
        let implied_height = camera_height - (camera_height - height) / scale;
        let text = format!(
            "marker {id} looks {:.3} m wide, and the site file says {size}\nmeasure its black square and its height: if the size is right, the height is about {implied_height:.2}, not {height}",
            scale * size
        );
        (scale > 0.0 && error.min(error_beside_anchors) > NOTABLE_SCALE_ERROR)
            .then_some((severity, text))
    }
}
