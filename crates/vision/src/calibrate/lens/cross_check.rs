//! Tests our intrinsic calibration against OpenCV's, on rendered chessboards and random lenses.

use botfield_core::{Random, Vec2};
use image::{GrayImage, Luma};

use super::{CalibrationViews, fit_lens};
use crate::{CameraModel, FieldOfView, Lens, OpenCvFit, Pixel, Transform, Vec3};

const SIZE: (u32, u32) = (640, 480);
const VIEWS: usize = 10;
/// The board's size in squares. Its corner is at the origin.
const SQUARES: Vec2 = Vec2::new(10.0, 7.0);

/// Returns a random lens that sees 53° to 77° across, with its principal point up to 15% of each
/// side off the middle.
fn random_lens(random: &mut Random) -> Lens {
    let mut about = |most: f64| random.between(-most, most);
    let mut lens = Lens::centred(SIZE.0, SIZE.1, 520.0 + about(120.0), -0.08 + about(0.16));
    lens.fy *= 1.0 + about(0.01);
    lens.cx += about(0.15) * f64::from(SIZE.0);
    lens.cy += about(0.15) * f64::from(SIZE.1);
    lens.distortion[1..4].copy_from_slice(&[0.05 + about(0.02), about(0.002), about(0.002)]);
    lens
}

/// Returns a random camera that sees the whole board, rolled by up to `roll` radians.
fn random_camera(lens: Lens, roll: f64, random: &mut Random) -> CameraModel {
    loop {
        let mut about = |most: f64| random.between(-most, most);
        let rotation_vector =
            Transform::combined_turn(Vec3::new(about(0.6), about(0.6), 0.0), about(roll));
        let offset = Vec3::new(about(14.0), about(14.0), lens.fx / (33.0 + about(7.0)));
        let field_from_camera =
            Transform::overhead((SQUARES / 2.0).extend(0.0) + offset, rotation_vector);
        let view = FieldOfView::new(CameraModel { lens, field_from_camera });
        let is_in_view = |corner: Vec2| view.margin(corner * SQUARES, 0.0) > Some(15.0);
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
        collection.add(format!("view {view}"), &board_view, false).unwrap();
    }
    collection
}

/// Alternates between 1 and -1, changing over about two pixels at each whole number.
fn square_wave(squares: f64) -> f64 {
    let phase = (squares + 0.5) / 2.0;
    ((0.25 - (phase - phase.floor() - 0.5).abs()) * 60.0).clamp(-1.0, 1.0)
}

#[test]
fn drawn_lenses_get_opencvs_fit_of_the_same_corners_or_a_better_one() {
    let count = std::env::var("BOTFIELD_LENSES").map_or(6, |count| count.parse().unwrap());
    let mut alike = 0;
    let mut worst_centre = 0.0;
    let mut worst_focal = 0.0;
    let mut worst_from_truth = 0.0;
    for seed in 0..count {
        let mut random = Random::new(seed, "lens");
        let truth = random_lens(&mut random);
        // Most people hold a board nearly upright, and some turn it every way.
        let collection = rendered_views(truth, if seed % 3 == 2 { 3.1 } else { 0.2 }, &mut random);
        let fitted = fit_lens(&collection, None).unwrap_or_else(|error| panic!("{seed}: {error}"));
        let ours = fitted.lens;
        let views =
            Vec::from_iter(collection.board_views.iter().map(|board_view| &board_view.points[..]));
        let theirs = OpenCvFit::of(&views, SIZE, None);
        let centre = ours.centre().distance(theirs.centre);
        let focal = (Vec2::new(ours.fx, ours.fy) / theirs.focal - 1.0).abs().max_element();
        assert_eq!((ours.model, fitted.views), (truth.model, views.len()), "{seed}");
        let our_rms = OpenCvFit::of(&views, SIZE, Some(ours)).rms_px;
        assert!((our_rms - fitted.rms_px).abs() < 0.001, "{seed}: {our_rms}, {}", fitted.rms_px);
        if centre <= 1.0 && focal <= 0.003 {
            alike += 1;
            worst_centre = centre.max(worst_centre);
            worst_focal = focal.max(worst_focal);
        } else {
            assert!(our_rms < theirs.rms_px, "{seed}: {our_rms} px by {ours:?}, and {theirs:?}");
        }
        worst_from_truth = ours.centre().distance(truth.centre()).max(worst_from_truth);
    }
    println!(
        "{alike} of {count} lenses are OpenCV's, within {worst_centre:.4} px and {:.4}%, and the rest fit better. The worst centre is {worst_from_truth:.2} px from the truth",
        worst_focal * 100.0
    );
    assert!(worst_from_truth < 5.0);
}
