//! Plays the stock games, football and sumo, with `scripted` and the starters. Each rule is tested
//! in `tests/python`, and `benches/games.rs` has the larger statistics.

use serde_json::Value;

use crate::support::TestFolder;

/// Thymios on a small table with no walls.
const TABLE: &str = "field: { width: 1.4, height: 0.8, open_edges: [left, right, bottom, top] }
robot: { radius: 0.055, wheelbase: 0.094, top_speed: 0.16, mass: 0.27 }
";

#[test]
fn each_stock_game_is_under_200_lines() {
    for game in ["football", "sumo"] {
        let source = std::fs::read_to_string(format!("resources/games/{game}.py")).unwrap();
        assert!(source.lines().count() < 200, "{game}");
    }
}

#[test]
fn scripted_beats_random_before_time_from_either_seat_and_on_a_table() {
    let folder = TestFolder::new();
    for (game, settings, seat) in [
        ("football", "goals_to_win: 2", 0),
        ("football", "goals_to_win: 2\nunits_per_team: 2", 1),
        ("football", "goals_to_win: 2\nunits_per_team: 3", 0),
        ("football", &format!("{TABLE}goals_to_win: 1"), 1),
        ("sumo", "rounds_to_win: 2", 0),
        ("sumo", &format!("{TABLE}rounds_to_win: 1"), 1),
    ] {
        folder.write("rules.yaml", settings);
        let seats = ["scripted random", "random scripted"][seat];
        let result = folder.run_json(&format!("sim {seats} --game {game} --config rules.yaml"));
        assert!(result["winner"] == seat && result["reason"] != "time", "{settings}: {result}");
    }
}

#[test]
fn scripted_takes_the_zone_of_a_game_that_it_does_not_know() {
    let folder = TestFolder::new();
    folder.run("new game").assert_exit_code(0);
    folder.write("short.yaml", "points_to_win: 2");
    let result = folder.run_json("sim idle scripted --game game.py --config short.yaml");
    assert!(result["winner"] == 1 && result["reason"] == "points", "{result}");
}

#[test]
fn the_starters_beat_idle_alike_in_each_language() {
    for (game, short) in [("football", "goals_to_win: 1"), ("sumo", "rounds_to_win: 1")] {
        let folder = TestFolder::new();
        folder.write("short.yaml", short);
        let results: [Value; 3] =
            [("python", "py"), ("cpp", "cpp"), ("rust", "rs")].map(|(language, ending)| {
                folder.run(&format!("new {language} --game {game}")).assert_exit_code(0);
                folder.run_json(&format!("sim idle mine.{ending} --config short.yaml"))
            });
        assert!(results[0] == results[1] && results[1] == results[2], "{results:#?}");
        assert!(results[0]["winner"] == 1 && results[0]["reason"] != "time", "{}", results[0]);
    }
}
