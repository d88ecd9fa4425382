//! The virtual camera's image sensor: the ray of each pixel, and the painting of textures along
//! them.

use std::f64::consts::TAU;

use botfield_core::{Pose, Vec2, direction};
use botfield_vision::{CameraModel, Pixel};

use crate::texture::Texture;

/// A camera model, with a precomputed ray for each pixel.
pub(super) struct ImageSensor {
    pub optics: CameraModel,
    rays: Vec<PixelRay>,
}

#[derive(Clone, Copy)]
struct PixelRay {
    /// The point where the ray meets the floor, in metres.
    floor: [f32; 2],
    /// The grey level that white has at this pixel, after vignetting.
    gain: f32,
}

impl ImageSensor {
    pub fn new(optics: CameraModel) -> Self {
        let lens = optics.lens;
        let position = optics.field_from_camera.position();
        let pixels = (0..lens.height).flat_map(|row| {
            (0..lens.width).map(move |column| Vec2::new(column.into(), row.into()))
        });
        let rays = pixels.map(|pixel| {
            let Some(point) = optics.back_project(Pixel(pixel), 0.0) else {
                return PixelRay { floor: [0.0; 2], gain: 0.0 };
            };
            let slope = (point - position.truncate()) / position.z;
            PixelRay {
                floor: [point.x as f32, point.y as f32],
                gain: (255.0 / (1.0 + 0.8 * slope.length_squared())) as f32,
            }
        });
        Self { optics, rays: rays.collect() }
    }

    /// Renders the floor, whose brightness at each point `shade` gives.
    pub fn expose(&self, shade: impl Fn(Vec2) -> f32) -> Vec<u8> {
        self.floor_points()
            .zip(&self.rays)
            .map(|(point, ray)| (shade(point) * ray.gain) as u8)
            .collect()
    }

    /// Returns the point where each pixel's ray meets the floor.
    pub fn floor_points(&self) -> impl Iterator<Item = Vec2> {
        self.rays.iter().map(|ray| Vec2::new(ray.floor[0].into(), ray.floor[1].into()))
    }

    /// Visits the index and the point of each pixel that sees a level disc.
    pub fn within_disc(
        &self,
        centre: Vec2,
        radius: f64,
        height: f64,
        mut visit: impl FnMut(usize, Vec2),
    ) {
        self.within_bounding_box(centre, radius, height, |index, point, _| {
            if point.distance_squared(centre) < radius * radius {
                visit(index, point);
            }
        });
    }

    /// Visits each pixel in a level disc's bounding box, with its index, the point that it sees at
    /// `height`, and its number of rows from the box's middle.
    fn within_bounding_box(
        &self,
        centre: Vec2,
        radius: f64,
        height: f64,
        mut visit: impl FnMut(usize, Vec2, f64),
    ) {
        let lens = self.optics.lens;
        let position = self.optics.field_from_camera.position();
        // Far off the field the lens model folds back, and would paint a false image.
        if centre.distance(position.truncate()) > position.z {
            return;
        }
        let outline =
            (0..12).map(|step| centre + direction(f64::from(step) * TAU / 12.0) * radius * 1.05);
        let outline = outline.map(|point| self.optics.pixel_of(point, height).0);
        let (low, high) = outline
            .fold((Vec2::INFINITY, Vec2::NEG_INFINITY), |(low, high), p| (low.min(p), high.max(p)));
        let range = |low: f64, high: f64, limit: u32| {
            low as usize..((high + 2.0) as usize).min(limit as usize)
        };
        let toward_camera = height / position.z;
        for row in range(low.y, high.y, lens.height) {
            for column in range(low.x, high.x, lens.width) {
                let index = row * lens.width as usize + column;
                let [x, y] = self.rays[index].floor;
                let point = Vec2::new(x.into(), y.into()).lerp(position.truncate(), toward_camera);
                visit(index, point, row as f64 - (low.y + high.y) / 2.0);
            }
        }
    }

    /// Paints a level texture at `height`, averaged over `poses` for motion blur. It moves by
    /// `drift` with each row, for the rolling shutter.
    pub fn stamp(
        &self,
        pixels: &mut [u8],
        texture: &Texture,
        poses: &[Pose],
        height: f64,
        drift: Vec2,
    ) {
        let frames: Vec<(Vec2, Vec2)> =
            poses.iter().map(|pose| (pose.position(), direction(-pose.angle))).collect();
        let share = 1.0 / poses.len() as f32;
        self.within_bounding_box(
            poses[poses.len() / 2].position(),
            texture.reach(),
            height,
            |index, point, rows| {
                let mut light = 0.0;
                let mut alpha = 0.0;
                for (centre, inverse_rotation) in &frames {
                    let sample =
                        texture.sample(inverse_rotation.rotate(point - *centre - drift * rows));
                    light += sample[0] * share;
                    alpha += sample[1] * share;
                }
                pixels[index] = (f32::from(pixels[index]) * (1.0 - alpha)
                    + light * self.rays[index].gain
                    + 0.5) as u8;
            },
        );
    }
}
