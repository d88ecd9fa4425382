//! [`MatchRunner`], which plays a game in an environment with strategies, observers and a replay.
//!
//! The environment is the simulator or an arena. A seat is one strategy's slot in a match, and an
//! entrant is the named strategy that takes it. Notes are what a strategy draws and plots for
//! debugging.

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
use crate::replay::{EnvironmentKind, ReplayHeader, ReplayWriter, SavedReplay, VideoEncoder};
use crate::replay_recorder::{ReplayRecorder, VideoCapture};
use crate::strategy::{Entrant, StrategyIdentity};

/// The default stop flag, which nothing sets.
static NEVER_STOP: AtomicBool = AtomicBool::new(false);

/// Plays matches of the game `G` in the environment `E`.
///
/// A runner waits until the environment is ready, starts the strategies, and steps the [`Match`] to
/// its end. Whether the match finishes, fails or is interrupted, the runner then stops the robots
/// and ends the strategies' processes.
///
/// Make one with [`simulated`](Self::simulated), or with [`new`](Self::new) for any other
/// environment. Then call [`run`](Self::run), or [`record`](Self::record) to get a replay too. Call
/// [`reset`](Self::reset) before each further match.
///
/// # Example
///
/// ```
/// # use botfield_control::Profile;
/// # use botfield_games::duel::Duel;
/// # use botfield_runtime::{MatchRunner, strategy::Entrant};
/// let seed = 7;
/// let mut runner = MatchRunner::simulated("duel", Duel::standard()?, Profile::ideal(), seed)?;
/// let report = runner.run(vec![Entrant::idle(), Entrant::idle()], &mut [])?;
/// assert_eq!(report.winner, None);
/// # Ok::<(), botfield_core::Error>(())
/// ```
pub struct MatchRunner<'a, G: Game, E> {
    r#match: Match<G, E>,
    header: ReplayHeader,
    options: LoopOptions<'a>,
    cameras_to_record: Option<Rc<RefCell<Vec<CameraState>>>>,
    limits_notes: bool,
}

/// Where a match's replay is written.
#[derive(Debug, Clone, Copy)]
pub enum ReplayTarget<'a> {
    /// No replay is written.
    Nowhere,
    /// An MCAP file, which is written as the match goes.
    ///
    /// An earlier replay at this path is overwritten only if running its command again would
    /// reproduce it. Any other replay, such as one of real robots, is renamed and kept. A file that
    /// is neither empty nor a replay is refused.
    File(&'a Path),
    /// A buffer in memory, returned as [`SavedReplay::Memory`]. A full disk can't lose it.
    Memory,
}

impl<'a> From<Option<&'a Path>> for ReplayTarget<'a> {
    fn from(file: Option<&'a Path>) -> Self {
        file.map_or(Self::Nowhere, Self::File)
    }
}

/// What [`MatchRunner::record`] returns. The match and its replay can each fail without the other:
/// a full disk doesn't stop a match, and a match that fails still leaves a replay.
#[must_use]
pub struct Recorded {
    /// The result of the match, or the error that ended it.
    pub report: Result<Report>,
    /// Where the replay went, or why it couldn't be written. `None` for [`ReplayTarget::Nowhere`].
    pub saved: Result<Option<SavedReplay>>,
}

impl<G: Game> MatchRunner<'_, G, Simulator> {
    /// Prepares a match in the simulator, to be played as fast as possible.
    ///
    /// `name` is the game's name in replays, and `profile` gives the delays, noise and motor
    /// response to simulate. The same `seed` and deterministic strategies give the same match.
    ///
    /// # Errors
    ///
    /// Fails for the same reasons as [`ReplayHeader::new`] and [`Match::new`].
    pub fn simulated(name: &str, game: G, profile: Profile, seed: u64) -> Result<Self> {
        let header = ReplayHeader::new(name, &game, EnvironmentKind::Sim, seed, profile.clone())?;
        Self::new(game, Simulator::new(profile), header)
    }
}

impl<'a, G: Game, E: IEnvironment> MatchRunner<'a, G, E> {
    /// Prepares a match in any environment.
    ///
    /// `header` gives the seed, and is the first message of each replay. It also sets the default
    /// pacing: [`Pacing::Live`] for [`EnvironmentKind::Arena`], and [`Pacing::Unpaced`] otherwise.
    ///
    /// # Errors
    ///
    /// Fails if the game or the environment can't be set up, as [`Match::new`] does.
    pub fn new(game: G, environment: E, header: ReplayHeader) -> Result<Self> {
        let pacing =
            if header.mode == EnvironmentKind::Arena { Pacing::Live } else { Pacing::Unpaced };
        Ok(Self {
            r#match: Match::new(game, environment, header.seed)?,
            header,
            options: LoopOptions {
                pacing,
                wait_limit: f64::INFINITY,
                stop: &NEVER_STOP,
                operator_controls: None,
            },
            cameras_to_record: None,
            limits_notes: false,
        })
    }

    /// Sets how game time relates to real time. See [`new`](Self::new) for the default.
    #[must_use]
    pub fn pacing(mut self, pacing: Pacing) -> Self {
        self.options.pacing = pacing;
        self
    }

    /// Makes the match fail if the environment isn't ready to start within this many seconds of its
    /// own clock. By default there is no limit. Waits later in the match are never limited.
    #[must_use]
    pub fn wait_limit(mut self, seconds: f64) -> Self {
        self.options.wait_limit = seconds;
        self
    }

    /// Interrupts the match when `flag` becomes true, for example from a Ctrl-C handler. An
    /// interrupted match isn't an error: its report has the reason [`Report::INTERRUPTED`].
    #[must_use]
    pub fn stop_on(mut self, flag: &'a AtomicBool) -> Self {
        self.options.stop = flag;
        self
    }

    /// Lets an operator pause a simulated match, drag its robots and obstacles, and end it in order
    /// to restart. Don't use this with an arena, which handles its operator's controls itself.
    #[must_use]
    pub fn operated_by(mut self, controls: Option<OperatorControls>) -> Self {
        self.options.operator_controls = controls;
        self
    }

    /// Stores the frames of these cameras in each replay. The environment must keep `cameras` up to
    /// date. `overlay` maps the field onto the first camera's frames, so that an exported video can
    /// draw the game over them.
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

    /// Sets whether each seat may store at most 60,000 drawings and plotted values in a replay, so
    /// that an untrusted strategy can't fill the disk. By default there is no limit.
    #[must_use]
    pub fn limiting_notes(mut self, is_limited: bool) -> Self {
        self.limits_notes = is_limited;
        self
    }

    /// Says what each seat's strategy is, so that `botfield compare` can find it again. Only the
    /// replay of a match on an arena stores this.
    #[doc(hidden)]
    pub fn identify_strategies(&mut self, strategies: Vec<StrategyIdentity>) {
        if self.header.mode == EnvironmentKind::Arena {
            self.header.strategies = strategies;
        }
    }

    /// Returns the match in its current state, which after playing is its final state.
    pub fn state(&self) -> &Match<G, E> {
        &self.r#match
    }

    /// Resets the game and the environment for another match with this seed.
    ///
    /// # Errors
    ///
    /// Fails as [`Match::reset`] does.
    pub fn reset(&mut self, seed: u64) -> Result<()> {
        self.header.seed = seed;
        self.r#match.reset(seed)
    }

    /// Plays the match to its end, and returns its report.
    ///
    /// `entrants` holds one strategy for each seat, in seat order. Each of the `observers` is told
    /// of every step. A strategy that crashes or exceeds a limit forfeits, which shows in the
    /// report and isn't an error.
    ///
    /// # Errors
    ///
    /// Fails if the numbers of entrants and seats differ, if the environment fails or isn't ready
    /// within the [`wait_limit`](Self::wait_limit), or if this computer lacks the resources to
    /// start a strategy.
    ///
    /// # Panics
    ///
    /// If the game, an observer or a strategy in this process panics, the robots are stopped and
    /// the panic goes on.
    pub fn run(
        &mut self,
        entrants: Vec<Entrant<G>>,
        observers: &mut [&mut dyn Observer<G>],
    ) -> Result<Report> {
        play(&mut self.r#match, entrants, &self.options, observers)
    }

    /// Plays the match as [`run`](Self::run) does, and writes its replay to `target`.
    ///
    /// # Errors
    ///
    /// Fails before anything is played if the replay can't be created. Later errors, of the match
    /// or of its replay, are in the [`Recorded`].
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
        let mut recorder = ReplayRecorder::new(writer);
        if self.limits_notes {
            recorder = recorder.with_note_limit();
        }
        // In real time the encoder drops frames when it falls behind, so as not to delay the match.
        let is_real_time = self.options.pacing != Pacing::Unpaced;
        recorder.video = self
            .cameras_to_record
            .clone()
            .map(|cameras| VideoCapture { encoder: VideoEncoder::new(is_real_time), cameras });
        let mut all_observers: Vec<&mut dyn Observer<G>> =
            observers.iter_mut().map(|observer| &mut **observer as _).collect();
        all_observers.push(&mut recorder);
        let report = self.run(entrants, &mut all_observers);
        Ok(Recorded { report, saved: recorder.finish().map(Some) })
    }
}

impl Recorded {
    /// Returns the report and the replay.
    ///
    /// # Errors
    ///
    /// Returns the replay's error if there is one, or else the match's.
    pub fn into_result(self) -> Result<(Report, Option<SavedReplay>)> {
        let saved = self.saved?;
        Ok((self.report?, saved))
    }
}
