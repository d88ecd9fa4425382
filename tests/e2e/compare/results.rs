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
    let mut wins = 0;
    for seed in 0..16 {
        let naives_seat = seed % 2;
        let mut seats = ["idle"; 2];
        seats[naives_seat] = "naive";
        let rules = (&duel::CLASSIC, "duration: 6\nobstacles: { count: 0 }");
        let report = floor.play(&folder, &seed.to_string(), rules, seats, seed as u64);
        wins += usize::from(report.winner == Some(naives_seat));
    }
    let right = folder.run_json("compare . --matches 32");
    let results = &right["results"];
    assert_eq!(
        [&results["verdict"], &results["matches"]],
        [&json!("agree"), &json!(16)],
        "{results}"
    );
    assert_eq!(column(&results["pairings"], "teams"), [&json!(["naive", "idle"])]);
    assert_eq!(results["pairings"][0]["floor"][0], wins);
    assert_ne!(right["paths"]["verdict"], "disagree");

    let wrong = folder.run_json("compare . --matches 32 --profile ideal");
    assert_eq!(wrong["results"]["verdict"], "disagree", "{}", wrong["results"]);
    assert_eq!(wrong["results"]["favourite_won"], wins, "with no delay, naive is the favourite");
    assert_eq!(wrong["paths"]["verdict"], "disagree");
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
