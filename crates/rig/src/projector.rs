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
    sources: Vec<u32>,
}

impl VirtualProjector {
    /// Draws a random mounting, lens and delay whose image covers the field.
    pub(super) fn draw(Size { width, height }: Size, seed: u64) -> Self {
        let mut random = Random::new(seed, "projector");
        let middle = Vec3::new(width / 2.0, height / 2.0, 0.0);
        let reach = width.hypot(height).max(1.6);
        let offset = Vec3::new(
            random.between(-0.1, 0.1),
            random.between(-0.45, -0.3),
            random.between(0.85, 1.0),
        ) * reach;
        let axis = Vec3::NEG_Z.cross(-offset.normalize());
        let turn = Transform::combined_turn(
            axis.normalize() * axis.length().asin(),
            random.between(-0.04, 0.04),
        );
        let lens = |focal: f64, distortion: f64| {
            Lens::centred(IMAGE_WIDTH, IMAGE_HEIGHT, focal, distortion)
        };
        let mut optics = CameraModel {
            lens: lens(1.0, 0.0),
            field_from_camera: Transform::overhead(middle + offset, turn),
        };
        let half = Vec2::new(optics.lens.cx, optics.lens.cy);
        let corners = [[0.0, 0.0], [width, 0.0], [0.0, height], [width, height]];
        let widest = corners.map(|corner| {
            ((optics.pixel_of(corner.into(), 0.0).0 - half).abs() / half).max_element()
        });
        optics.lens =
            lens(0.93 / widest.into_iter().fold(0.0, f64::max), random.between(-0.04, -0.01));
        Self { optics, delay: random.between(0.05, 0.11), frames: Arc::default() }
    }

    /// Returns the projector's input.
    pub(super) fn screen(&self, plant: SharedPlant) -> ProjectorOutput {
        let this = self.clone();
        Box::new(move |frame| {
            let now = plant.now();
            let mut frames = this.frames.lock().unwrap_or_else(PoisonError::into_inner);
            // The camera never renders a time that is further back than this.
            while frames.get(1).is_some_and(|(since, _)| *since < now - 0.5) {
                frames.pop_front();
            }
            frames.push_back((now + this.delay, frame));
        })
    }

    /// Returns the image that is projected at `time`, or `None` if it is all dark.
    pub fn picture_at(&self, time: f64) -> Option<GrayImage> {
        let frames = self.frames.lock().unwrap_or_else(PoisonError::into_inner);
        let frame = frames.iter().rfind(|(since, _)| *since <= time)?.1.clone();
        drop(frames);
        (!frame.marks.is_empty()).then(|| frame.picture(IMAGE_WIDTH, IMAGE_HEIGHT))
    }

    /// Returns the index of the pixel that lights a point, or one past the last if none does.
    pub fn pixel_lighting(&self, point: Vec2, height: f64) -> u32 {
        let Pixel(pixel) = self.optics.pixel_of(point, height);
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
            sources: sensor
                .floor_points()
                .map(|point| projector.pixel_lighting(point, 0.0))
                .collect(),
            projector,
        }
    }

    /// Brightens `pixels` with the image that is projected at `time`.
    pub fn apply(&self, pixels: &mut [u8], sensor: &ImageSensor, tops: &[BodyTop], time: f64) {
        let Some(picture) = self.projector.picture_at(time) else { return };
        let level = |source: u32| picture.as_raw().get(source as usize).copied().unwrap_or(0);
        let mut light: Vec<u8> = self.sources.iter().map(|source| level(*source)).collect();
        let lens = self.projector.optics.field_from_camera.position();
        for BodyTop { centre, radius, height } in tops {
            let magnification = lens.z / (lens.z - height);
            let shadow = lens.truncate() + (*centre - lens.truncate()) * magnification;
            sensor.within_disc(shadow, radius * magnification, 0.0, |index, _| light[index] = 0);
        }
        for BodyTop { centre, radius, height } in tops {
            sensor.within_disc(*centre, *radius, *height, |index, point| {
                light[index] = level(self.projector.pixel_lighting(point, *height))
            });
        }
        for (pixel, light) in pixels.iter_mut().zip(light).filter(|(_, light)| *light > 0) {
            *pixel = (u32::from(*pixel)
                + ((u32::from(*pixel) * u32::from(light) * BRIGHTNESS) >> 16))
                .min(255) as u8;
        }
    }
}
