//! Records when and why an arena paused its match, for an operator who was looking elsewhere.

use std::collections::VecDeque;

use botfield_core::{Sensed, Status};
use serde::Serialize;

/// How many pauses are kept. The oldest is dropped first.
const MAX_PAUSES: usize = 50;
/// How many causes are kept for one pause.
const MAX_CAUSES: usize = 8;

#[derive(Debug, PartialEq, Serialize)]
struct PauseRecord {
    /// Which attempt at the match this was. It counts from 1, and goes up with each restart.
    attempt: u32,
    /// The game time at which the pause began, in seconds.
    #[serde(rename = "at")]
    game_time: f64,
    /// How long the pause has lasted.
    seconds: f64,
    /// The distinct causes, in the order in which they appeared.
    causes: Vec<String>,
}

/// The recent pauses. It serialises as a plain list.
#[derive(Default, Serialize)]
#[serde(transparent)]
pub(super) struct PauseLog {
    /// The newest pause is first.
    pauses: VecDeque<PauseRecord>,
    /// When the current pause began, in seconds on the arena's clock, or `None` during play.
    #[serde(skip)]
    began: Option<f64>,
    #[serde(skip)]
    restarts: u32,
    /// The game time of the last step, in seconds. It falls when the match is restarted.
    #[serde(skip)]
    game_time: f64,
}

impl PauseLog {
    /// Records one step, at `game_time` seconds of play. The wait before play isn't a pause.
    pub fn record(&mut self, sensed: &Sensed, game_time: f64) {
        let previous_game_time = std::mem::replace(&mut self.game_time, game_time);
        self.restarts += u32::from(game_time < previous_game_time);
        let (Status::Paused(reasons), true) = (&sensed.status, game_time > 0.0) else {
            self.began = None;
            return;
        };
        let began = *self.began.get_or_insert_with(|| {
            self.pauses.truncate(MAX_PAUSES - 1);
            let attempt = self.restarts + 1;
            self.pauses.push_front(PauseRecord {
                attempt,
                game_time,
                seconds: 0.0,
                causes: Vec::new(),
            });
            sensed.time
        });
        let PauseRecord { seconds, causes, .. } = &mut self.pauses[0];
        *seconds = sensed.time - began;
        // While the match is resuming, its faults have cleared and the reasons only announce the
        // countdown, so they aren't causes.
        for reason in reasons.iter().filter(|_| !sensed.is_resuming) {
            if causes.len() < MAX_CAUSES && !causes.contains(reason) {
                causes.push(reason.clone());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pause_keeps_its_causes_and_not_its_countdown_even_past_a_restart() {
        let mut log = PauseLog::default();
        // Each step is the arena's time, the game time, and the reason for pausing, if any.
        let steps = [
            (1.0, 0.0, "all is ready"),
            (4.0, 2.0, "no link"),
            (5.0, 2.0, "no link"),
            (6.0, 2.0, "no camera"),
            (7.0, 2.0, "stand clear"),
            (8.0, 2.0, ""),
            (9.0, 0.0, ""),
            (12.0, 1.0, "no link"),
        ];
        for (time, game_time, reason) in steps {
            let status =
                if reason.is_empty() { Status::Ready } else { Status::Paused(vec![reason.into()]) };
            let is_resuming = reason == "stand clear";
            log.record(&Sensed { time, status, is_resuming, ..Sensed::default() }, game_time);
        }
        let expected = serde_json::json!([
            { "attempt": 2, "at": 1.0, "seconds": 0.0, "causes": ["no link"] },
            { "attempt": 1, "at": 2.0, "seconds": 3.0, "causes": ["no link", "no camera"] },
        ]);
        assert_eq!(serde_json::to_value(&log).unwrap(), expected);
    }
}
