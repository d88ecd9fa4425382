//! Tests that files which users saved with an earlier release still open. The samples in
//! `tests/formats` are never edited: a new version of a format gets a folder of its own.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::TestFolder;

fn copy_tree(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().flatten() {
        let from = entry.path();
        let to = to.join(entry.file_name());
        if from.is_dir() { copy_tree(&from, &to) } else { _ = std::fs::copy(from, to).unwrap() }
    }
}

/// Copies the samples of format version 1.
fn version_1_samples() -> TestFolder {
    let folder = TestFolder::new();
    copy_tree(Path::new("tests/formats/1"), &folder.path(""));
    folder
}

/// Checks that `found` contains all of `expected`. A later release may add keys, but not drop any.
#[track_caller]
fn assert_contains(found: &Value, expected: &Value) {
    match (found, expected) {
        (_, Value::Object(keys)) => {
            keys.iter().for_each(|(key, value)| assert_contains(&found[key], value))
        }
        (Value::Array(found), Value::Array(expected)) if found.len() == expected.len() => {
            found
                .iter()
                .zip(expected)
                .for_each(|(found, expected)| assert_contains(found, expected));
        }
        _ => assert_eq!(found, expected),
    }
}

fn read_json(folder: &TestFolder, name: &str) -> Value {
    serde_json::from_slice(&folder.read(name)).unwrap()
}

#[test]
fn replays_give_the_results_that_they_gave() {
    let folder = version_1_samples();
    for name in ["duel", "robomaster", "fish", "arena", "dragged-and-crashed"] {
        let found = folder.run_json(&format!("replay {name}.mcap --verify"));
        assert_contains(&found, &read_json(&folder, &format!("expected/{name}.json")));
    }
}

#[test]
fn replays_and_contests_of_version_2_give_the_results_that_they_gave() {
    let folder = TestFolder::new();
    copy_tree(Path::new("tests/formats/2"), &folder.path(""));
    let found = folder.run_json("replay duel.mcap --verify");
    assert_contains(&found, &read_json(&folder, "expected/duel.json"));
    folder.run_json("contest export cup results");
    assert_contains(
        &read_json(&folder, "results/results.json"),
        &read_json(&folder, "expected/cup.json"),
    );
}

#[test]
fn a_replay_of_an_older_simulator_is_verified_by_the_rules_alone_and_says_so() {
    let folder = version_1_samples();
    folder
        .run("replay duel.mcap --verify")
        .assert_exit_code(0)
        .assert_stderr_has("Verified the rules only");
    // This replay still verifies in full: its profile has no delay, so the simulator's later
    // changes don't affect it.
    folder
        .run("replay dragged-and-crashed.mcap --verify")
        .assert_exit_code(0)
        .assert_stderr_has("Verified: the");
}

#[test]
fn settings_maps_and_profiles_play() {
    let folder = version_1_samples();
    for (flags, ticks) in [
        ("--config duel.yaml --profile profile.yaml", 50),
        ("--game robomaster --config robomaster.yaml --map map.yaml", 20),
        ("--game fish-polo --config fish.yaml", 10),
    ] {
        assert_eq!(folder.run_json(&format!("sim idle idle --duration 1 {flags}"))["ticks"], ticks);
    }
}

#[test]
fn a_probe_that_is_done_needs_no_client_to_report() {
    let folder = version_1_samples();
    let served =
        folder.run("probe serve --data . --out . --listen 127.0.0.1:0 --json").assert_exit_code(0);
    let report = serde_json::from_str(served.stdout.lines().last().unwrap()).unwrap();
    assert_contains(&report, &read_json(&folder, "expected/probe.json"));
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn a_contest_its_teams_and_its_rivals_open() {
    let folder = version_1_samples();
    // A backup lets users return to the older release, so it must not upgrade the format.
    folder.run_json("contest backup cup before");
    let version = |name: &str| {
        let database = rusqlite::Connection::open(folder.path(name)).unwrap();
        database.query_row("PRAGMA user_version", [], |row| row.get::<_, i64>(0)).unwrap()
    };
    assert_eq!(["cup/contest.db", "before/contest.db"].map(version), [1, 1]);
    let lock = std::fs::File::create(folder.path("cup/lock")).unwrap();
    lock.lock().unwrap();
    folder
        .run("contest export cup results")
        .assert_exit_code(1)
        .assert_stderr_has("an older botfield is serving");
    lock.unlock().unwrap();

    folder.run_json("contest export cup results");
    assert_contains(
        &read_json(&folder, "results/results.json"),
        &read_json(&folder, "expected/cup.json"),
    );
    let created = folder.run_json("contest init other --teams teams.csv");
    assert_contains(&created["teams"], &json!([{ "name": "Red" }, { "name": "Blé" }]));

    // A student who has joined plays under the contest's rules.
    copy_tree(&folder.path("joined"), &folder.path("cache"));
    let played = folder.run_json("sim rival.bot idle");
    assert_contains(&played, &json!({ "seconds": 2.0, "teams": [{ "verdict": "ok" }, {}] }));
}

#[cfg(feature = "vision")]
#[test]
fn a_calibrated_site_tracks_and_a_drive_log_fits() {
    let folder = version_1_samples();
    let is_near = |found: &Value, expected: &Value| {
        (found.as_f64().unwrap() - expected.as_f64().unwrap()).abs() < 0.005
    };
    let tracked = folder.run_json("track --site site.yaml");
    let expected = read_json(&folder, "expected/track.json");
    for body in 0..3 {
        for key in ["marker", "x", "y", "angle"] {
            assert!(
                is_near(&tracked["bodies"][body][key], &expected["bodies"][body][key]),
                "{tracked}"
            );
        }
    }
    let fitted = folder.run_json("calibrate dynamics --log drive.csv --out fitted.yaml");
    assert!(
        is_near(&fitted["top_speed"], &json!(0.5)) && is_near(&fitted["wheelbase"], &json!(0.14)),
        "{fitted}"
    );
}
