//! A projector that hangs beside the field. Its light is late, bent by its lens, and caught by bodies.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use botfield_core::paint::{ProjectorFrame, ProjectorOutput};
use botfield_core::{Clock, Random, Size, Vec2};
use botfield_vision::{CameraModel, Lens, Pixel, Transform, Vec3};
use image::GrayImage;

use super::SharedFloor;
use super::sensor::Sensor;

const RESOLUTION: (u32, u32) = (1280, 720);
/// How much its white adds to the room's light, in 256ths.
const STRENGTH: u32 = 400;

#[derive(Clone)]
pub struct Projector {
    /// A projector is a camera that works the other way.
    pub optics: CameraModel,
    pub delay: f64,
    /// Each with the time from which it is on the floor.
    slides: Arc<Mutex<VecDeque<(f64, ProjectorFrame)>>>,
}

/// The round top of a body.
pub(super) struct Top {
    pub centre: Vec2,
    pub radius: f64,
    pub height: f64,
}

/// Which of the projector's pixels lights the floor that each of the camera's looks at.
pub(super) struct Lighting {
    projector: Projector,
    sources: Vec<u32>,
}

impl Projector {
    pub(super) fn draw(Size { width, height }: Size, seed: u64) -> Self {
        let mut random = Random::new(seed, "projector");
        let (middle, reach) =
            (Vec3::new(width / 2.0, height / 2.0, 0.0), width.hypot(height).max(1.6));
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
        let lens = |focal: f64, bend: f64| Lens::centred(RESOLUTION.0, RESOLUTION.1, focal, bend);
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
        Self { optics, delay: random.between(0.05, 0.11), slides: Arc::default() }
    }

    pub(super) fn screen(&self, floor: SharedFloor) -> ProjectorOutput {
        let this = self.clone();
        Box::new(move |slide| {
            let (now, mut slides) =
                (floor.now(), this.slides.lock().unwrap_or_else(PoisonError::into_inner));
            // The camera looks back by less than this.
            while slides.get(1).is_some_and(|(since, _)| *since < now - 0.5) {
                slides.pop_front();
            }
            slides.push_back((now + this.delay, slide));
        })
    }

    /// What is on the floor at `time`, unless that is dark.
    pub fn picture_at(&self, time: f64) -> Option<GrayImage> {
        let slides = self.slides.lock().unwrap_or_else(PoisonError::into_inner);
        let slide = slides.iter().rfind(|(since, _)| *since <= time)?.1.clone();
        drop(slides);
        (!slide.marks.is_empty()).then(|| slide.picture(RESOLUTION.0, RESOLUTION.1))
    }

    /// The index of the pixel that lights a point, or one past the last.
    pub fn source_of(&self, place: Vec2, height: f64) -> u32 {
        let (Pixel(pixel), (width, rows)) = (self.optics.pixel_of(place, height), RESOLUTION);
        let pixel = pixel + 0.5;
        let is_inside =
            pixel.min_element() >= 0.0 && pixel.x < f64::from(width) && pixel.y < f64::from(rows);
        if is_inside { pixel.y as u32 * width + pixel.x as u32 } else { width * rows }
    }
}

impl Lighting {
    pub fn new(projector: Projector, sensor: &Sensor) -> Self {
        Self {
            sources: sensor.floor_places().map(|place| projector.source_of(place, 0.0)).collect(),
            projector,
        }
    }

    pub fn apply(&self, pixels: &mut [u8], sensor: &Sensor, tops: &[Top], time: f64) {
        let Some(picture) = self.projector.picture_at(time) else { return };
        let level = |source: u32| picture.as_raw().get(source as usize).copied().unwrap_or(0);
        let mut light: Vec<u8> = self.sources.iter().map(|source| level(*source)).collect();
        let lens = self.projector.optics.field_from_camera.position();
        for Top { centre, radius, height } in tops {
            let grown = lens.z / (lens.z - height);
            let shadow = lens.truncate() + (*centre - lens.truncate()) * grown;
            sensor.within_disc(shadow, radius * grown, 0.0, |index, _| light[index] = 0);
        }
        for Top { centre, radius, height } in tops {
            sensor.within_disc(*centre, *radius, *height, |index, place| {
                light[index] = level(self.projector.source_of(place, *height))
            });
        }
        for (pixel, light) in pixels.iter_mut().zip(light).filter(|(_, light)| *light > 0) {
            *pixel = (u32::from(*pixel) + ((u32::from(*pixel) * u32::from(light) * STRENGTH) >> 16))
                .min(255) as u8;
        }
    }
}
