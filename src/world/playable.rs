//! What a game needs beyond its rules, for processes and people to play it.

use serde::Deserialize;

use super::{Briefing, Game};

/// The version of the protocol that strategies speak.
pub(crate) const PROTOCOL: i32 = 1;

pub(crate) trait Playable: Game {
    /// The size of one unit's record in a binary reply.
    const CONTROL_BYTES: usize;
    /// How to play from the keyboard, in one line.
    const KEYS: &'static str;

    /// What `check` plays: what each match shows, its number of seats, and its settings.
    const TRIALS: &'static [(&'static str, usize, &'static str)];

    /// The built-in rival and the settings with which `check --profile` measures a strategy. No one
    /// may die in them, since that would cap the measure.
    const SPARRING: (&'static str, &'static str);

    /// What a team has done so far.
    fn shooting(&self, team: usize) -> Shooting;

    /// The binary start message.
    fn write_start(briefing: &Briefing<'_, Self>, bytes: &mut Vec<u8>);

    /// The binary state message.
    fn write_state(view: &Self::View, tick: u64, finished: bool, bytes: &mut Vec<u8>);

    /// Overwrites `action` from the units' records of a binary reply.
    fn read_controls(records: &[u8], action: &mut Self::Action);

    /// Brings an action from outside into range, and keeps only what concerns `units`. Returns
    /// advice if something in it looks like a mistake.
    fn tidy(action: &mut Self::Action, units: &[usize]) -> Option<&'static str>;

    /// Overwrites `action` with what a person's keys mean.
    fn steer(keys: Keys, units: &[usize], action: &mut Self::Action);
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Shooting {
    pub shots: u64,
    pub hits: u64,
    pub damage: u64,
}

impl std::iter::Sum for Shooting {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            shots: a.shots + b.shots,
            hits: a.hits + b.hits,
            damage: a.damage + b.damage,
        })
    }
}

/// The keys that a person holds down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Deserialize)]
pub(crate) struct Keys {
    pub up: bool,
    pub down: bool,
    pub left: bool,
    pub right: bool,
    pub trigger: bool,
}

/// Reads a binary record's fields in order. They are little-endian, and zero past its end.
pub(crate) struct Record<'a>(pub &'a [u8]);

impl Record<'_> {
    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let (field, rest) = self.0.split_first_chunk().unwrap_or((&[0; N], &[]));
        let field = *field;
        self.0 = rest;
        field
    }

    pub fn integer(&mut self) -> i32 {
        i32::from_le_bytes(self.bytes())
    }

    pub fn real(&mut self) -> f64 {
        f64::from_le_bytes(self.bytes())
    }
}
