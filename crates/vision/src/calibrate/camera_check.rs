//! The camera checks of `botfield doctor`: frame rate, flicker, anchors, resolution, blur and
//! exposure.
//!
//! Anchors are markers fixed to the floor at measured positions. A cell is one square of a marker's
//! black and white grid. A `warp` is the homography from a marker's unit square to the picture. The
//! site is the arena's setup, as its site file describes it.

use botfield_arena::site::{Camera, Site};
use botfield_core::statistics::median;
use botfield_core::{Findings, Result, Severity};

use super::field::{MIN_ANCHORS, wrongly_sized_markers};
use super::mounting::{GOOD_CELL_PIXELS, round_up_marker_size};
use super::{MarkerSurvey, comma_separated};
use crate::{
    CalibratedCamera, Detection, Frame, FrameSource, Lens, MovementDetector, camera_moved_error,
};

/// The lowest frame rate, in frames a second. Less leaves a fast robot's pose too old.
const MIN_RATE: f64 = 24.0;
/// The fraction by which a strip's brightness may vary from frame to frame.
const MAX_FLICKER: f64 = 0.1;
/// With fewer pixels to a cell than this, markers are lost even at rest.
const MIN_CELL_PIXELS_AT_REST: f64 = 3.0;
/// With fewer pixels to a cell than this, markers are lost when they move.
const MIN_CELL_PIXELS_MOVING: f64 = 5.0;
/// The largest sigma of defocus blur, in cells.
const MAX_DEFOCUS_SIGMA: f64 = 0.22;
/// The largest sigma of motion blur, in cells.
const MAX_MOTION_BLUR_SIGMA: f64 = 0.3;
/// The least difference between a marker's black and its white, in grey levels.
const MIN_CONTRAST: f64 = 50.0;
/// The grey level from which white counts as overexposed.
const CLIPPED: f64 = 250.0;
/// The picture is cut into this many horizontal strips, to find the bands of flickering lamps.
const STRIP_COUNT: usize = 48;
/// The fewest frames from which the frame rate and flicker can be judged.
const MIN_FRAMES: usize = 5;
/// A blur sigma of up to this many pixels counts as sharp, however small the cells are.
const SHARP_SIGMA_PIXELS: f64 = 1.2;

/// A short recording from one camera, from which its image quality is judged.
pub struct CameraCheck<'a> {
    site: &'a Site,
    camera: &'a Camera,
    /// The markers that were detected in the frames.
    survey: MarkerSurvey,
    frames: Vec<FrameBrightness>,
}

struct FrameBrightness {
    /// The capture time, in seconds.
    time: f64,
    /// The mean grey level of each horizontal strip.
    strip_levels: Vec<f64>,
}

impl<'a> CameraCheck<'a> {
    /// Reads some frames from `source`, and detects the site's markers in them.
    pub fn capture(
        site: &'a Site,
        camera: &'a Camera,
        source: &mut dyn FrameSource,
    ) -> Result<Self> {
        let mut frames = Vec::new();
        let survey = MarkerSurvey::capture(site, source, |frame| {
            frames.push(FrameBrightness { time: frame.time, strip_levels: strip_levels(frame) })
        })?;
        Ok(Self { site, camera, survey, frames })
    }

    /// Returns the last frame that was read.
    pub fn last_frame(&self) -> &Frame {
        &self.survey.last_frame
    }

    /// Whether marker `id` was detected in any frame.
    pub fn sees(&self, id: u32) -> bool {
        self.survey.observations(id).next().is_some()
    }

    /// Runs every check, including those of the lens and the calibration if they are given.
    pub fn report(&self, lens: Option<Lens>, calibration: Option<&CalibratedCamera>) -> Findings {
        let mut findings = Findings::default();
        if let Some(Err(error)) =
            lens.map(|lens| lens.for_pictures_of(self.survey.last_frame.picture.dimensions()))
        {
            findings.add(Severity::Failed, error.lines().join("\n"));
        }
        if self.frames.len() >= MIN_FRAMES {
            self.check_rate(&mut findings);
            self.check_flicker(&mut findings);
        }
        self.check_anchors(&mut findings, calibration);
        if self.detections().next().is_some() {
            self.check_resolution(&mut findings);
            self.check_blur(&mut findings);
            self.check_exposure(&mut findings);
        }
        findings
    }

    fn detections(&self) -> impl Iterator<Item = &Detection> {
        self.survey.markers.values().flatten().flatten()
    }

    fn check_rate(&self, findings: &mut Findings) {
        let rate = 1.0 / median(self.frames.windows(2).map(|pair| pair[1].time - pair[0].time));
        let text = format!("{rate:.0} frames a second");
        let fix = "fix the `exposure`, use `format: mjpeg` or a lower `resolution`, and give it a USB port of its own";
        findings.pass_or_warn(rate >= MIN_RATE, &text, &format!("only {text}\n{fix}"));
    }

    fn check_flicker(&self, findings: &mut Findings) {
        // Each strip's flicker is 1 - darkest / brightest over the frames. Take the median strip,
        // since a moving robot or person changes only some.
        let flicker = median((0..self.frames[0].strip_levels.len()).map(|strip| {
            let levels =
                self.frames.iter().filter_map(|frame| frame.strip_levels.get(strip).copied());
            1.0 - levels.clone().fold(f64::INFINITY, f64::min) / levels.fold(1.0, f64::max)
        }));
        // Lamps flicker at twice the mains frequency, so with a period of 500 / Hz milliseconds.
        let fix = format!(
            "check that the mains has {} Hz as `mains:` says, and leave `exposure` out or make it a multiple of {:.2} ms; or change the lamps",
            self.site.mains,
            500.0 / f64::from(self.site.mains)
        );
        findings.pass_or_warn(
            flicker <= MAX_FLICKER,
            "no flicker",
            &format!("the light flickers by {:.0}%\n{fix}", flicker * 100.0),
        );
    }

    fn check_anchors(&self, findings: &mut Findings, calibration: Option<&CalibratedCamera>) {
        let ids = || self.site.anchors.iter().map(|anchor| anchor.id);
        let (seen, missing): (Vec<u32>, Vec<u32>) =
            ids().partition(|id| self.survey.median_warp(*id).is_some());
        let text = format!("it sees {} of the {} anchors", seen.len(), self.site.anchors.len());
        if seen.len() < MIN_ANCHORS {
            let fix =
                format!("it needs {MIN_ANCHORS}: {}", self.survey.missing_anchor_advice(self.site));
            findings.add(
                Severity::Failed,
                format!("{text} (missing: {})\n{fix}", comma_separated(missing)),
            );
        } else {
            findings.add(Severity::Ok, text);
        }
        for id in self.survey.markers.keys().filter(|id| self.survey.is_duplicated(**id)) {
            findings.add(
                Severity::Failed,
                format!("it sees marker {id} twice\ntake the duplicate away"),
            );
        }
        let Some(calibration) = calibration else { return };
        let latest_anchors: Vec<Detection> =
            ids().filter_map(|id| self.survey.observations(id).last().copied()).collect();
        if MovementDetector::new(calibration).has_moved(&latest_anchors) {
            let error = camera_moved_error();
            findings.add(Severity::Failed, error.lines().join("\n"));
        } else if !latest_anchors.is_empty() {
            wrongly_sized_markers(self.site, &self.survey, calibration)
                .for_each(|(severity, text)| findings.add(severity, text));
            findings.add(
                Severity::Ok,
                format!("it is where it was calibrated, to {:.1} mm RMS", calibration.error_mm),
            );
        }
    }

    /// Checks how many pixels the smallest marker would span where the picture is coarsest.
    fn check_resolution(&self, findings: &mut Findings) {
        let anchors = self.site.anchors.iter().map(|anchor| (anchor.id, anchor.size));
        let sizes =
            || anchors.clone().chain(self.site.markers().map(|marker| (marker.id, marker.size)));
        let resolutions = sizes().filter(|(id, _)| self.sees(*id)).map(|(id, size)| {
            median(self.survey.observations(id).map(|found| found.warp.extent().min_element()))
                / size
        });
        let pixels_per_metre = resolutions.fold(f64::INFINITY, f64::min);
        let cells = self.site.dictionary.cells() as f64;
        let pixels = pixels_per_metre * sizes().map(|(_, size)| size).fold(f64::INFINITY, f64::min);
        let text = format!("the smallest marker spans {pixels:.0} pixels");
        if pixels >= MIN_CELL_PIXELS_MOVING * cells {
            return findings.add(Severity::Ok, text);
        }
        let severity = if pixels < MIN_CELL_PIXELS_AT_REST * cells {
            Severity::Failed
        } else {
            Severity::Warning
        };
        let size = round_up_marker_size(GOOD_CELL_PIXELS * cells / pixels_per_metre);
        findings.add(severity, format!("{text}, and should span {:.0}\nprint markers of {size} m, lower the camera, or raise its `resolution`", MIN_CELL_PIXELS_MOVING * cells));
    }

    fn check_blur(&self, findings: &mut Findings) {
        let cells = self.site.dictionary.cells() as f64;
        let blur_in_pixels =
            |found: &Detection| (found.blur * found.warp.extent() / cells).min_element();
        // Defocus blurs both of a marker's axes, so it is the lesser of the two blurs.
        let sigma = median(self.detections().map(|found| found.blur.min_element()));
        let pixels = median(self.detections().map(blur_in_pixels));
        // In a small marker even a sharp edge blurs much of a cell. `check_resolution` reports
        // that, so only blur that is also wide in pixels counts here.
        findings.pass_or_warn(
            sigma <= MAX_DEFOCUS_SIGMA || pixels <= SHARP_SIGMA_PIXELS,
            &format!("edges are sharp, to {pixels:.1} pixels"),
            &format!("edges are blurred over {pixels:.1} pixels\nset its `focus`, or turn and clean its lens"),
        );
        // Motion adds blur along one axis, and the variances of blurs add up.
        let motion_blur = |id: u32| {
            median(self.survey.observations(id).map(|found| {
                (found.blur.max_element().powi(2) - found.blur.min_element().powi(2)).sqrt()
            }))
        };
        let blurred = comma_separated(
            self.site
                .markers()
                .map(|marker| marker.id)
                .filter(|id| motion_blur(*id) > MAX_MOTION_BLUR_SIGMA),
        );
        if !blurred.is_empty() {
            findings.add(Severity::Warning, format!("motion smears marker {blurred} by over a cell\nshorten the `exposure` and add light, or lower the `speed_cap`"));
        }
    }

    fn check_exposure(&self, findings: &mut Findings) {
        let contrast_of =
            |id: &u32| median(self.survey.observations(*id).map(|found| found.white - found.black));
        let contrast = self.survey.markers.keys().map(contrast_of).fold(f64::INFINITY, f64::min);
        let setting =
            if self.camera.source.is_device() { "its `gain`" } else { "the camera's gain" };
        if median(self.detections().map(|found| found.white)) >= CLIPPED {
            return findings.add(Severity::Warning, format!("white paper is overexposed, which eats into the markers\nlower {setting}, or dim the light"));
        }
        let text = format!("the faintest marker has a contrast of {contrast:.0} grey levels");
        findings.pass_or_warn(
            contrast >= MIN_CONTRAST,
            &text,
            &format!("{text}\nadd light or raise {setting}; against glare, use matt paper"),
        );
    }
}

/// Returns the mean grey level of each horizontal strip of a frame.
fn strip_levels(frame: &Frame) -> Vec<f64> {
    let width = frame.picture.width() as usize;
    let height = frame.picture.height() as usize;
    let strip_levels = frame.picture.as_raw().chunks(width * height.div_ceil(STRIP_COUNT));
    strip_levels
        .map(|strip| {
            strip.iter().map(|level| u64::from(*level)).sum::<u64>() as f64 / strip.len() as f64
        })
        .collect()
}
