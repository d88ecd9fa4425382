//! Checks that a replay's recorded actions still give its recorded digest.
//!
//! A digest is a hash of every tick's state in a match. The rules are checked on the recorded
//! poses. A simulated match is also simulated again, with the recorded profile of delays and noise.

use std::fmt;
use std::path::Path;

use botfield_core::{Error, Game, Result};
use botfield_sim::Simulator;

use crate::replay::{EnvironmentKind, Playback, ReplayHeader, ReplayReader, SIMULATOR_REVISION};
use crate::replayed_match::{ReplayedMatch, replay_in_simulator};

/// How much of a replay could be checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verified {
    /// The match was simulated, and its actions alone reproduce its digest.
    Simulated,
    /// The match was played in an arena, and its actions and recorded poses reproduce its digest.
    OnArena,
    /// An older revision of the simulator played the match, so only the rules could be checked.
    RulesOnly,
}

/// Checks that the replay in `file` reproduces its own digests and result, and fails if not.
/// `replayed` is what [`replay_recorded`](crate::replay_recorded) gave for the whole file.
pub fn verify<G: Game>(file: &Path, replayed: &ReplayedMatch<G, Playback>) -> Result<Verified> {
    let mut reader = ReplayReader::open(file)?;
    let ReplayHeader { mode, profile, simulator: recorded_revision, .. } = reader.header().clone();
    let mut diverged_at = replayed.diverged_at;
    let mut is_outdated = false;
    if mode == EnvironmentKind::Sim {
        let simulated = replay_in_simulator::<G, _>(&mut reader, Simulator::new(profile))?;
        is_outdated = simulated.diverged_at.is_some()
            && recorded_revision.is_some_and(|revision| revision != SIMULATOR_REVISION);
        // Another revision of the simulator is expected to diverge, so that doesn't count.
        let simulation_diverged_at = simulated.diverged_at.filter(|_| !is_outdated);
        diverged_at = diverged_at.into_iter().chain(simulation_diverged_at).min();
    }
    let cause = match (diverged_at, &replayed.recorded) {
        (Some(tick), _) => format!("playing it again gives another digest from tick {tick} on"),
        (None, Some(recorded)) if *recorded != replayed.report => {
            "playing it again gives another result".into()
        }
        (None, _) if is_outdated => return Ok(Verified::RulesOnly),
        (None, _) if mode == EnvironmentKind::Sim => return Ok(Verified::Simulated),
        (None, _) => return Ok(Verified::OnArena),
    };
    let error = Error::failure(cause).with_subject(file.display());
    Err(error
        .hint("it was changed, or recorded by a version of botfield with other rules or physics"))
}

impl fmt::Display for Verified {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Simulated => "Verified: the recorded commands give the recorded digest.",
            Self::OnArena => "Verified: the recorded commands and poses give the recorded digest.",
            Self::RulesOnly => {
                "Verified the rules only: the recorded commands and poses give the recorded digest.\n\
                 The simulator has changed since this was recorded, so its motion wasn't checked."
            }
        })
    }
}
