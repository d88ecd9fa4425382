//! Measures how often `botfield compare` accuses a floor that is as its profile says, and how often
//! it finds a known fault. The figures depend on no machine. `./dev bench compare` runs it.

#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

#[path = "../tests/e2e/compare/floor.rs"]
mod floor;
#[path = "../tests/e2e/support.rs"]
#[allow(dead_code, reason = "the tests use the rest of it")]
mod support;

use std::ops::RangeInclusive;
use std::process::ExitCode;

use botfield_control::Quantity;
use botfield_games::duel;
use floor::Floor;
use serde_json::Value;
use support::TestFolder;

const STRATEGIES: [&str; 7] =
    ["naive", "hunter", "dodger", "ambusher", "scavenger", "veteran", "random"];
const MATCHES_PER_FLOOR: usize = 6;
const SOUND_FLOORS: usize = 40;
const FAULTY_FLOORS: usize = 14;

fn main() -> ExitCode {
    let sound = compare_floors(&Floor::as_measured(), SOUND_FLOORS, "");
    let is_accused =
        |it: &Value| [&it["results"], &it["paths"]].iter().any(|it| it["verdict"] == "disagree");
    let is_advised = |it: &Value| it["advice"][0]["command"].is_string();
    let mut all_met = report("sound floors that disagree", &sound, is_accused, 0.0..=5.0)
        & report("sound floors to measure again", &sound, is_advised, 0.0..=5.0);

    let slow_robot = Floor { first_wheels: [0.88; 2], ..Floor::as_measured() };
    let late_link = Floor::with_true(Quantity::CommandDelay, 0.07);
    for (fault, floor, words) in [
        ("a robot that is 12% slow", slow_robot, "Robot \"red\" drives"),
        ("a link that is 40 ms late", late_link, "ms later"),
    ] {
        let comparisons = compare_floors(&floor, FAULTY_FLOORS, " --matches 1");
        let is_named = |it: &Value| it["advice"][0]["text"].as_str().unwrap().contains(words);
        all_met &= report(
            &format!("floors on which {fault} is named"),
            &comparisons,
            is_named,
            80.0..=100.0,
        );
    }
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Plays `count` sets of duels on `floor`, each between another pair, and compares each set.
fn compare_floors(floor: &Floor, count: usize, flags: &str) -> Vec<Value> {
    let compare = |set: usize| {
        let folder = TestFolder::new();
        let pair = [set, set + set / STRATEGIES.len()].map(|it| STRATEGIES[it % STRATEGIES.len()]);
        for seed in set * MATCHES_PER_FLOOR..(set + 1) * MATCHES_PER_FLOOR {
            let rules = (&duel::DEFINITION, "duration: 15");
            floor.play(&folder, &seed.to_string(), rules, pair, seed as u64);
        }
        folder.run_json(&format!("compare .{flags}"))
    };
    (0..count).map(compare).collect()
}

/// Prints how many comparisons pass `test`, and returns whether their percentage is on target.
fn report(
    what: &str,
    comparisons: &[Value],
    test: impl Fn(&Value) -> bool,
    target: RangeInclusive<f64>,
) -> bool {
    let count = comparisons.iter().filter(|it| test(it)).count();
    let is_met = target.contains(&(100.0 * count as f64 / comparisons.len() as f64));
    let verdict = if is_met { "met" } else { "MISSED" };
    let total = comparisons.len();
    println!(
        "{what}: {count} of {total}, wanted {} to {}%: {verdict}",
        target.start(),
        target.end()
    );
    is_met
}
