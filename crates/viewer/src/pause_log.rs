//! Why matches were paused, for an operator who looked away while it happened.

use std::collections::VecDeque;

use botfield_core::{Sensed, Status};
use serde::Serialize;

/// The pauses that are kept, and the causes of each.
const MOST_PAUSES: usize = 50;
const MOST_CAUSES: usize = 8;

#[derive(Debug, PartialEq, Serialize)]
struct Pause {
    /// Counts from 1, and goes up with each restart.
    attempt: u32,
    /// Seconds of play before it, and its own length so far.
    at: f64,
    seconds: f64,
    /// In the order in which they came.
    causes: Vec<String>,
}

#[derive(Default, Serialize)]
#[serde(transparent)]
pub(super) struct PauseLog {
    /// Newest first.
    pauses: VecDeque<Pause>,
    /// When the present pause began, on the arena's clock.
    #[serde(skip)]
    began: Option<f64>,
    #[serde(skip)]
    restarts: u32,
    #[serde(skip)]
    played: f64,
}

impl PauseLog {
    /// Takes a step, after `played` seconds of play.
    pub fn note(&mut self, sensed: &Sensed, played: f64) {
        self.restarts += u32::from(played < std::mem::replace(&mut self.played, played));
        let (Status::Paused(lines), true) = (&sensed.status, played > 0.0) else {
            self.began = None;
            return;
        };
        let began = *self.began.get_or_insert_with(|| {
            self.pauses.truncate(MOST_PAUSES - 1);
            let attempt = self.restarts + 1;
            self.pauses.push_front(Pause { attempt, at: played, seconds: 0.0, causes: Vec::new() });
            sensed.time
        });
        let Pause { seconds, causes, .. } = &mut self.pauses[0];
        *seconds = sensed.time - began;
        for line in lines.iter().filter(|_| !sensed.is_resuming) {
            if causes.len() < MOST_CAUSES && !causes.contains(line) {
                causes.push(line.clone());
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
        for (time, played, line) in steps {
            let status =
                if line.is_empty() { Status::Ready } else { Status::Paused(vec![line.into()]) };
            let is_resuming = line == "stand clear";
            log.note(&Sensed { time, status, is_resuming, ..Sensed::default() }, played);
        }
        let expected = serde_json::json!([
            { "attempt": 2, "at": 1.0, "seconds": 0.0, "causes": ["no link"] },
            { "attempt": 1, "at": 2.0, "seconds": 3.0, "causes": ["no link", "no camera"] },
        ]);
        assert_eq!(serde_json::to_value(&log).unwrap(), expected);
    }
}
