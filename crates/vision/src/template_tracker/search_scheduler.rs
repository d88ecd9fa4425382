//! Schedules searches of the whole picture, and runs them inline or on a background thread.
//!
//! A pass is one run of OpenCV's quad detector, at one resolution and with one set of parameters. A
//! cell is one square of a marker's black and white grid. A duplicate is a second printed copy of a
//! marker.

use std::sync::mpsc::{Receiver, Sender, channel};

use botfield_core::Result;

use super::detection::Detection;
use super::detector::{MarkerDetector, RejectedQuad, SearchRequest};
use crate::Frame;
use crate::opencv::SearchPass;

/// The seconds between searches while no marker is lost. These find a newly added duplicate.
const ROUTINE_INTERVAL: f64 = 2.0;
/// The seconds between searches that try every pass. These find a faint duplicate early. If it were
/// first found while the real marker is covered, it would be taken for the real one.
const EXHAUSTIVE_INTERVAL: f64 = 10.0;
/// The frames between searches for markers that have long been lost, or were never seen.
const RETRY_FRAMES: u32 = 3;
/// The frames between passes with OpenCV's default parameters, which cost as much as three other
/// passes. At 30 frames a second this is 0.3 s, so a marker that only this pass finds is found
/// again before the arena declares its robot lost.
const DEFAULTS_PASS_FRAMES: u32 = 9;
/// The smallest cell, in pixels, for which the half-resolution pass goes first.
const MIN_CELL_FOR_HALF_PASS: f64 = 6.0;

/// Where searches of the whole picture run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SearchMode {
    /// Within the call that tracks the frame, so that a recording gives the same poses every time.
    Inline,
    /// On a thread of its own, so that a lost marker never delays the others.
    Background,
}

/// The outcome of one search.
pub(super) struct SearchResult {
    pub found: Vec<Detection>,
    /// The capture time of the frame that was searched, in seconds.
    pub time: f64,
    pub rejected_quads: Vec<RejectedQuad>,
}

/// A pass, and the fewest frames between two of its runs.
#[derive(Clone, Copy)]
struct ScheduledPass {
    pass: SearchPass,
    min_frames: u32,
}

enum Worker {
    Inline(Box<MarkerDetector>),
    Background {
        requests: Sender<(Frame, SearchRequest)>,
        results: Receiver<Result<SearchResult>>,
        is_busy: bool,
    },
}

/// Decides in which frames to search, and with which passes.
pub(super) struct SearchScheduler {
    worker: Worker,
    /// The passes, in the order in which they are tried.
    schedule: [ScheduledPass; 3],
    is_exhaustive: bool,
    searched_at: f64,
    exhaustive_at: f64,
    /// The frames since each pass of the schedule was last due.
    frames_since_pass: [u32; 3],
}

impl SearchScheduler {
    /// Creates a scheduler. `cell_pixels` is the cell size of the smallest marker. Without it,
    /// every search tries every pass.
    pub fn new(
        mut detector: MarkerDetector,
        search_mode: SearchMode,
        cell_pixels: Option<f64>,
    ) -> Self {
        let every = |min_frames, pass| ScheduledPass { pass, min_frames };
        let always = |pass| every(0, pass);
        let schedule = match cell_pixels {
            Some(MIN_CELL_FOR_HALF_PASS..) => [
                always(SearchPass::Half),
                every(RETRY_FRAMES, SearchPass::Full),
                every(DEFAULTS_PASS_FRAMES, SearchPass::Defaults),
            ],
            Some(_) => [
                always(SearchPass::Full),
                always(SearchPass::Half),
                every(DEFAULTS_PASS_FRAMES, SearchPass::Defaults),
            ],
            None => [SearchPass::Full, SearchPass::Half, SearchPass::Defaults].map(always),
        };
        let worker = match search_mode {
            SearchMode::Inline => Worker::Inline(Box::new(detector)),
            SearchMode::Background => {
                let (requests, inbox) = channel::<(Frame, SearchRequest)>();
                let (outbox, results) = channel();
                std::thread::spawn(move || {
                    inbox.iter().try_for_each(|(frame, request)| {
                        outbox.send(run_search(&mut detector, &frame, request))
                    })
                });
                Worker::Background { requests, results, is_busy: false }
            }
        };
        Self {
            worker,
            schedule,
            is_exhaustive: cell_pixels.is_none(),
            searched_at: f64::NEG_INFINITY,
            exhaustive_at: f64::NEG_INFINITY,
            frames_since_pass: [u32::MAX; 3],
        }
    }

    /// Makes a search due in the next frame.
    pub fn search_soon(&mut self) {
        self.searched_at = f64::NEG_INFINITY;
    }

    /// Starts a search if one is due, and returns the result of any that has finished. Call this
    /// once for every frame. `is_urgent` says that a marker was lost only recently.
    pub fn step(
        &mut self,
        frame: &Frame,
        request: SearchRequest,
        is_urgent: bool,
    ) -> Option<Result<SearchResult>> {
        self.frames_since_pass = self.frames_since_pass.map(|frames| frames.saturating_add(1));
        if let Worker::Background { results, is_busy: is_busy @ true, .. } = &mut self.worker {
            return results.try_recv().ok().inspect(|_| *is_busy = false);
        }
        let passes = self.due_passes(frame.time, !request.lost.is_empty(), is_urgent)?;
        let is_exhaustive_due = passes.len() == self.schedule.len()
            && (frame.time - self.exhaustive_at).abs() >= EXHAUSTIVE_INTERVAL;
        self.exhaustive_at = if is_exhaustive_due { frame.time } else { self.exhaustive_at };
        let request = SearchRequest {
            passes,
            is_exhaustive: self.is_exhaustive || is_exhaustive_due,
            ..request
        };
        match &mut self.worker {
            Worker::Inline(detector) => Some(run_search(detector, frame, request)),
            Worker::Background { requests, is_busy, .. } => {
                *is_busy = requests.send((frame.clone(), request)).is_ok();
                None
            }
        }
    }

    /// Returns the passes to run in this frame, if a search is due. A lost marker is searched for
    /// in every frame if `is_urgent`, and otherwise every [`RETRY_FRAMES`] frames.
    fn due_passes(
        &mut self,
        time: f64,
        any_is_lost: bool,
        is_urgent: bool,
    ) -> Option<Vec<SearchPass>> {
        // The first pass is part of every search.
        let frames_since_search = self.frames_since_pass[0];
        let is_due = any_is_lost && (is_urgent || frames_since_search >= RETRY_FRAMES);
        if !is_due && (time - self.searched_at).abs() < ROUTINE_INTERVAL {
            return None;
        }
        self.searched_at = time;
        let due =
            self.schedule.iter().zip(&mut self.frames_since_pass).filter(
                |(scheduled, frames_since_pass)| **frames_since_pass >= scheduled.min_frames,
            );
        let mark_as_run = |(scheduled, frames_since_pass): (&ScheduledPass, &mut u32)| {
            *frames_since_pass = 0;
            scheduled.pass
        };
        Some(due.map(mark_as_run).collect())
    }
}

fn run_search(
    detector: &mut MarkerDetector,
    frame: &Frame,
    request: SearchRequest,
) -> Result<SearchResult> {
    let found = detector.run(&frame.picture, request)?;
    Ok(SearchResult {
        found,
        time: frame.time,
        rejected_quads: std::mem::take(&mut detector.rejected_quads),
    })
}
