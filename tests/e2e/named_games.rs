//! Tests how a strategy names its game, so that no `--game` is needed.

use serde_json::{Value, json};

use crate::support::TestFolder;

/// A game that leaves the file `ran` beside itself whenever it is run.
fn game(folder: &TestFolder, name: &str) -> String {
    format!(
        "from botfield.referee import Referee
open({}, 'w')
class {name}(Referee):
    SETTINGS = {{'duration': 0.1}}
    def setup(self):
        for team in self.teams: self.add_robot(team, 0.5 + team, 0.5)
    def tick(self): pass
",
        json!(folder.path("ran"))
    )
}

/// Returns a folder with `hill.py` and `tag.py`, and a strategy `FILE.py` for each of `named`.
fn folder_with(named: &[(&str, &str)]) -> TestFolder {
    let folder = TestFolder::new();
    folder.write("hill.py", game(&folder, "Hill")).write("tag.py", game(&folder, "Tag"));
    for (file, game) in named {
        folder.write(&format!("{file}.py"), format!("GAME = '{game}'\ndef move(world): pass\n"));
    }
    folder
}

/// Returns the name of the game that `sim` plays with these arguments, and the first verdict.
fn played(folder: &TestFolder, arguments: &str) -> (String, Value) {
    let result = folder.run_json(&format!("sim {arguments} --duration 0.1 --replay m.mcap"));
    let replay = botfield_runtime::replay::ReplayReader::open(&folder.path("m.mcap")).unwrap();
    (replay.header().game.clone(), result["teams"][0]["verdict"].clone())
}

#[test]
fn the_most_exact_name_chooses_the_game_and_the_flag_wins() {
    let folder = folder_with(&[
        ("duel", "duel"),
        ("lit", "Duel-Projected"),
        ("fish", "fish"),
        ("grab", "fish-grab"),
        ("own", "practice"),
        ("sumo", "sumo"),
        ("climber", "hill.py"),
        ("moved", "gone.py"),
    ]);
    for (arguments, game, verdict) in [
        ("duel.py lit.py", "duel-projected", "ok"),
        ("duel.py idle --game duel-projected", "duel-projected", "ok"),
        ("fish.py idle", "fish-polo", "ok"),
        ("fish.py grab.py", "fish-grab", "ok"),
        ("own.py idle", "duel", "ok"),
        ("sumo.py idle", "sumo", "ok"),
        ("moved.py climber.py", "hill", "ok"),
        ("moved.py idle --game tag.py", "tag", "ok"),
        ("sumo.py idle --game tag.py", "tag", "no-start"),
        ("duel.py idle --game tag.py", "tag", "no-start"),
        ("climber.py idle --game duel", "duel", "no-start"),
    ] {
        assert_eq!(played(&folder, arguments), (game.into(), json!(verdict)), "{arguments}");
    }
    assert_eq!(folder.run_json("league climber.py idle --matches 2")["ticks"], 10);
}

#[test]
fn strategies_for_different_games_or_for_a_missing_one_are_refused() {
    let folder = folder_with(&[
        ("duel", "duel"),
        ("sumo", "sumo"),
        ("climber", "hill.py"),
        ("runner", "tag.py"),
        ("moved", "gone.py"),
        ("script", "setup.py"),
    ]);
    folder.write("setup.py", "raise SystemExit('it ran')");
    folder.write("typo.py", "from botfield.general import World\nGAME = 'footbal'");
    for (strategies, words) in [
        ("duel.py sumo.py", "sumo.py is written for `sumo`"),
        ("climber.py runner.py", "which is another game"),
        ("duel.py moved.py", "which is another game"),
        ("moved.py idle", "there is no file gone.py"),
        ("script.py idle", "names setup.py, which is not a game"),
        ("typo.py idle", "`footbal`, and there is no such game"),
    ] {
        folder.assert_refuses(&format!("sim {strategies}"), &[words]);
    }
}

#[test]
fn a_joined_contests_game_wins_over_its_variants_but_not_over_another_game() {
    let folder = folder_with(&[("duel", "duel"), ("climber", "hill.py"), ("moved", "gone.py")]);
    let join = |game: &str, referee: Option<String>| {
        let rules = json!({ "game": game, "config": "", "profile": "ideal", "referee": referee });
        let joined = json!({ "name": "cup", "version": "", "rules": rules });
        std::fs::create_dir_all(folder.path("cache")).unwrap();
        folder.write("cache/contest.json", joined.to_string());
    };
    join("duel-projected", None);
    assert_eq!(played(&folder, "duel.py idle").0, "duel-projected");
    assert_eq!(played(&folder, "climber.py idle").0, "hill");
    folder.assert_refuses("sim moved.py idle", &["there is no file gone.py"]);

    // The student hasn't agreed to run this referee, and a copy beside a strategy changes nothing.
    std::fs::remove_file(folder.path("ran")).unwrap();
    join("hill", Some(game(&folder, "Hill")));
    for strategy in ["climber.py", "moved.py"] {
        folder.assert_refuses(&format!("sim {strategy} idle"), &["botfield contest join"]);
    }
    assert!(!folder.path("ran").exists());
}

#[test]
fn a_package_never_has_a_file_run_by_naming_it() {
    let folder = folder_with(&[]);
    let released = std::fs::read("tests/formats/1/rival.bot").unwrap();
    let (magic, rest) = released.split_at(released.iter().position(|it| *it == b'{').unwrap() + 1);
    for (named, is_sumo) in [("hill.py", false), ("sumo", true)] {
        let entry = format!("\"game\":\"{named}\",");
        folder.write("rival.bot", [magic, entry.as_bytes(), rest].concat());
        // Sumo refuses this setting, which shows the game even where nothing can be confined.
        folder.write("rules.yaml", "gun: { damage: 1 }");
        let output = folder.run("sim rival.bot idle --config rules.yaml --duration 0.1");
        assert_eq!(output.stderr.contains("there is no such key"), is_sumo, "{}", output.stderr);
        assert!(!folder.path("ran").exists());
    }
}
