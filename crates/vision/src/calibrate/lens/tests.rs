//! Tests of board detection and intrinsic calibration on synthetic views.

use botfield_arena::least_squares::with_iteration_limit;
use botfield_core::Random;

use super::*;
use crate::calibrate::CalibrationBoard;
use crate::calibrate::board::CharucoLayout;
use crate::synthetic_images::{is_white_at, photograph};
use crate::{CameraModel, Transform, Vec3, codebook};

const SIZE: (u32, u32) = (1280, 720);
/// Turns `only_still` off, so a view counts even if the board moved since the previous picture.
const EVEN_IF_MOVED: bool = false;
/// The side of a marker on the test boards, in squares: 0.021 m of 0.03 m.
const MARKER_SIDE: f64 = 0.7;

fn lens(model: LensModel, focal: f64, coefficients: [f64; 2]) -> Lens {
    let mut lens =
        Lens { model, cx: 652.0, cy: 349.0, ..Lens::centred(SIZE.0, SIZE.1, focal, 0.0) };
    lens.distortion[..2].copy_from_slice(&coefficients);
    lens
}

/// Returns random views of a board of 9 × 6 points, tilted by up to `tilt` radians.
fn random_views(lens: Lens, views: usize, tilt: f64) -> CalibrationViews {
    let mut collection = CalibrationViews::new("chessboard:9x6:0.025".parse().unwrap()).unwrap();
    // The label names the random stream: that of the hand that holds the board.
    let mut random = Random::new(1, "hand");
    while collection.board_views.len() < views {
        let mut plus_or_minus = |most: f64| random.between(-most, most);
        // Lengths are in squares. The camera is roughly over the board's middle, at a distance from
        // which a square spans 70 pixels.
        let position = Vec3::new(
            4.0 + plus_or_minus(8.0),
            -2.5 + plus_or_minus(5.0),
            lens.fx / 70.0 + plus_or_minus(1.0),
        );
        let rotation_vector =
            Vec3::new(plus_or_minus(tilt), plus_or_minus(tilt), plus_or_minus(3.0));
        let view = crate::FieldOfView::new(CameraModel {
            lens,
            field_from_camera: Transform::overhead(position, rotation_vector),
        });
        let places = (0..54).map(|index| Vec2::new((index % 9).into(), (index / 9).into()));
        let points = places.map(|place| {
            let on_floor = Vec2::new(place.x, -place.y);
            let pixel = view.visible_floor_pixel(on_floor)?;
            Some((place, crate::Pixel(pixel.0 + Vec2::new(plus_or_minus(0.2), plus_or_minus(0.2)))))
        });
        collection.board_views.extend(points.collect::<Option<_>>().map(|points| BoardView {
            name: format!("view {}", collection.board_views.len()),
            size: SIZE,
            points,
        }));
    }
    collection
}

#[test]
fn an_ordinary_lens_and_a_fisheye_are_each_recognised_and_measured() {
    for truth in [
        lens(LensModel::Pinhole, 900.0, [-0.2, 0.05]),
        lens(LensModel::Fisheye, 400.0, [-0.02, 0.004]),
    ] {
        let FittedLens { lens, rms_px, .. } =
            fit_lens(&random_views(truth, 14, 0.7), None).unwrap();
        assert_eq!(lens.model, truth.model);
        assert!(
            (lens.fx / truth.fx - 1.0).abs() < 0.003
                && lens.centre().distance(truth.centre()) < 2.0,
            "{lens:?}"
        );
        assert!(
            (rms_px - 0.16).abs() < 0.02 && (400.0..760.0).contains(&lens.covered_radius.unwrap()),
            "{rms_px} {lens:?}"
        );
    }
}

#[test]
fn a_bent_board_is_left_out_and_views_that_are_too_few_or_all_flat_are_refused() {
    let truth = lens(LensModel::Pinhole, 900.0, [-0.1, 0.0]);
    let mut bent = random_views(truth, 10, 0.6);
    bent.board_views[4]
        .points
        .iter_mut()
        .for_each(|(place, pixel)| pixel.0.y += 4.0 * place.x.sin());
    assert_eq!(fit_lens(&bent, None).unwrap().left_out, ["view 4 doesn't fit the others"]);
    let error_message =
        |collection: CalibrationViews| fit_lens(&collection, None).err().unwrap().to_string();
    assert!(
        error_message(random_views(truth, 2, 0.6))
            .starts_with("the board is seen in 2 different places")
    );
    assert!(
        error_message(random_views(truth, 8, 0.01))
            .starts_with("the pictures leave the focal length uncertain")
    );
}

#[test]
fn a_lens_whose_fit_is_cut_short_is_right_or_refused() {
    let truth = Lens { cx: 760.0, ..lens(LensModel::Pinhole, 900.0, [-0.2, 0.05]) };
    let collection = random_views(truth, 6, 0.6);
    let mut refusals = String::new();
    let best = fit_lens(&collection, Some(truth.model)).unwrap().lens;
    for iterations in 0..8 {
        match with_iteration_limit(iterations, || fit_lens(&collection, Some(truth.model))) {
            Ok(fitted) => {
                assert!(fitted.lens.centre().distance(best.centre()) < 0.5, "{iterations}")
            }
            Err(error) => refusals += &error.to_string(),
        }
    }
    assert!(refusals.contains("the fit of the lens didn't converge"), "{refusals}");
}

#[test]
fn a_view_of_another_size_is_left_out_even_if_it_comes_first_and_an_even_mix_is_refused() {
    let mut collection = random_views(lens(LensModel::Pinhole, 900.0, [-0.1, 0.0]), 6, 0.6);
    collection.board_views[0].size = (1281, 721);
    let FittedLens { lens, left_out, views, .. } = fit_lens(&collection, None).unwrap();
    assert_eq!((lens.size(), views), (Some(SIZE), 5));
    assert_eq!(left_out, ["view 0 is 1281×721, while most are 1280×720"]);
    collection.board_views[1].size = (1281, 721);
    let refusal = fit_lens(&collection, None).err().unwrap().to_string();
    assert!(refusal.starts_with("view 0: it is 1281×721, and 4 of the 6 views are 1280×720"));
}

/// Renders a board whose squares span 44 pixels, with its corner at (30, 20).
fn render_board(board: CalibrationBoard, layout: CharucoLayout) -> image::GrayImage {
    let squares = Vec::from_iter(board.white_squares(layout));
    let codebook = board.markers.map(|(_, dictionary)| codebook(dictionary).unwrap());
    photograph((640, 480), 1, |pixel| {
        let place = (pixel.0 - Vec2::new(30.0, 20.0)) / 44.0;
        let is_on_board = place.min_element() > 0.0
            && place.x < board.columns as f64
            && place.y < board.rows as f64;
        let is_white = !is_on_board
            || squares
                .iter()
                .position(|square| *square == (place.x as usize, place.y as usize))
                .is_some_and(|id| {
                    let marker = codebook.as_ref().and_then(|codebook| {
                        is_white_at(
                            codebook.pattern(id as u32),
                            (place.fract() - 0.5) / MARKER_SIDE,
                            0.0,
                        )
                    });
                    marker.unwrap_or(true)
                });
        if is_white { 210.0 } else { 30.0 }
    })
}

#[test]
fn both_charuco_layouts_are_read_and_the_parts_of_the_picture_that_they_miss_are_named() {
    for (size, corners) in [("7x6", 30), ("6x6", 25)] {
        for layout in [CharucoLayout::MarkerFirst, CharucoLayout::BlackFirst] {
            let board: CalibrationBoard =
                format!("charuco:{size}:0.03:0.021:5x5_50").parse().unwrap();
            let mut collection = CalibrationViews::new(board).unwrap();
            let picture = render_board(board, layout);
            assert!(
                collection.add("a".into(), &picture, EVEN_IF_MOVED).unwrap()
                    && collection.add("again".into(), &picture, EVEN_IF_MOVED).unwrap()
            );
            let [BoardView { points, .. }] = &collection.board_views[..] else {
                panic!("the same view counts twice")
            };
            assert!(
                points
                    .iter()
                    .all(|(place, pixel)| pixel.0.distance(*place * 44.0 + Vec2::new(30.0, 20.0))
                        < 0.3),
                "{points:?}"
            );
            assert_eq!(
                points.iter().filter(|(place, _)| place.fract() == Vec2::ZERO).count(),
                corners
            );
            assert_eq!(
                collection.uncovered(),
                [
                    "top right corner",
                    "right edge",
                    "bottom left corner",
                    "bottom edge",
                    "bottom right corner"
                ]
            );
        }
    }
}

#[test]
fn a_board_that_was_miscounted_is_not_read_and_the_right_count_is_offered() {
    for (typed, meant) in [
        ("chessboard:8x6:0.03", "chessboard:7x5:0.03"),
        ("charuco:5x8:0.03:0.021:5x5_50", "charuco:8x5:0.03:0.021:5x5_50"),
    ] {
        let mut collection = CalibrationViews::new(typed.parse().unwrap()).unwrap();
        let picture = render_board(meant.parse().unwrap(), CharucoLayout::BlackFirst);
        assert!(!collection.add("a".into(), &picture, EVEN_IF_MOVED).unwrap());
        assert_eq!(collection.similar_board(&picture).unwrap().to_string(), meant);
    }
}
