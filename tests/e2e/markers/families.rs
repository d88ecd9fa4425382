//! Tests the names of marker dictionaries, and which edge of a marker each treats as its top.

use image::{GrayImage, Luma, imageops};
use opencv::core::{CV_VERSION_MAJOR, CV_VERSION_MINOR};
use parry2d_f64::math::Vec2;

use super::{detect, ids, track, with_fixtures};
use crate::fake_site::{ABSENT_PORTS, ANCHORS, PlacedMarker, ROBOTS, create_site};

#[test]
fn apriltags_names_give_its_orientation_and_opencvs_keep_theirs() {
    let folder = with_fixtures(&["tag36h11.png"]);
    for (dictionary, first) in [("tag36h11", 29.5), ("apriltag_36h11", 149.5)] {
        let found = detect(&folder, "tag36h11.png", dictionary);
        assert_eq!(ids(&found), [0]);
        assert!(Vec2::from(found[0].corners[0]).distance(Vec2::splat(first)) < 0.3, "{found:?}");
    }
    folder.assert_refuses(
        "detect tag36h11.png --dictionary tagStandard41h12",
        &["cells outside its border"],
    );
}

/// Draws a tag at 6 pixels per cell. `bits` holds its `inner` × `inner` data cells, row by row from
/// the highest bit.
fn tag(inner: u32, bits: u64) -> GrayImage {
    GrayImage::from_fn(6 * (inner + 2), 6 * (inner + 2), |x, y| {
        let is_inner = [x / 6, y / 6].iter().all(|cell| (1..=inner).contains(cell));
        let is_white = is_inner && bits >> (inner * (inner + 1) - y / 6 * inner - x / 6) & 1 == 1;
        Luma([if is_white { 200 } else { 30 }])
    })
}

#[test]
fn each_of_apriltags_families_is_upright_as_its_own_library_draws_it() {
    // These are the bits of tag 3, as `apriltag_to_image` of AprilTag 3.3 draws it.
    let families = [
        ("tag16h5", 4, 0x45b9),
        ("tag25h9", 5, 0x1eac9cd),
        ("Tag36h10", 6, 0x2b4cebd9b),
        ("tag36h11", 6, 0xe479e9c98),
    ];
    let folder = with_fixtures(&[]);
    for (dictionary, inner, bits) in families {
        let mut picture = GrayImage::from_pixel(90, 90, Luma([200]));
        imageops::replace(&mut picture, &tag(inner, bits), 20, 20);
        picture.save(folder.path("tag.png")).unwrap();
        let found = detect(&folder, "tag.png", dictionary);
        assert_eq!(ids(&found), [3]);
        assert!(Vec2::from(found[0].corners[0]).distance(Vec2::splat(19.5)) < 0.3, "{found:?}");
    }
}

#[test]
fn a_site_with_apriltags_name_tracks_its_prints_by_their_top() {
    // These are tags 0 to 3, 10 and 11 of tag16h5, as AprilTag 3.3 draws them.
    const TAGS: [u64; 6] = [0x231b, 0x2ea5, 0x346a, 0x45b9, 0x380b, 0xf0ab];
    let mut picture = GrayImage::from_pixel(600, 500, Luma([200]));
    for (PlacedMarker { x, y, .. }, bits) in ANCHORS.into_iter().chain(ROBOTS).zip(TAGS) {
        let left = (32.0 + x * 500.0).round();
        let top = (432.0 - y * 500.0).round();
        imageops::replace(&mut picture, &tag(4, bits), left as i64, top as i64);
    }
    let folder = create_site("tags.png", ABSENT_PORTS);
    imageops::blur(&picture, 0.7).save(folder.path("tags.png")).unwrap();
    folder.edit("site.yaml", "4x4_50", "tag16h5").run_json("calibrate field --site site.yaml");
    let heading = || track(&folder).1[0][0]["angle"].as_f64().unwrap().to_degrees().round();
    assert_eq!(heading(), 90.0);
    folder.edit("site.yaml", "tag16h5", "apriltag_16h5");
    assert_eq!(heading(), -90.0);
}

#[test]
#[cfg(unix)]
fn sheets_of_apriltags_name_are_printed_upright() {
    let folder = create_site("table.png", ABSENT_PORTS);
    folder.edit("site.yaml", "4x4_50", "tag36h11").run_json("markers --site site.yaml");
    let mut pdftoppm = std::process::Command::new("pdftoppm");
    pdftoppm
        .args(["-r", "50", "-gray", "-singlefile"])
        .args([folder.path("markers.pdf"), folder.path("page")]);
    assert!(pdftoppm.status().unwrap().success());
    let found = detect(&folder, "page.pgm", "tag36h11");
    assert!(found.len() >= 4);
    assert!(
        found.iter().all(|tag| Vec2::from(tag.corners[0]).cmplt(tag.corners[2].into()).all()),
        "{found:?}"
    );
}

#[test]
fn aruco_mip_is_read_or_the_opencv_that_has_it_is_named() {
    let file = "aruco_mip_36h12.png";
    let dictionary = "aruco_mip_36h12";
    let folder = with_fixtures(&[file]);
    if (CV_VERSION_MAJOR, CV_VERSION_MINOR) >= (4, 8) {
        assert_eq!(ids(&detect(&folder, file, dictionary)), [0, 1, 7, 20]);
    } else {
        folder.assert_refuses(
            &format!("detect {file} --dictionary {dictionary}"),
            &["needs OpenCV 4.8 or newer"],
        );
    }
}
