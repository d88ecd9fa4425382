//! Tells the code which source it is built from, and which ArUco interface the installed OpenCV has.
//! That changed in 4.7, and the `opencv` crate tells only major versions apart.

use std::io;
use std::path::Path;

use xxhash_rust::xxh64::Xxh64;

/// All that decides how a match goes.
const SOURCES: [&str; 8] = [
    "Cargo.lock",
    "calibration",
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
    println!("cargo::rustc-check-cfg=cfg(opencv_before_4_7)");
    #[cfg(feature = "vision")]
    if opencv_version().is_some_and(|version| version < (4, 7)) {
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

/// Asks in the order that the `opencv` crate does. Without pkg-config, a current one is assumed.
#[cfg(feature = "vision")]
fn opencv_version() -> Option<(u32, u32)> {
    println!("cargo::rerun-if-env-changed=OPENCV_PKGCONFIG_NAME");
    let chosen = std::env::var("OPENCV_PKGCONFIG_NAME").ok();
    let mut names = chosen.as_deref().into_iter().chain(["opencv5", "opencv4"]);
    let library =
        names.find_map(|name| pkg_config::Config::new().cargo_metadata(false).probe(name).ok())?;
    let mut numbers = library.version.split('.').map(|number| number.parse().ok());
    Some((numbers.next()??, numbers.next()??))
}
