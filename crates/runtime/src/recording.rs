//! Writes what the loop does to a replay.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use botfield_core::{
    CameraState, Fault, Game, MatchSnapshot, Notebook, Observer, Placement, Report, Result, Status,
};

use crate::replay::{Forfeit, Notes, RecordedStep, ReplayWriter, SavedReplay, VideoEncoder};

/// Ten drawings and plots for each tick of a duel.
const THRIFTY_NOTES: usize = 60_000;

pub(crate) struct Recording<G: Game> {
    writer: ReplayWriter,
    status: Option<Status>,
    /// The newest wait. Only the one before a tick matters, since that tick is judged on it.
    held_back: Option<RecordedStep<G::Action>>,
    pub video: Option<(VideoEncoder, Rc<RefCell<Vec<CameraState>>>)>,
    /// By seat, if they are limited.
    notes_left: Option<BTreeMap<usize, usize>>,
}

impl<G: Game> Recording<G> {
    pub fn new(writer: ReplayWriter) -> Self {
        Self { writer, status: None, held_back: None, video: None, notes_left: None }
    }

    /// For other people's strategies, which could fill a disk with drawings.
    pub fn thrifty(self) -> Self {
        Self { notes_left: Some(BTreeMap::new()), ..self }
    }

    /// As [`ReplayWriter::finish`]. A failed write is reported only here, so that it never stops a match.
    pub fn finish(mut self) -> Result<SavedReplay> {
        // Waiting for the encoder any sooner would keep the robots from being stopped.
        let rest = self.video.into_iter().flat_map(|(film, _)| film.rest());
        rest.for_each(|picture| self.writer.picture(&picture));
        self.writer.finish()
    }
}

impl<G: Game> Observer<G> for Recording<G> {
    fn stepped(&mut self, moment: &MatchSnapshot<'_, G>) {
        let step = RecordedStep {
            tick: moment.ticks,
            actions: moment.actions.map(<[_]>::to_vec),
            commands: moment.commands.to_vec(),
            sensed: moment.sensed.clone(),
            digest: moment.digest.to_string(),
        };
        if step.actions.is_none() && self.status.as_ref() == Some(&step.sensed.status) {
            self.writer.flush_if_due(step.sensed.time);
            self.held_back = Some(step);
            return;
        }
        for step in self.held_back.take().iter().chain([&step]) {
            self.writer.step(step);
        }
        self.status = Some(step.sensed.status);
        if let Some((film, cameras)) = self.video.as_mut().filter(|_| step.actions.is_some()) {
            film.shoot(step.tick, &cameras.borrow())
                .for_each(|picture| self.writer.picture(&picture));
        }
    }

    fn noted(&mut self, seat: usize, tick: u64, notebook: &Notebook) {
        let mut notebook = notebook.clone();
        if let Some(seats) = &mut self.notes_left {
            let left = seats.entry(seat).or_insert(THRIFTY_NOTES);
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
