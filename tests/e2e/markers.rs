//! Which markers `detect` and `track` find, and that they find no wrong one.

mod drawn;
mod duplicates;
mod families;

use std::collections::BTreeMap;
use std::path::Path;

use drawn::{Drawn, Family, SIZES};
use image::{GrayImage, Luma, imageops};
use parry2d_f64::math::Vec2;
use serde::Deserialize;
use serde_json::Value;

use crate::site::calibrated;
use crate::stock_opencv::Search;
use crate::support::{Folder, Ran};
use crate::table::{self, NO_LINKS, ROBOTS};

#[derive(Debug, Deserialize)]
struct Detected {
    id: i32,
    corners: [[f64; 2]; 4],
}

/// A folder with a copy of each of these files of tests/fixtures/markers.
fn with_fixtures(files: &[&str]) -> Folder {
    let (folder, fixtures) =
        (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/markers"));
    for file in files.iter().map(|file| fixtures.join(file)) {
        folder.write(file.file_name().unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
    }
    folder
}

fn detect(folder: &Folder, file: &str, dictionary: &str) -> Vec<Detected> {
    let mut line = folder.json(&format!("detect {file} --dictionary {dictionary}"));
    serde_json::from_value(line["markers"].take()).unwrap()
}

fn ids(markers: &[Detected]) -> Vec<i32> {
    markers.iter().map(|marker| marker.id).collect()
}

/// What `track` says of the site in a folder, and each frame's bodies.
fn track(folder: &Folder) -> (Ran, Vec<Vec<Value>>) {
    let ran = folder.run("track --site site.yaml --json").ends_with(0);
    let lines = ran.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let frames = lines.map(|line| line["bodies"].as_array().unwrap().clone()).collect();
    (ran, frames)
}

/// Where a marker is, if it is seen.
fn place_of(bodies: &[Value], marker: u32) -> Option<Vec2> {
    let body = bodies.iter().find(|body| body["marker"] == marker && body["seen"] == true)?;
    Some(Vec2::new(body["x"].as_f64().unwrap(), body["y"].as_f64().unwrap()))
}

#[derive(Debug, Default)]
struct Tally {
    drawn: usize,
    ours: usize,
    stock: usize,
}

/// `BOTFIELD_MARKER_ROUNDS` draws more pictures, and prints the counts with `--nocapture`.
#[test]
fn detect_finds_as_many_as_stock_opencv_in_every_class_and_no_phantom() {
    const FAMILIES: [Family; 3] = [
        Family { name: "4x4_50", opencv_constant: 0, cells: 6, markers: 50 },
        Family { name: "5x5_1000", opencv_constant: 7, cells: 7, markers: 1000 },
        Family { name: "apriltag_36h11", opencv_constant: 20, cells: 8, markers: 587 },
    ];
    let rounds = std::env::var("BOTFIELD_MARKER_ROUNDS").map_or(1, |text| text.parse().unwrap());
    let (folder, mut classes) = (Folder::new(), BTreeMap::<_, Tally>::new());
    for (family, seed) in FAMILIES.iter().cycle().take(FAMILIES.len() * rounds).zip(0..) {
        for size in &SIZES {
            let (picture, drawn) = drawn::picture(family, size, seed);
            picture.save(folder.path("drawn.pgm")).unwrap();
            let mut ours = detect(&folder, "drawn.pgm", family.name);
            let stock = Search::stock_for(family.opencv_constant).markers(&picture);
            for Drawn { class, id, corners } in drawn {
                let is_near =
                    |a: Vec2, b: Vec2| a.distance(b) < corners[0].distance(corners[1]) / 4.0;
                let is_ours = |found: &Detected| {
                    found.id == id
                        && (0..4)
                            .all(|corner| is_near(found.corners[corner].into(), corners[corner]))
                };
                let is_stocks = |&(found, [x, y]): &(i32, [f32; 2])| {
                    found == id
                        && is_near(Vec2::new(x.into(), y.into()), corners[0].midpoint(corners[2]))
                };
                let tally = classes.entry(class).or_default();
                tally.drawn += 1;
                tally.ours += usize::from(
                    ours.iter().position(is_ours).map(|index| ours.remove(index)).is_some(),
                );
                tally.stock += usize::from(stock.iter().any(is_stocks));
            }
            assert!(ours.is_empty(), "phantoms in {} {} {seed}: {ours:?}", family.name, size.0);
        }
    }
    let total = |count: fn(&Tally) -> usize| classes.values().map(count).sum::<usize>();
    let (drawn, stock) = (total(|tally| tally.drawn), total(|tally| tally.stock));
    println!("of {drawn} markers, detect finds {} and OpenCV {stock}", total(|tally| tally.ours));
    assert!(classes.len() == 144 && stock > drawn / 4, "the pictures are no fair test");
    classes.retain(|_, tally| tally.ours < tally.stock);
    assert!(classes.is_empty(), "{classes:#?}");
}

#[test]
fn grey_ink_with_no_margin_on_a_black_robot_is_found() {
    let found = detect(&with_fixtures(&["grey-ink.jpg"]), "grey-ink.jpg", "4x4_50");
    assert_eq!(ids(&found), [0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 20, 21, 22, 23, 24, 25]);
}

/// The table, with robot 10 in grey ink that is trimmed to its border, on a black body.
fn with_grey_ink(x: f64) -> GrayImage {
    let mut picture = table::picture(&ROBOTS[1..]);
    let print: Vec<Vec<u8>> =
        opencv::prelude::MatTraitConstManual::to_vec_2d(&Search::stock().print(10, 6)).unwrap();
    let robot = GrayImage::from_fn(72, 72, |x, y| {
        let cell = |pixel: u32| (pixel as usize / 6).wrapping_sub(3);
        let level = print.get(cell(y)).and_then(|row| row.get(cell(x)));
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
    let folder = calibrated("table.png", NO_LINKS);
    folder.write("table.mjpeg", table::film(xs.map(with_grey_ink)));
    let (_, frames) = track(folder.edit("site.yaml", "table.png", "table.mjpeg"));
    assert_eq!(frames.len(), xs.len());
    for (bodies, x) in frames.iter().zip(xs) {
        assert!(
            place_of(bodies, 10).unwrap().distance(Vec2::new(x, 0.4)) < 0.0005,
            "{x}: {bodies:?}"
        );
    }
}

#[test]
fn tags_of_two_pixels_a_cell_are_found_in_their_places() {
    let found = detect(&with_fixtures(&["small-tags.png"]), "small-tags.png", "apriltag_36h11");
    assert!(found.len() >= 16, "{:?}", ids(&found));
    // They lie in four rows of six, in the order of their ids.
    for Detected { id, corners } in found {
        let centre = Vec2::from(corners[0]).midpoint(corners[2].into());
        assert_eq!((centre.y / 25.0) as i32 * 6 + (centre.x / 31.0) as i32, id);
    }
}

#[test]
fn a_mirrored_or_inverted_marker_gets_its_cause() {
    let folder = with_fixtures(&["mirrored.png", "inverted.png"]);
    for cause in ["mirrored", "inverted"] {
        let ran = folder.run(&format!("detect {cause}.png")).ends_with(0);
        ran.says(&format!("marker 7 is {cause}"));
        assert!(ran.stdout.contains("no marker") && !ran.stderr.contains("--dictionary"));
    }
}

#[test]
fn a_mirrored_camera_gives_no_wrong_id_and_a_site_names_the_cause() {
    let folder = calibrated("table.png", NO_LINKS);
    imageops::flip_horizontal(&table::picture(&ROBOTS)).save(folder.path("table.png")).unwrap();
    // In this dictionary, the mirror image of marker 0 is marker 871.
    assert_eq!(ids(&detect(&folder, "table.png", "4x4_1000")), [0; 0]);
    let (ran, frames) = track(&folder);
    ran.says("marker 10 is mirrored: turn off the camera's mirroring");
    assert!(frames[0].is_empty());
    folder
        .refuses("calibrate field --site site.yaml", &["sees 0 of the 4", "is mirrored: turn off"]);
}

#[test]
fn detect_gives_corners_as_a_viewer_shows_a_photo_with_an_orientation_tag() {
    let folder = with_fixtures(&["grey-ink.jpg"]);
    let (plain, upright) = (folder.read("grey-ink.jpg"), detect(&folder, "grey-ink.jpg", "4x4_50"));
    let (right, bottom) = (1279.0, 719.0);
    for tag in [3, 6, 8] {
        let exif = b"\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0";
        folder.write("tagged.jpg", [&plain[..2], exif, &[tag], &[0; 6], &plain[2..]].concat());
        let turned = detect(&folder, "tagged.jpg", "4x4_50");
        assert!(!turned.is_empty() && ids(&turned) == ids(&upright));
        let ([x, y], found) = (upright[0].corners[0], turned[0].corners[0]);
        let shown = match tag {
            3 => Vec2::new(right - x, bottom - y),
            6 => Vec2::new(bottom - y, x),
            _ => Vec2::new(y, right - x),
        };
        assert!(shown.distance(found.into()) < 0.3, "{tag}: {found:?} for {shown}");
    }
}
