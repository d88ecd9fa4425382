use super::*;
use crate::support::STARTER;

/// It uses this many seconds of CPU in each move, and `first` more in its first.
fn taking(seconds: f64, first: f64) -> String {
    format!(
        "import time\ndef move(world):\n    end = time.process_time() + {seconds} + {first} * (world.tick == 0)\n    \
         while time.process_time() < end: pass\n"
    )
}

fn set(cup: &Cup, changes: Value) -> Value {
    cup.post(0, "organiser/settings", changes)
}

fn now(cup: &Cup) -> Value {
    cup.get(0, "contest")["now"].take()
}

/// The submission of each team, as teams and the hall see them.
fn public_submissions(cup: &Cup) -> Vec<i64> {
    cup.settled();
    let mut ids: Vec<i64> =
        serde_json::from_value(column(&cup.get(0, "contest")["standings"], "submission")).unwrap();
    ids.sort_unstable();
    ids
}

/// To the server, this is as if its clock had been put back by an hour.
fn put_the_clock_back(cup: &Cup) {
    let sql =
        "UPDATE submissions SET time = time + 3600000; UPDATE picks SET time = time + 3600000;
        UPDATE facts SET value = json_set(value, '$.freezes', value ->> 'freezes' + 3600000,
            '$.closes', value ->> 'closes' + 3600000) WHERE name = 'settings'";
    cup.store().execute_batch(sql).unwrap();
}

#[test]
fn a_trial_foresees_a_timeout_and_leaves_the_working_entry_in_place() {
    let cup = Cup::new("--teams a");
    set(&cup, json!({ "rules": { "game": "duel", "config": "", "profile": "" } }));
    let working = cup.submit(0, "a.py", &taking(0.001, 0.8));
    assert_eq!(working["status"], "ok", "a costly start is no slow pace");
    let slow = cup.submit(0, "b.py", &taking(0.015, 0.0));
    assert!(
        slow["status"] == "timeout" && slow["log"].as_str().unwrap().contains("10 ms"),
        "{slow}"
    );

    // Here the timeout would come only after about 2,000 ticks, which no trial plays.
    set(
        &cup,
        json!({ "rules": { "game": "duel", "config": "limits: { average_move: 0.001, any_move: 5 }", "profile": "" } }),
    );
    let slow = cup.submit(0, "c.py", &taking(0.003, 0.0));
    assert!(
        slow["status"] == "timeout" && slow["log"].as_str().unwrap().contains("would lose a match"),
        "{slow}"
    );
    assert_eq!(cup.get(0, "team")["counts"], working["id"]);
}

#[test]
fn a_team_is_told_that_its_entry_forfeits_also_in_a_freeze() {
    let cup = Cup::new("--teams a,b");
    (0..2).for_each(|team| _ = cup.submit(team, "a.py", IDLE));
    set(&cup, json!({ "freezes": now(&cup) }));
    cup.submit(0, "late.py", "def move(world):\n    assert world.tick < 150, 'too late'\n");
    cup.settled();
    let forfeits = cup.get(0, "team")["forfeits"].take();
    assert_eq!(
        json!(["count", "played", "verdict", "tick"].map(|key| &forfeits[key])),
        json!([2, 2, "crashed", 150])
    );
    assert!(forfeits["log"].as_str().unwrap().contains("too late"));
    let listed = cup.folder.run(&format!("contest submissions {}", cup.access(0)));
    assert!(listed.stdout.contains("has forfeited 2 of 2 matches"), "{}", listed.stdout);
    assert_eq!(cup.get(1, "team")["forfeits"], Value::Null);
    assert_eq!(column(&cup.get(1, "contest")["standings"], "forfeits"), json!([0, 0]));
}

#[test]
fn a_freeze_that_has_begun_is_never_moved_later() {
    let cup = Cup::new("--teams a,b");
    (0..2).for_each(|team| _ = cup.submit(team, "a.py", IDLE));
    let frozen = set(&cup, json!({ "freezes": now(&cup) }))["freezes"].take();
    cup.submit(0, "a.py", STARTER);
    assert_eq!(set(&cup, json!({ "freezes": now(&cup) }))["freezes"], frozen);
    let later = json!({ "freezes": frozen.as_i64().unwrap() + 3_600_000 });
    cup.refuses(0, "organiser/settings", Some(later), "end the freeze first");
    assert_eq!(public_submissions(&cup), [1, 2]);
    set(&cup, json!({ "freezes": null }));
    assert_eq!(public_submissions(&cup), [2, 3]);
    set(&cup, json!({ "freezes": frozen }));
    assert_eq!(public_submissions(&cup), [1, 2]);
}

#[test]
fn a_clock_that_is_put_back_changes_no_order_and_undoes_no_freeze_or_close() {
    let cup = Cup::new("--teams a,b");
    (0..2).for_each(|team| _ = cup.submit(team, "a.py", IDLE));
    put_the_clock_back(&cup);
    cup.submit(0, "a.py", IDLE);
    set(&cup, json!({ "freezes": now(&cup) }));
    assert_eq!(public_submissions(&cup), [2, 3], "all that came before the freeze is in it");

    put_the_clock_back(&cup);
    cup.submit(1, "a.py", IDLE);
    cup.post(0, "team/submissions/1/pick", json!({}));
    assert_eq!(public_submissions(&cup), [2, 3]);
    assert_eq!([0, 1].map(|team| cup.get(team, "team")["counts"].take()), [1, 4]);

    set(&cup, json!({ "closes": now(&cup) }));
    put_the_clock_back(&cup);
    cup.refuses(0, "team/submit/a.py", Some(json!("")), "has closed");
}

#[test]
fn nor_does_it_undo_a_freeze_or_a_close_that_came_by_itself() {
    let cup = Cup::new("--teams a --freezes +1s --closes +1s");
    let sql = "SELECT count(*) FROM facts WHERE name IN ('freeze', 'closed') AND value != 'null'";
    eventually("the server has noticed", || {
        cup.store().query_row(sql, [], |row| row.get(0)) == Ok(2)
    });
    put_the_clock_back(&cup);
    let contest = cup.get(0, "contest");
    assert_eq!((&contest["phase"], &contest["is_frozen"]), (&json!("closed"), &json!(true)));
}

#[test]
fn the_finals_fix_the_standings_and_a_void_final_is_not_exported() {
    let cup = Cup::new("--teams a,b,c");
    for (team, source) in [STARTER, IDLE, IDLE].into_iter().enumerate() {
        cup.submit(team, "a.py", source);
    }
    let standings = cup.settled();
    cup.post(0, "organiser/finals", json!({}));
    // This is what a submission leaves that still waits when the finals begin.
    let sql = "BEGIN IMMEDIATE; INSERT INTO submissions (id, team, time, sequence, file, status) VALUES (4, 1, 0, 1e15, 'a.py', 'waiting');
        INSERT INTO contents (submission, source) VALUES (4, 'def move(world): pass'); COMMIT";
    cup.store().execute_batch(sql).unwrap();
    cup.until(0, "team/submissions/4", |judged| judged["status"] == "ok");
    let finals =
        cup.until(0, "contest", |contest| contest["finals"]["champion"] == 0)["finals"].take();
    assert_eq!((cup.settled(), &cup.get(0, "team")["counts"]), (standings, &json!(1)));

    let of_ladder = &cup.get(0, "team/ladder")["matches"][0]["id"];
    for (path, body) in [
        (format!("matches/{of_ladder}/spoil"), json!({})),
        (format!("matches/{of_ladder}/overrule"), json!({ "winner": 0, "reason": "x" })),
        ("settings".into(), json!({ "closes": 99_999_999_999_999_u64 })),
        ("settings".into(), json!({ "matches": 4 })),
        ("teams/3/remove".into(), json!({})),
    ] {
        cup.refuses(0, &format!("organiser/{path}"), Some(body), "can't change during the finals");
    }

    let [semi_final, void] =
        [&finals["rounds"][0][1], &finals["rounds"][1][0]].map(|tie| &tie["legs"][0]["id"]);
    cup.post(
        0,
        &format!("organiser/matches/{semi_final}/overrule"),
        json!({ "winner": 1, "reason": "x" }),
    );
    cup.until(0, "contest", |contest| contest["finals"]["champion"] == 0);
    let table = String::from_utf8(cup.bytes(0, "organiser/export/matches.csv", None).1).unwrap();
    let finals = table
        .lines()
        .map(|line| line.split(',').collect::<Vec<_>>())
        .filter(|cells| cells[1] == "final");
    let mut pairs: Vec<String> = finals.map(|cells| cells[5..7].concat()).collect();
    pairs.sort();
    assert_eq!(pairs, ["ac", "bc", "ca", "cb"]);
    assert_eq!(cup.get(0, &format!("team/matches/{void}"))["state"], "void");

    cup.post(0, "organiser/finals/cancel", json!({}));
    assert_eq!(cup.get(0, "team")["counts"], 4);
    let exported = cup.get(0, "organiser/export/results.json")["matches"].take();
    assert_eq!(exported.as_array().unwrap().iter().filter(|one| one["state"] == "void").count(), 6);
}

#[test]
fn a_team_is_renamed_everywhere_and_one_that_is_removed_can_be_restored() {
    let cup = Cup::new("--teams rude,b,c");
    (0..3).for_each(|team| _ = cup.submit(team, "a.py", IDLE));
    let standings = cup.settled();
    cup.post(0, "organiser/teams/3/remove", json!({}));
    assert_eq!(column(&cup.settled(), "draws"), json!([2, 2]));
    cup.refuses(2, "team", None, "not a team's token");
    cup.refuses(0, "team/challenges", Some(json!({ "rival": "c" })), "no team is called");
    cup.refuses(0, "organiser/teams", Some(json!({ "name": "C" })), "restore that one");
    cup.post(0, "organiser/teams/3/restore", json!({}));
    assert_eq!((cup.settled(), &cup.get(2, "team")["counts"]), (standings, &json!(3)));

    cup.post(0, "organiser/finals", json!({ "top": 2 }));
    let finals =
        cup.until(0, "contest", |contest| contest["finals"]["champion"] == 0)["finals"].take();
    cup.refuses(0, "organiser/teams/1/rename", Some(json!({ "name": "B" })), "two teams");
    cup.refuses(0, "organiser/teams/9/rename", Some(json!({ "name": "z" })), "no such team");
    cup.post(0, "organiser/teams/1/rename", json!({ "name": " Polite " }));
    let replay = cup
        .bytes(1, &format!("team/matches/{}/replay", finals["rounds"][0][0]["legs"][0]["id"]), None)
        .1;
    let replayed = cup.folder.write("m.mcap", replay).json("replay m.mcap --verify");
    for seen in [
        replayed,
        cup.get(0, "organiser/export/results.json"),
        cup.get(1, "contest"),
        cup.get(1, "team/ladder"),
    ] {
        assert!(
            seen.to_string().contains("\"Polite\"") && !seen.to_string().contains("rude"),
            "{seen}"
        );
    }
}

#[test]
fn a_submission_is_refused_unless_it_is_utf_8_but_for_its_comments() {
    let cup = Cup::new("--teams a");
    let send = |source: &[u8]| cup.bytes(0, "team/submit/a.py", Some(source));
    let (status, refusal) = send(b"def move(world):\n    print('caf\xe9')\n");
    assert!(
        status == 400
            && String::from_utf8_lossy(&refusal).contains("a.py:2: this line is not UTF-8")
    );
    assert_eq!(send(b"def move(world):\n    pass # caf\xe9\n").0, 200);
}
