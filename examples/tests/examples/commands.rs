//! Tests that a game from another crate works with botfield's commands: matches, web pages, replays
//! and leagues.
//!
//! The game is the example race, with the strategies `straight` and `idle`. A league is many
//! matches that rank strategies, and a starter is the template strategy that `new` writes.
//! `--profile ideal` simulates robots without delay or noise.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

fn race_command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_race"));
    command.current_dir(folder).args(arguments.split(' ')).stdin(Stdio::null());
    command.env("XDG_CACHE_HOME", folder).env("XDG_CONFIG_HOME", folder);
    command
}

/// Runs a command that must succeed, and returns its JSON.
fn run_json(folder: &TempDir, arguments: &str) -> Value {
    let Output { status, stdout, stderr } =
        race_command(folder.path(), arguments).arg("--json").output().unwrap();
    assert!(status.success(), "{arguments}: {}", String::from_utf8_lossy(&stderr));
    serde_json::from_slice(&stdout).unwrap()
}

#[test]
fn a_match_is_recorded_verified_and_exported() {
    let folder = TempDir::new().unwrap();
    let played =
        run_json(&folder, "sim idle straight --game race --profile ideal --replay race.mcap");
    assert_eq!((&played["winner"], &played["reason"]), (&1.into(), &"finish".into()));
    // The robot drives 1.2 m at 80% of 0.5 m/s.
    assert!((played["seconds"].as_f64().unwrap() - 3.0).abs() < 0.1, "{played}");
    assert_eq!(run_json(&folder, "replay race.mcap --verify --export end.png"), played);
    assert!(std::fs::read(folder.path().join("end.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn the_replay_of_a_match_with_the_example_driver_is_verified() {
    let folder = TempDir::new().unwrap();
    let mut own_robots = Command::new(env!("CARGO_BIN_EXE_own_robots"));
    let output = own_robots.arg(folder.path().join("floor.mcap")).output().unwrap();
    assert!(output.stdout.starts_with(b"straight wins by finish"), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains("play begins in 3"), "{output:?}");
    assert_eq!(run_json(&folder, "replay floor.mcap --verify")["winner"], 0);
}

#[test]
fn a_league_ranks_the_strategies_and_the_check_command_passes() {
    let folder = TempDir::new().unwrap();
    let league = run_json(&folder, "league idle straight --game race --matches 6");
    let best = &league["standings"][0];
    assert_eq!((&best["name"], &best["wins"]), (&"straight".into(), &6.into()), "{league}");
    assert_eq!(run_json(&folder, "check straight --game race")["verdict"], "ok");
}

#[test]
fn the_live_page_and_the_replay_page_are_served() {
    let folder = TempDir::new().unwrap();
    run_json(&folder, "sim idle straight --game race --replay race.mcap");
    for arguments in ["sim idle straight --game race --paused", "replay race.mcap"] {
        let mut command = race_command(folder.path(), arguments);
        let mut child =
            command.args(["--listen", "127.0.0.1:0"]).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        let url = lines.find_map(|line| Some(line.strip_prefix("Watch at ")?.to_owned())).unwrap();
        let agent = ureq::Agent::new_with_config(ureq::Agent::config_builder().proxy(None).build());
        let page = agent.get(&url).call().map(|mut page| page.body_mut().read_to_string());
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(page.unwrap().unwrap().contains("<canvas"), "{arguments}");
    }
}

#[test]
fn a_bad_setting_gets_its_line_and_there_is_no_starter_or_sdk() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("far.yaml"), "duration: 5\nfinish_x: 9\n").unwrap();
    std::fs::write(folder.path().join("mine.py"), "").unwrap();
    for (arguments, expected) in [
        ("sim mine.py idle --game race", "mine.py: the game `race` has no SDK"),
        ("sim idel idle --game race", "did you mean `idle`?\n  name an executable, or"),
        ("sim idle idle --game race --config far.yaml", "far.yaml:2"),
        ("new python other --game race", "has no starter"),
    ] {
        let output = race_command(folder.path(), arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(expected), "{output:?}");
    }
}
