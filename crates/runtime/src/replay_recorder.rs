//! The observer that writes a match to a replay.
//!
//! A seat is one strategy's slot in a match. Notes are what a strategy draws and plots for
//! debugging.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use botfield_core::{
    CameraState, Fault, Game, MatchSnapshot, Notebook, Observer, Placement, Report, Result, Status,
};

use crate::replay::{Forfeit, Notes, RecordedStep, ReplayWriter, SavedReplay, VideoEncoder};

/// The most drawings and plotted values that a seat may store, if they are limited. This allows ten
/// for each tick of a duel, which has up to 6,000.
const MAX_NOTES_PER_SEAT: usize = 60_000;

/// The cameras whose frames go into the replay, and the encoder of those frames.
pub(crate) struct VideoCapture {
    pub encoder: VideoEncoder,
    pub cameras: Rc<RefCell<Vec<CameraState>>>,
}

/// Writes each event of a match to a replay.
pub struct ReplayRecorder<G: Game> {
    writer: ReplayWriter,
    /// The environment's status in the last step that was written, such as ready or waiting.
    status: Option<Status>,
    /// The latest step in which the match only waited for the environment, and played no tick. Of a
    /// run of such steps only the last is written, because the rules use its poses in the next
    /// tick.
    pending_wait: Option<RecordedStep<G::Action>>,
    pub(crate) video: Option<VideoCapture>,
    /// How many more notes each seat may store, or `None` if there is no limit.
    notes_left: Option<BTreeMap<usize, usize>>,
}

impl<G: Game> ReplayRecorder<G> {
    /// Creates a recorder that writes to `writer`.
    pub fn new(writer: ReplayWriter) -> Self {
        Self { writer, status: None, pending_wait: None, video: None, notes_left: None }
    }

    /// Limits each seat's notes, so that an untrusted strategy can't fill the disk with drawings.
    pub(crate) fn with_note_limit(self) -> Self {
        Self { notes_left: Some(BTreeMap::new()), ..self }
    }

    /// Completes the replay. A failed write is reported only here, so it never stops a match.
    pub fn finish(mut self) -> Result<SavedReplay> {
        // Waiting for the encoder any earlier would delay the stopping of the robots.
        let remaining = self.video.into_iter().flat_map(|video| video.encoder.finish());
        remaining.for_each(|picture| self.writer.picture(&picture));
        self.writer.finish()
    }
}

impl<G: Game> Observer<G> for ReplayRecorder<G> {
    fn stepped(&mut self, snapshot: &MatchSnapshot<'_, G>) {
        // A referee rules at the start and in each tick that is played.
        let has_ruled = self.status.is_none() || snapshot.actions.is_some();
        let step = RecordedStep {
            ruling: has_ruled.then(|| snapshot.game.ruling()).flatten().map(Box::new),
            tick: snapshot.ticks,
            actions: snapshot.actions.map(<[_]>::to_vec),
            commands: snapshot.commands.to_vec(),
            sensed: snapshot.sensed.clone(),
            digest: snapshot.digest.to_string(),
        };
        if step.actions.is_none() && self.status.as_ref() == Some(&step.sensed.status) {
            self.writer.flush_if_due(step.sensed.time);
            self.pending_wait = Some(step);
            return;
        }
        if let Some(last_wait) = self.pending_wait.take() {
            self.writer.step(&last_wait);
        }
        self.writer.step(&step);
        self.status = Some(step.sensed.status);
        if let Some(VideoCapture { encoder, cameras }) =
            self.video.as_mut().filter(|_| step.actions.is_some())
        {
            encoder
                .encode(step.tick, &cameras.borrow())
                .for_each(|picture| self.writer.picture(&picture));
        }
    }

    fn noted(&mut self, seat: usize, tick: u64, notebook: &Notebook) {
        let mut notebook = notebook.clone();
        if let Some(seats) = &mut self.notes_left {
            let left = seats.entry(seat).or_insert(MAX_NOTES_PER_SEAT);
            notebook.notes.truncate(*left);
            *left -= notebook.notes.len();
        }
        self.writer.notes(&Notes { seat, tick, notebook });
    }

    fn paused(&mut self, _: &MatchSnapshot<'_, G>, dragged: Option<Placement>) {
        dragged.iter().for_each(|placement| self.writer.drag(placement));
    }

    fn forfeited(&mut self, seat: usize, fault: &Fault) {
        self.writer.forfeit(&Forfeit { seat, fault: fault.clone() });
    }

    fn ended(&mut self, _: &MatchSnapshot<'_, G>, report: &Report) {
        self.writer.result(report);
    }
}
