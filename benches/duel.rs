//! Measures whether the duel has depth: whether short strategies can exploit its rules, whether its
//! rivals form a ladder, and whether two good players give a long, decisive and fair match. The
//! figures depend on no machine. `./dev bench duel` runs it.

#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

mod duel_strategies;

use std::ops::RangeInclusive;
use std::path::Path;
use std::process::{Command, ExitCode};

use duel_strategies::{EXPLOITS, improved_starter};
use serde_json::Value;

/// The first seed. The built-in strategies were tuned on none from here on.
const FIRST_SEED: u64 = 7_000_000;
/// The rivals from easy to hard.
const LADDER: [&str; 5] = ["hunter", "dodger", "ambusher", "scavenger", "veteran"];
/// The number of seeds on which `veteran` plays itself.
const SELF_PLAY_SEEDS: usize = 400;

fn main() -> ExitCode {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let starters = [
        ("starter.py", include_str!("../resources/strategies/starter.py")),
        ("starter.cpp", include_str!("../resources/strategies/starter.cpp")),
        ("starter.rs", include_str!("../resources/strategies/starter.rs")),
    ];
    for (file, source) in EXPLOITS.iter().chain(&starters) {
        std::fs::write(folder.join(file), source).unwrap();
    }
    std::fs::write(folder.join("improved.py"), improved_starter()).unwrap();

    // Each pair is a winner, a loser, and the least percentage of wins.
    let mut pairs = Vec::from(["idle", "random", "naive"].map(|name| (LADDER[0], name, 65.0)));
    pairs.extend(LADDER.windows(2).map(|pair| (pair[1], pair[0], 65.0)));
    pairs.extend(EXPLOITS.iter().map(|(file, _)| ("veteran", *file, 80.0)));
    pairs.extend(starters.map(|(file, _)| (file, "idle", 90.0)));
    pairs.push(("improved.py", LADDER[0], 65.0));
    let mut all_met = true;
    for (winner, loser, least) in pairs {
        // A built-in's match is far cheaper than a program's.
        let matches = if winner.contains('.') || loser.contains('.') { 100 } else { 400 };
        let table = league(folder, [winner, loser], matches);
        let name = winner.split('.').next().unwrap();
        let standings = table["standings"].as_array().unwrap();
        assert!(standings.iter().all(|entry| entry["failures"] == 0), "{standings:?}");
        let wins = standings.iter().find(|entry| entry["name"] == name).unwrap()["wins"].as_f64();
        let percent = 100.0 * wins.unwrap() / matches as f64;
        all_met &=
            report(&format!("{winner} beats {loser}, % of {matches}"), percent, least..=100.0);
    }
    all_met &= self_play(folder);
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn self_play(folder: &Path) -> bool {
    // A league plays each seed from both seats, which here gives the same match twice.
    let table = league(folder, ["veteran"; 2], 2 * SELF_PLAY_SEEDS);
    let mut results = table["results"].as_array().unwrap().clone();
    results.dedup_by_key(|result| result["seed"].as_u64());
    assert_eq!(results.len(), SELF_PLAY_SEEDS);
    let mut seconds: Vec<f64> = results.iter().map(|it| it["seconds"].as_f64().unwrap()).collect();
    seconds.sort_by(f64::total_cmp);
    let percent = |key: &str, value: Value| {
        let count = results.iter().filter(|result| result[key] == value).count();
        100.0 * count as f64 / SELF_PLAY_SEEDS as f64
    };
    let drawn = percent("winner", Value::Null);
    let first_seat = 100.0 * percent("winner", 0.into()) / (100.0 - drawn);
    println!("veteran against itself, on {SELF_PLAY_SEEDS} seeds:");
    report("  the median length, s", seconds[SELF_PLAY_SEEDS / 2], 30.0..=120.0)
        & report("  ended before time is up, %", percent("reason", "kill".into()), 51.0..=100.0)
        & report("  drawn, %", drawn, 0.0..=9.9)
        & report("  won by the first seat, % of the rest", first_seat, 44.0..=56.0)
}

/// Plays a league of two under the default rules, and returns its table with every result.
fn league(folder: &Path, strategies: [&str; 2], matches: usize) -> Value {
    let output = Command::new(env!("CARGO_BIN_EXE_botfield"))
        .args(["league", "--list", "--json"])
        .args(["--matches", &matches.to_string(), "--seed", &FIRST_SEED.to_string()])
        .args(strategies)
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Prints a figure beside its target, and returns whether it is met.
fn report(what: &str, figure: f64, target: RangeInclusive<f64>) -> bool {
    let is_met = target.contains(&figure);
    let verdict = if is_met { "met" } else { "MISSED" };
    println!("{what}: {figure:.1}, wanted {} to {}: {verdict}", target.start(), target.end());
    is_met
}
