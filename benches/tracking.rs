//! Benchmarks the CPU time of marker tracking against OpenCV's detector on the same video.
//! `./dev bench` runs it.

#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

mod botfield_tracker;
#[allow(dead_code, reason = "the tests use the rest of it")]
mod stock_opencv;
mod support;

use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::sync::Arc;
use std::time::Duration;

use image::GrayImage;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use nix::time::ClockId;
use stock_opencv::{OpenCvDetector, WindowTracker};
use support::{Target, medians, report};

const FRAMES: usize = 300;
const FRAMES_PER_SECOND: f64 = 30.0;
/// The number of robots and obstacles in the video.
const BODIES: usize = 10;
/// The bodies' markers and six anchors. Both trackers follow all of them.
const MARKERS: usize = 16;

fn main() -> ExitCode {
    // This program starts itself again to time decoding alone.
    if let Some(site) = std::env::var_os("BOTFIELD_BENCH_DECODE") {
        botfield_tracker::decode(site.as_ref(), drop).unwrap();
        return ExitCode::SUCCESS;
    }
    let Some(reference) = std::env::var_os("BOTFIELD_REFERENCE") else {
        println!("Tracking: skipped, since its film needs BOTFIELD_REFERENCE");
        return ExitCode::SUCCESS;
    };
    let folder = tempfile::tempdir().unwrap();
    let site = folder.path().join("site.yaml");
    let mut render_video = Command::new("python3");
    render_video.arg(Path::new(&reference).join("tools/film.py")).arg("clean").arg(folder.path());
    cpu_of_process(render_video.args(["--seed", "7", "--frames", &FRAMES.to_string()]));
    cpu_of_process(&mut botfield("calibrate field", &site));
    let mut frames = Vec::new();
    botfield_tracker::decode(&site, |picture| frames.push(picture)).unwrap();
    opencv::core::set_num_threads(1).unwrap();

    let milliseconds = |seconds: f64| format!("{:.3} ms a frame", seconds * 1e3);
    let ours = |site: &Path| {
        let mut track_frame = botfield_tracker::tracker(site).unwrap();
        cpu_per_frame(&frames, |index, picture| {
            assert_eq!(track_frame(picture, index as f64 / FRAMES_PER_SECOND).unwrap(), BODIES)
        })
    };
    let whole_picture = || {
        let search = OpenCvDetector::stock();
        cpu_per_frame(&frames[..FRAMES / 5], |_, picture| {
            assert!(search.markers(&picture).len() >= MARKERS - 1)
        })
    };
    let in_windows = || {
        let mut windows = WindowTracker::new(&frames[0], &frames[1]);
        cpu_per_frame(&frames[2..], |_, picture| assert!(windows.follow(&picture) >= MARKERS - 1))
    };
    let (tracking, search) = medians(|| ours(&site), whole_picture);
    let mut all_met = report(
        "OpenCV's default search",
        search,
        "the tracker",
        tracking,
        milliseconds,
        Target::AtLeast(20.0),
    );
    let (tracking, windows) = medians(|| ours(&site), in_windows);
    all_met &= report(
        "OpenCV in predicted windows",
        windows,
        "the tracker",
        tracking,
        milliseconds,
        Target::AtLeast(3.0),
    );

    let (lost, absent) = medians(
        || cpu_per_frame_with_lost_marker(&site, &frames),
        || ours(&with_a_spare_robot(&site)),
    );
    println!(
        "The tracker while a marker has just been lost: {}, and while one stays away: {}",
        milliseconds(lost),
        milliseconds(absent)
    );

    let decoding = || {
        cpu_of_process(
            Command::new(std::env::current_exe().unwrap()).env("BOTFIELD_BENCH_DECODE", &site),
        ) / FRAMES as f64
    };
    let (track, decoding) =
        medians(|| cpu_of_process(&mut botfield("track --json", &site)) / FRAMES as f64, decoding);
    all_met &=
        report("`track`", track, "decoding alone", decoding, milliseconds, Target::AtMost(1.25));
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn botfield(arguments: &str, site: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_botfield"));
    command.args(arguments.split(' ')).arg("--site").arg(site);
    command
}

/// Copies the site, adds a robot that isn't on the field, and returns the copy's path.
fn with_a_spare_robot(site: &Path) -> std::path::PathBuf {
    let spare = site.with_file_name("spare.yaml");
    let robot = "robots:\n  - { name: spare, marker: { id: 30, size: 0.07, height: 0.09 } }";
    std::fs::write(&spare, std::fs::read_to_string(site).unwrap().replace("robots:", robot))
        .unwrap();
    std::fs::copy(
        site.with_extension("calibration.yaml"),
        spare.with_extension("calibration.yaml"),
    )
    .unwrap();
    spare
}

/// Returns the tracker's CPU seconds per frame during the second after an obstacle is covered.
fn cpu_per_frame_with_lost_marker(site: &Path, frames: &[Arc<GrayImage>]) -> f64 {
    let mut track_frame = botfield_tracker::tracker(site).unwrap();
    track_frame(frames[0].clone(), 0.0).unwrap();
    let (_, [x, y]) =
        OpenCvDetector::stock().markers(&frames[0]).into_iter().find(|(id, _)| *id == 20).unwrap();
    let cover = |picture: &Arc<GrayImage>| {
        let mut picture = GrayImage::clone(picture);
        image::imageops::replace(
            &mut picture,
            &GrayImage::from_pixel(90, 90, [140].into()),
            x as i64 - 45,
            y as i64 - 45,
        );
        Arc::new(picture)
    };
    let covered: Vec<_> = frames[1..31].iter().map(cover).collect();
    cpu_per_frame(&covered, |index, picture| {
        assert_eq!(
            track_frame(picture, (index + 1) as f64 / FRAMES_PER_SECOND).unwrap(),
            BODIES - 1
        )
    })
}

/// Returns the mean CPU seconds that `work` takes per frame. Each frame is copied first, untimed,
/// so that it is in the CPU's cache as a freshly decoded one would be.
fn cpu_per_frame(frames: &[Arc<GrayImage>], mut work: impl FnMut(usize, Arc<GrayImage>)) -> f64 {
    let now = || Duration::from(ClockId::CLOCK_PROCESS_CPUTIME_ID.now().unwrap());
    let spent = frames.iter().enumerate().map(|(index, picture)| {
        let picture = Arc::new(GrayImage::clone(picture));
        let began = now();
        work(index, picture.clone());
        now() - began
    });
    spent.sum::<Duration>().as_secs_f64() / frames.len() as f64
}

/// Runs a command and returns its CPU seconds, including start-up.
fn cpu_of_process(command: &mut Command) -> f64 {
    let spent = || {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
        (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
    };
    let before = spent();
    assert!(command.stdout(Stdio::null()).status().unwrap().success());
    spent() - before
}
