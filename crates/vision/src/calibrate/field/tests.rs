//! Tests of field calibration on synthetic observations of anchors.
//!
//! Anchors are markers fixed to the floor at measured positions. The site is the arena's setup, as
//! its site file describes it. The sample site has a field of 2 × 1 m, with anchors 0 and 1 at its
//! left end, 2 and 3 in the middle, and 4 and 5 at its right end.

use botfield_arena::least_squares::with_iteration_limit;
use botfield_arena::site::Anchor;
use botfield_core::{Pose, Random, Vec2};

use super::*;
use crate::calibrate::MarkerSurvey;
use crate::camera_model::FLOOR_HEIGHT;
use crate::{CameraModel, Detection, Frame, Homography, LensModel, Pixel, Transform, Vec3};
use crate::{FieldOfView, Lens};

/// The height of a robot's marker in the sample site, in metres.
const ROBOT_MARKER_HEIGHT: f64 = 0.09;
/// The side of that marker, in metres.
const ROBOT_MARKER_SIZE: f64 = 0.07;
/// That marker's id.
const ROBOT_MARKER_ID: u32 = 10;

fn camera(position: [f64; 3], rotation_vector: Vec3) -> CameraModel {
    CameraModel {
        lens: Lens::centred(1280, 720, 900.0, -0.15),
        field_from_camera: Transform::overhead(position.into(), rotation_vector),
    }
}

fn overhead_camera() -> CameraModel {
    camera([1.0, 0.5, 1.7], Vec3::new(0.03, -0.02, 0.01))
}

fn sample_site() -> Site {
    Site::sample(Site::SAMPLE).unwrap()
}

fn site_with(change: impl Fn(&mut Site)) -> Site {
    let mut site = sample_site();
    change(&mut site);
    site
}

/// Returns what `camera` sees of the anchors of `truth`, with corners off by `noise` pixels.
fn observe(camera: CameraModel, truth: &Site, noise: f64) -> CameraObservations {
    let mut random = Random::new(1, "corners");
    let visible = truth.anchors.iter().filter(|anchor| {
        FieldOfView::new(camera).sees(Vec2::new(anchor.x, anchor.y), FLOOR_HEIGHT)
    });
    let markers = visible.map(|&Anchor { id, size, x, y }| {
        // The id doubles as the angle, so that each anchor lies differently.
        let corners = camera.marker_warp(Pose::new(x, y, id.into()), size, 0.0).corners();
        let warp =
            Homography::onto(corners.map(|corner| {
                Pixel(corner.0 + Vec2::new(random.noise(noise), random.noise(noise)))
            }));
        (id, vec![vec![Detection::sample(id, warp)]])
    });
    let last_frame = Frame::grey(image::GrayImage::new(1280, 720), 0.0);
    CameraObservations {
        lens: Some(camera.lens),
        survey: MarkerSurvey { last_frame, frames: 1, markers: markers.collect(), reversed: None },
    }
}

fn error_message(site: &Site, seen: CameraObservations) -> String {
    calibrate_field(site, &[seen]).err().map_or("accepted".into(), |error| error.to_string())
}

/// Returns the largest position error, in millimetres, of a robot's marker under `found`.
fn worst_error_mm(found: &CalibratedCamera, truth: CameraModel) -> f64 {
    let miss = |place: Vec2| {
        found
            .model()
            .back_project(truth.pixel_of(place, ROBOT_MARKER_HEIGHT), ROBOT_MARKER_HEIGHT)
            .unwrap()
            .distance(place)
    };
    coverage::grid_points(&sample_site()).into_iter().map(miss).fold(0.0, f64::max) * 1000.0
}

fn site_with_anchors(ids: &'static [u32]) -> Site {
    site_with(|site| site.anchors.retain(|anchor| ids.contains(&anchor.id)))
}

#[test]
fn a_camera_is_found_overhead_upside_down_or_far_to_one_side() {
    let cameras = [
        overhead_camera(),
        camera([1.1, 0.4, 1.8], Vec3::new(0.05, 0.0, 3.1)),
        camera([1.0, -1.2, 1.5], Vec3::new(0.85, 0.0, 0.0)),
        camera([2.6, 0.5, 2.2], Transform::combined_turn(Vec3::new(0.0, 0.6, 0.0), 1.57)),
    ];
    for (camera, site) in cameras
        .into_iter()
        .flat_map(|camera| [(camera, sample_site()), (camera, site_with_anchors(&[0, 2, 3, 4]))])
    {
        let found = &calibrate_field(&site, &[observe(camera, &site, 0.0)]).unwrap().cameras[0];
        assert!(worst_error_mm(found, camera) < 0.2 && found.error_mm < 0.1, "{found:?}");
    }
}

#[test]
fn tape_errors_of_three_millimetres_are_accepted_and_a_larger_one_is_reported_in_full() {
    let mut random = Random::new(1, "tape");
    for round in 0..60 {
        let truth = if round % 3 == 0 { site_with_anchors(&[0, 1, 4, 5]) } else { sample_site() };
        let mut site = truth.clone();
        let mut seen = observe(overhead_camera(), &truth, 0.15);
        // Each measurement is off by the full 3 mm, one way or the other.
        let mut tape_error = || if random.chance(0.5) { 0.003 } else { -0.003 };
        site.anchors.iter_mut().for_each(|anchor| {
            (anchor.x, anchor.y) = (anchor.x + tape_error(), anchor.y + tape_error())
        });
        // Every fourth round has no lens file.
        seen.lens = seen.lens.filter(|_| round % 4 != 1);
        let found = &calibrate_field(&site, &[seen])
            .unwrap_or_else(|error| panic!("{round}: {error}"))
            .cameras[0];
        assert!(
            found.lens_is_estimated
                || (found.error_mm < 10.0 && worst_error_mm(found, overhead_camera()) < 8.5),
            "{round}: {found:?}"
        );
    }
    let site = site_with(|site| site.anchors[2].x += 0.008);
    let field = calibrate_field(&site, &[observe(overhead_camera(), &sample_site(), 0.0)]).unwrap();
    assert!(
        (field.cameras[0].anchors[2].error_mm - 8.0).abs() < 0.1,
        "a fitted error would be smaller"
    );
    assert!(field.warnings[0].starts_with("anchor 2 is seen 8 mm from its place"));
}

#[test]
fn a_mistyped_anchor_is_named_with_the_place_where_it_is_seen() {
    for (truth, has_lens) in
        [(sample_site(), true), (site_with_anchors(&[0, 1, 4, 5]), true), (sample_site(), false)]
    {
        for (index, typo) in (0..truth.anchors.len()).flat_map(|index| {
            [[0.025, 0.0], [0.0, -0.05], [-0.63, 0.0], [0.0, 0.8]].map(|typo| (index, typo))
        }) {
            let mut site = truth.clone();
            let mut seen = observe(overhead_camera(), &truth, 0.05);
            site.anchors[index].x += typo[0];
            site.anchors[index].y += typo[1];
            seen.lens = seen.lens.filter(|_| has_lens);
            let message = error_message(&site, seen);
            let Anchor { id, x, y, .. } = truth.anchors[index];
            let named = format!("anchor {id} is seen at x: ");
            assert!(message.starts_with(&named), "{id} by {typo:?}, {has_lens}: {message}");
            // The message goes on like `0.080, y: 0.070`, with y 10 characters after x.
            let numbers =
                [0, 10].map(|at| message[named.len() + at..][..5].parse::<f64>().unwrap());
            assert!(Vec2::from(numbers).distance(Vec2::new(x, y)) < 0.008, "{message}");
        }
    }
}

#[test]
fn a_site_that_cannot_be_calibrated_reliably_is_refused_with_the_reason() {
    let seen = |site: &Site| observe(overhead_camera(), site, 0.05);
    let seen_through = |lens: Lens| CameraObservations { lens: Some(lens), ..seen(&sample_site()) };
    let in_a_line = site_with(|site| {
        site.anchors.iter_mut().for_each(|anchor| anchor.y = 0.5 + anchor.y / 20.0)
    });
    let huddled = site_with(|site| {
        site.anchors
            .iter_mut()
            .for_each(|anchor| (anchor.x, anchor.y) = (anchor.x / 9.0, anchor.y / 9.0))
    });
    let inner = site_with(|site| {
        site.anchors.iter_mut().for_each(|anchor| anchor.x = 0.6 + anchor.x * 0.4)
    });
    let narrow = Lens { covered_radius: Some(330.0), ..overhead_camera().lens };
    let swapped = site_with(|site| (site.anchors[0].id, site.anchors[3].id) = (3, 0));
    let cases = [
        (
            sample_site(),
            seen(&site_with_anchors(&[0, 2, 4])),
            "it sees 3 of the 6 anchors (missing: 1, 3, 5), and needs 4\n  the missing ones are all along y = 0.93",
        ),
        (site_with_anchors(&[0, 1, 4]), seen(&sample_site()), "the site lists 3 anchors"),
        (in_a_line.clone(), seen(&in_a_line), "nearly in one line"),
        (huddled.clone(), seen(&huddled), "its anchors leave part of the field uncertain by"),
        (swapped.clone(), seen(&sample_site()), "anchor 0 is seen at x: 0.080, y: 0.070"),
        (swapped, seen(&sample_site()), "anchor 3 is seen at x: 1.000, y: 0.930"),
        (
            site_with(|site| site.anchors.iter_mut().for_each(|anchor| anchor.y = 1.0 - anchor.y)),
            seen(&sample_site()),
            "a mirror image",
        ),
        (
            site_with(|site| site.anchors.iter_mut().for_each(|anchor| anchor.size = 0.1)),
            seen(&sample_site()),
            "anchor 0 looks 0.080 m wide",
        ),
        (
            site_with(|site| site.anchors[4].size = 0.06),
            seen(&sample_site()),
            "anchor 4 looks 0.080 m wide",
        ),
        (
            site_with(|site| site.cameras[0].height = Some(2.2)),
            seen(&sample_site()),
            "it seems to be 1.70 m above the floor",
        ),
        (
            sample_site(),
            seen_through(Lens::centred(1920, 1080, 900.0, 0.0)),
            "its lens file is for 1920×1080",
        ),
        (
            sample_site(),
            seen_through(Lens::centred(1280, 720, 900.0, 0.05)),
            "the lens file is this camera's",
        ),
        (
            sample_site(),
            seen_through(narrow),
            "its lens model doesn't hold as far out in the picture as anchor 0, 1, 4, 5",
        ),
        (
            inner.clone(),
            CameraObservations { lens: Some(narrow), ..seen(&inner) },
            "its lens model doesn't hold for ",
        ),
    ];
    for (site, seen, expected) in cases {
        let message = error_message(&site, seen);
        assert!(message.contains(expected), "{expected}: {message}");
    }
}

#[test]
fn a_fit_that_is_cut_short_is_right_or_refused_and_no_anchor_is_blamed() {
    let tilted = camera([1.0, -0.2, 1.7], Vec3::new(0.35, 0.0, 0.1));
    let mut refusals = 0;
    for iterations in 0..8 {
        match with_iteration_limit(iterations, || {
            calibrate_field(&sample_site(), &[observe(tilted, &sample_site(), 0.0)])
        }) {
            Ok(field) => assert!(worst_error_mm(&field.cameras[0], tilted) < 0.2, "{iterations}"),
            Err(error) => {
                assert!(error.to_string().contains("didn't converge"), "{iterations}: {error}");
                refusals += 1;
            }
        }
    }
    assert!((1..8).contains(&refusals));
}

#[test]
fn a_lens_file_of_the_other_model_or_upside_down_is_named_even_where_the_anchors_would_pass() {
    let corners = site_with_anchors(&[0, 1, 4, 5]);
    for (focal, height) in [(820.0, 1.6), (1500.0, 2.8)] {
        let place = camera([1.0, 0.5, height], Vec3::ZERO);
        let pinhole = Lens::centred(1280, 720, focal, -0.02);
        let fisheye = Lens { model: LensModel::Fisheye, ..pinhole };
        let off_centre = Lens { cx: 700.0, cy: 330.0, ..Lens::centred(1280, 720, focal, -0.2) };
        let cases = [
            (fisheye, pinhole, "distortion_model: equidistant"),
            (pinhole, fisheye, "distortion_model: plumb_bob"),
            (off_centre, off_centre.upside_down(), "only upside down"),
        ];
        for (truth, file, expected) in cases {
            // Through a long lens, the anchors can't tell a shifted centre from a tilt.
            if focal > 1000.0 && truth == off_centre {
                continue;
            }
            let seen = |lens| CameraObservations {
                lens: Some(lens),
                ..observe(CameraModel { lens: truth, ..place }, &corners, 0.05)
            };
            assert_eq!(error_message(&corners, seen(truth)), "accepted");
            let message = error_message(&corners, seen(file));
            assert!(message.contains(expected), "{focal}, {expected}: {message}");
        }
    }
}

#[test]
fn with_no_lens_file_it_says_how_far_off_it_may_be_and_the_cameras_height_mends_that() {
    let calibrate = |site: &Site| {
        let field = calibrate_field(
            site,
            &[CameraObservations { lens: None, ..observe(overhead_camera(), site, 0.05) }],
        )
        .unwrap();
        assert!(field.warnings[0].contains("has no lens file"));
        (
            worst_error_mm(&field.cameras[0], overhead_camera()),
            field.cameras[0].worst_position_error_mm,
        )
    };
    let (error, stated) = calibrate(&sample_site());
    assert!(error < 2.0 * stated && stated < 20.0, "{error} {stated}");
    let (error, stated) = calibrate(&site_with(|site| site.cameras[0].height = Some(1.71)));
    assert!(error < 1.5 && stated < 3.0, "{error} {stated}");
}

#[test]
fn mistakes_that_the_anchors_cannot_show_get_a_warning_from_the_markers_sizes() {
    let warnings = |site: &Site| {
        let mut seen = observe(overhead_camera(), &sample_site(), 0.0);
        let robot = Detection::sample(
            ROBOT_MARKER_ID,
            overhead_camera().marker_warp(
                Pose::new(1.5, 0.5, 1.0),
                ROBOT_MARKER_SIZE,
                ROBOT_MARKER_HEIGHT,
            ),
        );
        seen.survey.markers.insert(ROBOT_MARKER_ID, vec![vec![robot]]);
        calibrate_field(site, &[seen]).unwrap().warnings.concat()
    };
    assert_eq!(warnings(&sample_site()), "");
    assert!(
        warnings(&site_with(|site| site.robots[0].marker.height = 0.0))
            .ends_with("the height is about 0.09, not 0")
    );
    let stretched = site_with(|site| {
        site.anchors
            .iter_mut()
            .for_each(|anchor| (anchor.x, anchor.y) = (anchor.x * 1.04, anchor.y * 1.04))
    });
    assert!(warnings(&stretched).contains("the anchors look 104.0% of their stated size"));
    // Mismeasuring both anchors at one end by 3 cm is refused outright.
    let truth = site_with_anchors(&[0, 1, 4, 5]);
    let mut site = site_with_anchors(&[0, 1, 4, 5]);
    (site.anchors[2].x, site.anchors[3].x) = (1.95, 1.95);
    assert_ne!(error_message(&site, observe(overhead_camera(), &truth, 0.05)), "accepted");
}

#[test]
fn cameras_that_are_calibrated_together_agree_in_their_overlap_better_than_apart() {
    let mut truth = site_with(|site| site.field.width = 3.6);
    let places = (0..10).map(|id| Anchor {
        id,
        size: 0.08,
        x: 0.08 + 0.86 * f64::from(id / 2),
        y: 0.07 + 0.86 * f64::from(id % 2),
    });
    truth.anchors = places.collect();
    let cameras = [overhead_camera(), camera([2.6, 0.5, 1.7], Vec3::new(-0.02, 0.01, 0.02))];
    let mut site = truth.clone();
    let mut random = Random::new(3, "tape");
    site.anchors.iter_mut().for_each(|anchor| {
        (anchor.x, anchor.y) =
            (anchor.x + random.between(-0.003, 0.003), anchor.y + random.between(-0.003, 0.003))
    });
    let apart = cameras.map(|camera| {
        calibrate_field(&site, &[observe(camera, &truth, 0.03)]).unwrap().cameras.remove(0)
    });
    site.cameras.push(botfield_arena::site::Camera::new(
        "right",
        botfield_arena::site::CameraSource::Numbered(1),
    ));
    let together =
        calibrate_field(&site, &cameras.map(|camera| observe(camera, &truth, 0.03))).unwrap();
    let disagreement_mm = |found: &[CalibratedCamera]| {
        let [a, b] = [0, 1].map(|i| {
            found[i]
                .model()
                .back_project(cameras[i].pixel_of(Vec2::new(1.8, 0.4), 0.0), 0.0)
                .unwrap()
        });
        a.distance(b) * 1000.0
    };
    assert!(
        disagreement_mm(&together.cameras) < 0.3 && disagreement_mm(&apart) > 0.9,
        "{} {}",
        disagreement_mm(&together.cameras),
        disagreement_mm(&apart)
    );
    assert_eq!(together.warnings, [""; 0]);
}
