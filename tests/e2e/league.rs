//! Tests `botfield league`: its standings, its statistics, and resuming after an interruption.

use serde_json::json;

use crate::support::{STARTER, TestFolder};

#[test]
fn results_are_the_same_for_any_number_of_jobs_and_are_pinned() {
    let league = |jobs| {
        let arguments =
            format!("league hunter dodger idle --matches 50 --jobs {jobs} --config classic.yaml");
        TestFolder::new().write_classic_rules("").run_json(&arguments)
    };
    let table = league(1);
    assert_eq!([&league(2), &league(7)], [&table, &table]);
    assert_eq!((&table["matches"], &table["digest"]), (&json!(150), &json!("a0c18f3aa11811f7")));
    let last = &table["standings"][2];
    assert_eq!(
        [&last["name"], &last["wins"], &last["draws"], &last["losses"]],
        [&json!("idle"), &json!(0), &json!(0), &json!(100)]
    );
    assert!(last["rating"].as_f64().unwrap() + last["margin"].as_f64().unwrap() < 1400.0);
}

#[test]
fn against_itself_a_strategy_wins_as_often_from_each_seat() {
    for flags in
        ["hunter hunter", "dodger dodger", "ambusher ambusher", "hunter hunter --profile ideal"]
    {
        // Short matches show best what the start gives a seat.
        let table = TestFolder::new()
            .write("short.yaml", "robot: { health: 15 }")
            .run_json(&format!("league {flags} --matches 3000 --config short.yaml"));
        // Each seed is played from both seats. Against itself those two matches are identical, so
        // the counts are halved.
        let [first, second] =
            [0, 1].map(|seat| table["wins_by_seat"][seat].as_f64().unwrap() / 2.0);
        println!("{flags}: {first} and {second}");
        assert!(
            first + second >= 1000.0 && (first - second).abs() <= 3.0 * (first + second).sqrt(),
            "{flags}: {first} and {second}"
        );
        assert_eq!(table["comparison"]["better"], json!(null));
    }
}

#[test]
fn any_match_can_be_played_again_or_found_among_the_replays() {
    let folder = TestFolder::new();
    let league = "league mine.py hunter random --matches 2 --seed 9 --duration 4";
    let listed = folder
        .write("mine.py", STARTER)
        .run_json(&format!("{league} --list --replay replays"))["results"][4]
        .clone();
    assert_eq!(
        (&listed["seed"], &listed["teams"][0]["name"], &listed["teams"][1]["name"]),
        (&json!(9), &json!("random"), &json!("mine"))
    );
    assert_eq!(folder.run_json(&format!("{league} --match 4"))["digest"], listed["digest"]);
    assert_eq!(folder.run_json("replay replays/match-4.mcap --verify")["digest"], listed["digest"]);
}

#[test]
fn with_two_entries_it_says_which_is_better_and_can_stop_there() {
    let folder = TestFolder::new();
    let table = folder.run_json("league idle hunter --matches 1000 --until-decided --jobs 3");
    assert_eq!((&table["matches"], &table["comparison"]["better"]), (&json!(16), &json!(1)));
    assert!(
        folder
            .run("league idle hunter --matches 20")
            .stdout
            .contains("hunter is really better than idle")
    );
    assert!(
        folder.run("league idle idle --duration 1").stdout.contains("Neither is clearly better")
    );
}

#[test]
fn a_strategy_that_does_not_compile_loses_every_match_and_the_table_says_why() {
    let output = TestFolder::new()
        .write("mine.py", "(")
        .run("league mine.py idle --matches 2")
        .assert_exit_code(0);
    assert!(
        output.stdout.contains("In match 0, mine fails for the first time (compile-error"),
        "{}",
        output.stdout
    );
}

/// Python that adds a byte to the file `starts` whenever a match starts it. The fifth start hangs,
/// so that the test can interrupt the league there.
const COUNT_STARTS: &str = "import os, time\nopen('starts', 'a').write('x')\nwhile os.path.getsize('starts') == 5: time.sleep(0.01)\n";
const LEAGUE: &str = "league mine.py hunter --matches 8 --duration 3 --jobs 1";

/// Starts a league, and sends it `signal` during its fifth match.
#[cfg(unix)]
fn ended_after_four_matches(signal: nix::sys::signal::Signal) -> TestFolder {
    let folder = TestFolder::new();
    let running = folder
        .write("mine.py", format!("{COUNT_STARTS}{STARTER}"))
        .write("starts", "")
        .start(LEAGUE);
    crate::support::eventually("the fifth match has begun", || folder.read("starts").len() == 5);
    assert_ne!(running.signal(signal).code, Some(0));
    folder
}

#[cfg(unix)]
#[test]
fn a_league_begins_afresh_under_another_build_or_when_told_to() {
    let folder = ended_after_four_matches(nix::sys::signal::Signal::SIGINT);
    folder.run_json(&format!("{LEAGUE} --reset"));
    assert_eq!(folder.read("starts").len(), 5 + 8);

    let folder = ended_after_four_matches(nix::sys::signal::Signal::SIGINT);
    let entries = std::fs::read_dir(folder.path("cache/made")).unwrap().flatten();
    let journal = entries
        .map(|entry| entry.path().join("results-1.jsonl"))
        .find(|file| file.exists())
        .unwrap();
    let text = std::fs::read_to_string(&journal).unwrap();
    std::fs::write(&journal, text.replace(env!("BOTFIELD_BUILD"), "another")).unwrap();
    folder
        .run(LEAGUE)
        .assert_exit_code(0)
        .assert_stderr_has("Another build of botfield began this league");
    assert_eq!(folder.read("starts").len(), 5 + 8);
}

#[cfg(unix)]
#[test]
fn an_interrupted_or_killed_league_goes_on_from_where_it_was() {
    use nix::sys::signal::Signal;
    let fresh = TestFolder::new();
    let uninterrupted = fresh
        .write("mine.py", format!("{COUNT_STARTS}{STARTER}"))
        .write("starts", "xxxxx")
        .run_json(LEAGUE);
    for signal in [Signal::SIGINT, Signal::SIGKILL] {
        let folder = ended_after_four_matches(signal);
        let output = folder.run(&format!("{LEAGUE} --json")).assert_exit_code(0);
        output.assert_stderr_has("Going on from 4 of 8 matches");
        assert_eq!((output.json(), folder.read("starts").len()), (uninterrupted.clone(), 9));
    }
}

#[test]
fn what_a_league_cannot_do_is_refused() {
    let folder = TestFolder::new();
    folder.assert_refuses("league hunter", &["takes 2 to 200 strategies"]);
    folder.assert_refuses("league hunter keyboard", &["only in `sim` and `arena`"]);
    folder.assert_refuses("league hunter idle --watch", &["--match NUMBER"]);
    folder.assert_refuses("league hunter idle --matches 4000000000", &["over the limit"]);
}
