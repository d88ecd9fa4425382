//! Sets what the arena reported against what really happened. Nothing flows back.

use std::fmt;

use botfield_core::{Game, LoopRate, MatchSnapshot, Observer, Sensed};
use serde::Serialize;

use super::SharedFloor;

/// Two capture times this close are one picture.
const SAME_PICTURE: f64 = 1e-4;
/// Seconds after its beat from which a tick counts as late.
const LATE: f64 = 0.02;

pub struct Audit {
    floor: SharedFloor,
    tick: f64,
    bodies: Vec<Tally>,
    /// The arena's clock after the first and after the newest tick.
    span: Option<(f64, f64)>,
    ticks: u32,
    frames: u32,
    newest_picture: f64,
    /// When the newest step was due.
    beat: f64,
    punctuality: Punctuality,
}

/// Over all matches, also those that were restarted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Punctuality {
    played_ticks: u64,
    late_ticks: u64,
}

#[derive(Debug, Clone, Copy, Default)]
struct Tally {
    newest_picture: f64,
    pictures: u32,
    squared_error: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Performance {
    /// Over the whole match, pauses included.
    pub ticks_a_second: f64,
    /// Those that the time would have had room for, pauses included.
    pub lost_ticks: u32,
    /// The pictures that gave the arena poses.
    pub frames_a_second: f64,
    /// The RMS distance from the truth at capture time, for the body that was tracked worst.
    pub tracking_rms_mm: f64,
    #[serde(flatten)]
    pub punctuality: Punctuality,
}

impl Audit {
    pub(super) fn new(floor: SharedFloor, tick: f64) -> Self {
        let bodies = vec![Tally::default(); floor.lock().body_count()];
        Self {
            floor,
            tick,
            bodies,
            span: None,
            ticks: 0,
            frames: 0,
            newest_picture: 0.0,
            beat: f64::INFINITY,
            punctuality: Punctuality::default(),
        }
    }

    /// Follows the arena's beat to a step that ended at `time`, and returns how late that was.
    fn keep_the_beat(&mut self, time: f64) -> f64 {
        self.beat = time.min(self.beat + self.tick);
        let lateness = time - self.beat;
        if lateness > LoopRate::CATCH_UP * self.tick {
            self.beat = time;
        }
        lateness
    }

    pub fn note_wait(&mut self, time: f64) {
        self.keep_the_beat(time);
    }

    /// Takes what the arena reported after `ticks` of play. A match that is restarted counts afresh.
    pub fn note(&mut self, ticks: u64, sensed: &Sensed) {
        if ticks <= 1 {
            *self =
                Self { punctuality: self.punctuality, ..Self::new(self.floor.clone(), self.tick) };
        }
        let lateness = self.keep_the_beat(sensed.time);
        // Beats that a long stall leaves out were due too.
        let is_long = lateness > LoopRate::CATCH_UP * self.tick;
        let left_out = if is_long { (lateness / self.tick).round() as u64 } else { 0 };
        self.punctuality.late_ticks += u64::from(lateness > LATE) + left_out;
        self.punctuality.played_ticks += 1 + left_out;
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
    pub fn performance(&self) -> Option<Performance> {
        let seconds = self.span.map(|(start, end)| end - start).filter(|seconds| *seconds > 0.0)?;
        let errors = self
            .bodies
            .iter()
            .map(|tally| (tally.squared_error / f64::from(tally.pictures)).sqrt());
        let rounded = |value: f64| (value * 100.0).round() / 100.0;
        Some(Performance {
            ticks_a_second: rounded(f64::from(self.ticks) / seconds),
            lost_ticks: ((seconds / self.tick).round() as u32).saturating_sub(self.ticks),
            frames_a_second: rounded(f64::from(self.frames) / seconds),
            tracking_rms_mm: rounded(errors.fold(0.0, f64::max) * 1000.0),
            punctuality: self.punctuality,
        })
    }
}

impl<G: Game> Observer<G> for Audit {
    fn stepped(&mut self, moment: &MatchSnapshot<'_, G>) {
        if moment.actions.is_some() {
            self.note(moment.ticks, moment.sensed);
        } else {
            self.note_wait(moment.sensed.time);
        }
    }
}

impl fmt::Display for Performance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ticks_a_second, frames_a_second, tracking_rms_mm, .. } = self;
        write!(
            f,
            "{ticks_a_second:.1} ticks and {frames_a_second:.1} frames a second with any pauses, tracked within {tracking_rms_mm} mm RMS"
        )
    }
}

#[cfg(test)]
mod tests {
    use botfield_core::samples::{field, obstacle};

    use super::*;

    #[test]
    fn the_wait_before_a_restarted_match_loses_it_no_ticks() {
        let (_, floor) = crate::bare(&field(&[obstacle(0.5, 0.5)]));
        let mut audit = Audit::new(floor, 0.02);
        for (ticks, time) in [(1, 3.0), (2, 3.02), (1, 9.0), (2, 9.02), (3, 9.04)] {
            audit.note(ticks, &Sensed { time, ..Sensed::default() });
        }
        let Performance { ticks_a_second, lost_ticks, .. } = audit.performance().unwrap();
        assert_eq!((ticks_a_second, lost_ticks), (50.0, 0));
    }

    #[test]
    fn a_tick_is_late_until_a_stall_is_made_up() {
        let (_, floor) = crate::bare(&field(&[obstacle(0.5, 0.5)]));
        let mut audit = Audit::new(floor, 0.02);
        // They are 0, 15, 45, 26, 7 and 0 ms late. Then come a stall of 44 beats, and a restart.
        let times = [1.0, 1.035, 1.085, 1.086, 1.087, 1.1, 2.0, 2.02, 9.0, 9.02];
        for (ticks, time) in (1..=8).chain(1..).zip(times) {
            audit.note(ticks, &Sensed { time, ..Sensed::default() });
        }
        assert_eq!(audit.punctuality, Punctuality { played_ticks: 54, late_ticks: 47 });
    }
}
