//! Tests that a contest keeps the rules that it was stored with, whatever botfield's defaults are.
//!
//! The digests are of matches under the classic rules and the first release's `typical` profile,
//! whose motors were a plain lag.

use serde_json::{Value, json};

use super::TestContest;
use crate::support::TestFolder;

/// A strategy that faces its enemy, creeps on and fires, so that most rules affect its match.
const SHOOTER: &str = include_str!("../../fixtures/shooter.py");

fn change_stored_settings(folder: &TestFolder, key: &str, value: &Value) {
    let database = rusqlite::Connection::open(folder.path("cup/contest.db")).unwrap();
    let sql = "UPDATE facts SET value = json_set(value, ?, json(?)) WHERE name = 'settings'";
    database.execute(sql, [key, &value.to_string()]).unwrap();
}

#[test]
fn a_student_who_joined_with_the_first_release_keeps_its_rules() {
    let folder = TestFolder::new();
    folder.write("shooter.py", SHOOTER);
    let mut joined: Value =
        serde_json::from_str(include_str!("../../formats/1/joined/contest.json")).unwrap();
    for (game, config, profile, digest) in [
        ("duel", "", "typical", "363d2ae2866d1bc5"),
        ("duel-projected", "gun: { damage: 30 }", "typical", "e06a1383f1efbb89"),
        ("duel-projected", "field: { width: 1.5 }", "thymio", "79015607aff361e7"),
    ] {
        joined["rules"] = json!({ "game": game, "config": config, "profile": profile });
        folder.write("cache/contest.json", joined.to_string());
        assert_eq!(folder.run_json("sim shooter.py idle --seed 7")["digest"], digest, "{config}");
    }
}

#[cfg(target_arch = "x86_64")]
#[test]
fn a_contest_of_the_first_release_keeps_its_rules_and_its_ladder() {
    let folder = TestFolder::new();
    std::fs::create_dir(folder.path("cup")).unwrap();
    folder.write("cup/contest.db", include_bytes!("../../formats/1/cup/contest.db"));
    change_stored_settings(&folder, "$.rules.game", &json!("duel-projected"));
    let contest = TestContest::reopen(folder, "red");
    contest.post(0, "organiser/finals/cancel", json!({}));
    // Saving the page's form as it is changes nothing.
    let rules =
        json!({ "game": "duel-projected", "config": "duration: 2\n", "profile": "typical" });
    assert_eq!(contest.post(0, "organiser/settings", json!({ "rules": rules }))["edition"], 1);
    contest.submit(0, "shooter.py", SHOOTER);
    assert_eq!(contest.challenge(0, "idle")["report"]["digest"], "5ac31c8d5e031cf2");
    contest.settled_standings();
    let ladder_match = contest.get(0, "team/ladder")["matches"][0].take();
    contest.post(0, "organiser/finals", json!({ "venue": "show" }));
    for played in [ladder_match, contest.call_final()] {
        assert_eq!(contest.play_again(&played)["report"]["digest"], played["report"]["digest"]);
    }
    contest.post(0, "organiser/finals/cancel", json!({}));

    // The old defaults stay under other settings too, and a student who joins now gets the same rules.
    let rules = json!({ "game": "duel-projected", "config": "gun: { damage: 30 }", "profile": "" });
    contest.post(0, "organiser/settings", json!({ "rules": rules }));
    let home = TestFolder::new();
    home.write("shooter.py", SHOOTER)
        .run_json(&format!("contest join {}", contest.access_flags(0)));
    assert_eq!(home.run_json("sim shooter.py idle --seed 7")["digest"], "e06a1383f1efbb89");
}

#[test]
fn a_contest_plays_by_the_defaults_and_the_profile_that_it_has_stored() {
    let folder = TestFolder::new();
    folder.write("shooter.py", SHOOTER).run_json("contest init cup --teams a");
    // The contest now looks as if it was made by a botfield with other defaults.
    let database = rusqlite::Connection::open(folder.path("cup/contest.db")).unwrap();
    let sql = "SELECT value ->> '$.rules.defaults' FROM facts WHERE name = 'settings'";
    let defaults: String = database.query_row(sql, [], |row| row.get(0)).unwrap();
    let shorter = |line| if str::starts_with(line, "duration:") { "duration: 1" } else { line };
    let defaults = Vec::from_iter(defaults.lines().map(shorter)).join("\n");
    change_stored_settings(&folder, "$.rules.defaults", &json!(defaults));
    change_stored_settings(&folder, "$.rules.profile_values", &json!("motor: { lag: 0.3 }"));
    folder.write("slow.yaml", "motor: { lag: 0.3 }");
    let expected = folder.run_json("sim shooter.py idle --seed 7 --duration 1 --profile slow.yaml");

    let contest = TestContest::reopen(folder, "a");
    contest.submit(0, "shooter.py", SHOOTER);
    assert_eq!(contest.challenge(0, "idle")["report"]["digest"], expected["digest"]);
    contest.folder.run_json(&format!("contest join {}", contest.access_flags(0)));
    assert_eq!(
        contest.folder.run_json("sim shooter.py idle --seed 7")["digest"],
        expected["digest"]
    );
}
