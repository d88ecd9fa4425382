use botfield_core::Playable;

use super::*;

#[track_caller]
fn refuses(mission: &str, settings: &str, words: &[&str]) {
    let message = game(mission, 2, settings).err().expect("it is accepted").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

#[test]
fn movable_bodies_that_overlap_are_named_with_their_line() {
    let polo = |settings, words: &[&str]| refuses("fish-polo", settings, words);
    polo(
        "balls:\n  - { x: 1, y: 1.5 }\n  - { x: 1.1, y: 1.5 }",
        &[
            "settings.yaml:2",
            "ball 0 at (1.000, 1.500) overlaps ball 1 at (1.100, 1.500) by 16.0 mm",
        ],
    );
    polo(
        "\nballs: [{ x: 0.2, y: 1 }]",
        &["settings.yaml:2", "fish 0", "overlaps ball 0", "0.344 m behind"],
    );
    polo(
        "fish: [{ x: 1.45, y: 1.01 }]\nballs: [{ x: 1, y: 0.3 }]",
        &["overlaps the other team's fish 0"],
    );
    polo("fish: [{ x: 0.3, y: 0.3 }]", &["overlaps the pool's wall"]);
    polo("balls: [{ x: 3.5, y: 1 }]", &["outside the pool"]);
    polo(
        "obstacles: [{ x: 1.5, y: 1.1, radius: 0.1 }]",
        &["settings.yaml:1", "overlaps obstacle 0"],
    );
    polo(
        "moving: [{ x: 1.5, y: 1, length: 0.1, width: 0.1, reverse_every: 5 }]",
        &["overlaps moving obstacle 0"],
    );
    refuses("fish-grab", "ball_radius: 0.07", &["ball_radius", "overlaps ball"]);
    assert!(
        game(
            "fish-polo",
            2,
            "obstacles: [{ x: 1, y: 0, radius: 0.2 }, { x: 1, y: 0.1, length: 0.5, width: 0.1 }]"
        )
        .is_ok()
    );
}

#[test]
fn other_mistakes_name_their_setting_and_the_fix() {
    let polo = |settings, words: &[&str]| refuses("fish-polo", settings, words);
    polo("gears: { speed: [0, 0.1] }", &["gears.speed", "the gears are 0 to 14", "give 15 values"]);
    polo(
        "gears: { speed: [0, 10, 35, 67, 98, 112, 135, 154, 175, 227, 273, 291, 298, 294, 307] }",
        &["10 is out of range", "metres a second"],
    );
    polo("rules: { players: 4 }", &["give 1, 3 or 5"]);
    polo("rules: { player: 3 }", &["did you mean `players`?"]);
    polo("obstacles: [{ x: 1, y: 1, length: 1 }]", &["either `radius`, or `length` and `width`"]);
    polo("moving: [{ x: 1, y: 0.3, length: 0.1, width: 0.1, vx: 1 }]", &["reverse_every"]);
    polo("moving: [{ x: 1, y: 0.3, length: 0.1, width: 0.1, joined: true }]", &["none before it"]);
    polo("balls: [{ x: 2.93, y: 1.07 }]", &["balls[0]", "begins in a goal"]);
    polo("ball_radius: 0.1", &["no goal could hold", "at most 0.075"]);
    polo("obstacles: [{ x: 5, y: 1, radius: 0.1 }]", &["outside the pool", "3 × 2 m"]);
    polo("\nmission: fish-grab", &["settings.yaml:2: mission", "is `fish-polo`", "give --game"]);
    refuses("fish-grab", "mission: fish-holes", &["the game is `fish-grab`"]);
    assert!(game("fish-grab", 2, "mission: fish-grab").is_ok());
    polo("balls: []", &["list from 1 to 32"]);
    refuses("fish-holes", "fish: [{ x: 0.5, y: 1.5 }]", &["two fish and one ball"]);
    assert!(
        game("fish-polo", 1, "")
            .err()
            .unwrap()
            .to_string()
            .contains("takes 2 strategies, and got 1")
    );
}

#[test]
fn a_gear_out_of_range_becomes_the_nearest_with_advice() {
    for (given, used) in [([15.0, -1.0], [14, 0]), ([2.6, 7.0], [3, 7]), ([f64::NAN; 2], [0, 7])] {
        let mut action =
            Action { units: vec![UnitAction { id: 0, speed: given[0], turn: given[1] }] };
        assert!(Fish::tidy(&mut action, &[0]).unwrap().contains("whole numbers from 0 to 14"));
        assert_eq!(action.units, [UnitAction::new(0, used)]);
        assert_eq!(Fish::tidy(&mut action, &[0]), None);
    }
}
