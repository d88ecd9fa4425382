//! Generates the virtual site for a match's field: its anchors, markers and camera optics.

use botfield_arena::site;
use botfield_arena::site::{
    Anchor, CameraSource, Dictionary, Field, LinkAddress, Marker, Obstacle, Offset, Robot, Site,
};
use botfield_core::{Error, Random, Result, RobotValues, Setup, Size};
use botfield_vision::{CameraModel, Lens, Transform, Vec3};

const PIXELS_PER_METRE: f64 = 560.0;
/// The longest side that a field may have, in metres.
const MAX_SIDE: f64 = 5.0;
/// A smaller body can't carry a marker that this camera reads.
const MIN_RADIUS: f64 = 0.045;
/// The side of an anchor's black square, in metres.
const ANCHOR_SIZE: f64 = 0.08;
const FIRST_BODY_ID: u32 = 10;

/// Returns a site for `setup`. Fails if the field or the bodies don't suit the rig's camera.
pub(super) fn site(setup: &Setup) -> Result<Site> {
    let Size { width, height } = setup.size;
    let dictionary = Dictionary::DEFAULT;
    let max_bodies = (dictionary.marker_count() - FIRST_BODY_ID) as usize;
    if !(0.5..=MAX_SIDE).contains(&width)
        || !(0.5..=MAX_SIDE).contains(&height)
        || (width / height).max(height / width) > 4.0
        || setup.bodies.len() > max_bodies
        || setup.bodies.iter().any(|body| {
            body.shape.bounding_radius() < MIN_RADIUS
                || (body.is_driven() && body.wheels().is_none())
        })
    {
        return Err(Error::input("this match doesn't fit the virtual rig")
            .hint(format!("its field has sides of 0.5 to {MAX_SIDE} m, one at most 4 times the other"))
            .hint(format!("it holds up to {max_bodies} robots with wheels and obstacles, of radius {MIN_RADIUS} m or more")));
    }
    let positions =
        [0.08, width / 2.0, width - 0.08].into_iter().flat_map(|x| [(x, 0.07), (x, height - 0.07)]);
    let anchors = positions.zip(0..).map(|((x, y), id)| Anchor { id, size: ANCHOR_SIZE, x, y });
    let mut robots = Vec::new();
    let mut obstacles = Vec::new();
    for (body, id) in setup.bodies.iter().zip(FIRST_BODY_ID..) {
        let radius = body.shape.bounding_radius();
        let marker = |height| Marker { id, size: radius.min(0.07), height, offset: Offset::NONE };
        if body.is_driven() {
            // A paced run replaces these addresses with real ones.
            let link = Some(match robots.len() {
                odd if odd % 2 == 1 && cfg!(unix) => {
                    LinkAddress::Serial(format!("virtual-{odd}").into())
                }
                even => LinkAddress::Udp { host: "localhost".into(), port: even as u16 },
            });
            robots.push(Robot { name: format!("robot-{id}"), marker: marker(0.09), link });
        } else {
            obstacles.push(Obstacle { radius, marker: marker(0.05) });
        }
    }
    let camera = site::Camera::new("virtual", CameraSource::Numbered(0))
        .with_exposure(crate::parameters::EXPOSURE_TIME);
    Ok(Site {
        field: Field { width, height, open_edges: setup.open_edges.clone() },
        dictionary,
        anchors: anchors.collect(),
        robots,
        obstacles,
        cameras: vec![camera],
        projector: None,
        chassis: RobotValues::default(),
        speed_cap: None,
        mains: site::DEFAULT_MAINS,
        low_battery: site::DEFAULT_LOW_BATTERY,
    })
}

/// Draws a wide-angle camera that hangs roughly over the middle of the field. For 2 × 1 m it gives
/// 1280 × 720 pixels from 1.7 m up.
pub(super) fn optics(setup: &Setup, seed: u64) -> CameraModel {
    let Size { width, height } = setup.size;
    let mut random = Random::new(seed, "optics");
    let pixels = |metres: f64| ((metres * PIXELS_PER_METRE + 160.0) / 16.0).ceil() as u32 * 16;
    let altitude = (width.hypot(height) * 0.76).max(1.2);
    let mut within = |limit: f64| random.between(-limit, limit);
    let mut lens = Lens::centred(
        pixels(width),
        pixels(height),
        altitude * PIXELS_PER_METRE,
        -0.18 + within(0.03),
    );
    (lens.cx, lens.cy) = (lens.cx + within(8.0), lens.cy + within(8.0));
    lens.distortion[1..4].copy_from_slice(&[0.05, within(0.001), within(0.001)]);
    let position = Vec3::new(width / 2.0 + within(0.02), height / 2.0 + within(0.02), altitude);
    let turn = Vec3::new(within(0.03), within(0.03), within(0.03)) / altitude;
    CameraModel { lens, field_from_camera: Transform::overhead(position, turn) }
}

/// Returns the lens with the small errors that a careful calibration leaves.
pub(super) fn with_calibration_error(mut lens: Lens) -> Lens {
    (lens.fx, lens.fy) = (lens.fx * 1.002, lens.fy * 1.002);
    (lens.cx, lens.cy) = (lens.cx + 1.0, lens.cy - 1.0);
    lens.distortion[0] += 0.002;
    lens
}
