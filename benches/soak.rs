//! An hour of matches in one process on the paced rig, with faults and spectators who come and go.

#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

mod hall;
#[allow(dead_code, reason = "this one takes no medians")]
mod support;

use std::collections::VecDeque;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use hall::Arena;
use support::{Target, show};

/// Seconds from one press of the operator's Restart to the next.
const MATCH: u64 = 120;
const READERS: usize = 40;
const STALLERS: usize = 10;

fn main() -> ExitCode {
    let minutes: u64 = std::env::var("BOTFIELD_SOAK_MINUTES").map_or(60, |n| n.parse().unwrap());
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy("resources/strategies/starter.py", folder.path().join("mine.py")).unwrap();
    let arguments = "mine.py dodger --faults --projector --replay match.mcap";
    let arena = Arena::start(folder.path(), arguments, MATCH);
    let token = |line: String| Some(line.split_once("operator#")?.1.to_owned());
    let token = arena.lines.iter().find_map(token).unwrap();

    let (mut reading, mut stalled) = (VecDeque::new(), VecDeque::new());
    let (began, mut block, mut samples) = (Instant::now(), vec![0; 1 << 20], Vec::new());
    for second in 1..=minutes * 60 {
        // Each second the spectator of each kind who came first leaves, and another comes.
        for (seats, most) in [(&mut reading, READERS), (&mut stalled, STALLERS)] {
            seats.push_front(arena.watch());
            seats.truncate(most);
        }
        while began.elapsed().as_secs() < second {
            reading.iter_mut().for_each(|socket| _ = socket.read(&mut block));
            std::thread::sleep(Duration::from_millis(15));
        }
        let descriptors =
            std::fs::read_dir(format!("/proc/{}/fd", arena.child.id())).unwrap().count();
        let [memory, threads] =
            ["VmRSS:", "Threads:"].map(|key| arena.status(key).expect("the arena has ended"));
        samples.push([memory / 1024.0, threads, descriptors as f64]);
        if second % MATCH == 0 && second < minutes * 60 {
            let address = &arena.address;
            let mut operator = TcpStream::connect(address).unwrap();
            write!(operator, "POST /operator/{token}/restart HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n").unwrap();
            operator.read_to_end(&mut Vec::new()).unwrap();
        }
    }

    let lines: Vec<String> = arena.lines.try_iter().collect();
    let count = |words: &str| lines.iter().filter(|line| line.contains(words)).count() as u64;
    let (matches, pauses) = (count("play begins in 1"), count("play goes on in 1"));
    // The last match is played to its end.
    let rig = arena.performance();
    let [late, played] = ["late_ticks", "played_ticks"].map(|key| rig[key].as_f64().unwrap());
    println!("{matches} matches began, and went on after {pauses} pauses.");
    let mut met = matches >= minutes * 60 / MATCH && pauses > matches;
    met &= show(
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
        let (first, last) = (peak(&samples[..sixth]), peak(&samples[samples.len() - sixth..]));
        met &= show(
            &format!("The most {what} in the last sixth"),
            last,
            "in the first",
            first,
            |n| format!("{n:.0}"),
            Target::AtMost(1.1),
        );
    }
    if met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
