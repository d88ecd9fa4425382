//! What a game needs beyond its rules, for processes and people to play it.

use std::path::Path;

use serde::Deserialize;

use super::{Briefing, Error, Game, ObservationEncoder, ObservationKind, Result, Wall, unit_label};

/// The version of the protocol that strategies speak.
pub const PROTOCOL: i32 = 1;

/// What the commands need of a game beyond its rules. Only [`FAMILY`](Self::FAMILY) must be given.
///
/// With the defaults, built-in strategies and programs that speak JSON can play it. The game must
/// accept two seats, since leagues and `check` play one strategy against another.
pub trait Playable: Game {
    /// What a strategy that is written for this game, or any variant of it, calls it.
    const FAMILY: &'static str;
    /// The settings that name files, which [`load_files`](Self::load_files) replaces with their content.
    const FILE_KEYS: &'static [&'static str] = &[];
    /// The size of one unit's record in a binary reply, or 0 if the game has no binary messages.
    const CONTROL_BYTES: usize = 0;
    /// How to play from the keyboard, in one line.
    const KEYS: &'static str = "This game has no keys.";

    /// What `check` plays: what each match shows, its number of seats, and its settings.
    const TRIALS: &'static [(&'static str, usize, &'static str)] = &[];

    /// The built-in rival and the settings with which `check --profile` measures a strategy. No one
    /// may die in them, since that would cap the measure. A game that no arena plays needs none.
    const SPARRING: (&'static str, &'static str) = ("idle", "");

    /// Reads `map` and the files that the settings name into them, so that they stand alone.
    /// `folder` is that of the settings' own file, if they have one.
    fn load_files(
        _: &mut Self::Settings,
        _folder: Option<&Path>,
        map: Option<&Path>,
    ) -> Result<()> {
        let error = || Error::input(format!("the game `{}` has no map", Self::FAMILY));
        map.map_or(Ok(()), |_| {
            Err(error().hint("leave out --map, or give --game; --config sets the field's size"))
        })
    }

    /// What a map's author calls a unit. None for a body that is no unit.
    fn unit_name(&self, body: usize) -> Option<String> {
        unit_label(self.seats(), body)
    }

    /// The parts of the field that units must be able to get to, each with its name and its boxes.
    fn zones(&self) -> Vec<(String, Vec<Wall>)> {
        Vec::new()
    }

    /// The names of the units and the zones that the game has placed itself, since its map doesn't.
    fn invented_places(&self) -> Vec<String> {
        Vec::new()
    }

    /// What a team has done so far.
    fn shooting(&self, _team: usize) -> ShotStatistics {
        ShotStatistics::default()
    }

    /// More keys for the start message in JSON.
    fn landmarks(_: &Briefing<'_, Self>) -> serde_json::Value {
        serde_json::json!({})
    }

    /// The binary start message.
    fn write_start(_briefing: &Briefing<'_, Self>, _bytes: &mut Vec<u8>) {}

    /// The binary state message.
    fn write_state(_view: &Self::View, _tick: u64, _finished: bool, _bytes: &mut Vec<u8>) {}

    /// Overwrites `action` from the units' records of a binary reply.
    fn read_controls(_records: &[u8], _action: &mut Self::Action) {}

    /// Brings an action from outside into range, and keeps only what concerns `units`. Returns
    /// advice if something in it looks like a mistake.
    fn tidy(_action: &mut Self::Action, _units: &[usize]) -> Option<&'static str> {
        None
    }

    /// Overwrites `action` with what a person's keys mean.
    fn steer(_keys: Keys, _view: &Self::View, _units: &[usize], _action: &mut Self::Action) {}

    /// Encodes views as a learner observes them, for a trained strategy. A game that isn't
    /// [`Learnable`](crate::Learnable) returns `None`.
    fn observation_encoder(
        &self,
        _kind: ObservationKind,
    ) -> Option<Box<dyn ObservationEncoder<Self>>> {
        None
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct ShotStatistics {
    pub shots: u64,
    pub hits: u64,
    pub damage: u64,
}

impl std::iter::Sum for ShotStatistics {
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
pub struct Keys {
    pub up: bool,
    pub down: bool,
    pub left: bool,
    pub right: bool,
    pub trigger: bool,
}

/// Keeps the last order for each of `units`, and returns advice if there was one for another.
pub fn keep_own_orders<O: Copy>(
    orders: &mut Vec<O>,
    units: &[usize],
    id_of: impl Fn(O) -> usize,
) -> Option<&'static str> {
    let has_strangers = orders.iter().any(|order| !units.contains(&id_of(*order)));
    if has_strangers || orders.len() > units.len() {
        let last_for = |id: &usize| orders.iter().copied().rfind(|order| id_of(*order) == *id);
        *orders = units.iter().filter_map(last_for).collect();
    }
    has_strangers.then_some("it commands a unit that isn't its own, which is ignored")
}

/// [`Playable::tidy`] for a list of orders, of which `parts` gives the unit and the controls.
pub fn tidy_orders<O: Copy>(
    orders: &mut Vec<O>,
    units: &[usize],
    parts: impl Fn(&mut O) -> (usize, [&mut f64; 2]),
) -> Option<&'static str> {
    let mut advice = keep_own_orders(orders, units, |mut order| parts(&mut order).0);
    for power in orders.iter_mut().flat_map(|order| parts(order).1) {
        if power.is_nan() {
            (*power, advice) = (0.0, Some("a motor command is NaN, which counts as 0"));
        }
        *power = power.clamp(-1.0, 1.0);
    }
    advice
}
