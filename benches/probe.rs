//! Benchmarks how the collision probe scales with its number of clients and targets. `./dev bench`
//! runs it.

#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

mod support;

use std::cell::Cell;
use std::process::{Command, ExitCode};
use std::time::Instant;

use serde_json::Value;
use support::{Target, medians, report};

fn main() -> ExitCode {
    let folder = tempfile::tempdir().unwrap();
    let target_count = Cell::new(0.0);
    // This times the whole command on RoboMaster's stock 12 × 8 m map, from planning to the
    // report's picture. It leaves the number of targets in `target_count`.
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
        target_count.set(
            serde_json::from_slice::<Value>(&output.stdout).unwrap()["targets"].as_f64().unwrap(),
        );
        began.elapsed().as_secs_f64()
    };
    let seconds = |seconds: f64| format!("{seconds:.2} s");
    let (one_client, two_clients) = medians(|| probe(1, 0.1), || probe(2, 0.1));
    let coarse_count = target_count.get();
    let mut all_met = report(
        &format!("{coarse_count} targets, 10 cm apart"),
        two_clients,
        "the limit",
        30.0,
        seconds,
        Target::AtMost(1.0),
    );
    all_met &= report("One client", one_client, "two", two_clients, seconds, Target::AtLeast(1.7));
    let mut report_scaling = |target_count: f64, (fine_seconds, coarse_seconds): (f64, f64)| {
        all_met &= report(
            &format!("Ten times {target_count} targets"),
            fine_seconds,
            "those",
            coarse_seconds,
            seconds,
            Target::AtMost(12.0),
        );
    };
    report_scaling(coarse_count, medians(|| probe(2, 0.01), || probe(2, 0.1)));
    let finer = medians(|| probe(2, 0.005), || probe(2, 0.05));
    report_scaling(target_count.get(), finer);
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
