//! What a referee declares and rules is what happens.

use serde_json::{Value, json};

use super::folder_with;
use crate::support::TestFolder;

const IDEAL: &str = "--game game.py --profile ideal";

/// Returns the distance in millimetres that `ahead.py` drives in a second under this rule.
fn distance_driven(setup: &str, tick: &str) -> i64 {
    let tick = format!("self.scores[0] = 1000 * (self.a.x - 0.5); {tick}");
    let result =
        folder_with("", setup, &tick).run_json(&format!("sim ahead.py idle {IDEAL} --duration 1"));
    result["teams"][0]["score"].as_i64().unwrap()
}

fn scores(result: &Value) -> Value {
    json!([result["teams"][0]["score"], result["teams"][1]["score"]])
}

#[test]
fn a_limited_or_disabled_robot_drives_that_much_less() {
    // The top speed is 0.5 m/s, and the tyres need a few centimetres to reach it.
    assert!((470..=500).contains(&distance_driven("", "")));
    assert!((195..=200).contains(&distance_driven("self.a.limit(0.4)", "")));
    assert!((220..=250).contains(&distance_driven("self.a.disable(0.5)", "")));
    assert_eq!(distance_driven("self.a.disable()", ""), 0);
}

#[test]
fn a_wall_stops_a_robot_and_the_referee_sees_the_contact() {
    let tick =
        "self.scores[:] = 1000 * self.a.x, self.a.touches_wall() + 2 * self.b.touches_wall()";
    let folder = folder_with("", "self.add_wall(0.8, 0.5, 0.1, 0.6)", tick);
    let result = folder.run_json(&format!("sim ahead.py idle {IDEAL} --duration 2"));
    // The wall's face is at x = 0.75, and the robot's radius is 0.09.
    assert!((657..=662).contains(&result["teams"][0]["score"].as_i64().unwrap()), "{result}");
    assert_eq!(result["teams"][1]["score"], 1);
}

#[test]
fn a_placement_is_made_before_the_next_tick_and_never_inside_another_body() {
    let tick = "self.time < 0.03 and (self.ball.place(self.b.x, self.b.y), self.a.place(0.25, 0.75)); \
                self.scores[:] = round(1000 * self.a.y), round(1000 * self.ball.distance_to(self.b))";
    let folder = folder_with("", "self.ball = self.add_ball(1, 0.2)", tick);
    let result = folder.run_json(&format!("sim idle idle {IDEAL} --duration 0.04"));
    // The two radii and the clearance come to 131 mm, and places are tried every 20 mm.
    assert_eq!(scores(&result), json!([750, 140]));
}

#[test]
fn whole_points_decide_on_time_and_two_winners_in_one_tick_draw() {
    let play =
        |tick| folder_with("", "", tick).run_json(&format!("sim idle idle {IDEAL} --duration 3"));
    let timed = play("self.scores[1] += self.tick_seconds; self.count(1, 'ticks')");
    assert_eq!([&timed["winner"], &timed["reason"]], [&json!(1), &json!("time")]);
    assert_eq!(scores(&timed), json!([0, 3]));
    assert_eq!(timed["teams"][1]["stats"], json!({ "ticks": 150 }));
    assert_eq!(play("self.scores[:] = 0.9, -0.9")["winner"], Value::Null);
    let contested = play("[self.end(team, 'tag') for team in self.teams]");
    assert_eq!([&contested["winner"], &contested["ticks"]], [&Value::Null, &json!(1)]);
}

#[test]
fn a_games_own_settings_are_read_as_people_type_them() {
    let members = r#"SETTINGS = {"duration": 0.1, "lives": 3, "size": 1.0, "hard": False}"#;
    let tick =
        "s = self.settings; self.scores[:] = len(range(s.lives)) + 100 * s.hard, 10 * s.size";
    let folder = folder_with(members, "", tick);
    let command = format!("sim idle idle {IDEAL} --config my.yaml");
    folder.write("my.yaml", "Lives: 5\r\nsize: 0,5\r\nHARD: yes\r\n");
    let result = folder.run_json(&command);
    assert_eq!([scores(&result), result["ticks"].clone()], [json!([105, 5]), json!(5)]);
    folder.write("my.yaml", "size: 2\nlifes: 5\n");
    folder.assert_refuses(&command, &["my.yaml:2: lifes", "did you mean `lives`?"]);
    folder.write("my.yaml", "lives: 2.5\n");
    folder.assert_refuses(&command, &["my.yaml:1: lives", "a whole number"]);
}

#[test]
fn a_crashed_strategy_forfeits_whatever_the_score() {
    let folder = folder_with("", "", "self.scores[0] += 1");
    folder.write("late.py", "def move(world):\n    assert world.tick < 5\n");
    let result = folder.run_json(&format!("sim late.py idle {IDEAL}"));
    assert_eq!([&result["winner"], &result["reason"]], [&json!(1), &json!("forfeit")]);
}

#[test]
fn no_match_of_a_league_inherits_anything_from_another() {
    let tick =
        "self.seen.append(1); self.scores[0] = len(self.seen) + 100 * random.randrange(1000)";
    let folder = folder_with("seen = []", "", tick);
    let league = |jobs: usize| {
        folder.run_json(&format!(
            "league idle random {IDEAL} --duration 0.1 --matches 6 --jobs {jobs}"
        ))
    };
    assert_eq!(league(1)["digest"], league(3)["digest"]);
}

#[test]
fn a_new_game_works_as_it_is() {
    let folder = TestFolder::new();
    folder.run("new game").assert_exit_code(0);
    let result = folder.run_json("sim idle scripted --game game.py");
    assert_eq!([&result["winner"], &result["reason"]], [&json!(1), &json!("points")]);
    assert_eq!(scores(&result), json!([0, 20]));
}

#[test]
fn neither_team_always_keeps_a_place_that_both_want() {
    let setup = "[it.place(*self.mirror(it.team, 0.93, 0.5)) for it in self.robots]";
    let folder = folder_with("", setup, "self.end(int(1 - self.a.x > self.b.x - 1))");
    let league = folder.run_json(&format!("league idle random {IDEAL} --matches 60 --jobs 1"));
    assert!((18..=42).contains(&league["wins_by_seat"][0].as_i64().unwrap()), "{league}");
}

#[test]
fn a_placement_stops_play_as_it_must_in_an_arena() {
    let tick = "self.time_left < 0.03 and self.b.place(1.8, 0.2); \
                self.scores[:] = 1000 * self.a.speed, max(self.scores[1], 1000 * self.a.speed)";
    let result =
        folder_with("", "", tick).run_json(&format!("sim ahead.py idle {IDEAL} --duration 0.6"));
    assert_eq!(result["teams"][0]["score"], 0);
    assert!(result["teams"][1]["score"].as_i64().unwrap() > 450, "{result}");
}

#[test]
fn a_team_that_has_failed_cannot_end_the_others_match() {
    let folder = folder_with("", "", "");
    let three = super::game(
        "SETTINGS = {'teams': 3, 'duration': 1}",
        "",
        "self.scores[2] = len(self.playing); self.time > 0.5 and self.end(0)",
    );
    folder.write(
        "game.py",
        three.replace("self.a, self.b =", "*_, =").replace("0.5, 0.5", "0.5, 0.25"),
    );
    folder.write("late.py", "def move(world):\n    assert world.tick < 5\n");
    let result = folder.run_json(&format!("sim late.py idle idle {IDEAL}"));
    assert_eq!([&result["winner"], &result["ticks"], &result["teams"][2]["score"]], [2, 50, 2]);
}
