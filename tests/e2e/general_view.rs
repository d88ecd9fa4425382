//! Tests the general view in the three SDKs, and the starters that `botfield new` writes for it.

use serde_json::{Value, json};

use crate::support::TestFolder;

fn text_of(folder: &TestFolder, file: &str) -> String {
    String::from_utf8(folder.read(file)).unwrap()
}

/// Returns what the strategies drew and plotted in each tick of a replay.
fn notes_of(replay: &[u8]) -> Vec<Value> {
    let messages = mcap::MessageStream::new(replay).unwrap().map(Result::unwrap);
    let notes = messages
        .filter(|message| message.channel.topic == "/notes")
        .map(|message| serde_json::from_slice::<Value>(&message.data).unwrap()["notes"].take());
    notes.filter(|notes| *notes != json!([])).collect()
}

/// `expected.txt` was worked out from the fixture's referee, and not recorded.
#[test]
fn every_sdk_sees_what_the_referee_set_plays_alike_and_lists_the_known_names() {
    let folder = TestFolder::with_fixtures("general");
    let matches = ["py", "cpp", "rs"].map(|extension| {
        let command = format!("sim idle reporter.{extension} idle --replay m.mcap --json");
        let output = folder.run(&command).assert_exit_code(0);
        let printed = output.stderr.lines().filter_map(|line| line.strip_prefix("[reporter] "));
        let expected = text_of(&folder, "expected.txt");
        assert_eq!(printed.collect::<Vec<_>>(), expected.lines().collect::<Vec<_>>(), "{command}");
        (output.json(), notes_of(&folder.read("m.mcap")))
    });
    // Each of the 50 ticks has half a kick, and the other action clamped to -1.
    assert_eq!(matches[0].0["teams"][1]["stats"], json!({ "kick": 25, "say": -50 }));
    assert_eq!(matches[0].1.len(), 50);
    assert!(matches[0] == matches[1] && matches[1] == matches[2]);

    for (mistake, words) in [
        (1, r#"no action called `kik`. Its actions: kick, say "*/ \"#),
        (2, "no zone called `hom`. Its zones: home, höhe, treasure"),
        (3, "no setting called `bonsu`. Its settings: ball.mass, "),
    ] {
        folder.write("mistake.yaml", format!("mistake: {mistake}"));
        // A Rust strategy panics here, which `run` would take for a panic of botfield's.
        let mut command =
            folder.command("sim reporter.py reporter.cpp reporter.rs --config mistake.yaml");
        let stderr = String::from_utf8(command.output().unwrap().stderr).unwrap();
        assert_eq!(stderr.matches(words).count(), 3, "{stderr}");
    }
}

#[test]
fn the_starters_list_a_games_names_play_alike_and_win_the_new_game() {
    let folder = TestFolder::with_fixtures("general");
    let written = folder.run("new game hill").assert_exit_code(0).stdout;
    assert!(written.contains("botfield new python --game hill.py"), "{written}");
    assert!(folder.path("botfield/referee/rules.pyi").is_file());
    folder.assert_refuses("new game", &["game.py exists already"]);
    let results = [("python", "py"), ("cpp", "cpp"), ("rust", "rs")].map(|(language, ending)| {
        let file = format!("team/mine.{ending}");
        let written = folder.run(&format!("new {language} team/mine --game game.py"));
        assert!(written.stdout.contains(&format!("sim {file} idle idle --watch")));
        let source = text_of(&folder, &file);
        for line in [
            r#"GAME = "../game.py""#,
            r#"Zones: "home" "höhe" "treasure""#,
            r#"Actions: "kick" "say \"*/ \\""#,
        ] {
            assert!(source.contains(&format!("{line}\n")), "{source}");
        }
        [format!("sim idle {file} idle"), format!("sim idle {file} --game hill.py --duration 5")]
            .map(|command| folder.run_json(&command))
    });
    assert!(results[0] == results[1] && results[1] == results[2], "{results:#?}");
    assert_eq!(results[0][0]["teams"][1]["verdict"], "ok");
    assert_eq!(results[0][1]["winner"], 1);
}

#[test]
fn a_trained_strategy_gets_observations_and_acts_as_a_learner() {
    let folder = TestFolder::with_fixtures("general");
    folder.write(
        "trained.py",
        "GAME = 'game.py'\nOBSERVE = 'vector'\ndef move(world):\n    \
         for unit, seen in world.observations.items():\n        \
         world.act(unit, [0, 0, len(seen.numbers) > 0, 0])\n",
    );
    // Both of team 0's robots kick in each of the 50 ticks.
    assert_eq!(folder.run_json("sim trained.py idle idle")["teams"][0]["stats"]["kick"], 100);
}
