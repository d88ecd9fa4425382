//! What users stored with a release opens whole. The samples in `tests/formats` are never edited:
//! a new version of a format gets a folder of its own.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::Folder;

fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().flatten() {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy(&from, &to) } else { _ = std::fs::copy(from, to).unwrap() }
    }
}

fn stored() -> Folder {
    let folder = Folder::new();
    copy(Path::new("tests/formats/1"), &folder.path(""));
    folder
}

/// A later release may say more, and no less.
#[track_caller]
fn assert_holds(found: &Value, expected: &Value) {
    match (found, expected) {
        (_, Value::Object(keys)) => {
            keys.iter().for_each(|(key, value)| assert_holds(&found[key], value))
        }
        (Value::Array(found), Value::Array(expected)) if found.len() == expected.len() => {
            found.iter().zip(expected).for_each(|(found, expected)| assert_holds(found, expected));
        }
        _ => assert_eq!(found, expected),
    }
}

fn read_json(folder: &Folder, name: &str) -> Value {
    serde_json::from_slice(&folder.read(name)).unwrap()
}

#[test]
fn replays_give_the_results_that_they_gave() {
    let folder = stored();
    for name in ["duel", "robomaster", "fish", "arena", "dragged-and-crashed"] {
        let found = folder.json(&format!("replay {name}.mcap --verify"));
        assert_holds(&found, &read_json(&folder, &format!("expected/{name}.json")));
    }
}

#[test]
fn replays_and_contests_of_version_2_give_the_results_that_they_gave() {
    let folder = Folder::new();
    copy(Path::new("tests/formats/2"), &folder.path(""));
    let found = folder.json("replay duel.mcap --verify");
    assert_holds(&found, &read_json(&folder, "expected/duel.json"));
    folder.json("contest export cup results");
    assert_holds(
        &read_json(&folder, "results/results.json"),
        &read_json(&folder, "expected/cup.json"),
    );
}

#[test]
fn a_replay_of_an_older_simulator_is_verified_by_the_rules_alone_and_says_so() {
    let folder = stored();
    folder.run("replay duel.mcap --verify").ends_with(0).says("Verified the rules only");
    // Its commands still give its digest, since its profile has no delay for the changes to act on.
    folder.run("replay dragged-and-crashed.mcap --verify").ends_with(0).says("Verified: the");
}

#[test]
fn settings_maps_and_profiles_play() {
    let folder = stored();
    for (flags, ticks) in [
        ("--config duel.yaml --profile profile.yaml", 50),
        ("--game robomaster --config robomaster.yaml --map map.yaml", 20),
        ("--game fish-polo --config fish.yaml", 10),
    ] {
        assert_eq!(folder.json(&format!("sim idle idle --duration 1 {flags}"))["ticks"], ticks);
    }
}

#[test]
fn a_probe_that_is_done_needs_no_client_to_report() {
    let folder = stored();
    let served =
        folder.run("probe serve --data . --out . --listen 127.0.0.1:0 --json").ends_with(0);
    let report = serde_json::from_str(served.stdout.lines().last().unwrap()).unwrap();
    assert_holds(&report, &read_json(&folder, "expected/probe.json"));
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn a_contest_its_teams_and_its_rivals_open() {
    let folder = stored();
    // A backup is the way back to the release, so it leaves the format as it is.
    folder.json("contest backup cup before");
    let version = |name: &str| {
        let store = rusqlite::Connection::open(folder.path(name)).unwrap();
        store.query_row("PRAGMA user_version", [], |row| row.get::<_, i64>(0)).unwrap()
    };
    assert_eq!(["cup/contest.db", "before/contest.db"].map(version), [1, 1]);
    let lock = std::fs::File::create(folder.path("cup/lock")).unwrap();
    lock.lock().unwrap();
    folder.run("contest export cup results").ends_with(1).says("an older botfield is serving");
    lock.unlock().unwrap();

    folder.json("contest export cup results");
    assert_holds(
        &read_json(&folder, "results/results.json"),
        &read_json(&folder, "expected/cup.json"),
    );
    let made = folder.json("contest init other --teams teams.csv");
    assert_holds(&made["teams"], &json!([{ "name": "Red" }, { "name": "Blé" }]));

    // A student who has joined plays under the contest's rules.
    copy(&folder.path("joined"), &folder.path("cache"));
    let played = folder.json("sim rival.bot idle");
    assert_holds(&played, &json!({ "seconds": 2.0, "teams": [{ "verdict": "ok" }, {}] }));
}

#[cfg(feature = "vision")]
#[test]
fn a_calibrated_site_tracks_and_a_drive_log_fits() {
    let folder = stored();
    let is_near = |found: &Value, expected: &Value| {
        (found.as_f64().unwrap() - expected.as_f64().unwrap()).abs() < 0.005
    };
    let (tracked, expected) =
        (folder.json("track --site site.yaml"), read_json(&folder, "expected/track.json"));
    for body in 0..3 {
        for key in ["marker", "x", "y", "angle"] {
            assert!(
                is_near(&tracked["bodies"][body][key], &expected["bodies"][body][key]),
                "{tracked}"
            );
        }
    }
    let fitted = folder.json("calibrate dynamics --log drive.csv --out fitted.yaml");
    assert!(
        is_near(&fitted["top_speed"], &json!(0.5)) && is_near(&fitted["wheelbase"], &json!(0.14)),
        "{fitted}"
    );
}
