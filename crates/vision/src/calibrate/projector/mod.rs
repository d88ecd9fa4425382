//! Projector calibration: projects dot patterns, and measures with the cameras where and when they
//! land.
//!
//! The projector shows a web page that botfield serves, which messages call its page. Each dot
//! spells out its number by being on or off in successive patterns. A blob is a dot as a camera
//! sees it.

mod dots;
mod fit;

use std::sync::atomic::{AtomicBool, Ordering};

use botfield_core::paint::ProjectorOutput;
use botfield_core::statistics::median;
use botfield_core::{Clock, Edge, Error, Result, Size};
use dots::{BITS, Blob};
use fit::Dot;
pub use fit::FittedProjector;

use crate::camera_model::FLOOR_HEIGHT;
use crate::{CameraModel, Feed, FeedEvent, FieldOfView, Frame};

/// The seconds within which a projected picture must be on the floor.
const LONGEST_DELAY: f64 = 0.7;
/// The seconds within which a camera must give a frame.
const TIMEOUT: f64 = 5.0;
/// How many times the dots are switched on or off to measure the delay.
const FLASHES: u32 = 16;
/// Dots within this many metres of the field's edge are ignored, since they may be on a wall.
const EDGE_MARGIN: f64 = 0.02;
/// The fewest dots that some camera must see.
const MIN_BLOBS: usize = 10;
/// How long to wait for a pattern beyond the projector's mean delay.
const SETTLING_SECONDS: f64 = 0.1;
/// The brightness, from 0 for off to 1 for on, above which a dot counts as lit.
const LIT_THRESHOLD: f64 = 0.5;
/// A camera's usual frames a second.
const TYPICAL_FRAME_RATE: f64 = 30.0;
/// The pause between two polls of a camera.
const POLL_SECONDS: f64 = 0.002;

/// The devices that projector calibration uses.
pub struct ProjectorCalibrator<'a> {
    /// The field's size.
    pub field: Size,
    /// The clock that the cameras' frames are timed by.
    pub clock: Box<dyn Clock>,
    /// Each calibrated camera's model and feed.
    pub cameras: Vec<(CameraModel, Box<dyn Feed>)>,
    /// Shows a frame on the projector.
    pub show_frame: ProjectorOutput,
    /// Interrupts the calibration when it is set.
    pub stop: &'a AtomicBool,
}

impl ProjectorCalibrator<'_> {
    /// Calibrates the projector, and leaves its picture dark.
    pub fn run(mut self) -> Result<FittedProjector> {
        let found = self.measure();
        (self.show_frame)(dots::dot_frame(|_| false));
        found
    }

    fn measure(&mut self) -> Result<FittedProjector> {
        let dark = self.project_and_capture(LONGEST_DELAY, |_| false)?;
        let lit = self.project_and_capture(LONGEST_DELAY, |_| true)?;
        let mut blobs: Vec<Vec<Blob>> = dark
            .iter()
            .zip(&lit)
            .map(|(dark, lit)| dots::find(&dark.picture, &lit.picture))
            .collect();
        let best_camera = (0..blobs.len())
            .max_by_key(|camera| blobs[*camera].len())
            .filter(|camera| blobs[*camera].len() >= MIN_BLOBS);
        let best_camera = best_camera.ok_or_else(|| {
            Error::failure("no camera sees the projector's dots")
                .hint("show its page on the projector, aim that at the field, and dim the room")
                .hint("--corners needs no camera")
        })?;
        let delay = self.measure_delay(best_camera, &blobs[best_camera])?;
        for bit in 0..BITS {
            let frames = self
                .project_and_capture(delay + SETTLING_SECONDS, |number| number >> bit & 1 == 1)?;
            for (blobs, frame) in blobs.iter_mut().zip(frames) {
                blobs.iter_mut().for_each(|blob| {
                    blob.number |= u32::from(blob.brightness(&frame.picture) > LIT_THRESHOLD) << bit
                });
            }
        }
        let dots = self.cameras.iter().zip(&blobs).flat_map(|((camera, _), blobs)| {
            let view = FieldOfView::new(*camera);
            let field = self.field;
            blobs.iter().filter_map(move |blob| {
                let floor = camera
                    .back_project(blob.centre, FLOOR_HEIGHT)
                    .filter(|place| Edge::all_clear(field, *place, EDGE_MARGIN))?;
                view.sees(floor, FLOOR_HEIGHT)
                    .then_some(Dot { floor, picture: dots::picture_position(blob.number)? })
            })
        });
        fit::fit(self.field, &dots.collect::<Vec<_>>(), delay)
    }

    /// Measures the projector's mean delay in seconds. Each change is taken to lie midway between
    /// the last frame without it and the first with it.
    fn measure_delay(&mut self, camera: usize, blobs: &[Blob]) -> Result<f64> {
        let mut delays = Vec::new();
        for flash in 0..FLASHES {
            // Spread over a frame's period, so that the flashes don't fall into step with the
            // camera.
            let mut previous_frame_time = self.next_frame(camera)?.time;
            self.clock.wait_until(
                self.clock.now() + f64::from(flash) / f64::from(FLASHES) / TYPICAL_FRAME_RATE,
            );
            let is_on = flash % 2 == 1;
            let shown_at = self.clock.now();
            (self.show_frame)(dots::dot_frame(|_| is_on));
            while previous_frame_time < shown_at + LONGEST_DELAY {
                let frame = self.next_frame(camera)?;
                if (median(blobs.iter().map(|blob| blob.brightness(&frame.picture)))
                    > LIT_THRESHOLD)
                    == is_on
                {
                    delays.push((previous_frame_time + frame.time) / 2.0 - shown_at);
                    break;
                }
                previous_frame_time = frame.time;
            }
        }
        if delays.len() < FLASHES as usize {
            return Err(Error::failure(format!("the projector doesn't follow its page within {LONGEST_DELAY} s"))
                .hint("keep the page in front, use a cable and not a wireless display, and fix the camera's exposure"));
        }
        // The mean is rounded to 0.1 ms.
        Ok((delays.iter().sum::<f64>() / f64::from(FLASHES) * 1e4).round().max(0.0) / 1e4)
    }

    /// Shows some dots, and returns each camera's first picture after `seconds`.
    fn project_and_capture(
        &mut self,
        seconds: f64,
        is_lit: impl Fn(u32) -> bool,
    ) -> Result<Vec<Frame>> {
        (self.show_frame)(dots::dot_frame(is_lit));
        let visible_at = self.clock.now() + seconds;
        self.clock.wait_until(visible_at);
        let count = self.cameras.len();
        let first = |camera| loop {
            let frame = self.next_frame(camera)?;
            if frame.time >= visible_at {
                return Ok(frame);
            }
        };
        (0..count).map(first).collect()
    }

    fn next_frame(&mut self, camera: usize) -> Result<Frame> {
        let began = self.clock.now();
        let mut last_error =
            Error::failure("a camera gives no pictures").hint("run `botfield doctor`");
        while self.clock.now() < began + TIMEOUT {
            let (_, feed) = &mut self.cameras[camera];
            match feed.poll() {
                _ if self.stop.load(Ordering::Relaxed) => {
                    return Err(Error::failure("interrupted"));
                }
                Some(FeedEvent::Frame(tracked)) => return Ok(tracked.frame),
                Some(FeedEvent::Failed(error)) => last_error = error,
                _ => self.clock.wait_until(self.clock.now() + POLL_SECONDS),
            }
        }
        Err(last_error)
    }
}
