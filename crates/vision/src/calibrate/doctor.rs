//! `doctor`: whether a camera's pictures are good enough to track by, and what to change if not.

use botfield_arena::site::{Camera, Site};
use botfield_core::statistics::median;
use botfield_core::{Findings, Result, Severity};

use super::field::{MIN_ANCHORS, misfitting_markers};
use super::mounting::{GOOD_CELL, round_up};
use super::{MarkerSurvey, listed};
use crate::{CalibratedCamera, Detection, Frame, FrameSource, Lens, Steadiness, moved_camera};

/// Frames a second. Fewer leave a fast robot's pose too old.
const MIN_RATE: f64 = 24.0;
/// The share by which a row's light may swing from frame to frame.
const MAX_FLICKER: f64 = 0.1;
/// Pixels to a cell, below which markers are lost, and below which they are lost when they move.
const CELL_LIMITS: [f64; 2] = [3.0, 5.0];
/// In cells, as standard deviations: of a marker that lies still, and of one that moves.
const BLUR_LIMITS: [f64; 2] = [0.22, 0.3];
/// Grey levels between a marker's black and its white.
const MIN_CONTRAST: f64 = 50.0;
const CLIPPED: f64 = 250.0;
/// The picture is cut into this many strips, to look for the lamps' bands.
const STRIPS: usize = 48;

pub struct CameraCheck<'a> {
    site: &'a Site,
    camera: &'a Camera,
    survey: MarkerSurvey,
    /// Each frame's time, and the brightness of its strips.
    frames: Vec<(f64, Vec<f64>)>,
}

impl<'a> CameraCheck<'a> {
    pub fn take(site: &'a Site, camera: &'a Camera, source: &mut dyn FrameSource) -> Result<Self> {
        let mut frames = Vec::new();
        let survey =
            MarkerSurvey::take(site, source, |frame| frames.push((frame.time, strips(frame))))?;
        Ok(Self { site, camera, survey, frames })
    }

    pub fn sees(&self, id: u32) -> bool {
        self.survey.sightings(id).next().is_some()
    }

    pub fn report(&self, lens: Option<Lens>, calibration: Option<&CalibratedCamera>) -> Findings {
        let mut findings = Findings::default();
        if let Some(Err(error)) =
            lens.map(|lens| lens.for_pictures_of(self.survey.last_frame.picture.dimensions()))
        {
            findings.add(Severity::Failed, error.lines().join("\n"));
        }
        if self.frames.len() >= 5 {
            self.rate(&mut findings);
            self.flicker(&mut findings);
        }
        self.anchors(&mut findings, calibration);
        if self.all().next().is_some() {
            self.pixels(&mut findings);
            self.blur(&mut findings);
            self.light(&mut findings);
        }
        findings
    }

    fn all(&self) -> impl Iterator<Item = &Detection> {
        self.survey.markers.values().flatten().flatten()
    }

    fn rate(&self, findings: &mut Findings) {
        let rate = 1.0 / median(self.frames.windows(2).map(|pair| pair[1].0 - pair[0].0));
        let text = format!("{rate:.0} frames a second");
        let fix = "fix the `exposure`, use `format: mjpeg` or a lower `resolution`, and give it a USB port of its own";
        findings.grade(rate >= MIN_RATE, &text, &format!("only {text}\n{fix}"));
    }

    fn flicker(&self, findings: &mut Findings) {
        // The median strip, since a robot or a person changes only some.
        let depth = median((0..self.frames[0].1.len()).map(|strip| {
            let levels = self.frames.iter().filter_map(|(_, strips)| strips.get(strip).copied());
            1.0 - levels.clone().fold(f64::INFINITY, f64::min) / levels.fold(1.0, f64::max)
        }));
        let fix = format!(
            "check that the mains has {} Hz as `mains:` says, and leave `exposure` out or make it a multiple of {:.2} ms; or change the lamps",
            self.site.mains,
            500.0 / f64::from(self.site.mains)
        );
        findings.grade(
            depth <= MAX_FLICKER,
            "no flicker",
            &format!("the light flickers by {:.0}%\n{fix}", depth * 100.0),
        );
    }

    fn anchors(&self, findings: &mut Findings, calibration: Option<&CalibratedCamera>) {
        let ids = || self.site.anchors.iter().map(|anchor| anchor.id);
        let (seen, missing): (Vec<u32>, Vec<u32>) =
            ids().partition(|id| self.survey.place_of(*id).is_some());
        let text = format!("it sees {} of the {} anchors", seen.len(), self.site.anchors.len());
        if seen.len() < MIN_ANCHORS {
            let fix = format!("it needs {MIN_ANCHORS}: {}", self.survey.advice(self.site));
            findings.add(Severity::Failed, format!("{text} (missing: {})\n{fix}", listed(missing)));
        } else {
            findings.add(Severity::Ok, text);
        }
        for id in self.survey.markers.keys().filter(|id| self.survey.is_doubled(**id)) {
            findings.add(
                Severity::Failed,
                format!("it sees marker {id} twice\ntake the duplicate away"),
            );
        }
        let Some(calibration) = calibration else { return };
        let last: Vec<Detection> =
            ids().filter_map(|id| self.survey.sightings(id).last().copied()).collect();
        if Steadiness::new(calibration).has_moved(&last) {
            findings.add(Severity::Failed, moved_camera().lines().join("\n"));
        } else if !last.is_empty() {
            misfitting_markers(self.site, &self.survey, calibration)
                .for_each(|(grade, text)| findings.add(grade, text));
            findings.add(
                Severity::Ok,
                format!("it is where it was calibrated, to {:.1} mm RMS", calibration.error_mm),
            );
        }
    }

    /// The smallest marker, where the picture is coarsest.
    fn pixels(&self, findings: &mut Findings) {
        let anchors = self.site.anchors.iter().map(|anchor| (anchor.id, anchor.size));
        let sizes =
            || anchors.clone().chain(self.site.markers().map(|marker| (marker.id, marker.size)));
        let scales = sizes().filter(|(id, _)| self.sees(*id)).map(|(id, size)| {
            median(self.survey.sightings(id).map(|found| found.warp.extent().min_element())) / size
        });
        let (scale, cells) =
            (scales.fold(f64::INFINITY, f64::min), self.site.dictionary.cells() as f64);
        let pixels = scale * sizes().map(|(_, size)| size).fold(f64::INFINITY, f64::min);
        let text = format!("the smallest marker spans {pixels:.0} pixels");
        if pixels >= CELL_LIMITS[1] * cells {
            return findings.add(Severity::Ok, text);
        }
        let grade =
            if pixels < CELL_LIMITS[0] * cells { Severity::Failed } else { Severity::Warning };
        let size = round_up(GOOD_CELL * cells / scale, 200.0);
        findings.add(grade, format!("{text}, and should span {:.0}\nprint markers of {size} m, lower the camera, or raise its `resolution`", CELL_LIMITS[1] * cells));
    }

    fn blur(&self, findings: &mut Findings) {
        let cells = self.site.dictionary.cells() as f64;
        let in_pixels =
            |found: &Detection| (found.blur * found.warp.extent() / cells).min_element();
        let (softness, pixels) = (
            median(self.all().map(|found| found.blur.min_element())),
            median(self.all().map(in_pixels)),
        );
        // A marker that is merely small has been reported as that.
        findings.grade(
            softness <= BLUR_LIMITS[0] || pixels <= 1.2,
            &format!("edges are sharp, to {pixels:.1} pixels"),
            &format!("edges are blurred over {pixels:.1} pixels\nset its `focus`, or turn and clean its lens"),
        );
        let smear = |id: u32| {
            median(self.survey.sightings(id).map(|found| {
                (found.blur.max_element().powi(2) - found.blur.min_element().powi(2)).sqrt()
            }))
        };
        let smeared = listed(
            self.site.markers().map(|marker| marker.id).filter(|id| smear(*id) > BLUR_LIMITS[1]),
        );
        if !smeared.is_empty() {
            findings.add(Severity::Warning, format!("motion smears marker {smeared} by over a cell\nshorten the `exposure` and add light, or lower the `speed_cap`"));
        }
    }

    fn light(&self, findings: &mut Findings) {
        let of_marker =
            |id: &u32| median(self.survey.sightings(*id).map(|found| found.white - found.black));
        let contrast = self.survey.markers.keys().map(of_marker).fold(f64::INFINITY, f64::min);
        let setting =
            if self.camera.source.is_device() { "its `gain`" } else { "the camera's gain" };
        if median(self.all().map(|found| found.white)) >= CLIPPED {
            return findings.add(Severity::Warning, format!("white paper is overexposed, which eats into the markers\nlower {setting}, or dim the light"));
        }
        let text = format!("the faintest marker has a contrast of {contrast:.0} grey levels");
        findings.grade(
            contrast >= MIN_CONTRAST,
            &text,
            &format!("{text}\nadd light or raise {setting}; against glare, use matt paper"),
        );
    }
}

fn strips(frame: &Frame) -> Vec<f64> {
    let (width, height) = (frame.picture.width() as usize, frame.picture.height() as usize);
    let strips = frame.picture.as_raw().chunks(width * height.div_ceil(STRIPS));
    strips
        .map(|strip| {
            strip.iter().map(|level| u64::from(*level)).sum::<u64>() as f64 / strip.len() as f64
        })
        .collect()
}
