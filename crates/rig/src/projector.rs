//! The virtual projector, which hangs beside the field. It has a delay and lens distortion, and
//! bodies catch its light and cast shadows.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use botfield_core::paint::{ProjectorFrame, ProjectorOutput};
use botfield_core::{Clock, Random, Size, Vec2};
use botfield_vision::{CameraModel, Lens, Pixel, Transform, Vec3};
use image::GrayImage;

use crate::image_sensor::ImageSensor;
use crate::plant::SharedPlant;

/// The image's width, in pixels.
const IMAGE_WIDTH: u32 = 1280;
/// The image's height, in pixels.
const IMAGE_HEIGHT: u32 = 720;
/// How much full white adds to the room's light, in 256ths.
const BRIGHTNESS: u32 = 400;
/// The field's corners reach this fraction of the way from the image's centre to its edge.
const IMAGE_FILL: f64 = 0.93;
/// The projector is mounted as if the field's diagonal were at least this many metres.
const MIN_DIAGONAL: f64 = 1.6;
/// How many seconds of frames are kept. The camera never renders a time that is further back.
const HISTORY_SECONDS: f64 = 0.5;

/// The projector's true optics and delay, and the frames that it has been sent.
#[derive(Clone)]
pub struct VirtualProjector {
    /// The optics, modelled as a camera whose rays run the other way.
    pub optics: CameraModel,
    /// The seconds from receiving a frame to showing it.
    pub delay: f64,
    /// The recent frames, each with the time from which it is shown.
    frames: Arc<Mutex<VecDeque<(f64, ProjectorFrame)>>>,
}

/// The round top of a body.
pub(super) struct BodyTop {
    pub centre: Vec2,
    pub radius: f64,
    pub height: f64,
}

/// Adds the projector's light to the camera's images.
pub(super) struct ProjectorLighting {
    projector: VirtualProjector,
    /// For each camera pixel, the projector pixel that lights the floor there.
    projector_pixels: Vec<u32>,
}

impl VirtualProjector {
    /// Creates a projector with a random mounting, lens and delay, whose image covers the field.
    pub(super) fn random(Size { width, height }: Size, seed: u64) -> Self {
        let mut random = Random::new(seed, "projector");
        let middle = Vec3::new(width / 2.0, height / 2.0, 0.0);
        let field_diagonal = width.hypot(height).max(MIN_DIAGONAL);
        let offset = Vec3::new(
            random.between(-0.1, 0.1),
            random.between(-0.45, -0.3),
            random.between(0.85, 1.0),
        ) * field_diagonal;
        // It tilts from straight down to face the field's middle, and has a small random yaw.
        let axis = Vec3::NEG_Z.cross(-offset.normalize());
        let rotation = Transform::combined_turn(
            axis.normalize() * axis.length().asin(),
            random.between(-0.04, 0.04),
        );
        let make_lens = |focal: f64, distortion: f64| {
            Lens::centred(IMAGE_WIDTH, IMAGE_HEIGHT, focal, distortion)
        };
        // Projecting the corners with a focal length of 1 shows which focal length fits them in.
        let mut optics = CameraModel {
            lens: make_lens(1.0, 0.0),
            field_from_camera: Transform::overhead(middle + offset, rotation),
        };
        let half_image = Vec2::new(optics.lens.cx, optics.lens.cy);
        let corners = [[0.0, 0.0], [width, 0.0], [0.0, height], [width, height]];
        let corner_extents = corners.map(|corner| {
            ((optics.pixel_of(corner.into(), 0.0).0 - half_image).abs() / half_image).max_element()
        });
        optics.lens = make_lens(
            IMAGE_FILL / corner_extents.into_iter().fold(0.0, f64::max),
            random.between(-0.04, -0.01),
        );
        Self { optics, delay: random.between(0.05, 0.11), frames: Arc::default() }
    }

    /// Returns the function that sends frames to this projector. `clock` times their arrival.
    pub(super) fn frame_sink(&self, clock: SharedPlant) -> ProjectorOutput {
        let projector = self.clone();
        Box::new(move |frame| {
            let now = clock.now();
            let mut frames = projector.frames.lock().unwrap_or_else(PoisonError::into_inner);
            // A frame is needed until the one after it is shown.
            while frames.get(1).is_some_and(|(shown_from, _)| *shown_from < now - HISTORY_SECONDS) {
                frames.pop_front();
            }
            frames.push_back((now + projector.delay, frame));
        })
    }

    /// Returns the image that is projected at `time`, or `None` if it is all dark.
    pub fn picture_at(&self, time: f64) -> Option<GrayImage> {
        let frames = self.frames.lock().unwrap_or_else(PoisonError::into_inner);
        let (_, frame) = frames.iter().rfind(|(shown_from, _)| *shown_from <= time)?.clone();
        drop(frames);
        let has_shapes = !frame.marks.is_empty();
        has_shapes.then(|| frame.picture(IMAGE_WIDTH, IMAGE_HEIGHT))
    }

    /// Returns the index of the pixel that lights a point, or one past the last if none does.
    pub fn pixel_index_at(&self, point: Vec2, height: f64) -> u32 {
        let Pixel(pixel) = self.optics.pixel_of(point, height);
        // The casts below truncate, so adding a half rounds to the nearest pixel.
        let pixel = pixel + 0.5;
        let is_inside = pixel.min_element() >= 0.0
            && pixel.x < f64::from(IMAGE_WIDTH)
            && pixel.y < f64::from(IMAGE_HEIGHT);
        if is_inside {
            pixel.y as u32 * IMAGE_WIDTH + pixel.x as u32
        } else {
            IMAGE_WIDTH * IMAGE_HEIGHT
        }
    }
}

impl ProjectorLighting {
    pub fn new(projector: VirtualProjector, sensor: &ImageSensor) -> Self {
        Self {
            projector_pixels: sensor
                .floor_points()
                .map(|point| projector.pixel_index_at(point, 0.0))
                .collect(),
            projector,
        }
    }

    /// Brightens `pixels` with the image that is projected at `time`, and returns the level of
    /// that image at each of them, or `None` if it is all dark.
    pub fn apply(
        &self,
        pixels: &mut [u8],
        sensor: &ImageSensor,
        tops: &[BodyTop],
        time: f64,
    ) -> Option<Vec<u8>> {
        let picture = self.projector.picture_at(time)?;
        let level = |projector_pixel: u32| {
            picture.as_raw().get(projector_pixel as usize).copied().unwrap_or(0)
        };
        let mut light: Vec<u8> =
            self.projector_pixels.iter().map(|projector_pixel| level(*projector_pixel)).collect();
        let light_source = self.projector.optics.field_from_camera.position();
        // The bodies shade the floor, and then their tops catch the light.
        for BodyTop { centre, radius, height } in tops {
            let magnification = light_source.z / (light_source.z - height);
            let shadow =
                light_source.truncate() + (*centre - light_source.truncate()) * magnification;
            sensor.visit_disc(shadow, radius * magnification, 0.0, |index, _| light[index] = 0);
        }
        for BodyTop { centre, radius, height } in tops {
            sensor.visit_disc(*centre, *radius, *height, |index, point| {
                light[index] = level(self.projector.pixel_index_at(point, *height))
            });
        }
        // The light and `BRIGHTNESS` are both in 256ths, hence the shift by 16 bits.
        for (pixel, light) in
            pixels.iter_mut().zip(light.iter().copied()).filter(|(_, light)| *light > 0)
        {
            *pixel = (u32::from(*pixel)
                + ((u32::from(*pixel) * u32::from(light) * BRIGHTNESS) >> 16))
                .min(255) as u8;
        }
        Some(light)
    }

    /// Returns the factor by which a level of the projected image brightens what it falls on.
    pub fn gain(level: u8) -> f64 {
        1.0 + f64::from(u32::from(level) * BRIGHTNESS) / f64::from(1 << 16)
    }
}
