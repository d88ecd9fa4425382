//! Tests of marker detection and tracking on synthetic frames.
//!
//! A cell is one square of a marker's black and white grid. A `warp` is the homography from a
//! marker's unit square to the picture. A tracker's `track` takes a frame, hints of where markers
//! may be, and the ids to search for if they are lost.

use std::sync::Arc;

use super::*;
use crate::homography::UNIT_SQUARE;
use crate::synthetic_images::{is_white_at, photograph};
use crate::{Pixel, codebook};

const SIZE: (u32, u32) = (320, 200);
/// The side of each marker.
const SIDE_PIXELS: f64 = 54.0;
/// The cells along a side of the default dictionary's markers.
const CELLS: usize = 6;
/// The grey level around the markers.
const FLOOR_LEVEL: f64 = 110.0;
/// The grey level of white cells.
const WHITE_LEVEL: f64 = 200.0;
/// The grey level of black cells.
const BLACK_LEVEL: f64 = 30.0;

/// A marker to draw into a synthetic frame.
#[derive(Clone, Copy)]
struct SyntheticMarker {
    id: u32,
    warp: Homography,
    /// The motion blur: the pixels that the marker travels during the exposure.
    motion_blur: Vec2,
    /// The width of the white margin, in cells.
    margin: f64,
    /// A cell that shows the wrong colour.
    blot: Option<Vec2>,
}

/// Returns a sharp marker with its centre at pixel (`x`, `y`), turned by `angle` radians.
fn marker_at(id: u32, x: f64, y: f64, angle: f64) -> SyntheticMarker {
    let warp = Homography::onto(UNIT_SQUARE.map(|corner| {
        Pixel(Vec2::new(x, y) + Vec2::from_angle(angle).rotate(corner * SIDE_PIXELS))
    }));
    SyntheticMarker { id, warp, motion_blur: Vec2::ZERO, margin: 1.0, blot: None }
}

fn frame(number: u32, markers: &[SyntheticMarker]) -> Frame {
    lit_frame(number, markers, |_, level| level)
}

/// Renders frame `number` of 30 a second. `light` changes the grey level at each pixel.
fn lit_frame(number: u32, markers: &[SyntheticMarker], light: impl Fn(Vec2, f64) -> f64) -> Frame {
    let codebook = codebook(Dictionary::DEFAULT).unwrap();
    let centres: Vec<Vec2> = markers.iter().map(|marker| marker.warp.pixel(Vec2::ZERO).0).collect();
    let picture = photograph(SIZE, number.into(), |Pixel(pixel)| {
        let Some(marker) = centres
            .iter()
            .position(|centre| centre.distance(pixel) < 60.0)
            .map(|index| markers[index])
        else {
            return light(pixel, FLOOR_LEVEL);
        };
        // Motion blur is the mean of nine moments of the exposure.
        let moments = if marker.motion_blur == Vec2::ZERO { 1 } else { 9 };
        let level = |moment: i32| {
            let point = marker
                .warp
                .point(Pixel(pixel + marker.motion_blur * f64::from(moment - moments / 2) / 9.0));
            let is_blotted =
                marker.blot.is_some_and(|cell| ((point + 0.5) * CELLS as f64).floor() == cell);
            is_white_at(codebook.pattern(marker.id), point, marker.margin).map_or(
                FLOOR_LEVEL,
                |is_white| if is_white != is_blotted { WHITE_LEVEL } else { BLACK_LEVEL },
            )
        };
        light(pixel, (0..moments).map(level).sum::<f64>() / f64::from(moments))
    });
    Frame::grey(picture, f64::from(number) / 30.0)
}

fn tracker(search_mode: SearchMode) -> TemplateTracker {
    TemplateTracker::new(Dictionary::DEFAULT, vec![6, 10], Some(SIDE_PIXELS), search_mode).unwrap()
}

/// Returns the largest corner error of the one detection, in pixels.
fn corner_error(found: &[Detection], marker: SyntheticMarker) -> f64 {
    assert_eq!(found.iter().map(|found| found.id).collect::<Vec<_>>(), [marker.id]);
    (0..4)
        .map(|corner| found[0].warp.corners()[corner].0.distance(marker.warp.corners()[corner].0))
        .fold(0.0, f64::max)
}

#[test]
fn a_marker_that_curves_blurs_and_crashes_is_kept_without_a_search() {
    let mut tracker = tracker(SearchMode::Inline);
    tracker.track(&frame(0, &[marker_at(6, 60.0, 100.0, 0.3)]), &[], &[6]).unwrap();
    // The marker starts at over three cells a frame, and a crash stops and turns it in frame 6.
    for number in 1..8 {
        let steps = f64::from(number.min(5));
        let crash_turn = if number > 5 { 0.3 } else { 0.0 };
        let motion_blur = if number <= 5 { Vec2::new(11.0, 0.0) } else { Vec2::ZERO };
        let moving = SyntheticMarker {
            motion_blur,
            ..marker_at(
                6,
                60.0 + 33.0 * steps,
                100.0 + steps * steps,
                0.3 + 0.15 * steps - crash_turn,
            )
        };
        let found = tracker.track(&frame(number, &[moving]), &[], &[]).unwrap();
        assert!(
            corner_error(&found, moving) < 0.8,
            "frame {number}: {}",
            corner_error(&found, moving)
        );
        assert!(found[0].warp.pixel(Vec2::ZERO).0.distance(moving.warp.pixel(Vec2::ZERO).0) < 0.15);
    }
}

#[test]
fn a_thin_margin_under_glare_is_found_in_each_of_its_four_turns() {
    for turn in 0..4 {
        let marker = SyntheticMarker {
            margin: 0.35,
            ..marker_at(6, 160.0, 100.0, 0.1 + f64::from(turn) * 1.57)
        };
        // The black of its right side is brighter than the white of its left.
        let glare =
            |pixel: Vec2, level: f64| 0.35 * level + (2.0 * (pixel.x - 115.0)).clamp(0.0, 180.0);
        let found =
            tracker(SearchMode::Inline).track(&lit_frame(0, &[marker], glare), &[], &[6]).unwrap();
        assert!(corner_error(&found, marker) < 0.4);
    }
}

#[test]
fn no_other_marker_of_the_dictionary_passes_for_the_one_that_is_followed() {
    let mut aligner =
        TemplateAligner::new(Arc::new(codebook(Dictionary::DEFAULT).unwrap()), Level::new());
    let mut local_search = LocalSearch::new(CELLS);
    for (shown, motion_blur) in (0..50)
        .zip([[12.0, 0.0], [6.0, 6.0], [12.0, 0.0], [0.0, 0.0]].into_iter().cycle())
        .step_by(3)
    {
        let marker = SyntheticMarker {
            motion_blur: motion_blur.into(),
            ..marker_at(shown, 160.0, 100.0, 0.2)
        };
        let picture = frame(0, &[marker]).picture;
        let guesses = (0..50).flat_map(|id| (0..4).map(move |turn| (id, turn)));
        let accepted = guesses.filter(|(id, turn)| {
            let turned = marker.warp.moved(Vec2::ZERO, f64::from(*turn) * 1.57);
            let guess = InitialGuess { is_expected: true, ..InitialGuess::rough(*id, turned) };
            aligner
                .align(&picture, guess)
                .or_else(|| local_search.find_near(&mut aligner, &picture, guess))
                .is_some()
        });
        assert_eq!(accepted.collect::<Vec<_>>(), [(shown, 0)], "{motion_blur:?}");
    }
}

#[test]
fn one_blotted_cell_costs_a_followed_marker_confidence_and_makes_no_new_marker() {
    let clean = marker_at(10, 160.0, 100.0, 0.0);
    let blotted = frame(1, &[SyntheticMarker { blot: Some(Vec2::new(2.0, 3.0)), ..clean }]);
    let mut tracking = tracker(SearchMode::Inline);
    assert!(tracking.track(&frame(0, &[clean]), &[], &[10]).unwrap()[0].confidence > 0.95);
    let found = tracking.track(&blotted, &[], &[10]).unwrap();
    assert!(corner_error(&found, clean) < 2.0 && found[0].confidence < 0.6, "{found:?}");
    assert_eq!(tracker(SearchMode::Inline).track(&blotted, &[], &[10]).unwrap(), []);
}

#[test]
fn a_marker_that_comes_back_elsewhere_is_found_within_two_frames_however_long_it_was_away() {
    let empty = frame(1, &[]);
    let back = frame(2, &[marker_at(6, 260.0, 140.0, 2.0)]);
    for away in [1, 10, 100, 101, 102] {
        let mut tracker = tracker(SearchMode::Inline);
        tracker.track(&frame(0, &[marker_at(6, 50.0, 50.0, 0.0)]), &[], &[6]).unwrap();
        let mut sees = |number: u32| {
            let frame = Frame {
                chroma: None,
                time: f64::from(number) / 30.0,
                ..if number > away { back.clone() } else { empty.clone() }
            };
            !tracker.track(&frame, &[], &[6]).unwrap().is_empty()
        };
        let found_in = (1..).find(|number| sees(*number) || *number > away + 3).unwrap();
        assert!((away + 1..=away + 3).contains(&found_in), "{away}: {found_in}");
    }
}

#[test]
fn a_duplicate_is_found_by_the_routine_search_and_forgotten_once_it_is_gone() {
    let one = marker_at(6, 60.0, 100.0, 0.0);
    let other = marker_at(6, 240.0, 100.0, 1.0);
    let mut tracker = tracker(SearchMode::Inline);
    let mut count = |number, markers: &[SyntheticMarker]| {
        tracker.track(&frame(number, markers), &[], &[6]).unwrap().len()
    };
    // The routine search runs every 2 s, so it is due again by frame 61.
    let counts =
        [count(0, &[one]), count(1, &[one, other]), count(61, &[one, other]), count(62, &[other])];
    assert_eq!(counts, [1, 1, 2, 1]);
}

#[test]
fn a_background_search_holds_up_no_frame_and_its_find_is_carried_into_a_later_one() {
    let known = marker_at(6, 60.0, 100.0, 0.0);
    let lost = marker_at(10, 220.0, 100.0, 1.0);
    let mut tracker = tracker(SearchMode::Background);
    let first = tracker.track(&frame(0, &[known, lost]), &[(6, known.warp)], &[6, 10]).unwrap();
    assert!(corner_error(&first, known) < 0.5);
    let moved = marker_at(10, 245.0, 110.0, 1.1);
    let later = frame(1, &[known, moved]);
    let both = std::iter::repeat_with(|| tracker.track(&later, &[], &[6, 10]).unwrap())
        .inspect(|_| std::thread::sleep(std::time::Duration::from_millis(1)))
        .take(100_000)
        .find(|found| found.len() == 2);
    assert!(corner_error(&both.unwrap()[1..], moved) < 0.5);
}

#[test]
fn the_portable_path_finds_what_the_vector_paths_find() {
    let marker = marker_at(10, 150.3, 90.6, 0.7);
    let picture = frame(0, &[marker]).picture;
    let [portable, others @ ..] =
        [Level::fallback(), Level::baseline(), Level::new()].map(|level| {
            let mut aligner =
                TemplateAligner::new(Arc::new(codebook(Dictionary::DEFAULT).unwrap()), level);
            let guess = InitialGuess::rough(10, marker.warp.moved(Vec2::new(0.6, -0.4), 0.3));
            LocalSearch::new(CELLS).find_near(&mut aligner, &picture, guess).unwrap()
        });
    assert!(Level::fallback().is_fallback() && corner_error(&[portable], marker) < 0.15);
    assert!(
        others
            .into_iter()
            .all(|found| corner_error(&[found], SyntheticMarker { warp: portable.warp, ..marker })
                < 0.002)
    );
}

#[test]
fn guesses_beyond_the_picture_and_pictures_of_a_few_pixels_find_nothing() {
    let hints = [
        marker_at(6, -500.0, 9e9, 0.0).warp,
        marker_at(6, 0.0, 0.0, 0.0).warp,
        Homography::onto([Pixel(Vec2::ONE); 4]),
    ];
    for side in [1, 2, 17] {
        let frame = Frame::grey(photograph((side, side), 0, |_| 90.0), 0.0);
        assert_eq!(
            tracker(SearchMode::Inline).track(&frame, &hints.map(|warp| (6, warp)), &[6]).unwrap(),
            []
        );
    }
}

#[test]
fn every_dictionary_has_the_cells_that_opencv_draws() {
    for name in [
        "4x4_1000",
        "5x5_50",
        "6x6_50",
        "7x7_50",
        "aruco_original",
        "apriltag_16h5",
        "apriltag_25h9",
        "apriltag_36h10",
        "apriltag_36h11",
    ] {
        let dictionary: Dictionary = name.parse().unwrap();
        assert_eq!(codebook(dictionary).unwrap().cells(), dictionary.cells(), "{name}");
    }
}
