//! When the picture is searched, and on which thread.

use std::sync::mpsc::{Receiver, Sender, channel};

use botfield_core::Result;

use super::align::Detection;
use super::search::{Quest, Reject, Search};
use crate::Frame;
use crate::opencv::Pass;

/// Seconds between searches while nothing is lost. They find a duplicate that is brought in.
const ROUTINE: f64 = 2.0;
/// Seconds between searches that try every pass. A pale duplicate must be known before its marker is
/// lost, or the search for that would take it for the real one.
const EXHAUSTIVE: f64 = 10.0;
/// Frames between searches for markers that have been away for long, or were never seen.
const PATIENT_FRAMES: u32 = 3;
/// Frames between a site's searches with OpenCV's defaults, which cost as much as three others. At
/// 30 a second, a marker that only they find is back before the arena gives it up.
const STOCK_FRAMES: u32 = 9;
/// Pixels to a cell that a search at half the size needs.
const HALVING_CELL: f64 = 6.0;

/// How a follower searches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Searching {
    /// Within the frame, so that a recording gives the same poses every time.
    InStep,
    /// On a thread of its own, so that a lost marker never delays the others.
    Alongside,
}

/// What was found in the frame that was taken at this time, and what was rejected.
type Answer = Result<(Vec<Detection>, f64, Vec<Reject>)>;

enum Worker {
    InStep(Box<Search>),
    Alongside { quests: Sender<(Frame, Quest)>, answers: Receiver<Answer>, is_busy: bool },
}

pub(super) struct Searcher {
    worker: Worker,
    /// The passes in their order, each with the frames that must lie between two of its runs.
    schedule: [(Pass, u32); 3],
    is_exhaustive: bool,
    searched_at: f64,
    exhausted_at: f64,
    /// Frames since each pass of the schedule was planned. The first is part of every search.
    since: [u32; 3],
}

impl Searcher {
    /// `cell` is the pixels to a cell of a site's smallest marker. Without it, no pass is spared.
    pub fn new(mut search: Search, searching: Searching, cell: Option<f64>) -> Self {
        let schedule = match cell {
            Some(HALVING_CELL..) => {
                [(Pass::Half, 0), (Pass::Full, PATIENT_FRAMES), (Pass::Stock, STOCK_FRAMES)]
            }
            Some(_) => [(Pass::Full, 0), (Pass::Half, 0), (Pass::Stock, STOCK_FRAMES)],
            None => [(Pass::Full, 0), (Pass::Half, 0), (Pass::Stock, 0)],
        };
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
        Self {
            worker,
            schedule,
            is_exhaustive: cell.is_none(),
            searched_at: f64::NEG_INFINITY,
            exhausted_at: f64::NEG_INFINITY,
            since: [u32::MAX; 3],
        }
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
        let passes = self.plan(frame.time, !quest.lost.is_empty(), is_urgent)?;
        let is_time = passes.len() == self.schedule.len()
            && (frame.time - self.exhausted_at).abs() >= EXHAUSTIVE;
        self.exhausted_at = if is_time { frame.time } else { self.exhausted_at };
        let quest = Quest { passes, is_exhaustive: self.is_exhaustive || is_time, ..quest };
        match &mut self.worker {
            Worker::InStep(search) => Some(answer(search, frame, quest)),
            Worker::Alongside { quests, is_busy, .. } => {
                *is_busy = quests.send((frame.clone(), quest)).is_ok();
                None
            }
        }
    }

    /// Either way, a marker that comes back is found within two frames.
    fn plan(&mut self, time: f64, any_is_lost: bool, is_urgent: bool) -> Option<Vec<Pass>> {
        let is_due = any_is_lost && (is_urgent || self.since[0] >= PATIENT_FRAMES);
        if !is_due && (time - self.searched_at).abs() < ROUTINE {
            return None;
        }
        self.searched_at = time;
        let due = self
            .schedule
            .iter()
            .zip(&mut self.since)
            .filter(|((_, frames), since)| **since >= *frames);
        let plan = |((pass, _), since): (&(Pass, u32), &mut u32)| {
            *since = 0;
            *pass
        };
        Some(due.map(plan).collect())
    }
}

fn answer(search: &mut Search, frame: &Frame, quest: Quest) -> Answer {
    Ok((search.run(&frame.picture, quest)?, frame.time, std::mem::take(&mut search.rejects)))
}
