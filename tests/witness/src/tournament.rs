//! Plays every pair of strategies in each arena, on the witness and in three simulators.

use std::path::Path;

use botfield_control::Profile;
use botfield_core::Result;
use botfield_core::files::{make_folder, write_atomically};
use rayon::prelude::*;
use xxhash_rust::xxh64::xxh64;

use crate::Calibration;
use crate::devices::Witness;
use crate::duel::{DuelResult, play_in_simulator, play_on_witness};
use crate::process::{Floor, failure};
use crate::ranking::pairs;
use crate::strategies::STRATEGIES;

/// The simulators that are compared with the witness.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SimulatorKind {
    Fitted,
    Typical,
    Ideal,
}

impl SimulatorKind {
    pub const ALL: [Self; 3] = [Self::Fitted, Self::Typical, Self::Ideal];

    /// Each gets the site's field and obstacles, so that only the physics differs.
    fn profile(self, calibration: &Calibration) -> Result<Profile> {
        Ok(match self {
            Self::Fitted => calibration.profile.clone(),
            Self::Typical => Profile::typical()?.at_site(&calibration.site.physical()),
            Self::Ideal => Profile::ideal().at_site(&calibration.site.physical()),
        })
    }
}

/// A match, with the index of the strategy in each seat.
pub type Played = ([usize; 2], DuelResult);

/// Who plays where, and how often.
pub struct Tournament<'a> {
    pub(crate) strategies: &'a [&'a str],
    pub(crate) arenas: &'a [Calibration],
    /// The matches of each pair in each arena.
    pub(crate) matches: usize,
}

impl<'a> Tournament<'a> {
    /// Prepares `matches` matches for each pair of the eight strategies in each of the `arenas`.
    pub fn new(arenas: &'a [Calibration], matches: usize) -> Self {
        Self { strategies: &STRATEGIES, arenas, matches }
    }

    /// Plays one sample of all matches in a simulator. No two samples share a seed.
    pub(crate) fn in_simulator(&self, kind: SimulatorKind, sample: usize) -> Result<Vec<Played>> {
        self.for_each_pair(|calibration, pair| {
            let profile = kind.profile(calibration)?;
            let sample = format!("{kind:?} {sample} {}", calibration.arena);
            self.play_pair(&sample, pair, |names, seed| play_in_simulator(&profile, names, seed))
        })
    }

    /// Plays all matches on the witness. Each pair's results in an arena are kept in the folder
    /// `kept`, and played again only once something that affects them has changed.
    pub(crate) fn on_witness(&self, kept: &Path) -> Result<Vec<Played>> {
        make_folder(kept)?;
        self.for_each_pair(|Calibration { arena, profile, witness_hash, .. }, pair| {
            let (host_hash, yaml) = (env!("HOST_SOURCES_HASH"), profile.to_yaml()?);
            let key = xxh64(format!("{witness_hash} {host_hash} {yaml}").as_bytes(), 0);
            let [first, second] = pair.map(|index| self.strategies[index]);
            let name = format!("{arena}-{key:016x}-{first}-{second}-{}.json", self.matches);
            let file = kept.join(name);
            let earlier = std::fs::read(&file).ok();
            if let Some(played) = earlier.and_then(|json| serde_json::from_slice(&json).ok()) {
                return Ok(played);
            }
            eprintln!("Arena {arena}: {first} plays {second} on the witness");
            // With a process of its own, a pair's results don't depend on what was played before.
            let witness = Witness::start(*arena, Floor::Walled)?;
            let played = self.play_pair(&format!("witness {arena}"), pair, |names, seed| {
                play_on_witness(&witness, profile, names, seed, None)
            })?;
            write_atomically(&file, &serde_json::to_vec(&played).map_err(failure)?)?;
            Ok(played)
        })
    }

    fn for_each_pair(
        &self,
        play: impl Fn(&Calibration, [usize; 2]) -> Result<Vec<Played>> + Sync,
    ) -> Result<Vec<Played>> {
        let in_arena = |arena| pairs(self.strategies.len()).map(move |pair| (arena, pair));
        let jobs: Vec<_> = self.arenas.iter().flat_map(in_arena).collect();
        let played = jobs.into_par_iter().with_max_len(1).map(|(arena, pair)| play(arena, pair));
        Ok(played.collect::<Result<Vec<_>>>()?.concat())
    }

    /// Plays a pair's matches, and swaps their seats after each.
    fn play_pair(
        &self,
        sample: &str,
        [first, second]: [usize; 2],
        play: impl Fn([&str; 2], u64) -> Result<DuelResult>,
    ) -> Result<Vec<Played>> {
        let seatings = [[first, second], [second, first]].into_iter().cycle().take(self.matches);
        let played = seatings.enumerate().map(|(index, seats)| {
            let names = seats.map(|strategy| self.strategies[strategy]);
            let seed = xxh64(format!("{sample} {names:?} {index}").as_bytes(), 0);
            Ok((seats, play(names, seed)?))
        });
        played.collect()
    }
}
