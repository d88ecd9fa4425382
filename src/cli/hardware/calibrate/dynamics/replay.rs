//! Measures the robots of a recorded match.

use std::path::Path;

use serde::de::IgnoredAny;

use crate::calibrate::{Measurement, Recorder};
use crate::games::{ForAnyGame, Listing, with_game};
use crate::motion::{Origin, Profile};
use crate::replay::{Entry, Header, Mode, Reader};
use crate::world::{Playable, Result, Setup};

/// Also returns the profile to add to: `earlier`, or else the match's own.
pub(super) fn measure(path: &Path, earlier: Option<Profile>) -> Result<(Measurement, Profile)> {
    let mut reader = Reader::open(path)?;
    let Header { mode, rig, profile, .. } = reader.header();
    let origin = match mode {
        Mode::Sim => Origin::Simulator,
        Mode::Arena => rig.map_or(Origin::RealRobots, Origin::Rig),
    };
    let mut earlier = earlier.unwrap_or_else(|| profile.clone()).of_origin(origin)?;
    let setup = with_game(&reader.header().game, &reader)?;
    // A friction holds only with the masses that it was fitted with.
    let mass_of = |is_driven| {
        setup.bodies.iter().find(|body| body.is_driven() == is_driven).map(|body| body.mass)
    };
    (earlier.robot.mass, earlier.obstacle.mass) =
        (mass_of(true), mass_of(false).or(earlier.obstacle.mass));
    let mut recorder = Recorder::new(&setup, &earlier);
    while let Some(entry) = reader.next_entry::<IgnoredAny>()? {
        if let Entry::Step(step) = entry
            && !recorder.note(&step.commands, &step.sensed)
        {
            return Err(reader.damaged("a step has the wrong number of bodies"));
        }
    }
    let measurement =
        Measurement::of_recording(&recorder).map_err(|error| error.about(path.display()))?;
    Ok((measurement, earlier))
}

impl ForAnyGame for &Reader {
    type Output = Setup;

    fn run<G: Playable>(self, _: Listing<G>) -> Result<Setup> {
        self.game::<G>()?.reset(self.header().seed).map_err(|error| self.damaged(error))
    }
}
