//! How long the collision probe takes, with more clients and more targets. `./dev bench` runs it.

#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

mod support;

use std::cell::Cell;
use std::process::{Command, ExitCode};
use std::time::Instant;

use serde_json::Value;
use support::{Target, medians, show};

fn main() -> ExitCode {
    let (folder, targets) = (tempfile::tempdir().unwrap(), Cell::new(0.0));
    // The whole command on RoboMaster's stock map of 12 × 8 m, from planning to the picture.
    let probe = |clients: u32, spacing: f64| {
        let arguments = format!(
            "probe run --game robomaster --out . --reset --json --fail-on-holes --clients {clients} --spacing {spacing}"
        );
        let began = Instant::now();
        let output = Command::new(env!("CARGO_BIN_EXE_botfield"))
            .args(arguments.split(' '))
            .current_dir(&folder)
            .output()
            .unwrap();
        assert!(output.status.success());
        targets.set(
            serde_json::from_slice::<Value>(&output.stdout).unwrap()["targets"].as_f64().unwrap(),
        );
        began.elapsed().as_secs_f64()
    };
    let seconds = |seconds: f64| format!("{seconds:.2} s");
    let (one, two) = medians(|| probe(1, 0.1), || probe(2, 0.1));
    let few = targets.get();
    let mut met = show(
        &format!("{few} targets, 10 cm apart"),
        two,
        "the limit",
        30.0,
        seconds,
        Target::AtMost(1.0),
    );
    met &= show("One client", one, "two", two, seconds, Target::AtLeast(1.7));
    let mut scales = |targets: f64, (many, few): (f64, f64)| {
        met &= show(
            &format!("Ten times {targets} targets"),
            many,
            "those",
            few,
            seconds,
            Target::AtMost(12.0),
        );
    };
    scales(few, medians(|| probe(2, 0.01), || probe(2, 0.1)));
    let finer = medians(|| probe(2, 0.005), || probe(2, 0.05));
    scales(targets.get(), finer);
    if met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
