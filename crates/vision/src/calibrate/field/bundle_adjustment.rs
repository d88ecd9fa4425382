//! Bundle adjustment: one least-squares fit of all cameras and all anchors.
//!
//! A tape measure is coarser than a camera, so each anchor's measured position is only a prior.
//! Cameras that share an anchor then agree on where it is, and an anchor's measurement can be held
//! out, to see where the others put it.
//!
//! Anchors are markers fixed to the floor at measured positions. A `warp` is the homography from a
//! marker's unit square to the picture.

use std::ops::Range;

use botfield_arena::least_squares::{Problem, Solution};
use botfield_arena::site::Anchor;
use botfield_core::statistics::rms;
use botfield_core::{Pose, Vec2};

use crate::camera_model::FLOOR_HEIGHT;
use crate::{
    CalibratedCamera, CameraModel, Homography, Lens, PROBE_POINTS, Transform, Vec3, on_marker,
};

/// The standard deviation of a tape measurement that is uniform within ±3 mm, in metres.
const TAPE_SIGMA: f64 = 0.00175;
/// The standard deviation of a point on a marker, in pixels. It comes mostly from a floor and a
/// print that aren't flat.
pub(super) const PIXEL_SIGMA: f64 = 0.25;
/// A flat target fits a camera tilted one way almost as well as one tilted the other, so the
/// search starts from each of these tilts, in radians about x and y.
const TILTS: [[f64; 2]; 5] = [[0.0, 0.0], [0.6, 0.0], [-0.6, 0.0], [0.0, 0.6], [0.0, -0.6]];
/// With no lens file, the prior's standard deviation of the focal length's logarithm.
const LOG_FOCAL_SIGMA: f64 = 0.3;
/// With no lens file, the prior's standard deviation of k1.
const K1_SIGMA: f64 = 0.3;
/// With no lens file, the prior's standard deviation of k2.
const K2_SIGMA: f64 = 0.08;
/// With no lens file, the prior's standard deviation of the principal point, in picture widths.
const PRINCIPAL_POINT_SIGMA: f64 = 0.015;
/// The standard deviation of a camera's measured height, in metres. Its optical centre is somewhere
/// inside its case.
const HEIGHT_SIGMA: f64 = 0.02;
/// The relative standard deviation of the prints' common scale, since a printer shrinks a whole
/// page.
const PRINT_SCALE_SIGMA: f64 = 0.03;
/// The relative standard deviation of one anchor's size about that common scale.
const SIZE_SIGMA: f64 = 0.003;

// The parameter vector holds the logarithm of the prints' scale, then the anchors, then the
// cameras.

/// An anchor's parameters: its x and y offsets, its angle, and the logarithm of its scale.
const PER_ANCHOR: usize = 4;
/// A camera's parameters: its position, its rotation vector, and five intrinsics.
const PER_CAMERA: usize = 11;
/// How many of a camera's parameters are its position and its rotation vector.
const EXTRINSICS: usize = 6;
/// The index of the logarithm of the scale at which all anchors were printed.
const PRINT_SCALE: usize = 0;
/// The index of the angle among an anchor's parameters.
const ANCHOR_ANGLE: usize = 2;
/// The index of the scale's logarithm among an anchor's parameters.
const ANCHOR_SCALE: usize = 3;
/// The index of the height among a camera's parameters.
const CAMERA_HEIGHT: usize = 2;
/// A held-out position's standard deviation in metres, so large that its prior has no effect.
const HELD_OUT_SIGMA: f64 = 100.0;

/// A camera, and its observations of anchors.
#[derive(Debug, Clone)]
pub(super) struct ObservingCamera {
    pub lens: Lens,
    /// Whether the intrinsics are fitted too, with `lens` as the initial guess.
    pub lens_is_free: bool,
    /// The camera's measured height in metres, if the site file gives it.
    pub height: Option<f64>,
    /// The index of each anchor that the camera sees, with its homography.
    pub observations: Vec<(usize, Homography)>,
}

/// The data and the noise model of a bundle adjustment.
#[derive(Debug, Clone, Copy)]
pub(super) struct BundleAdjustment<'a> {
    pub anchors: &'a [Anchor],
    pub observers: &'a [ObservingCamera],
    /// The standard deviation of an anchor's measured x and y, in metres.
    pub tape_sigma: f64,
    /// The standard deviation of a point on a marker, in pixels.
    pub pixel_sigma: f64,
    /// The indices of the anchors whose measured positions are held out.
    pub held_out_anchors: &'a [usize],
}

impl<'a> BundleAdjustment<'a> {
    /// Returns an adjustment with the default noise of a tape measure and of detections.
    pub fn with_default_noise(anchors: &'a [Anchor], observers: &'a [ObservingCamera]) -> Self {
        Self {
            anchors,
            observers,
            tape_sigma: TAPE_SIGMA,
            pixel_sigma: PIXEL_SIGMA,
            held_out_anchors: &[],
        }
    }

    fn parameter_count(self) -> usize {
        self.anchor_start(self.anchors.len()) + PER_CAMERA * self.observers.len()
    }

    /// Returns the index of an anchor's first parameter.
    fn anchor_start(self, anchor: usize) -> usize {
        1 + PER_ANCHOR * anchor
    }

    /// Returns the indices of an anchor's x and y offsets.
    pub fn offset_indices(self, anchor: usize) -> [usize; 2] {
        [0, 1].map(|axis| self.anchor_start(anchor) + axis)
    }

    /// Returns the indices of a camera's free parameters.
    pub fn camera_indices(self, camera: usize) -> Range<usize> {
        let start = self.anchor_start(self.anchors.len()) + PER_CAMERA * camera;
        start..start + if self.observers[camera].lens_is_free { PER_CAMERA } else { EXTRINSICS }
    }

    /// Returns the offset from an anchor's measured position to its fitted one, in metres.
    pub fn offset(self, values: &[f64], anchor: usize) -> Vec2 {
        Vec2::from_slice(&values[self.anchor_start(anchor)..])
    }

    /// Returns an anchor's fitted side, in metres.
    pub fn size(self, values: &[f64], anchor: usize) -> f64 {
        self.anchors[anchor].size * values[self.anchor_start(anchor) + ANCHOR_SCALE].exp()
    }

    /// Returns a camera's position and rotation vector.
    pub fn extrinsics(self, values: &[f64], camera: usize) -> (Vec3, Vec3) {
        let values = &values[self.camera_indices(camera)];
        (Vec3::from_slice(values), Vec3::from_slice(&values[3..]))
    }

    /// Returns a camera's fitted model.
    pub fn camera(self, values: &[f64], camera: usize) -> CameraModel {
        let (position, rotation_vector) = self.extrinsics(values, camera);
        let mut lens = self.observers[camera].lens;
        if let [_, _, _, _, _, _, log_focal_ratio, k1, k2, right, down] =
            values[self.camera_indices(camera)]
        {
            (lens.fx, lens.fy) = (lens.fx * log_focal_ratio.exp(), lens.fy * log_focal_ratio.exp());
            (lens.cx, lens.cy) =
                (lens.centre() + Vec2::new(right, down) * f64::from(lens.width)).into();
            lens.distortion[..2].copy_from_slice(&[k1, k2]);
        }
        CameraModel { lens, field_from_camera: Transform::overhead(position, rotation_vector) }
    }

    /// Returns a camera's RMS reprojection error, in pixels.
    pub fn reprojection_error(self, values: &[f64], camera: usize) -> f64 {
        let observations = self.observers[camera].observations.iter();
        rms(observations
            .flat_map(|observation| self.residuals(values, camera, *observation))
            .map(Vec2::length))
    }

    /// Returns the reprojection errors of one camera's observation of one anchor, in pixels.
    fn residuals(
        self,
        values: &[f64],
        camera: usize,
        (anchor, seen): (usize, Homography),
    ) -> [Vec2; 4] {
        let model = self.camera(values, camera);
        let Anchor { x, y, .. } = self.anchors[anchor];
        let pose = Pose::at(
            Vec2::new(x, y) + self.offset(values, anchor),
            values[self.anchor_start(anchor) + ANCHOR_ANGLE],
        );
        let size = self.size(values, anchor);
        // Compare the predicted and the seen pixels at four fixed points within the marker.
        PROBE_POINTS.map(|probe| {
            model.pixel_of(on_marker(pose, probe * size), FLOOR_HEIGHT).0 - seen.pixel(probe).0
        })
    }

    /// Returns the local optimum near `start`.
    pub fn refit(self, start: &[f64]) -> Solution {
        self.problem(0..self.observers.len()).minimise(start.to_vec())
    }

    /// Returns the best fit from several starts, with each camera above the floor.
    pub fn fit(self) -> Option<Solution> {
        let mut values = vec![0.0; self.parameter_count()];
        for camera in 0..self.observers.len() {
            let problem = self.problem(camera..camera + 1);
            let height = self.camera_indices(camera).start + CAMERA_HEIGHT;
            let fits = self.starts(camera, &values)?.map(|start| problem.minimise(start));
            let above_the_floor =
                fits.into_iter().filter(|fit| fit.values[height] > 0.0 && fit.cost.is_finite());
            values = above_the_floor.min_by(|a, b| a.cost.total_cmp(&b.cost))?.values;
        }
        Some(self.refit(&values))
    }

    /// Rebuilds a saved fit without optimising. Each of `self.observers` must have its calibrated
    /// lens.
    pub fn restore(self, cameras: &[CalibratedCamera]) -> Solution {
        let mut values = vec![0.0; self.parameter_count()];
        for (index, camera) in cameras.iter().enumerate() {
            let at = self.camera_indices(index).start;
            let [k1, k2, ..] = camera.lens.distortion;
            let parameters =
                [&camera.position[..], &camera.rotation_vector, &[0.0, k1, k2]].concat();
            values[at..at + parameters.len()].copy_from_slice(&parameters);
            for (anchor, warp) in &self.observers[index].observations {
                let seen = camera.model().fit_square(*warp, FLOOR_HEIGHT);
                values[self.anchor_start(*anchor) + ANCHOR_ANGLE] =
                    seen.map_or(0.0, |(pose, _)| pose.angle);
            }
        }
        self.problem(0..self.observers.len()).linearise(values)
    }

    /// Builds the least-squares problem of all anchors and of the cameras with these indices.
    fn problem(self, cameras: Range<usize>) -> Problem<'a> {
        let mut problem = Problem::default();
        problem.add_prior(PRINT_SCALE, 0.0, PRINT_SCALE_SIGMA);
        for anchor in 0..self.anchors.len() {
            let tape_sigma = if self.held_out_anchors.contains(&anchor) {
                HELD_OUT_SIGMA
            } else {
                self.tape_sigma
            };
            self.offset_indices(anchor)
                .into_iter()
                .for_each(|axis| problem.add_prior(axis, 0.0, tape_sigma));
            // A robust loss keeps a mistyped size from distorting the fit.
            let size = self.anchor_start(anchor) + ANCHOR_SCALE;
            problem.add([PRINT_SCALE, size], move |values| {
                vec![2.0 * ((values[size] - values[PRINT_SCALE]) / (2.0 * SIZE_SIGMA)).asinh()]
            });
        }
        for camera in cameras {
            let observer = &self.observers[camera];
            let parameters = self.camera_indices(camera);
            let lens_sigmas =
                [LOG_FOCAL_SIGMA, K1_SIGMA, K2_SIGMA, PRINCIPAL_POINT_SIGMA, PRINCIPAL_POINT_SIGMA];
            for (parameter, deviation) in parameters.clone().skip(EXTRINSICS).zip(lens_sigmas) {
                problem.add_prior(parameter, 0.0, deviation);
            }
            if let Some(height) = observer.height.filter(|_| observer.lens_is_free) {
                problem.add_prior(parameters.start + CAMERA_HEIGHT, height, HEIGHT_SIGMA);
            }
            for &observation in &observer.observations {
                let anchor = self.anchor_start(observation.0);
                problem.add(parameters.clone().chain(anchor..anchor + PER_ANCHOR), move |values| {
                    self.residuals(values, camera, observation)
                        .iter()
                        .flat_map(|residual| (*residual / self.pixel_sigma).to_array())
                        .collect()
                });
            }
        }
        problem
    }

    /// Returns a copy of `values` for each of the initial tilts, with one camera's pose estimated
    /// from a similarity transform between the anchors' seen and measured positions.
    fn starts(self, camera: usize, values: &[f64]) -> Option<[Vec<f64>; TILTS.len()]> {
        let ObservingCamera { lens, observations, .. } = &self.observers[camera];
        // Seen from 1 m straight above, the anchors' layout is right up to a similarity transform,
        // whose scale is the camera's true distance.
        let unit_height_camera = CameraModel {
            lens: *lens,
            field_from_camera: Transform::overhead(Vec3::Z, Vec3::ZERO),
        };
        let seen = observations.iter().map(|(anchor, warp)| {
            Some((*anchor, unit_height_camera.fit_square(*warp, FLOOR_HEIGHT)?.0))
        });
        let seen: Vec<(usize, Pose)> = seen.collect::<Option<_>>()?;
        let pairs = || {
            let trusted = seen.iter().filter(|(anchor, _)| !self.held_out_anchors.contains(anchor));
            trusted.map(|(anchor, pose)| {
                (pose.position(), Vec2::new(self.anchors[*anchor].x, self.anchors[*anchor].y))
            })
        };
        let count = pairs().count() as f64;
        let (seen_centre, measured_centre) = pairs()
            .fold((Vec2::ZERO, Vec2::ZERO), |sum, (a, b)| (sum.0 + a / count, sum.1 + b / count));
        // The rotation and the scale that map one set of points onto the other, as a complex
        // number.
        let correlation: Vec2 = pairs()
            .map(|(a, b)| {
                Vec2::new(
                    (a - seen_centre).dot(b - measured_centre),
                    (a - seen_centre).perp_dot(b - measured_centre),
                )
            })
            .sum();
        let similarity =
            correlation / pairs().map(|(a, _)| (a - seen_centre).length_squared()).sum::<f64>();
        let yaw = similarity.to_angle();
        let translation = measured_centre - similarity.rotate(seen_centre);
        let mut values = values.to_vec();
        for (anchor, pose) in &seen {
            let at = self.anchor_start(*anchor);
            let Anchor { x, y, .. } = self.anchors[*anchor];
            let offset = translation + similarity.rotate(pose.position()) - Vec2::new(x, y);
            let offset = if self.held_out_anchors.contains(anchor) { offset } else { Vec2::ZERO };
            values[at..at + 3].copy_from_slice(&[offset.x, offset.y, pose.angle + yaw]);
        }
        let at = self.camera_indices(camera).start;
        Some(TILTS.map(|[x, y]| {
            let position = translation.extend(0.0)
                + Vec3::new(y.sin(), -x.sin(), x.hypot(y).cos()) * similarity.length();
            let rotation_vector = Transform::combined_turn(Vec3::new(x, y, 0.0), yaw);
            values[at..at + EXTRINSICS]
                .copy_from_slice([position.to_array(), rotation_vector.to_array()].as_flattened());
            values.clone()
        }))
    }
}
