//! Tests which fiducial markers `detect` and `track` find, and that they report no false ones.

mod duplicates;
mod families;
mod synthetic;

use std::collections::BTreeMap;
use std::path::Path;

use image::{GrayImage, Luma, imageops};
use parry2d_f64::math::Vec2;
use serde::Deserialize;
use serde_json::Value;
use synthetic::{DrawnMarker, Family, SIZES};

use crate::fake_site::{ABSENT_PORTS, ROBOTS, calibrated_site, draw_field, encode_mjpeg};
use crate::stock_opencv::OpenCvDetector;
use crate::support::{CommandOutput, TestFolder};

/// A marker as `detect --json` prints it.
#[derive(Debug, Deserialize)]
struct DetectedMarker {
    id: i32,
    corners: [[f64; 2]; 4],
}

/// Copies these files from `tests/fixtures/markers` into a new folder.
fn with_fixtures(files: &[&str]) -> TestFolder {
    let folder = TestFolder::new();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/markers");
    for file in files.iter().map(|file| fixtures.join(file)) {
        folder.write(file.file_name().unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
    }
    folder
}

fn detect(folder: &TestFolder, file: &str, dictionary: &str) -> Vec<DetectedMarker> {
    let mut line = folder.run_json(&format!("detect {file} --dictionary {dictionary}"));
    serde_json::from_value(line["markers"].take()).unwrap()
}

fn ids(markers: &[DetectedMarker]) -> Vec<i32> {
    markers.iter().map(|marker| marker.id).collect()
}

/// Runs `track` on the folder's site. Returns its output, and the bodies in each frame.
fn track(folder: &TestFolder) -> (CommandOutput, Vec<Vec<Value>>) {
    let output = folder.run("track --site site.yaml --json").assert_exit_code(0);
    let lines = output.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let frames = lines.map(|line| line["bodies"].as_array().unwrap().clone()).collect();
    (output, frames)
}

/// Returns a marker's position in metres, or `None` if it isn't seen.
fn position_of(bodies: &[Value], marker: u32) -> Option<Vec2> {
    let body = bodies.iter().find(|body| body["marker"] == marker && body["seen"] == true)?;
    Some(Vec2::new(body["x"].as_f64().unwrap(), body["y"].as_f64().unwrap()))
}

/// How many markers of one class were drawn, and how many botfield and OpenCV each found.
#[derive(Debug, Default)]
struct DetectionCounts {
    drawn: usize,
    ours: usize,
    stock: usize,
    /// How many of OpenCV's have no visible border. `detect` refuses those on purpose, since any
    /// bright shape would pass for one. OpenCV 5 may take the halo of white cells for a border.
    stock_without_border: usize,
}

/// Set `BOTFIELD_MARKER_ROUNDS` to draw more pictures, and pass `--nocapture` to see the counts.
#[test]
fn detect_finds_as_many_as_stock_opencv_in_every_class_and_no_phantom() {
    const FAMILIES: [Family; 3] = [
        Family { name: "4x4_50", opencv_constant: 0, cells: 6, markers: 50 },
        Family { name: "5x5_1000", opencv_constant: 7, cells: 7, markers: 1000 },
        Family { name: "apriltag_36h11", opencv_constant: 20, cells: 8, markers: 587 },
    ];
    let rounds = std::env::var("BOTFIELD_MARKER_ROUNDS").map_or(1, |text| text.parse().unwrap());
    let folder = TestFolder::new();
    let mut classes = BTreeMap::<_, DetectionCounts>::new();
    for (family, seed) in FAMILIES.iter().cycle().take(FAMILIES.len() * rounds).zip(0..) {
        for size in &SIZES {
            let (picture, drawn) = synthetic::picture(family, size, seed);
            picture.save(folder.path("drawn.pgm")).unwrap();
            let mut ours = detect(&folder, "drawn.pgm", family.name);
            let stock = OpenCvDetector::stock_for(family.opencv_constant).markers(&picture);
            for DrawnMarker { class, id, corners, has_visible_border } in drawn {
                let is_near =
                    |a: Vec2, b: Vec2| a.distance(b) < corners[0].distance(corners[1]) / 4.0;
                let is_our_match = |found: &DetectedMarker| {
                    found.id == id
                        && (0..4)
                            .all(|corner| is_near(found.corners[corner].into(), corners[corner]))
                };
                let is_opencv_match = |&(found, [x, y]): &(i32, [f32; 2])| {
                    found == id
                        && is_near(Vec2::new(x.into(), y.into()), corners[0].midpoint(corners[2]))
                };
                let counts = classes.entry(class).or_default();
                counts.drawn += 1;
                counts.ours += usize::from(
                    ours.iter().position(is_our_match).map(|index| ours.remove(index)).is_some(),
                );
                if stock.iter().any(is_opencv_match) {
                    counts.stock += 1;
                    counts.stock_without_border += usize::from(!has_visible_border);
                }
            }
            assert!(ours.is_empty(), "phantoms in {} {} {seed}: {ours:?}", family.name, size.name);
        }
    }
    let total = |count: fn(&DetectionCounts) -> usize| classes.values().map(count).sum::<usize>();
    let drawn = total(|counts| counts.drawn);
    let stock = total(|counts| counts.stock);
    println!("of {drawn} markers, detect finds {} and OpenCV {stock}", total(|counts| counts.ours));
    assert!(classes.len() == 144 && stock > drawn / 4, "the pictures are no fair test");
    classes.retain(|_, counts| counts.ours < counts.stock - counts.stock_without_border);
    assert!(classes.is_empty(), "{classes:#?}");
}

#[test]
fn grey_ink_with_no_margin_on_a_black_robot_is_found() {
    let found = detect(&with_fixtures(&["grey-ink.jpg"]), "grey-ink.jpg", "4x4_50");
    assert_eq!(ids(&found), [0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 20, 21, 22, 23, 24, 25]);
}

/// Draws the fake site with robot 10 at `x` metres. Its marker is printed in grey, has no white
/// margin, and lies on a black body.
fn with_grey_ink(x: f64) -> GrayImage {
    let mut picture = draw_field(&ROBOTS[1..]);
    let cells: Vec<Vec<u8>> = opencv::prelude::MatTraitConstManual::to_vec_2d(
        &OpenCvDetector::stock().draw_marker(10, 6),
    )
    .unwrap();
    let robot = GrayImage::from_fn(72, 72, |x, y| {
        let cell = |pixel: u32| (pixel as usize / 6).wrapping_sub(3);
        let level = cells.get(cell(y)).and_then(|row| row.get(cell(x)));
        Luma([level.map_or(25, |level| if *level == 0 { 100 } else { 200 })])
    });
    imageops::replace(
        &mut picture,
        &imageops::blur(&robot, 0.7),
        (14.0 + 500.0 * x).round() as i64,
        214,
    );
    picture
}

#[test]
fn grey_ink_with_no_margin_is_tracked_in_every_frame_as_it_drives_and_is_jolted() {
    let xs = [0.2, 0.204, 0.212, 0.226, 0.25, 0.28, 0.31, 0.34, 0.29, 0.29, 0.3, 0.31];
    let folder = calibrated_site("table.png", ABSENT_PORTS);
    folder.write("table.mjpeg", encode_mjpeg(xs.map(with_grey_ink)));
    let (_, frames) = track(folder.edit("site.yaml", "table.png", "table.mjpeg"));
    assert_eq!(frames.len(), xs.len());
    for (bodies, x) in frames.iter().zip(xs) {
        assert!(
            position_of(bodies, 10).unwrap().distance(Vec2::new(x, 0.4)) < 0.0005,
            "{x}: {bodies:?}"
        );
    }
}

#[test]
fn tags_of_two_pixels_a_cell_are_found_in_their_places() {
    let found = detect(&with_fixtures(&["small-tags.png"]), "small-tags.png", "apriltag_36h11");
    assert!(found.len() >= 16, "{:?}", ids(&found));
    // They lie in four rows of six, in the order of their ids.
    for DetectedMarker { id, corners } in found {
        let centre = Vec2::from(corners[0]).midpoint(corners[2].into());
        assert_eq!((centre.y / 25.0) as i32 * 6 + (centre.x / 31.0) as i32, id);
    }
}

#[test]
fn a_mirrored_or_inverted_marker_gets_its_cause() {
    let folder = with_fixtures(&["mirrored.png", "inverted.png"]);
    for cause in ["mirrored", "inverted"] {
        let output = folder.run(&format!("detect {cause}.png")).assert_exit_code(0);
        output.assert_stderr_has(&format!("marker 7 is {cause}"));
        assert!(output.stdout.contains("no marker") && !output.stderr.contains("--dictionary"));
    }
}

#[test]
fn a_mirrored_camera_gives_no_wrong_id_and_a_site_names_the_cause() {
    let folder = calibrated_site("table.png", ABSENT_PORTS);
    imageops::flip_horizontal(&draw_field(&ROBOTS)).save(folder.path("table.png")).unwrap();
    // In this dictionary, the mirror image of marker 0 is marker 871.
    assert_eq!(ids(&detect(&folder, "table.png", "4x4_1000")), [0; 0]);
    let (output, frames) = track(&folder);
    output.assert_stderr_has("marker 10 is mirrored: turn off the camera's mirroring");
    assert!(frames[0].is_empty());
    folder.assert_refuses(
        "calibrate field --site site.yaml",
        &["sees 0 of the 4", "is mirrored: turn off"],
    );
}

#[test]
fn detect_gives_corners_as_a_viewer_shows_a_photo_with_an_orientation_tag() {
    let folder = with_fixtures(&["grey-ink.jpg"]);
    let plain = folder.read("grey-ink.jpg");
    let upright = detect(&folder, "grey-ink.jpg", "4x4_50");
    let right = 1279.0;
    let bottom = 719.0;
    for tag in [3, 6, 8] {
        // This is an EXIF block, up to the value of its orientation tag.
        let exif = b"\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0";
        folder.write("tagged.jpg", [&plain[..2], exif, &[tag], &[0; 6], &plain[2..]].concat());
        let turned = detect(&folder, "tagged.jpg", "4x4_50");
        assert!(!turned.is_empty() && ids(&turned) == ids(&upright));
        let [x, y] = upright[0].corners[0];
        let found = turned[0].corners[0];
        let shown = match tag {
            3 => Vec2::new(right - x, bottom - y),
            6 => Vec2::new(bottom - y, x),
            _ => Vec2::new(y, right - x),
        };
        assert!(shown.distance(found.into()) < 0.3, "{tag}: {found:?} for {shown}");
    }
}
