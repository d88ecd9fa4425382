//! Tests our intrinsic calibration against OpenCV's, on rendered chessboards and random lenses.

use botfield_core::{Random, Vec2};
use image::{GrayImage, Luma};

use super::{CalibrationViews, fit_lens};
use crate::camera_model::FLOOR_HEIGHT;
use crate::{CameraModel, FieldOfView, Lens, OpenCvFit, Pixel, Transform, Vec3};

const SIZE: (u32, u32) = (640, 480);
const VIEWS: usize = 10;
/// The board's size in squares. Its corner is at the origin.
const SQUARES: Vec2 = Vec2::new(10.0, 7.0);
/// How far inside the picture the board must stay.
const EDGE_MARGIN_PIXELS: f64 = 15.0;
/// The largest roll in radians of a board that is turned every way.
const ANY_ROLL: f64 = 3.1;
/// The largest roll in radians of a board that is held nearly upright.
const UPRIGHT_ROLL: f64 = 0.2;

/// Returns a random lens that sees 53° to 77° across, with its principal point up to 15% of each
/// side off the middle.
fn random_lens(random: &mut Random) -> Lens {
    let mut plus_or_minus = |most: f64| random.between(-most, most);
    let focal = 520.0 + plus_or_minus(120.0);
    let k1 = -0.08 + plus_or_minus(0.16);
    let mut lens = Lens::centred(SIZE.0, SIZE.1, focal, k1);
    lens.fy *= 1.0 + plus_or_minus(0.01);
    lens.cx += plus_or_minus(0.15) * f64::from(SIZE.0);
    lens.cy += plus_or_minus(0.15) * f64::from(SIZE.1);
    // These are k2, p1 and p2.
    lens.distortion[1..4].copy_from_slice(&[
        0.05 + plus_or_minus(0.02),
        plus_or_minus(0.002),
        plus_or_minus(0.002),
    ]);
    lens
}

/// Returns a random camera that sees the whole board, rolled by up to `roll` radians.
fn random_camera(lens: Lens, roll: f64, random: &mut Random) -> CameraModel {
    loop {
        let mut plus_or_minus = |most: f64| random.between(-most, most);
        let rotation_vector = Transform::combined_turn(
            Vec3::new(plus_or_minus(0.6), plus_or_minus(0.6), 0.0),
            plus_or_minus(roll),
        );
        // Lengths are in squares. At this distance a square spans about 33 pixels.
        let offset = Vec3::new(
            plus_or_minus(14.0),
            plus_or_minus(14.0),
            lens.fx / (33.0 + plus_or_minus(7.0)),
        );
        let field_from_camera =
            Transform::overhead((SQUARES / 2.0).extend(0.0) + offset, rotation_vector);
        let view = FieldOfView::new(CameraModel { lens, field_from_camera });
        let is_in_view =
            |corner: Vec2| view.margin(corner * SQUARES, FLOOR_HEIGHT) > Some(EDGE_MARGIN_PIXELS);
        if [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].into_iter().all(is_in_view) {
            return view.camera;
        }
    }
}

/// Renders views of the board through one lens, with soft edges and some noise.
fn rendered_views(lens: Lens, roll: f64, random: &mut Random) -> CalibrationViews {
    let pixels = (0..SIZE.1).flat_map(|y| (0..SIZE.0).map(move |x| Vec2::new(x.into(), y.into())));
    let rays: Vec<_> = pixels.map(|pixel| lens.ray(Pixel(pixel))).collect();
    let mut collection = CalibrationViews::new("chessboard:9x6:0.025".parse().unwrap()).unwrap();
    for view in 0..VIEWS {
        let camera = random_camera(lens, roll, random).field_from_camera;
        let board_view = GrayImage::from_fn(SIZE.0, SIZE.1, |x, y| {
            let place =
                rays[(y * SIZE.0 + x) as usize].and_then(|ray| (camera * ray).at_height(0.0));
            let on_board = place.filter(|at| at.min(SQUARES - *at).min_element() > 0.0);
            let shade = on_board.map_or(1.0, |at| square_wave(at.x) * square_wave(at.y));
            Luma([(120.0 + 90.0 * shade + random.noise(1.5)) as u8])
        });
        let only_still = false;
        collection.add(format!("view {view}"), &board_view, only_still).unwrap();
    }
    collection
}

/// Alternates between 1 and -1, changing over about two pixels at each whole number.
fn square_wave(squares: f64) -> f64 {
    let phase = (squares + 0.5) / 2.0;
    ((0.25 - (phase - phase.floor() - 0.5).abs()) * 60.0).clamp(-1.0, 1.0)
}

/// Draws lenses at random: six, or as many as `BOTFIELD_LENSES` says.
#[test]
fn drawn_lenses_get_opencvs_fit_of_the_same_corners_or_a_better_one() {
    let count = std::env::var("BOTFIELD_LENSES").map_or(6, |count| count.parse().unwrap());
    let mut matching_fits = 0;
    let mut worst_centre = 0.0;
    let mut worst_focal = 0.0;
    let mut worst_from_truth = 0.0;
    for seed in 0..count {
        let mut random = Random::new(seed, "lens");
        let truth = random_lens(&mut random);
        // Most people hold a board nearly upright, and some turn it every way.
        let collection =
            rendered_views(truth, if seed % 3 == 2 { ANY_ROLL } else { UPRIGHT_ROLL }, &mut random);
        let fitted = fit_lens(&collection, None).unwrap_or_else(|error| panic!("{seed}: {error}"));
        let ours = fitted.lens;
        let views =
            Vec::from_iter(collection.board_views.iter().map(|board_view| &board_view.points[..]));
        let theirs = OpenCvFit::of(&views, SIZE, None);
        let centre_difference = ours.centre().distance(theirs.centre);
        let focal_difference =
            (Vec2::new(ours.fx, ours.fy) / theirs.focal - 1.0).abs().max_element();
        assert_eq!((ours.model, fitted.views), (truth.model, views.len()), "{seed}");
        // Given our lens, OpenCV fits only the board's poses, and so measures our reprojection
        // error.
        let our_rms = OpenCvFit::of(&views, SIZE, Some(ours)).rms_px;
        assert!((our_rms - fitted.rms_px).abs() < 0.001, "{seed}: {our_rms}, {}", fitted.rms_px);
        if centre_difference <= 1.0 && focal_difference <= 0.003 {
            matching_fits += 1;
            worst_centre = centre_difference.max(worst_centre);
            worst_focal = focal_difference.max(worst_focal);
        } else {
            assert!(our_rms < theirs.rms_px, "{seed}: {our_rms} px by {ours:?}, and {theirs:?}");
        }
        worst_from_truth = ours.centre().distance(truth.centre()).max(worst_from_truth);
    }
    println!(
        "{matching_fits} of {count} lenses are OpenCV's, within {worst_centre:.4} px and {:.4}%, and the rest fit better. The worst centre is {worst_from_truth:.2} px from the truth",
        worst_focal * 100.0
    );
    assert!(worst_from_truth < 5.0);
}
