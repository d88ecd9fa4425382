//! The one place where a game, an environment, strategies and observers become a played match.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::sync::atomic::AtomicBool;

use botfield_control::Profile;
use botfield_core::paint::Mesh;
use botfield_core::{
    CameraState, Game, IEnvironment, Match, Observer, OperatorControls, Report, Result,
};
use botfield_sim::Simulator;

use crate::game_loop::{LoopOptions, Pacing, play};
use crate::recording::Recording;
use crate::replay::{EnvironmentKind, ReplayHeader, ReplayWriter, SavedReplay, VideoEncoder};
use crate::strategy::Entrant;

static NEVER: AtomicBool = AtomicBool::new(false);

/// Plays matches of one game in one environment.
///
/// It waits for the environment, starts the strategies, steps the [`Match`] to its end, and records
/// it if asked. However a match ends, the robots are stopped and the strategies are gone.
pub struct MatchRunner<'a, G: Game, E> {
    r#match: Match<G, E>,
    header: ReplayHeader,
    plan: LoopOptions<'a>,
    cameras_to_record: Option<Rc<RefCell<Vec<CameraState>>>>,
    limits_notes: bool,
}

/// Where a match's replay is written.
#[derive(Debug, Clone, Copy)]
pub enum ReplayTarget<'a> {
    /// No replay is made.
    Nowhere,
    /// An MCAP file. An earlier replay there that can't be played again is kept under another name.
    File(&'a Path),
    /// A buffer, which a full disk can't cost.
    Memory,
}

impl<'a> From<Option<&'a Path>> for ReplayTarget<'a> {
    fn from(file: Option<&'a Path>) -> Self {
        file.map_or(Self::Nowhere, Self::File)
    }
}

/// A match and its replay. Either can fail without the other.
#[must_use]
pub struct Recorded {
    /// The result of the match.
    pub report: Result<Report>,
    /// Where the replay went, if one was asked for.
    pub saved: Result<Option<SavedReplay>>,
}

impl<G: Game> MatchRunner<'_, G, Simulator> {
    /// A match in the simulator, played as fast as it goes. Replays call the game `name`.
    pub fn simulated(name: &str, game: G, profile: Profile, seed: u64) -> Result<Self> {
        let header = ReplayHeader::new(name, &game, EnvironmentKind::Sim, seed, profile.clone())?;
        Self::new(game, Simulator::new(profile), header)
    }
}

impl<'a, G: Game, E: IEnvironment> MatchRunner<'a, G, E> {
    /// A match in any environment. `header` gives the seed, and begins each replay. A match in
    /// [`EnvironmentKind::Arena`] is [`Pacing::Live`], and any other is [`Pacing::Unpaced`].
    pub fn new(game: G, environment: E, header: ReplayHeader) -> Result<Self> {
        let pacing =
            if header.mode == EnvironmentKind::Arena { Pacing::Live } else { Pacing::Unpaced };
        Ok(Self {
            r#match: Match::new(game, environment, header.seed)?,
            header,
            plan: LoopOptions {
                pacing,
                wait_limit: f64::INFINITY,
                stop: &NEVER,
                operator_controls: None,
            },
            cameras_to_record: None,
            limits_notes: false,
        })
    }

    /// Sets how game time relates to real time.
    #[must_use]
    pub fn pacing(mut self, pacing: Pacing) -> Self {
        self.plan.pacing = pacing;
        self
    }

    /// Gives up if the environment isn't ready within this many seconds. By default there is no limit.
    #[must_use]
    pub fn wait_limit(mut self, seconds: f64) -> Self {
        self.plan.wait_limit = seconds;
        self
    }

    /// Interrupts the match when `flag` is set, as by Ctrl-C.
    #[must_use]
    pub fn stop_on(mut self, flag: &'a AtomicBool) -> Self {
        self.plan.stop = flag;
        self
    }

    /// Lets an operator pause a simulated match and drag its bodies. An arena has controls of its own.
    #[must_use]
    pub fn operated_by(mut self, controls: Option<OperatorControls>) -> Self {
        self.plan.operator_controls = controls;
        self
    }

    /// Keeps the pictures of these cameras in each replay. `overlay` says where the field lies in the
    /// first one's.
    #[must_use]
    pub fn recording_video(
        mut self,
        cameras: Rc<RefCell<Vec<CameraState>>>,
        overlay: Mesh,
    ) -> Self {
        self.header.video = cameras.borrow().first().map(|camera| (camera.name.clone(), overlay));
        self.cameras_to_record = Some(cameras);
        self
    }

    /// Limits the drawings and plots in each replay, so that other people's strategies can't fill a disk.
    #[must_use]
    pub fn limiting_notes(mut self, is_limited: bool) -> Self {
        self.limits_notes = is_limited;
        self
    }

    /// The match as it stands.
    pub fn state(&self) -> &Match<G, E> {
        &self.r#match
    }

    /// Prepares another match, with this seed.
    pub fn reset(&mut self, seed: u64) -> Result<()> {
        self.header.seed = seed;
        self.r#match.reset(seed)
    }

    /// Plays the match, with one entrant for each seat.
    pub fn run(
        &mut self,
        entrants: Vec<Entrant<G>>,
        observers: &mut [&mut dyn Observer<G>],
    ) -> Result<Report> {
        play(&mut self.r#match, entrants, &self.plan, observers)
    }

    /// Plays the match and records it. It fails at once only if the replay can't be begun.
    pub fn record(
        &mut self,
        target: ReplayTarget<'_>,
        entrants: Vec<Entrant<G>>,
        observers: &mut [&mut dyn Observer<G>],
    ) -> Result<Recorded> {
        self.header.seats = entrants.iter().map(|entrant| entrant.name.clone()).collect();
        let writer = match target {
            ReplayTarget::Nowhere => {
                return Ok(Recorded { report: self.run(entrants, observers), saved: Ok(None) });
            }
            ReplayTarget::File(path) => ReplayWriter::create(path, &self.header)?,
            ReplayTarget::Memory => ReplayWriter::in_memory(&self.header)?,
        };
        let mut recording = Recording::new(writer);
        if self.limits_notes {
            recording = recording.thrifty();
        }
        let is_real_time = self.plan.pacing != Pacing::Unpaced;
        recording.video = self
            .cameras_to_record
            .clone()
            .map(|cameras| (VideoEncoder::new(is_real_time), cameras));
        let mut all: Vec<&mut dyn Observer<G>> =
            observers.iter_mut().map(|one| &mut **one as _).collect();
        all.push(&mut recording);
        let report = self.run(entrants, &mut all);
        Ok(Recorded { report, saved: recording.finish().map(Some) })
    }
}

impl Recorded {
    /// The result and the replay, unless either failed.
    pub fn both(self) -> Result<(Report, Option<SavedReplay>)> {
        let saved = self.saved?;
        Ok((self.report?, saved))
    }
}
