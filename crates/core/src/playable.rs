//! The [`Playable`] trait: what a game needs beyond its rules for programs and people to play it.
//!
//! A seat is one strategy's slot in a match, and a unit is a robot that a strategy commands. A
//! strategy in another process gets a start message, and then a state message in each tick, to
//! which it replies. The messages are JSON or binary.

pub mod messages;

use std::path::Path;

use serde::Deserialize;

use super::{
    Briefing, Error, Game, ObservationEncoder, ObservationKind, RefereeFile, Result, Shape, Wall,
    unit_label,
};

/// The version of the protocol that strategies speak.
pub const PROTOCOL: i32 = 1;

/// An unusual match that `botfield check` plays, to find a strategy that assumes too much.
#[derive(Debug, Clone, Copy)]
pub struct CheckScenario {
    /// What the report calls it, such as "with no obstacles".
    pub description: &'static str,
    /// The number of seats. The strategy takes the last.
    pub seats: usize,
    /// The settings, in YAML, that differ from the game's defaults.
    pub settings: &'static str,
}

/// The match that `botfield check --profile` repeats under different delays and noise, to see how
/// much they hurt a strategy.
#[derive(Debug, Clone, Copy)]
pub struct RobustnessMatch {
    /// The name of the built-in strategy to play against.
    pub opponent: &'static str,
    /// Settings in YAML under which no unit dies, since a death would cut the match short and cap
    /// its score.
    pub settings: &'static str,
}

/// Judges the first seat's play, from the game at its end and that seat's view and action at each
/// tick.
type MatchReview<G> = fn(&G, &[(<G as Game>::View, <G as Game>::Action)]) -> crate::Finding;

/// What botfield's commands need of a game beyond its rules. Only [`FAMILY`](Self::FAMILY) must be
/// given.
///
/// With the defaults, built-in strategies and programs that speak JSON can play it. The game must
/// accept two seats, since tournaments and `botfield check` play one strategy against another.
pub trait Playable: Game {
    /// The name that the game shares with its variants, such as `duel` for `duel-projected`.
    const FAMILY: &'static str;
    /// The keys of the settings that name files. [`load_files`](Self::load_files) replaces each
    /// name with the file's content.
    const FILE_KEYS: &'static [&'static str] = &[];
    /// The size of one unit's record in a binary reply, or 0 if the game has no binary messages.
    const CONTROL_BYTES: usize = 0;
    /// How to play from the keyboard, in one line.
    const KEYS: &'static str = "This game has no keys.";

    /// The extra matches that `botfield check` plays.
    const CHECK_SCENARIOS: &'static [CheckScenario] = &[];

    /// Judges a match against `idle` for `botfield check`, if the game can tell bad play from good.
    const IDLE_REVIEW: Option<MatchReview<Self>> = None;

    /// The match in which `check --profile` measures a strategy. A game that is never played on an
    /// arena can keep the default.
    const ROBUSTNESS_MATCH: RobustnessMatch = RobustnessMatch { opponent: "idle", settings: "" };

    /// Returns, as YAML, the defaults that should differ for the user's settings file `_config`,
    /// such as one that lists a whole earlier set of rules. The default changes none.
    fn defaults_for(_config: &crate::files::Document) -> Option<&'static str> {
        None
    }

    /// Returns, as YAML, the defaults that should differ for the robots of `actual`, which are the
    /// settings as they would otherwise be. What a user has set still wins. The default changes none.
    fn scaled_defaults(_defaults: &Self::Settings, _actual: &Self::Settings) -> Option<String> {
        None
    }

    /// Loads `map`, and the files that the settings name, into the settings, which then need no
    /// other file. `folder` holds the settings file, if there is one.
    fn load_files(
        _settings: &mut Self::Settings,
        _folder: Option<&Path>,
        map: Option<&Path>,
    ) -> Result<()> {
        let error = || Error::input(format!("the game `{}` has no map", Self::FAMILY));
        map.map_or(Ok(()), |_| {
            Err(error().hint("leave out --map, or give --game; --config sets the field's size"))
        })
    }

    /// Ties the final settings to the referee of a game that [has one](Game::HAS_REFEREE), before
    /// the game is created for `_seats` players.
    fn attach_referee(
        _settings: &mut Self::Settings,
        _referee: &'static RefereeFile,
        _seats: usize,
    ) -> Result<()> {
        Ok(())
    }

    /// Returns a unit's name in messages about a map, or `None` if the body is not a unit.
    fn unit_name(&self, body: usize) -> Option<String> {
        unit_label(self.seats(), body)
    }

    /// Returns the zones that units must be able to reach, each as a name and the boxes it covers.
    fn zones(&self) -> Vec<(String, Vec<Wall>)> {
        Vec::new()
    }

    /// Returns the names of the units and zones that the map omits, and so were placed by default.
    fn default_placed_names(&self) -> Vec<String> {
        Vec::new()
    }

    /// Returns a team's shots, hits and damage so far.
    fn shot_statistics(&self, _team: usize) -> ShotStatistics {
        ShotStatistics::default()
    }

    /// Returns extra keys for the JSON start message, which describe the game's fixed features.
    fn landmarks(_: &Briefing<'_, Self>) -> serde_json::Value {
        serde_json::json!({})
    }

    /// Adds the payload of the binary start message to `bytes`.
    fn write_start(_briefing: &Briefing<'_, Self>, _bytes: &mut Vec<u8>) {}

    /// Adds the payload of the binary state message to `bytes`.
    fn write_state(_view: &Self::View, _tick: u64, _finished: bool, _bytes: &mut Vec<u8>) {}

    /// Overwrites `action` from the units' records of a binary reply.
    fn read_controls(_records: &[u8], _action: &mut Self::Action) {}

    /// Clamps an untrusted action into range, and drops its orders for any but `units`. Returns
    /// advice for the strategy's author if the action looks like a mistake.
    fn sanitise(_action: &mut Self::Action, _units: &[usize]) -> Option<&'static str> {
        None
    }

    /// Overwrites `action` with the orders that a keyboard player's keys give to `units`.
    fn apply_keys(_keys: Keys, _view: &Self::View, _units: &[usize], _action: &mut Self::Action) {}

    /// Returns the encoder that turns views into a trained strategy's observations. A game that
    /// isn't [`Learnable`](crate::Learnable) returns `None`.
    fn observation_encoder(
        &self,
        _kind: ObservationKind,
    ) -> Option<Box<dyn ObservationEncoder<Self>>> {
        None
    }
}

impl From<&Wall> for messages::WallDto {
    fn from(wall: &Wall) -> Self {
        let (length, width) = match wall.shape {
            Shape::Rectangle { length, width } => (length, width),
            Shape::Circle { radius } => (2.0 * radius, 2.0 * radius),
        };
        Self { x: wall.pose.x, y: wall.pose.y, angle: wall.pose.angle, length, width }
    }
}

/// The totals of a unit's or a team's shots.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct ShotStatistics {
    /// The number of shots fired.
    pub shots: u64,
    /// The number of shots that hit.
    pub hits: u64,
    /// The health that the hits took.
    pub damage: u64,
}

impl From<ShotStatistics> for crate::Stats {
    fn from(ShotStatistics { shots, hits, damage }: ShotStatistics) -> Self {
        let totals = [("shots", shots), ("hits", hits), ("damage", damage)];
        totals.map(|(name, total)| (name.to_owned(), total as i64)).into()
    }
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
    /// Whether W or the up arrow is held.
    pub up: bool,
    /// Whether S or the down arrow is held.
    pub down: bool,
    /// Whether A or the left arrow is held.
    pub left: bool,
    /// Whether D or the right arrow is held.
    pub right: bool,
    /// Whether Space is held.
    pub trigger: bool,
}

impl Keys {
    /// Returns the commands of a wheeled robot's left and right motor.
    pub fn motors(self) -> [f64; 2] {
        const FORWARD_POWER: f64 = 0.75;
        // Full power would spin a robot faster than anyone can aim.
        const TURN_POWER: f64 = 0.25;
        let axis = |plus: bool, minus: bool| f64::from(plus) - f64::from(minus);
        let forward = axis(self.up, self.down) * FORWARD_POWER;
        let turn = axis(self.left, self.right) * TURN_POWER;
        [forward - turn, forward + turn]
    }
}

/// Keeps the last order for each of `units`, and returns advice if any order was for another unit.
pub fn keep_own_orders<O: Copy>(
    orders: &mut Vec<O>,
    units: &[usize],
    id_of: impl Fn(O) -> usize,
) -> Option<&'static str> {
    let has_foreign_orders = orders.iter().any(|order| !units.contains(&id_of(*order)));
    if has_foreign_orders || orders.len() > units.len() {
        let last_for = |id: &usize| orders.iter().copied().rfind(|order| id_of(*order) == *id);
        *orders = units.iter().filter_map(last_for).collect();
    }
    has_foreign_orders.then_some("it commands a unit that isn't its own, which is ignored")
}

/// Implements [`Playable::sanitise`] for orders with two motor commands, each from -1 to 1. `parts`
/// returns an order's unit and its two commands.
pub fn sanitise_orders<O: Copy>(
    orders: &mut Vec<O>,
    units: &[usize],
    parts: impl Fn(&mut O) -> (usize, [&mut f64; 2]),
) -> Option<&'static str> {
    let mut advice = keep_own_orders(orders, units, |mut order| parts(&mut order).0);
    for power in orders.iter_mut().flat_map(|order| parts(order).1) {
        if power.is_nan() {
            *power = 0.0;
            advice = Some("a motor command is NaN, which counts as 0");
        }
        *power = power.clamp(-1.0, 1.0);
    }
    advice
}
