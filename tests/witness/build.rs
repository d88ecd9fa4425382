//! Hashes the host's sources that affect a match on a floor, so that results are kept only while
//! those stay the same. The simulator's physics and the fit are left out: the first plays no part,
//! and the second only through the profile.

use std::path::Path;
use std::{fs, io};

use xxhash_rust::xxh64::Xxh64;

const SOURCES: [&str; 21] = [
    "crates/arena/src",
    "crates/control/src",
    "crates/core/src",
    "crates/drivers/src/firmware",
    "crates/games/src/duel",
    "crates/games/src/steering",
    "crates/runtime/src/game_loop.rs",
    "crates/runtime/src/match_runner.rs",
    "crates/sim/src/physics/broad_phase.rs",
    "crates/sim/src/physics/collider.rs",
    "crates/sim/src/physics/narrow_phase.rs",
    "crates/sim/src/physics/queries.rs",
    "crates/sim/src/physics/separating_axis.rs",
    "firmware/core/src",
    "resources/games/duel.yaml",
    "tests/witness/src/devices.rs",
    "tests/witness/src/duel.rs",
    "tests/witness/src/process.rs",
    "tests/witness/src/shots.rs",
    "tests/witness/src/strategies.rs",
    "tests/witness/src/tournament.rs",
];
const LEFT_OUT: [&str; 3] = ["dynamics", "tests", "tests.rs"];

fn hash(path: &Path, hasher: &mut Xxh64) -> io::Result<()> {
    if path.is_file() {
        hasher.update(&fs::read(path)?);
    } else {
        let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
        let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
        entries.retain(|entry| !LEFT_OUT.iter().any(|name| entry.ends_with(name)));
        entries.sort();
        entries.iter().try_for_each(|entry| hash(entry, hasher))?;
    }
    Ok(())
}

fn main() -> Result<(), String> {
    let mut hasher = Xxh64::new(0);
    for source in SOURCES {
        let path = Path::new("../..").join(source);
        println!("cargo::rerun-if-changed={}", path.display());
        hash(&path, &mut hasher).map_err(|error| format!("{source}: {error}"))?;
    }
    println!("cargo::rustc-env=HOST_SOURCES_HASH={:016x}", hasher.digest());
    Ok(())
}
