//! `botfield check` on a game.

use super::{TICK_LINE, folder_with};

const SHORT: &str = r#"SETTINGS = {"duration": 0.1}"#;

/// Returns whether the check passed, and the text of each finding that isn't a pass.
fn check(setup: &str, tick: &str) -> (bool, String) {
    let output = folder_with(SHORT, setup, tick).run("check game.py --json");
    let report = output.json();
    let findings = report["findings"].as_array().unwrap().iter();
    let texts = findings.filter(|it| it["grade"] != "ok").map(|it| it["text"].as_str().unwrap());
    (output.code == Some(0), texts.collect())
}

#[test]
fn a_fair_game_passes_and_one_that_favours_a_seat_does_not() {
    assert_eq!(check("", "self.end(random.randrange(2))"), (true, String::new()));
    let (has_passed, text) = check("", "self.end(int(random.random() < 0.8))");
    assert!(!has_passed && text.contains("it favours a seat"), "{text}");
}

#[test]
fn a_game_that_does_not_repeat_is_found_and_no_strategy_is_blamed() {
    let by_chance = "self.scores[0] = int.from_bytes(os.urandom(3), 'big')";
    let by_address = "all = [object() for _ in range(99)]; \
                      self.scores[0] = hash(tuple(all.index(it) for it in set(all))) % 99999";
    for tick in [by_chance, by_address] {
        let (has_passed, text) = check("", tick);
        assert!(!has_passed && text.contains("one seed gives different matches"), "{text}");
    }
    let report = folder_with(SHORT, "", by_chance).run_json("check random --game game.py");
    assert!(report.to_string().contains("the game's referee is the cause"), "{report}");
}

#[test]
fn an_error_a_fixed_size_and_endless_draws_are_each_named() {
    let (has_passed, text) = check("", "1 / 0");
    assert!(!has_passed && text.contains(TICK_LINE) && text.contains("--seed 1"), "{text}");
    let (has_passed, text) = check("self.add_ball(1.9, 0.5)", "pass");
    assert!(
        has_passed && text.contains("off the field") && text.contains("too few matches"),
        "{text}"
    );
}
