//! Benchmarks a real-time match on the virtual rig with 200 spectators, against the same match with
//! one. `./dev bench` runs it.

#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

mod arena_process;
#[allow(dead_code, reason = "this benchmark doesn't use `medians`")]
mod support;

use std::io::Read;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use arena_process::ArenaProcess;
use support::{Target, report};

const MATCH_SECONDS: u64 = 60;
/// The seconds after which memory use should have stopped growing.
const WARM_UP_SECONDS: u64 = 20;

/// The least that each reading spectator must receive, in bytes per second. One picture of the
/// field each second would fall short of it.
const MIN_BYTES_PER_SECOND: f64 = 20_000.0;

/// What was measured during one match.
struct Measurements {
    ticks_a_second: f64,
    lost_ticks: u64,
    /// The peak resident memory during the warm-up, in MiB.
    warm_up_peak_mib: f64,
    /// The peak resident memory after the warm-up, in MiB.
    later_peak_mib: f64,
    /// The lowest data rate that a reading spectator received, in bytes per second.
    lowest_byte_rate: f64,
}

fn main() -> ExitCode {
    let one_spectator = run(1, 0);
    let crowded = run(150, 50);
    let rate = |ticks: f64| format!("{ticks:.2}");
    let mut all_met = report(
        "Ticks a second before 200 spectators",
        crowded.ticks_a_second,
        "before one",
        one_spectator.ticks_a_second,
        rate,
        Target::AtLeast(0.9999),
    );
    let mebibytes = |size: f64| format!("{size:.1} MiB");
    all_met &= report(
        "Peak memory after 60 s of them",
        crowded.later_peak_mib,
        "after 20 s",
        crowded.warm_up_peak_mib,
        mebibytes,
        Target::AtMost(1.1),
    );
    println!(
        "With one spectator it is {}. Ticks lost: {} and {}.",
        mebibytes(one_spectator.later_peak_mib),
        crowded.lost_ticks,
        one_spectator.lost_ticks
    );
    println!(
        "Each of the 150 who read got {:.0} kB a second or more.",
        crowded.lowest_byte_rate / 1000.0
    );
    if all_met && crowded.lost_ticks == 0 && crowded.lowest_byte_rate > MIN_BYTES_PER_SECOND {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

/// Plays a match with `readers` spectators who read their stream, and `stallers` who never do. A
/// new set of stallers connects every 20 s.
fn run(readers: usize, stallers: usize) -> Measurements {
    let folder = tempfile::tempdir().unwrap();
    let mut arena = ArenaProcess::start(folder.path(), "hunter dodger", MATCH_SECONDS);
    arena.stderr_lines.iter().find(|line| line == "Playing.").unwrap();

    let began = Instant::now();
    let mut buffer = vec![0; 1 << 20];
    let mut warm_up_peak_mib = 0.0;
    let mut later_peak_mib = 0.0;
    let mut reading = Vec::new();
    let mut stalled = Vec::new();
    let mut rounds = 0;
    while arena.child.try_wait().unwrap().is_none() {
        let seconds = began.elapsed().as_secs();
        if seconds >= rounds * WARM_UP_SECONDS && seconds < MATCH_SECONDS {
            rounds += 1;
            stalled.extend((0..stallers.min(4)).map(|_| arena.connect_spectator()));
            reading.resize_with(readers, || (arena.connect_spectator(), 0));
            stalled.extend((4..stallers).map(|_| arena.connect_spectator()));
        }
        for (socket, bytes) in &mut reading {
            *bytes += socket.read(&mut buffer).unwrap_or(0);
        }
        // The kernel's own peak (`VmHWM`) is reached at start-up, and would hide later growth.
        if let Some(size) = arena.proc_status("VmRSS:") {
            let peak: &mut f64 = if seconds >= WARM_UP_SECONDS {
                &mut later_peak_mib
            } else {
                &mut warm_up_peak_mib
            };
            *peak = peak.max(size / 1024.0);
        }
        std::thread::sleep(Duration::from_millis(15));
    }
    let rig = arena.finish();
    Measurements {
        ticks_a_second: rig["ticks_a_second"].as_f64().unwrap(),
        lost_ticks: rig["lost_ticks"].as_u64().unwrap(),
        warm_up_peak_mib,
        later_peak_mib,
        lowest_byte_rate: reading.iter().map(|(_, bytes)| *bytes).min().unwrap() as f64
            / MATCH_SECONDS as f64,
    }
}
