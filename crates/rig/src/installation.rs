//! Generates the site (the description of an installation) for the rig, which is the virtual
//! hardware: its camera, its bodies' markers, and its anchors (markers at known places).

use botfield_arena::site;
use botfield_arena::site::{
    Anchor, BallColour, CameraSource, Dictionary, Field, LinkAddress, Marker, Obstacle, Offset,
    Robot, Site,
};
use botfield_core::{Body, Error, Random, Result, Setup, Size};
use botfield_vision::{CameraModel, Lens, Transform, Vec3};

const PIXELS_PER_METRE: f64 = 560.0;
/// The longest side that a field may have, in metres.
const MAX_SIDE: f64 = 5.0;
/// A smaller body can't carry a marker that this camera reads.
const MIN_RADIUS: f64 = 0.045;
/// A smaller ball covers too few of this camera's pixels, in metres.
const MIN_BALL_RADIUS: f64 = 0.01;
/// The side of an anchor's black square, in metres.
const ANCHOR_SIZE: f64 = 0.08;
/// The first body's marker ID. Lower ones are left for the anchors.
pub(crate) const FIRST_BODY_ID: u32 = 10;
/// The largest ratio of a field's sides.
const MAX_ASPECT_RATIO: f64 = 4.0;
/// The shortest side that a field may have, in metres.
const MIN_SIDE: f64 = 0.5;
/// The distance of the anchors from the field's left and right edges, in metres.
const ANCHOR_INSET_X: f64 = 0.08;
/// The distance of the anchors from the field's top and bottom edges, in metres.
const ANCHOR_INSET_Y: f64 = 0.07;
/// The largest side of a body's marker, in metres.
pub(crate) const MAX_MARKER_SIZE: f64 = 0.07;
/// The height of a robot's marker above the floor, in metres.
pub(crate) const ROBOT_HEIGHT: f64 = 0.09;
/// The height of an obstacle's marker above the floor, in metres.
pub(crate) const OBSTACLE_HEIGHT: f64 = 0.05;
/// The pixels by which the image is wider and higher than the field.
const IMAGE_MARGIN: f64 = 160.0;
/// The camera's height, as a fraction of the field's diagonal.
const ALTITUDE_PER_DIAGONAL: f64 = 0.76;
/// The camera's least height, in metres.
const MIN_ALTITUDE: f64 = 1.2;

/// Returns a site for `setup`. Fails if the field or the bodies don't suit the rig's camera.
pub(super) fn site_for(setup: &Setup) -> Result<Site> {
    let Size { width, height } = setup.size;
    let dictionary = Dictionary::DEFAULT;
    let max_bodies = (dictionary.marker_count() - FIRST_BODY_ID) as usize;
    if !(MIN_SIDE..=MAX_SIDE).contains(&width)
        || !(MIN_SIDE..=MAX_SIDE).contains(&height)
        || (width / height).max(height / width) > MAX_ASPECT_RATIO
        || setup.bodies.len() > max_bodies
        || setup.bodies.iter().any(|body| {
            body.shape.bounding_radius() < if body.is_ball() { MIN_BALL_RADIUS } else { MIN_RADIUS }
                || (body.is_driven() && body.wheels().is_none())
        })
    {
        return Err(Error::input("this match doesn't fit the virtual rig")
            .hint(format!("its field has sides of 0.5 to {MAX_SIDE} m, one at most 4 times the other"))
            .hint(format!("it holds up to {max_bodies} robots with wheels and obstacles, of radius {MIN_RADIUS} m or more"))
            .hint(format!("its balls have a radius of {MIN_BALL_RADIUS} m or more")));
    }
    let positions = [ANCHOR_INSET_X, width / 2.0, width - ANCHOR_INSET_X]
        .into_iter()
        .flat_map(|x| [(x, ANCHOR_INSET_Y), (x, height - ANCHOR_INSET_Y)]);
    let anchors = positions.zip(0..).map(|((x, y), id)| Anchor { id, size: ANCHOR_SIZE, x, y });
    let mut robots = Vec::new();
    let mut obstacles = Vec::new();
    for (body, id) in setup.bodies.iter().zip(FIRST_BODY_ID..) {
        let radius = body.shape.bounding_radius();
        let marker =
            |height| Marker { id, size: radius.min(MAX_MARKER_SIZE), height, offset: Offset::NONE };
        if body.is_driven() {
            // Links alternate between UDP and serial. A run in real time replaces these placeholder
            // addresses with real ones.
            let link = Some(match robots.len() {
                odd if odd % 2 == 1 && cfg!(unix) => {
                    LinkAddress::Serial(format!("virtual-{odd}").into())
                }
                even => LinkAddress::Udp { host: "localhost".into(), port: even as u16 },
            });
            robots.push(Robot::new(format!("robot-{id}"), marker(ROBOT_HEIGHT), link));
        } else if !body.is_ball() {
            obstacles.push(Obstacle { radius, marker: marker(OBSTACLE_HEIGHT), pose: None });
        }
    }
    let camera = site::Camera::new("virtual", CameraSource::Numbered(0))
        .with_exposure(crate::parameters::EXPOSURE_TIME);
    let mut site = Site {
        field: Field { width, height, open_edges: setup.open_edges.clone() },
        dictionary,
        anchors: anchors.collect(),
        robots,
        obstacles,
        cameras: vec![camera],
        ..Site::without_cameras(setup.size, &[])
    };
    for ball in setup.bodies.iter().filter(|body| body.is_ball()) {
        site.add_ball(ball.bounding_radius(), BallColour::ORANGE);
        // With this, the cameras take nothing on a robot for a ball.
        let robots = setup.bodies.iter().filter(|body| body.is_driven());
        site.chassis.radius = robots.map(Body::bounding_radius).reduce(f64::max);
    }
    Ok(site)
}

/// Returns a random wide-angle camera that hangs roughly over the middle of the field. For 2 × 1 m
/// it gives 1280 × 720 pixels from 1.7 m up.
pub(super) fn random_optics(setup: &Setup, seed: u64) -> CameraModel {
    let Size { width, height } = setup.size;
    let mut random = Random::new(seed, "optics");
    // The image's sides are rounded up to multiples of 16, as a real sensor's are.
    let pixels =
        |metres: f64| ((metres * PIXELS_PER_METRE + IMAGE_MARGIN) / 16.0).ceil() as u32 * 16;
    let altitude = (width.hypot(height) * ALTITUDE_PER_DIAGONAL).max(MIN_ALTITUDE);
    let mut error_up_to = |limit: f64| random.between(-limit, limit);
    let barrel_distortion = -0.18 + error_up_to(0.03);
    let mut lens = Lens::centred(
        pixels(width),
        pixels(height),
        altitude * PIXELS_PER_METRE,
        barrel_distortion,
    );
    (lens.cx, lens.cy) = (lens.cx + error_up_to(8.0), lens.cy + error_up_to(8.0));
    // These are the second radial coefficient and the two tangential ones.
    lens.distortion[1..4].copy_from_slice(&[0.05, error_up_to(0.001), error_up_to(0.001)]);
    let position =
        Vec3::new(width / 2.0 + error_up_to(0.02), height / 2.0 + error_up_to(0.02), altitude);
    let tilt = Vec3::new(error_up_to(0.03), error_up_to(0.03), error_up_to(0.03)) / altitude;
    CameraModel { lens, field_from_camera: Transform::overhead(position, tilt) }
}

/// Returns the lens with the small errors that a careful calibration leaves.
pub(super) fn with_calibration_error(mut lens: Lens) -> Lens {
    (lens.fx, lens.fy) = (lens.fx * 1.002, lens.fy * 1.002);
    (lens.cx, lens.cy) = (lens.cx + 1.0, lens.cy - 1.0);
    lens.distortion[0] += 0.002;
    lens
}
