//! Benchmarks the speed and memory use of simulated matches. Each figure is compared with a
//! baseline from the same run. `./dev bench` runs it.

#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

mod rapier_scene;
mod support;

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use botfield::duel::Duel;
use botfield::{Match, Profile, Simulator};
use rapier2d::prelude::Vector;
use serde_json::Value;
use support::{Target, medians, report};

/// The size of the default duel's binary state message.
const STATE_BYTES: usize = 760;
/// The size of the starter strategy's binary reply.
const REPLY_BYTES: usize = 256;
/// The fish games' tick, in seconds.
const FISH_TICK_SECONDS: f64 = 0.1;

fn main() -> ExitCode {
    // `bare_round_trip` starts this program again as its echo clients.
    if let Ok(address) = std::env::var("BOTFIELD_BENCH_ECHO") {
        return echo(&address);
    }
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("harmless.yaml"), "gun: { damage: 0 }\nzone: { drain: 0 }").unwrap();
    std::fs::write(folder.join("mine.cpp"), include_str!("../resources/strategies/starter.cpp"))
        .unwrap();
    // This run compiles the strategy, so that the timed runs find it in the cache.
    seconds_per_tick(folder, "sim mine.cpp idle --duration 1");

    let microseconds = |seconds: f64| format!("{:.2} µs", seconds * 1e6);
    let two_processes =
        || seconds_per_tick(folder, "sim mine.cpp mine.cpp --config harmless.yaml --duration 800");
    let (tick, bare) = medians(two_processes, bare_round_trip);
    let mut all_met = report(
        "A tick with two C++ strategies",
        tick,
        "a bare round trip",
        bare,
        microseconds,
        Target::AtMost(2.0),
    );

    for (profile, flags) in [("ideal", " --profile ideal"), ("default", "")] {
        let league = format!("league hunter dodger --matches 400 --jobs 1{flags}");
        let (tick, step) = medians(|| seconds_per_tick(folder, &league), rapier_step);
        let rate = |rate: f64| format!("{:.0} k/s", rate / 1000.0);
        all_met &= report(
            &format!("Ticks with built-ins, {profile} profile"),
            1.0 / tick,
            "rapier2d's steps",
            1.0 / step,
            rate,
            Target::None,
        );
    }

    let polo = || {
        seconds_per_tick(folder, "league scripted scripted --game fish-polo --matches 6 --jobs 1")
    };
    let (tick, real) = medians(polo, || FISH_TICK_SECONDS);
    let rate = |rate: f64| format!("{rate:.0} ticks/s");
    all_met &= report(
        "3v3 polo, scripted",
        1.0 / tick,
        "real time",
        1.0 / real,
        rate,
        Target::AtLeast(2000.0),
    );

    let peak = |seconds| {
        peak_memory(
            folder,
            &format!(
                "sim mine.cpp hunter --config harmless.yaml --replay match.mcap --duration {seconds}"
            ),
        )
    };
    all_met &= report(
        "Memory over 1200 s, recording",
        peak(1200),
        "over 120 s",
        peak(120),
        |size| format!("{size:.1} MiB"),
        Target::AtMost(1.1),
    );
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn botfield(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_botfield"));
    command
        .args(arguments.split(' '))
        .arg("--json")
        .current_dir(folder)
        .env("BOTFIELD_CACHE", folder);
    command
}

/// Runs a command, and divides its wall time, including start-up, by the ticks that it played.
fn seconds_per_tick(folder: &Path, arguments: &str) -> f64 {
    let began = Instant::now();
    let output = botfield(folder, arguments).output().unwrap();
    let seconds = began.elapsed().as_secs_f64();
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_ne!(result["reason"], "forfeit", "{result}");
    seconds / result["ticks"].as_f64().unwrap()
}

/// Runs a command and returns its peak resident memory in MiB, as Linux's `/proc` reports it.
fn peak_memory(folder: &Path, arguments: &str) -> f64 {
    let mut child =
        botfield(folder, arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut peak = 0.0;
    while child.try_wait().unwrap().is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kilobytes = status
            .split_once("VmHWM:")
            .and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
        peak = kilobytes.unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(1));
    }
    peak / 1024.0
}

/// Returns the seconds that it takes to send a state's worth of bytes to two processes and read
/// both replies. No tick with two external strategies can be faster.
fn bare_round_trip() -> f64 {
    const TRIPS: u32 = 40_000;
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let children = [(); 2].map(|()| {
        Command::new(std::env::current_exe().unwrap())
            .env("BOTFIELD_BENCH_ECHO", &address)
            .spawn()
            .unwrap()
    });
    let mut sockets = [(); 2].map(|()| listener.accept().unwrap().0);
    sockets.iter().for_each(|socket| socket.set_nodelay(true).unwrap());
    let began = Instant::now();
    for _ in 0..TRIPS {
        sockets.iter_mut().for_each(|socket| socket.write_all(&[0; STATE_BYTES]).unwrap());
        sockets.iter_mut().for_each(|socket| socket.read_exact(&mut [0; REPLY_BYTES]).unwrap());
    }
    let seconds = began.elapsed().as_secs_f64() / f64::from(TRIPS);
    drop(sockets);
    children.into_iter().for_each(|mut child| assert!(child.wait().unwrap().success()));
    seconds
}

/// Answers each state-sized message with a reply-sized one until the socket closes.
fn echo(address: &str) -> ExitCode {
    let mut socket = TcpStream::connect(address).unwrap();
    socket.set_nodelay(true).unwrap();
    while socket.read_exact(&mut [0; STATE_BYTES]).is_ok() {
        socket.write_all(&[0; REPLY_BYTES]).unwrap();
    }
    ExitCode::SUCCESS
}

/// Returns the seconds that rapier2d takes for one step of the duel's walls and bodies. The robots
/// drive in circles, and damping stands in for floor friction. Only the stepping is timed.
fn rapier_step() -> f64 {
    const MATCHES: u32 = 150;
    /// This is about the length of a match between the built-in strategies.
    const TICKS: u32 = 370;
    let mut duel =
        Match::new(Duel::standard().unwrap(), Simulator::new(Profile::ideal()), 0).unwrap();
    let mut stepping = Duration::ZERO;
    for seed in 0..MATCHES {
        duel.reset(seed.into()).unwrap();
        let (mut world, bodies) = rapier_scene::build(duel.setup(), 0.02);
        for obstacle in &bodies[2..] {
            world.bodies[*obstacle].set_linear_damping(10.0);
            world.bodies[*obstacle].set_angular_damping(10.0);
        }
        let began = Instant::now();
        for tick in 0..TICKS {
            for (robot, speed) in bodies.iter().zip([0.25, -0.25]) {
                world.bodies[*robot]
                    .set_linvel(Vector::from_angle(tick as f32 * 0.02) * speed, true);
            }
            world.step();
        }
        stepping += began.elapsed();
    }
    stepping.as_secs_f64() / f64::from(MATCHES * TICKS)
}
