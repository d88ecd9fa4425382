//! Tracks markers from frame to frame in the picture, by template alignment at their predicted
//! positions. A search of the whole picture finds new and lost markers.
//!
//! A print is one physical copy of a marker. A cell is one square of a marker's black and white
//! grid. A `warp` is the homography from a marker's unit square to the picture. A marker's surround
//! is the shade just outside its border, where its black is 0 and its white 1.

mod align;
mod detection;
mod detector;
mod kernels;
mod local_search;
mod plausibility;
mod search_scheduler;
mod template;
#[cfg(test)]
mod tests;

use align::TemplateAligner;
use botfield_arena::site::Dictionary;
use botfield_core::{Result, Vec2};
pub use detection::Detection;
use detection::InitialGuess;
pub(crate) use detector::MarkerDetector;
use detector::{QuadRejectReason, RejectedQuad, SearchRequest};
use fearless_simd::Level;
use local_search::LocalSearch;
pub use search_scheduler::SearchMode;
use search_scheduler::{SearchResult, SearchScheduler};

use super::homography::Homography;
use super::{Frame, Reversal};

/// The seconds for which a lost marker is predicted to keep its velocity.
const COASTING_SECONDS: f64 = 0.2;
/// The seconds for which a lost marker is searched for in every frame.
const RECENTLY_LOST_SECONDS: f64 = 2.0;
/// Motion between two frames that is below this, in marker sides or radians, counts as noise.
const MOTION_DEADBAND: f64 = 0.004;

/// The state of one tracked print of a marker.
struct MarkerTrack {
    /// The latest detection.
    found: Detection,
    /// The capture time of that detection, in seconds.
    time: f64,
    /// The velocity in sides a second, along the marker's own axes so that prediction follows a
    /// curve.
    velocity: Vec2,
    /// The angular velocity, in radians a second.
    angular_velocity: f64,
    /// Whether the marker was detected in the latest frame.
    is_seen: bool,
}

impl MarkerTrack {
    fn new(found: Detection, time: f64) -> Self {
        Self { found, time, velocity: Vec2::ZERO, angular_velocity: 0.0, is_seen: true }
    }

    fn predict(&self, time: f64) -> InitialGuess {
        let Detection { id, warp, blur, surround, .. } = self.found;
        let seconds = time - self.time;
        let seconds = if seconds < COASTING_SECONDS { seconds } else { 0.0 };
        // On an arc, the straight line from start to end points halfway through the turn.
        let chord =
            Vec2::from_angle(self.angular_velocity * seconds / 2.0).rotate(self.velocity * seconds);
        let warp = warp.moved(chord, self.angular_velocity * seconds);
        InitialGuess {
            id,
            warp,
            blur,
            surround: Some(surround),
            is_detected_quad: false,
            reversal: None,
            is_expected: self.is_seen,
        }
    }

    fn update(&mut self, found: Detection, time: f64) {
        let (chord, turn) = self.found.warp.motion_to(found.warp);
        let seconds = time - self.time;
        *self = Self::new(found, time);
        if seconds > 0.0
            && seconds < COASTING_SECONDS
            && chord.length().max(turn.abs()) > MOTION_DEADBAND
        {
            self.velocity = Vec2::from_angle(-turn / 2.0).rotate(chord) / seconds;
            self.angular_velocity = turn / seconds;
        }
    }
}

/// Detects and tracks markers in a sequence of frames. It works in pixels, and needs no
/// calibration.
pub struct TemplateTracker {
    ids: Vec<u32>,
    tracks: Vec<MarkerTrack>,
    aligner: TemplateAligner,
    local_search: LocalSearch,
    scheduler: SearchScheduler,
    /// The constant of the search's adaptive threshold, if one has been set.
    threshold: Option<f64>,
    /// Markers that count as lost although a print is in view, since that may be the wrong one.
    pub(crate) unconfirmed_ids: Vec<u32>,
    /// The quads that the last search rejected.
    pub(crate) rejected_quads: Vec<RejectedQuad>,
}

impl TemplateTracker {
    /// Creates a tracker for the markers `ids`. Knowing the smallest one's side in pixels lets it
    /// choose cheaper searches.
    pub fn new(
        dictionary: Dictionary,
        ids: Vec<u32>,
        smallest_side_pixels: Option<f64>,
        search_mode: SearchMode,
    ) -> Result<Self> {
        let detector = MarkerDetector::new(dictionary)?;
        let codebook = detector.codebook();
        let cell_pixels = smallest_side_pixels
            .map(|smallest_side_pixels| smallest_side_pixels / codebook.cells() as f64);
        Ok(Self {
            ids,
            tracks: Vec::new(),
            local_search: LocalSearch::new(codebook.cells()),
            aligner: TemplateAligner::new(codebook, Level::new()),
            scheduler: SearchScheduler::new(detector, search_mode, cell_pixels),
            threshold: None,
            unconfirmed_ids: Vec::new(),
            rejected_quads: Vec::new(),
        })
    }

    /// Sets the constant of the search's adaptive threshold. A change triggers a search.
    pub(crate) fn set_threshold(&mut self, threshold: Option<f64>) {
        if std::mem::replace(&mut self.threshold, threshold) != threshold {
            self.scheduler.search_soon();
        }
    }

    /// Returns the markers that the last search saw mirrored or inverted.
    pub fn reversed(&self) -> impl Iterator<Item = (u32, Reversal)> {
        self.rejected_quads.iter().filter_map(|reject| match reject.reason {
            QuadRejectReason::Reversed(reversal) => Some((reject.id?, reversal)),
            _ => None,
        })
    }

    /// Returns every marker in the next frame, sorted by id. `hints` say where some are likely to
    /// be. The whole picture is searched for any of `needed` that tracking and hints don't find.
    pub fn track(
        &mut self,
        frame: &Frame,
        hints: &[(u32, Homography)],
        needed: &[u32],
    ) -> Result<Vec<Detection>> {
        for mut track in std::mem::take(&mut self.tracks) {
            self.advance(&mut track, frame);
            self.insert(track);
        }
        for &(id, warp) in hints {
            if !self.sees(id)
                && let Some(found) = self.find_near(frame, InitialGuess::rough(id, warp))
            {
                self.insert(MarkerTrack::new(found, frame.time));
            }
        }
        let is_lost = |id: &u32| !self.sees(*id) || self.unconfirmed_ids.contains(id);
        let lost: Vec<u32> = needed.iter().copied().filter(is_lost).collect();
        let is_urgent = (self.tracks.iter()).any(|track| {
            !track.is_seen
                && frame.time - track.time < RECENTLY_LOST_SECONDS
                && lost.contains(&track.found.id)
        });
        let request = SearchRequest {
            ids: self.ids.clone(),
            lost,
            known: self.seen(),
            threshold: self.threshold,
            ..SearchRequest::default()
        };
        if let Some(SearchResult { found, time, rejected_quads }) =
            self.scheduler.step(frame, request, is_urgent).transpose()?
        {
            self.rejected_quads = rejected_quads;
            for mut track in found.into_iter().map(|found| MarkerTrack::new(found, time)) {
                // A background search saw an earlier frame, so follow its find into this one.
                if time != frame.time {
                    self.advance(&mut track, frame);
                }
                self.insert(track);
            }
        }
        Ok(self.seen())
    }

    /// Follows a track into `frame`. One that has long been lost is tried only where it was last
    /// seen.
    fn advance(&mut self, track: &mut MarkerTrack, frame: &Frame) {
        let guess = track.predict(frame.time);
        let found = match frame.time - track.time {
            ..RECENTLY_LOST_SECONDS => self.find_near(frame, guess),
            _ => self.aligner.align(&frame.picture, guess),
        };
        match found {
            Some(found) => track.update(found, frame.time),
            None => track.is_seen = false,
        }
    }

    fn find_near(&mut self, frame: &Frame, guess: InitialGuess) -> Option<Detection> {
        let found = self.aligner.align(&frame.picture, guess);
        found.or_else(|| self.local_search.find_near(&mut self.aligner, &frame.picture, guess))
    }

    /// Adds a track, keeping one for each visible print, or one in all for a marker that is lost.
    fn insert(&mut self, track: MarkerTrack) {
        let has_same_id = |other: &MarkerTrack| other.found.id == track.found.id;
        if track.is_seen {
            self.tracks.retain(|other| other.is_seen || !has_same_id(other));
        }
        let repeats =
            |other: &MarkerTrack| !track.is_seen || other.found.warp.covers(track.found.warp);
        if !self.tracks.iter().any(|other| has_same_id(other) && repeats(other)) {
            self.tracks.push(track);
        }
    }

    fn sees(&self, id: u32) -> bool {
        self.tracks.iter().any(|track| track.is_seen && track.found.id == id)
    }

    fn seen(&self) -> Vec<Detection> {
        let mut seen: Vec<Detection> =
            self.tracks.iter().filter(|track| track.is_seen).map(|track| track.found).collect();
        seen.sort_by_key(|found| found.id);
        seen
    }
}
