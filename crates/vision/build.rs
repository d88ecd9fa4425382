//! Tells the code which ArUco interface the installed OpenCV has. That changed in 4.7, and the
//! `opencv` crate tells only major versions apart.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(opencv_before_4_7)");
    if opencv_version().is_some_and(|version| version < (4, 7)) {
        println!("cargo::rustc-cfg=opencv_before_4_7");
        println!("cargo::metadata=before_4_7=true");
    }
}

/// Returns OpenCV's major and minor version, trying pkg-config's names in the order that the
/// `opencv` crate does. Without pkg-config it returns `None`, and 4.7 or later is assumed.
fn opencv_version() -> Option<(u32, u32)> {
    println!("cargo::rerun-if-env-changed=OPENCV_PKGCONFIG_NAME");
    let chosen = std::env::var("OPENCV_PKGCONFIG_NAME").ok();
    let mut names = chosen.as_deref().into_iter().chain(["opencv5", "opencv4"]);
    let library =
        names.find_map(|name| pkg_config::Config::new().cargo_metadata(false).probe(name).ok())?;
    let mut numbers = library.version.split('.').map(|number| number.parse().ok());
    Some((numbers.next()??, numbers.next()??))
}
