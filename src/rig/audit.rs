//! Sets what the arena reported against what really happened. Nothing flows back.

use std::fmt;

use serde::Serialize;

use super::SharedFloor;
use crate::world::Sensed;

/// Two capture times this close are one picture.
const SAME_PICTURE: f64 = 1e-4;

pub(crate) struct Audit {
    floor: SharedFloor,
    tick: f64,
    bodies: Vec<Tally>,
    /// The arena's clock after the first and after the newest tick.
    span: Option<(f64, f64)>,
    ticks: u32,
    frames: u32,
    newest_picture: f64,
}

#[derive(Debug, Clone, Copy, Default)]
struct Tally {
    newest_picture: f64,
    pictures: u32,
    squared_error: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Findings {
    /// Over the whole match, pauses included.
    pub ticks_a_second: f64,
    /// Those that the time would have had room for, pauses included.
    pub lost_ticks: u32,
    /// The pictures that gave the arena poses.
    pub frames_a_second: f64,
    /// The RMS distance from the truth at capture time, for the body that was tracked worst.
    pub tracking_rms_mm: f64,
}

impl Audit {
    pub(super) fn new(floor: SharedFloor, tick: f64) -> Self {
        let bodies = vec![Tally::default(); floor.lock().body_count()];
        Self { floor, tick, bodies, span: None, ticks: 0, frames: 0, newest_picture: 0.0 }
    }

    /// Takes what the arena reported after a tick of play.
    pub fn note(&mut self, sensed: &Sensed) {
        let (floor, mut newest) = (self.floor.lock(), self.newest_picture);
        for (body, (state, tally)) in sensed.bodies.iter().zip(&mut self.bodies).enumerate() {
            let taken = sensed.time - state.raw_age;
            if taken > tally.newest_picture + SAME_PICTURE {
                tally.squared_error +=
                    floor.pose_at(body, taken).position().distance_squared(state.raw.position());
                (tally.newest_picture, tally.pictures) = (taken, tally.pictures + 1);
                newest = newest.max(taken);
            }
        }
        if let Some((_, end)) = &mut self.span {
            self.frames += u32::from(newest > self.newest_picture + SAME_PICTURE);
            (*end, self.ticks) = (sensed.time, self.ticks + 1);
        }
        self.span.get_or_insert((sensed.time, sensed.time));
        self.newest_picture = newest;
    }

    /// None if too little was played to say.
    pub fn findings(&self) -> Option<Findings> {
        let seconds = self.span.map(|(start, end)| end - start).filter(|seconds| *seconds > 0.0)?;
        let errors = self
            .bodies
            .iter()
            .map(|tally| (tally.squared_error / f64::from(tally.pictures)).sqrt());
        let rounded = |value: f64| (value * 100.0).round() / 100.0;
        Some(Findings {
            ticks_a_second: rounded(f64::from(self.ticks) / seconds),
            lost_ticks: ((seconds / self.tick).round() as u32).saturating_sub(self.ticks),
            frames_a_second: rounded(f64::from(self.frames) / seconds),
            tracking_rms_mm: rounded(errors.fold(0.0, f64::max) * 1000.0),
        })
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ticks_a_second, frames_a_second, tracking_rms_mm, .. } = self;
        write!(
            f,
            "{ticks_a_second:.1} ticks and {frames_a_second:.1} frames a second with any pauses, tracked within {tracking_rms_mm} mm RMS"
        )
    }
}
