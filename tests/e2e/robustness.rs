//! Tests the tools that show whether a strategy will survive real hardware: `check --profile`,
//! `replay --ghost`, and play without prediction.

use serde_json::{Value, json};

use crate::support::TestFolder;

#[test]
fn check_tells_a_strategy_that_survives_from_one_that_breaks() {
    let folder = TestFolder::new();
    let report =
        |arguments: &str| folder.run_json(&format!("check {arguments}"))["robustness"].clone();
    let hunter = report("hunter --profile typical");
    let naive = report("naive --profile typical");
    assert_eq!((&hunter["outlook"], &naive["outlook"]), (&json!("survives"), &json!("breaks")));
    assert!(
        naive["breaks_at_delay_s"].as_f64().is_some_and(|delay| delay > 0.0 && delay <= 0.1),
        "{naive}"
    );
    assert_eq!(report("naive --profile ideal")["outlook"], "survives");
    assert_eq!(report("idle --profile typical")["outlook"], "unknown");
    let printed = folder.run("check naive --profile typical").assert_exit_code(0).stdout;
    assert!(
        printed.contains("It will not survive the real field")
            && printed.contains("It breaks at a delay of"),
        "{printed}"
    );

    folder.write("raw.yaml", "prediction: false");
    let kept_at_longest_delay = |report: &Value| report["delays"][9]["kept"].as_f64().unwrap();
    let without_prediction = report("hunter --profile typical --config raw.yaml");
    assert!(
        kept_at_longest_delay(&without_prediction) < kept_at_longest_delay(&hunter) / 2.0,
        "{without_prediction} against {hunter}"
    );
    folder
        .assert_refuses("check hunter --profile hall.yaml", &["hall.yaml: there is no such file"]);
}

#[test]
fn a_wide_uncertainty_shows_in_the_worst_case() {
    let folder = TestFolder::new();
    let worst = |deviation: f64| {
        folder.write(
            "p.yaml",
            format!("command: {{ delay: 0.03 }}\nuncertainty: {{ command.delay: {deviation} }}"),
        );
        folder.run_json("check hunter --profile p.yaml")["robustness"]["worst_within_uncertainty"]["kept"].as_f64().unwrap()
    };
    assert!(worst(0.001) > 0.8 && worst(0.2) < 0.6, "{} and {}", worst(0.001), worst(0.2));
}

#[test]
fn without_prediction_a_strategy_gets_the_raw_pose_and_the_replay_verifies() {
    let folder = TestFolder::new();
    folder.write("mine.py", "def move(world):\n    world.me.drive(0.2, 0.6)\n    assert (world.me.x, world.me.angle) == (world.me.raw.x, world.me.raw.angle)\n");
    folder.write("raw.yaml", "prediction: false");
    let verdict = |flags: &str| {
        folder.run_json(&format!("sim mine.py idle --duration 2{flags}"))["teams"][0]["verdict"]
            .clone()
    };
    assert_eq!([verdict(""), verdict(" --config raw.yaml --replay m.mcap")], ["crashed", "ok"]);
    folder.run_json("replay m.mcap --verify");
}

#[test]
fn ghosts_stay_with_a_match_of_their_own_profile_and_part_from_one_of_another() {
    let folder = TestFolder::new();
    folder.write("rules.yaml", "obstacles: { count: 0 }\nduration: 3\nstarts: { units: [{ x: 0.2, y: 0.5 }, { x: 1.9, y: 0.5 }] }");
    folder.write("slow.yaml", "robot: { top_speed: 0.4 }");
    folder.run_json("sim hunter idle --config rules.yaml --replay m.mcap");
    assert_eq!(folder.run_json("replay m.mcap --ghost")["ghost"]["partings"], json!([]));
    let first = &folder
        .run_json("replay m.mcap --ghost --profile slow.yaml --export end.png --at 1")["ghost"]["partings"]
        [0];
    // A ghost that is 0.1 m/s too slow falls 5 cm behind in 0.5 s, after 0.16 s of delay and motor
    // lag.
    assert!((first["time"].as_f64().unwrap() - 0.68).abs() < 0.05, "{first}");
    let text = first["text"].as_str().unwrap();
    assert!(
        text.starts_with("hunter's robot 0 is 5") && text.ends_with("with nothing in the way"),
        "{text}"
    );
}
