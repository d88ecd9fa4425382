//! Paints balls into the virtual camera's images, whose floor is then grey. A ball is a shaded
//! sphere with a highlight, and the other bodies hide it.

use std::collections::BTreeMap;

use botfield_arena::site::{BallColour, Site};
use botfield_core::{Chroma, Pose, Random, Vec2};
use botfield_vision::Vec3;

use crate::image_sensor::ImageSensor;
use crate::projector::BodyTop;

/// The fraction of a ball's colour that it shows where the lamps shine straight onto it.
const ALBEDO: f64 = 0.9;
/// The fraction of that light which reaches a ball from all around.
const AMBIENT: f64 = 0.45;
/// The unit vector toward the lamps.
const TO_LAMPS: Vec3 = Vec3::new(0.36, 0.0, 0.933);
/// The highlight's brightness as a fraction of white, and its Blinn-Phong exponent.
const HIGHLIGHT: f64 = 0.35;
const SHININESS: i32 = 60;
/// The width of an edge that the lens has blurred, in metres.
const EDGE_BLUR: f64 = 0.004;
/// The noise of the sensor's chroma, as a standard deviation in levels.
const CHROMA_NOISE: f64 = 1.2;

/// The balls' sizes and colours, and the chroma of an image without them.
pub(super) struct BallPainter {
    /// Each ball's radius in metres, and its red, green and blue from 0 to 1.
    balls: Vec<(f64, Vec3)>,
    background: Chroma,
}

impl BallPainter {
    /// Returns `None` if the site has no ball, so that its images stay grey.
    pub fn new(site: &Site, sensor: &ImageSensor, seed: u64) -> Option<Self> {
        let balls = site.balls.iter().map(|ball| {
            let rgb = ball.colour.unwrap_or(BallColour::ORANGE).rgb();
            (ball.radius, Vec3::from(rgb.map(f64::from)) / 255.0)
        });
        let balls = Some(balls.collect::<Vec<_>>()).filter(|balls| !balls.is_empty())?;
        let mut background = Chroma::neutral(sensor.optics.lens.width, sensor.optics.lens.height);
        let mut random = Random::new(seed, "chroma");
        for level in background.blue.iter_mut().chain(background.red.iter_mut()) {
            *level = level.saturating_add_signed(random.noise(CHROMA_NOISE).round() as i8);
        }
        Some(Self { balls, background })
    }

    /// Paints each ball into `luma`, averaged over its poses during the exposure, and returns the
    /// image's chroma. `gain` gives the factor by which a pixel is brighter than usual.
    pub fn paint<'a>(
        &self,
        luma: &mut [u8],
        sensor: &ImageSensor,
        exposures: impl Iterator<Item = &'a [Pose]>,
        tops: &[BodyTop],
        gain: impl Fn(usize) -> f64,
    ) -> Chroma {
        let camera = sensor.optics.field_from_camera.position();
        let width = sensor.optics.lens.width as usize;
        let mut tints: BTreeMap<(usize, usize), Vec2> = BTreeMap::new();
        for (&(radius, colour), poses) in self.balls.iter().zip(exposures) {
            let middle = poses[poses.len() / 2].position();
            // A sphere that is seen at a slant covers more of a level plane than its radius.
            let slant = camera.distance(middle.extend(radius)) / (camera.z - radius);
            let reach = (radius + EDGE_BLUR) * slant + middle.distance(poses[0].position());
            sensor.visit_disc(middle, reach, radius, |index, point| {
                let ray = (point.extend(radius) - camera).normalize();
                let white = sensor.white_level(index) * gain(index);
                let weight = uncovered(tops, camera, point.extend(radius)) / poses.len() as f64;
                let mut light = Vec3::ZERO;
                let mut alpha = 0.0;
                for pose in poses {
                    let (coverage, shaded) =
                        shade(pose.position().extend(radius) - camera, radius, colour, ray);
                    light += (shaded * white).min(Vec3::splat(255.0)) * coverage * weight;
                    alpha += coverage * weight;
                }
                let [brightness, blue, red] = Chroma::from_rgb(light.to_array());
                luma[index] = (f64::from(luma[index]) * (1.0 - alpha) + brightness + 0.5) as u8;
                // Each sample of the chroma is the mean of four pixels.
                *tints.entry((index % width / 2, index / width / 2)).or_default() +=
                    Vec2::new(blue, red) / 4.0;
            });
        }
        let mut chroma = self.background.clone();
        for ((column, row), tint) in tints {
            for (plane, tint) in [(&mut chroma.blue, tint.x), (&mut chroma.red, tint.y)] {
                let level = &mut plane[(column as u32, row as u32)][0];
                *level = (f64::from(*level) + tint).round() as u8;
            }
        }
        chroma
    }
}

/// Returns 1 well inside an edge and 0 well outside, for a point `depth` metres inside.
fn soft_edge(depth: f64) -> f64 {
    (0.5 + depth / EDGE_BLUR).clamp(0.0, 1.0)
}

/// Returns how much of a ray's pixel a ball covers, and its colour there as a fraction of white.
/// `centre` is measured from the camera.
fn shade(centre: Vec3, radius: f64, colour: Vec3, ray: Vec3) -> (f64, Vec3) {
    let miss = ray * centre.dot(ray) - centre;
    let normal =
        (miss - ray * (radius * radius - miss.length_squared()).max(0.0).sqrt()).normalize();
    let diffuse = AMBIENT + (1.0 - AMBIENT) * normal.dot(TO_LAMPS).max(0.0);
    let highlight = HIGHLIGHT * normal.dot((TO_LAMPS - ray).normalize()).max(0.0).powi(SHININESS);
    (soft_edge(radius - miss.length()), colour * ALBEDO * diffuse + highlight)
}

/// Returns how much of a pixel that sees `point` is left by the bodies, which are upright cylinders.
fn uncovered(tops: &[BodyTop], camera: Vec3, point: Vec3) -> f64 {
    let left_by = |BodyTop { centre, radius, height }: &BodyTop| {
        // The ray is within the body's height from `point` to where it passes the top's level.
        let rise = ((height - point.z) / (camera.z - point.z)).max(0.0);
        let path = (camera - point).truncate() * rise;
        let to_axis = *centre - point.truncate();
        let nearest =
            (to_axis.dot(path) / path.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        soft_edge(to_axis.distance(path * nearest) - radius)
    };
    tops.iter().map(left_by).product()
}
