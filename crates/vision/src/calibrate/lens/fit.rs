//! The lens, and the board's pose in each photo, that put its points where they were seen.

use botfield_arena::least_squares::{Problem, Solution};
use botfield_core::Vec2;
use nalgebra::{SMatrix, SVector};

use super::album::Photo;
use super::corners::Points;
use crate::{Lens, LensModel, Point, Transform, Vec3};

/// In picture widths, from a fisheye to a long lens.
const FOCAL_GUESSES: [f64; 4] = [0.35, 0.6, 1.0, 2.0];
/// The standard deviation in pixels of a corner in a good photo.
pub(super) const CORNER_NOISE: f64 = 0.1;

// The parameters: the logarithm of fx, k1, that of fy over fx, the centre, the other coefficients,
// and then each photo's camera position and turn.
const ROUGH: usize = 2;
const LENS: usize = 9;
const POSE: usize = 6;

#[derive(Clone, Copy)]
pub(super) struct Fitting<'a> {
    pub model: LensModel,
    pub size: (u32, u32),
    pub photos: &'a [Photo],
}

impl<'a> Fitting<'a> {
    pub fn lens(self, values: &[f64]) -> Lens {
        let width = f64::from(self.size.0);
        let mut lens = Lens::centred(self.size.0, self.size.1, width * values[0].exp(), values[1]);
        (lens.cx, lens.cy) = (lens.centre() + Vec2::from_slice(&values[3..]) * width).into();
        lens.distortion[1..5].copy_from_slice(&values[5..LENS]);
        Lens { fy: lens.fx * values[2].exp(), model: self.model, ..lens }
    }

    /// In pixels, for each point of a photo.
    pub fn misses(self, values: &[f64], photo: usize) -> impl Iterator<Item = Vec2> + use<'a> {
        let (lens, pose) = (self.lens(values), &values[LENS + POSE * photo..]);
        let camera_from_board =
            Transform::overhead(Vec3::from_slice(pose), Vec3::from_slice(&pose[3..])).inverse();
        let points = self.photos[photo].points.iter();
        points.map(move |(place, seen)| {
            lens.project(camera_from_board * Point::above(y_up(*place), 0.0)).0 - seen.0
        })
    }

    pub fn fit(self) -> Option<Solution> {
        // A few photos are enough to choose among the guesses.
        let few = Self { photos: &self.photos[..self.photos.len().min(6)], ..self };
        let rough = FOCAL_GUESSES
            .into_iter()
            .filter_map(|focal| Some(few.problem(ROUGH).minimise(few.start([focal.ln(), 0.0])?)));
        let best = rough.min_by(|a, b| a.cost.total_cmp(&b.cost))?;
        let start = self
            .start([best.values[0], best.values[1]])
            .or_else(|| self.start([best.values[0], 0.0]))?;
        Some(self.refit(self.problem(ROUGH).minimise(start).values))
            .filter(|fit| fit.cost.is_finite())
    }

    pub fn refit(self, start: Vec<f64>) -> Solution {
        self.problem(if self.model == LensModel::Fisheye { LENS - 1 } else { LENS }).minimise(start)
    }

    /// With the first `free` of the lens's parameters.
    fn problem(self, free: usize) -> Problem<'a> {
        let mut problem = Problem::default();
        for photo in 0..self.photos.len() {
            let pose = LENS + POSE * photo;
            problem.add((0..free).chain(pose..pose + POSE), move |values| {
                self.misses(values, photo)
                    .flat_map(|miss| (miss / CORNER_NOISE).to_array())
                    .collect()
            });
        }
        problem
    }

    fn start(self, rough: [f64; ROUGH]) -> Option<Vec<f64>> {
        let mut values = rough.to_vec();
        values.resize(LENS, 0.0);
        let lens = self.lens(&values);
        for photo in self.photos {
            let (position, turn) = pose_of(&lens, &photo.points)?;
            values.extend(position.to_array().into_iter().chain(turn.to_array()));
        }
        Some(values)
    }
}

fn y_up(place: Vec2) -> Vec2 {
    Vec2::new(place.x, -place.y)
}

/// From the projection that carries the board onto its rays.
fn pose_of(lens: &Lens, points: &Points) -> Option<(Vec3, Vec3)> {
    let middle = points.iter().map(|(place, _)| y_up(*place)).sum::<Vec2>() / points.len() as f64;
    let (mut normal, mut known) = (SMatrix::<f64, 8, 8>::zeros(), SVector::<f64, 8>::zeros());
    for (place, pixel) in points {
        let Some(ray) = lens.ray(*pixel) else { continue };
        let (Vec2 { x, y }, Vec3 { x: u, y: v, .. }) = (y_up(*place) - middle, ray.direction);
        for (row, value) in [
            ([x, y, 1.0, 0.0, 0.0, 0.0, -u * x, -u * y], u),
            ([0.0, 0.0, 0.0, x, y, 1.0, -v * x, -v * y], v),
        ] {
            let row = SVector::from(row);
            (normal, known) = (normal + row * row.transpose(), known + row * value);
        }
    }
    let h = normal.cholesky()?.solve(&known);
    let (x_axis, y_axis) = (Vec3::new(h[0], h[3], h[6]), Vec3::new(h[1], h[4], h[7]));
    let scale = (x_axis.length() * y_axis.length()).sqrt();
    let (position, turn) = Transform::seeing(Vec3::new(h[2], h[5], 1.0) / scale, x_axis, y_axis);
    Some((position + middle.extend(0.0), turn))
}
