//! Turns one camera's frames into the places of a site's balls.

use std::sync::{Arc, Mutex, PoisonError};

use botfield_arena::site::{BallColour, Site};
use botfield_core::{BallOutline, PickedBall, Pose, Vec2};

use super::association::{Association, Verdict};
use super::blobs::{Blob, BlobSearch, SCALE_RANGE};
use super::colour_model::ColourModel;
use super::seeds::is_grey;
use super::shape_fit::Shape;
use super::surroundings::{Surroundings, outline_of};
use crate::fusion::PoseFusion;
use crate::{CameraModel, FieldOfView, Frame, MarkerPose, Pixel, RejectReason};

/// Balls whose hues differ by fewer degrees than this can't be told apart by colour.
const MIN_HUE_DIFFERENCE: f64 = 10.0;
/// Balls whose radii differ by less than this fraction can't be told apart by size.
const MIN_SIZE_DIFFERENCE: f64 = 0.1;

/// What one frame shows of a site's balls.
#[derive(Debug, Clone, Default)]
pub struct TrackedBalls {
    /// The id of each ball that is seen, with its pose, and of each that isn't for a known reason.
    pub poses: Vec<(u32, Result<MarkerPose, RejectReason>)>,
    /// Everything that has a ball's colour, whether accepted or rejected, for display.
    pub outlines: Vec<BallOutline>,
}

/// Balls that look alike, which are told apart only by following them.
struct BallKind {
    model: ColourModel,
    /// The radius, in metres.
    radius: f64,
    /// Each ball's id, and its number in the site file.
    balls: Vec<(u32, usize)>,
}

impl BallKind {
    fn all_of(site: &Site) -> Vec<Self> {
        let mut kinds: Vec<Self> = Vec::new();
        for (ball, colour) in site.filmed_balls() {
            let listed = (ball.id, site.ball_number(ball.id));
            let rgb = colour.rgb().map(f64::from);
            match kinds.iter_mut().find(|kind| kind.difference(rgb, ball.radius) < 1.0) {
                Some(kind) => kind.balls.push(listed),
                None => kinds.push(Self {
                    model: ColourModel::new(colour),
                    radius: ball.radius,
                    balls: vec![listed],
                }),
            }
        }
        kinds
    }

    /// Returns how unlike this kind a ball is. From 1 on, the two can be told apart.
    fn difference(&self, rgb: [f64; 3], radius: f64) -> f64 {
        (self.model.hue_error(rgb) / MIN_HUE_DIFFERENCE)
            .hypot((radius / self.radius).ln() / MIN_SIZE_DIFFERENCE)
    }
}

/// The tracks of each kind of ball, which all cameras share.
#[derive(Clone)]
pub(crate) struct SharedAssociations(Arc<Mutex<Vec<Association>>>);

impl SharedAssociations {
    pub fn new(site: &Site) -> Self {
        let kinds = BallKind::all_of(site).into_iter();
        Self(Arc::new(Mutex::new(
            kinds.map(|kind| Association::new(kind.balls.len(), kind.radius)).collect(),
        )))
    }

    fn with<T>(&self, kind: usize, work: impl FnOnce(&mut Association) -> T) -> T {
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)[kind])
    }
}

/// Tracks a site's balls in one camera's frames.
pub(crate) struct BallTracker {
    /// The camera's index among the site's cameras.
    index: usize,
    view: FieldOfView,
    kinds: Vec<BallKind>,
    surroundings: Surroundings,
    associations: SharedAssociations,
    fusion: PoseFusion,
}

impl BallTracker {
    pub fn new(
        site: &Site,
        index: usize,
        camera: CameraModel,
        associations: SharedAssociations,
        fusion: PoseFusion,
    ) -> Self {
        Self {
            index,
            view: FieldOfView::new(camera),
            kinds: BallKind::all_of(site),
            surroundings: Surroundings::new(site, camera),
            associations,
            fusion,
        }
    }

    /// Takes the colour that the operator has picked for a ball, and so for those that look alike.
    pub fn set_colour(&mut self, PickedBall { number, rgb }: PickedBall) {
        let kind = self
            .kinds
            .iter_mut()
            .find(|kind| kind.balls.iter().any(|(_, listed)| *listed == number));
        if let Some((kind, colour)) = kind.zip(BallColour::measured(rgb)) {
            kind.model = ColourModel::new(colour);
        }
    }

    /// Tracks the balls in a frame, given the poses of the robots and obstacles in it by id.
    pub fn track(
        &mut self,
        frame: &Frame,
        bodies: impl Iterator<Item = (u32, Pose)>,
    ) -> TrackedBalls {
        let mut tracked = TrackedBalls::default();
        if self.kinds.is_empty() {
            return tracked;
        }
        self.surroundings.update(bodies, frame.time);
        for index in 0..self.kinds.len() {
            self.track_kind(index, frame, &mut tracked);
        }
        tracked
    }

    fn track_kind(&self, index: usize, frame: &Frame, tracked: &mut TrackedBalls) {
        let BallKind { radius, ref balls, .. } = self.kinds[index];
        let mut report = |blob: &Blob, number, reject_reason| {
            let centre = Pixel(blob.centre).rounded();
            tracked.outlines.push(BallOutline {
                centre,
                radius: blob.radius,
                number,
                reject_reason,
            });
        };
        let mut reason = None;
        let mut blobs = Vec::new();
        let mut candidates = Vec::new();
        for blob in self.find_blobs(index, frame) {
            if self.surroundings.is_on_a_body(&blob) {
                report(&blob, None, Some("is on top of a robot or an obstacle"));
            } else if blob.shape == Shape::Irregular {
                report(&blob, None, Some("is not the ball's shape"));
            } else if !SCALE_RANGE.contains(&blob.scale) {
                report(&blob, None, Some("is not the ball's size"));
                reason = reason.or((blob.shape == Shape::Round).then_some(RejectReason::BallSize));
            } else if let Some(candidate) = self.surroundings.candidate(&blob, radius) {
                blobs.push(blob);
                candidates.push(candidate);
            }
        }
        let is_covered = |place| self.surroundings.is_covered(place, radius);
        let verdicts = self.associations.with(index, |association| {
            association.update(self.index, frame.time, &candidates, is_covered)
        });
        let mut poses = vec![None; balls.len()];
        for ((blob, candidate), verdict) in blobs.iter().zip(candidates).zip(verdicts) {
            match verdict {
                Verdict::Ball(ball) => {
                    let (id, number) = balls[ball];
                    report(blob, Some(number), None);
                    poses[ball] = self.fused_pose(id, blob, candidate.place, radius, frame.time);
                }
                Verdict::Ambiguous => {
                    report(blob, None, Some("may be the ball, but so may another"));
                    reason = Some(RejectReason::BallAmbiguous);
                }
                Verdict::Decoy => {
                    report(blob, None, Some("was in view together with the ball"));
                    reason =
                        reason.or((blob.shape == Shape::Round).then_some(RejectReason::BallDecoy));
                }
                Verdict::Unconfirmed => report(blob, None, Some("shows too little of a ball")),
            }
        }
        if blobs.is_empty() && is_grey(&frame.picture, frame.chroma.as_deref()) {
            reason = Some(RejectReason::NoColour);
        }
        let results = balls
            .iter()
            .zip(poses)
            .filter_map(|((id, _), pose)| Some((*id, pose.map(Ok).or(reason.map(Err))?)));
        tracked.poses.extend(results);
    }

    /// Returns the blobs that are more like this kind of ball than like any other of the site.
    fn find_blobs(&self, index: usize, frame: &Frame) -> Vec<Blob> {
        let kind @ &BallKind { radius, .. } = &self.kinds[index];
        let camera = &self.surroundings.camera;
        let expected =
            self.associations.with(index, |association| association.expected(frame.time));
        let expected: Vec<Vec2> =
            expected.iter().map(|place| camera.pixel_of(*place, radius).0).collect();
        let Some(middle) = camera.back_project(Pixel(camera.lens.centre()), radius) else {
            return Vec::new();
        };
        let search = BlobSearch {
            model: &kind.model,
            radius: outline_of(camera, middle, radius).radius(),
            outline_at: &|pixel| self.surroundings.outline_at(pixel, radius),
            expected: &expected,
        };
        let mut blobs = search.run(frame);
        blobs.retain(|blob| {
            let difference = |kind: &BallKind| kind.difference(blob.rgb, radius * blob.scale);
            self.kinds.iter().all(|other| difference(other) >= difference(kind))
        });
        blobs
    }

    /// Returns a ball's pose, fused over the cameras that see it.
    fn fused_pose(
        &self,
        id: u32,
        blob: &Blob,
        place: Vec2,
        radius: f64,
        time: f64,
    ) -> Option<MarkerPose> {
        let confidence = if let Shape::Arc(turns) = blob.shape { turns } else { 1.0 };
        // A camera that sees only a part of the ball counts for less.
        let weight = self.view.margin(place, radius)? * confidence;
        let fused = self.fusion.merge(self.index, id, Pose::at(place, 0.0), weight, time);
        // After a bounce or a jump, the other cameras' older places would pull it far off.
        let place =
            if fused.position().distance(place) < radius / 2.0 { fused.position() } else { place };
        Some(MarkerPose { pose: Pose::at(place, 0.0), confidence })
    }
}
