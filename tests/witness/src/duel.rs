//! Plays one default duel on the witness or in a simulator, and scores it alike.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use botfield_arena::Arena;
use botfield_control::Profile;
use botfield_core::{
    Actuation, Error, Game, IEnvironment, MatchSnapshot, Observer, OperatorControls, Placement,
    Pose, Result, Sensed, SettingsSources, Setup, Status,
};
use botfield_games::duel::{DEFINITION, Duel};
use botfield_runtime::replay::{EnvironmentKind, ReplayHeader};
use botfield_runtime::{MatchRunner, Pacing};
use botfield_sim::Simulator;
use serde::{Deserialize, Serialize};

use crate::calibration::WAIT_LIMIT;
use crate::devices::Witness;
use crate::shots::{Shooting, ShotLog, Track};
use crate::strategies::entrants;

const MATCH_SECONDS: f64 = 30.0;
/// The operator gives up on a match after one pause of this many seconds.
const LONGEST_PAUSE: f64 = 60.0;

/// How a duel went.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DuelResult {
    /// The winner's seat.
    pub winner: Option<usize>,
    /// Each seat's shots, judged by true poses.
    pub shooting: [Shooting; 2],
    /// Why the arena paused, for each time that it did.
    pub pauses: Vec<String>,
}

/// Returns the duel as it is played with a profile, which also holds the site's obstacles.
fn game(profile: &Profile) -> Result<Duel> {
    let (measured, duration) = (&[profile.physical()], Some(MATCH_SECONDS));
    DEFINITION.create(2, SettingsSources { measured, duration, ..SettingsSources::default() })
}

/// Returns the seconds after which a tick's commands, and so its shots, take effect.
fn shot_delay(profile: &Profile, setup: &Setup) -> f64 {
    profile.discretised(setup.tick).command.delay
}

/// Plays a match on the witness, with robots that are trimmed by `profile`.
pub fn play_on_witness(
    witness: &Witness,
    profile: &Profile,
    names: [&str; 2],
    seed: u64,
    replay: Option<&Path>,
) -> Result<DuelResult> {
    let mut game = game(profile)?;
    let setup = game.reset(seed)?;
    witness.process.place(&setup, None)?;
    let arena = Arena::new(witness.site.clone(), profile.clone(), witness.hardware());
    let gives_up = AtomicBool::new(false);
    let controls = arena.operator_controls.clone();
    let mut operator =
        Operator { controls, paused_at: None, pauses: Vec::new(), gives_up: &gives_up };
    let mut shots = ShotLog::default();
    let header = ReplayHeader::new("duel", &game, EnvironmentKind::Arena, seed, profile.clone())?;
    // The witness stands still while a strategy thinks, so a loaded machine changes nothing.
    let mut runner = MatchRunner::new(game, arena, header)?
        .pacing(Pacing::Unpaced)
        .wait_limit(WAIT_LIMIT)
        .stop_on(&gives_up);
    let recorded = runner.record(replay.into(), entrants(names)?, &mut [&mut operator, &mut shots]);
    let (report, _) = recorded?.into_result()?;
    let track = witness.process.true_poses()?;
    if runner.state().game().outcome().is_none() {
        let Operator { pauses, .. } = operator;
        let cause = format!("{names:?} with seed {seed} ended early: {} {pauses:?}", report.reason);
        return Err(Error::failure(cause));
    }
    let shooting = shots.judge(&setup, &track, shot_delay(profile, &setup));
    Ok(DuelResult { winner: report.winner, shooting, pauses: operator.pauses })
}

/// Plays a match in the simulator.
pub fn play_in_simulator(profile: &Profile, names: [&str; 2], seed: u64) -> Result<DuelResult> {
    let game = game(profile)?;
    let header = ReplayHeader::new("duel", &game, EnvironmentKind::Sim, seed, profile.clone())?;
    let mut track = Track::default();
    let simulator = TrackedSimulator(Simulator::new(profile.clone()), &mut track);
    let mut runner = MatchRunner::new(game, simulator, header)?;
    let mut shots = ShotLog::default();
    let report = runner.run(entrants(names)?, &mut [&mut shots])?;
    let setup = runner.state().setup().clone();
    drop(runner);
    let shooting = shots.judge(&setup, &track, shot_delay(profile, &setup));
    Ok(DuelResult { winner: report.winner, shooting, pauses: Vec::new() })
}

/// Resumes a match that the arena has paused, as the person who runs it would.
struct Operator<'a> {
    controls: OperatorControls,
    paused_at: Option<f64>,
    pauses: Vec<String>,
    gives_up: &'a AtomicBool,
}

impl Observer<Duel> for Operator<'_> {
    fn stepped(&mut self, snapshot: &MatchSnapshot<'_, Duel>) {
        let Sensed { status: Status::Paused(causes), time, .. } = snapshot.sensed else {
            self.paused_at = None;
            return;
        };
        if self.paused_at.is_none() {
            self.pauses.push(causes.join("; "));
        }
        self.controls.pause.release();
        let seconds = time - *self.paused_at.get_or_insert(*time);
        self.gives_up.store(seconds > LONGEST_PAUSE, Ordering::Relaxed);
    }
}

/// The simulator, and its true poses after each step.
struct TrackedSimulator<'a>(Simulator, &'a mut Track);

#[warn(clippy::missing_trait_methods)]
impl IEnvironment for TrackedSimulator<'_> {
    fn step(&mut self, commands: &[Actuation], sensed: &mut Sensed) -> Result<()> {
        let Self(simulator, Track(samples)) = self;
        simulator.step(commands, sensed)?;
        let poses = (0..commands.len()).map(|body| simulator.true_pose(body));
        samples.push((sensed.time, poses.collect()));
        Ok(())
    }

    fn restrict(&self, setup: &mut Setup) -> Result<()> {
        IEnvironment::restrict(&self.0, setup)
    }

    fn initialize(&mut self, setup: &Setup) -> Result<()> {
        self.0.initialize(setup)
    }

    fn place(&mut self, placements: &[Placement]) {
        self.0.place(placements);
    }

    fn request_smoothed(&mut self) {
        self.0.request_smoothed();
    }

    fn take_smoothed(&mut self, poses: &mut Vec<Option<Pose>>) {
        self.0.take_smoothed(poses);
    }

    fn is_real_time(&self) -> bool {
        self.0.is_real_time()
    }

    fn halt(&mut self) {
        self.0.halt();
    }
}
