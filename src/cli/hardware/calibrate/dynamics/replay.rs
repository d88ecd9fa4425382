//! Measures the robots of a recorded match.

use std::path::Path;

use botfield_arena::dynamics::{DynamicsMeasurement, Recorder};
use botfield_control::{Origin, Profile};
use botfield_core::{GameDefinition, Playable, Result, Setup};
use botfield_runtime::replay::{EnvironmentKind, ReplayEntry, ReplayHeader, ReplayReader};
use serde::de::IgnoredAny;

use crate::cli::game_lookup::FindGame;

/// Also returns the profile to add to: `earlier`, or else the match's own.
pub(super) fn measure(
    path: &Path,
    earlier: Option<Profile>,
    find: FindGame<'_, dyn RecordedSetup>,
) -> Result<(DynamicsMeasurement, Profile)> {
    let mut reader = ReplayReader::open(path)?;
    let ReplayHeader { mode, rig, profile, .. } = reader.header();
    let origin = match mode {
        EnvironmentKind::Sim => Origin::Simulator,
        EnvironmentKind::Arena => rig.map_or(Origin::RealRobots, Origin::Rig),
    };
    let mut earlier = earlier.unwrap_or_else(|| profile.clone()).of_origin(origin)?;
    let setup = find(&reader.header().game)?.setup_of(&reader)?;
    // A friction holds only with the masses that it was fitted with.
    let mass_of = |is_driven| {
        setup.bodies.iter().find(|body| body.is_driven() == is_driven).map(|body| body.mass)
    };
    (earlier.robot.mass, earlier.obstacle.mass) =
        (mass_of(true), mass_of(false).or(earlier.obstacle.mass));
    let mut recorder = Recorder::new(&setup, &earlier);
    while let Some(entry) = reader.next_entry::<IgnoredAny>()? {
        if let ReplayEntry::Step(step) = entry
            && !recorder.note(&step.commands, &step.sensed)
        {
            return Err(reader.damaged("a step has the wrong number of bodies"));
        }
    }
    let measurement = DynamicsMeasurement::of_recording(&recorder)
        .map_err(|error| error.about(path.display()))?;
    Ok((measurement, earlier))
}

/// The part of `calibrate dynamics` that depends on the game's types.
pub(crate) trait RecordedSetup {
    /// The physics of the match in a replay.
    fn setup_of(&self, reader: &ReplayReader) -> Result<Setup>;
}

impl<G: Playable> RecordedSetup for GameDefinition<G> {
    fn setup_of(&self, reader: &ReplayReader) -> Result<Setup> {
        reader.game::<G>()?.reset(reader.header().seed).map_err(|error| reader.damaged(error))
    }
}
