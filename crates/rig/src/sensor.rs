//! What each of the camera's pixels looks at, through its lens.

use std::f64::consts::TAU;

use botfield_core::{Pose, Vec2, direction};
use botfield_vision::{CameraModel, Pixel};

use super::sprite::Sprite;

pub(super) struct Sensor {
    pub optics: CameraModel,
    rays: Vec<PixelRay>,
}

#[derive(Clone, Copy)]
struct PixelRay {
    /// Where it meets the floor.
    floor: [f32; 2],
    /// The grey level that it gives to white.
    gain: f32,
}

impl Sensor {
    pub fn new(optics: CameraModel) -> Self {
        let (lens, position) = (optics.lens, optics.field_from_camera.position());
        let pixels = (0..lens.height).flat_map(|row| {
            (0..lens.width).map(move |column| Vec2::new(column.into(), row.into()))
        });
        let rays = pixels.map(|pixel| {
            let Some(place) = optics.place_of(Pixel(pixel), 0.0) else {
                return PixelRay { floor: [0.0; 2], gain: 0.0 };
            };
            let slope = (place - position.truncate()) / position.z;
            PixelRay {
                floor: [place.x as f32, place.y as f32],
                gain: (255.0 / (1.0 + 0.8 * slope.length_squared())) as f32,
            }
        });
        Self { optics, rays: rays.collect() }
    }

    pub fn expose(&self, shade: impl Fn(Vec2) -> f32) -> Vec<u8> {
        self.floor_places()
            .zip(&self.rays)
            .map(|(place, ray)| (shade(place) * ray.gain) as u8)
            .collect()
    }

    /// Where each pixel's ray meets the floor.
    pub fn floor_places(&self) -> impl Iterator<Item = Vec2> {
        self.rays.iter().map(|ray| Vec2::new(ray.floor[0].into(), ray.floor[1].into()))
    }

    /// Visits the index and the place of each pixel that looks at a level disc.
    pub fn within_disc(
        &self,
        centre: Vec2,
        radius: f64,
        height: f64,
        mut visit: impl FnMut(usize, Vec2),
    ) {
        self.around(centre, radius, height, |index, place, _| {
            if place.distance_squared(centre) < radius * radius {
                visit(index, place);
            }
        });
    }

    /// The same for the box around it, and with the rows from its middle.
    fn around(
        &self,
        centre: Vec2,
        radius: f64,
        height: f64,
        mut visit: impl FnMut(usize, Vec2, f64),
    ) {
        let (lens, position) = (self.optics.lens, self.optics.field_from_camera.position());
        // Far off the field the lens model folds back, and would paint a ghost.
        if centre.distance(position.truncate()) > position.z {
            return;
        }
        let outline =
            (0..12).map(|step| centre + direction(f64::from(step) * TAU / 12.0) * radius * 1.05);
        let outline = outline.map(|place| self.optics.pixel_of(place, height).0);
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
                let place = Vec2::new(x.into(), y.into()).lerp(position.truncate(), toward_camera);
                visit(index, place, row as f64 - (low.y + high.y) / 2.0);
            }
        }
    }

    /// Paints a level sprite at `height`, as the mean of its poses. It moves by `drift` with each row.
    pub fn stamp(
        &self,
        pixels: &mut [u8],
        sprite: &Sprite,
        poses: &[Pose],
        height: f64,
        drift: Vec2,
    ) {
        let frames: Vec<(Vec2, Vec2)> =
            poses.iter().map(|pose| (pose.position(), direction(-pose.angle))).collect();
        let share = 1.0 / poses.len() as f32;
        self.around(
            poses[poses.len() / 2].position(),
            sprite.reach(),
            height,
            |index, place, rows| {
                let (mut light, mut cover) = (0.0, 0.0);
                for (centre, unturn) in &frames {
                    let sample = sprite.sample(unturn.rotate(place - *centre - drift * rows));
                    (light, cover) = (light + sample[0] * share, cover + sample[1] * share);
                }
                pixels[index] = (f32::from(pixels[index]) * (1.0 - cover)
                    + light * self.rays[index].gain
                    + 0.5) as u8;
            },
        );
    }
}
