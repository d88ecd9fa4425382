//! Measures the arena's tracking error and timing against the ground truth of the rig (the virtual
//! hardware). The arena never sees the results.

use std::fmt;

use botfield_core::{Game, LoopRate, MatchSnapshot, Observer, Sensed};
use serde::Serialize;

use crate::plant::SharedPlant;

/// Two capture times within this many seconds belong to the same frame.
const SAME_FRAME_TOLERANCE: f64 = 1e-4;
/// A tick that ends more seconds than this after it was due counts as late.
const MAX_LATENESS: f64 = 0.02;

/// An [`Observer`] that compares what the arena reports with the rig's ground truth.
pub struct GroundTruthMonitor {
    /// The simulated bodies, which give the true poses.
    plant: SharedPlant,
    /// The length of a tick, in seconds.
    tick: f64,
    bodies: Vec<TrackingError>,
    /// The arena's time after the first tick and after the newest, in seconds.
    first_and_last_tick: Option<(f64, f64)>,
    ticks: u32,
    frames: u32,
    /// The capture time of the newest frame, in seconds.
    newest_capture: f64,
    /// When the newest step was due.
    due_at: f64,
    punctuality: TickCounts,
}

/// Counts of ticks over all matches, including those that were restarted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct TickCounts {
    played_ticks: u64,
    late_ticks: u64,
}

/// One body's accumulated position error.
#[derive(Debug, Clone, Copy, Default)]
struct TrackingError {
    newest_capture: f64,
    samples: u32,
    squared_error: f64,
}

/// The arena's timing and tracking accuracy in one match.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Performance {
    /// The tick rate over the whole match, pauses included.
    pub ticks_a_second: f64,
    /// The number of further ticks that would have fitted into the match's time, pauses included.
    pub lost_ticks: u32,
    /// The rate of the frames that gave the arena poses.
    pub frames_a_second: f64,
    /// The worst body's RMS distance from its true position at capture time, in millimetres.
    pub tracking_rms_mm: f64,
    /// How many ticks were played, and how many of them were late.
    #[serde(flatten)]
    pub punctuality: TickCounts,
}

impl GroundTruthMonitor {
    pub(super) fn new(plant: SharedPlant, tick: f64) -> Self {
        let bodies = vec![TrackingError::default(); plant.lock().body_count()];
        Self {
            plant,
            tick,
            bodies,
            first_and_last_tick: None,
            ticks: 0,
            frames: 0,
            newest_capture: 0.0,
            due_at: f64::INFINITY,
            punctuality: TickCounts::default(),
        }
    }

    /// Follows the arena's tick schedule to a step that ended at `time`. Returns its lateness in
    /// seconds.
    fn advance_schedule(&mut self, time: f64) -> f64 {
        self.due_at = time.min(self.due_at + self.tick);
        let lateness = time - self.due_at;
        // The arena makes up a stall of at most `CATCH_UP` ticks, and else restarts its schedule.
        if lateness > LoopRate::CATCH_UP * self.tick {
            self.due_at = time;
        }
        lateness
    }

    /// Records a step in which the match waited or was paused.
    fn record_wait(&mut self, time: f64) {
        self.advance_schedule(time);
    }

    /// Records what the arena reported after `ticks` of play. A restarted match is counted afresh.
    fn record_tick(&mut self, ticks: u64, sensed: &Sensed) {
        if ticks <= 1 {
            *self =
                Self { punctuality: self.punctuality, ..Self::new(self.plant.clone(), self.tick) };
        }
        let lateness = self.advance_schedule(sensed.time);
        // The ticks that a long stall skips were due too.
        let is_long_stall = lateness > LoopRate::CATCH_UP * self.tick;
        let skipped = if is_long_stall { (lateness / self.tick).round() as u64 } else { 0 };
        self.punctuality.late_ticks += u64::from(lateness > MAX_LATENESS) + skipped;
        self.punctuality.played_ticks += 1 + skipped;
        let plant = self.plant.lock();
        let mut newest = self.newest_capture;
        for (body, (state, error)) in sensed.bodies.iter().zip(&mut self.bodies).enumerate() {
            // `raw` is the camera's unfiltered pose, and `raw_age` the seconds since its capture.
            let captured_at = sensed.time - state.raw_age;
            if captured_at > error.newest_capture + SAME_FRAME_TOLERANCE {
                error.squared_error += plant
                    .pose_at(body, captured_at)
                    .position()
                    .distance_squared(state.raw.position());
                error.newest_capture = captured_at;
                error.samples += 1;
                newest = newest.max(captured_at);
            }
        }
        if let Some((_, end)) = &mut self.first_and_last_tick {
            self.frames += u32::from(newest > self.newest_capture + SAME_FRAME_TOLERANCE);
            *end = sensed.time;
            self.ticks += 1;
        }
        self.first_and_last_tick.get_or_insert((sensed.time, sensed.time));
        self.newest_capture = newest;
    }

    /// Returns the results, or `None` if too little was played.
    pub fn performance(&self) -> Option<Performance> {
        let seconds = self
            .first_and_last_tick
            .map(|(start, end)| end - start)
            .filter(|seconds| *seconds > 0.0)?;
        let errors =
            self.bodies.iter().map(|error| (error.squared_error / f64::from(error.samples)).sqrt());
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

impl<G: Game> Observer<G> for GroundTruthMonitor {
    fn stepped(&mut self, snapshot: &MatchSnapshot<'_, G>) {
        if snapshot.actions.is_some() {
            self.record_tick(snapshot.ticks, snapshot.sensed);
        } else {
            self.record_wait(snapshot.sensed.time);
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
        let (_, plant) = crate::without_camera(&field(&[obstacle(0.5, 0.5)]));
        let mut monitor = GroundTruthMonitor::new(plant, 0.02);
        for (ticks, time) in [(1, 3.0), (2, 3.02), (1, 9.0), (2, 9.02), (3, 9.04)] {
            monitor.record_tick(ticks, &Sensed { time, ..Sensed::default() });
        }
        let Performance { ticks_a_second, lost_ticks, .. } = monitor.performance().unwrap();
        assert_eq!((ticks_a_second, lost_ticks), (50.0, 0));
    }

    #[test]
    fn a_tick_is_late_until_a_stall_is_made_up() {
        let (_, plant) = crate::without_camera(&field(&[obstacle(0.5, 0.5)]));
        let mut monitor = GroundTruthMonitor::new(plant, 0.02);
        // The ticks are 0, 15, 45, 26, 7 and 0 ms late, so two are over the limit. The seventh is
        // late too, after a stall that skips 44 ticks. The last two follow a restart.
        let times = [1.0, 1.035, 1.085, 1.086, 1.087, 1.1, 2.0, 2.02, 9.0, 9.02];
        for (ticks, time) in (1..=8).chain(1..).zip(times) {
            monitor.record_tick(ticks, &Sensed { time, ..Sensed::default() });
        }
        assert_eq!(monitor.punctuality, TickCounts { played_ticks: 54, late_ticks: 47 });
    }
}
