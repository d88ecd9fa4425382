//! Tests the site and the preset for each kind of robot, and the duel on each.

use botfield::{Profile, Site};
use serde_json::json;

use crate::support::TestFolder;

#[test]
fn each_kinds_site_loads_and_has_the_robot_of_its_preset() {
    let folder = TestFolder::new();
    for (kind, low_battery) in [("thymio", 3.5), ("xrp", 0.0), ("ros2", 11.0)] {
        folder.run_json(&format!("new site {kind} --robots {kind}"));
        let site = Site::load(&folder.path(&format!("{kind}.yaml"))).unwrap();
        assert_eq!((site.preset(), site.low_battery_of("red")), (Some(kind), low_battery));
        assert_eq!(site.chassis, Profile::built_in(kind).unwrap().unwrap().robot);
        for marker in site.markers() {
            // A card has a white margin of one cell, and the dictionary's markers have six cells.
            let half_card = marker.size * 8.0 / 6.0 / 2.0;
            let corner = (half_card + marker.offset.x.abs()).hypot(half_card);
            assert!(corner <= site.chassis.radius.unwrap(), "the {kind}'s card sticks out");
        }
    }
    folder.assert_refuses("new python --robots thymio", &["new site --robots"]);
}

#[test]
fn the_better_built_in_tactic_wins_on_each_kind_of_robot() {
    let folder = TestFolder::new();
    let tiny = "robot: { radius: 0.02, wheelbase: 0.026, top_speed: 0.2, mass: 0.03 }\n";
    folder.write("tiny.yaml", format!("{tiny}motor: {{ lag: 0.04, dead_band: 0 }}"));
    folder.write("mat.yaml", "field: { width: 0.55, height: 0.4 }\nobstacles: { radius: 0.015 }");
    for robot in ["thymio", "xrp", "ros2", "tiny.yaml --config mat.yaml"] {
        for (pair, least_wins) in [
            ("hunter idle", 4),
            ("veteran hunter", 4),
            ("scavenger hunter --game duel-projected", 3),
        ] {
            let table = folder.run_json(&format!("league {pair} --matches 4 --profile {robot}"));
            let best = &table["standings"][0];
            assert_eq!(best["name"], json!(pair.split(' ').next()), "{robot}");
            assert!(best["wins"].as_u64().unwrap() >= least_wins, "{robot}: {best}");
        }
    }
}
