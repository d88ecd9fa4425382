//! Finds balls of any size in the pictures of a camera that isn't calibrated.

use botfield_arena::site::BallColour;
use botfield_core::Vec2;

use super::blobs::{Blob, BlobSearch, SCALE_RANGE};
use super::colour_model::ColourModel;
use super::edges::Ellipse;
use super::seeds;
use super::shape_fit::Shape;
use crate::{Frame, Pixel};

/// The smallest radius that is looked for, in pixels. Smaller things all look round.
const MIN_RADIUS: f64 = 5.5;
/// The largest radius that is looked for, as a fraction of the picture's shorter side.
const MAX_RADIUS: f64 = 0.3;
/// Each radius that is tried is this many times the one before, which [`SCALE_RANGE`] spans.
const RADIUS_STEP: f64 = 1.3;
/// How many radii a ball may move between two frames, and be followed while it is partly hidden.
const MAX_HIDDEN_STEP: f64 = 1.5;
/// How many radii a ball may move between two frames, and be followed while it is smeared.
const MAX_SMEARED_STEP: f64 = 10.0;

/// A ball in a picture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SeenBall {
    /// The centre.
    pub centre: Pixel,
    /// The radius, in pixels.
    pub radius: f64,
    /// The colour that it shows, unless that is too faint.
    pub colour: Option<BallColour>,
}

/// Finds the round things of one colour in a camera's frames.
pub struct BallDetector {
    model: ColourModel,
    /// The balls of the frame before.
    previous: Vec<Blob>,
}

impl BallDetector {
    /// Creates a detector for balls of `colour`.
    pub fn new(colour: BallColour) -> Self {
        Self { model: ColourModel::new(colour), previous: Vec::new() }
    }

    /// Whether a frame has no colour at all, as from a monochrome camera.
    pub fn is_grey(frame: &Frame) -> bool {
        seeds::is_grey(&frame.picture, frame.chroma.as_deref())
    }

    /// Returns the balls in the next frame, from left to right. One that is partly hidden, smeared
    /// or overexposed counts only if it was in the frame before.
    pub fn detect(&mut self, frame: &Frame) -> Vec<SeenBall> {
        let mut balls: Vec<Blob> = Vec::new();
        let largest = MAX_RADIUS * f64::from(frame.picture.width().min(frame.picture.height()));
        let radii = std::iter::successors(Some(MIN_RADIUS), |radius| Some(radius * RADIUS_STEP));
        let mut round: Vec<Blob> = radii
            .take_while(|radius| *radius <= largest)
            .flat_map(|radius| self.blobs(frame, radius, &[]))
            .filter(|blob| blob.shape == Shape::Round && SCALE_RANGE.contains(&blob.scale))
            .filter(|blob| !blob.is_overexposed)
            .collect();
        // The search whose radius was nearest to the ball's has measured it best.
        round.sort_by(|a, b| (a.scale - 1.0).abs().total_cmp(&(b.scale - 1.0).abs()));
        for blob in round {
            if !balls.iter().any(|ball| ball.overlaps(&blob)) {
                balls.push(blob);
            }
        }
        if balls.len() < self.previous.len() {
            for last in &self.previous {
                let followed = self.follow(frame, last, &balls);
                balls.extend(followed.filter(|_| balls.len() < self.previous.len()));
            }
        }
        balls.sort_by(|a, b| a.centre.x.total_cmp(&b.centre.x));
        self.previous = balls;
        let seen = |blob: &Blob| SeenBall {
            centre: Pixel(blob.centre),
            radius: blob.radius,
            colour: BallColour::measured(blob.rgb.map(|level| level.round() as u8)),
        };
        self.previous.iter().map(seen).collect()
    }

    /// Returns what is left to see of the ball `last`, unless it is one of those already `found`.
    fn follow(&self, frame: &Frame, last: &Blob, found: &[Blob]) -> Option<Blob> {
        self.blobs(frame, last.radius, &[last.centre]).into_iter().find(|blob| {
            let step = blob.centre.distance(last.centre) / last.radius;
            let is_near = match blob.shape {
                Shape::Smeared => step <= MAX_SMEARED_STEP,
                Shape::Round | Shape::Arc(_) => step <= MAX_HIDDEN_STEP,
                Shape::Irregular => false,
            };
            is_near
                && SCALE_RANGE.contains(&blob.scale)
                && !found.iter().any(|ball| ball.overlaps(blob))
        })
    }

    /// Returns everything of the colour, whatever its shape, as a search for `radius` finds it.
    pub(crate) fn blobs(&self, frame: &Frame, radius: f64, expected: &[Vec2]) -> Vec<Blob> {
        let outline_at = &|centre| Some(Ellipse::circle(centre, radius));
        BlobSearch { model: &self.model, radius, outline_at, expected }.run(frame)
    }
}
