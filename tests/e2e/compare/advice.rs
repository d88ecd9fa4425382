//! Tests that each injected fault is named with its size, and that nothing else is.

use botfield::Profile;
use botfield_control::Quantity;
use botfield_games::{duel, refereed};
use serde_json::{Value, json};

use super::floor::Floor;
use super::{assert_says, column};
use crate::support::TestFolder;

const OPEN_FIELD: &str = "duration: 25\nobstacles: { count: 0 }";
const MEASURE_ALL: &str =
    "botfield calibrate dynamics --site site.yaml --profile hall.yaml --out hall.yaml";

/// Compares one duel of random driving.
fn compare_duel(floor: &Floor, settings: &str, seed: u64) -> Value {
    let folder = TestFolder::new();
    floor.play(&folder, "a", (&duel::CLASSIC, settings), ["random", "random"], seed);
    folder.run_json("compare a.mcap --matches 1")
}

/// Returns the one piece of advice, and checks its kind.
#[track_caller]
fn only_advice<'a>(comparison: &'a Value, kind: &str) -> &'a Value {
    assert_eq!(column(&comparison["advice"], "kind"), [kind], "{}", comparison["advice"]);
    &comparison["advice"][0]
}

/// Checks the number that follows `words` in a piece of advice.
#[track_caller]
fn assert_figure(advice: &Value, words: &str, expected: f64, tolerance: f64) {
    assert_says(&advice["text"], &[words]);
    let (_, rest) = advice["text"].as_str().unwrap().split_once(words).unwrap();
    let number = rest.split(|letter: char| !letter.is_ascii_digit() && letter != '.').next();
    let found: f64 = number.unwrap().parse().unwrap();
    assert!((found - expected).abs() <= tolerance, "{advice}");
}

fn free_errors(comparison: &Value) -> [f64; 2] {
    [0, 1].map(|robot| comparison["paths"]["bodies"][robot]["free"]["error_mm"].as_f64().unwrap())
}

#[test]
fn a_floor_that_is_as_its_profile_says_needs_nothing() {
    for seed in 1..=3 {
        let comparison = compare_duel(&Floor::as_measured(), "duration: 40", seed);
        assert_eq!(only_advice(&comparison, "nothing")["command"], Value::Null);
        assert_eq!(comparison["paths"]["verdict"], "agree");
        assert!(free_errors(&comparison).iter().all(|error| *error < 6.0), "{comparison}");
    }
}

#[test]
fn a_slow_robot_is_named_and_the_other_is_left_alone() {
    let floor = Floor { first_wheels: [0.88; 2], ..Floor::as_measured() };
    let comparison = compare_duel(&floor, OPEN_FIELD, 1);
    let advice = only_advice(&comparison, "robot");
    assert_figure(advice, "Robot \"red\" drives ", 12.0, 1.0);
    assert!(advice["text"].as_str().unwrap().ends_with("% too slowly."), "{advice}");
    assert_eq!(advice["command"], MEASURE_ALL.replace("--profile", "--robot red --profile"));
    let [red, blue] = free_errors(&comparison);
    assert!(red > 15.0 && blue < 6.0, "{red} {blue}");
}

#[test]
fn a_robot_with_a_weak_left_wheel_veers_to_the_left() {
    let floor = Floor { first_wheels: [0.95, 1.0], ..Floor::as_measured() };
    let comparison =
        compare_duel(&floor, &format!("{OPEN_FIELD}\nrobot: {{ wheelbase: 0.125 }}"), 1);
    let degrees_a_metre = (0.05f64 / 0.125).to_degrees();
    assert_figure(only_advice(&comparison, "robot"), "veers to the left by ", degrees_a_metre, 3.0);
}

#[test]
fn a_late_camera_and_a_late_link_both_make_everything_late() {
    for (quantity, value) in [(Quantity::CameraDelay, 0.11), (Quantity::CommandDelay, 0.09)] {
        let comparison = compare_duel(&Floor::with_true(quantity, value), OPEN_FIELD, 1);
        let advice = only_advice(&comparison, "delay");
        assert_figure(advice, "Every robot responds ", 60.0, 6.0);
        assert_says(&advice["text"], &["ms later"]);
        assert_eq!(advice["command"], MEASURE_ALL);
    }
}

#[test]
fn errors_with_no_steady_cause_are_said_to_have_none() {
    let comparison = compare_duel(&Floor::with_true(Quantity::CommandLoss, 0.9), OPEN_FIELD, 1);
    let advice = &comparison["advice"];
    assert!(advice.to_string().contains("more than any steady error"), "{advice}");
    assert_eq!(comparison["paths"]["verdict"], "disagree");
}

#[test]
fn obstacles_that_hardly_slide_are_found() {
    let floor = Floor::with_true(Quantity::ObstacleMass, 3.0);
    let comparison = compare_duel(&floor, "duration: 90\nobstacles: { count: 6 }", 1);
    only_advice(&comparison, "obstacles");
    let partings = &comparison["paths"]["partings_after"];
    assert!(partings["obstacle"].as_u64() > partings["nothing"].as_u64(), "{partings}");
}

#[test]
fn a_ball_that_rolls_or_bounces_otherwise_is_found() {
    let football = refereed::definition(refereed::stock("football").unwrap()).unwrap();
    let settings = "duration: 60\nball: { rolling_resistance: 0.02, restitution: 0.5 }";
    let compare = |floor: Floor| {
        let folder = TestFolder::new();
        // Matches with a person's seat add rolls and bounces, and aren't simulated again.
        floor.play(&folder, "a", (&football, settings), ["scripted", "keyboard"], 1);
        floor.play(&folder, "b", (&football, settings), ["keyboard", "scripted"], 2);
        floor.play(&folder, "c", (&football, settings), ["scripted", "scripted"], 3);
        folder.run_json("compare . --matches 1")
    };
    let right = compare(Floor::as_measured());
    only_advice(&right, "nothing");
    assert_eq!(column(&right["results"]["pairings"], "game"), ["football"]);
    assert_eq!(column(&right["paths"]["bodies"], "name"), ["red", "blue", "ball"]);
    let smooth = compare(Floor::with_true(Quantity::RollingResistance, 0.01));
    assert_figure(only_advice(&smooth, "ball"), "The ball slows by ", 0.098, 0.02);
    let lively = compare(Floor::with_true(Quantity::Restitution, 0.8));
    assert_figure(only_advice(&lively, "ball"), "leaves a wall with ", 80.0, 8.0);
}

#[test]
fn a_profile_that_was_never_measured_is_the_first_thing_to_mend() {
    let typical = Profile::typical().unwrap();
    let floor = Floor { stated: typical.clone(), truth: typical, ..Floor::as_measured() };
    assert_eq!(
        only_advice(&compare_duel(&floor, OPEN_FIELD, 1), "unmeasured")["command"],
        "botfield calibrate dynamics --site site.yaml --out hall.yaml"
    );
}

#[test]
fn what_the_arena_made_up_for_and_a_slow_computer_are_reported_too() {
    let notice = "robot \"blue\" drives at 80% of the profile's speed, so its power is scaled to \
                  match: run `botfield calibrate dynamics`";
    let floor = Floor { notice: Some(notice), clock_rate: 1.1, ..Floor::as_measured() };
    let advice = &compare_duel(&floor, OPEN_FIELD, 1)["advice"];
    assert_eq!(column(advice, "kind"), ["slow-computer", "robot"], "{advice}");
    assert_figure(&advice[0], "ticks took ", 10.0, 0.0);
    assert_says(&advice[1]["text"], &["Robot \"blue\"", "drives at 80% of the profile's speed"]);
}

#[test]
fn matches_from_before_the_last_measurement_ask_for_nothing() {
    let folder = TestFolder::new();
    let mut old = Floor { first_wheels: [0.8; 2], ..Floor::as_measured() };
    old.stated.low_battery = Some(7.0);
    for (floor, name) in [(old, "old"), (Floor::as_measured(), "new")] {
        floor.play(&folder, name, (&duel::CLASSIC, OPEN_FIELD), ["random", "idle"], 1);
    }
    let comparison = folder.run_json("compare old.mcap new.mcap --matches 1");
    assert_eq!(column(&comparison["advice"], "kind"), ["nothing", "too-little-driving"]);
    assert_says(&comparison["advice"][1]["text"], &["robot \"blue\"."]);
    assert_says(&comparison["notes"][0], &["new.mcap"]);
}

#[test]
fn ghosts_part_as_often_as_replay_says() {
    let folder = TestFolder::new();
    let floor = Floor { first_wheels: [0.8, 0.9], ..Floor::as_measured() };
    floor.play(&folder, "a", (&duel::CLASSIC, "duration: 15"), ["random", "random"], 1);
    let listed = folder.run_json("replay a.mcap --ghost")["ghost"]["partings"].take();
    let count = listed.as_array().unwrap().len();
    let paths = &folder.run_json("compare a.mcap --matches 1")["paths"];
    assert!(count > 5);
    assert_eq!(paths["partings_per_minute"], json!(count as f64 * 4.0));
    let in_the_open =
        column(&listed, "text").into_iter().filter(|text| text.to_string().contains("nothing"));
    assert_eq!(paths["partings_after"]["nothing"], in_the_open.count());
}
