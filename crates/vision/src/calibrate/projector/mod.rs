//! `calibrate projector`: shows patterns, and reads with the cameras where and when they land.

mod dots;
mod fit;

use std::sync::atomic::{AtomicBool, Ordering};

use botfield_core::paint::ProjectorOutput;
use botfield_core::statistics::median;
use botfield_core::{Clock, Edge, Error, Result, Size};
use dots::{BITS, Spot};
pub use fit::FittedProjector;

use crate::{CameraModel, Feed, FeedEvent, Frame, View};

/// Seconds within which a picture must be on the floor, and a camera must give one.
const LONGEST_DELAY: f64 = 0.7;
const PATIENCE: f64 = 5.0;
/// How often the dots go on or off to time them.
const FLASHES: u32 = 16;
/// Metres from the field's edge within which a dot may be on a wall.
const RIM: f64 = 0.02;

pub struct ProjectorSurvey<'a> {
    pub field: Size,
    pub clock: Box<dyn Clock>,
    pub cameras: Vec<(CameraModel, Box<dyn Feed>)>,
    pub screen: ProjectorOutput,
    pub stop: &'a AtomicBool,
}

impl ProjectorSurvey<'_> {
    pub fn run(mut self) -> Result<FittedProjector> {
        let found = self.measure();
        (self.screen)(dots::slide(|_| false));
        found
    }

    fn measure(&mut self) -> Result<FittedProjector> {
        let (dark, lit) =
            (self.photograph(LONGEST_DELAY, |_| false)?, self.photograph(LONGEST_DELAY, |_| true)?);
        let mut spots: Vec<Vec<Spot>> = dark
            .iter()
            .zip(&lit)
            .map(|(dark, lit)| dots::find(&dark.picture, &lit.picture))
            .collect();
        let best = (0..spots.len())
            .max_by_key(|camera| spots[*camera].len())
            .filter(|camera| spots[*camera].len() >= 10);
        let best = best.ok_or_else(|| {
            Error::failure("no camera sees the projector's dots")
                .hint("show its page on the projector, aim that at the field, and dim the room")
                .hint("--corners needs no camera")
        })?;
        let delay = self.time_flashes(best, &spots[best])?;
        for bit in 0..BITS {
            let frames = self.photograph(delay + 0.1, |number| number >> bit & 1 == 1)?;
            for (spots, frame) in spots.iter_mut().zip(frames) {
                spots.iter_mut().for_each(|spot| {
                    spot.number |= u32::from(spot.light(&frame.picture) > 0.5) << bit
                });
            }
        }
        let dots = self.cameras.iter().zip(&spots).flat_map(|((camera, _), spots)| {
            let (view, field) = (View::new(*camera), self.field);
            spots.iter().filter_map(move |spot| {
                let floor = camera
                    .place_of(spot.centre, 0.0)
                    .filter(|place| Edge::all_clear(field, *place, RIM))?;
                view.margin(floor, 0.0).and(Some((floor, dots::place_of(spot.number)?)))
            })
        });
        fit::fit(self.field, &dots.collect::<Vec<_>>(), delay)
    }

    /// A change lies between the last frame without it and the first with it, which on average is midway.
    fn time_flashes(&mut self, camera: usize, spots: &[Spot]) -> Result<f64> {
        let mut delays = Vec::new();
        for flash in 0..FLASHES {
            // Spread over a frame's period, so that the flashes don't fall into step with the camera.
            let mut before = self.next_frame(camera)?.time;
            self.clock.wait_until(self.clock.now() + f64::from(flash) / f64::from(FLASHES) / 30.0);
            let (is_on, shown_at) = (flash % 2 == 1, self.clock.now());
            (self.screen)(dots::slide(|_| is_on));
            while before < shown_at + LONGEST_DELAY {
                let frame = self.next_frame(camera)?;
                if (median(spots.iter().map(|spot| spot.light(&frame.picture))) > 0.5) == is_on {
                    delays.push((before + frame.time) / 2.0 - shown_at);
                    break;
                }
                before = frame.time;
            }
        }
        if delays.len() < FLASHES as usize {
            return Err(Error::failure(format!("the projector doesn't follow its page within {LONGEST_DELAY} s"))
                .hint("keep the page in front, use a cable and not a wireless display, and fix the camera's exposure"));
        }
        Ok((delays.iter().sum::<f64>() / f64::from(FLASHES) * 1e4).round().max(0.0) / 1e4)
    }

    /// Shows some dots, and returns each camera's first picture after `seconds`.
    fn photograph(&mut self, seconds: f64, is_lit: impl Fn(u32) -> bool) -> Result<Vec<Frame>> {
        (self.screen)(dots::slide(is_lit));
        let since = self.clock.now() + seconds;
        self.clock.wait_until(since);
        let count = self.cameras.len();
        let first = |camera| loop {
            let frame = self.next_frame(camera)?;
            if frame.time >= since {
                return Ok(frame);
            }
        };
        (0..count).map(first).collect()
    }

    fn next_frame(&mut self, camera: usize) -> Result<Frame> {
        let (began, mut trouble) = (
            self.clock.now(),
            Error::failure("a camera gives no pictures").hint("run `botfield doctor`"),
        );
        while self.clock.now() < began + PATIENCE {
            match self.cameras[camera].1.poll() {
                _ if self.stop.load(Ordering::Relaxed) => {
                    return Err(Error::failure("interrupted"));
                }
                Some(FeedEvent::Look(look)) => return Ok(look.frame),
                Some(FeedEvent::Trouble(error)) => trouble = error,
                _ => self.clock.wait_until(self.clock.now() + 0.002),
            }
        }
        Err(trouble)
    }
}
