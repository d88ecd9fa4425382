//! From one camera's frames to the poses of the site's markers.

use botfield_arena::site::{Camera, Marker, Site};
use botfield_core::{DetectedQuad, Error, Pose, Result};

use super::duplicates::{Duplicates, Measurement};
use super::fusion::Fusion;
use super::steadiness::Steadiness;
use super::{
    CalibratedCamera, CameraModel, Detection, Follower, Frame, Reject, Reversal, Searching, View,
};

/// How far a marker's measured size may be from its stated one. Beyond this it is lifted, or its
/// size or height is wrong, and then so would be its pose.
pub(crate) const SIZE_TOLERANCE: f64 = 0.15;

/// What one frame shows.
#[derive(Debug, Clone)]
pub struct TrackedFrame {
    pub frame: Frame,
    /// By id, each marker of a robot or an obstacle that was found.
    pub markers: Vec<(u32, Result<Located, RejectReason>)>,
    /// Whether the camera is no longer where it was calibrated. It then gives no markers.
    pub has_moved: bool,
    /// All that was taken, and all that was rejected.
    pub outlines: Vec<DetectedQuad>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Located {
    /// Of the marker's body at the frame's time, by every camera that sees it.
    pub pose: Pose,
    /// As in [`Detection`].
    pub confidence: f64,
}

/// Why a marker that was found gives no pose.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RejectReason {
    Duplicate,
    /// The one print in sight had a duplicate, and nothing shows that it is the real one.
    MayBeSpare,
    Reversed(Reversal),
    TooSmall,
    TooLarge,
    BeyondLensModel,
}

impl RejectReason {
    /// What follows "marker 10": the cause and the fix.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Duplicate => "is in the picture twice: take the duplicate away",
            Self::MayBeSpare => {
                "had a duplicate, and this may be it: uncover the real one, or if this is the real one, pick it up and put it down a little way off"
            }
            Self::Reversed(reversal) => reversal.explanation(),
            Self::TooSmall => {
                "looks smaller than the site file says: measure its black square and its height"
            }
            Self::TooLarge => {
                "looks larger than the site file says: put it down, or measure its black square and its height"
            }
            Self::BeyondLensModel => {
                "is where the lens model doesn't hold: calibrate the lens out to the picture's corners"
            }
        }
    }
}

pub struct Tracker {
    /// Among the site's cameras.
    index: usize,
    view: View,
    markers: Vec<Marker>,
    follower: Follower,
    steadiness: Steadiness,
    fusion: Fusion,
    duplicates: Duplicates,
    /// With the site's mains.
    camera: (Camera, u32),
}

impl Tracker {
    /// One for each of a site's cameras. They tell each other what they see.
    pub fn for_each(
        site: &Site,
        cameras: &[CalibratedCamera],
        searching: Searching,
    ) -> Result<Vec<Self>> {
        let (fusion, duplicates) = (Fusion::default(), Duplicates::default());
        let tracker = |(index, camera): (usize, &CalibratedCamera)| {
            let (view, steadiness) = (View::new(camera.model()), Steadiness::new(camera));
            let ids = site
                .markers()
                .map(|marker| marker.id)
                .chain(camera.anchors.iter().map(|anchor| anchor.id));
            let smallest = site.markers().map(|marker| marker.size).reduce(f64::min);
            let pixels = smallest.map(|size| size / steadiness.metres_a_pixel());
            let follower = Follower::new(site.dictionary, ids.collect(), pixels, searching)?;
            let markers = site.markers().collect();
            let camera = (site.cameras[index].clone(), site.mains);
            let (fusion, duplicates) = (fusion.clone(), duplicates.clone());
            Ok(Self { index, view, markers, follower, steadiness, fusion, duplicates, camera })
        };
        cameras.iter().enumerate().map(tracker).collect()
    }

    pub fn camera(&self) -> CameraModel {
        self.view.camera
    }

    pub fn look(&mut self, frame: Frame) -> Result<TrackedFrame> {
        let ((width, height), lens) = (frame.picture.dimensions(), self.view.camera.lens);
        if (width, height) != (lens.width, lens.height) {
            let cause = format!(
                "its pictures are {width}×{height}, but it was calibrated at {}×{}",
                lens.width, lens.height
            );
            return Err(
                Error::input(cause).hint("set the camera back to that size, or calibrate again")
            );
        }
        // What another camera sees isn't lost, and is taken up where it comes into this one's view.
        let (mut hints, mut needed) = (self.steadiness.hints(), Vec::new());
        for &Marker { id, size, height, .. } in &self.markers {
            match self.fusion.seen_elsewhere(self.index, id, frame.time) {
                None => needed.push(id),
                Some(pose) if self.view.margin(pose.position(), height).is_some() => {
                    hints.push((id, self.view.camera.warp_of(pose, size, height)));
                }
                Some(_) => {}
            }
        }
        self.follower.set_threshold(self.camera.0.knobs(self.camera.1).threshold);
        let found = self.follower.look(&frame, &hints, &needed)?;
        let has_moved = self.steadiness.has_moved(&found);
        let locate = |marker: &Marker| {
            Some((marker.id, self.locate(*marker, &found, frame.time).transpose()?))
        };
        let markers: Vec<_> =
            self.markers.iter().filter(|_| !has_moved).filter_map(locate).collect();
        let doubted = markers
            .iter()
            .filter(|(_, located)| located.is_err_and(|doubt| doubt != RejectReason::Duplicate));
        self.follower.doubted = doubted.map(|(id, _)| *id).collect();
        let outlines = found.iter().map(|found| {
            let doubt = markers
                .iter()
                .find(|(id, _)| *id == found.id)
                .and_then(|(_, located)| located.err());
            found.warp.outline(Some(found.id), doubt.map(RejectReason::explanation))
        });
        let outlines = outlines.chain(self.follower.rejects.iter().map(Reject::outline)).collect();
        Ok(TrackedFrame { markers, has_moved, outlines, frame })
    }

    /// None if the frame shows nothing of the marker.
    fn locate(
        &self,
        marker: Marker,
        found: &[Detection],
        time: f64,
    ) -> Result<Option<Located>, RejectReason> {
        let candidates = candidates(&self.view, marker, found)?;
        let Some(&Candidate { measurement, confidence, margin }) = candidates.first() else {
            let reversed = self.follower.reversed().find(|(id, _)| *id == marker.id);
            return reversed
                .map_or(Ok(None), |(_, reversal)| Err(RejectReason::Reversed(reversal)));
        };
        let measurements: Vec<_> = candidates.iter().map(|print| print.measurement).collect();
        self.duplicates.check(self.index, marker, &measurements, time)?;
        // Prints are compared and fused where they lie, which is also where cameras look for them.
        let pose = self.fusion.merge(self.index, marker.id, measurement.pose, margin, time);
        Ok(Some(Located { pose: marker.offset.body_at(pose), confidence }))
    }
}

/// A print of the right size, as one camera sees it.
#[derive(Clone, Copy)]
struct Candidate {
    measurement: Measurement,
    confidence: f64,
    /// Pixels inside the view.
    margin: f64,
}

/// The prints that may be a marker's. If all that were found can't be, the first one's doubt.
fn candidates(
    view: &View,
    marker: Marker,
    found: &[Detection],
) -> Result<Vec<Candidate>, RejectReason> {
    let floor_size = 1.0 - marker.height / view.camera.field_from_camera.position().z;
    let judged = found.iter().filter(|found| found.id == marker.id).map(|found| {
        let (pose, side) = view
            .camera
            .fit_square(found.warp, marker.height)
            .ok_or(RejectReason::BeyondLensModel)?;
        let margin =
            view.margin(pose.position(), marker.height).ok_or(RejectReason::BeyondLensModel)?;
        let measurement = Measurement { pose, size: side / marker.size, floor_size };
        match measurement.size - 1.0 {
            excess if excess > SIZE_TOLERANCE => Err(RejectReason::TooLarge),
            excess if excess < -SIZE_TOLERANCE => Err(RejectReason::TooSmall),
            _ => Ok(Candidate { measurement, confidence: found.confidence, margin }),
        }
    });
    let (good, doubtful): (Vec<_>, Vec<_>) = judged.partition(Result::is_ok);
    if good.is_empty() { doubtful } else { good }.into_iter().collect()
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
        Detection::sample(MARKER.id, camera().warp_of(pose, size, MARKER.height))
    }

    fn judged(found: &[Detection]) -> Result<Vec<Pose>, RejectReason> {
        let candidates = candidates(&View::new(camera()), MARKER, found)?;
        Ok(candidates.iter().map(|candidate| candidate.measurement.pose).collect())
    }

    #[test]
    fn a_pose_allows_for_the_lens_and_the_markers_height() {
        let pose = judged(&[seen(Pose::new(1.7, 0.8, 2.0), 0.07)]).unwrap()[0];
        assert!(
            pose.position().distance([1.7, 0.8].into()) < 1e-4 && (pose.angle - 2.0).abs() < 1e-3
        );
    }

    #[test]
    fn a_wrong_size_gives_no_pose_but_a_tiny_phantom_does_no_harm() {
        let (here, there) = (Pose::new(0.5, 0.5, 0.0), Pose::new(1.5, 0.5, 0.0));
        assert_eq!(judged(&[]), Ok(Vec::new()));
        assert_eq!(judged(&[seen(here, 0.07), seen(there, 0.07)]).unwrap().len(), 2);
        assert_eq!(judged(&[seen(here, 0.05)]), Err(RejectReason::TooSmall));
        assert_eq!(judged(&[seen(here, 0.09)]), Err(RejectReason::TooLarge));
        let poses = judged(&[seen(there, 0.02), seen(here, 0.07)]).unwrap();
        assert!(poses.len() == 1 && poses[0].x < 0.6);
    }
}
