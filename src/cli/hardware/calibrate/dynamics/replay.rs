//! Measures the robots' dynamics from the commands and poses in a match's replay.
//!
//! The result goes into a profile, which holds an arena's delays, noise and motor response.

use std::path::Path;

use botfield_arena::dynamics::{DynamicsMeasurement, MotionRecorder};
use botfield_control::{Origin, Profile};
use botfield_core::{GameDefinition, Playable, RefereeFile, Result, Setup};
use botfield_games::refereed;
use botfield_runtime::replay::{EnvironmentKind, ReplayEntry, ReplayHeader, ReplayReader};
use botfield_runtime::{StopAt, replay_recorded};
use serde::de::IgnoredAny;

use crate::cli::game_lookup::FindGame;

/// Returns the measurement, and the profile to add it to: `earlier`, or else the match's own.
pub(super) fn measure(
    path: &Path,
    earlier: Option<Profile>,
    find_game: FindGame<'_, dyn RecordedSetup>,
) -> Result<(DynamicsMeasurement, Profile)> {
    let mut reader = ReplayReader::open(path)?;
    let ReplayHeader { mode, rig_seed, profile, .. } = reader.header();
    // A profile must not mix measurements from different sources. A match on the rig (the virtual
    // hardware) has that rig's seed in its header.
    let origin = match mode {
        EnvironmentKind::Sim => Origin::Simulator,
        EnvironmentKind::Arena => rig_seed.map_or(Origin::RealRobots, Origin::Rig),
    };
    let mut earlier = earlier.unwrap_or_else(|| profile.clone()).with_origin(origin)?;
    let ReplayHeader { game, has_referee, .. } = reader.header();
    // Whatever a replay names, no referee is run for it.
    let setup = if *has_referee || RefereeFile::is_path(game) {
        refereed::recorded(game).setup_of(path)?
    } else {
        find_game(game)?.setup_of(path)?
    };
    // A fitted friction is valid only for the masses that it was fitted with, so those are saved.
    let first_robot = setup.bodies.iter().find(|body| body.is_driven());
    let first_obstacle = setup.bodies.iter().find(|body| !body.is_driven() && !body.is_ball());
    earlier.robot.mass = first_robot.map(|body| body.mass);
    earlier.obstacle.mass = first_obstacle.map(|body| body.mass).or(earlier.obstacle.mass);
    let mut recorder = MotionRecorder::new(&setup, &earlier);
    while let Some(entry) = reader.next_entry::<IgnoredAny>()? {
        if let ReplayEntry::Step(step) = entry
            && !recorder.record(&step.commands, &step.sensed)
        {
            return Err(reader.damaged("a step has the wrong number of bodies"));
        }
    }
    let measurement = DynamicsMeasurement::from_recording(&recorder)
        .map_err(|error| error.with_subject(path.display()))?;
    Ok((measurement, earlier))
}

/// The part of `calibrate dynamics` that depends on the game's types.
pub(crate) trait RecordedSetup {
    /// Rebuilds the bodies and walls with which the recorded match began.
    fn setup_of(&self, replay: &Path) -> Result<Setup>;
}

impl<G: Playable> RecordedSetup for GameDefinition<G> {
    fn setup_of(&self, replay: &Path) -> Result<Setup> {
        let start = replay_recorded::<G>(&mut ReplayReader::open(replay)?, &mut StopAt(0.0))?;
        Ok(start.r#match.setup().clone())
    }
}
