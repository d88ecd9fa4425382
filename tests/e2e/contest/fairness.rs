//! Tests the rules that keep a contest fair: trial runs of submissions, the freeze of the public
//! standings, deadlines, and changes during the finals.

use serde_json::{Value, json};

use super::{IDLE, TestContest, column};
use crate::support::{STARTER, eventually};

/// Returns a strategy that uses `seconds` of CPU in each move, and `extra_at_start` more in its
/// first.
fn slow_strategy(seconds: f64, extra_at_start: f64) -> String {
    format!(
        "import time\ndef move(world):\n    end = time.process_time() + {seconds} + {extra_at_start} * (world.tick == 0)\n    \
         while time.process_time() < end: pass\n"
    )
}

fn change_settings(contest: &TestContest, changes: Value) -> Value {
    contest.post(0, "organiser/settings", changes)
}

/// Returns the server's time, in milliseconds since the Unix epoch.
fn server_time(contest: &TestContest) -> Value {
    contest.get(0, "contest")["now"].take()
}

/// Returns the sorted ids of the submissions in the public standings.
fn public_submissions(contest: &TestContest) -> Vec<i64> {
    contest.settled_standings();
    let mut ids: Vec<i64> =
        serde_json::from_value(column(&contest.get(0, "contest")["standings"], "submission"))
            .unwrap();
    ids.sort_unstable();
    ids
}

/// Moves the stored times an hour ahead. To the server, its clock seems to have gone back.
fn put_the_clock_back(contest: &TestContest) {
    let sql =
        "UPDATE submissions SET time = time + 3600000; UPDATE picks SET time = time + 3600000;
        UPDATE facts SET value = json_set(value, '$.freezes', value ->> 'freezes' + 3600000,
            '$.closes', value ->> 'closes' + 3600000) WHERE name = 'settings'";
    contest.database().execute_batch(sql).unwrap();
}

#[test]
fn a_trial_foresees_a_timeout_and_leaves_the_working_entry_in_place() {
    let contest = TestContest::new("--teams a");
    change_settings(&contest, json!({ "rules": { "game": "duel", "config": "", "profile": "" } }));
    let working = contest.submit(0, "a.py", &slow_strategy(0.001, 0.8));
    assert_eq!(working["status"], "ok", "a costly start is no slow pace");
    let slow = contest.submit(0, "b.py", &slow_strategy(0.015, 0.0));
    assert!(
        slow["status"] == "timeout" && slow["log"].as_str().unwrap().contains("10 ms"),
        "{slow}"
    );

    // Here the timeout would come only after about 2,000 ticks, which no trial plays.
    change_settings(
        &contest,
        json!({ "rules": { "game": "duel", "config": "limits: { average_move: 0.001, any_move: 5 }", "profile": "" } }),
    );
    let slow = contest.submit(0, "c.py", &slow_strategy(0.003, 0.0));
    assert!(
        slow["status"] == "timeout" && slow["log"].as_str().unwrap().contains("would lose a match"),
        "{slow}"
    );
    assert_eq!(contest.get(0, "team")["counts"], working["id"]);
}

#[test]
fn a_team_is_told_that_its_entry_forfeits_also_in_a_freeze() {
    let contest = TestContest::new("--teams a,b");
    (0..2).for_each(|team| _ = contest.submit(team, "a.py", IDLE));
    change_settings(&contest, json!({ "freezes": server_time(&contest) }));
    contest.submit(0, "late.py", "def move(world):\n    assert world.tick < 150, 'too late'\n");
    contest.settled_standings();
    let forfeits = contest.get(0, "team")["forfeits"].take();
    assert_eq!(
        json!(["count", "played", "verdict", "tick"].map(|key| &forfeits[key])),
        json!([2, 2, "crashed", 150])
    );
    assert!(forfeits["log"].as_str().unwrap().contains("too late"));
    let listed = contest.folder.run(&format!("contest submissions {}", contest.access_flags(0)));
    assert!(listed.stdout.contains("has forfeited 2 of 2 matches"), "{}", listed.stdout);
    assert_eq!(contest.get(1, "team")["forfeits"], Value::Null);
    assert_eq!(column(&contest.get(1, "contest")["standings"], "forfeits"), json!([0, 0]));
}

#[test]
fn a_freeze_that_has_begun_is_never_moved_later() {
    let contest = TestContest::new("--teams a,b");
    (0..2).for_each(|team| _ = contest.submit(team, "a.py", IDLE));
    let frozen =
        change_settings(&contest, json!({ "freezes": server_time(&contest) }))["freezes"].take();
    contest.submit(0, "a.py", STARTER);
    assert_eq!(
        change_settings(&contest, json!({ "freezes": server_time(&contest) }))["freezes"],
        frozen
    );
    let later = json!({ "freezes": frozen.as_i64().unwrap() + 3_600_000 });
    contest.assert_refuses(0, "organiser/settings", Some(later), "end the freeze first");
    assert_eq!(public_submissions(&contest), [1, 2]);
    change_settings(&contest, json!({ "freezes": null }));
    assert_eq!(public_submissions(&contest), [2, 3]);
    change_settings(&contest, json!({ "freezes": frozen }));
    assert_eq!(public_submissions(&contest), [1, 2]);
}

#[test]
fn a_clock_that_is_put_back_changes_no_order_and_undoes_no_freeze_or_close() {
    let contest = TestContest::new("--teams a,b");
    (0..2).for_each(|team| _ = contest.submit(team, "a.py", IDLE));
    put_the_clock_back(&contest);
    contest.submit(0, "a.py", IDLE);
    change_settings(&contest, json!({ "freezes": server_time(&contest) }));
    assert_eq!(public_submissions(&contest), [2, 3], "all that came before the freeze is in it");

    put_the_clock_back(&contest);
    contest.submit(1, "a.py", IDLE);
    contest.post(0, "team/submissions/1/pick", json!({}));
    assert_eq!(public_submissions(&contest), [2, 3]);
    assert_eq!([0, 1].map(|team| contest.get(team, "team")["counts"].take()), [1, 4]);

    change_settings(&contest, json!({ "closes": server_time(&contest) }));
    put_the_clock_back(&contest);
    contest.assert_refuses(0, "team/submit/a.py", Some(json!("")), "has closed");
}

#[test]
fn a_clock_that_is_put_back_undoes_no_scheduled_freeze_or_close() {
    let contest = TestContest::new("--teams a --freezes +1s --closes +1s");
    let sql = "SELECT count(*) FROM facts WHERE name IN ('freeze', 'closed') AND value != 'null'";
    eventually("the server has noticed", || {
        contest.database().query_row(sql, [], |row| row.get(0)) == Ok(2)
    });
    put_the_clock_back(&contest);
    let public = contest.get(0, "contest");
    assert_eq!((&public["phase"], &public["is_frozen"]), (&json!("closed"), &json!(true)));
}

#[test]
fn the_finals_fix_the_standings_and_a_void_final_is_not_exported() {
    let contest = TestContest::new("--teams a,b,c");
    for (team, source) in [STARTER, IDLE, IDLE].into_iter().enumerate() {
        contest.submit(team, "a.py", source);
    }
    let standings = contest.settled_standings();
    contest.post(0, "organiser/finals", json!({}));
    // These rows imitate a submission that is still queued when the finals begin.
    let sql = "BEGIN IMMEDIATE; INSERT INTO submissions (id, team, time, sequence, file, status) VALUES (4, 1, 0, 1e15, 'a.py', 'waiting');
        INSERT INTO contents (submission, source) VALUES (4, 'def move(world): pass'); COMMIT";
    contest.database().execute_batch(sql).unwrap();
    contest.poll_until(0, "team/submissions/4", |judged| judged["status"] == "ok");
    let finals =
        contest.poll_until(0, "contest", |public| public["finals"]["champion"] == 0)["finals"]
            .take();
    assert_eq!(
        (contest.settled_standings(), &contest.get(0, "team")["counts"]),
        (standings, &json!(1))
    );

    let ladder_match = &contest.get(0, "team/ladder")["matches"][0]["id"];
    for (path, body) in [
        (format!("matches/{ladder_match}/spoil"), json!({})),
        (format!("matches/{ladder_match}/overrule"), json!({ "winner": 0, "reason": "x" })),
        ("settings".into(), json!({ "closes": 99_999_999_999_999_u64 })),
        ("settings".into(), json!({ "matches": 4 })),
        ("teams/3/remove".into(), json!({})),
    ] {
        contest.assert_refuses(
            0,
            &format!("organiser/{path}"),
            Some(body),
            "can't change during the finals",
        );
    }

    let [semi_final, void] =
        [&finals["rounds"][0][1], &finals["rounds"][1][0]].map(|tie| &tie["legs"][0]["id"]);
    contest.post(
        0,
        &format!("organiser/matches/{semi_final}/overrule"),
        json!({ "winner": 1, "reason": "x" }),
    );
    contest.poll_until(0, "contest", |public| public["finals"]["champion"] == 0);
    let table =
        String::from_utf8(contest.raw_request(0, "organiser/export/matches.csv", None).1).unwrap();
    let finals = table
        .lines()
        .map(|line| line.split(',').collect::<Vec<_>>())
        .filter(|cells| cells[1] == "final");
    let mut pairs: Vec<String> = finals.map(|cells| cells[5..7].concat()).collect();
    pairs.sort();
    assert_eq!(pairs, ["ac", "bc", "ca", "cb"]);
    assert_eq!(contest.get(0, &format!("team/matches/{void}"))["state"], "void");

    contest.post(0, "organiser/finals/cancel", json!({}));
    assert_eq!(contest.get(0, "team")["counts"], 4);
    let exported = contest.get(0, "organiser/export/results.json")["matches"].take();
    assert_eq!(
        exported.as_array().unwrap().iter().filter(|entry| entry["state"] == "void").count(),
        6
    );
}

#[test]
fn a_team_is_renamed_everywhere_and_one_that_is_removed_can_be_restored() {
    let contest = TestContest::new("--teams rude,b,c");
    (0..3).for_each(|team| _ = contest.submit(team, "a.py", IDLE));
    let standings = contest.settled_standings();
    contest.post(0, "organiser/teams/3/remove", json!({}));
    assert_eq!(column(&contest.settled_standings(), "draws"), json!([2, 2]));
    contest.assert_refuses(2, "team", None, "not a team's token");
    contest.assert_refuses(
        0,
        "team/challenges",
        Some(json!({ "rival": "c" })),
        "no team is called",
    );
    contest.assert_refuses(0, "organiser/teams", Some(json!({ "name": "C" })), "restore that one");
    contest.post(0, "organiser/teams/3/restore", json!({}));
    assert_eq!(
        (contest.settled_standings(), &contest.get(2, "team")["counts"]),
        (standings, &json!(3))
    );

    contest.post(0, "organiser/finals", json!({ "top": 2 }));
    let finals =
        contest.poll_until(0, "contest", |public| public["finals"]["champion"] == 0)["finals"]
            .take();
    contest.assert_refuses(
        0,
        "organiser/teams/1/rename",
        Some(json!({ "name": "B" })),
        "two teams",
    );
    contest.assert_refuses(
        0,
        "organiser/teams/9/rename",
        Some(json!({ "name": "z" })),
        "no such team",
    );
    contest.post(0, "organiser/teams/1/rename", json!({ "name": " Polite " }));
    let replay = contest
        .raw_request(
            1,
            &format!("team/matches/{}/replay", finals["rounds"][0][0]["legs"][0]["id"]),
            None,
        )
        .1;
    let replayed = contest.folder.write("m.mcap", replay).run_json("replay m.mcap --verify");
    for seen in [
        replayed,
        contest.get(0, "organiser/export/results.json"),
        contest.get(1, "contest"),
        contest.get(1, "team/ladder"),
    ] {
        assert!(
            seen.to_string().contains("\"Polite\"") && !seen.to_string().contains("rude"),
            "{seen}"
        );
    }
}

#[test]
fn a_submission_is_refused_unless_it_is_utf_8_but_for_its_comments() {
    let contest = TestContest::new("--teams a");
    let send = |source: &[u8]| contest.raw_request(0, "team/submit/a.py", Some(source));
    let (status, refusal) = send(b"def move(world):\n    print('caf\xe9')\n");
    assert!(
        status == 400
            && String::from_utf8_lossy(&refusal).contains("a.py:2: this line is not UTF-8")
    );
    assert_eq!(send(b"def move(world):\n    pass # caf\xe9\n").0, 200);
}
