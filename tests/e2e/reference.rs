//! Tests against real photos and video, and against an independent renderer. That data belongs to
//! other people and isn't part of this project. `./dev test` runs these tests when
//! `BOTFIELD_REFERENCE` names its folder.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::TestFolder;

/// Returns the path of a file in the reference folder.
fn reference_path(path: &str) -> PathBuf {
    let path = Path::new(&std::env::var_os("BOTFIELD_REFERENCE").unwrap()).join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

/// Runs a command that must succeed, and returns its standard output.
fn stdout_of(command: &mut Command) -> Vec<u8> {
    let output = command.stderr(Stdio::inherit()).output().unwrap();
    assert!(output.status.success(), "{command:?}");
    output.stdout
}

/// Returns a command that runs one of the reference folder's Python tools.
fn reference_tool(name: &str) -> Command {
    let mut command = Command::new("python3");
    command.arg(reference_path("tools").join(name));
    command
}

/// Returns the markers that `detect` finds in each frame of a reference file.
fn detect(file: &str, dictionary: &str) -> Vec<Vec<Value>> {
    let lines = stdout_of(
        TestFolder::new()
            .command(&format!("detect --json --dictionary {dictionary}"))
            .arg(reference_path(file)),
    );
    let frames = serde_json::Deserializer::from_slice(&lines).into_iter::<Value>();
    frames.map(|frame| frame.unwrap()["markers"].as_array().unwrap().clone()).collect()
}

/// Calibrates and tracks the site in `folder`, and scores the result against its ground truth.
fn score(folder: &TestFolder) -> Value {
    folder.run_json("calibrate field --site site.yaml");
    folder.write(
        "track.json",
        folder.run("track --site site.yaml --json").assert_exit_code(0).stdout,
    );
    let track = std::fs::File::open(folder.path("track.json")).unwrap();
    serde_json::from_slice(&stdout_of(
        reference_tool("score.py").arg(folder.path("truth.csv")).stdin(track),
    ))
    .unwrap()
}

#[test]
#[ignore = "needs BOTFIELD_REFERENCE"]
fn detect_reproduces_the_authors_corners() {
    let photos = [
        ("singlemarkersoriginal.jpg", "6x6_250", 3.0),
        ("choriginal.jpg", "6x6_250", 3.0),
        ("chocclusion_original.jpg", "6x6_250", 3.0),
        ("tag_245-246_d7_14cm.png", "5x5_1000", 0.5),
    ];
    for (photo, dictionary, tolerance) in photos {
        let expected =
            std::fs::read(reference_path(&format!("data/markers/{photo}.upstream.json"))).unwrap();
        let expected: Value = serde_json::from_slice(&expected).unwrap();
        let expected = expected["markers"].as_array().unwrap();
        let found = &detect(&format!("data/markers/{photo}"), dictionary)[0];
        assert_eq!(found.len(), expected.len(), "{photo}");
        for marker in expected {
            let ours = found.iter().find(|ours| ours["id"] == marker["id"]).unwrap();
            let error_px = |corner: usize, axis: usize| {
                ours["corners"][corner][axis].as_f64().unwrap()
                    - marker["corners"][corner][axis].as_f64().unwrap()
            };
            assert!(
                (0..4).all(|corner| error_px(corner, 0).hypot(error_px(corner, 1)) <= tolerance),
                "{photo}: {ours} for {marker}"
            );
        }
    }
}

#[test]
#[ignore = "needs BOTFIELD_REFERENCE"]
fn detect_finds_nothing_among_black_shapes() {
    for dictionary in ["4x4_50", "4x4_100", "4x4_1000", "5x5_1000", "6x6_250"] {
        assert_eq!(detect("data/markers/no-markers.jpg", dictionary), [Vec::<Value>::new()]);
    }
}

#[test]
#[ignore = "needs BOTFIELD_REFERENCE"]
fn detect_follows_both_markers_under_glare() {
    let frames = detect("data/video/robot-under-glare.mp4", "4x4_100");
    let found = [6, 42].map(|id| {
        frames.iter().filter(|markers| markers.iter().any(|marker| marker["id"] == id)).count()
    });
    assert_eq!(frames.len(), 373);
    assert!(found.iter().all(|count| *count >= 370), "{found:?}");
    assert_eq!(frames.concat().len(), found[0] + found[1], "there are phantoms");
}

/// Renders a scene, checks that it is tracked accurately, and returns each frame of `track`'s
/// output.
fn track_rendered_scene(scene: &str) -> Vec<Value> {
    let folder = TestFolder::new();
    stdout_of(
        reference_tool("film.py")
            .arg(scene)
            .arg(folder.path(""))
            .args(["--seed", "11", "--frames", "45"]),
    );
    let score = score(&folder);
    let metric = |key: &str| score[key].as_f64().unwrap();
    assert!(
        metric("robots_seen") >= 0.99 && metric("all_seen") >= 0.99 && score["phantoms"] == 0,
        "{score}"
    );
    assert!(metric("rms_mm") <= 0.3 && metric("rms_degrees") <= 0.2, "{score}");
    serde_json::Deserializer::from_slice(&folder.read("track.json"))
        .into_iter()
        .map(Result::unwrap)
        .collect()
}

#[test]
#[ignore = "needs BOTFIELD_REFERENCE"]
fn every_film_is_tracked_within_three_tenths_of_a_millimetre() {
    for scene in ["clean", "flicker", "fast", "two-cameras"] {
        assert_eq!(track_rendered_scene(scene).len(), 45);
    }
}

#[test]
#[ignore = "needs BOTFIELD_REFERENCE"]
fn a_covered_robot_is_found_again_at_once() {
    let track = track_rendered_scene("covered");
    let unseen = (0..45).filter(|frame| track[*frame]["bodies"][0]["seen"] == false);
    assert_eq!(unseen.collect::<Vec<_>>(), Vec::from_iter(30..40));
}

/// Returns the balls on each line that a command prints.
fn balls_of(command: &mut Command) -> Vec<Vec<Value>> {
    let lines = stdout_of(command);
    let frames = serde_json::Deserializer::from_slice(&lines).into_iter::<Value>();
    frames.map(|frame| frame.unwrap()["balls"].as_array().unwrap().clone()).collect()
}

fn distance(ball: &Value, x: f64, y: f64) -> f64 {
    (ball["x"].as_f64().unwrap() - x).hypot(ball["y"].as_f64().unwrap() - y)
}

#[test]
#[ignore = "needs BOTFIELD_REFERENCE"]
fn a_filmed_ball_is_tracked_within_a_millimetre() {
    let folder = TestFolder::new();
    stdout_of(
        reference_tool("film.py")
            .arg("ball")
            .arg(folder.path(""))
            .args(["--seed", "11", "--frames", "32"]),
    );
    folder.run_json("calibrate field --site site.yaml");
    let frames = balls_of(&mut folder.command("track --site site.yaml --json"));
    let truth = String::from_utf8(folder.read("ball.csv")).unwrap();
    assert_eq!(frames.len(), 32);
    for (balls, row) in frames.iter().zip(truth.lines().skip(1)) {
        let row: Vec<f64> = row.split(',').map(|number| number.parse().unwrap()).collect();
        assert!(
            balls[0]["seen"] == true && distance(&balls[0], row[1], row[2]) < 0.001,
            "{balls:?} for {row:?}"
        );
    }
}

#[test]
#[ignore = "needs BOTFIELD_REFERENCE"]
fn a_real_ball_is_followed_and_no_patch_is_taken_for_one() {
    let detect = |colour: &str| {
        let video = reference_path("data/video/ball-beside-a-patch.mp4");
        balls_of(TestFolder::new().command(&format!("detect --json --ball {colour}")).arg(video))
    };
    let frames = detect("orange");
    assert_eq!(frames.len(), 375);
    for balls in frames {
        assert!(balls.len() == 1 && distance(&balls[0], 59.0, 322.0) < 1.5, "{balls:?}");
    }
    // The robots wear green patches, whose blurred chroma is nearly round.
    assert_eq!(detect("green").concat(), Vec::<Value>::new());
}

fn calibrate_lens(folder: &TestFolder, photos: &str, board: &str) -> Value {
    let mut command =
        folder.command(&format!("calibrate lens --json --out lens.yaml --board {board}"));
    serde_json::from_slice(&stdout_of(command.arg(reference_path(photos)))).unwrap()
}

#[test]
#[ignore = "needs BOTFIELD_REFERENCE"]
fn the_board_photos_are_tracked_in_the_median_with_their_lens_file_and_with_our_own() {
    let own = TestFolder::new();
    assert_eq!(
        calibrate_lens(&own, "data/charuco", "charuco:9x6:0.066:0.049:5x5_1000")["views"],
        8
    );
    for (lens, limit) in
        [(reference_path("data/charuco/lens.yaml"), 1.0), (own.path("lens.yaml"), 0.6)]
    {
        let errors = (1..=8).map(|photo| {
            let folder = TestFolder::new();
            let photo = reference_path(&format!("data/charuco/board-{photo}.jpg"));
            stdout_of(reference_tool("board_site.py").args([photo, lens.clone(), folder.path("")]));
            let score = score(&folder);
            assert!(score["all_seen"] == 1.0 && score["phantoms"] == 0, "{score}");
            score["rms_mm"].as_f64().unwrap()
        });
        let mut errors: Vec<f64> = errors.collect();
        errors.sort_by(f64::total_cmp);
        assert!((errors[3] + errors[4]) / 2.0 <= limit, "{errors:?}");
    }
}

#[test]
#[ignore = "needs BOTFIELD_REFERENCE"]
fn the_chessboard_gives_the_authors_focal_length() {
    let lens = calibrate_lens(&TestFolder::new(), "data/chessboard", "chessboard:9x6:0.025");
    assert!(
        (lens["fx"].as_f64().unwrap() / 535.9 - 1.0).abs() < 0.01 && lens["views"] == 13,
        "{lens}"
    );
}

#[test]
#[ignore = "needs BOTFIELD_REFERENCE"]
fn other_peoples_lens_files_load_with_their_values() {
    // Each entry gives a file, then its width, fx, fy, cx and cy, and then its k1, p2 and last
    // non-zero distortion coefficient.
    let files = [
        (
            "lenses/099A11EE.yml",
            [1280.0, 759.648, 759.658, 623.579, 364.507],
            [0.081416, -0.000400, 0.093837],
        ),
        (
            "lenses/calib8.ini",
            [640.0, 369.345, 367.154, 320.739, 203.592],
            [0.189544, 0.000054, -0.027892],
        ),
        (
            "lenses/calibration_chessboard.yaml",
            [0.0, 349.061, 347.705, 316.965, 239.928],
            [-0.322440, 0.000142, -0.029626],
        ),
        (
            "lenses/cam_params.yaml",
            [0.0, 241.993, 239.979, 160.404, 117.185],
            [0.185708, -0.013289, 2.223065],
        ),
        (
            "lenses/camerav2_1280x720.yaml",
            [1280.0, 1276.705, 1274.343, 634.888, 379.832],
            [0.146517, -0.004310, -0.004310],
        ),
        (
            "lenses/charuco_board_calibration.json",
            [0.0, 754.711, 773.698, 960.303, 446.963],
            [-0.257977, 0.000110, -0.006549],
        ),
        (
            "chessboard/left_intrinsics.yml",
            [640.0, 535.916, 535.916, 342.283, 235.571],
            [-0.266373, -0.000281, 0.238392],
        ),
    ];
    assert_eq!(reference_path("data/lenses").read_dir().unwrap().count(), 6);
    for (file, pixels, coefficients) in files {
        let folder = TestFolder::new();
        let mut command = folder.command("calibrate lens --json --out lens.yaml --import");
        let lens: Value =
            serde_json::from_slice(&stdout_of(command.arg(reference_path("data").join(file))))
                .unwrap();
        let distortion: Vec<f64> = serde_json::from_value(lens["distortion"].clone()).unwrap();
        let read =
            [distortion[0], distortion[3], *distortion.iter().rfind(|k| **k != 0.0).unwrap()];
        assert!(read.iter().zip(coefficients).all(|(a, b)| (a - b).abs() < 1e-6), "{lens}");
        let read = ["width", "fx", "fy", "cx", "cy"].map(|key| lens[key].as_f64().unwrap());
        assert!(read.iter().zip(pixels).all(|(a, b)| (a - b).abs() < 1e-3), "{lens}");
    }
}

#[test]
#[ignore = "needs BOTFIELD_REFERENCE"]
fn a_real_robots_logs_give_its_wheelbase() {
    for name in ["circle", "free", "square"] {
        let printed = stdout_of(
            TestFolder::new()
                .command("calibrate dynamics --json --out p.yaml --log")
                .arg(reference_path(&format!("data/drives/{name}.csv"))),
        );
        let fit: Value = serde_json::from_slice(&printed).unwrap();
        let [wheelbase, top_speed, delay, lag] =
            ["wheelbase", "top_speed", "delay_s", "lag_s"].map(|key| fit[key].as_f64().unwrap());
        assert!(
            (0.2..0.205).contains(&wheelbase)
                && (top_speed - 1.0).abs() < 0.02
                && delay + lag < 0.01,
            "{name}: {fit}"
        );
    }
}
