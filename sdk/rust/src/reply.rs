//! Collects a strategy's commands and drawings during a tick, and encodes them as its reply.
//!
//! A unit is a robot or a fish, and a control is one unit's command. Notes are drawings and plotted
//! values for debugging.

use crate::advice;
use crate::messages::{self, note_kind, ControlHeader, NoteDto, ReplyExtra};
use crate::record::{FixedLayout, FixedText};

/// The most notes in one reply. Later ones are dropped.
const MAX_NOTES: usize = 256;

/// A game's record of one unit's command.
pub trait UnitControl: FixedLayout + Copy {
    /// Returns the id of the unit that the command is for.
    fn unit_id(&self) -> i32;
}

/// The reply to the current tick, with commands of type `C`.
#[derive(Debug, Clone, Default)]
pub struct Reply<C> {
    controls: Vec<C>,
    pub notes: Notes,
}

impl<C: UnitControl> Reply<C> {
    /// Begins a tick with no notes, and with the default command of each of the strategy's units.
    pub fn begin(&mut self, controls: impl Iterator<Item = C>) {
        self.controls.clear();
        self.controls.extend(controls);
        self.notes.records.clear();
    }

    /// Returns a unit's command. Panics if the unit is not the strategy's.
    #[track_caller]
    pub fn control(&mut self, id: i32) -> &mut C {
        match self.controls.iter_mut().find(|control| control.unit_id() == id) {
            Some(control) => control,
            None => panic!("unit {id} is not yours: command those in world.mine()"),
        }
    }

    /// Clamps a motor command to the range from -1 to 1. NaN becomes 0, with one warning a match.
    #[track_caller]
    pub fn clamp_command(&self, value: f64) -> f64 {
        if !value.is_nan() {
            return value.clamp(-1.0, 1.0);
        }
        advice::warn("a motor command is NaN, which counts as 0");
        0.0
    }

    /// Adds the payload of the reply message to the end of `bytes`.
    pub fn append_to(&self, bytes: &mut Vec<u8>, name: &str, tick: i32) {
        let message = messages::Reply {
            header: ControlHeader {
                total_units: self.controls.len() as i32,
                is_crashed: 0,
                name: FixedText::new(name),
            },
            controls: self.controls.iter().copied(),
            extra: ReplyExtra { tick, total_notes: self.notes.records.len() as i32 },
            notes: self.notes.records.iter().copied(),
        };
        message.append_to(bytes);
    }
}

/// The drawings and the plotted values of one tick. Points are `(x, y)`, in metres.
/// A [`NoteDto`] is a note's binary record. Its numbers `a` and `b` are a point, or `a` is a
/// plotted value. `c` and `d` are a line's other end, or `c` is a circle's radius.
#[derive(Debug, Clone, Default)]
pub struct Notes {
    records: Vec<NoteDto>,
}

impl Notes {
    pub fn add_line(&mut self, (a, b): (f64, f64), (c, d): (f64, f64), colour: u32) {
        self.add(NoteDto { kind: note_kind::LINE, colour, a, b, c, d, ..NoteDto::default() });
    }

    pub fn add_circle(&mut self, (a, b): (f64, f64), radius: f64, colour: u32) {
        let kind = note_kind::CIRCLE;
        self.add(NoteDto { kind, colour, a, b, c: radius, ..NoteDto::default() });
    }

    pub fn add_text(&mut self, (a, b): (f64, f64), text: &str, colour: u32) {
        let text = FixedText::new(text);
        self.add(NoteDto { kind: note_kind::TEXT, colour, a, b, text, ..NoteDto::default() });
    }

    pub fn add_plot(&mut self, name: &str, value: f64) {
        let text = FixedText::new(name);
        self.add(NoteDto { kind: note_kind::PLOT, a: value, text, ..NoteDto::default() });
    }

    fn add(&mut self, note: NoteDto) {
        let is_finite = [note.a, note.b, note.c, note.d].iter().all(|number| number.is_finite());
        if self.records.len() < MAX_NOTES && is_finite {
            self.records.push(note);
        }
    }
}
