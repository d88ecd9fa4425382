//! Replays: MCAP files with JSON messages. `docs/reference/replays.md` describes the format.
//!
//! A seat is one strategy's slot in a match, and a body is anything that moves. A digest is a hash
//! of every tick's state so far. The safety stage is the filter that limits motor commands near
//! walls and edges. The rig is the virtual hardware: simulated cameras, projector and robots.

mod overwriting;
mod playback;
mod reader;
mod schema;
mod video;
mod writer;

use botfield_control::Profile;
use botfield_core::paint::Mesh;
use botfield_core::{
    Actuation, Colour, Error, Fault, Game, Notebook, Placement, Report, Result, Sensed, TeamNames,
};
pub use overwriting::{
    check_replaceable, is_repeatable, is_replay, require_not_a_replay, write_replay,
};
pub use playback::Playback;
pub use reader::ReplayReader;
use serde::{Deserialize, Serialize};
pub use video::RecordedFrame;
pub(crate) use video::VideoEncoder;
pub use writer::{ReplayWriter, SavedReplay};

use crate::strategy::StrategyIdentity;

const FORMAT_VERSION: u32 = 2;
/// Raise this whenever the physics, the estimator or the safety stage gives different numbers,
/// because an older replay can then no longer be simulated again.
pub(crate) const SIMULATOR_REVISION: u32 = 3;

const HEADER_TOPIC: &str = "/match";
const STEP_TOPIC: &str = "/step";
const FORFEIT_TOPIC: &str = "/forfeit";
/// The topic of the bodies that the operator drags during a pause.
const DRAG_TOPIC: &str = "/drag";
/// The topic of what strategies print, draw and plot.
const NOTES_TOPIC: &str = "/notes";
/// The topic of camera frames.
const PICTURE_TOPIC: &str = "/camera";
const RESULT_TOPIC: &str = "/result";

/// The first message of a replay, with everything needed to set the match up again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ReplayHeader {
    /// The game's name, as `--game` takes it.
    pub game: String,
    /// Whether a referee in Python judged the match. The steps then hold its rulings.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_referee: bool,
    /// Where the match was played.
    pub mode: EnvironmentKind,
    /// The seed of the match's random numbers.
    pub seed: u64,
    /// The name of each seat's strategy.
    pub seats: Vec<String>,
    /// Each team's own colour, for a contest's match. Otherwise a team has its side's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub colours: Vec<Colour>,
    /// What each seat's strategy was, for a match on an arena. Older replays have none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub strategies: Vec<StrategyIdentity>,
    /// The game's settings, including the physical values that were measured for the arena.
    pub settings: serde_json::Value,
    /// The delays, noise and motor response that were simulated, or assumed of the arena.
    pub profile: Profile,
    /// The simulator's revision, for a simulated match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub simulator: Option<u32>,
    /// The seed from which the virtual hardware was generated, for a match that was played on it.
    #[serde(rename = "rig", default, skip_serializing_if = "Option::is_none")]
    pub rig_seed: Option<u64>,
    /// Whether running the same command again would reproduce the match, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeatable: Option<bool>,
    /// For a replay with video, the first camera's name and the mesh that maps the field onto its
    /// frames.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub video: Option<(String, Mesh)>,
}

impl ReplayHeader {
    /// Describes a match of `game`, which is called `name`. The [`MatchRunner`](crate::MatchRunner)
    /// fills in the seats.
    ///
    /// # Errors
    ///
    /// Fails if the game's settings can't be written as JSON.
    pub fn new<G: Game>(
        name: &str,
        game: &G,
        mode: EnvironmentKind,
        seed: u64,
        profile: Profile,
    ) -> Result<Self> {
        let settings = serde_json::to_value(game.settings())
            .map_err(|error| Error::failure(error.to_string()))?;
        let simulator = (mode == EnvironmentKind::Sim).then_some(SIMULATOR_REVISION);
        Ok(Self {
            game: name.into(),
            has_referee: G::HAS_REFEREE,
            mode,
            seed,
            seats: Vec::new(),
            colours: Vec::new(),
            strategies: Vec::new(),
            settings,
            profile,
            simulator,
            rig_seed: None,
            repeatable: None,
            video: None,
        })
    }

    /// Returns the names and colours of the teams that play `game` in this match.
    pub fn team_names(&self, game: &impl Game) -> TeamNames {
        TeamNames::new(game.seats(), &self.seats).with_colours(&self.colours)
    }
}

/// The kind of environment in which a match is played.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EnvironmentKind {
    /// The simulator.
    Sim,
    /// An arena of real robots, or the virtual rig that stands in for one.
    Arena,
}

/// One step of the environment.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RecordedStep<A> {
    /// The number of ticks played, including this step's.
    pub tick: u64,
    /// Each seat's action, or `None` if the match only waited in this step.
    pub actions: Option<Vec<A>>,
    /// The command sent to each body, after the safety stage.
    pub commands: Vec<Actuation>,
    /// What the environment reported after the step.
    pub sensed: Sensed,
    /// What the game's referee decided in this step, if it has one and it changed anything.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ruling: Option<Box<serde_json::Value>>,
    /// The digest of the match up to this step.
    pub digest: String,
}

/// A strategy's failure, by which its seat forfeits.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Forfeit {
    /// The seat that forfeits.
    pub seat: usize,
    /// How the strategy failed.
    #[serde(flatten)]
    pub fault: Fault,
}

/// What a strategy printed, drew and plotted. Notes have their own topic, so that they can be left
/// out of a copy for other teams.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Notes {
    /// The strategy's seat.
    pub seat: usize,
    /// The tick that the strategy was working on.
    pub tick: u64,
    /// The printed text, drawings and plotted values.
    #[serde(flatten)]
    pub notebook: Notebook,
}

/// Any message after the header.
#[expect(clippy::large_enum_variant, reason = "nearly every entry is a step")]
pub enum ReplayEntry<A> {
    /// A step of the environment.
    Step(RecordedStep<A>),
    /// A strategy's failure.
    Forfeit(Forfeit),
    /// A body that the operator moved during a pause.
    Drag(Placement),
    /// A strategy's output.
    Notes(Notes),
    /// A camera frame.
    Picture(RecordedFrame),
    /// The match's result.
    Result(Report),
}
