//! Replays: MCAP files with JSON messages. `docs/reference/replays.md` describes the format.

mod picture;
mod playback;
mod reader;
mod replacing;
mod schema;
mod writer;

use botfield_control::Profile;
use botfield_core::paint::Mesh;
use botfield_core::{Actuation, Error, Fault, Game, Notebook, Placement, Report, Result, Sensed};
pub use picture::{Picture, VideoEncoder};
pub use playback::Playback;
pub use reader::ReplayReader;
pub use replacing::{check_replaceable, is_repeatable, is_replay, spare_a_replay, write_replay};
use serde::{Deserialize, Serialize};
pub use writer::{ReplayWriter, SavedReplay};

const FORMAT_VERSION: u32 = 2;
/// Raise it whenever the physics, the estimator or the safety stage gives other numbers, since an
/// older replay then can't be simulated again.
pub(crate) const SIMULATOR_REVISION: u32 = 2;

const HEADER_TOPIC: &str = "/match";
const STEP_TOPIC: &str = "/step";
const FORFEIT_TOPIC: &str = "/forfeit";
const DRAG_TOPIC: &str = "/drag";
const NOTES_TOPIC: &str = "/notes";
const PICTURE_TOPIC: &str = "/camera";
const RESULT_TOPIC: &str = "/result";

/// The first message: all that is needed to set the match up again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ReplayHeader {
    pub game: String,
    pub mode: EnvironmentKind,
    pub seed: u64,
    /// The name of each seat's strategy.
    pub seats: Vec<String>,
    /// The game's settings, after the profile's and the site's values were laid over them.
    pub settings: serde_json::Value,
    pub profile: Profile,
    /// The revision of the simulator that played it, if one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub simulator: Option<u32>,
    /// The seed of the virtual rig that played it, if one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rig: Option<u64>,
    /// Whether the same command plays the same match again, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeatable: Option<bool>,
    /// With the cameras' video: the first camera's name, and where the overlay lies in its pictures.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub video: Option<(String, Mesh)>,
}

impl ReplayHeader {
    /// Describes a match of the game called `name`. The [`MatchRunner`](crate::MatchRunner) fills in
    /// the seats.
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
            mode,
            seed,
            seats: Vec::new(),
            settings,
            profile,
            simulator,
            rig: None,
            repeatable: None,
            video: None,
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EnvironmentKind {
    Sim,
    Arena,
}

/// One step of the environment.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RecordedStep<A> {
    /// The ticks played, this one included.
    pub tick: u64,
    /// One for each seat, or none if the match only waited.
    pub actions: Option<Vec<A>>,
    /// What the bodies were sent, after the safety stage.
    pub commands: Vec<Actuation>,
    /// What came back.
    pub sensed: Sensed,
    /// Of the match so far.
    pub digest: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Forfeit {
    pub seat: usize,
    #[serde(flatten)]
    pub fault: Fault,
}

/// What a strategy printed, drew and plotted. It has a topic of its own, so that it can be left out
/// of a copy for other eyes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Notes {
    pub seat: usize,
    /// The tick that it had been shown.
    pub tick: u64,
    #[serde(flatten)]
    pub notebook: Notebook,
}

/// Any message after the header.
pub enum ReplayEntry<A> {
    Step(RecordedStep<A>),
    Forfeit(Forfeit),
    Drag(Placement),
    Notes(Notes),
    Picture(Picture),
    Result(Report),
}
