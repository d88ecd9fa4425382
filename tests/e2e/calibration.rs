//! Tests `calibrate lens` and `calibrate field` on awkward pictures. A calibration must be right or
//! be refused, and a site file that no longer matches its calibration must be reported.

use std::path::Path;
use std::process::Command;

use image::{GrayImage, imageops};
use serde_json::Value;

use crate::support::TestFolder;

const CALIBRATE: &str = "calibrate field --site site.yaml";
const TRACK: &str = "track --site site.yaml --json";

/// Copies one of the folders in `tests/fixtures/calibration`.
fn fixture(name: &str) -> TestFolder {
    let folder = TestFolder::new();
    for file in Path::new("tests/fixtures/calibration").join(name).read_dir().unwrap().flatten() {
        folder.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    folder
}

/// Calibrates a lens from a fixture's photos of a chessboard with `corners` inner corners.
fn calibrate_lens(photos: &str, corners: &str) -> Value {
    fixture(photos)
        .run_json(&format!("calibrate lens . --board chessboard:{corners}:0.025 --out lens.yaml"))
}

/// Checks that the lens's fx, cx and cy are each within `tolerance_px` of `truth`.
#[track_caller]
fn assert_lens(lens: &Value, truth: [f64; 3], tolerance_px: f64) {
    for (key, truth) in ["fx", "cx", "cy"].into_iter().zip(truth) {
        assert!((lens[key].as_f64().unwrap() - truth).abs() < tolerance_px, "{key} of {lens}");
    }
}

/// Tracks the `wrong-height` fixture, and returns the largest position error in millimetres.
#[track_caller]
fn worst_error_mm(folder: &TestFolder) -> f64 {
    let output = folder.run(TRACK).assert_exit_code(0);
    assert_eq!(output.stderr, "");
    let line = output.json();
    let mut truth = csv::Reader::from_path(folder.path("truth.csv")).unwrap();
    let errors_mm =
        truth.deserialize().zip(line["bodies"].as_array().unwrap()).map(|(row, body)| {
            let [_, marker, x, y, _, _]: [f64; 6] = row.unwrap();
            assert_eq!(body["marker"].as_f64(), Some(marker));
            (body["x"].as_f64().unwrap() - x).hypot(body["y"].as_f64().unwrap() - y) * 1000.0
        });
    let errors_mm: Vec<f64> = errors_mm.collect();
    assert_eq!(errors_mm.len(), 10);
    errors_mm.into_iter().fold(0.0, f64::max)
}

/// Copies the `wrong-height` fixture, and corrects the height of its robots' markers.
fn corrected_site() -> TestFolder {
    let folder = fixture("wrong-height");
    folder.edit("site.yaml", "height: 0.0 }", "height: 0.09 }");
    folder
}

#[test]
fn a_lens_whose_centre_is_far_off_the_middle_is_found() {
    let lens = calibrate_lens("off-centre-lens", "9x6");
    assert_lens(&lens, [600.0, 380.0, 200.0], 1.0);
    assert!((lens["distortion"][0].as_f64().unwrap() + 0.2).abs() < 0.01, "{lens}");
    assert!(lens["rms_px"].as_f64().unwrap() < 0.06, "{lens}");
}

#[test]
fn a_pale_chessboard_is_found_in_every_photo() {
    let lens = calibrate_lens("grey-chessboard", "8x6");
    assert_eq!(lens["views"], 8);
    assert_lens(&lens, [800.0, 320.0, 240.0], 3.0);
}

#[test]
fn a_paler_chessboard_is_found_in_large_photos_that_also_hold_black_and_white() {
    let folder = fixture("grey-chessboard");
    for index in 0..8 {
        let photo = image::open(folder.path(&format!("{index}.jpg"))).unwrap().into_luma8();
        let large = GrayImage::from_fn(1280, 960, |x, y| match y {
            ..16 => [0].into(),
            944.. => [255].into(),
            _ => [130 + photo[(x / 2, y / 2)].0[0] / 2].into(),
        });
        large.save(folder.path(&format!("{index}.png"))).unwrap();
        std::fs::remove_file(folder.path(&format!("{index}.jpg"))).unwrap();
    }
    let lens = folder.run_json("calibrate lens . --board chessboard:8x6:0.025 --out lens.yaml");
    assert_eq!(lens["views"], 8);
    assert_lens(&lens, [1600.0, 640.5, 480.5], 10.0);
}

#[test]
fn the_photos_orientation_tags_change_nothing() {
    let lens = calibrate_lens("exif-mixed", "9x6");
    assert_eq!((&lens, &lens["views"]), (&calibrate_lens("exif-180", "9x6"), &12.into()));
    assert_lens(&lens, [600.0, 350.0, 215.0], 1.0);
}

#[test]
fn one_photo_of_another_size_is_left_out() {
    let output = fixture("odd-size")
        .run("calibrate lens . --board chessboard:9x6:0.025 --out lens.yaml --json")
        .assert_exit_code(0);
    output.assert_stderr_has("is 641×481, while most are 640×480, and is left out");
    assert_eq!((&output.json()["views"], &output.json()["width"]), (&5.into(), &640.into()));
    assert_lens(&output.json(), [600.0, 350.0, 215.0], 2.0);
}

#[test]
fn a_sites_photo_or_video_is_read_as_its_sensor_took_it_like_the_lenses() {
    let folder = corrected_site();
    let photo = folder.read("c0.jpg");
    for tag in [3, 6] {
        // This is a JPEG's start with an EXIF block, up to the value of its orientation tag.
        let exif =
            b"\xff\xd8\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0";
        folder.write("c0.jpg", [&exif[..], &[tag, 0, 0, 0, 0, 0, 0], &photo[2..]].concat());
        assert!(worst_error_mm(&folder) < 0.5, "tag {tag}");
    }
    let ffmpeg = |arguments: &str| {
        let mut command = Command::new("ffmpeg");
        command.args(["-y", "-v", "error"]).args(arguments.split(' ')).current_dir(folder.path(""));
        assert!(command.status().unwrap().success());
    };
    folder.write("c0.jpg", photo).edit("site.yaml", "c0.jpg", "c0.mp4");
    ffmpeg("-i c0.jpg -c:v mpeg4 -q:v 2 plain.mp4");
    // An MP4 track's header holds the rotation matrix that players apply, in 16.16 fixed point.
    let mut video = folder.read("plain.mp4");
    let matrix = video.windows(4).rposition(|name| name == b"tkhd").unwrap() + 44;
    for (cos, sin) in [(0, 1), (-1, 0), (0, -1)] {
        let rotation = [cos, sin, 0, -sin, cos].map(|value: i32| (value << 16).to_be_bytes());
        video[matrix..matrix + 20].copy_from_slice(rotation.as_flattened());
        assert!(worst_error_mm(folder.write("c0.mp4", &video)) < 0.5, "{cos}, {sin}");
    }
}

#[test]
fn a_picture_whose_pixels_were_turned_is_refused_with_that_cause() {
    let folder = corrected_site();
    let picture = image::open(folder.path("c0.jpg")).unwrap().into_luma8();
    let sideways: GrayImage = imageops::rotate90(&picture);
    sideways.save(folder.path("c0.png")).unwrap();
    folder.edit("site.yaml", "c0.jpg", "c0.png");
    folder.assert_refuses(CALIBRATE, &["one of them is on its side", "as the camera saved them"]);
}

#[test]
fn a_fisheyes_file_that_names_no_model_is_never_taken_for_an_ordinary_lens() {
    let folder = fixture("unnamed-fisheye");
    let import = "calibrate lens --import c0.yaml --out lens.yaml";
    folder.assert_refuses(import, &["c0.yaml:3", "may be a fisheye's", "--model fisheye"]);
    folder.assert_refuses(
        CALIBRATE,
        &["fits the anchors as a fisheye's", "distortion_model: equidistant"],
    );
    assert_eq!(folder.run_json(&format!("{import} --model fisheye"))["model"], "fisheye");
    let field = folder.edit("site.yaml", "c0.yaml", "lens.yaml").run_json(CALIBRATE);
    assert!(field["error_mm"].as_f64().unwrap() < 0.5, "{field}");
}

#[test]
fn a_wrong_marker_height_gets_the_same_warning_from_track_and_arena_as_from_calibrate() {
    assert!(worst_error_mm(&corrected_site()) < 0.5);
    let folder = fixture("wrong-height");
    let tracked = folder.run(TRACK).assert_exit_code(0);
    tracked.assert_stderr_has("warning: camera \"c0\": marker 10 looks 0.074 m wide");
    assert_eq!(tracked.stderr.matches("the height is about 0.09, not 0\n").count(), 4);
    let earlier = folder.read("site.calibration.yaml");
    let kept = "The earlier site.calibration.yaml is kept as site.calibration.old.yaml.";
    assert_eq!(
        format!("{kept}\n{}", tracked.stderr),
        folder.run(CALIBRATE).assert_exit_code(0).stderr
    );
    assert_eq!(folder.read("site.calibration.old.yaml"), earlier);
    folder
        .edit("site.yaml", "height: 0.0 } }", "height: 0.0 }, link: 'serial:unplugged' }")
        .edit("site.yaml", "unplugged' }\n  - { name: robot-11", "a' }\n  - { name: robot-11")
        .edit("site.yaml", "unplugged' }\n  - { name: robot-12", "b' }\n  - { name: robot-12")
        .edit("site.yaml", "unplugged' }\n  - { name: robot-13", "c' }\n  - { name: robot-13");
    let mut arena =
        folder.start("arena idle idle --site site.yaml --wait 1000 --listen 127.0.0.1:0");
    arena.wait_for_stderr("warning: camera \"c0\": marker 10 looks 0.074 m wide");
}

#[test]
fn other_changes_to_a_calibrated_site_are_named_by_track() {
    let tracked = |from: &str, to: &str| corrected_site().edit("site.yaml", from, to).run(TRACK);
    tracked("id: 21, size: 0.06", "id: 21, size: 0.064")
        .assert_exit_code(0)
        .assert_stderr_has("marker 21 looks 0.060 m wide");
    tracked("width: 2.0", "width: 3.0")
        .assert_exit_code(0)
        .assert_stderr_has("no camera sees a marker on");
    let refused = tracked("lens: c0.yaml", "lens: c0.yaml, height: 2.2").assert_exit_code(2);
    refused.assert_stderr_has("it seems to be 1.71 m above the floor, and the site file says 2.2");
    refused.assert_stderr_has("run: botfield calibrate field --site site.yaml");

    // Without a lens file, the poses depend on the camera height that the site file gives.
    let folder = corrected_site();
    folder.edit("site.yaml", "lens: c0.yaml", "height: 1.6").run_json(CALIBRATE);
    folder.edit("site.yaml", "height: 1.6", "height: 1.71");
    folder
        .run(TRACK)
        .assert_exit_code(0)
        .assert_stderr_has("puts it 1.60 m above the floor, and the site file says 1.71");
    folder.run_json(CALIBRATE);
    assert!(worst_error_mm(&folder) < 1.5);
}
