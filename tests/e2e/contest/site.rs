//! Tests that a contest's teams practise on the field of the organiser's site.

use serde_json::{Value, json};

use super::{IDLE, SERVE, TestContest, start_server};
use crate::site_in_profile::{assert_practises_on, write_site};

#[test]
fn the_site_enters_the_rules_at_once_and_a_later_change_when_the_organiser_says_so() {
    let serve = format!("{SERVE} --site site.yaml");
    let mut contest = TestContest::with_command("--teams a", |folder, arguments| {
        write_site(folder);
        folder.command(if arguments == SERVE { &serve } else { arguments })
    });
    let assert_team_sees = |contest: &TestContest, expected| {
        contest.folder.run_json(&format!("contest join {}", contest.access_flags(0)));
        for flags in ["", "--profile typical"] {
            assert_practises_on(&contest.folder, flags, expected);
        }
    };
    assert_team_sees(&contest, "1.6 [0.05, 0.07]");
    contest.submit(0, "idle.py", IDLE);
    let edition = contest.get(0, "organiser")["settings"]["edition"].take();

    // A ladder is under way, so it stays.
    contest.folder.edit("site.yaml", "radius: 0.07", "radius: 0.09");
    drop(contest.server);
    (contest.server, contest.url) = start_server(&mut contest.folder.command(&serve));
    let overview = contest.get(0, "organiser");
    assert_eq!(overview["site_differences"], "obstacles");
    assert_eq!(overview["settings"]["edition"], edition);
    assert_ne!(contest.post(0, "organiser/site", json!({}))["edition"], edition);
    assert_team_sees(&contest, "1.6 [0.05, 0.09]");

    // Another profile keeps the site.
    let rules = json!({ "game": "duel", "config": "", "profile": "ideal" });
    let settings = contest.post(0, "organiser/settings", json!({ "rules": rules }));
    assert!(settings["rules"]["profile_values"].as_str().unwrap().contains("width: 1.6"));
    assert_eq!(contest.get(0, "organiser")["site_differences"], Value::Null);
}
