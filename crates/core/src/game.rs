//! The [`Game`] trait, which a set of rules implements, and the types that go with it.
//!
//! A seat is one strategy's slot in a match. A body is anything that moves, and a unit is a body
//! that a strategy commands.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{
    Actuation, Colour, Digest, Error, Event, Invalid, Limits, Physical, Placement, Pose, Result,
    Scene, Sensed, Setup, Stats, Strategy, team_letter,
};

/// The rules of a game, and the state of one match under them.
///
/// A game never moves a body itself. It describes the field and the bodies in a [`Setup`], sends
/// commands in [`Orders`], and reads the resulting poses from [`Sensed`]. That is why one game runs
/// unchanged in the simulator and on real robots.
///
/// # Order of calls
///
/// [`new`](Self::new) is called once, and [`reset`](Self::reset) before each match. Then, in every
/// tick until there is an [`outcome`](Self::outcome):
///
/// 1. [`view`](Self::view) tells each seat what it may know, and its strategy picks an action.
/// 2. [`act`](Self::act) turns the actions into commands for the bodies.
/// 3. [`limit_commands`](crate::limit_commands) makes the commands safe, and the environment
///    carries them out.
/// 4. [`judge`](Self::judge) applies the rules to the new poses.
/// 5. [`hash`](Self::hash) adds the new state to the match's digest, a running hash of every tick.
///
/// While the environment isn't ready, `act`, `judge` and `hash` are skipped, so game time stands
/// still.
///
/// # Determinism
///
/// The same settings, seed, actions and poses must give the same match, since replays rely on it.
/// So do no I/O, read no clock, draw random numbers only from the seed, and don't iterate over a
/// hash map. For the same result on every platform, take trigonometry from `libm`.
///
/// To offer a game to botfield's commands, also implement [`Playable`](crate::Playable).
pub trait Game: Send + Sized + 'static {
    /// The game's parameters, as its YAML settings file holds them.
    type Settings: Serialize + DeserializeOwned + Clone + Send + Sync;
    /// What one seat may know in a tick. A strategy in another process gets it serialised.
    type View: Serialize + Default + Send;
    /// What one seat does in a tick. The default must do nothing, since it stands in for a strategy
    /// that has failed or is late.
    type Action: Serialize + DeserializeOwned + Clone + Default + Send;

    /// Whether the game has fog of war, so that a seat sees less than a spectator does.
    const HAS_FOG: bool = false;
    /// Whether the rules run outside the program, in a referee. A replay then stores each of its
    /// [rulings](Self::ruling), and is played again without it.
    const HAS_REFEREE: bool = false;

    /// Replaces physical values in the settings, such as a robot's top speed, with measured ones.
    /// It is called before [`new`](Self::new). The default ignores the measurements.
    fn adapt(_settings: &mut Self::Settings, _physical: &Physical) {}

    /// Sets the longest that a match may last, in seconds. It is called before [`new`](Self::new).
    fn set_duration(settings: &mut Self::Settings, seconds: f64);

    /// Checks the settings, and divides the units among `seats` players.
    ///
    /// # Errors
    ///
    /// Fails if a setting or the number of seats can't be used. Give the setting's key in the
    /// [`Invalid`], so that the user is shown its line.
    fn new(settings: Self::Settings, seats: usize) -> Result<Self, Invalid>;

    /// Returns the strategies that come with the game, each with its name. The default has none.
    fn built_ins() -> &'static [BuiltIn<Self>] {
        &[]
    }

    /// Returns the settings in force. Strategies are told them, and replays store them.
    fn settings(&self) -> &Self::Settings;

    /// Returns the CPU time and memory that a strategy may use.
    fn limits(&self) -> Limits {
        Limits::default()
    }

    /// Returns the seats, which must not change after [`new`](Self::new). Everywhere else, a seat
    /// is an index into this list.
    fn seats(&self) -> &[Seat];

    /// Starts a new match, and returns its field and bodies.
    ///
    /// Nothing of an earlier match may remain. Copy `seed` into [`Setup::seed`], so that the
    /// simulator's noise and the strategies' seeds follow from it too.
    ///
    /// # Errors
    ///
    /// Fails if the match can't be laid out, for example because the bodies don't fit on the field.
    fn reset(&mut self, seed: u64) -> Result<Setup>;

    /// Overwrites `view` with what `seat` may know.
    ///
    /// `view` still holds that seat's last view, so that its memory can be reused.
    fn view(&self, seat: usize, sensed: &Sensed, view: &mut Self::View);

    /// Turns the actions, one for each seat, into commands for the bodies.
    ///
    /// Write them to [`Orders::commands`], which starts each tick with every body stopped. `sensed`
    /// is the state before the environment's step.
    fn act(&mut self, actions: &[Self::Action], sensed: &Sensed, orders: &mut Orders);

    /// Applies the rules after the environment's step: scores, penalties and the game's clock.
    ///
    /// Each call stands for [`Setup::tick`] seconds of game time. To move a body, for a respawn or
    /// a kick-off, push to [`Orders::placements`].
    fn judge(&mut self, sensed: &Sensed, orders: &mut Orders);

    /// Waits up to `_timeout` for the [referee](Self::HAS_REFEREE) to answer what
    /// [`judge`](Self::judge) asked, and returns whether it has. The default has nothing to await.
    fn await_ruling(&mut self, _timeout: Duration, _orders: &mut Orders) -> bool {
        true
    }

    /// Returns the error that has spoiled the match, if judging met one. The match
    /// then fails with it, and has no result. The default never fails.
    fn take_error(&mut self) -> Option<Error> {
        None
    }

    /// Returns what the [referee](Self::HAS_REFEREE) decided in the last [`reset`](Self::reset) or
    /// [`judge`](Self::judge), if anything.
    fn ruling(&self) -> Option<serde_json::Value> {
        None
    }

    /// Gives the next `reset` or `judge` a recorded [`ruling`](Self::ruling) to follow.
    fn set_next_ruling(&mut self, _ruling: serde_json::Value) {}

    /// Returns whether this match has fog of war. The default is [`HAS_FOG`](Self::HAS_FOG).
    fn has_fog(&self) -> bool {
        Self::HAS_FOG
    }

    /// Takes a seat out of the match, because its strategy has failed. The game decides whether
    /// that ends the match. If play goes on, the seat's action is the default from now on.
    fn forfeit(&mut self, seat: usize);

    /// Returns how the match ended, or `None` while it goes on.
    fn outcome(&self) -> Option<Outcome>;

    /// Returns the game time that remains, in seconds.
    fn seconds_left(&self) -> f64;

    /// Returns a team's score so far.
    fn score(&self, team: usize) -> i64;

    /// Returns a team's totals so far, for the match's result. The default has none.
    fn stats(&self, _team: usize) -> Stats {
        Stats::new()
    }

    /// Returns the colour in which a team is drawn. Use [`team_colour`](crate::team_colour), since
    /// a contest's pages do.
    fn colour(&self, team: usize) -> Colour;

    /// Adds all state that can affect the rest of the match to `digest`. The match adds the bodies'
    /// poses itself.
    fn hash(&self, digest: &mut Digest);

    /// Calls `_value` with the name and the value of each number that the simulator's web page
    /// should list. The default lists none.
    fn publish(&self, _value: &mut dyn FnMut(&str, f64)) {}

    /// Draws the match into `scene`, with each body at its pose in `poses`. Set [`Scene::size`]
    /// too.
    ///
    /// Every picture of a match is made from this: the web page, the projector and videos.
    /// They show the team's name wherever a text has its [`team_label`](crate::team_label).
    fn draw(&self, poses: &[Pose], scene: &mut Scene);

    /// Draws only what `_seat` may know, for a person who plays that seat. The default draws
    /// everything, so override it if the game [has fog](Self::HAS_FOG).
    fn draw_for(&self, _seat: usize, poses: &[Pose], scene: &mut Scene) {
        self.draw(poses, scene);
    }

    /// Draws the match for a projector, whose picture appears `_seconds` late.
    ///
    /// Draw moving things that aren't bodies, such as shots, where they will be by then. The
    /// default draws them where they are now.
    fn draw_ahead(&self, poses: &[Pose], _seconds: f64, scene: &mut Scene) {
        self.draw(poses, scene);
    }

    /// Returns the latest hits, goals and the like, for the pages' effects and sounds. They belong
    /// to the scene of [`draw`](Self::draw), or to that of [`draw_for`](Self::draw_for) if `_seat`
    /// is given, and must then tell nothing that this scene hides. The default has none.
    fn events(&self, _seat: Option<usize>, _poses: &[Pose]) -> Vec<Event> {
        Vec::new()
    }
}

impl Scene {
    /// Returns what `game` draws with its bodies at `poses`.
    pub fn of(game: &impl Game, poses: impl Iterator<Item = Pose>) -> Self {
        let mut scene = Self::default();
        game.draw(&poses.collect::<Vec<_>>(), &mut scene);
        scene
    }
}

/// Returns the score of the team that commands each of the first `bodies` bodies, or `None` for a
/// body that no seat commands.
pub fn scores_by_body(game: &impl Game, bodies: usize) -> Vec<Option<i64>> {
    let seat = |body| game.seats().iter().find(|seat| seat.units.contains(&body));
    (0..bodies).map(|body| Some(game.score(seat(body)?.team))).collect()
}

/// Returns a unit's label, such as `A0`: its team's letter and its number in that team. Returns
/// `None` if no seat commands the body.
pub fn unit_label(seats: &[Seat], body: usize) -> Option<String> {
    let team = seats.iter().find(|seat| seat.units.contains(&body))?.team;
    let units = seats.iter().filter(|seat| seat.team == team).flat_map(|seat| &seat.units);
    Some(format!("{}{}", team_letter(team), units.filter(|unit| **unit < body).count()))
}

/// A built-in strategy's name, and a function that creates the strategy.
pub type BuiltIn<G> = (&'static str, fn() -> Box<dyn Strategy<G>>);

/// One strategy's slot in a match.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Seat {
    /// The seat's team, counted from 0. Several seats may share a team.
    pub team: usize,
    /// The bodies that the seat commands, as indices into [`Setup::bodies`].
    pub units: Vec<usize>,
}

impl Seat {
    /// Creates a seat of `team` that commands these bodies.
    pub fn new(team: usize, units: Vec<usize>) -> Self {
        Self { team, units }
    }
}

/// What a game asks of the environment.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Orders {
    /// One command for each body, in the order of [`Setup::bodies`].
    pub commands: Vec<Actuation>,
    /// The bodies to move before the next step.
    pub placements: Vec<Placement>,
    /// Set this in [`Game::act`] if [predicted](Sensed::poses_are_predicted) poses aren't accurate
    /// enough to judge this tick. Smoothed poses, which also use later measurements, then reach
    /// [`Game::judge`] a few ticks later, in [`Sensed::smoothed`].
    pub wants_smoothed: bool,
}

/// How a match ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Outcome {
    /// The team that won, or `None` for a draw.
    pub winner: Option<usize>,
    /// Why the match ended, in one word, such as `kill` or `time`.
    pub reason: &'static str,
}

impl Outcome {
    /// Creates a win for a team, or a draw if `winner` is `None`.
    pub const fn new(winner: Option<usize>, reason: &'static str) -> Self {
        Self { winner, reason }
    }
}
