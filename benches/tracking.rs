//! Benchmarks the CPU time of marker tracking against OpenCV's detector on the same video, and
//! the time that following a ball adds. `./dev bench` runs it.

#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

mod botfield_tracker;
#[allow(dead_code, reason = "the tests use the rest of it")]
mod stock_opencv;
mod support;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::Arc;
use std::time::Duration;

use botfield_vision::Frame;
use image::GrayImage;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use nix::time::ClockId;
use stock_opencv::{OpenCvDetector, WindowTracker};
use support::{Target, medians, report};

const FRAMES: usize = 300;
/// The frames of the video with a ball, and the most CPU seconds that the ball may add to each.
const BALL_FRAMES: usize = 90;
const MAX_BALL_SECONDS: f64 = 0.001;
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
    let (site, frames) = film(reference.as_ref(), "clean", FRAMES, folder.path());
    opencv::core::set_num_threads(1).unwrap();

    let ours = |site: &Path| {
        let mut track_frame = botfield_tracker::tracker(site).unwrap();
        cpu_per_frame(&frames, |frame| assert_eq!(track_frame(frame).unwrap(), BODIES))
    };
    let whole_picture = || {
        let search = OpenCvDetector::stock();
        cpu_per_frame(&frames[..FRAMES / 5], |frame| {
            assert!(search.markers(&frame.picture).len() >= MARKERS - 1)
        })
    };
    let in_windows = || {
        let mut windows = WindowTracker::new(&frames[0].picture, &frames[1].picture);
        cpu_per_frame(&frames[2..], |frame| assert!(windows.follow(&frame.picture) >= MARKERS - 1))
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
    drop(frames);
    all_met &= follow_a_ball(reference.as_ref(), &folder.path().join("ball"));
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn milliseconds(seconds: f64) -> String {
    format!("{:.3} ms a frame", seconds * 1e3)
}

/// Films a scene into `folder` and calibrates its site. Returns the site's file and the frames.
fn film(reference: &Path, scene: &str, count: usize, folder: &Path) -> (PathBuf, Vec<Frame>) {
    let site = folder.join("site.yaml");
    let mut render_video = Command::new("python3");
    render_video.arg(reference.join("tools/film.py")).arg(scene).arg(folder);
    cpu_of_process(render_video.args(["--seed", "7", "--frames", &count.to_string()]));
    cpu_of_process(&mut botfield("calibrate field", &site));
    let mut frames = Vec::new();
    botfield_tracker::decode(&site, |frame| frames.push(frame)).unwrap();
    (site, frames)
}

/// Times the tracker with and without a site's ball, and returns whether the target is met.
fn follow_a_ball(reference: &Path, folder: &Path) -> bool {
    let (site, frames) = film(reference, "ball", BALL_FRAMES, folder);
    let no_ball = edited(&site, "balls:\n  - { radius: 0.0213, colour: orange }\n", "");
    let tracking = |site: &Path, poses: usize| {
        let mut track_frame = botfield_tracker::tracker(site).unwrap();
        cpu_per_frame(&frames, |frame| assert_eq!(track_frame(frame).unwrap(), poses))
    };
    let (with, without) = medians(|| tracking(&site, BODIES + 1), || tracking(&no_ball, BODIES));
    let decoding = |site: &Path| {
        let began = cpu_time();
        botfield_tracker::decode(site, drop).unwrap();
        (cpu_time() - began).as_secs_f64() / BALL_FRAMES as f64
    };
    let (colour, grey) = medians(|| decoding(&site), || decoding(&no_ball));
    println!("Decoding in colour: {}, and in grey: {}", milliseconds(colour), milliseconds(grey));
    println!(
        "The tracker with a ball: {}, and without: {}",
        milliseconds(with),
        milliseconds(without)
    );
    report(
        "What a ball adds",
        with - without,
        "its limit",
        MAX_BALL_SECONDS,
        milliseconds,
        Target::AtMost(1.0),
    )
}

fn botfield(arguments: &str, site: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_botfield"));
    command.args(arguments.split(' ')).arg("--site").arg(site);
    command
}

/// Copies the site, adds a robot that isn't on the field, and returns the copy's path.
fn with_a_spare_robot(site: &Path) -> PathBuf {
    let robot = "robots:\n  - { name: spare, marker: { id: 30, size: 0.07, height: 0.09 } }";
    edited(site, "robots:", robot)
}

/// Copies the site with `from` replaced by `to`, and returns the copy's path.
fn edited(site: &Path, from: &str, to: &str) -> PathBuf {
    let copy = site.with_file_name("edited.yaml");
    std::fs::write(&copy, std::fs::read_to_string(site).unwrap().replace(from, to)).unwrap();
    std::fs::copy(site.with_extension("calibration.yaml"), copy.with_extension("calibration.yaml"))
        .unwrap();
    copy
}

/// Returns the tracker's CPU seconds per frame during the second after an obstacle is covered.
fn cpu_per_frame_with_lost_marker(site: &Path, frames: &[Frame]) -> f64 {
    let mut track_frame = botfield_tracker::tracker(site).unwrap();
    track_frame(frames[0].clone()).unwrap();
    let (_, [x, y]) = OpenCvDetector::stock()
        .markers(&frames[0].picture)
        .into_iter()
        .find(|(id, _)| *id == 20)
        .unwrap();
    let cover = |frame: &Frame| {
        let mut picture = GrayImage::clone(&frame.picture);
        image::imageops::replace(
            &mut picture,
            &GrayImage::from_pixel(90, 90, [140].into()),
            x as i64 - 45,
            y as i64 - 45,
        );
        Frame::grey(picture, frame.time)
    };
    let covered: Vec<_> = frames[1..31].iter().map(cover).collect();
    cpu_per_frame(&covered, |frame| assert_eq!(track_frame(frame).unwrap(), BODIES - 1))
}

/// Returns the mean CPU seconds that `work` takes per frame. Each frame is copied first, untimed,
/// so that it is in the CPU's cache as a freshly decoded one would be.
fn cpu_per_frame(frames: &[Frame], mut work: impl FnMut(Frame)) -> f64 {
    let spent = frames.iter().map(|frame| {
        let chroma = frame.chroma.as_deref().cloned().map(Arc::new);
        let frame = Frame { chroma, ..Frame::grey(GrayImage::clone(&frame.picture), frame.time) };
        let began = cpu_time();
        work(frame.clone());
        cpu_time() - began
    });
    spent.sum::<Duration>().as_secs_f64() / frames.len() as f64
}

fn cpu_time() -> Duration {
    Duration::from(ClockId::CLOCK_PROCESS_CPUTIME_ID.now().unwrap())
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
