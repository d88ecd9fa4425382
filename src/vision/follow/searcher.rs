//! When the picture is searched, and on which thread.

use std::sync::mpsc::{Receiver, Sender, channel};

use super::align::Found;
use super::search::{Detail, Quest, Search};
use crate::vision::Frame;
use crate::world::{Outline, Result};

/// Seconds between searches while nothing is lost. They find a duplicate that is brought in.
const ROUTINE: f64 = 2.0;
/// Frames between searches for markers that have been away for long, or were never seen.
const PATIENT_FRAMES: u32 = 3;

/// How a follower searches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Searching {
    /// Within the frame, so that a recording gives the same poses every time.
    InStep,
    /// On a thread of its own, so that a lost marker never delays the others.
    Alongside,
}

/// What was found in the frame that was taken at this time, and what was rejected.
type Answer = Result<(Vec<Found>, f64, Vec<Outline>)>;

enum Worker {
    InStep(Box<Search>),
    Alongside { quests: Sender<(Frame, Quest)>, answers: Receiver<Answer>, is_busy: bool },
}

pub(super) struct Searcher {
    worker: Worker,
    /// Whether markers are large enough to be found at half the detail.
    halving_works: bool,
    searched_at: f64,
    /// Frames since the last search, and since the last in full detail.
    since: [u32; 2],
}

impl Searcher {
    pub fn new(mut search: Search, searching: Searching, halving_works: bool) -> Self {
        let worker = match searching {
            Searching::InStep => Worker::InStep(Box::new(search)),
            Searching::Alongside => {
                let ((quests, inbox), (outbox, answers)) = (channel::<(Frame, Quest)>(), channel());
                std::thread::spawn(move || {
                    inbox.iter().try_for_each(|(frame, quest)| {
                        outbox.send(answer(&mut search, &frame, quest))
                    })
                });
                Worker::Alongside { quests, answers, is_busy: false }
            }
        };
        Self { worker, halving_works, searched_at: f64::NEG_INFINITY, since: [u32::MAX; 2] }
    }

    /// Has the next frame searched.
    pub fn hurry(&mut self) {
        self.searched_at = f64::NEG_INFINITY;
    }

    /// Called for every frame. Returns what a search has found since the last call, if one ended.
    pub fn step(&mut self, frame: &Frame, quest: Quest, is_urgent: bool) -> Option<Answer> {
        self.since = self.since.map(|frames| frames.saturating_add(1));
        if let Worker::Alongside { answers, is_busy: is_busy @ true, .. } = &mut self.worker {
            return answers.try_recv().ok().inspect(|_| *is_busy = false);
        }
        let quest =
            Quest { details: self.plan(frame.time, !quest.lost.is_empty(), is_urgent)?, ..quest };
        match &mut self.worker {
            Worker::InStep(search) => Some(answer(search, frame, quest)),
            Worker::Alongside { quests, is_busy, .. } => {
                *is_busy = quests.send((frame.clone(), quest)).is_ok();
                None
            }
        }
    }

    /// Either way, a marker that comes back is found within two frames.
    fn plan(&mut self, time: f64, any_is_lost: bool, is_urgent: bool) -> Option<Vec<Detail>> {
        let is_due = any_is_lost && (is_urgent || self.since[0] >= PATIENT_FRAMES);
        if !is_due && (time - self.searched_at).abs() < ROUTINE {
            return None;
        }
        let details = match (self.halving_works, self.since[1] >= PATIENT_FRAMES) {
            (true, true) => vec![Detail::Half, Detail::Full],
            (true, false) => vec![Detail::Half],
            (false, _) => vec![Detail::Full, Detail::Half],
        };
        (self.searched_at, self.since[0]) = (time, 0);
        if details.contains(&Detail::Full) {
            self.since[1] = 0;
        }
        Some(details)
    }
}

fn answer(search: &mut Search, frame: &Frame, quest: Quest) -> Answer {
    Ok((search.run(&frame.picture, quest)?, frame.time, std::mem::take(&mut search.rejects)))
}
