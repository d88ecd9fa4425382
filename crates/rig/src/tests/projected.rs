//! Checks where the projector's light lands on the rig (the virtual hardware), against the ground
//! truth. In a match it draws a health ring around each robot, and must keep off the markers.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use botfield_control::Profile;
use botfield_core::files::Document;
use botfield_core::paint::{Mesh, ProjectorFrame};
use botfield_core::{
    Briefing, Clock, Colour, Fault, Figure, Game, Layer, MatchSnapshot, Observer, Scene, Strategy,
    Vec2,
};
use botfield_games::duel::{Action, CLASSIC_RULES, Duel, PROJECTED, UnitAction, View};
use botfield_runtime::replay::{EnvironmentKind, ReplayHeader};
use botfield_runtime::strategy::{Entrant, StrategySpec};
use botfield_runtime::{MatchRunner, Pacing};
use botfield_viewer::{ProjectorGeometry, ProjectorPage, ProjectorRenderer, WebServer};
use botfield_vision::{Pixel, ProjectorCalibration};
use image::GrayImage;

use crate::Rig;
use crate::devices::{self, ConnectedSite};
use crate::installation::{MAX_MARKER_SIZE, OBSTACLE_HEIGHT, ROBOT_HEIGHT};
use crate::plant::SharedPlant;
use crate::projector::VirtualProjector;
use crate::tests::arena_on;

/// The radius of a health ring in metres, which is 1.17 robot radii.
const HEALTH_RING_RADIUS: f64 = 0.09 * 1.17;
/// The metres that are added to that radius when the ring is projected.
const RING_WIDENING: f64 = 0.035;
/// Two capture times within this many seconds belong to the same frame.
const SAME_FRAME_TOLERANCE: f64 = 1e-4;
/// A body whose newest detection is more seconds old than this counts as missed.
const MAX_POSE_AGE: f64 = 0.15;
/// A projector pixel up to this grey level counts as dark.
const MAX_DARK_LEVEL: u8 = 8;

/// Returns `duel-projected` under the classic rules, which these tests' figures assume.
fn classic_duel(settings: &str) -> Duel {
    let parse = |yaml| Document::parse("settings.yaml", yaml).unwrap();
    let config = parse(settings).with_defaults(parse(CLASSIC_RULES));
    PROJECTED.create_from(Some(config), 2, Default::default()).unwrap()
}

fn rig(settings: &str, seed: u64) -> Rig {
    Rig::new(&classic_duel(settings).reset(seed).unwrap(), seed).unwrap()
}

fn calibrated(settings: &str, seed: u64) -> (ProjectorCalibration, VirtualProjector) {
    let rig = rig(settings, seed);
    let projector = rig.projector.clone();
    (devices::calibrate_projector(rig, &AtomicBool::new(false)).unwrap().calibration, projector)
}

/// Returns the true point on the floor that a point of the image, from 0 to 1, lights.
fn floor_point_lit_by(projector: &VirtualProjector, point: Vec2) -> Vec2 {
    let pixels = Vec2::new(projector.optics.lens.width.into(), projector.optics.lens.height.into());
    projector.optics.back_project(Pixel(point * pixels - 0.5), 0.0).unwrap()
}

/// Returns a grid of points 20 cm apart, including the field's edges and corners.
fn targets() -> impl Iterator<Item = Vec2> {
    (0..=10).flat_map(|x| (0..=5).map(move |y| Vec2::new(x.into(), y.into()) * 0.2))
}

fn target_dots(calibration: &ProjectorCalibration) -> ProjectorFrame {
    let mut scene = Scene::default();
    targets().for_each(|point| {
        scene.add(
            Layer::Overlay,
            Colour::rgb(0xffffff),
            Figure::Disc { centre: point.to_array(), radius: 0.012 },
        )
    });
    ProjectorFrame {
        marks: scene.marks,
        mesh: Arc::new(Mesh::new(calibration.field, calibration.picture_from_field())),
    }
}

/// Returns the largest distance from a target to the centroid of its light, in millimetres.
fn worst_miss(picture: &GrayImage, projector: &VirtualProjector) -> f64 {
    let size = Vec2::new(picture.width().into(), picture.height().into());
    let lit = picture.enumerate_pixels().filter(|(.., level)| level[0] > 0);
    let lit: Vec<(Vec2, f64)> = lit
        .map(|(x, y, level)| {
            (
                floor_point_lit_by(projector, (Vec2::new(x.into(), y.into()) + 0.5) / size),
                level[0].into(),
            )
        })
        .collect();
    let misses = targets().map(|target| {
        let near = lit.iter().filter(|(point, _)| point.distance(target) < 0.08);
        let (sum, weight) = near.fold((Vec2::ZERO, 0.0), |(sum, all), (point, level)| {
            (sum + *point * *level, all + level)
        });
        assert!(weight > 0.0, "no light lands near {target}");
        (sum / weight).distance(target) * 1000.0
    });
    misses.fold(0.0, f64::max)
}

#[test]
fn a_projected_point_lands_within_3_mm_everywhere_and_the_delay_is_found() {
    for seed in 1..=5 {
        let (calibration, projector) = calibrated("", seed);
        let miss = worst_miss(&target_dots(&calibration).picture(1280, 720), &projector);
        let delay_error = calibration.delay - projector.delay;
        println!(
            "rig {seed}: {miss:.2} mm at worst, {:?} reported, delay {:.1} ms off",
            calibration.error_mm,
            delay_error * 1000.0
        );
        assert!(miss < 3.0 && delay_error.abs() < 0.008);
    }
}

#[test]
#[ignore = "needs the tools of ./dev test"]
fn the_real_page_lands_as_well_in_chromium() {
    let (calibration, projector) = calibrated("", 1);
    let page = ProjectorPage::default();
    let server = WebServer::start(Some(([127, 0, 0, 1], 0).into()), page.routes()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    page.output()(target_dots(&calibration));
    let file = folder.path().join("page.png");
    let mut node = std::process::Command::new("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/browser/projector-picture.js"))
        .arg(server.url() + "projector")
        .arg(&file);
    assert!(node.status().unwrap().success());
    let miss = worst_miss(&image::open(&file).unwrap().into_luma8(), &projector);
    let painted = worst_miss(&target_dots(&calibration).picture(1280, 720), &projector);
    println!("{miss:.2} mm at worst from Chromium, and {painted:.2} from the rig's own painter");
    assert!(miss < 3.0 && (miss - painted).abs() < 0.5);
}

#[test]
fn a_projector_that_no_camera_sees_is_refused() {
    let error = devices::unpaced(rig("", 1))
        .unwrap()
        .calibrate_projector(Box::new(|_| {}), &AtomicBool::new(false))
        .unwrap_err();
    assert!(error.to_string().starts_with("no camera sees the projector's dots"), "{error}");
}

/// Compares the projected image with the ground truth during a match.
struct ProjectionAudit {
    /// The bodies' true state.
    plant: SharedPlant,
    projector: VirtualProjector,
    /// The projector's frames, each with the time at which it was sent.
    frames: Rc<RefCell<Vec<(f64, ProjectorFrame)>>>,
    /// Each robot's distance from its ring in millimetres, and its speed in m/s, several times a
    /// tick.
    rings: Vec<(f64, f64)>,
    /// The number of points on the markers that were sampled.
    marker_points: u32,
    /// The number of those points that the projector lit.
    lit_points: u32,
    /// The number of bodies that should have been detected, summed over all frames.
    expected_detections: u32,
    /// The number of those bodies that weren't detected.
    missed_detections: u32,
    newest_capture: f64,
}

impl Observer<Duel> for ProjectionAudit {
    fn stepped(
        &mut self,
        MatchSnapshot { setup, sensed, actions, ticks, .. }: &MatchSnapshot<'_, Duel>,
    ) {
        if actions.is_none() {
            return;
        }
        // `raw_age` is the seconds since a body was last detected. One that is older than the
        // newest frame was missed in it.
        let age = sensed.bodies.iter().map(|body| body.raw_age).fold(f64::INFINITY, f64::min);
        if sensed.time - age > self.newest_capture + SAME_FRAME_TOLERANCE || age > MAX_POSE_AGE {
            self.newest_capture = sensed.time - age;
            self.expected_detections += sensed.bodies.len() as u32;
            self.missed_detections += sensed
                .bodies
                .iter()
                .filter(|body| body.raw_age > age.min(MAX_POSE_AGE) + SAME_FRAME_TOLERANCE)
                .count() as u32;
        }
        let plant = self.plant.lock();
        let frames = self.frames.borrow();
        for time in [0.002, 0.009, 0.016].map(|ago| sensed.time - ago) {
            let Some((_, frame)) =
                frames.iter().rfind(|(shown, _)| shown + self.projector.delay <= time)
            else {
                continue;
            };
            let rings = frame.marks.iter().filter_map(|mark| match mark.figure {
                Figure::Arc { centre, radius, .. }
                    if (radius - HEALTH_RING_RADIUS - RING_WIDENING).abs() < 1e-9 =>
                {
                    Some(centre)
                }
                _ => None,
            });
            // Each ring is two arcs: its background, and the health that is left.
            for (robot, centre) in rings.step_by(2).enumerate() {
                let lands = floor_point_lit_by(
                    &self.projector,
                    frame.mesh.picture_from_field(centre.into()),
                );
                self.rings.push((
                    lands.distance(plant.pose_at(robot, time).position()) * 1000.0,
                    plant.motion(robot).0.abs(),
                ));
            }
        }
        let Some(picture) =
            (ticks % 3 == 0).then(|| self.projector.picture_at(sensed.time)).flatten()
        else {
            return;
        };
        for (index, body) in setup.bodies.iter().enumerate() {
            let pose = plant.pose_at(index, sensed.time);
            let height = if body.is_driven() { ROBOT_HEIGHT } else { OBSTACLE_HEIGHT };
            // A grid of 3 × 3 points covers the marker and its margin.
            for (x, y) in (-1..=1).flat_map(|x| (-1..=1).map(move |y| (x, y))) {
                let offset = Vec2::new(x.into(), y.into())
                    * body.shape.bounding_radius().min(MAX_MARKER_SIZE)
                    * 0.6;
                let projector_pixel = self
                    .projector
                    .pixel_index_at(pose.position() + pose.heading().rotate(offset), height);
                self.marker_points += 1;
                self.lit_points += u32::from(
                    picture
                        .as_raw()
                        .get(projector_pixel as usize)
                        .is_some_and(|level| *level > MAX_DARK_LEVEL),
                );
            }
        }
    }
}

/// Plays a match with the projector on or off, and returns its audit.
fn play_and_audit(
    settings: &str,
    seed: u64,
    entrants: [Entrant<Duel>; 2],
    is_on: bool,
) -> ProjectionAudit {
    let mut rig = rig(settings, seed);
    let profile = Profile::typical().unwrap();
    let plant = rig.plant();
    let projector = rig.projector.clone();
    let frames = Rc::new(RefCell::new(Vec::new()));
    let frame_sink = is_on.then(|| rig.switch_projector_on());
    let clock = plant.clone();
    let recorded_frames = frames.clone();
    let ConnectedSite { site, devices: hardware, cameras, .. } = devices::unpaced(rig).unwrap();
    let calibration = calibrated(settings, seed).0;
    let mut projection = frame_sink.map(|frame_sink| {
        ProjectorRenderer::new(
            ProjectorGeometry::new(
                &site,
                Mesh::new(site.size(), calibration.picture_from_field()),
                calibration.delay,
                cameras[0].field_from_camera.position().to_array(),
            ),
            profile.clone(),
            vec![
                frame_sink,
                Box::new(move |frame| recorded_frames.borrow_mut().push((clock.now(), frame))),
            ],
        )
    });
    let mut audit = ProjectionAudit {
        plant,
        projector,
        frames,
        rings: Vec::new(),
        marker_points: 0,
        lit_points: 0,
        expected_detections: 0,
        missed_detections: 0,
        newest_capture: 0.0,
    };
    let mut observers: Vec<&mut dyn Observer<Duel>> = vec![&mut audit];
    observers.extend(projection.as_mut().map(|projection| projection as &mut dyn Observer<Duel>));
    let game = classic_duel(settings);
    let header =
        ReplayHeader::new("duel", &game, EnvironmentKind::Arena, seed, profile.clone()).unwrap();
    let runner = MatchRunner::new(game, arena_on(site, profile, hardware), header).unwrap();
    runner.pacing(Pacing::Unpaced).wait_limit(20.0).run(entrants.into(), &mut observers).unwrap();
    audit
}

/// Drives at full power: the first robot to and fro along the field, and the second in circles.
struct Racer {
    /// The first robot's direction along x, which is 1 or -1.
    direction: f64,
}

impl Strategy<Duel> for Racer {
    fn start(&mut self, _: &Briefing<'_, Duel>) -> Result<(), Fault> {
        Ok(())
    }

    fn decide(&mut self, view: &View, action: &mut Action, _: Duration) -> Result<bool, Fault> {
        let pose = view.units[0].body.pose;
        self.direction =
            if (0.4..1.6).contains(&pose.x) { self.direction } else { (1.0 - pose.x).signum() };
        // It steers along the line y = 0.15.
        let turn = 0.5 * (2.0 * self.direction * (0.15 - pose.y) - pose.angle);
        action.units = vec![
            UnitAction::drive(0, [self.direction - turn, self.direction + turn]),
            UnitAction::drive(1, [0.5, 1.0]),
        ];
        Ok(true)
    }
}

#[test]
fn a_ring_stays_within_15_mm_of_a_robot_at_full_speed() {
    const TRACK: &str = "duration: 10\nrobot: { bump_speed: 10 }\nobstacles: { count: 0 }\nstarts: { units: [{ x: 0.3, y: 0.15 }, { x: 1, y: 0.44 }] }";
    for seed in 1..=3 {
        let racers = [(); 2].map(|()| Entrant {
            name: "racer".into(),
            strategy: Box::new(Racer { direction: 1.0 }) as Box<dyn Strategy<Duel>>,
        });
        let is_projector_on = true;
        let mut rings = play_and_audit(TRACK, seed, racers, is_projector_on).rings;
        rings.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let (miss, _) = rings[rings.len() * 95 / 100];
        let speed = rings.iter().map(|(_, speed)| speed).sum::<f64>() / rings.len() as f64;
        println!("rig {seed}: within {miss:.1} mm 95% of the time, at {speed:.2} m/s on average");
        assert!(miss < 15.0 && speed > 0.35 && rings.len() > 2500);
    }
}

#[test]
fn the_light_keeps_off_the_markers_and_tracking_is_as_complete_as_in_the_dark() {
    let [on, off] = [true, false].map(|is_on| {
        let debug = false;
        let players = ["scavenger", "hunter"]
            .map(|name| StrategySpec::find(name.as_ref(), debug).unwrap().entrant("duel").unwrap());
        play_and_audit("duration: 16\npickups: { period: 2 }", 2, players, is_on)
    });
    println!(
        "missed {:?} with it on and {:?} with it off; lit {:?}",
        [on.expected_detections, on.missed_detections],
        [off.expected_detections, off.missed_detections],
        [on.marker_points, on.lit_points]
    );
    assert!(on.expected_detections > 2000 && on.missed_detections <= off.missed_detections);
    assert!(on.marker_points > 10_000 && on.lit_points * 500 < on.marker_points);
}
