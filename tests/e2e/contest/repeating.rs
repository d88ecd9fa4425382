//! Tests that a team can repeat a contest's match at home, with the commands that it is given.

use serde_json::{Value, json};

use super::{CPP_STARTER, TestContest, column};
use crate::support::{STARTER, TestFolder};

/// Runs the commands that `contest match` prints, as a student would. Returns the last one's JSON.
fn follow_instructions(home: &TestFolder, id: &Value) -> Value {
    let printed = home.run(&format!("contest match {id}")).assert_exit_code(0).stdout;
    let commands = printed.lines().filter_map(|line| line.strip_prefix("  botfield "));
    commands.map(|command| home.run_json(command)).collect::<Vec<_>>().pop().unwrap()
}

#[test]
fn the_printed_commands_repeat_a_match_from_either_seat_or_say_why_they_do_not() {
    let contest = TestContest::new("--teams Otters,Badgers --share-rivals");
    // A folder that has none of the team's files stands for a student who works in the browser.
    let home = TestFolder::new();
    home.run_json(&format!("contest join {}", contest.access_flags(0)));
    // The team's strategy is a folder, which comes back as one.
    std::fs::create_dir(contest.folder.path("mine")).unwrap();
    contest.folder.write("mine/main.py", "from tactics import move\n");
    contest.folder.write("mine/tactics.py", STARTER);
    contest.folder.run_json(&format!("contest submit mine {}", contest.access_flags(0)));
    contest.submit(1, "theirs.cpp", CPP_STARTER);
    contest.settled_standings();
    let ladder = home.run_json("contest matches --ladder")["matches"].take();
    let challenge = contest.challenge(0, "hunter");
    assert_ne!(ladder[0]["names"], ladder[1]["names"]);
    for played in [&ladder[0], &ladder[1], &challenge] {
        let repeated = follow_instructions(&home, &played["id"]);
        assert_eq!(repeated["digest"], played["report"]["digest"], "{played}");
    }
    assert_eq!(std::fs::read_to_string(home.path("submission_1/tactics.py")).unwrap(), STARTER);
    assert_eq!(challenge["repeat"]["differences"], json!([]));
    let listed = home.run("contest matches").assert_exit_code(0).stdout;
    assert!(listed.contains("seed 7 ") && listed.contains("Otters against hunter"), "{listed}");

    // A rival gets neither a Python program nor a source, nor any program that isn't shared.
    let repeat_for = |team, played: &Value| {
        contest.get(team, &format!("team/matches/{}", played["id"]))["repeat"].take()
    };
    let rivals_view = repeat_for(1, &ladder[0]);
    assert_eq!(column(&rivals_view["files"], "name"), json!(["submission_2.cpp"]));
    assert!(rivals_view["differences"][0].as_str().unwrap().contains("played for Otters"));
    contest.assert_refuses(1, "team/submissions/1/source", None, "no such submission");
    contest.post(0, "organiser/settings", json!({ "share_rivals": false }));
    assert_eq!(column(&repeat_for(0, &ladder[0])["files"], "name"), json!(["submission_1.zip"]));
    assert_ne!(
        follow_instructions(&home, &ladder[0]["id"])["digest"],
        ladder[0]["report"]["digest"]
    );

    let rules = json!({ "game": "duel", "config": "duration: 1", "profile": "" });
    contest.post(0, "organiser/settings", json!({ "rules": rules }));
    assert!(repeat_for(0, &challenge)["differences"][0].as_str().unwrap().contains("rules have"));

    // No seed of the finals is told before its match is played.
    contest.post(0, "organiser/finals", json!({ "venue": "show", "unfinished": true }));
    for route in ["contest", "organiser/export/results.json"] {
        assert!(!contest.get(0, route)["finals"].to_string().contains("seed"));
    }
}
