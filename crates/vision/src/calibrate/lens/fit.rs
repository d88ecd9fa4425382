//! Fits the intrinsics and the board's pose in each view, by minimising the reprojection error.

use botfield_arena::least_squares::{Problem, Solution};
use botfield_core::Vec2;
use nalgebra::{SMatrix, SVector};

use super::corners::Correspondences;
use super::views::BoardView;
use crate::{Lens, LensModel, Point, Transform, Vec3};

/// The initial focal lengths that are tried, in picture widths, from a fisheye to a long lens.
const FOCAL_GUESSES: [f64; 4] = [0.35, 0.6, 1.0, 2.0];
/// The standard deviation in pixels of a corner in a good photo.
pub(super) const CORNER_NOISE: f64 = 0.1;

// The parameter vector holds ln(fx / width), k1, ln(fy / fx), the principal point's offset, the
// other distortion coefficients, and then each view's camera position and rotation vector.

/// How many parameters the first, coarse fit frees: the focal length and k1.
const COARSE_PARAMETERS: usize = 2;
const LENS_PARAMETERS: usize = 9;
const POSE_PARAMETERS: usize = 6;
/// How many views are enough to choose among the initial focal lengths.
const VIEWS_PER_GUESS: usize = 6;

/// The least-squares problem of fitting one lens model to a set of views.
#[derive(Clone, Copy)]
pub(super) struct IntrinsicsProblem<'a> {
    pub model: LensModel,
    pub size: (u32, u32),
    pub board_views: &'a [BoardView],
}

impl<'a> IntrinsicsProblem<'a> {
    /// Returns the lens that a parameter vector describes.
    pub fn lens(self, values: &[f64]) -> Lens {
        let width = f64::from(self.size.0);
        let mut lens = Lens::centred(self.size.0, self.size.1, width * values[0].exp(), values[1]);
        (lens.cx, lens.cy) = (lens.centre() + Vec2::from_slice(&values[3..]) * width).into();
        lens.distortion[1..5].copy_from_slice(&values[5..LENS_PARAMETERS]);
        Lens { fy: lens.fx * values[2].exp(), model: self.model, ..lens }
    }

    /// Returns the reprojection error of each point of one view, in pixels.
    pub fn reprojection_errors(
        self,
        values: &[f64],
        board_view: usize,
    ) -> impl Iterator<Item = Vec2> + use<'a> {
        let lens = self.lens(values);
        let pose = &values[LENS_PARAMETERS + POSE_PARAMETERS * board_view..];
        let camera_from_board =
            Transform::overhead(Vec3::from_slice(pose), Vec3::from_slice(&pose[3..])).inverse();
        let points = self.board_views[board_view].points.iter();
        points.map(move |(place, seen)| {
            lens.project(camera_from_board * Point::above(y_up(*place), 0.0)).0 - seen.0
        })
    }

    /// Fits from scratch: first coarsely from each initial focal length, and then in full.
    pub fn fit(self) -> Option<Solution> {
        let few_views = Self {
            board_views: &self.board_views[..self.board_views.len().min(VIEWS_PER_GUESS)],
            ..self
        };
        let rough = FOCAL_GUESSES.into_iter().filter_map(|focal| {
            Some(
                few_views
                    .problem(COARSE_PARAMETERS)
                    .minimise(few_views.initial_values([focal.ln(), 0.0])?),
            )
        });
        let best = rough.min_by(|a, b| a.cost.total_cmp(&b.cost))?;
        let log_focal = best.values[0];
        let k1 = best.values[1];
        let start = self
            .initial_values([log_focal, k1])
            .or_else(|| self.initial_values([log_focal, 0.0]))?;
        Some(self.refit(self.problem(COARSE_PARAMETERS).minimise(start).values))
            .filter(|fit| fit.cost.is_finite())
    }

    /// Fits every parameter from `start`. A fisheye has one distortion coefficient fewer.
    pub fn refit(self, start: Vec<f64>) -> Solution {
        self.problem(if self.model == LensModel::Fisheye {
            LENS_PARAMETERS - 1
        } else {
            LENS_PARAMETERS
        })
        .minimise(start)
    }

    /// Builds the problem over all poses and the first `free` of the lens's parameters.
    fn problem(self, free: usize) -> Problem<'a> {
        let mut problem = Problem::default();
        for board_view in 0..self.board_views.len() {
            let pose = LENS_PARAMETERS + POSE_PARAMETERS * board_view;
            problem.add((0..free).chain(pose..pose + POSE_PARAMETERS), move |values| {
                self.reprojection_errors(values, board_view)
                    .flat_map(|residual| (residual / CORNER_NOISE).to_array())
                    .collect()
            });
        }
        problem
    }

    /// Returns an initial parameter vector, with each view's pose estimated through a coarse lens.
    fn initial_values(self, rough: [f64; COARSE_PARAMETERS]) -> Option<Vec<f64>> {
        let mut values = rough.to_vec();
        values.resize(LENS_PARAMETERS, 0.0);
        let lens = self.lens(&values);
        for board_view in self.board_views {
            let (position, rotation_vector) = estimate_camera_pose(&lens, &board_view.points)?;
            values.extend(position.to_array().into_iter().chain(rotation_vector.to_array()));
        }
        Some(values)
    }
}

/// Converts a point on the board from y down to y up, so that the board can stand for the floor.
fn y_up(place: Vec2) -> Vec2 {
    Vec2::new(place.x, -place.y)
}

/// Estimates the camera's position and rotation vector from the homography between the board and
/// the undistorted points, which is found by the direct linear transform.
fn estimate_camera_pose(lens: &Lens, points: &Correspondences) -> Option<(Vec3, Vec3)> {
    let middle = points.iter().map(|(place, _)| y_up(*place)).sum::<Vec2>() / points.len() as f64;
    let mut normal = SMatrix::<f64, 8, 8>::zeros();
    let mut right_hand_side = SVector::<f64, 8>::zeros();
    for (place, pixel) in points {
        let Some(ray) = lens.ray(*pixel) else { continue };
        let Vec2 { x, y } = y_up(*place) - middle;
        let Vec3 { x: u, y: v, .. } = ray.direction;
        for (row, value) in [
            ([x, y, 1.0, 0.0, 0.0, 0.0, -u * x, -u * y], u),
            ([0.0, 0.0, 0.0, x, y, 1.0, -v * x, -v * y], v),
        ] {
            let row = SVector::from(row);
            normal += row * row.transpose();
            right_hand_side += row * value;
        }
    }
    let h = normal.cholesky()?.solve(&right_hand_side);
    let x_axis = Vec3::new(h[0], h[3], h[6]);
    let y_axis = Vec3::new(h[1], h[4], h[7]);
    let scale = (x_axis.length() * y_axis.length()).sqrt();
    let (position, rotation_vector) =
        Transform::from_field_axes(Vec3::new(h[2], h[5], 1.0) / scale, x_axis, y_axis);
    Some((position + middle.extend(0.0), rotation_vector))
}
