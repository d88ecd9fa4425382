//! Tests that the fish game's bad settings and bad commands get messages that name the cause and
//! the fix.
//!
//! A mission is one of the fish game's sets of rules, such as water polo. A gear is one of 15
//! levels of speed or of turn, as on real robot fish.

use botfield_core::Playable;

use super::*;

/// Asserts that the settings are rejected, with a message that contains all of `words`.
#[track_caller]
fn assert_rejects(mission: &str, settings: &str, words: &[&str]) {
    let message =
        create_game(mission, TWO_TEAMS, settings).err().expect("it is accepted").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

#[test]
fn movable_bodies_that_overlap_are_named_with_their_line() {
    let assert_polo_rejects =
        |settings, words: &[&str]| assert_rejects("fish-polo", settings, words);
    assert_polo_rejects(
        "balls:\n  - { x: 1, y: 1.5 }\n  - { x: 1.1, y: 1.5 }",
        &[
            "settings.yaml:2",
            "ball 0 at (1.000, 1.500) overlaps ball 1 at (1.100, 1.500) by 16.0 mm",
        ],
    );
    assert_polo_rejects(
        "\nballs: [{ x: 0.2, y: 1 }]",
        &["settings.yaml:2", "fish 0", "overlaps ball 0", "0.344 m behind"],
    );
    assert_polo_rejects(
        "fish: [{ x: 1.45, y: 1.01 }]\nballs: [{ x: 1, y: 0.3 }]",
        &["overlaps the other team's fish 0"],
    );
    assert_polo_rejects("fish: [{ x: 0.3, y: 0.3 }]", &["overlaps the pool's wall"]);
    assert_polo_rejects("balls: [{ x: 3.5, y: 1 }]", &["outside the pool"]);
    assert_polo_rejects(
        "obstacles: [{ x: 1.5, y: 1.1, radius: 0.1 }]",
        &["settings.yaml:1", "overlaps obstacle 0"],
    );
    assert_polo_rejects(
        "moving: [{ x: 1.5, y: 1, length: 0.1, width: 0.1, reverse_every: 5 }]",
        &["overlaps moving obstacle 0"],
    );
    assert_rejects("fish-grab", "ball_radius: 0.07", &["ball_radius", "overlaps ball"]);
    assert!(
        create_game(
            "fish-polo",
            TWO_TEAMS,
            "obstacles: [{ x: 1, y: 0, radius: 0.2 }, { x: 1, y: 0.1, length: 0.5, width: 0.1 }]"
        )
        .is_ok()
    );
}

#[test]
fn other_mistakes_name_their_setting_and_the_fix() {
    let assert_polo_rejects =
        |settings, words: &[&str]| assert_rejects("fish-polo", settings, words);
    assert_polo_rejects(
        "gears: { speed: [0, 0.1] }",
        &["gears.speed", "the gears are 0 to 14", "give 15 values"],
    );
    assert_polo_rejects(
        "gears: { speed: [0, 10, 35, 67, 98, 112, 135, 154, 175, 227, 273, 291, 298, 294, 307] }",
        &["10 is out of range", "metres a second"],
    );
    assert_polo_rejects("rules: { players: 4 }", &["give 1, 3 or 5"]);
    assert_polo_rejects("rules: { player: 3 }", &["did you mean `players`?"]);
    assert_polo_rejects(
        "obstacles: [{ x: 1, y: 1, length: 1 }]",
        &["either `radius`, or `length` and `width`"],
    );
    assert_polo_rejects(
        "moving: [{ x: 1, y: 0.3, length: 0.1, width: 0.1, vx: 1 }]",
        &["reverse_every"],
    );
    assert_polo_rejects(
        "moving: [{ x: 1, y: 0.3, length: 0.1, width: 0.1, joined: true }]",
        &["none before it"],
    );
    assert_polo_rejects("balls: [{ x: 2.93, y: 1.07 }]", &["balls[0]", "begins in a goal"]);
    assert_polo_rejects("ball_radius: 0.1", &["no goal could hold", "at most 0.075"]);
    assert_polo_rejects(
        "obstacles: [{ x: 5, y: 1, radius: 0.1 }]",
        &["outside the pool", "3 × 2 m"],
    );
    assert_polo_rejects(
        "\nmission: fish-grab",
        &["settings.yaml:2: mission", "is `fish-polo`", "give --game"],
    );
    assert_rejects("fish-grab", "mission: fish-holes", &["the game is `fish-grab`"]);
    assert!(create_game("fish-grab", TWO_TEAMS, "mission: fish-grab").is_ok());
    assert_polo_rejects("balls: []", &["list from 1 to 32"]);
    assert_rejects("fish-holes", "fish: [{ x: 0.5, y: 1.5 }]", &["two fish and one ball"]);
    assert!(
        create_game("fish-polo", ONE_TEAM, "")
            .err()
            .unwrap()
            .to_string()
            .contains("takes 2 strategies, and got 1")
    );
}

#[test]
fn a_gear_out_of_range_becomes_the_nearest_with_advice() {
    // Each pair is a speed gear and a turn gear. Turn gear 7 is straight ahead.
    for (given, used) in [([15.0, -1.0], [14, 0]), ([2.6, 7.0], [3, 7]), ([f64::NAN; 2], [0, 7])] {
        let mut action =
            Action { units: vec![UnitAction { id: 0, speed: given[0], turn: given[1] }] };
        assert!(Fish::sanitise(&mut action, &[0]).unwrap().contains("whole numbers from 0 to 14"));
        assert_eq!(action.units, [UnitAction::new(0, used)]);
        assert_eq!(Fish::sanitise(&mut action, &[0]), None);
    }
}
