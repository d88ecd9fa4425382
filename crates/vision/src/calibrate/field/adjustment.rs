//! One fit of all cameras and all anchors.
//!
//! A tape is coarser than a camera, so an anchor may lie a little off its measured place. Cameras
//! that share an anchor then agree on where it is, and an anchor's measurement can be left out, to
//! see where the others put it.

use std::ops::Range;

use botfield_arena::least_squares::{Problem, Solution};
use botfield_arena::site::Anchor;
use botfield_core::statistics::rms;
use botfield_core::{Pose, Vec2};

use super::{POINT_NOISE, TAPE};
use crate::{CalibratedCamera, CameraModel, Lens, PROBES, Transform, Vec3, Warp, on_marker};

/// A flat target fits a camera tilted one way almost as well as one tilted the other, so the
/// search starts from each of these tilts, in radians about x and y.
const TILTS: [[f64; 2]; 5] = [[0.0, 0.0], [0.6, 0.0], [-0.6, 0.0], [0.0, 0.6], [0.0, -0.6]];
/// With no lens file, how far these may be from a typical webcam's: the focal length's logarithm,
/// k1, k2, and the centre's x and y in picture widths.
const LENS_DEVIATIONS: [f64; 5] = [0.3, 0.3, 0.08, 0.015, 0.015];
/// Metres, for a camera's measured height. Its optical centre is somewhere inside its case.
const HEIGHT_DEVIATION: f64 = 0.02;
/// Printers shrink a page, and all its markers alike. In parts of their size.
const PRINT_DEVIATION: f64 = 0.03;
const SIZE_DEVIATION: f64 = 0.003;

// The parameters: the prints' scale; each anchor's offset, angle and size; each camera's position,
// turn and lens.
const PER_ANCHOR: usize = 4;
const PER_CAMERA: usize = 11;

/// A camera, and the anchors that it sees by their index.
#[derive(Debug, Clone)]
pub(super) struct Station {
    pub lens: Lens,
    /// Whether `lens` is only a guess.
    pub lens_is_free: bool,
    pub height: Option<f64>,
    pub sightings: Vec<(usize, Warp)>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Adjustment<'a> {
    pub anchors: &'a [Anchor],
    pub stations: &'a [Station],
    /// The deviation of an anchor's x and y, in metres.
    pub tape: f64,
    /// That of a point on a marker, in pixels.
    pub point_noise: f64,
    /// The anchors whose measurements are left out.
    pub doubted: &'a [usize],
}

impl<'a> Adjustment<'a> {
    /// It believes each measurement as far as a tape allows.
    pub fn by_tape(anchors: &'a [Anchor], stations: &'a [Station]) -> Self {
        Self { anchors, stations, tape: TAPE, point_noise: POINT_NOISE, doubted: &[] }
    }

    fn parameter_count(self) -> usize {
        self.anchor_at(self.anchors.len()) + PER_CAMERA * self.stations.len()
    }

    fn anchor_at(self, anchor: usize) -> usize {
        1 + PER_ANCHOR * anchor
    }

    pub fn offset_of(self, anchor: usize) -> [usize; 2] {
        [0, 1].map(|axis| self.anchor_at(anchor) + axis)
    }

    /// The parameters of a camera that are fitted.
    pub fn camera_at(self, camera: usize) -> Range<usize> {
        let start = self.anchor_at(self.anchors.len()) + PER_CAMERA * camera;
        start..start + if self.stations[camera].lens_is_free { PER_CAMERA } else { 6 }
    }

    /// From an anchor's measured place to its fitted one.
    pub fn offset(self, values: &[f64], anchor: usize) -> Vec2 {
        Vec2::from_slice(&values[self.anchor_at(anchor)..])
    }

    pub fn size(self, values: &[f64], anchor: usize) -> f64 {
        self.anchors[anchor].size * values[self.anchor_at(anchor) + 3].exp()
    }

    /// A camera's position and turn.
    pub fn placement(self, values: &[f64], camera: usize) -> (Vec3, Vec3) {
        let values = &values[self.camera_at(camera)];
        (Vec3::from_slice(values), Vec3::from_slice(&values[3..]))
    }

    pub fn camera(self, values: &[f64], camera: usize) -> CameraModel {
        let ((position, turn), mut lens) =
            (self.placement(values, camera), self.stations[camera].lens);
        if let [_, _, _, _, _, _, zoom, k1, k2, right, down] = values[self.camera_at(camera)] {
            (lens.fx, lens.fy) = (lens.fx * zoom.exp(), lens.fy * zoom.exp());
            (lens.cx, lens.cy) =
                (lens.centre() + Vec2::new(right, down) * f64::from(lens.width)).into();
            lens.distortion[..2].copy_from_slice(&[k1, k2]);
        }
        CameraModel { lens, field_from_camera: Transform::overhead(position, turn) }
    }

    /// The RMS pixels by which a camera's anchors differ from the fit.
    pub fn misfit(self, values: &[f64], camera: usize) -> f64 {
        let sightings = self.stations[camera].sightings.iter();
        rms(sightings.flat_map(|sighting| self.misses(values, camera, *sighting)).map(Vec2::length))
    }

    fn misses(self, values: &[f64], camera: usize, (anchor, seen): (usize, Warp)) -> [Vec2; 4] {
        let (model, Anchor { x, y, .. }) = (self.camera(values, camera), self.anchors[anchor]);
        let pose = Pose::at(
            Vec2::new(x, y) + self.offset(values, anchor),
            values[self.anchor_at(anchor) + 2],
        );
        let size = self.size(values, anchor);
        PROBES
            .map(|probe| model.pixel_of(on_marker(pose, probe * size), 0.0).0 - seen.pixel(probe).0)
    }

    /// The best fit near `start`.
    pub fn refit(self, start: &[f64]) -> Solution {
        self.problem(0..self.stations.len()).minimise(start.to_vec())
    }

    /// The best fit of all, with each camera above the floor.
    pub fn fit(self) -> Option<Solution> {
        let mut values = vec![0.0; self.parameter_count()];
        for camera in 0..self.stations.len() {
            let (problem, height) =
                (self.problem(camera..camera + 1), self.camera_at(camera).start + 2);
            let fits = self.starts(camera, &values)?.map(|start| problem.minimise(start));
            let above_the_floor =
                fits.into_iter().filter(|fit| fit.values[height] > 0.0 && fit.cost.is_finite());
            values = above_the_floor.min_by(|a, b| a.cost.total_cmp(&b.cost))?.values;
        }
        Some(self.refit(&values))
    }

    /// An earlier fit, with no new search. Each station must have its calibrated camera's lens.
    pub fn restore(self, cameras: &[CalibratedCamera]) -> Solution {
        let mut values = vec![0.0; self.parameter_count()];
        for (index, camera) in cameras.iter().enumerate() {
            let (at, [k1, k2, ..]) = (self.camera_at(index).start, camera.lens.distortion);
            let own = [&camera.position[..], &camera.turn, &[0.0, k1, k2]].concat();
            values[at..at + own.len()].copy_from_slice(&own);
            for (anchor, warp) in &self.stations[index].sightings {
                let seen = camera.model().fit_square(*warp, 0.0);
                values[self.anchor_at(*anchor) + 2] = seen.map_or(0.0, |(pose, _)| pose.angle);
            }
        }
        self.problem(0..self.stations.len()).linearise(values)
    }

    fn problem(self, cameras: Range<usize>) -> Problem<'a> {
        let mut problem = Problem::default();
        problem.expect(0, 0.0, PRINT_DEVIATION);
        for anchor in 0..self.anchors.len() {
            let tape = if self.doubted.contains(&anchor) { 100.0 } else { self.tape };
            self.offset_of(anchor).into_iter().for_each(|axis| problem.expect(axis, 0.0, tape));
            // A size that is plainly mistyped lets go, and doesn't bend the fit.
            let size = self.anchor_at(anchor) + 3;
            problem.add([0, size], move |values| {
                vec![2.0 * ((values[size] - values[0]) / (2.0 * SIZE_DEVIATION)).asinh()]
            });
        }
        for camera in cameras {
            let (station, parameters) = (&self.stations[camera], self.camera_at(camera));
            for (parameter, deviation) in parameters.clone().skip(6).zip(LENS_DEVIATIONS) {
                problem.expect(parameter, 0.0, deviation);
            }
            if let Some(height) = station.height.filter(|_| station.lens_is_free) {
                problem.expect(parameters.start + 2, height, HEIGHT_DEVIATION);
            }
            for &sighting in &station.sightings {
                let anchor = self.anchor_at(sighting.0);
                problem.add(parameters.clone().chain(anchor..anchor + PER_ANCHOR), move |values| {
                    self.misses(values, camera, sighting)
                        .iter()
                        .flat_map(|miss| (*miss / self.point_noise).to_array())
                        .collect()
                });
            }
        }
        problem
    }

    /// `values`, with a camera at each of the tilts over where it would be if it looked straight down.
    fn starts(self, camera: usize, values: &[f64]) -> Option<[Vec<f64>; TILTS.len()]> {
        let Station { lens, sightings, .. } = &self.stations[camera];
        let trial = CameraModel {
            lens: *lens,
            field_from_camera: Transform::overhead(Vec3::Z, Vec3::ZERO),
        };
        let seen =
            sightings.iter().map(|(anchor, warp)| Some((*anchor, trial.fit_square(*warp, 0.0)?.0)));
        let seen: Vec<(usize, Pose)> = seen.collect::<Option<_>>()?;
        let pairs = || {
            let trusted = seen.iter().filter(|(anchor, _)| !self.doubted.contains(anchor));
            trusted.map(|(anchor, pose)| {
                (pose.position(), Vec2::new(self.anchors[*anchor].x, self.anchors[*anchor].y))
            })
        };
        let count = pairs().count() as f64;
        let (from, to) = pairs()
            .fold((Vec2::ZERO, Vec2::ZERO), |sum, (a, b)| (sum.0 + a / count, sum.1 + b / count));
        // The turn and the scale that carry one set of points onto the other, as a complex number.
        let agreement: Vec2 = pairs()
            .map(|(a, b)| Vec2::new((a - from).dot(b - to), (a - from).perp_dot(b - to)))
            .sum();
        let similarity = agreement / pairs().map(|(a, _)| (a - from).length_squared()).sum::<f64>();
        let (yaw, target, mut values) =
            (similarity.to_angle(), to - similarity.rotate(from), values.to_vec());
        for (anchor, pose) in &seen {
            let (at, Anchor { x, y, .. }) = (self.anchor_at(*anchor), self.anchors[*anchor]);
            let offset = target + similarity.rotate(pose.position()) - Vec2::new(x, y);
            let offset = if self.doubted.contains(anchor) { offset } else { Vec2::ZERO };
            values[at..at + 3].copy_from_slice(&[offset.x, offset.y, pose.angle + yaw]);
        }
        let at = self.camera_at(camera).start;
        Some(TILTS.map(|[x, y]| {
            let position = target.extend(0.0)
                + Vec3::new(y.sin(), -x.sin(), x.hypot(y).cos()) * similarity.length();
            let turn = Transform::combined_turn(Vec3::new(x, y, 0.0), yaw);
            values[at..at + 6]
                .copy_from_slice([position.to_array(), turn.to_array()].as_flattened());
            values.clone()
        }))
    }
}
