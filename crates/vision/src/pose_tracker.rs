//! Turns one camera's frames into field poses of the site's markers and balls.
//!
//! The site is the arena's setup, as its site file describes it. Its anchors are markers fixed to
//! the floor, which show whether the camera has moved. A body is the robot or obstacle that carries
//! a marker. A print is one physical copy of a marker. A `warp` is the homography from a marker's
//! unit square to the picture.

use botfield_arena::site::{Camera, Marker, Site};
use botfield_core::{DetectedQuad, Error, Pose, Result};

use super::balls::{BallTracker, SharedAssociations};
use super::camera_movement::MovementDetector;
use super::duplicates::{DuplicateFilter, PrintMeasurement};
use super::fusion::PoseFusion;
use super::{
    CalibratedCamera, CameraModel, Detection, FieldOfView, Frame, RejectReason, SearchMode,
    TemplateTracker, TrackedBalls,
};

/// The fraction by which a marker's measured size may differ from its stated size. Beyond this the
/// marker is lifted, or its stated size or height is wrong, and its pose would be wrong too.
pub(crate) const SIZE_TOLERANCE: f64 = 0.15;

/// The result of tracking one frame.
#[derive(Debug, Clone)]
pub struct TrackedFrame {
    /// The frame that was tracked.
    pub frame: Frame,
    /// The id of each robot or obstacle marker that was detected, with its pose or why it has none.
    pub markers: Vec<(u32, Result<MarkerPose, RejectReason>)>,
    /// Whether the camera has moved since it was calibrated. If so, there are no poses.
    pub has_moved: bool,
    /// Every quad that was detected, whether accepted or rejected, for display.
    pub outlines: Vec<DetectedQuad>,
    /// What the frame shows of the site's balls.
    pub balls: TrackedBalls,
}

impl TrackedFrame {
    /// Returns the entries of `markers`, and then those of the balls.
    pub fn poses(&self) -> impl Iterator<Item = &(u32, Result<MarkerPose, RejectReason>)> {
        self.markers.iter().chain(&self.balls.poses)
    }
}

/// The measured pose of a marker's body, or of a ball.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MarkerPose {
    /// The body's pose at the frame's capture time, fused over every camera that sees it.
    pub pose: Pose,
    /// The detection's confidence, from 0 to 1. See [`Detection::confidence`]. For a ball, it is
    /// the fraction of its outline that is seen.
    pub confidence: f64,
}

/// Tracks the site's markers in one camera's frames, and computes their poses on the field.
pub struct PoseTracker {
    /// The camera's index among the site's cameras.
    index: usize,
    view: FieldOfView,
    markers: Vec<Marker>,
    template_tracker: TemplateTracker,
    movement_detector: MovementDetector,
    fusion: PoseFusion,
    duplicates: DuplicateFilter,
    ball_tracker: BallTracker,
    /// The camera's entry in the site file.
    camera: Camera,
    /// The mains frequency in hertz, which the camera's default settings depend on.
    mains: u32,
}

impl PoseTracker {
    /// Creates a tracker for each of a site's cameras. They share their observations.
    pub fn for_each_camera(
        site: &Site,
        cameras: &[CalibratedCamera],
        search_mode: SearchMode,
    ) -> Result<Vec<Self>> {
        let fusion = PoseFusion::default();
        let duplicates = DuplicateFilter::default();
        let associations = SharedAssociations::new(site);
        let tracker = |(index, camera): (usize, &CalibratedCamera)| {
            let view = FieldOfView::new(camera.model());
            let movement_detector = MovementDetector::new(camera);
            let ids = site
                .markers()
                .map(|marker| marker.id)
                .chain(camera.anchors.iter().map(|anchor| anchor.id));
            let smallest = site.markers().map(|marker| marker.size).reduce(f64::min);
            let smallest_side_pixels =
                smallest.map(|size| size / movement_detector.metres_per_pixel());
            let template_tracker = TemplateTracker::new(
                site.dictionary,
                ids.collect(),
                smallest_side_pixels,
                search_mode,
            )?;
            let ball_tracker =
                BallTracker::new(site, index, view.camera, associations.clone(), fusion.clone());
            let markers = site.markers().collect();
            let camera = site.cameras[index].clone();
            let mains = site.mains;
            let fusion = fusion.clone();
            let duplicates = duplicates.clone();
            Ok(Self {
                index,
                view,
                markers,
                template_tracker,
                movement_detector,
                fusion,
                duplicates,
                ball_tracker,
                camera,
                mains,
            })
        };
        cameras.iter().enumerate().map(tracker).collect()
    }

    /// Returns the camera's projection model.
    pub fn camera(&self) -> CameraModel {
        self.view.camera
    }

    /// Tracks the camera's next frame. Fails if its size isn't the calibrated one.
    pub fn track(&mut self, frame: Frame) -> Result<TrackedFrame> {
        let (width, height) = frame.picture.dimensions();
        let lens = self.view.camera.lens;
        if (width, height) != (lens.width, lens.height) {
            let cause = format!(
                "its pictures are {width}×{height}, but it was calibrated at {}×{}",
                lens.width, lens.height
            );
            return Err(
                Error::input(cause).hint("set the camera back to that size, or calibrate again")
            );
        }
        // A marker that another camera sees needs no search. It is picked up at its predicted
        // position once that is in this camera's view.
        let mut hints = self.movement_detector.hints();
        let mut needed = Vec::new();
        for &Marker { id, size, height, .. } in &self.markers {
            match self.fusion.seen_elsewhere(self.index, id, frame.time) {
                None => needed.push(id),
                Some(pose) if self.view.sees(pose.position(), height) => {
                    hints.push((id, self.view.camera.marker_warp(pose, size, height)));
                }
                Some(_) => {}
            }
        }
        // The operator may change the detector's threshold and a ball's colour during a match.
        let overrides = self.camera.effective_overrides(self.mains);
        self.template_tracker.set_threshold(overrides.threshold);
        overrides.picked_ball.into_iter().for_each(|ball| self.ball_tracker.set_colour(ball));
        let found = self.template_tracker.track(&frame, &hints, &needed)?;
        let has_moved = self.movement_detector.has_moved(&found);
        let locate = |marker: &Marker| {
            Some((marker.id, self.locate(*marker, &found, frame.time).transpose()?))
        };
        let markers: Vec<_> =
            self.markers.iter().filter(|_| !has_moved).filter_map(locate).collect();
        // A rejected print may not be the real one, so keep searching for its marker. Of
        // duplicates, both are in view already.
        let unconfirmed_ids = markers.iter().filter(|(_, measured)| {
            measured.is_err_and(|reason| reason != RejectReason::Duplicate)
        });
        self.template_tracker.unconfirmed_ids = unconfirmed_ids.map(|(id, _)| *id).collect();
        let outlines = found.iter().map(|found| {
            let reason = markers
                .iter()
                .find(|(id, _)| *id == found.id)
                .and_then(|(_, measured)| measured.err());
            found.warp.to_quad(Some(found.id), reason.map(RejectReason::explanation))
        });
        let outlines = outlines
            .chain(self.template_tracker.rejected_quads.iter().map(|reject| reject.to_quad()))
            .collect();
        let bodies = markers.iter().filter_map(|(id, measured)| Some((*id, measured.ok()?.pose)));
        let balls = if has_moved {
            TrackedBalls::default()
        } else {
            self.ball_tracker.track(&frame, bodies)
        };
        Ok(TrackedFrame { markers, has_moved, outlines, frame, balls })
    }

    /// Returns the pose of a marker's body, or `None` if the marker wasn't detected.
    fn locate(
        &self,
        marker: Marker,
        found: &[Detection],
        time: f64,
    ) -> Result<Option<MarkerPose>, RejectReason> {
        let candidates = candidates(&self.view, marker, found)?;
        let Some(&Candidate { measurement, confidence, margin }) = candidates.first() else {
            let reversed = self.template_tracker.reversed().find(|(id, _)| *id == marker.id);
            return reversed
                .map_or(Ok(None), |(_, reversal)| Err(RejectReason::Reversed(reversal)));
        };
        let measurements: Vec<_> = candidates.iter().map(|print| print.measurement).collect();
        self.duplicates.check(self.index, marker, &measurements, time)?;
        // Fuse the marker's pose and only then apply its offset on the body, since other cameras
        // use the fused history to predict where the marker is.
        let pose = self.fusion.merge(self.index, marker.id, measurement.pose, margin, time);
        Ok(Some(MarkerPose { pose: marker.offset.body_at(pose), confidence }))
    }
}

/// A detection whose size agrees with the site file.
#[derive(Clone, Copy)]
struct Candidate {
    measurement: PrintMeasurement,
    confidence: f64,
    /// The distance from the edge of the camera's field of view, in pixels.
    margin: f64,
}

/// Returns the detections that may be `marker`. If all are rejected, returns the first's reason.
fn candidates(
    view: &FieldOfView,
    marker: Marker,
    found: &[Detection],
) -> Result<Vec<Candidate>, RejectReason> {
    // A print on the floor would look smaller by this factor, being farther from the camera.
    let floor_size = 1.0 - marker.height / view.camera.field_from_camera.position().z;
    let checked = found.iter().filter(|found| found.id == marker.id).map(|found| {
        let (pose, side) = view
            .camera
            .fit_square(found.warp, marker.height)
            .ok_or(RejectReason::BeyondLensModel)?;
        let margin =
            view.margin(pose.position(), marker.height).ok_or(RejectReason::BeyondLensModel)?;
        let measurement = PrintMeasurement { pose, size: side / marker.size, floor_size };
        match measurement.size - 1.0 {
            excess if excess > SIZE_TOLERANCE => Err(RejectReason::TooLarge),
            excess if excess < -SIZE_TOLERANCE => Err(RejectReason::TooSmall),
            _ => Ok(Candidate { measurement, confidence: found.confidence, margin }),
        }
    });
    let (good, rejected): (Vec<_>, Vec<_>) = checked.partition(Result::is_ok);
    if good.is_empty() { rejected } else { good }.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Lens, Transform, Vec3};

    const MARKER: Marker =
        Marker { id: 10, size: 0.07, height: 0.09, offset: botfield_arena::site::Offset::NONE };

    fn camera() -> CameraModel {
        let field_from_camera =
            Transform::overhead(Vec3::new(1.0, 0.4, 1.7), Vec3::new(0.1, -0.05, 0.3));
        CameraModel { lens: Lens::centred(1280, 720, 950.0, -0.18), field_from_camera }
    }

    fn seen(pose: Pose, size: f64) -> Detection {
        Detection::sample(MARKER.id, camera().marker_warp(pose, size, MARKER.height))
    }

    fn checked(found: &[Detection]) -> Result<Vec<Pose>, RejectReason> {
        let candidates = candidates(&FieldOfView::new(camera()), MARKER, found)?;
        Ok(candidates.iter().map(|candidate| candidate.measurement.pose).collect())
    }

    #[test]
    fn a_pose_allows_for_the_lens_and_the_markers_height() {
        let pose = checked(&[seen(Pose::new(1.7, 0.8, 2.0), 0.07)]).unwrap()[0];
        assert!(
            pose.position().distance([1.7, 0.8].into()) < 1e-4 && (pose.angle - 2.0).abs() < 1e-3
        );
    }

    #[test]
    fn a_wrong_size_gives_no_pose_but_a_tiny_false_detection_does_no_harm() {
        let here = Pose::new(0.5, 0.5, 0.0);
        let there = Pose::new(1.5, 0.5, 0.0);
        assert_eq!(checked(&[]), Ok(Vec::new()));
        assert_eq!(checked(&[seen(here, 0.07), seen(there, 0.07)]).unwrap().len(), 2);
        assert_eq!(checked(&[seen(here, 0.05)]), Err(RejectReason::TooSmall));
        assert_eq!(checked(&[seen(here, 0.09)]), Err(RejectReason::TooLarge));
        let poses = checked(&[seen(there, 0.02), seen(here, 0.07)]).unwrap();
        assert!(poses.len() == 1 && poses[0].x < 0.6);
    }
}
