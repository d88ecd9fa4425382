//! A match on the paced rig before a full hall, beside the same match with one spectator.

#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

mod hall;
#[allow(dead_code, reason = "this one takes no medians")]
mod support;

use std::io::Read;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use hall::Arena;
use support::{Target, show};

const SECONDS: u64 = 60;
/// Seconds after which all that a hall costs should be there.
const SETTLED: u64 = 20;

/// Bytes a second, of which the drawn field once a second would be less.
const SERVED: f64 = 20_000.0;

struct Run {
    ticks_a_second: f64,
    lost_ticks: u64,
    /// The peak in MiB, once it has settled and at the end.
    memory: [f64; 2],
    /// That the least served of those who read got, in bytes a second.
    least_served: f64,
}

fn main() -> ExitCode {
    let (alone, full) = (run(1, 0), run(150, 50));
    let rate = |ticks: f64| format!("{ticks:.2}");
    let mut met = show(
        "Ticks a second before 200 spectators",
        full.ticks_a_second,
        "before one",
        alone.ticks_a_second,
        rate,
        Target::AtLeast(0.9999),
    );
    let mebibytes = |size: f64| format!("{size:.1} MiB");
    met &= show(
        "Peak memory after 60 s of them",
        full.memory[1],
        "after 20 s",
        full.memory[0],
        mebibytes,
        Target::AtMost(1.1),
    );
    println!(
        "With one spectator it is {}. Ticks lost: {} and {}.",
        mebibytes(alone.memory[1]),
        full.lost_ticks,
        alone.lost_ticks
    );
    println!("Each of the 150 who read got {:.0} kB a second or more.", full.least_served / 1000.0);
    if met && full.lost_ticks == 0 && full.least_served > SERVED {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

/// Those who stall never read, and connect again every 20 s. All ask for the camera.
fn run(readers: usize, stallers: usize) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let mut arena = Arena::start(folder.path(), "hunter dodger", SECONDS);
    arena.lines.iter().find(|line| line == "Playing.").unwrap();

    let (began, mut block, mut memory) = (Instant::now(), vec![0; 1 << 20], [0.0; 2]);
    let (mut reading, mut stalled, mut rounds) = (Vec::new(), Vec::new(), 0);
    while arena.child.try_wait().unwrap().is_none() {
        let seconds = began.elapsed().as_secs();
        if seconds >= rounds * SETTLED && seconds < SECONDS {
            rounds += 1;
            stalled.extend((0..stallers.min(4)).map(|_| arena.watch()));
            reading.resize_with(readers, || (arena.watch(), 0));
            stalled.extend((4..stallers).map(|_| arena.watch()));
        }
        for (socket, bytes) in &mut reading {
            *bytes += socket.read(&mut block).unwrap_or(0);
        }
        // The process's own peak is that of its start, under which growth could hide.
        if let Some(size) = arena.status("VmRSS:") {
            let peak: &mut f64 = &mut memory[usize::from(seconds >= SETTLED)];
            *peak = peak.max(size / 1024.0);
        }
        std::thread::sleep(Duration::from_millis(15));
    }
    let rig = arena.performance();
    Run {
        ticks_a_second: rig["ticks_a_second"].as_f64().unwrap(),
        lost_ticks: rig["lost_ticks"].as_u64().unwrap(),
        memory,
        least_served: reading.iter().map(|(_, bytes)| *bytes).min().unwrap() as f64
            / SECONDS as f64,
    }
}
