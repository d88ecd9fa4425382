//! Tests `botfield arena --virtual`, which plays on the virtual rig: simulated robots that are seen
//! through a rendered camera and driven over real links.

use serde_json::json;

use crate::support::{STARTER, TestFolder};

#[test]
fn hunter_kills_idle_on_the_rig_with_tracking_within_2_mm_and_one_seed_gives_one_digest() {
    let folder = TestFolder::new();
    let arena = "arena hunter idle --virtual --unpaced --config classic.yaml";
    let result = folder.write_classic_rules("").run_json(&format!("{arena} --replay match.mcap"));
    assert_eq!((&result["winner"], &result["reason"]), (&json!(0), &json!("kill")));
    let error = result["rig"]["tracking_rms_mm"].as_f64().unwrap();
    assert!(error > 0.01 && error < 2.0, "{error} mm");
    assert!((result["rig"]["frames_a_second"].as_f64().unwrap() - 30.0).abs() < 0.3);
    assert_eq!(folder.run_json(arena), result);
    assert_eq!(folder.run_json("replay match.mcap --verify")["digest"], result["digest"]);
    let comparison = folder.run_json("compare match.mcap --matches 4");
    assert_eq!(comparison["results"]["favourite_won"], 1);
    assert_eq!(comparison["notes"], json!([]), "the replay says which strategies played");
    assert_eq!(comparison["advice"][0]["kind"], "unmeasured");
}

#[cfg(unix)]
#[test]
fn one_python_file_drives_a_robot_over_udp_and_another_over_a_pty() {
    let folder = TestFolder::new();
    let starts =
        "starts: { units: [{ x: 0.2, y: 0.35, angle: 2 }, { x: 0.8, y: 0.35, angle: -1 }] }";
    folder.write("rules.yaml", format!("field: {{ width: 1, height: 0.7 }}\nobstacles: {{ count: 0 }}\nlimits: {{ any_move: 60 }}\nzone: {{ period: 0 }}\n{starts}"));
    folder.write("mine.py", format!("{STARTER}    if max(unit.health for unit in world.units) < 100:\n        print('both are hit')\n"));
    let mut running = folder
        .start("arena mine.py mine.py --virtual --config rules.yaml --replay match.mcap --json");
    running.wait_for_stderr("is at udp://127.0.0.1:");
    running.wait_for_stderr("is at serial:/dev/");
    // Neither robot began facing its rival, so both links must have carried commands.
    running.wait_for_stderr("both are hit");
    let result = running.signal(nix::sys::signal::SIGTERM).assert_exit_code(1).json();
    assert_eq!(folder.run_json("replay match.mcap --verify")["digest"], result["digest"]);
}

#[test]
fn scattered_robots_drive_to_their_starts_and_the_replay_verifies() {
    let folder = TestFolder::new();
    folder.write(
        "rules.yaml",
        "field: { width: 1, height: 0.7 }\nobstacles: { count: 1 }\nduration: 1",
    );
    let output = folder.run("arena idle idle --virtual --unpaced --scatter --config rules.yaml --replay match.mcap --json").assert_exit_code(0);
    ["robots drive to their places in", "is driving to its place", "play begins in 1"]
        .into_iter()
        .for_each(|words| output.assert_stderr_has(words));
    assert_eq!(folder.run_json("replay match.mcap --verify")["digest"], output.json()["digest"]);
}

#[test]
fn football_scores_through_pixels_and_kicks_off_again_with_nobody_there() {
    let folder = TestFolder::new();
    folder.write("rules.yaml", "field: { width: 1.3, height: 0.8 }\ngoals_to_win: 2");
    let game = "--game football --config rules.yaml --duration 40";
    let command = format!("arena scripted idle {game} --virtual --unpaced --replay m.mcap --json");
    let output = folder.run(&command).assert_exit_code(0);
    output.assert_stderr_has("put the ball at (0.65, 0.40), as the page shows");
    let result = output.json();
    assert_eq!((&result["reason"], &result["teams"][0]["score"]), (&json!("goals"), &json!(2)));
    assert!(result["rig"]["tracking_rms_mm"].as_f64().unwrap() < 2.0);
    assert_eq!(folder.run_json("replay m.mcap --verify")["digest"], result["digest"]);
}

#[test]
fn a_match_that_the_rig_cannot_hold_is_refused() {
    let folder = TestFolder::new();
    folder.write("rules.yaml", "field: { width: 40, height: 40 }");
    folder.assert_refuses(
        "arena hunter idle --virtual --config rules.yaml",
        &["doesn't fit the virtual rig", "0.5 to 5 m"],
    );
    folder.assert_refuses("arena hunter idle", &["--site", "--virtual"]);
}

#[cfg(unix)]
#[test]
fn a_rehearsed_power_cut_pauses_the_match_which_then_goes_on() {
    let folder = TestFolder::new();
    folder.write("rules.yaml", "field: { width: 1, height: 0.7 }\nobstacles: { count: 0 }");
    let mut running = folder.start("arena idle idle --virtual --faults --config rules.yaml");
    running.wait_for_stderr("play goes on");
    running.signal(nix::sys::signal::SIGTERM).assert_exit_code(1);
}
