//! Counts how often the simulator's ghosts part from duels on the witness, as
//! `botfield replay --ghost` reports it.

use std::path::Path;

use botfield_core::{Match, Result};
use botfield_games::duel::{Action, Duel};
use botfield_runtime::replay::{Playback, ReplayReader};
use botfield_runtime::{GhostComparison, ReplayObserver, replay_recorded};

use crate::calibration::Calibration;
use crate::devices::Witness;
use crate::duel::play_on_witness;
use crate::process::{Floor, failure};

/// The duels that are played in turn, in which each of five built-in strategies has both seats.
const PAIRINGS: [[&str; 2]; 5] = [
    ["veteran", "hunter"],
    ["dodger", "scavenger"],
    ["ambusher", "veteran"],
    ["hunter", "dodger"],
    ["scavenger", "ambusher"],
];
/// What was touched last, and the words by which a divergence's description tells. The first that
/// fits counts.
pub const CAUSES: [(&str, &str); 4] = [
    ("nothing", "nothing in the way"),
    ("a wall", "touching a wall"),
    ("an obstacle", "an obstacle"),
    ("a robot", ""),
];

/// The divergences in some duels.
#[derive(Default)]
pub struct Divergences {
    /// The number for each of [`CAUSES`].
    pub counts: [u32; CAUSES.len()],
    /// The game time that was played.
    pub minutes: f64,
    /// Why the arena paused, for each time that it did.
    pub pauses: Vec<String>,
}

/// Plays `duels` matches, and compares each with its ghosts. The replays are left in `keep`.
pub fn measure(
    calibration: &Calibration,
    duels: usize,
    keep: Option<&Path>,
) -> Result<Divergences> {
    let Calibration { arena, profile, .. } = calibration;
    let witness = Witness::start(*arena, Floor::Walled)?;
    let scratch = tempfile::tempdir().map_err(failure)?;
    let mut found = Divergences::default();
    for (index, names) in PAIRINGS.into_iter().cycle().take(duels).enumerate() {
        let replay = keep.unwrap_or(scratch.path()).join(format!("{arena}-duel{index}.mcap"));
        // An arena's earlier replay would be kept under another name, and they would pile up.
        _ = std::fs::remove_file(&replay);
        let seed = 1000 * arena + index as u64;
        found.pauses.extend(play_on_witness(&witness, profile, names, seed, Some(&replay))?.pauses);

        let mut ghosts =
            Ghosts(GhostComparison::new(profile.clone(), names.map(Into::into).into()));
        let replayed = replay_recorded(&mut ReplayReader::open(&replay)?, &mut ghosts)?;
        let Ghosts(mut comparison) = ghosts;
        comparison.catch_up(&replayed.r#match);
        found.minutes += replayed.report.seconds / 60.0;
        for divergence in &comparison.report.divergences {
            let cause = CAUSES.iter().position(|(_, words)| divergence.text.contains(words));
            cause.into_iter().for_each(|cause| found.counts[cause] += 1);
        }
    }
    Ok(found)
}

struct Ghosts(GhostComparison);

impl ReplayObserver<Duel, Playback> for Ghosts {
    fn before_tick(&mut self, r#match: &Match<Duel, Playback>, _: &[Action]) -> bool {
        self.0.catch_up(r#match);
        true
    }
}
