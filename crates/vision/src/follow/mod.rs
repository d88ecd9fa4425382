//! Follows markers from frame to frame, by aligning each to the picture where it is predicted.

mod align;
mod kernels;
mod plausibility;
mod search;
mod searcher;
mod sweep;
mod template;
#[cfg(test)]
mod tests;

pub use align::Detection;
use align::{Aligner, Guess};
use botfield_arena::site::Dictionary;
use botfield_core::{Result, Vec2};
use fearless_simd::Level;
pub(crate) use search::Reject;
pub use search::Search;
use search::{Objection, Quest};
use searcher::Searcher;
pub use searcher::Searching;
use sweep::Sweep;

use super::warp::Warp;
use super::{Frame, Reversal};

/// Seconds for which a marker that is lost is taken to move on as it did.
const COASTING: f64 = 0.2;
/// Seconds for which it is looked for in every frame.
const RECENT: f64 = 2.0;
/// Less than this, in sides and radians from one frame to the next, is noise.
const STILL: f64 = 0.004;

/// One print of a marker.
struct Track {
    found: Detection,
    time: f64,
    /// Sides and radians a second, in the marker's own directions. So it follows a curve.
    velocity: Vec2,
    spin: f64,
    is_seen: bool,
}

impl Track {
    fn new(found: Detection, time: f64) -> Self {
        Self { found, time, velocity: Vec2::ZERO, spin: 0.0, is_seen: true }
    }

    fn predict(&self, time: f64) -> Guess {
        let (Detection { id, warp, blur, surround, .. }, seconds) = (self.found, time - self.time);
        let seconds = if seconds < COASTING { seconds } else { 0.0 };
        let chord = Vec2::from_angle(self.spin * seconds / 2.0).rotate(self.velocity * seconds);
        let warp = warp.moved(chord, self.spin * seconds);
        Guess {
            id,
            warp,
            blur,
            surround: Some(surround),
            is_outline: false,
            reversal: None,
            is_expected: self.is_seen,
        }
    }

    fn update(&mut self, found: Detection, time: f64) {
        let ((chord, turn), seconds) = (self.found.warp.motion_to(found.warp), time - self.time);
        *self = Self::new(found, time);
        if seconds > 0.0 && seconds < COASTING && chord.length().max(turn.abs()) > STILL {
            (self.velocity, self.spin) =
                (Vec2::from_angle(-turn / 2.0).rotate(chord) / seconds, turn / seconds);
        }
    }
}

pub struct Follower {
    ids: Vec<u32>,
    tracks: Vec<Track>,
    aligner: Aligner,
    sweep: Sweep,
    searcher: Searcher,
    threshold: Option<f64>,
    /// Markers that count as lost although a print is in sight, since that may be the wrong one.
    pub doubted: Vec<u32>,
    /// What the last search saw, and didn't take.
    pub rejects: Vec<Reject>,
}

impl Follower {
    /// Follows the markers `ids`. The smallest spans `pixels`, if that is known.
    pub fn new(
        dictionary: Dictionary,
        ids: Vec<u32>,
        pixels: Option<f64>,
        searching: Searching,
    ) -> Result<Self> {
        let search = Search::new(dictionary)?;
        let codebook = search.codebook();
        let cell = pixels.map(|pixels| pixels / codebook.cells() as f64);
        Ok(Self {
            ids,
            tracks: Vec::new(),
            sweep: Sweep::new(codebook.cells()),
            aligner: Aligner::new(codebook, Level::new()),
            searcher: Searcher::new(search, searching, cell),
            threshold: None,
            doubted: Vec::new(),
            rejects: Vec::new(),
        })
    }

    pub fn set_threshold(&mut self, threshold: Option<f64>) {
        if std::mem::replace(&mut self.threshold, threshold) != threshold {
            self.searcher.hurry();
        }
    }

    /// The markers that the last search saw mirrored or inverted.
    pub fn reversed(&self) -> impl Iterator<Item = (u32, Reversal)> {
        self.rejects.iter().filter_map(|reject| match reject.objection {
            Objection::Reversed(reversal) => Some((reject.id?, reversal)),
            _ => None,
        })
    }

    /// Every marker in the next frame, by rising id. `hints` say where some are likely to be.
    /// The picture is searched for those of `needed` that are still missing then.
    pub fn look(
        &mut self,
        frame: &Frame,
        hints: &[(u32, Warp)],
        needed: &[u32],
    ) -> Result<Vec<Detection>> {
        for mut track in std::mem::take(&mut self.tracks) {
            self.advance(&mut track, frame);
            self.keep(track);
        }
        for &(id, warp) in hints {
            if !self.sees(id)
                && let Some(found) = self.find_near(frame, Guess::rough(id, warp))
            {
                self.keep(Track::new(found, frame.time));
            }
        }
        let is_lost = |id: &u32| !self.sees(*id) || self.doubted.contains(id);
        let lost: Vec<u32> = needed.iter().copied().filter(is_lost).collect();
        let is_urgent = (self.tracks.iter()).any(|track| {
            !track.is_seen && frame.time - track.time < RECENT && lost.contains(&track.found.id)
        });
        let quest = Quest {
            ids: self.ids.clone(),
            lost,
            known: self.seen(),
            threshold: self.threshold,
            ..Quest::default()
        };
        if let Some((found, time, rejects)) =
            self.searcher.step(frame, quest, is_urgent).transpose()?
        {
            self.rejects = rejects;
            for mut track in found.into_iter().map(|found| Track::new(found, time)) {
                if time != frame.time {
                    self.advance(&mut track, frame);
                }
                self.keep(track);
            }
        }
        Ok(self.seen())
    }

    fn advance(&mut self, track: &mut Track, frame: &Frame) {
        let guess = track.predict(frame.time);
        let found = match frame.time - track.time {
            ..RECENT => self.find_near(frame, guess),
            _ => self.aligner.align(&frame.picture, guess),
        };
        match found {
            Some(found) => track.update(found, frame.time),
            None => track.is_seen = false,
        }
    }

    fn find_near(&mut self, frame: &Frame, guess: Guess) -> Option<Detection> {
        let found = self.aligner.align(&frame.picture, guess);
        found.or_else(|| self.sweep.around(&mut self.aligner, &frame.picture, guess))
    }

    /// Keeps one track for each print that is seen, and else one for each marker.
    fn keep(&mut self, track: Track) {
        let is_twin = |other: &Track| other.found.id == track.found.id;
        if track.is_seen {
            self.tracks.retain(|other| other.is_seen || !is_twin(other));
        }
        let repeats = |other: &Track| !track.is_seen || other.found.warp.covers(track.found.warp);
        if !self.tracks.iter().any(|other| is_twin(other) && repeats(other)) {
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
