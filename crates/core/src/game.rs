//! What a set of rules must provide.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{
    Actuation, Colour, Digest, Invalid, Limits, Physical, Placement, Pose, Result, Scene, Sensed,
    Setup, Strategy, team_letter,
};

/// Pure rules: no I/O, no clock, and chance only from the seed.
///
/// A tick is [`act`](Self::act), then a step of the environment, then [`judge`](Self::judge).
pub trait Game: Send + Sized + 'static {
    /// The rules' numbers, as a settings file holds them.
    type Settings: Serialize + DeserializeOwned + Clone + Send + Sync;
    /// What one seat may know.
    type View: Serialize + Default + Send;
    /// What one seat does in a tick. The default does nothing.
    type Action: Serialize + DeserializeOwned + Clone + Default + Send;

    /// Whether a seat sees less than a spectator does.
    const HAS_FOG: bool = false;

    /// Replaces the settings' physical values with those that were measured.
    fn adapt(_settings: &mut Self::Settings, _physical: &Physical) {}

    /// Sets how long a match may last.
    fn set_duration(settings: &mut Self::Settings, seconds: f64);

    /// Checks the settings, and deals the units to `seats` players.
    fn new(settings: Self::Settings, seats: usize) -> Result<Self, Invalid>;

    /// The built-in strategies, by name.
    fn built_ins() -> &'static [BuiltIn<Self>] {
        &[]
    }

    /// The settings in force.
    fn settings(&self) -> &Self::Settings;

    /// What a strategy of this game may use.
    fn limits(&self) -> Limits {
        Limits::default()
    }

    /// Who plays. The order is that of the strategies.
    fn seats(&self) -> &[Seat];

    /// Begins a new match, and describes its physics.
    fn reset(&mut self, seed: u64) -> Result<Setup>;

    /// Overwrites `view` with what `seat` may know.
    fn view(&self, seat: usize, sensed: &Sensed, view: &mut Self::View);

    /// Turns one action from each seat into commands for the bodies.
    fn act(&mut self, actions: &[Self::Action], sensed: &Sensed, orders: &mut Orders);

    /// Applies the rules to what the step brought, and ends the tick.
    fn judge(&mut self, sensed: &Sensed, orders: &mut Orders);

    /// Takes a seat whose strategy failed out of the match.
    fn forfeit(&mut self, seat: usize);

    /// How the match ended, once it has.
    fn outcome(&self) -> Option<Outcome>;

    /// Until time is up.
    fn seconds_left(&self) -> f64;

    /// A team's score so far.
    fn score(&self, team: usize) -> i64;

    /// The colour in which a team is drawn.
    fn colour(&self, team: usize) -> Colour;

    /// Adds all of the rules' state to `digest`.
    fn hash(&self, digest: &mut Digest);

    /// Names the numbers that a person may want to watch.
    fn publish(&self, _value: &mut dyn FnMut(&str, f64)) {}

    /// Draws the match with its bodies at `poses`.
    fn draw(&self, poses: &[Pose], scene: &mut Scene);

    /// The same with only what `_seat` may know, for a person who plays it.
    fn draw_for(&self, _seat: usize, poses: &[Pose], scene: &mut Scene) {
        self.draw(poses, scene);
    }

    /// The same for a projector, whose light lands late: what moves and is no body is drawn where it
    /// will be in `_seconds`.
    fn draw_ahead(&self, poses: &[Pose], _seconds: f64, scene: &mut Scene) {
        self.draw(poses, scene);
    }
}

/// For each of `bodies` bodies, the score of the team that commands it.
pub fn scores_by_body(game: &impl Game, bodies: usize) -> Vec<Option<i64>> {
    let seat = |body| game.seats().iter().find(|seat| seat.units.contains(&body));
    (0..bodies).map(|body| Some(game.score(seat(body)?.team))).collect()
}

/// Its team's letter and its number in that team, if a seat commands it.
pub fn unit_label(seats: &[Seat], body: usize) -> Option<String> {
    let team = seats.iter().find(|seat| seat.units.contains(&body))?.team;
    let units = seats.iter().filter(|seat| seat.team == team).flat_map(|seat| &seat.units);
    Some(format!("{}{}", team_letter(team), units.filter(|unit| **unit < body).count()))
}

/// A built-in strategy's name, and how to make one.
pub type BuiltIn<G> = (&'static str, fn() -> Box<dyn Strategy<G>>);

/// A place for one player.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Seat {
    /// Teams count from 0. Several seats may share one.
    pub team: usize,
    /// The bodies that it commands.
    pub units: Vec<usize>,
}

impl Seat {
    /// A seat of `team` that commands these bodies.
    pub fn new(team: usize, units: Vec<usize>) -> Self {
        Self { team, units }
    }
}

/// What the rules ask of the environment.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Orders {
    /// One for each body.
    pub commands: Vec<Actuation>,
    /// Bodies to move before the next step.
    pub placements: Vec<Placement>,
    /// Set in [`Game::act`] if [provisional](Sensed::is_provisional) poses won't do for this tick.
    /// Those that pictures confirm then reach [`Game::judge`] in [`Sensed::smoothed`], a few ticks later.
    pub wants_smoothed: bool,
}

/// The end of a match.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Outcome {
    /// The team that won, or none for a draw.
    pub winner: Option<usize>,
    /// One word, such as `kill` or `time`.
    pub reason: &'static str,
}

impl Outcome {
    /// A win for a team, or a draw.
    pub const fn new(winner: Option<usize>, reason: &'static str) -> Self {
        Self { winner, reason }
    }
}
