//! Tests which replays count, which files are run for them, and which are written.

use botfield_core::RefereeFile;
use botfield_games::{duel, refereed};
use serde_json::{Value, json};

use super::floor::Floor;
use super::{assert_says, column};
use crate::support::TestFolder;

const BRIEF: &str = "duration: 3";
const DRIVER: &str = "def move(world):\n    world.me.drive(0.5, 0.3)\n";
/// A line of Python that shows that its file has been run.
const LEAVE_TRACE: &str = "open('ran', 'w').close()\n";

fn play(floor: &Floor, folder: &TestFolder, name: &str, strategies: [&str; 2]) {
    floor.play(folder, name, (&duel::CLASSIC, BRIEF), strategies, 1);
}

/// Checks that the one match's result is left out with these words, and that its paths count.
#[track_caller]
fn assert_left_out(comparison: &Value, cause: &str, fix: &str) {
    assert_eq!(comparison["results"]["matches"], 0);
    assert_says(&comparison["left_out"][0]["cause"], &[cause]);
    assert_says(&comparison["left_out"][0]["fix"], &[fix]);
    assert!(comparison["paths"]["seconds"].as_f64() > Some(0.0));
}

#[test]
fn a_file_plays_again_only_if_it_is_offered_and_unchanged() {
    let folder = TestFolder::new();
    // It has a built-in strategy's name, which must not stand in for it.
    play(&Floor::as_measured(), folder.write("hunter.py", DRIVER), "a", ["hunter.py", "idle"]);
    let compare = |flags: &str| folder.run_json(&format!("compare . --matches 1{flags}"));
    assert_left_out(&compare(""), "`hunter` wasn't given", "--strategy");
    assert_eq!(compare(" --strategy .")["results"]["matches"], 1);

    std::fs::create_dir(folder.path("old")).unwrap();
    folder.write("old/hunter.py", DRIVER).write("hunter.py", format!("{LEAVE_TRACE}{DRIVER}"));
    assert_left_out(
        &compare(" --strategy hunter.py"),
        "hunter.py has changed",
        "the version that played",
    );
    assert_eq!(compare(" --strategy hunter.py --strategy old")["results"]["matches"], 1);
    assert!(!folder.path("ran").exists());
}

#[test]
fn a_tuned_strategy_plays_again_with_its_values_and_not_as_the_default_one() {
    let folder = TestFolder::new();
    let trace = format!("open({:?} + str(botfield.parameter('gain', 1)), 'w')", folder.path("ran"));
    folder.write("mine.py", format!("import botfield\n{trace}\n{DRIVER}"));
    play(&Floor::as_measured(), &folder, "a", ["mine.py:gain=2", "idle"]);
    Floor::as_measured().play(&folder, "b", (&duel::CLASSIC, BRIEF), ["mine.py", "idle"], 2);
    ["ran1", "ran2"].iter().for_each(|name| std::fs::remove_file(folder.path(name)).unwrap());
    folder.run_json("compare a.mcap --matches 1 --strategy mine.py");
    assert_eq!(["ran1", "ran2"].map(|name| folder.path(name).exists()), [false, true]);
    let both = folder.run_json("compare . --matches 1 --strategy .");
    assert_eq!(both["results"]["pairings"].as_array().unwrap().len(), 2);
}

#[test]
fn a_replay_cannot_pick_a_script_that_lies_among_the_strategies() {
    let folder = TestFolder::new();
    let floor = Floor { identifies_strategies: false, ..Floor::as_measured() };
    play(&floor, folder.write("setup.py", DRIVER), "a", ["setup.py", "idle"]);
    let unchecked = folder.run_json("compare a.mcap --matches 1 --strategy setup.py");
    assert_eq!(unchecked["results"]["matches"], 1);
    assert_says(&unchecked["notes"][0], &["may have changed"]);
    folder.write("setup.py", LEAVE_TRACE);
    assert_left_out(&folder.run_json("compare a.mcap --strategy ."), "wasn't given", "--strategy");
    folder.write("setup.py", format!("{LEAVE_TRACE}\ndef move(source, target):\n    pass\n"));
    assert_left_out(&folder.run_json("compare a.mcap --strategy ."), "which file", "--strategy");
    assert!(!folder.path("ran").exists());
}

#[test]
fn a_referee_of_ones_own_runs_only_if_it_is_named() {
    let folder = TestFolder::new();
    let source = include_str!("../../fixtures/games/beacon.py");
    let beacon = refereed::definition(RefereeFile::new("beacon.py", source)).unwrap();
    Floor::as_measured().play(&folder, "a", (&beacon, ""), ["random", "idle"], 1);
    folder.write("beacon.py", format!("{source}\n{LEAVE_TRACE}"));
    let unnamed = folder.run_json("compare . --strategy .");
    assert_left_out(&unnamed, "the referee of `beacon` wasn't given", "--game");
    assert!(!folder.path("ran").exists());

    folder.write("beacon.py", source).write("edited.py", format!("{source}\n# Edited.\n"));
    let named = folder.run_json("compare . --matches 1 --game beacon.py");
    assert_eq!([&named["results"]["matches"], &named["notes"]], [&json!(1), &json!([])]);
    let edited = folder.run_json("compare . --matches 1 --game edited.py");
    assert_says(&edited["notes"][0], &["isn't the one that judged"]);
}

#[test]
fn people_crashes_copies_and_simulated_or_cut_off_matches_are_no_evidence() {
    let folder = TestFolder::new();
    let floor = Floor::as_measured();
    folder.write("crash.py", "def move(world):\n    1 / 0\n");
    play(&floor, &folder, "person", ["keyboard", "random"]);
    play(&floor, &folder, "crash", ["crash.py", "random"]);
    floor.play(&folder, "good", (&duel::CLASSIC, "duration: 8"), ["random", "idle"], 1);
    let whole = folder.read("good.mcap");
    folder.write("copy.mcap", &whole).write("cut.mcap", &whole[..whole.len() / 2]);
    folder.run_json("sim idle idle --duration 1 --replay sim.mcap");
    let comparison = folder.run_json(
        "compare good.mcap copy.mcap sim.mcap crash.mcap cut.mcap person.mcap --matches 1 --strategy .",
    );
    assert_eq!(comparison["results"]["matches"], 1);
    assert_eq!(
        column(&comparison["matches"], "name"),
        ["good.mcap", "crash.mcap", "cut.mcap", "person.mcap"]
    );
    let causes = column(&comparison["left_out"], "cause");
    let expected =
        ["same match as good.mcap", "in the simulator", "crash failed", "halted", "keyboard"];
    assert_eq!(causes.len(), expected.len());
    causes.into_iter().zip(expected).for_each(|(cause, words)| assert_says(cause, &[words]));
    folder.assert_refuses("compare sim.mcap", &["no floor match", "played in the simulator"]);
    folder
        .assert_refuses("compare good.mcap crash.py", &["crash.py: this is not a botfield replay"]);
    folder.assert_refuses("compare good.mcap --strategy gone.py", &["gone.py"]);
}

#[test]
fn a_match_at_a_crawl_says_nothing_of_who_wins_at_speed() {
    let folder = TestFolder::new();
    let notice = "robot \"red\" isn't known to stop by itself, so all robots are held to 0.1 m/s: \
                  `botfield robots check` measures whether it does";
    play(&Floor { notice: Some(notice), ..Floor::as_measured() }, &folder, "a", ["random", "idle"]);
    assert_left_out(&folder.run_json("compare a.mcap"), "held to 0.1 m/s", "robots check");
}

#[test]
fn names_stay_text_and_no_other_file_is_replaced() {
    let folder = TestFolder::new();
    let floor = Floor { names: ["<b>$(x) y", "blue"], ..Floor::as_measured() };
    play(&floor, &folder, "a", ["random", "random"]);
    let advice = &folder.run_json("compare a.mcap --matches 1")["advice"][0];
    assert_says(&advice["text"], &["isn't in the profile"]);
    #[cfg(unix)]
    assert_says(&advice["command"], &["--robot '<b>$(x) y' "]);
    let page = String::from_utf8(folder.read("comparison.html")).unwrap();
    assert!(page.contains("&lt;b&gt;$(x) y") && !page.contains("<b>"));

    folder.run_json("compare a.mcap --matches 2");
    assert!(!folder.path("comparison.old.html").exists());
    folder.write("mine.html", "mine");
    for out in ["mine.html", "a.mcap"] {
        folder.assert_refuses(&format!("compare a.mcap --out {out}"), &["won't be replaced"]);
    }
    assert_eq!(folder.read("mine.html"), b"mine");
}

#[test]
fn released_replays_are_compared_and_a_released_contest_is_left_as_it_is() {
    let folder = TestFolder::new();
    std::fs::create_dir(folder.path("cup")).unwrap();
    let released = |name: &str| std::fs::read(format!("tests/formats/1/{name}")).unwrap();
    for name in ["arena.mcap", "fish.mcap", "cup/contest.db"] {
        folder.write(name, released(name));
    }
    let comparison = folder.run_json("compare . cup --matches 2");
    assert_eq!(column(&comparison["matches"], "name"), ["arena.mcap"]);
    assert_eq!(comparison["results"]["pairings"][0]["floor"], json!([0, 0, 1]));
    assert_eq!(comparison["left_out"][0]["matches"].as_array().unwrap().len(), 3);
    assert!(folder.read("cup/contest.db") == released("cup/contest.db"));
}

/// The released contest's finals were simulated, so this gives them replays from a floor.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn a_contests_floor_matches_are_played_again_by_its_submissions() {
    let folder = TestFolder::new();
    std::fs::create_dir(folder.path("cup")).unwrap();
    std::fs::copy("tests/formats/1/cup/contest.db", folder.path("cup/contest.db")).unwrap();
    play(&Floor::as_measured(), folder.write("a.py", DRIVER), "a", ["a.py", "a.py"]);
    let database = rusqlite::Connection::open(folder.path("cup/contest.db")).unwrap();
    let sql = "UPDATE replays SET bytes = ? WHERE id = (SELECT max(id) FROM replays)";
    database.execute(sql, [folder.read("a.mcap")]).unwrap();
    let comparison = folder.run_json("compare cup --matches 2");
    assert_eq!(comparison["results"]["matches"], 1, "{comparison}");
    assert_says(&comparison["matches"][0]["name"], &["match ", " of cup"]);
}
