//! Whether markers look as large as their sizes and heights in the site file would make them.
//!
//! The anchors say nothing of a robot's marker, so this is all that shows a wrong height.

use botfield_arena::site::{Marker, Site};
use botfield_core::Severity;
use botfield_core::statistics::median;

use crate::calibrate::MarkerSurvey;
use crate::{CalibratedCamera, CameraModel, Pixel, SIZE_TOLERANCE, TrackedFrame, Warp};

/// The share by which a marker looks larger or smaller than it should before that is worth a warning.
/// From 1.7 m up it is 3 cm of height, and 15 mm of a pose at the field's end.
pub(super) const NOTABLE_SCALE: f64 = 0.02;
/// A tracked marker is judged by its median over this many frames. Fewer would warn sooner, but also
/// of a robot that a hand is putting down.
const SIGHTINGS: usize = 60;

/// How large the anchors look, in parts of their stated size.
pub(super) fn anchors_scale(site: &Site, camera: &CalibratedCamera) -> f64 {
    median(site.anchors.iter().filter_map(|anchor| {
        let seen = camera.anchors.iter().find(|seen| seen.id == anchor.id)?;
        Some(camera.model().fit_square(seen.warp(), 0.0)?.1 / anchor.size)
    }))
}

/// The markers of a survey that have another size, each with the cause and the fix.
pub(in crate::calibrate) fn misfitting_markers(
    site: &Site,
    survey: &MarkerSurvey,
    camera: &CalibratedCamera,
) -> impl Iterator<Item = (Severity, String)> {
    let gauge = Gauge::new(site, camera);
    site.markers().filter_map(move |marker| {
        let scales =
            survey.sightings(marker.id).filter_map(|found| gauge.scale(marker, found.warp));
        gauge.misfit(marker, median(scales))
    })
}

/// Judges each marker once, as it is tracked, so also one that comes into view late.
pub(crate) struct SizeMonitor {
    gauge: Gauge,
    /// The markers that aren't judged yet, each with its scale in the frames so far.
    pending: Vec<(Marker, Vec<f64>)>,
}

impl SizeMonitor {
    pub fn new(site: &Site, camera: &CalibratedCamera) -> Self {
        let pending = site.markers().map(|marker| (marker, Vec::new())).collect();
        Self { gauge: Gauge::new(site, camera), pending }
    }

    /// The cause and the fix for each marker that this frame proves to have another size.
    pub fn observe(&mut self, look: &TrackedFrame) -> Vec<String> {
        for (marker, scales) in &mut self.pending {
            // A marker that gives no pose is reported already, and may be in somebody's hand.
            if !look.markers.iter().any(|(id, located)| *id == marker.id && located.is_ok()) {
                continue;
            }
            let prints = look.outlines.iter().filter(|outline| outline.id == Some(marker.id));
            let warps =
                prints.map(|outline| Warp::onto(outline.corners.map(|at| Pixel(at.into()))));
            let each = warps.filter_map(|warp| self.gauge.scale(*marker, warp));
            scales.extend(each.min_by(|a, b| (a - 1.0).abs().total_cmp(&(b - 1.0).abs())));
        }
        self.judge(SIGHTINGS)
    }

    /// The same for the markers that were seen in too few frames so far.
    pub fn finish(&mut self) -> Vec<String> {
        self.judge(1)
    }

    fn judge(&mut self, least_sightings: usize) -> Vec<String> {
        let due = self.pending.extract_if(.., |(_, scales)| scales.len() >= least_sightings);
        due.filter_map(|(marker, scales)| Some(self.gauge.misfit(marker, median(scales))?.1))
            .collect()
    }
}

/// Measures markers through a calibrated camera.
#[derive(Clone, Copy)]
struct Gauge {
    camera: CameraModel,
    anchors_scale: f64,
}

impl Gauge {
    fn new(site: &Site, camera: &CalibratedCamera) -> Self {
        Self { camera: camera.model(), anchors_scale: anchors_scale(site, camera) }
    }

    /// How large a marker looks, in parts of its stated size.
    fn scale(self, marker: Marker, warp: Warp) -> Option<f64> {
        Some(self.camera.fit_square(warp, marker.height)?.1 / marker.size)
    }

    /// A `scale` of 0 is that of a marker which wasn't seen.
    fn misfit(
        self,
        Marker { id, size, height, .. }: Marker,
        scale: f64,
    ) -> Option<(Severity, String)> {
        // A printer may have shrunk the anchors and the markers alike, or only one of them.
        let excess = [scale, scale / self.anchors_scale].map(|scale| (scale - 1.0).abs());
        let grade = if excess[0] > SIZE_TOLERANCE { Severity::Failed } else { Severity::Warning };
        let camera_height = self.camera.field_from_camera.position().z;
        let implied = camera_height - (camera_height - height) / scale;
        let text = format!(
            "marker {id} looks {:.3} m wide, and the site file says {size}\nmeasure its black square and its height: if the size is right, the height is about {implied:.2}, not {height}",
            scale * size
        );
        (scale > 0.0 && excess[0].min(excess[1]) > NOTABLE_SCALE).then_some((grade, text))
    }
}
