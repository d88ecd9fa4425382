//! The camera of the rig (the virtual hardware). It renders the field as a webcam would, with lens
//! distortion, defocus, vignetting, motion blur, a rolling shutter, noise and delay.

use std::sync::Arc;

use botfield_arena::site::{Marker, Site};
use botfield_core::{Pose, Random, Result, Setup, Shape, SharedCameraOverrides, Vec2, direction};
use botfield_vision::{CameraModel, Frame, Pattern, codebook};
use image::GrayImage;

use crate::ball_painter::BallPainter;
use crate::fault_injection::InjectedFault;
use crate::floor_tint::FloorTint;
use crate::image_sensor::ImageSensor;
use crate::parameters::{CameraParameters, EXPOSURE_TIME};
use crate::plant::SharedPlant;
use crate::projector::{BodyTop, ProjectorLighting, VirtualProjector};
use crate::texture::{Texture, marker_brightness};

/// The frame rate, in frames a second.
const FRAME_RATE: f64 = 29.97;

/// The instants that are averaged for motion blur, in seconds from the middle of the exposure.
const BLUR_OFFSETS: [f64; 3] = [-0.00133, 0.0, 0.00133];
/// The sensor's noise, as a standard deviation in grey levels.
const NOISE: f64 = 2.0;
/// Each frame takes its noise from a table, at one of this many offsets.
const NOISE_OFFSETS: usize = 1 << 16;

/// The grey of a robot's top, from 0 to 1.
const ROBOT_BRIGHTNESS: f32 = 0.3;
/// The grey of an obstacle's top, from 0 to 1.
const OBSTACLE_BRIGHTNESS: f32 = 0.72;
/// A body's shaded base has this fraction of its top's brightness.
const BASE_SHADING: f32 = 0.45;
/// The white margin of a body's marker, in cells (the squares of its pattern).
const BODY_MARGIN_CELLS: f64 = 1.0;
/// The white margin of an anchor (a calibration marker on the floor), in cells.
const ANCHOR_MARGIN_CELLS: f64 = 0.8;
/// An LED's radius, in metres.
const LED_RADIUS: f64 = 0.004;
/// The angle from a robot's heading to the first of the eight LEDs at its back, in radians.
const FIRST_LED_ANGLE: f64 = 2.6;
/// The angle from one LED to the next, in radians.
const LED_ANGLE_STEP: f64 = 0.155;
/// The LEDs' distance from a robot's centre, in robot radii.
const LED_DISTANCE: f64 = 0.88;
/// Bodies that are closer than this multiple of their summed radii may overlap in the image.
const OCCLUSION_DISTANCE: f64 = 1.5;

/// The state of one body during one exposure.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct BodyExposure {
    /// The body's pose at each of [`BLUR_OFFSETS`], around the time that its centre's row is
    /// exposed.
    poses: [Pose; BLUR_OFFSETS.len()],
    /// The metres that the body moves from one row's exposure to the next.
    drift: Vec2,
    /// One bit for each LED that is lit.
    leds: u8,
}

/// Renders frames of the plant (the simulated bodies), and decides when each is delivered.
pub(super) struct VirtualCamera {
    sensor: ImageSensor,
    /// The image of the floor, walls and anchors.
    background: Vec<u8>,
    /// A cached image of the background with the stationary bodies, which most bodies are.
    static_image: Vec<u8>,
    /// The state of each body in `static_image`, or `None` for one that isn't in it.
    static_bodies: Vec<Option<BodyExposure>>,
    bodies: Vec<Appearance>,
    /// The plant's index of each of `bodies`, and then of each ball.
    plant_indices: Vec<usize>,
    ball_painter: Option<BallPainter>,
    /// The floor's colour. Only a camera that has spectators uses it, and only without a ball.
    pub floor_tint: FloorTint,
    led: Texture,
    /// A table of sensor noise, in grey levels.
    noise: Vec<i8>,
    random: Random,
    lighting: Option<ProjectorLighting>,
    /// The camera settings, such as the exposure, that the operator has changed.
    overrides: SharedCameraOverrides,
    parameters: CameraParameters,
    /// The number of the next frame, counted from time 0.
    next_frame: u64,
    /// The seconds from the next frame's exposure to its delivery.
    next_delay: f64,
    /// The image that is repeated while a frozen-camera fault lasts.
    frozen: Option<Frame>,
}

/// The textures and dimensions of one body.
struct Appearance {
    top: Texture,
    base: Texture,
    radius: f64,
    height: f64,
}

impl Appearance {
    fn new(pattern: Pattern, marker: Marker, radius: f64, brightness: f32) -> Self {
        let inverse_rotation = direction(-marker.offset.angle);
        let shade = |point: Vec2| {
            let on_marker = inverse_rotation.rotate(point - marker.offset.position());
            (point.length() < radius).then(|| {
                marker_brightness(pattern, marker.size, BODY_MARGIN_CELLS, on_marker)
                    .unwrap_or(brightness)
            })
        };
        Self {
            top: Texture::new(radius, shade),
            base: Texture::disc(radius, brightness * BASE_SHADING),
            radius,
            height: marker.height,
        }
    }
}

impl VirtualCamera {
    pub fn new(
        site: &Site,
        setup: &Setup,
        optics: CameraModel,
        parameters: CameraParameters,
    ) -> Result<Self> {
        let sensor = ImageSensor::new(optics);
        let mut random = Random::new(setup.seed, "sensor");
        let mut background = sensor.render_floor(|position| floor_brightness(setup, position));
        let floor_tint = FloorTint::new(&sensor, &background, setup.size);
        let codebook = codebook(site.dictionary)?;
        for anchor in &site.anchors {
            let pattern = codebook.pattern(anchor.id);
            let texture = Texture::new(anchor.size, |point| {
                marker_brightness(pattern, anchor.size, ANCHOR_MARGIN_CELLS, point)
            });
            // Each anchor lies about a quarter turn further round than the one before.
            let pose = Pose::new(
                anchor.x,
                anchor.y,
                f64::from(anchor.id) * 1.57 + random.between(-0.1, 0.1),
            );
            sensor.stamp(&mut background, &texture, &[pose], 0.0, Vec2::ZERO);
        }
        let mut robots = site.robots.iter();
        let mut obstacles = site.obstacles.iter();
        let bodies = setup.bodies.iter().filter(|body| !body.is_ball()).filter_map(|body| {
            let (marker, brightness) = if body.is_driven() {
                (robots.next()?.marker, ROBOT_BRIGHTNESS)
            } else {
                (obstacles.next()?.marker, OBSTACLE_BRIGHTNESS)
            };
            Some(Appearance::new(
                codebook.pattern(marker.id),
                marker,
                body.shape.bounding_radius(),
                brightness,
            ))
        });
        let mut plant_indices = Vec::from_iter(0..setup.bodies.len());
        plant_indices.sort_by_key(|index| setup.bodies[*index].is_ball());
        Ok(Self {
            bodies: bodies.collect(),
            plant_indices,
            ball_painter: BallPainter::new(site, &sensor, setup.seed),
            floor_tint,
            led: Texture::disc(LED_RADIUS, 1.0),
            noise: (0..background.len() + NOISE_OFFSETS)
                .map(|_| random.noise(NOISE).round() as i8)
                .collect(),
            sensor,
            static_image: background.clone(),
            static_bodies: Vec::new(),
            background,
            random,
            lighting: None,
            overrides: site.cameras[0].overrides.clone(),
            parameters,
            next_frame: 0,
            next_delay: parameters.delay,
            frozen: None,
        })
    }

    pub fn add_projector(&mut self, projector: VirtualProjector) {
        self.lighting = Some(ProjectorLighting::new(projector, &self.sensor));
    }

    /// Returns the time at which the next frame is delivered.
    pub fn next_due(&self) -> f64 {
        self.next_frame as f64 / FRAME_RATE + self.next_delay
    }

    /// Returns the newest frame that is due by `now`, unless it has been returned before.
    pub fn frame_if_due(&mut self, plant: &SharedPlant, now: f64) -> Option<Frame> {
        if now < self.next_due() {
            return None;
        }
        let number = (((now - self.next_delay) * FRAME_RATE) as u64).max(self.next_frame);
        let time = number as f64 / FRAME_RATE;
        let due = time + self.next_delay;
        let CameraParameters { delay, jitter, rolling_shutter } = self.parameters;
        self.next_frame = number + 1;
        self.next_delay = delay + self.random.between(-jitter, jitter);
        let optics = self.sensor.optics;
        let row_time = rolling_shutter / f64::from(optics.lens.height);
        let states: Vec<BodyExposure> = {
            let mut plant = plant.lock();
            plant.run_until(due);
            let state = |(index, &body): (usize, &usize)| {
                let position = plant.pose_at(body, time).position();
                let row = optics
                    .pixel_of(position, self.bodies.get(index).map_or(0.0, |body| body.height))
                    .0
                    .y;
                let exposed =
                    time + (row * row_time).clamp(0.0, rolling_shutter) - rolling_shutter / 2.0;
                let poses = BLUR_OFFSETS
                    .map(|offset| round_to_micron(plant.pose_at(body, exposed + offset)));
                let velocity = (poses[2].position() - poses[0].position())
                    / (BLUR_OFFSETS[2] - BLUR_OFFSETS[0]);
                BodyExposure { poses, drift: velocity * row_time, leds: plant.leds(body) }
            };
            self.plant_indices.iter().enumerate().map(state).collect()
        };
        let mut frame = self.render(&states, time);
        let fault = plant.lock().faults.at(due);
        match fault {
            Some(InjectedFault::SilentCamera) => return None,
            Some(InjectedFault::FrozenCamera) => {
                frame = Frame { time, ..self.frozen.get_or_insert(frame).clone() };
            }
            _ => self.frozen = None,
        }
        Some(frame)
    }

    /// Renders one frame of the bodies, stamped with `time`. The balls' states come last.
    pub fn render(&mut self, states: &[BodyExposure], time: f64) -> Frame {
        let bodies = || self.bodies.iter().zip(states);
        // A body can come from the cached image only if no moving body, itself included, overlaps
        // it.
        let is_cacheable = |(body, state): (&Appearance, &BodyExposure)| {
            bodies().filter(|(_, other)| other.poses[0] != other.poses[2]).all(|(mover, other)| {
                other.poses[1].position().distance(state.poses[1].position())
                    > OCCLUSION_DISTANCE * (body.radius + mover.radius)
            })
        };
        let cacheable: Vec<Option<BodyExposure>> =
            bodies().map(|body| is_cacheable(body).then_some(*body.1)).collect();
        let moving = bodies()
            .zip(&cacheable)
            .filter(|(_, cacheable)| cacheable.is_none())
            .map(|(body, _)| body)
            .collect();
        if cacheable != self.static_bodies {
            let mut pixels = self.background.clone();
            let cached = self
                .bodies
                .iter()
                .zip(&cacheable)
                .filter_map(|(body, cacheable)| Some((body, cacheable.as_ref()?)));
            self.paint(&mut pixels, cached.collect());
            self.static_image = pixels;
            self.static_bodies = cacheable;
        }
        let mut pixels = self.static_image.clone();
        self.paint(&mut pixels, moving);
        let tops = bodies().map(|(body, state)| BodyTop {
            centre: state.poses[1].position(),
            radius: body.radius,
            height: body.height,
        });
        let tops: Vec<BodyTop> = tops.collect();
        let lighting = self.lighting.as_ref();
        let light =
            lighting.and_then(|lighting| lighting.apply(&mut pixels, &self.sensor, &tops, time));
        // A changed exposure scales the brightness. The gain is in 256ths.
        let exposure = self.overrides.get().exposure.map(|seconds| seconds / EXPOSURE_TIME);
        if let Some(gain) = exposure.map(|factor| (factor * 256.0) as u32) {
            pixels
                .iter_mut()
                .for_each(|pixel| *pixel = ((u32::from(*pixel) * gain) >> 8).min(255) as u8);
        }
        let chroma = self.ball_painter.as_ref().map(|painter| {
            let balls = states.iter().skip(self.bodies.len()).map(|state| &state.poses[..]);
            let gain = |index: usize| {
                let projected = light.as_ref().map_or(0, |light| light[index]);
                exposure.unwrap_or(1.0) * ProjectorLighting::gain(projected)
            };
            Arc::new(painter.paint(&mut pixels, &self.sensor, balls, &tops, gain))
        });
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
            chroma,
            jpeg: None,
            time,
        }
    }

    /// Paints the bodies' bases, and then their tops and LEDs from the lowest body up.
    fn paint(&self, pixels: &mut [u8], mut bodies: Vec<(&Appearance, &BodyExposure)>) {
        bodies.sort_by(|a, b| a.0.height.total_cmp(&b.0.height));
        for (body, state) in &bodies {
            self.sensor.stamp(pixels, &body.base, &state.poses[1..2], 0.0, state.drift);
        }
        for (body, BodyExposure { poses, drift, leds }) in bodies {
            let is_still = poses[0] == poses[2];
            self.sensor.stamp(
                pixels,
                &body.top,
                if is_still { &poses[1..2] } else { poses },
                body.height,
                *drift,
            );
            for bit in (0..8).filter(|bit| leds >> bit & 1 == 1) {
                let at_the_back =
                    direction(poses[1].angle + FIRST_LED_ANGLE + LED_ANGLE_STEP * f64::from(bit));
                let pose =
                    Pose::at(poses[1].position() + at_the_back * body.radius * LED_DISTANCE, 0.0);
                self.sensor.stamp(pixels, &self.led, &[pose], body.height, Vec2::ZERO);
            }
        }
    }
}

/// Rounds a pose, so that numerical noise doesn't make a resting body seem to move.
fn round_to_micron(Pose { x, y, angle }: Pose) -> Pose {
    let [x, y, angle] = [x, y, angle].map(|value| (value * 1e6).round() / 1e6);
    Pose { x, y, angle }
}

/// Returns the brightness of the floor or wall at a point, from 0 to 1.
fn floor_brightness(setup: &Setup, position: Vec2) -> f32 {
    // These four are brightnesses.
    const SURROUNDINGS: f64 = 0.2;
    const FIELD_CONTRAST: f64 = 0.26;
    const PATCH_CONTRAST: f64 = 0.035;
    const WALL: f64 = 0.66;
    /// The metres by which the field's surface is longer and wider than the field.
    const FIELD_OVERLAP: f64 = 0.01;
    /// The width of a blurred edge, in metres.
    const EDGE_BLUR: f64 = 0.004;

    // 1 inside a box, and 0 outside, with an edge as soft as the lens.
    let inside_box = |centre: Vec2, extent: Vec2| {
        (0.5 - ((position - centre).abs() - extent / 2.0).max_element() / EDGE_BLUR).clamp(0.0, 1.0)
    };
    let field = Vec2::new(setup.size.width, setup.size.height);
    // Two arbitrary waves make the floor's brightness uneven.
    let patches =
        (position.x * 4.3 + position.y * 2.1).sin() * (position.y * 5.9 - position.x * 1.7).cos();
    let bare_floor = SURROUNDINGS
        + inside_box(field / 2.0, field + FIELD_OVERLAP)
            * (FIELD_CONTRAST + PATCH_CONTRAST * patches);
    let wall = setup.walls.iter().filter(|wall| !wall.is_projected).map(|wall| match wall.shape {
        Shape::Rectangle { length, width } => {
            inside_box(wall.pose.position(), Vec2::new(length, width))
        }
        Shape::Circle { .. } => 0.0,
    });
    (bare_floor + (WALL - bare_floor) * wall.fold(0.0, f64::max)) as f32
}
