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
use tracing::warn;

use crate::cli::game_lookup::FindGame;
use crate::site_profile::refresh_hint;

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
    if origin == Origin::RealRobots {
        earlier = with_site_of(profile, earlier);
    }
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

/// Gives `profile` the site of a match that was played with the profile `played`. A site that it
/// has already stays, since the match may be the older of the two.
fn with_site_of(played: &Profile, profile: Profile) -> Profile {
    let fix = refresh_hint(None, None);
    let Some(site) = &played.site else {
        if profile.site.is_none() {
            warn!("this replay doesn't describe its site, so the profile lacks the field\n  {fix}");
        }
        return profile;
    };
    let timeout = if site.crawl { f64::INFINITY } else { played.command_timeout() };
    let stated = played.without_measured_values(played.physical());
    let as_played = profile.clone().at_site(&stated).with_command_timeout(timeout);
    if profile.site.is_none() {
        return as_played;
    }
    if let Some(differences) = profile.site_differences(&as_played) {
        warn!(
            "this match's site differs from the profile's in: {differences}\n  if the profile's is the older, {fix}"
        );
    }
    profile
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

#[cfg(test)]
mod tests {
    use botfield_core::files::Document;

    use super::*;

    fn parse(text: &str) -> Profile {
        Profile::from_document(Document::parse("hall.yaml", text).unwrap()).unwrap()
    }

    #[test]
    fn a_match_gives_its_site_only_to_a_profile_that_has_none() {
        let played = parse(
            "site: { width: 3, height: 2 }\nrobot: { radius: 0.1 }\ncommand: { timeout: 0.5 }",
        );
        assert_eq!(with_site_of(&played, parse("version: 1")), played);
        let other = parse("site: { width: 4, height: 2 }");
        assert_eq!(with_site_of(&played, other.clone()), other);
    }
}
