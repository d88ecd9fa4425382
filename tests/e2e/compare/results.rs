//! Tests the verdict on who won.

use botfield_games::{duel, robomaster};
use serde_json::json;

use super::floor::Floor;
use super::{assert_says, column};
use crate::support::TestFolder;

#[test]
fn the_right_profile_is_borne_out_and_one_with_no_delay_is_found_wrong() {
    let folder = TestFolder::new();
    let floor = Floor::as_measured();
    let mut hunter_wins = 0;
    for seed in 0..10 {
        let hunters_seat = seed % 2;
        let mut seats = ["naive"; 2];
        seats[hunters_seat] = "hunter";
        let rules = (&duel::CLASSIC, "duration: 10");
        let report = floor.play(&folder, &seed.to_string(), rules, seats, seed as u64);
        hunter_wins += usize::from(report.winner == Some(hunters_seat));
    }
    let results = &folder.run_json("compare . --matches 20")["results"];
    assert_eq!(
        [&results["verdict"], &results["matches"]],
        [&json!("agree"), &json!(10)],
        "{results}"
    );
    assert_eq!(column(&results["pairings"], "teams"), [&json!(["hunter", "naive"])]);
    assert_eq!(results["pairings"][0]["floor"][0], hunter_wins);
    assert_eq!(results["favourite_won"], hunter_wins);

    let wrong = folder.run_json("compare . --matches 20 --profile ideal");
    assert_eq!(wrong["results"]["verdict"], "disagree", "{wrong}");
    assert_eq!(wrong["advice"][0]["kind"], "unmeasured");

    let few = folder.run("compare 0.mcap 1.mcap --matches 10").assert_exit_code(0);
    assert_says(&few.stdout.into(), &["too few matches to tell", "of 2 floor matches"]);
}

#[test]
fn robomaster_on_a_table_is_compared_too() {
    let folder = TestFolder::new();
    Floor::as_measured().play(
        &folder,
        "a",
        (&robomaster::TABLE, "time: 5"),
        ["scripted", "random"],
        1,
    );
    let comparison = folder.run_json("compare a.mcap --matches 2");
    assert_eq!(column(&comparison["results"]["pairings"], "game"), ["robomaster-table"]);
    assert_eq!(comparison["paths"]["seconds"], 5.0);
}
