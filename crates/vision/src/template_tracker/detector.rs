//! Detects markers anywhere in a picture. OpenCV proposes quads, and template alignment verifies
//! them.
//!
//! A quad is a quadrilateral that may be a marker. A pass is one run of OpenCV's quad detector, at
//! one resolution and with one set of parameters. A cell is one square of a marker's black and
//! white grid. A print is one physical copy of a marker. A `warp` is the homography from a marker's
//! unit square to the picture. The site file lists the arena's markers.

use std::sync::Arc;

use botfield_arena::site::Dictionary;
use botfield_core::{DetectedQuad, Result};
use fearless_simd::Level;
use image::GrayImage;

use super::align::TemplateAligner;
use super::detection::{Detection, InitialGuess};
use crate::homography::Homography;
use crate::marker_pattern::{Codebook, Reversal};
use crate::opencv::{CandidateQuad, QuadDetector, SearchPass, codebook};

/// The smallest cell, in pixels, of a quad that is decoded after OpenCV failed to. Smaller ones
/// match a pattern by chance.
const MIN_CELL_PIXELS_TO_DECODE: f64 = 3.5;
/// With this many cells along a side, chance matches are rare enough to decode smaller quads too.
const MANY_CELLS: usize = 8;
/// The most rejected quads without an id that a search reports.
const MAX_REJECTS: usize = 40;

/// What to search a picture for.
#[derive(Debug, Clone, Default)]
pub(super) struct SearchRequest {
    /// The markers to report, wherever and however often they are.
    pub ids: Vec<u32>,
    /// The markers that the tracker has lost. Once a new print of each is found, no more passes are
    /// tried.
    pub lost: Vec<u32>,
    /// The passes to try, in order.
    pub passes: Vec<SearchPass>,
    /// Whether to try every pass even after all lost markers are found.
    pub is_exhaustive: bool,
    /// Markers that are already tracked, and need not be verified again.
    pub known: Vec<Detection>,
    /// A new constant for the adaptive threshold, or `None` to keep the current one.
    pub threshold: Option<f64>,
}

/// A quad that a search found and rejected.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RejectedQuad {
    /// The marker's id, if it could be decoded.
    pub(super) id: Option<u32>,
    pub(super) reason: QuadRejectReason,
    warp: Homography,
}

/// Why a quad was not accepted as a marker.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum QuadRejectReason {
    /// OpenCV decoded it, but template alignment didn't confirm it.
    Unconfirmed,
    /// It is a marker, but not one of those that are searched for.
    Unlisted,
    NoMarker,
    TooSmall,
    Reversed(Reversal),
}

impl RejectedQuad {
    /// Returns the quad for display, with the reason in words.
    pub fn to_quad(self) -> DetectedQuad {
        let words = match self.reason {
            QuadRejectReason::Unconfirmed => "is too blurred, covered or bent to be trusted",
            QuadRejectReason::Unlisted => "is not in the site file",
            QuadRejectReason::NoMarker => "is no marker of this site",
            QuadRejectReason::TooSmall => "is too small to read",
            QuadRejectReason::Reversed(reversal) => reversal.explanation(),
        };
        self.warp.to_quad(self.id, Some(words))
    }
}

/// Searches whole pictures for the markers of one dictionary.
pub(crate) struct MarkerDetector {
    quad_detector: QuadDetector,
    aligner: TemplateAligner,
    /// The quads that the last search rejected.
    pub(super) rejected_quads: Vec<RejectedQuad>,
}

impl MarkerDetector {
    pub fn new(dictionary: Dictionary) -> Result<Self> {
        let aligner = TemplateAligner::new(Arc::new(codebook(dictionary)?), Level::new());
        Ok(Self {
            quad_detector: QuadDetector::new(dictionary)?,
            aligner,
            rejected_quads: Vec::new(),
        })
    }

    pub(super) fn codebook(&self) -> Arc<Codebook> {
        self.aligner.codebook.clone()
    }

    /// Searches a picture for these markers, and returns the prints that it finds. It stops after
    /// the first pass by which every id is found, so it may miss a second print of a marker.
    pub fn find_all(&mut self, picture: &GrayImage, ids: &[u32]) -> Result<Vec<Detection>> {
        let ids = ids.to_vec();
        let passes = vec![SearchPass::Full, SearchPass::Half, SearchPass::Defaults];
        self.run(
            picture,
            SearchRequest { lost: ids.clone(), ids, passes, ..SearchRequest::default() },
        )
    }

    /// Runs a search, and returns the markers that were not already known.
    pub(super) fn run(
        &mut self,
        picture: &GrayImage,
        request: SearchRequest,
    ) -> Result<Vec<Detection>> {
        let SearchRequest { ids, lost, passes, is_exhaustive, known, threshold } = request;
        threshold
            .into_iter()
            .try_for_each(|threshold| self.quad_detector.set_threshold(threshold))?;
        let mut new = Vec::<Detection>::new();
        let mut rejected_quads = Vec::new();
        let is_already_found =
            |new: &[Detection], warp| known.iter().chain(new).any(|found| found.warp.covers(warp));
        for pass in passes {
            for quad in self.quad_detector.quads(picture, pass)? {
                if !is_already_found(&new, quad.warp) {
                    match self.verify(picture, quad, &ids) {
                        Ok(found) => new.push(found),
                        Err(reject) => rejected_quads.push(reject),
                    }
                }
            }
            if !is_exhaustive && lost.iter().all(|id| new.iter().any(|found| found.id == *id)) {
                break;
            }
        }
        rejected_quads.retain(|reject| !is_already_found(&new, reject.warp));
        self.rejected_quads = most_informative(rejected_quads, picture);
        if self.is_mirrored(known.iter().chain(&new)) {
            new.retain(|found| self.has_no_valid_mirror_image(found));
        }
        Ok(new)
    }

    /// Confirms a quad by template alignment, first decoding it if OpenCV couldn't.
    fn verify(
        &mut self,
        picture: &GrayImage,
        quad: CandidateQuad,
        ids: &[u32],
    ) -> Result<Detection, RejectedQuad> {
        let CandidateQuad { id, warp } = quad;
        let cells = self.aligner.codebook.cells();
        let reject = |reason| RejectedQuad { id, reason, warp };
        let is_legible = warp.extent().min_element() >= MIN_CELL_PIXELS_TO_DECODE * cells as f64;
        // Only a quad that OpenCV couldn't decode gets past this, with the reason to give if our
        // own decoding fails too.
        let reason = match id {
            Some(id) if ids.contains(&id) => {
                let guess = InitialGuess {
                    is_expected: true,
                    is_detected_quad: true,
                    ..InitialGuess::rough(id, warp)
                };
                return self
                    .aligner
                    .align(picture, guess)
                    .ok_or(reject(QuadRejectReason::Unconfirmed));
            }
            Some(_) => return Err(reject(QuadRejectReason::Unlisted)),
            None if is_legible => QuadRejectReason::NoMarker,
            None if cells >= MANY_CELLS => QuadRejectReason::TooSmall,
            None => return Err(reject(QuadRejectReason::TooSmall)),
        };
        let mut read = |reversal| {
            let (id, warp) = self.aligner.codebook.guess(picture, warp, ids, reversal)?;
            self.aligner.align(
                picture,
                InitialGuess { reversal, is_detected_quad: true, ..InitialGuess::rough(id, warp) },
            )
        };
        read(None).ok_or_else(|| {
            let reversed =
                [Reversal::Mirrored, Reversal::Inverted].into_iter().find_map(|reversal| {
                    let id = Some(read(Some(reversal))?.id);
                    Some(RejectedQuad { id, reason: QuadRejectReason::Reversed(reversal), warp })
                });
            reversed.unwrap_or(reject(reason))
        })
    }

    /// Whether the whole picture is mirrored. Some markers' mirror images are markers too, and
    /// would give a wrong id or heading. So the other prints vote: those that decode only when
    /// mirrored, against those that decode only as they are.
    fn is_mirrored<'a>(&self, found: impl Iterator<Item = &'a Detection>) -> bool {
        let mirrored = QuadRejectReason::Reversed(Reversal::Mirrored);
        let votes = self.rejected_quads.iter().filter(|reject| reject.reason == mirrored).count();
        votes > 0 && votes > found.filter(|found| self.has_no_valid_mirror_image(found)).count()
    }

    fn has_no_valid_mirror_image(&self, found: &Detection) -> bool {
        let codebook = &self.aligner.codebook;
        !codebook.contains_mirror_image(codebook.pattern(found.id))
    }
}

/// Keeps one rejected quad for each place: a reversed marker, else one with an id, else the first.
fn most_informative(
    mut rejected_quads: Vec<RejectedQuad>,
    picture: &GrayImage,
) -> Vec<RejectedQuad> {
    rejected_quads.sort_by_key(|reject| {
        (!matches!(reject.reason, QuadRejectReason::Reversed(_)), reject.id.is_none())
    });
    let mut kept: Vec<RejectedQuad> = Vec::new();
    for reject in rejected_quads {
        // A quad this large is the field's own edge, and would hide every rejected quad within it.
        let is_field = reject.warp.extent().max_element() > f64::from(picture.width()) / 2.0;
        if (reject.id.is_some() || (!is_field && kept.len() < MAX_REJECTS))
            && !kept.iter().any(|other| other.warp.covers(reject.warp))
        {
            kept.push(reject);
        }
    }
    kept
}
