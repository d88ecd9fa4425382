//! Hashes the source, so that a league or a cluster never mixes the results of two builds.

use std::io;
use std::path::Path;

use xxhash_rust::xxh64::Xxh64;

/// All that decides how a match goes.
const SOURCES: [&str; 9] = [
    "Cargo.lock",
    "calibration",
    "crates",
    "src",
    "resources/games",
    "resources/maps",
    "sdk/cpp",
    "sdk/rust/src",
    "sdk/python/botfield",
];

fn main() -> io::Result<()> {
    let mut hash = Xxh64::new(0);
    for source in SOURCES {
        add_files(Path::new(source), &mut hash)?;
    }
    println!("cargo::rustc-env=BOTFIELD_BUILD={:016x}", hash.digest());
    println!("cargo::rerun-if-changed=build.rs");
    // The tracking benchmark's peer calls OpenCV itself, so it must know the version too.
    println!("cargo::rustc-check-cfg=cfg(opencv_before_4_7)");
    if std::env::var_os("DEP_BOTFIELD_OPENCV_BEFORE_4_7").is_some() {
        println!("cargo::rustc-cfg=opencv_before_4_7");
    }
    Ok(())
}

/// Python's caches and the built extension are left out, and so are Windows's line ends.
fn add_files(path: &Path, hash: &mut Xxh64) -> io::Result<()> {
    if path.is_dir() {
        let mut entries =
            path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        return entries.iter().try_for_each(|entry| add_files(entry, hash));
    }
    if path.is_file()
        && path.extension().is_some_and(|ending| {
            ["rs", "yaml", "png", "cpp", "h", "inc", "py", "lock"]
                .iter()
                .any(|known| ending == *known)
        })
    {
        println!("cargo::rerun-if-changed={}", path.display());
        std::fs::read(path)?.split(|byte| *byte == b'\r').for_each(|part| hash.update(part));
    }
    Ok(())
}
