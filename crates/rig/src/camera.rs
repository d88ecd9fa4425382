//! Renders the rig as a webcam would: distorted, soft, darker toward the corners, blurred by
//! motion, row by row, noisy and late.

use std::sync::Arc;

use botfield_arena::site::{Marker, Site};
use botfield_core::{Pose, Random, Result, Setup, Shape, SharedCameraOverrides, Vec2, direction};
use botfield_vision::{CameraModel, Frame, Pattern, codebook};
use image::GrayImage;

use super::SharedFloor;
use super::mishap::InjectedFault;
use super::projector::{Lighting, Projector, Top};
use super::sensor::Sensor;
use super::sprite::{Sprite, printed};
use super::traits::CameraTraits;

const RATE: f64 = 29.97;
/// Seconds. Another exposure changes the brightness, and not the blur.
pub(super) const SHUTTER: f64 = 0.004;
/// The moments that make up an exposure, in seconds from its middle.
const EXPOSURE: [f64; 3] = [-0.00133, 0.0, 0.00133];
/// The sensor's noise, as a standard deviation in grey levels.
const NOISE: f64 = 2.0;
/// Each frame takes its noise from a table, at one of this many offsets.
const NOISE_OFFSETS: usize = 1 << 16;

/// One body during one exposure.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Subject {
    /// While the row of its centre is exposed.
    poses: [Pose; EXPOSURE.len()],
    /// Metres that it moves from one row's exposure to the next's.
    drift: Vec2,
    leds: u8,
}

pub(super) struct Camera {
    sensor: Sensor,
    /// Floor, walls and anchors.
    background: Vec<u8>,
    /// The same with the bodies that stand still, which most do, and how each of those stands.
    still_life: (Vec<u8>, Vec<Option<Subject>>),
    bodies: Vec<Appearance>,
    led: Sprite,
    noise: Vec<i8>,
    random: Random,
    lighting: Option<Lighting>,
    tuning: SharedCameraOverrides,
    traits: CameraTraits,
    next_frame: u64,
    /// Seconds that the next frame takes to leave.
    next_delay: f64,
    /// What it shows while it is frozen.
    frozen: Option<Arc<GrayImage>>,
}

struct Appearance {
    top: Sprite,
    base: Sprite,
    radius: f64,
    height: f64,
}

impl Appearance {
    fn new(pattern: Pattern, marker: Marker, radius: f64, paint: f32) -> Self {
        let unturn = direction(-marker.offset.angle);
        let shade = |point: Vec2| {
            let on_marker = unturn.rotate(point - marker.offset.position());
            (point.length() < radius)
                .then(|| printed(pattern, marker.size, 1.0, on_marker).unwrap_or(paint))
        };
        Self {
            top: Sprite::new(radius, shade),
            base: Sprite::disc(radius, paint * 0.45),
            radius,
            height: marker.height,
        }
    }
}

impl Camera {
    pub fn new(
        site: &Site,
        setup: &Setup,
        optics: CameraModel,
        traits: CameraTraits,
    ) -> Result<Self> {
        let (sensor, mut random) = (Sensor::new(optics), Random::new(setup.seed, "sensor"));
        let mut background = sensor.expose(|place| floor_shade(setup, place));
        let codebook = codebook(site.dictionary)?;
        for anchor in &site.anchors {
            let pattern = codebook.pattern(anchor.id);
            let sprite =
                Sprite::new(anchor.size, |point| printed(pattern, anchor.size, 0.8, point));
            let pose = Pose::new(
                anchor.x,
                anchor.y,
                f64::from(anchor.id) * 1.57 + random.between(-0.1, 0.1),
            );
            sensor.stamp(&mut background, &sprite, &[pose], 0.0, Vec2::ZERO);
        }
        let (mut robots, mut obstacles) = (site.robots.iter(), site.obstacles.iter());
        let bodies = setup.bodies.iter().filter_map(|body| {
            let (marker, paint) = if body.is_driven() {
                (robots.next()?.marker, 0.3)
            } else {
                (obstacles.next()?.marker, 0.72)
            };
            Some(Appearance::new(codebook.pattern(marker.id), marker, body.shape.reach(), paint))
        });
        Ok(Self {
            bodies: bodies.collect(),
            led: Sprite::disc(0.004, 1.0),
            noise: (0..background.len() + NOISE_OFFSETS)
                .map(|_| random.noise(NOISE).round() as i8)
                .collect(),
            sensor,
            still_life: (background.clone(), Vec::new()),
            background,
            random,
            lighting: None,
            tuning: site.cameras[0].tuning.clone(),
            traits,
            next_frame: 0,
            next_delay: traits.delay,
            frozen: None,
        })
    }

    pub fn see_the_light_of(&mut self, projector: Projector) {
        self.lighting = Some(Lighting::new(projector, &self.sensor));
    }

    /// When the next picture leaves the camera.
    pub fn next_due(&self) -> f64 {
        self.next_frame as f64 / RATE + self.next_delay
    }

    /// The newest picture that has left the camera by `now`, unless it was taken already.
    pub fn frame_if_due(&mut self, floor: &SharedFloor, now: f64) -> Option<Frame> {
        if now < self.next_due() {
            return None;
        }
        let frame = (((now - self.next_delay) * RATE) as u64).max(self.next_frame);
        let time = frame as f64 / RATE;
        let (due, CameraTraits { delay, jitter, rolling_shutter }) =
            (time + self.next_delay, self.traits);
        (self.next_frame, self.next_delay) =
            (frame + 1, delay + self.random.between(-jitter, jitter));
        let optics = self.sensor.optics;
        let row_time = rolling_shutter / f64::from(optics.lens.height);
        let subjects: Vec<Subject> = {
            let mut floor = floor.lock();
            floor.run_until(due);
            let subject = |body: usize| {
                let place = floor.pose_at(body, time).position();
                let row = optics.pixel_of(place, self.bodies[body].height).0.y;
                let exposed =
                    time + (row * row_time).clamp(0.0, rolling_shutter) - rolling_shutter / 2.0;
                let poses =
                    EXPOSURE.map(|offset| to_the_micron(floor.pose_at(body, exposed + offset)));
                let velocity =
                    (poses[2].position() - poses[0].position()) / (EXPOSURE[2] - EXPOSURE[0]);
                Subject { poses, drift: velocity * row_time, leds: floor.leds(body) }
            };
            (0..self.bodies.len()).map(subject).collect()
        };
        let (mut frame, mishap) = (self.photograph(&subjects, time), floor.lock().mishaps.at(due));
        match mishap {
            Some(InjectedFault::SilentCamera) => return None,
            Some(InjectedFault::FrozenCamera) => {
                frame.picture = self.frozen.get_or_insert(frame.picture).clone();
            }
            _ => self.frozen = None,
        }
        Some(frame)
    }

    pub fn photograph(&mut self, subjects: &[Subject], time: f64) -> Frame {
        let bodies = || self.bodies.iter().zip(subjects);
        // Two that are this near may hide each other, and must be painted together.
        let is_apart = |(body, subject): (&Appearance, &Subject)| {
            bodies().filter(|(_, other)| other.poses[0] != other.poses[2]).all(|(mover, other)| {
                other.poses[1].position().distance(subject.poses[1].position())
                    > 1.5 * (body.radius + mover.radius)
            })
        };
        let still: Vec<Option<Subject>> =
            bodies().map(|body| is_apart(body).then_some(*body.1)).collect();
        let moving = bodies()
            .zip(&still)
            .filter(|(_, still)| still.is_none())
            .map(|(body, _)| body)
            .collect();
        if still != self.still_life.1 {
            let mut pixels = self.background.clone();
            let standing = self
                .bodies
                .iter()
                .zip(&still)
                .filter_map(|(body, still)| Some((body, still.as_ref()?)));
            self.paint(&mut pixels, standing.collect());
            self.still_life = (pixels, still);
        }
        let mut pixels = self.still_life.0.clone();
        self.paint(&mut pixels, moving);
        if let Some(lighting) = &self.lighting {
            let tops = bodies().map(|(body, subject)| Top {
                centre: subject.poses[1].position(),
                radius: body.radius,
                height: body.height,
            });
            lighting.apply(&mut pixels, &self.sensor, &tops.collect::<Vec<_>>(), time);
        }
        if let Some(gain) =
            self.tuning.get().exposure.map(|seconds| (seconds / SHUTTER * 256.0) as u32)
        {
            pixels
                .iter_mut()
                .for_each(|pixel| *pixel = ((u32::from(*pixel) * gain) >> 8).min(255) as u8);
        }
        let noise = &self.noise[self.random.bits() as usize % NOISE_OFFSETS..];
        pixels
            .iter_mut()
            .zip(noise)
            .for_each(|(pixel, noise)| *pixel = pixel.saturating_add_signed(*noise));
        let lens = self.sensor.optics.lens;
        Frame {
            picture: Arc::new(
                GrayImage::from_raw(lens.width, lens.height, pixels).unwrap_or_default(),
            ),
            time,
        }
    }

    fn paint(&self, pixels: &mut [u8], mut bodies: Vec<(&Appearance, &Subject)>) {
        bodies.sort_by(|a, b| a.0.height.total_cmp(&b.0.height));
        for (body, subject) in &bodies {
            self.sensor.stamp(pixels, &body.base, &subject.poses[1..2], 0.0, subject.drift);
        }
        for (body, Subject { poses, drift, leds }) in bodies {
            let is_still = poses[0] == poses[2];
            self.sensor.stamp(
                pixels,
                &body.top,
                if is_still { &poses[1..2] } else { poses },
                body.height,
                *drift,
            );
            for bit in (0..8).filter(|bit| leds >> bit & 1 == 1) {
                let at_the_back = direction(poses[1].angle + 2.6 + 0.155 * f64::from(bit));
                let pose = Pose::at(poses[1].position() + at_the_back * body.radius * 0.88, 0.0);
                self.sensor.stamp(pixels, &self.led, &[pose], body.height, Vec2::ZERO);
            }
        }
    }
}

/// A body at rest then has one pose, whatever the rounding.
fn to_the_micron(Pose { x, y, angle }: Pose) -> Pose {
    let [x, y, angle] = [x, y, angle].map(|value| (value * 1e6).round() / 1e6);
    Pose { x, y, angle }
}

fn floor_shade(setup: &Setup, place: Vec2) -> f32 {
    // 1 inside a box, and 0 outside, with an edge as soft as the lens.
    let within = |centre: Vec2, extent: Vec2| {
        (0.5 - ((place - centre).abs() - extent / 2.0).max_element() / 0.004).clamp(0.0, 1.0)
    };
    let field = Vec2::new(setup.size.width, setup.size.height);
    let patches = (place.x * 4.3 + place.y * 2.1).sin() * (place.y * 5.9 - place.x * 1.7).cos();
    let floor = 0.2 + within(field / 2.0, field + 0.01) * (0.26 + 0.035 * patches);
    let wall = setup.walls.iter().filter(|wall| !wall.is_projected).map(|wall| match wall.shape {
        Shape::Rectangle { length, width } => {
            within(wall.pose.position(), Vec2::new(length, width))
        }
        Shape::Circle { .. } => 0.0,
    });
    (floor + (0.66 - floor) * wall.fold(0.0, f64::max)) as f32
}
