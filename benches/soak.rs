//! Soak test: plays real-time matches on the virtual rig for an hour in one process, with injected
//! faults and spectators who come and go. It fails if ticks are late, or if memory, threads or file
//! descriptors leak.

#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

mod arena_process;
#[allow(dead_code, reason = "this benchmark doesn't use `medians`")]
mod support;

use std::collections::VecDeque;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use arena_process::ArenaProcess;
use support::{Target, report};

/// The seconds between two presses of the operator's Restart button.
const MATCH_SECONDS: u64 = 120;
/// The number of spectators who read their stream.
const READING_SPECTATORS: usize = 40;
/// The number of spectators who connect and never read.
const STALLED_SPECTATORS: usize = 10;

fn main() -> ExitCode {
    let minutes: u64 = std::env::var("BOTFIELD_SOAK_MINUTES").map_or(60, |n| n.parse().unwrap());
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy("resources/strategies/starter.py", folder.path().join("mine.py")).unwrap();
    let arguments = "mine.py dodger --faults --projector --replay match.mcap";
    let arena = ArenaProcess::start(folder.path(), arguments, MATCH_SECONDS);
    let token = |line: String| Some(line.split_once("operator#")?.1.to_owned());
    let token = arena.stderr_lines.iter().find_map(token).unwrap();

    let mut reading = VecDeque::new();
    let mut stalled = VecDeque::new();
    let began = Instant::now();
    let mut buffer = vec![0; 1 << 20];
    let mut samples = Vec::new();
    for second in 1..=minutes * 60 {
        // Each second one spectator of each kind joins. Once there are enough, the oldest leaves.
        for (spectators, limit) in
            [(&mut reading, READING_SPECTATORS), (&mut stalled, STALLED_SPECTATORS)]
        {
            spectators.push_front(arena.connect_spectator());
            spectators.truncate(limit);
        }
        while began.elapsed().as_secs() < second {
            reading.iter_mut().for_each(|socket| _ = socket.read(&mut buffer));
            std::thread::sleep(Duration::from_millis(15));
        }
        let descriptors =
            std::fs::read_dir(format!("/proc/{}/fd", arena.child.id())).unwrap().count();
        let [memory, threads] =
            ["VmRSS:", "Threads:"].map(|key| arena.proc_status(key).expect("the arena has ended"));
        samples.push([memory / 1024.0, threads, descriptors as f64]);
        if second % MATCH_SECONDS == 0 && second < minutes * 60 {
            let address = &arena.address;
            let mut operator = TcpStream::connect(address).unwrap();
            write!(operator, "POST /operator/{token}/restart HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n").unwrap();
            operator.read_to_end(&mut Vec::new()).unwrap();
        }
    }

    let lines: Vec<String> = arena.stderr_lines.try_iter().collect();
    let count = |words: &str| lines.iter().filter(|line| line.contains(words)).count() as u64;
    let matches = count("play begins in 1");
    let pauses = count("play goes on in 1");
    // The last match is played to its end.
    let rig = arena.finish();
    let [late, played] = ["late_ticks", "played_ticks"].map(|key| rig[key].as_f64().unwrap());
    println!("{matches} matches began, and went on after {pauses} pauses.");
    let mut all_met = matches >= minutes * 60 / MATCH_SECONDS && pauses > matches;
    all_met &= report(
        "Ticks over 20 ms late",
        late,
        "a thousandth of all",
        played / 1000.0,
        |n| format!("{n:.0}"),
        Target::AtMost(1.0),
    );
    let sixth = samples.len() / 6;
    for (index, what) in ["MiB of memory", "threads", "descriptors"].into_iter().enumerate() {
        let peak =
            |samples: &[[f64; 3]]| samples.iter().map(|sample| sample[index]).fold(0.0, f64::max);
        let first = peak(&samples[..sixth]);
        let last = peak(&samples[samples.len() - sixth..]);
        all_met &= report(
            &format!("The most {what} in the last sixth"),
            last,
            "in the first",
            first,
            |n| format!("{n:.0}"),
            Target::AtMost(1.1),
        );
    }
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
