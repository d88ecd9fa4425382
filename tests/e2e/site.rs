//! Tests `detect`, `calibrate field`, `track` and `arena --site` on the fake site.

use serde_json::{Value, json};

use crate::fake_camera::FakeCamera;
use crate::fake_robot::FakeRobot;
use crate::fake_site::{
    ABSENT_PORTS, PlacedMarker, ROBOTS, STEADY_DRIVER, calibrated_site, create_site, draw_field,
    encode_mjpeg,
};
use crate::support::{TestFolder, eventually};

#[track_caller]
fn assert_near(value: &Value, expected: f64, tolerance: f64) {
    assert!(
        (value.as_f64().unwrap() - expected).abs() < tolerance,
        "{value} is not near {expected}"
    );
}

#[test]
fn detect_gives_corners_in_opencvs_order_and_origin() {
    let line = create_site("table.png", ABSENT_PORTS)
        .run_json("detect table.png --dictionary DICT_4X4_50");
    assert_eq!((&line["frame"], &line["markers"][4]["id"]), (&json!(0), &json!(10)));
    for (corner, [x, y]) in
        [[181.5, 231.5], [217.5, 231.5], [217.5, 267.5], [181.5, 267.5]].into_iter().enumerate()
    {
        assert_near(&line["markers"][4]["corners"][corner][0], x, 0.3);
        assert_near(&line["markers"][4]["corners"][corner][1], y, 0.3);
    }
}

#[test]
fn a_calibrated_site_is_tracked_and_a_changed_one_asks_to_be_calibrated_again() {
    let folder = create_site("table.png", ABSENT_PORTS);
    let fix = "run: botfield calibrate field --site site.yaml";
    folder.assert_refuses("track --site site.yaml", &["not calibrated", fix]);
    let calibration = folder.run_json("calibrate field --site site.yaml");
    assert_near(&calibration["error_mm"], 0.0, 0.2);
    assert_near(&calibration["cameras"][0]["position"][2], 1.2, 0.002);
    let blue = &folder.run_json("track --site site.yaml")["bodies"][1];
    assert_eq!((&blue["marker"], &blue["seen"]), (&json!(11), &json!(true)));
    for (key, value) in [("x", 0.7), ("y", 0.5), ("angle", std::f64::consts::FRAC_PI_2)] {
        assert_near(&blue[key], value, 0.002);
    }
    folder.edit("top.yaml", "299.5", "290");
    folder.assert_refuses("track --site site.yaml", &["or its lens has changed", fix]);
    folder.edit("site.yaml", "x: 0.9", "x: 0.91");
    folder.assert_refuses("track --site site.yaml", &["the anchors have changed", fix]);
}

#[test]
fn a_marker_that_is_lost_in_a_video_is_predicted_and_said_to_be() {
    let video = encode_mjpeg((0..12).map(|frame| {
        let robots = [ROBOTS[1], PlacedMarker { id: 10, x: 0.3 + 0.01 * f64::from(frame), y: 0.4 }];
        draw_field(&robots[..if frame == 10 { 1 } else { 2 }])
    }));
    let folder = create_site("table.mjpeg", ABSENT_PORTS);
    folder.write("table.mjpeg", video).run_json("calibrate field --site site.yaml");
    let output = folder.run("track --site site.yaml --json").assert_exit_code(0);
    let lines: Vec<Value> =
        output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.len(), 12);
    for (frame, line) in lines.iter().enumerate() {
        assert_eq!(
            (&line["frame"], &line["bodies"][0]["seen"]),
            (&json!(frame), &json!(frame != 10))
        );
        assert_near(&line["bodies"][0]["x"], 0.3 + 0.01 * frame as f64, 0.001);
    }
    folder
        .run("arena idle idle --site site.yaml")
        .assert_exit_code(1)
        .assert_stderr_has("the video of camera \"top\" is over");
}

#[test]
fn a_bumped_camera_gives_no_poses_and_a_robot_on_an_anchor_is_no_bump() {
    let folder = calibrated_site("table.png", ABSENT_PORTS);
    let parked = [PlacedMarker { id: 10, x: 0.1, y: 0.1 }, PlacedMarker { id: 11, x: 0.9, y: 0.7 }];
    let shifted = |pixels: i64| {
        let mut moved = draw_field(&[]);
        image::imageops::replace(&mut moved, &draw_field(&parked), pixels, 0);
        moved
    };
    folder.write("table.mjpeg", encode_mjpeg([0, 0, 3, 3, 0, 70, 70].map(shifted))).edit(
        "site.yaml",
        "table.png",
        "table.mjpeg",
    );
    let output = folder.run("track --site site.yaml --json").assert_exit_code(2);
    output.assert_stderr_has(
        "frame 2: camera \"top\": it has moved since it was calibrated\n  put it back",
    );
    for (line, has_moved) in
        output.stdout.lines().zip([false, false, true, true, false, true, true])
    {
        let line: Value = serde_json::from_str(line).unwrap();
        assert_eq!(
            (line["moved_cameras"] == json!(["top"]), &line["bodies"][0]["seen"]),
            (has_moved, &json!(!has_moved)),
            "{line}"
        );
    }
    shifted(3).save(folder.path("table.png")).unwrap();
    folder
        .edit("site.yaml", "table.mjpeg", "table.png")
        .start("arena idle idle --site site.yaml")
        .wait_for_stderr("camera \"top\": it has moved");
    assert!(
        folder.run("doctor --site site.yaml").assert_exit_code(1).stdout.contains("it has moved")
    );
}

#[test]
fn a_missing_camera_gets_its_cause_and_its_fix_from_every_command() {
    let cases = [
        ("/dev/video-none", "there is no camera at /dev/video-none\n  plug it in"),
        ("film.mp4", "film.mp4: there is no such file"),
        ("top.yaml", "no picture or video"),
    ];
    for (source, words) in cases {
        let folder = create_site(source, ABSENT_PORTS);
        for command in ["calibrate field", "track", "arena idle idle"] {
            folder.assert_refuses(
                &format!("{command} --site site.yaml"),
                &["camera \"top\": ", words],
            );
        }
        folder.assert_refuses(&format!("detect {source}"), &[words]);
    }
}

#[test]
fn a_failed_calibration_shows_what_the_camera_sees_and_keeps_the_last_good_one() {
    let folder = calibrated_site("table.png", ABSENT_PORTS);
    let good = folder.read("site.calibration.yaml");
    folder.edit("site.yaml", "id: 3,", "id: 4,");
    folder.assert_refuses(
        "calibrate field --site site.yaml",
        &["sees 3 of the 4 anchors (missing: 4)", "top-anchors.png"],
    );
    assert_eq!(image::open(folder.path("top-anchors.png")).unwrap().width(), 600);
    assert_eq!(folder.read("site.calibration.yaml"), good);
}

#[test]
fn a_duplicate_marker_id_is_named_in_the_site_file_and_on_the_floor() {
    let folder = calibrated_site("table.png", ABSENT_PORTS);
    draw_field(&[ROBOTS[0], ROBOTS[1], PlacedMarker { id: 10, x: 0.5, y: 0.2 }])
        .save(folder.path("table.png"))
        .unwrap();
    folder.start("arena idle idle --site site.yaml").wait_for_stderr(
        "marker 10, on robot \"red\", is in the picture twice: take the duplicate away",
    );
    folder.edit("site.yaml", "id: 11", "id: 2");
    folder.assert_refuses(
        "arena idle idle --site site.yaml",
        &["site.yaml:11: robots[1].marker.id: duplicate marker id 2"],
    );
}

#[test]
fn unreachable_robots_are_named_and_the_wait_ends() {
    let red = FakeRobot::unnamed();
    red.set_power(false);
    let folder = calibrated_site("table.png", [&red.address, "serial:unplugged"]);
    let mut running = folder.start("arena idle idle --site site.yaml");
    running.wait_for_stderr(&format!(
        "robot \"red\" doesn't answer at {}: check its power",
        red.address
    ));
    running.wait_for_stderr("unplugged: there is no such port: plug it in");
    let older = folder.run_json("sim hunter idle --replay final.mcap");
    let output = folder
        .run("arena idle idle --site site.yaml --wait 0.2 --replay final.mcap")
        .assert_exit_code(1);
    assert_eq!(
        folder.run_json("replay final.mcap"),
        older,
        "a match that never began replaced a replay"
    );
    output.assert_stderr_has("error: the arena wasn't ready within 0.2 s");
    folder.assert_refuses(
        "arena idle idle idle --site site.yaml",
        &["needs 3 robots, and the site lists 2"],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_match_on_a_stream_pauses_for_a_lost_robot_or_camera_and_ctrl_c_stops_everything() {
    let red = FakeRobot::unnamed();
    let blue = FakeRobot::unnamed();
    let camera = // A camera that repeats one of its last few pictures would count as frozen.
        FakeCamera::streaming(Vec::from_iter(
            (0..16).map(|by| image::imageops::brighten(&draw_field(&ROBOTS), -by)),
        ));
    let folder = calibrated_site(&camera.address, [&red.address, &blue.address]);
    // The robots in these pictures never move. At higher power, the arena would take them for stuck
    // and pause.
    let gently = STEADY_DRIVER.replace("0.5, -0.25", "0.3, -0.15");
    folder.write("mine.py", format!("import os\nprint('pid', os.getpid())\n{gently}"));
    let mut running = folder.start("arena mine.py idle --site site.yaml --config rules.yaml --duration 1000 --replay match.mcap --json");
    let pid = running.wait_for_stderr("[mine] pid");
    let motors = || (red.outputs().left, red.outputs().right);
    eventually("red drives", || motors() == (300, -150));
    eventually("both show their team", || {
        (red.outputs().leds, blue.outputs().leds) == (1 << 5, 2 << 5)
    });

    blue.set_power(false);
    running.wait_for_stderr("robot \"blue\" doesn't answer");
    eventually("red stops", || motors() == (0, 0));
    blue.set_power(true);
    eventually("red drives again", || motors() == (300, -150));

    camera.set_power(false);
    running.wait_for_stderr("camera \"top\": ");
    eventually("red stops", || motors() == (0, 0));
    camera.set_power(true);
    eventually("red drives again", || motors() == (300, -150));

    let ended = running.signal(nix::sys::signal::SIGINT).assert_exit_code(1);
    ended.assert_stderr_has("the robots are stopped");
    let result = ended.json();
    eventually("red is told to stop", || red.board().commanded.left == 0);
    assert!(crate::support::has_ended(pid.rsplit(' ').next().unwrap()));
    assert_eq!(result["reason"], "interrupted");
    assert_eq!(folder.run_json("replay match.mcap --verify"), result);
}

#[test]
fn on_the_arena_a_stuck_strategy_holds_up_no_tick_and_its_robot_stops() {
    let red = FakeRobot::unnamed();
    let blue = FakeRobot::unnamed();
    let folder = calibrated_site("table.png", [&red.address, &blue.address]);
    folder.write(
        "mine.py",
        format!(
            "import os, time\n{STEADY_DRIVER}    while os.path.exists('stuck'):\n        time.sleep(0.01)\n"
        ),
    );
    folder.write("clock.py", "import os\nticks = 0\ndef move(world):\n    global ticks\n    ticks += os.path.exists('stuck')\n    if ticks == 40:\n        print('time goes on')\n");
    let mut running = folder.start("arena mine.py clock.py --site site.yaml --config rules.yaml");
    eventually("red drives", || red.outputs().left == 500);
    folder.write("stuck", "");
    running.wait_for_stderr("time goes on");
    eventually("red stops", || red.outputs().left == 0);
    std::fs::remove_file(folder.path("stuck")).unwrap();
    eventually("red drives again", || red.outputs().left == 500);
}

#[test]
fn a_new_site_gives_markers_to_print_and_is_never_replaced() {
    let folder = TestFolder::new();
    assert_eq!(folder.run_json("new site")["file"], "site.yaml");
    assert!(folder.run_json("markers --site site.yaml")["pages"].as_u64().unwrap() > 0);
    folder.assert_refuses("new site", &["site.yaml exists already"]);
}
