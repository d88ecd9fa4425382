//! The CPU time of tracking, beside OpenCV's in the same run. `./dev bench` runs it.

#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

mod our_tracker;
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
use stock_opencv::{Search, Windows};
use support::{Target, medians, show};

const FRAMES: usize = 300;
const RATE: f64 = 30.0;
/// The film's robots and obstacles. It has six anchors too, which both sides follow.
const BODIES: usize = 10;
const MARKERS: usize = 16;

fn main() -> ExitCode {
    if let Some(site) = std::env::var_os("BOTFIELD_BENCH_DECODE") {
        our_tracker::decode(site.as_ref(), drop).unwrap();
        return ExitCode::SUCCESS;
    }
    let Some(reference) = std::env::var_os("BOTFIELD_REFERENCE") else {
        println!("Tracking: skipped, since its film needs BOTFIELD_REFERENCE");
        return ExitCode::SUCCESS;
    };
    let folder = tempfile::tempdir().unwrap();
    let site = folder.path().join("site.yaml");
    let mut film = Command::new("python3");
    film.arg(Path::new(&reference).join("tools/film.py")).arg("clean").arg(folder.path());
    cpu_of_process(film.args(["--seed", "7", "--frames", &FRAMES.to_string()]));
    cpu_of_process(&mut botfield("calibrate field", &site));
    let mut frames = Vec::new();
    our_tracker::decode(&site, |picture| frames.push(picture)).unwrap();
    opencv::core::set_num_threads(1).unwrap();

    let milliseconds = |seconds: f64| format!("{:.3} ms a frame", seconds * 1e3);
    let ours = |site: &Path| {
        let mut look = our_tracker::tracker(site).unwrap();
        cpu_a_frame(&frames, |index, picture| {
            assert_eq!(look(picture, index as f64 / RATE).unwrap(), BODIES)
        })
    };
    let whole = || {
        let search = Search::stock();
        cpu_a_frame(&frames[..FRAMES / 5], |_, picture| {
            assert!(search.markers(&picture).len() >= MARKERS - 1)
        })
    };
    let in_windows = || {
        let mut windows = Windows::new(&frames[0], &frames[1]);
        cpu_a_frame(&frames[2..], |_, picture| assert!(windows.follow(&picture) >= MARKERS - 1))
    };
    let (tracking, search) = medians(|| ours(&site), whole);
    let mut met = show(
        "OpenCV's default search",
        search,
        "the tracker",
        tracking,
        milliseconds,
        Target::AtLeast(20.0),
    );
    let (tracking, windows) = medians(|| ours(&site), in_windows);
    met &= show(
        "OpenCV in predicted windows",
        windows,
        "the tracker",
        tracking,
        milliseconds,
        Target::AtLeast(3.0),
    );

    let (lost, absent) =
        medians(|| while_lost(&site, &frames), || ours(&with_a_spare_robot(&site)));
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
    met &= show("`track`", track, "decoding alone", decoding, milliseconds, Target::AtMost(1.25));
    if met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn botfield(arguments: &str, site: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_botfield"));
    command.args(arguments.split(' ')).arg("--site").arg(site);
    command
}

/// The same site, with a robot that isn't on the field.
fn with_a_spare_robot(site: &Path) -> std::path::PathBuf {
    let (spare, robot) = (
        site.with_file_name("spare.yaml"),
        "robots:\n  - { name: spare, marker: { id: 30, size: 0.07, height: 0.09 } }",
    );
    std::fs::write(&spare, std::fs::read_to_string(site).unwrap().replace("robots:", robot))
        .unwrap();
    std::fs::copy(
        site.with_extension("calibration.yaml"),
        spare.with_extension("calibration.yaml"),
    )
    .unwrap();
    spare
}

/// Over the second after an obstacle is covered.
fn while_lost(site: &Path, frames: &[Arc<GrayImage>]) -> f64 {
    let mut look = our_tracker::tracker(site).unwrap();
    look(frames[0].clone(), 0.0).unwrap();
    let (_, [x, y]) =
        Search::stock().markers(&frames[0]).into_iter().find(|(id, _)| *id == 20).unwrap();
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
    cpu_a_frame(&covered, |index, picture| {
        assert_eq!(look(picture, (index + 1) as f64 / RATE).unwrap(), BODIES - 1)
    })
}

/// Each picture is copied first, and untimed, so that it lies in the cache as a decoded one would.
fn cpu_a_frame(frames: &[Arc<GrayImage>], mut work: impl FnMut(usize, Arc<GrayImage>)) -> f64 {
    let now = || Duration::from(ClockId::CLOCK_PROCESS_CPUTIME_ID.now().unwrap());
    let spent = frames.iter().enumerate().map(|(index, picture)| {
        let picture = Arc::new(GrayImage::clone(picture));
        let began = now();
        work(index, picture.clone());
        now() - began
    });
    spent.sum::<Duration>().as_secs_f64() / frames.len() as f64
}

/// Seconds, start and end included.
fn cpu_of_process(command: &mut Command) -> f64 {
    let spent = || {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
        (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
    };
    let before = spent();
    assert!(command.stdout(Stdio::null()).status().unwrap().success());
    spent() - before
}
