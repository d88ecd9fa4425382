//! Tests the dependency graph: heavy libraries stay out of the crates that don't need them.

use std::collections::BTreeSet;
use std::process::Command;

/// Returns every package that is needed to build `package` alone.
fn dependencies(package: &str) -> BTreeSet<String> {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--locked", "--edges=normal,build", "--prefix=none", "--package", package])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    text.lines().filter_map(|line| line.split(' ').next()).map(Into::into).collect()
}

#[test]
fn the_simulator_the_arena_and_the_drivers_need_no_heavy_dependency() {
    for package in ["botfield-sim", "botfield-arena", "botfield-drivers", "botfield-runtime"] {
        let needed = dependencies(package);
        assert!(needed.contains("botfield-core"));
        for heavy in ["opencv", "ffmpeg-next", "axum", "rusqlite", "clap", "botfield-games"] {
            assert!(!needed.contains(heavy), "{package} needs {heavy}");
        }
    }
}

#[test]
fn the_command_needs_opencv_only_with_its_feature() {
    assert!(!dependencies("botfield").contains("opencv"));
    assert!(dependencies("botfield-vision").contains("opencv"));
}

/// The virtual rig knows the true poses, so the code that estimates them must not depend on it.
#[test]
fn neither_the_arena_nor_vision_can_reach_the_rig() {
    for package in ["botfield-arena", "botfield-vision", "botfield-drivers"] {
        assert!(!dependencies(package).contains("botfield-rig"), "{package}");
    }
}
