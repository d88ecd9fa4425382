//! The virtual camera's image sensor: the ray of each pixel, and the painting of textures along
//! them.

use std::f64::consts::TAU;

use botfield_core::{Pose, Vec2, direction};
use botfield_vision::{CameraModel, Pixel};

use crate::texture::Texture;

/// How strongly the image darkens with the squared tangent of a ray's angle from the vertical.
const VIGNETTING: f64 = 0.8;
/// A disc's bounding box is found from this many points on its outline.
const OUTLINE_POINTS: u32 = 12;
/// Those points lie this many radii out, so that their polygon encloses the disc.
const OUTLINE_SCALE: f64 = 1.05;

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
    white_level: f32,
}

impl ImageSensor {
    pub fn new(optics: CameraModel) -> Self {
        let lens = optics.lens;
        let camera_position = optics.field_from_camera.position();
        let pixels = (0..lens.height).flat_map(|row| {
            (0..lens.width).map(move |column| Vec2::new(column.into(), row.into()))
        });
        let rays = pixels.map(|pixel| {
            let Some(point) = optics.back_project(Pixel(pixel), 0.0) else {
                return PixelRay { floor: [0.0; 2], white_level: 0.0 };
            };
            let slope = (point - camera_position.truncate()) / camera_position.z;
            PixelRay {
                floor: [point.x as f32, point.y as f32],
                white_level: (255.0 / (1.0 + VIGNETTING * slope.length_squared())) as f32,
            }
        });
        Self { optics, rays: rays.collect() }
    }

    /// Renders the floor, whose brightness at each point `shade` gives.
    pub fn render_floor(&self, shade: impl Fn(Vec2) -> f32) -> Vec<u8> {
        self.floor_points()
            .zip(&self.rays)
            .map(|(point, ray)| (shade(point) * ray.white_level) as u8)
            .collect()
    }

    /// Returns the point where each pixel's ray meets the floor.
    pub fn floor_points(&self) -> impl Iterator<Item = Vec2> {
        self.rays.iter().map(|ray| Vec2::new(ray.floor[0].into(), ray.floor[1].into()))
    }

    /// Returns the grey level that white has at the pixel with this index.
    pub fn white_level(&self, index: usize) -> f64 {
        self.rays[index].white_level.into()
    }

    /// Visits each pixel that sees a horizontal disc, with its index and the point that it sees.
    pub fn visit_disc(
        &self,
        centre: Vec2,
        radius: f64,
        height: f64,
        mut visit: impl FnMut(usize, Vec2),
    ) {
        self.visit_bounding_box(centre, radius, height, |index, point, _| {
            if point.distance_squared(centre) < radius * radius {
                visit(index, point);
            }
        });
    }

    /// Visits each pixel in a level disc's bounding box, with its index, the point that it sees at
    /// `height`, and its number of rows from the box's middle.
    fn visit_bounding_box(
        &self,
        centre: Vec2,
        radius: f64,
        height: f64,
        mut visit: impl FnMut(usize, Vec2, f64),
    ) {
        let lens = self.optics.lens;
        let camera_position = self.optics.field_from_camera.position();
        // Far off the field the lens model folds back, and would paint a false image.
        if centre.distance(camera_position.truncate()) > camera_position.z {
            return;
        }
        let outline = (0..OUTLINE_POINTS).map(|step| {
            centre
                + direction(f64::from(step) * TAU / f64::from(OUTLINE_POINTS))
                    * radius
                    * OUTLINE_SCALE
        });
        let outline = outline.map(|point| self.optics.pixel_of(point, height).0);
        let (low, high) = outline
            .fold((Vec2::INFINITY, Vec2::NEG_INFINITY), |(low, high), p| (low.min(p), high.max(p)));
        // One pixel is added to round up, and one because a range excludes its end.
        let range = |low: f64, high: f64, limit: u32| {
            low as usize..((high + 2.0) as usize).min(limit as usize)
        };
        // A ray passes `height` at this fraction of the way from the floor to the camera.
        let toward_camera = height / camera_position.z;
        for row in range(low.y, high.y, lens.height) {
            for column in range(low.x, high.x, lens.width) {
                let index = row * lens.width as usize + column;
                let [x, y] = self.rays[index].floor;
                let point =
                    Vec2::new(x.into(), y.into()).lerp(camera_position.truncate(), toward_camera);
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
        let placements: Vec<(Vec2, Vec2)> =
            poses.iter().map(|pose| (pose.position(), direction(-pose.angle))).collect();
        let weight = 1.0 / poses.len() as f32;
        self.visit_bounding_box(
            poses[poses.len() / 2].position(),
            texture.half_side(),
            height,
            |index, point, rows| {
                let mut light = 0.0;
                let mut alpha = 0.0;
                for (centre, inverse_rotation) in &placements {
                    let [sample_light, sample_alpha] =
                        texture.sample(inverse_rotation.rotate(point - *centre - drift * rows));
                    light += sample_light * weight;
                    alpha += sample_alpha * weight;
                }
                pixels[index] = (f32::from(pixels[index]) * (1.0 - alpha)
                    + light * self.rays[index].white_level
                    + 0.5) as u8;
            },
        );
    }
}
